"""`python -m roughbayes`."""

from roughbayes.cli import main

main(prog_name="roughbayes")
