"""One profile settles one format for each column, and one parse applies it."""
