"""What the page holds, and what it must not."""

import base64
import re
import zlib
from dataclasses import replace
from functools import reduce

import numpy as np
import pandas as pd
import pytest

import roughbayes as rb
from roughbayes.errors import OutputError, SpecError, TableError
from roughbayes.report import page, table_counts

QUICK = {"bayes": "naive", "rules": "none"}


def everything_in(path):
    """The markup, and the panel's description unpacked."""
    html = path.read_text("utf-8")
    packed = re.search('data-model="([^"]*)"', html)[1]
    return html + zlib.decompress(base64.b64decode(packed)).decode()


class Chunks:
    def __init__(self, frame, size):
        self.chunks = [frame.iloc[at : at + size] for at in range(0, len(frame), size)]

    def fold(self, summarize, merge):
        return reduce(merge, map(summarize, self.chunks))


def test_sections_come_in_order_and_quote_the_library(penguins, report, text_of):
    model = rb.fit(penguins, "species")
    evaluation = rb.evaluate(penguins, "species", method="holdout")
    path = report(model, penguins, evaluation=evaluation)
    assert re.findall('<section id="(.*?)"', path.read_text("utf-8")) == [
        "findings", "drivers", "rules", "groups", "panel", "attributes", "unseen", "testing",
        "certainty", "notes",
    ]  # fmt: skip
    for scores in evaluation.scores:
        assert f"{scores.accuracy:.1%}" in text_of(path, "findings")
    rules = text_of(path, "rules")
    assert all(rule.premise.replace(" AND ", " and ") in rules for rule in model.rules)


def test_the_same_bytes_however_the_table_is_chunked(mixed, report):
    model = rb.fit(mixed, "status", bayes="naive")
    whole, chunked = (report(model, t, show_rows=True) for t in (mixed, Chunks(mixed, 170)))
    assert whole.read_bytes() == chunked.read_bytes()


def test_no_row_and_no_identifier_unless_asked(study, study_spec, report):
    study["Company"] = [f"Firm-{letter}" for letter in "ABCDEFGHIJ"]
    model = rb.fit(study, spec=study_spec)
    secrets = [*study.Company, "866.916", "11449.56", "508.676", "162.236", "38.963"]
    private = everything_in(report(model, study, quick=False))
    shown = everything_in(report(model, study, quick=False, show_rows=True))
    assert [secret for secret in secrets if secret in private] == []
    assert [secret for secret in secrets if secret not in shown] == []


@pytest.mark.parametrize("label", ["Bird's-{}".format, lambda row: 900_000 + 7 * row])
def test_a_notice_does_not_give_away_a_row(label, penguins, report):
    table = penguins.astype({"body_mass_g": str}).rename(index=label)
    table.loc[label(7), "body_mass_g"] = "ask Pat"
    html = everything_in(report(rb.fit(table, "species", **QUICK), table))
    assert "'body_mass_g'" in html.replace("&#39;", "'")
    assert not re.search("ask Pat|Bird|9000(49|50)", html)


def test_the_studys_page_tells_the_study(study, study_spec, report, text_of):
    path = report(rb.fit(study, spec=study_spec), study, quick=False, show_rows=True)
    html, rows = path.read_text("utf-8"), text_of(path, "rows")
    assert "3,910 combinations" in text_of(path, "unseen")
    assert "x6 Average (7.033) Outstanding (866.916)" in rows
    assert re.findall(r'class="chosen">.*<th>(\d+)', html) == ["4", "7", "4", "5", "7", "5"]
    assert ".665" in rows  # Sales of x2 and x3
    diagram = re.search('<svg class="hasse".*?</svg>', html, re.S)[0]
    expected = rb.rough.hasse_diagram(rb.ordered_system(study, spec=study_spec))
    assert (diagram.count("<rect"), diagram.count("<polyline")) == (10, len(expected.edges))


def test_shows_the_methods_compared(penguins, report, text_of):
    evaluation = rb.evaluate(penguins, "species", **QUICK)
    other = replace(evaluation.predictor, name="random forest", fold_accuracies=(0.5, 0.7))
    evaluation = replace(evaluation, compared=(other,))
    path = report(rb.fit(penguins, "species", **QUICK), penguins, evaluation=evaluation)
    assert re.search(r"Random forest \S+ ± 14.1", text_of(path, "testing"))


def test_says_which_figures_come_from_a_sample(mixed, report, text_of, monkeypatch):
    model = rb.fit(mixed, "status", **QUICK)
    evaluation = rb.evaluate(mixed, "status", max_rows=300, **QUICK)
    assert "sample" not in text_of(report(model, mixed), "attributes")
    monkeypatch.setattr(table_counts, "MOST_SAMPLED_ROWS", 200)
    path = report(model, mixed, evaluation=evaluation)
    for section in ("findings", "attributes", "certainty", "testing"):
        assert "a sample of" in text_of(path, section)


