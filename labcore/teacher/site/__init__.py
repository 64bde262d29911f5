"""`labcore publish`: the lessons as web pages, whose sliders need no Python."""
