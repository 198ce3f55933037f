"""Fitted tables of scores, and all that reads them. Nothing here trains."""
