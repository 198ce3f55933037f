"""Tables as LaTeX that needs no package, unless they are longer than a page."""

import re
import unicodedata
from collections.abc import Sequence

from roughbayes.errors import LimitError

MOST_CELLS = 200_000
_ROWS_ON_A_PAGE = 40
_CHARACTERS_ON_A_LINE = 70
_WIDEST_UNWRAPPED = 24
_SYMBOLS = {"≥": "geq", "≤": "leq", "≠": "neq", "∧": "wedge", "∨": "vee", "→": "to", "×": "times"}
_SYMBOLS |= {"α": "alpha", "β": "beta", "γ": "gamma", "ε": "varepsilon", "μ": "mu", "∞": "infty"}
_ESCAPES = str.maketrans(
    {character: f"\\{character}" for character in "&%$#_{}"}
    | {character: f"$\\{name}$" for character, name in _SYMBOLS.items()}
    | {character: f"${character}$" for character in "<>|"}
    # At the start of a row, these would be read as part of the line break before it.
    | {character: f"{{{character}}}" for character in "[*"}
    | {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"}
    | {'"': r"\texttt{\char34}", "`": r"\textasciigrave{}", "−": "$-$"}
)
_LIGATURE = re.compile(r"([-',])(?=\1)")


def latex_text(text: str) -> str:
    r"""Text that LaTeX prints as it is.

    >>> print(latex_text(r"R&D ≥ 5% \input{x}"))
    R\&D $\geq$ 5\% \textbackslash{}input\{x\}
    """
    plain = "".join(c if c.isprintable() else " " for c in unicodedata.normalize("NFC", text))
    return _LIGATURE.sub(r"\1{}", plain.translate(_ESCAPES))


def check_cells(n_cells: int) -> None:
    if n_cells > MOST_CELLS:
        raise LimitError(
            f"A LaTeX table takes up to {MOST_CELLS:,} cells, and this has {n_cells:,}. "
            "Write a part of it, or CSV."
        )


def latex_table(columns: Sequence[Sequence[str]], are_numbers: Sequence[bool]) -> str:
    """From each column's name and cells, as plain text. Wide columns of text are wrapped."""
    check_cells(sum(map(len, columns)))
    head, *body = (" & ".join(map(latex_text, row)) + r" \\" for row in zip(*columns, strict=True))
    layout = "".join(_layout([max(map(len, column)) for column in columns], are_numbers))
    kind = "longtable" if len(body) > _ROWS_ON_A_PAGE else "tabular"
    lines = [rf"\begin{{{kind}}}{{{layout}}}", r"\hline", head, r"\hline"]
    if kind == "longtable":
        lines = [r"% Needs \usepackage{longtable}", *lines, r"\endhead"]
    return "\n".join([*lines, *body, r"\hline", rf"\end{{{kind}}}", ""])


def _layout(widths: list[int], are_numbers: Sequence[bool]) -> list[str]:
    """If the table is wider than a line, its wide columns share what the others leave."""
    is_too_wide = sum(widths) + 2 * len(widths) > _CHARACTERS_ON_A_LINE
    wide = [width * (is_too_wide and width > _WIDEST_UNWRAPPED) for width in widths]
    taken = sum(widths) - sum(wide) + 2 * len(widths)
    room = max(1 - taken / _CHARACTERS_ON_A_LINE, 0.4)
    return [
        rf"p{{{room * width / sum(wide):.2f}\linewidth}}" if width else "r" if is_number else "l"
        for width, is_number in zip(wide, are_numbers, strict=True)
    ]
