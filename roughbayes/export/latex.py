"""Rules, approximations, reducts and the ordered table as LaTeX."""

from collections.abc import Iterable
from typing import Any

import pandas as pd

from roughbayes.errors import TableError
from roughbayes.rough.discernibility import DiscernibilityFunction
from roughbayes.rules.ruleset import RuleSet
from roughbayes.system.system import OrderedSystem
from roughbayes.views.tabular import check_cells, latex_table, latex_text


def to_latex(result: Any) -> str:
    r"""A result as a LaTeX table, with every name and value escaped.

    Args:
        result: `model.rules`; an approximation, or its `members()`; one reduct or a list of them;
            a discernibility matrix or function; an ordered system; or any DataFrame or Series.
            The limit is 200,000 cells.

    >>> print(to_latex([["R&D", "Mkt"], ["cost_%"]]), end="")
    \begin{tabular}{rl}
    \hline
    size & reduct \\
    \hline
    2 & \{R\&D, Mkt\} \\
    1 & \{cost\_\%\} \\
    \hline
    \end{tabular}
    """
    if isinstance(result, DiscernibilityFunction):
        return latex_text(str(result)) + "\n"
    frame = _as_frame(result)
    check_cells(frame.size)
    if any(frame.index.names) or not frame.index.equals(pd.RangeIndex(len(frame))):
        frame = frame.rename_axis(frame.index.name or "").reset_index(allow_duplicates=True)
    columns = [[str(name), *map(_cell, cells.tolist())] for name, cells in frame.items()]
    return latex_table(columns, [dtype.kind in "iuf" for dtype in frame.dtypes])


def _as_frame(result: Any) -> pd.DataFrame:
    if isinstance(result, pd.DataFrame):
        return result
    if isinstance(result, RuleSet):
        return _rules(result)
    if isinstance(result, OrderedSystem):
        check_cells(result.codes.size)
    if hasattr(result, "to_frame"):
        return pd.DataFrame(result.to_frame())
    if not isinstance(result, list | tuple):
        raise TableError(
            f"A {type(result).__name__} has no LaTeX form. Give rules, an approximation, "
            "reducts, an ordered system or a DataFrame."
        )
    is_one = all(isinstance(name, str) for name in result)
    reducts: Iterable[Any] = [result] if is_one else result
    return pd.DataFrame(
        [(len(names), tuple(names)) for names in reducts], columns=["size", "reduct"]
    )


def _rules(rules: RuleSet) -> pd.DataFrame:
    whole = rules.to_frame()
    frame = whole[[name for name in ("if", "then", "rows", "confidence") if name in whole]]
    notes = [" (possible)" * (kind == "possible") for kind in rules.kinds]
    frame = frame.assign(
        then=[then + note for then, note in zip(frame["then"], notes, strict=True)]
    )
    last = {"if": "otherwise", "then": rules.otherwise, "rows": round(rules.decided[-1].sum())}
    frame = pd.DataFrame([*frame.to_dict("records"), last])
    return frame.set_axis(pd.Index([*whole.index, ""], name="rule"))


def _cell(value: Any) -> str:
    if isinstance(value, tuple | list):
        return "{" + ", ".join(map(str, value)) + "}" if value else ""
    if pd.isna(value):
        return ""
    if isinstance(value, float):
        return f"{value:.3f}" if value == 0 or 0.01 <= abs(value) < 1e9 else f"{value:.3g}"
    return str(value)
