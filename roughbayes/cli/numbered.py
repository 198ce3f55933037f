"""Results that read best as a numbered list of sentences."""

import shutil
import sys
import textwrap
from collections.abc import Iterable

from roughbayes.cli.terminal import printable, say

_WIDEST = 100
_NO_BREAK = "\0"


def say_numbered(sentences: Iterable[str]) -> None:
    """Each as a paragraph. A line never ends inside a comparison such as `≥ 5`."""
    width = min(shutil.get_terminal_size().columns, _WIDEST) if sys.stdout.isatty() else _WIDEST
    for number, sentence in enumerate(sentences, 1):
        text = printable(sentence).replace("< ", f"<{_NO_BREAK}").replace("≥ ", f"≥{_NO_BREAK}")
        label = f"{number}. "
        lines = textwrap.wrap(
            text,
            width,
            initial_indent=label,
            subsequent_indent=" " * len(label),
            break_long_words=False,
            break_on_hyphens=False,
        )
        for line in [""] * (number > 1) + lines:
            say(line.replace(_NO_BREAK, " "))