def test_a_page_past_its_size_gives_up_cards_and_then_the_panel(report, text_of, monkeypatch):
    table = pd.DataFrame(np.random.default_rng(0).normal(size=(200, 12))).add_prefix("x")
    table["y"] = table.sum(axis=1) > 0
    model, shown = rb.fit(table, **QUICK), []
    for _ in range(3):
        path = report(model, table)
        shown.append(("in brief" in text_of(path), "too large to carry" in text_of(path)))
        monkeypatch.setattr(page, "MOST_PAGE_BYTES", path.stat().st_size)
    assert shown == [(False, False), (True, False), (False, True)]


def test_200_columns_stay_under_a_megabyte(report):
    random = np.random.default_rng(0)
    table = pd.DataFrame(random.normal(size=(400, 200))).add_prefix("sensor_reading_")
    table["y"] = np.where(table.iloc[:, :5].sum(axis=1) > 0, "on", "off")
    path = report(rb.fit(table, "y", **QUICK), table, show_rows=True)
    assert path.stat().st_size < 1_000_000
    assert path.read_text("utf-8").count('data-test="attribute"') == 200


@pytest.mark.parametrize(
    "columns",
    [
        {"x": [1.0, 2.0], "y": ["a", "b"]},
        {"x": [f"{n % 24}:{n:02}" for n in range(60)], "y": [f"${n**2}.50" for n in range(60)]},
        {"x": ["p", "q"] * 4, "y": [True, False] * 4},
        {"x": [-np.inf, -1e308, 0, 1e-320, 1e308, np.inf, np.nan, 5], "y": [0, 1] * 4},
        {"x": np.arange(60) * 1e-9 + 1, "y": np.arange(60) ** 1.5},
        {"x": [0.0] * 58 + [5, 9], "y": ["ok"] * 58 + ["bad", None]},
        {"x": np.arange(160) // 4 + 0.5, "y": [f"class {n // 4}" for n in range(160)]},
    ],
)
def test_odd_tables_get_a_page(columns, report):
    table = pd.DataFrame(columns)
    html = report(rb.fit(table, "y"), table, quick=False, show_rows=True).read_text("utf-8")
    assert not re.search(r"\bnan\b|inf%", html[html.index("<main>") : html.index("</main>")])


def test_bad_input_is_refused_and_the_old_page_kept(penguins, tmp_path):
    model, path = rb.fit(penguins, "species", **QUICK), tmp_path / "page.html"
    path.write_text("old")
    with pytest.raises(TableError, match="lacks the model's column 'island'"):
        rb.write_report(model, penguins.drop(columns="island"), path)
    with pytest.raises(TableError, match="No row"):
        rb.write_report(model, penguins.head(0), path)
    with pytest.raises(SpecError, match="evaluation is of 'sex'"):
        rb.write_report(model, penguins, path, evaluation=rb.evaluate(penguins, "sex", **QUICK))
    with pytest.raises(OutputError, match="Cannot write"):
        rb.write_report(model, penguins, tmp_path / "missing" / "page.html")
    assert path.read_text() == "old"


def test_the_report_never_replaces_its_table(tmp_path):
    table = tmp_path / "sales.csv"
    table.write_text(text := "size,sold\n1,no\n2,no\n8,yes\n9,yes\n")
    with pytest.raises(rb.RoughBayesError, match="it is the input"):
        rb.write_report(rb.fit(table), table, table)
    assert table.read_text() == text


def test_no_text_of_an_unused_column_and_no_rare_level(loans, report):
    random = np.random.default_rng(0)
    cards = random.choice([f"card {n:04}" for n in range(120)], len(loans))
    notes = ["none"] * (len(loans) - 40) + [f"private remark {n}" for n in range(40)]
    table = loans.assign(card=cards, notes=notes)
    html = everything_in(report(rb.fit(table, "status"), table))
    assert "Town 32" in html
    assert not re.search(r"card \d|private remark|Town \d{3}", html)


def test_rows_are_numbered_as_the_commands_number_them(study, report):
    table = study.drop(columns="Company")
    path = report(rb.fit(table, **QUICK), table, quick=False, show_rows=True)
    labels = re.findall(r"<tr><th>(\d+)<td", path.read_text("utf-8"))
    assert labels == [str(number) for number in range(1, 11)]


def test_the_rough_sets_follow_incomplete(mixed, report, text_of):
    path = report(rb.fit(mixed, "status", incomplete="lost", **QUICK), mixed)
    assert "A blank is a lost value" in text_of(path, "certainty")
