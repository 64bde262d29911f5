"""Tables in and out: `files` finds cells, `layout` the table, and `columns` their roles."""
