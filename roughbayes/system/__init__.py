"""The ordered information system: a table rewritten in named classes."""
