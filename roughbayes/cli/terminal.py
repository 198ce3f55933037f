"""Text for a person: safe to show, in any encoding, with notices and progress kept apart."""

import codecs
import io
import os
import re
import sys
from collections.abc import Iterable

import click

from roughbayes.cli.progress import bar

# Control characters, line separators, and the marks that reverse the direction of text.
_CONTROLS = re.compile("[\x00-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069]")
_SPELLED = {"≥": ">=", "≤": "<=", "α": "alpha", "β": "beta", "ε": "epsilon", "×": "x", "…": "..."}
_SPELLED |= {"−": "-", "–": "-", "─": "-", "±": "+/-", "→": "->"}
SPELL_OUT = "roughbayes.spell-out"


def _spell_out(error: UnicodeError) -> tuple[str, int]:
    assert isinstance(error, UnicodeEncodeError)
    character = error.object[error.start]
    return _SPELLED.get(character, ascii(character)[1:-1]), error.start + 1


codecs.register_error(SPELL_OUT, _spell_out)


def prepare_streams() -> None:
    """A console that lacks ≥ gets `>=`, and an escape for a letter that it lacks.

    What goes to a stream that the caller has closed is dropped.
    """
    for name in ("stdout", "stderr"):
        stream = getattr(sys, name) or open(os.devnull, "w")  # noqa: SIM115
        setattr(sys, name, stream)
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors=SPELL_OUT)


def printable(text: str, keep: str = "") -> str:
    """The text with each control character, but those in `keep`, shown as its escape."""
    if text.isprintable():
        return text
    return _CONTROLS.sub(lambda found: c if (c := found[0]) in keep else ascii(c)[1:-1], text)


def say(text: str = "", *, bold: bool = False) -> None:
    """A line of the result, on standard output."""
    bar.hide()
    line = printable(text)
    click.echo(click.style(line, bold=True) if bold else line, sys.stdout)


def notify(notices: Iterable[str]) -> None:
    """Notices, on standard error."""
    for notice in notices:
        bar.hide()
        click.echo(f"{click.style('Note:', fg='yellow')} {printable(notice)}", sys.stderr)
