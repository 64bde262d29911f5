"""Show what was typed in a notebook as HTML: in reports, on the marking page, and on the web."""
