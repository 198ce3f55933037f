"""The report: one page, put together from what the other modules decide."""

import base64
import hashlib
import os
from typing import Any

import numpy as np

from roughbayes.errors import SpecError
from roughbayes.evaluation import Evaluation
from roughbayes.evaluation.charts import quality
from roughbayes.evaluation.verdict import findings
from roughbayes.files import FilePath, write_text
from roughbayes.model import Model
from roughbayes.reading.frames import as_source
from roughbayes.reading.stored import check_outputs_beside
from roughbayes.report.associations import associations
from roughbayes.report.attributes import level_range, nomogram, profiles
from roughbayes.report.certainty import certainty
from roughbayes.report.histogram import histogram
from roughbayes.report.notes import notes
from roughbayes.report.panel import panel_data
from roughbayes.report.rows import first_rows
from roughbayes.report.rules import MOST_RULES, leading_rules
from roughbayes.report.sample import take_sample
from roughbayes.report.testing import bounded_evaluation, giveaway
from roughbayes.rules.view import rule_listing
from roughbayes.views.colours import palette
from roughbayes.views.rendering import asset, render, shared_style

_LEADING_RULES = 3


def write_report(
    model: Model,
    table: Any,
    path: FilePath,
    *,
    show_rows: bool = False,
    evaluation: Evaluation | None = None,
    title: str | None = None,
) -> None:
    """Write one self-contained page about a model and the table that it was fitted on.

    With no `evaluation`, the table is evaluated with the model's settings. Single rows and their
    labels appear only with `show_rows`.
    """
    if isinstance(table, str | os.PathLike):
        check_outputs_beside(table, [path])
    decision, source = model.scheme.decision, as_source(table)
    if evaluation is not None and evaluation.decision != decision.name:
        raise SpecError(
            f"The evaluation is of {evaluation.decision!r}, but the model predicts "
            f"{decision.name!r}."
        )
    sample = take_sample(model.scheme, source)
    evaluation = evaluation or bounded_evaluation(model, source, sample.n_table_rows)
    ranked, colours = profiles(model.scorer), palette(decision.n_classes, decision.is_ordered)
    layers = sample.system.decisions if colours else np.zeros(len(sample.system), int)
    histograms = {
        one.position: chart
        for one in ranked
        if one.levels and one.attribute.column.is_measured
        if (chart := histogram(one.attribute, sample.values.columns[one.position], layers))
    }
    rules = rule_listing(model.rules, MOST_RULES)
    script = asset(__package__, "scorer.js", "panel.js", "page.js")
    page = render(
        __package__,
        "page.html",
        title=title,
        style=shared_style() + asset(__package__, "page.css"),
        script=script,
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
        model=model,
        decision=decision,
        colours=colours,
        level_range=level_range,
        sample=sample,
        n_rows=sample.n_table_rows,
        evaluation=evaluation,
        found=findings(evaluation),
        quality=quality(evaluation.predictor),
        giveaway=giveaway(model.scorer),
        leading_rules=leading_rules(rules, _LEADING_RULES),
        rules=rules,
        importance={one.attribute.name: one.share for one in ranked},
        panel=panel_data(model, [one.position for one in ranked]),
        unseen=associations(model, source),
        profiles=ranked,
        nomogram=nomogram(model.scorer, ranked),
        histograms=histograms,
        certainty=certainty(sample),
        rows=first_rows(model, source) if show_rows else None,
        notes=notes(model, evaluation, show_rows),
    )
    write_text(path, page)
