"""The report: one page that words and draws one summary."""

import os
from dataclasses import replace
from typing import Any

from roughbayes.errors import SpecError
from roughbayes.evaluation import Evaluation
from roughbayes.evaluation.view import evaluation_data
from roughbayes.files import FilePath, write_text
from roughbayes.model import Model
from roughbayes.reading.folders import check_outputs_beside
from roughbayes.report.class_counts import level_range
from roughbayes.report.document import document
from roughbayes.report.notes import notes
from roughbayes.report.panel import panel_data
from roughbayes.report.single_rows import first_rows
from roughbayes.report.summary import Summary, summarize
from roughbayes.system.rows import open_rows
from roughbayes.system.view import decision_colours, units_of

MOST_PAGE_BYTES = 1_000_000
_FEWEST_CARDS = 6
_STYLES = ("sections.css", "panel.css")
_SCRIPTS = ("page.js", "rules.js", "scorer.js", "entries.js", "panel.js")


def write_report(
    model: Model,
    table: Any,
    path: FilePath,
    *,
    show_rows: bool = False,
    evaluation: Evaluation | None = None,
    title: str | None = None,
) -> None:
    """Write one offline page: what drives the outcome, how far to trust the model, what to do.

    Args:
        model: What `fit` or `load` gave.
        table: Any table that `fit` takes. The model's training table is tested on held-out rows.
            On any other, the page gives the model's true score.
        path: The file to write. It takes the place of an old one only once it is complete.
        show_rows: Whether to show single rows and their labels.
        evaluation: A result of `evaluate`, to show in place of the default test.
        title: The page's heading.

    >>> import pathlib, tempfile, roughbayes as rb
    >>> table = {"size": [1, 2, 8, 9], "sold": ["no", "no", "yes", "yes"]}
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     path = pathlib.Path(folder, "sold.html")
    ...     write_report(rb.fit(table, "sold"), table, path)
    ...     "Too few rows to judge" in path.read_text("utf-8")
    True
    """
    if isinstance(table, str | os.PathLike):
        check_outputs_beside(table, [path])
    name, source = model.scheme.decision.name, open_rows(model.scheme, table, decided=True)
    if evaluation is not None and evaluation.decision != name:
        raise SpecError(
            f"The evaluation is of {evaluation.decision!r}, but the model predicts {name!r}."
        )
    if evaluation is not None and evaluation.is_number != model.scheme.is_number:
        raise SpecError(f"Of the evaluation and the model, only one takes {name!r} as a number.")
    summary = summarize(model, source, evaluation)
    data = evaluation_data(summary.evaluation) | vars(summary) | _words(model, summary)
    data |= {
        "title": title,
        "rows": first_rows(model, source) if show_rows else None,
        "notes": notes(model, summary.evaluation, show_rows),
    }
    # A page that is too large gives up the minor attributes' cards first, and else the panel.
    panel, cards = _panel(model, summary), summary.profiles
    fewer = [*cards[:_FEWEST_CARDS], *(replace(own, levels=[]) for own in cards[_FEWEST_CARDS:])]
    for choice in ({"panel": panel}, {"panel": panel, "profiles": fewer}, {"panel": None}):
        page = document("page.html", _STYLES + ("rows.css",) * show_rows, _SCRIPTS, **data | choice)
        if len(page.encode()) < MOST_PAGE_BYTES:
            break
    write_text(path, page)


def _words(model: Model, summary: Summary) -> dict[str, Any]:
    """What the sections need in order to name things."""
    scheme, decision = model.scheme, model.scheme.decision
    return {
        "decision": decision,
        "bounds": [level_range(decision, code) for code in range(decision.n_classes)],
        "is_number": scheme.is_number,
        "target": None if scheme.is_number else scheme.target,
        "units": units_of(decision.column),
        "colours": [] if scheme.is_number else decision_colours(decision),
        "policy": model.policy.describe(scheme),
        "ranking": summary.evaluation.ranking if summary.is_sound else None,
        "settings": model.settings,
        "weights": scheme.weights and scheme.weights.name,
    }


def _panel(model: Model, summary: Summary) -> dict[str, str] | None:
    leading = [model.rules[line.number - 1] for line in summary.leading_rules]
    order = [profile.position for profile in summary.profiles]
    return panel_data(model, order, len(summary.rules.lines), next(iter(leading), None))
