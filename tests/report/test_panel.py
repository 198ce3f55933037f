"""The what-if panel, in Chromium, against the library."""

import numpy as np
import pandas as pd
import pytest

import roughbayes as rb

# Fills in the form a row at a time, and reads what the panel then shows.
ANSWER_EACH = """(rows) => rows.map((row) => {
    const all = (name) => [...document.querySelectorAll(`#panel [data-test=${name}]`)];
    const fields = [...document.querySelectorAll(".field")];
    for (const control of document.querySelector("#panel form").elements) control.value = "";
    for (const [name, text] of Object.entries(row)) {
        const field = fields.find((f) => f.firstChild.textContent === name);
        const [box, list] = [field.querySelector("input"), field.querySelector("select")];
        if (box) box.value = text;
        else list.selectedIndex = [...list.options].findIndex((option) => option.text === text);
    }
    document.querySelector("#panel form").dispatchEvent(new Event("input"));
    const shares = all("class").map((c) => [c.firstChild.textContent, +c.dataset.probability]);
    return {
        ...all("prediction")[0].dataset,
        shares: Object.fromEntries(shares),
        prediction: all("prediction")[0].textContent,
        reasons: all("reason").map((own) => own.parentNode.textContent),
        remarks: all("remarks")[0].textContent,
    };
})"""


def as_text(cell):
    return "?" if pd.isna(cell) else f"{cell:%Y-%m-%d}" if hasattr(cell, "year") else str(cell)


def check(page, model, rows):
    rows = [{name: as_text(cell) for name, cell in row.items()} for row in rows]
    answers = page.evaluate(ANSWER_EACH, rows)
    for row, answer in zip(rows, answers, strict=True):
        if model.scheme.is_number:
            expected = model.predict_table(row).iloc[0][["prediction", "low", "high"]].tolist()
            assert [float(answer[key]) for key in ("value", "low", "high")] == pytest.approx(
                expected
            )
        else:
            shown = [answer["shares"][label] for label in model.scheme.decision.labels]
            assert shown == pytest.approx(model.predict_proba(row).iloc[0].tolist(), abs=1e-9), row
            assert answer["prediction"] == str(model.predict(row).iloc[0])
    return answers


def whole_and_partial(model, table, n):
    random = np.random.default_rng(1)
    whole = table[list(model.scheme.sources)].head(n).to_dict("records")
    partial = [
        {name: cell for name, cell in row.items() if random.random() < share}
        for row, share in zip(whole, np.linspace(0.1, 0.9, len(whole)), strict=True)
    ]
    return [{}, *whole, *partial]


@pytest.mark.parametrize(
    "settings",
    [
        {"miss_cost": {"lost": 6}},
        {"bayes": "naive", "target": "late", "threshold": 0.2},
        {"bayes": "augmented"},
    ],
)
def test_matches_the_library_on_whole_rows_partial_rows_and_cuts(settings, mixed, report, visit):
    model = rb.fit(mixed, "status", **settings)
    kg = model.scheme.attributes[0]
    on_cuts = [{"kg": float(x)} for cut in kg.cuts for x in (cut, cut - 1e-9)]
    rows = whole_and_partial(model, mixed, 12) + on_cuts + [{"kg": name} for name in kg.labels]
    check(visit(report(model, mixed)), model, rows)


def test_gives_a_number_with_its_interval_and_notes_a_gap(houses, report, visit):
    model = rb.fit(houses)
    rows = [{"place": "country", "kind": "flat"}, *whole_and_partial(model, houses, 15)]
    in_gap, *others = check(visit(report(model, houses)), model, rows)
    assert f"no training row has {model.gaps[0]}".replace(" AND ", " and ") in in_gap["remarks"]
    assert not any("gap" in answer["remarks"] for answer in others)


def test_follows_date_parts_special_values_and_blank_markers(report, visit):
    random = np.random.default_rng(0)
    days = pd.Timestamp("2020-01-01") + pd.to_timedelta(random.integers(0, 1500, 900), "D")
    table = pd.DataFrame({"day": days, "debt": random.choice([-1, 999, *range(8)], 900)})
    is_busy = (days.day_of_week > 4) ^ (table.debt == -1) | days.month.isin([7, 8])
    columns = {"debt": {"special": [-1], "blanks": ["999"]}}
    table["y"] = np.where(is_busy, "busy", "calm")
    model = rb.fit(table, columns=columns, rules="none", time=False)
    assert {"day (weekday)", "debt (special)"} <= set(model.scheme.names)
    rows = [*whole_and_partial(model, table, 20), {"day (weekday)": "Sunday"}]
    check(visit(report(model, table)), model, rows)


def test_gives_the_studys_answer_and_reports_its_ties(study, study_spec, report, visit):
    model = rb.fit(study, spec=study_spec)
    worked = {"Mkt": "High", "Advt": "Average", "Dist": "Low", "Misc": "Average", "R&D": "High"}
    cases = pd.MultiIndex.from_product([own.labels for own in model.scheme.attributes])
    cases = cases.to_frame(index=False, name=list(model.scheme.names))
    ties = cases[model.predict_table(cases).note == "tie"].head(10).to_dict("records")
    first, *tied = check(visit(report(model, study, quick=False)), model, [worked, *ties])
    assert first["shares"]["Average"] == pytest.approx(0.806578, abs=1e-6)
    assert "Tied" not in first["remarks"]
    assert [answer["remarks"][:9] for answer in tied] == ["Tied with"] * 10


def test_gives_the_reasons_counts_and_rules_of_explain(mixed, report, visit):
    model = rb.fit(mixed, "status")
    row = {"kg": 12.5, "price": 80, "day": "2024-09-03", "zone": "east", "plan": "plus"}
    [answer] = check(visit(report(model, mixed)), model, [row])
    explanation = model.explain(row)
    for shown, term in zip(answer["reasons"], explanation.to_frame(6).itertuples(), strict=True):
        assert shown.startswith(term.term.replace(" AND ", " and ").replace("'", "’"))
        assert term.rows is pd.NA or f"{term.agree} of {term.rows} rows" in shown
    assert explanation.rules
    assert all(f"rule {number}" in answer["remarks"] for number in explanation.rules)
