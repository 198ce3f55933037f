"""The HTML report and the notebook views: modules decide what is shown, templates how."""

from typing import Any

from roughbayes.files import FilePath, write_text
from roughbayes.model import Model
from roughbayes.report.rendering import render


def write_report(
    model: Model,
    table: Any,
    path: FilePath,
    *,
    show_rows: bool = False,
    evaluation: Any = None,
    title: str | None = None,
) -> None:
    """Write one self-contained page about a model and the table that it was fitted on."""
    write_text(path, render("first.html", model=model, title=title))
