"""The page of `check`: what has moved since training, and the true score beside the promised."""

import numpy as np

from roughbayes.checking import Checked, Shift
from roughbayes.evaluation.view import evaluation_data
from roughbayes.files import FilePath, write_text
from roughbayes.report.class_counts import MOST_LEVELS
from roughbayes.report.document import document
from roughbayes.report.notes import without_rows
from roughbayes.views.colours import palette

_MOST_DRAWN_COLUMNS = 8


def write_check_page(checked: Checked, path: FilePath, title: str | None = None) -> None:
    """Write what `check` found as one offline page, which has no script and shows no row.

    Args:
        checked: The result of `roughbayes.check`.
        path: The file to write.
        title: The page's heading.

    >>> import pathlib, tempfile, roughbayes as rb
    >>> table = {"size": [1, 2, 8, 9], "sold": ["no", "no", "yes", "yes"]}
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     path = pathlib.Path(folder, "check.html")
    ...     write_check_page(rb.check(rb.fit(table, "sold"), table), path)
    ...     "No alarm" in path.read_text("utf-8")
    True
    """
    evaluation = checked.evaluation
    shifts = sorted(checked.shifts, key=lambda shift: not shift.is_alarm)
    moved = [shift for shift in shifts if shift.status != "steady" and shift.psi is not None]
    page = document(
        "check.html",
        ["sections.css"],
        [],
        title=title,
        checked=checked,
        shifts=shifts,
        drawn=moved[:_MOST_DRAWN_COLUMNS],
        most_moved=_most_moved,
        notes=without_rows(checked.notices),
        colours=palette(len(evaluation.classes)) if evaluation else [],
        is_number=False,
        **(evaluation_data(evaluation) if evaluation else {}),
    )
    write_text(path, page)


def _most_moved(shift: Shift) -> list[int]:
    """The classes to list, in their own order."""
    old, new = np.array(shift.old), np.array(shift.new)
    held = np.flatnonzero(old + new)
    return sorted(held[np.argsort(-abs(new - old)[held], kind="stable")[:MOST_LEVELS]].tolist())
