"""Typed columns in; the ordered information system out."""
