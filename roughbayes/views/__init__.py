"""HTML from plain data: the templates and styles that notebooks and the report share."""
