"""The what-if panel, in Chromium, against the library."""

import numpy as np
import pandas as pd
import pytest

import roughbayes as rb
from roughbayes.report import panel
from roughbayes.system.rows import encode_rows

# Fills in the form as a user would, a row at a time, and reads what the panel then shows.
ANSWER_EACH = """(rows) => rows.map((row) => {
    document.querySelector("[data-test=clear]").click();
    for (const [id, value] of Object.entries(row)) {
        const control = document.getElementById(id);
        control.value = value;
        control.dispatchEvent(new Event("input", { bubbles: true }));
    }
    const classes = [...document.querySelectorAll("[data-test=class]")];
    const shares = classes.map((one) => [one.firstChild.textContent, +one.dataset.probability]);
    return {
        shares: Object.fromEntries(shares),
        prediction: document.querySelector("[data-test=prediction]").textContent,
        reasons: [...document.querySelectorAll("[data-test=reason]")].map((r) => r.textContent),
        remarks: document.querySelector("[data-test=remarks]").textContent,
    };
})"""


def as_entries(model, row):
    """Measured values are typed in; levels and informative blanks are picked from the list."""
    entries = {}
    for at, code in enumerate(encode_rows(model.scheme, row)[:, 0].tolist()):
        attribute = model.scheme.attributes[at]
        cell = row.get(attribute.name)
        if isinstance(cell, pd.Timestamp):
            entries[f"rb-value-{at}"] = f"{cell:%Y-%m-%d}"
        elif attribute.column.is_measured and isinstance(cell, int | float) and cell == cell:
            entries[f"rb-value-{at}"] = repr(cell)
        elif code != attribute.unknown:
            entries[f"rb-class-{at}"] = str(code)
    return entries


def check(page, model, rows):
    answers = page.evaluate(ANSWER_EACH, [as_entries(model, row) for row in rows])
    for row, answer in zip(rows, answers, strict=True):
        shown = [answer["shares"][label] for label in model.scheme.decision.labels]
        assert shown == pytest.approx(model.predict_proba(row).iloc[0].tolist(), abs=1e-9, rel=0)
        assert answer["prediction"] == str(model.predict(row).iloc[0])
    return answers


def whole_and_partial(model, table, n):
    random = np.random.default_rng(1)
    whole = table[list(model.scheme.names)].head(n).to_dict("records")
    partial = [
        {name: cell for name, cell in row.items() if random.random() < share}
        for row, share in zip(whole, np.linspace(0.1, 0.9, len(whole)), strict=True)
    ]
    return [{}, *whole, *partial]


@pytest.mark.parametrize("bayes", ["weighted", "naive", "augmented"])
def test_matches_the_library_on_whole_rows_partial_rows_and_cuts(bayes, mixed, report, visit):
    model = rb.fit(mixed, "status", bayes=bayes)
    kg = model.scheme.attributes[0]
    on_cuts = [{"kg": float(x)} for cut in kg.cuts for x in (cut, np.nextafter(cut, -np.inf))]
    by_name = [{"kg": name} for name in kg.labels]
    rows = whole_and_partial(model, mixed, 40) + on_cuts + by_name
    check(visit(report(model, mixed)), model, rows)


@pytest.mark.parametrize("bayes", ["weighted", "augmented"])
def test_matches_the_library_with_many_classes_and_attributes(bayes, report, visit):
    random = np.random.default_rng(2)
    decisions = random.integers(0, 12, 900)
    values = random.normal(size=(12, 14))[decisions] + random.normal(size=(900, 14))
    table = pd.DataFrame(values.cumsum(axis=1)).add_prefix("x").assign(y=decisions.astype(str))
    settings = {"columns": {"y": {"kind": "nominal"}}, "rules": "none"}
    model = rb.fit(table, "y", bayes=bayes, **settings)
    evaluation = rb.evaluate(table, "y", bayes="naive", method="holdout", **settings)
    page = visit(report(model, table, evaluation=evaluation))
    check(page, model, whole_and_partial(model, table, 15))


def test_gives_the_studys_answer_and_reports_its_ties(study, study_spec, report, visit):
    model = rb.fit(study, spec=study_spec)
    worked = {"Mkt": "High", "Advt": "Average", "Dist": "Low", "Misc": "Average", "R&D": "High"}
    unseen = model.unseen(study, top=4000)
    ties = unseen[unseen.tie][list(model.scheme.names)].head(20).to_dict("records")
    first, *tied = check(visit(report(model, study)), model, [worked, *ties])
    assert first["shares"]["Average"] == pytest.approx(0.806578, abs=1e-6)
    assert "Tied" not in first["remarks"]
    assert [answer["remarks"][:9] for answer in tied] == ["Tied with"] * 20


def test_gives_the_librarys_reasons_and_flags_extrapolation(penguins, report, visit):
    model = rb.fit(penguins, "species")
    row = {"island": "Dream", "bill_length_mm": 99.0, "body_mass_g": 3700.0}
    [answer] = check(visit(report(model, penguins)), model, [row])
    explanation = model.explain(row)
    expected = [reason.text.replace(" AND ", " and ") for reason in explanation.reasons[1:4]]
    assert answer["reasons"][1:4] == expected
    assert all(f"rule {number}" in answer["remarks"] for number in explanation.rules)
    assert "bill_length_mm is outside" in answer["remarks"]
    assert "body_mass_g" not in answer["remarks"]


def test_a_model_past_the_limit_gets_a_page_without_it(penguins, report, visit, monkeypatch):
    monkeypatch.setattr(panel, "MOST_PANEL_NUMBERS", 10)
    page = visit(report(rb.fit(penguins, "species", bayes="naive"), penguins))
    assert "too large to carry" in page.inner_text("#panel")
