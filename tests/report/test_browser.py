"""The page as people meet it: by keyboard, on a phone, on paper, in the dark, without scripts."""

import re
import shutil
import subprocess

import numpy as np
import pandas as pd
import pytest

import roughbayes as rb
from roughbayes.report import notebook_view

OVERFLOW = "document.documentElement.scrollWidth - document.documentElement.clientWidth"
# The lightness, from 0 to 255, of a colour of the first element that a selector finds.
LIGHTNESS = """([selector, property]) => {
    const canvas = new OffscreenCanvas(1, 1).getContext("2d");
    canvas.fillStyle = getComputedStyle(document.querySelector(selector))[property];
    canvas.fillRect(0, 0, 1, 1);
    const [red, green, blue] = canvas.getImageData(0, 0, 1, 1).data;
    return 0.3 * red + 0.59 * green + 0.11 * blue;
}"""


@pytest.fixture(scope="module")
def jobs(report):
    """Many rules, whose levels and classes are single letters."""
    random, n = np.random.default_rng(0), 260
    table = pd.DataFrame({"protocol": random.choice(list("ACL"), n)})
    table["queue"] = random.choice(list("AB"), n)
    table["rounds"], table["load"] = random.integers(0, 300, (2, n))
    size = table.rounds + table.load / 2 + random.normal(0, 30, n)
    table["class"] = np.select([size > 300, size > 170], ["L", "M"], "VF")
    table.loc[n, "class"] = "M"  # nothing is known of it, so it is left to "otherwise"
    model = rb.fit(table, rules="lem2", columns={"rounds": {"cuts": [60, 120, 180]}})
    assert 30 < len(model.rules) <= 150
    return model, report(model, table)


def rule_numbers(page):
    cells = page.locator(".rules tr[id]:visible td:first-child")
    return [int(text) for text in cells.all_inner_texts()]


def test_rules_unfold_and_sort_by_keyboard_and_say_so(jobs, visit):
    model, path = jobs
    page, frame = visit(path), model.rules.to_frame()
    assert rule_numbers(page) == list(range(1, 13))
    page.get_by_test_id("all-rules").press("Enter")
    assert rule_numbers(page) == frame.index.tolist()

    page.get_by_test_id("rule-search").focus()
    for key in ("Tab", "Tab", "Tab", "Enter"):  # the list of conclusions, No., Rows
        page.keyboard.press(key)
    assert frame.rows[rule_numbers(page)].tolist() == sorted(frame.rows, reverse=True)
    assert "not the rules’ own order" in page.inner_text("#rules")
    assert not re.search("Read from the top|otherwise", page.inner_text("#rules"))


def test_a_filter_finds_whole_words_and_clauses(jobs, visit):
    model, path = jobs
    page, frame = visit(path), model.rules.to_frame()
    page.get_by_test_id("all-rules").click()
    sentences = frame["if"] + " THEN " + frame.then
    for query, pattern in {
        "L": r"\bL\b",
        "protocol is A": r"protocol is (\w or )*A\b",
        "class is L": r"class is (\w+ or )*L\b",
        ">= 180": r"≥ 180\b",
        "proto": "protocol",
    }.items():
        page.get_by_test_id("rule-search").fill(query)
        wanted = [number for number, text in sentences.items() if re.search(pattern, text)]
        assert rule_numbers(page) == wanted != [], query
        assert f"{len(wanted)} of {len(frame)} rules" in page.inner_text("#rules")


def test_back_keeps_the_controls_and_a_reload_keeps_a_link(jobs, visit):
    model, path = jobs
    page = visit(path)
    page.get_by_test_id("rule-outcome").select_option(label="L")
    page.get_by_label("Show the share of").select_option(label="M")
    page.get_by_label("load, exact value").fill("2,5")
    before = rule_numbers(page), page.inner_text("#panel"), page.inner_text("#drivers")
    page.goto("about:blank")
    page.go_back()
    page.get_by_test_id("panel").wait_for()
    assert (rule_numbers(page), page.inner_text("#panel"), page.inner_text("#drivers")) == before
    assert page.locator("[data-test=rule-outcome] :checked").inner_text() == "L"
    assert page.get_by_label("load, exact value").input_value() == "2,5"

    page.goto("about:blank")  # or the link would race with the page saving its controls
    page.goto(f"{path.as_uri()}#rule-{len(model.rules)}")
    page.reload()
    assert 0 <= page.locator(":target").bounding_box()["y"] < page.viewport_size["height"]


def test_an_unseen_case_goes_to_the_panel(jobs, visit):
    model, path = jobs
    page = visit(path)
    button = page.get_by_role("button", name="Try case 1 ")
    levels = button.evaluate("(own) => JSON.parse(own.dataset.case)")
    button.press("Enter")
    case = {model.scheme.names[at]: model.scheme.attributes[at].labels[k] for at, k in levels}
    shown = [
        float(own.get_attribute("data-probability")) for own in page.get_by_test_id("class").all()
    ]
    assert shown == pytest.approx(model.predict_proba(case).iloc[0].tolist())


def test_reads_without_scripts(jobs, visit):
    model, path = jobs
    page = visit(path, java_script_enabled=False)
    assert len(rule_numbers(page)) == len(model.rules)
    assert page.get_by_test_id("verdict").is_visible()
    assert page.get_by_test_id("no-panel").is_visible()
    assert page.locator(".choice:visible").count() == 3
    assert page.locator(":is(button, input, select):visible").count() == 0


@pytest.mark.skipif(not shutil.which("pdftotext"), reason="poppler is not installed")
def test_on_paper_the_list_ends_once_and_each_page_has_its_headings(jobs, visit):
    def printed():
        pdf = page.pdf(format="A4")
        done = subprocess.run(["pdftotext", "-layout", "-", "-"], input=pdf, capture_output=True)
        return done.stdout.decode().split("\f")

    page = visit(jobs[1])
    sheets = [text for text in printed() if re.search(r"at least \d+%", text)]
    assert len(sheets) > 1
    assert all(re.search(r"No\. +If +Then class is +Rows +Confidence +Lift", s) for s in sheets)
    assert "".join(sheets).count("at least ") == len(jobs[0].rules)
    assert [text.count("otherwise") for text in sheets] == [0] * (len(sheets) - 1) + [1]

    page.get_by_test_id("rule-search").fill("class is L")
    text = " ".join("".join(printed()).split())
    assert re.search("rules match “class is L”. The rest are left out.*Predicted class", text)
    assert not re.search("Read from the top|otherwise", text)


@pytest.mark.parametrize("forced_colors", ["none", "active"])
def test_charts_show_in_the_dark(forced_colors, jobs, visit):
    page = visit(jobs[1], color_scheme="dark", forced_colors=forced_colors)
    assert page.evaluate(LIGHTNESS, ["body", "backgroundColor"]) < 40
    marks = [
        (".curve .line", "stroke"),
        (".curve text", "fill"),
        (".chart polyline:not(.chance)", "stroke"),
        (".scores .bar i", "backgroundColor"),
        (".contrast circle", "fill"),
    ]
    assert [mark for mark in marks if page.evaluate(LIGHTNESS, mark) < 85] == []


def test_long_names_do_not_widen_the_page(study, report, visit):
    table = study.drop(columns="Company").add_suffix("AsReportedInTheAnnualAccounts" * 3)
    page = visit(report(rb.fit(table, bayes="naive"), table, quick=False, show_rows=True))
    for width in (320, 768):
        page.set_viewport_size({"width": width, "height": 700})
        assert page.evaluate(OVERFLOW) == 0


def test_hostile_names_stay_text(hostile, report, visit, tmp_path):
    identifier, level, _, decision = hostile.columns
    model = rb.fit(hostile, decision, id=identifier)
    page = visit(report(model, hostile, quick=False, show_rows=True, title="</title><img src=x>"))
    assert page.title() == page.inner_text("h1") == "</title><img src=x>"
    assert page.locator("img, [onload], [onerror], [onclick]").count() == 0
    assert page.locator("script").count() == 1
    page.get_by_test_id("clear").click()
    page.get_by_label(level, exact=True).select_option(label=hostile[level][0])
    assert page.get_by_test_id("prediction").inner_text() == hostile[decision][0]
    assert hostile[identifier][3] in page.get_by_test_id("system").inner_text()
    assert not {"\u202e", "\x1b"} & set(page.content())

    system = rb.ordered_system(hostile, decision, id=identifier)
    evaluation = rb.evaluate(hostile, decision, id=identifier, rules="none", bayes="naive")
    views = [model, model.rules, system, model.explain(hostile.head(1)), evaluation]
    (notebook := tmp_path / "views.html").write_text("".join(map(notebook_view, views)), "utf-8")
    assert visit(notebook).locator("img, script, [onload], [onerror], [onclick]").count() == 0


def test_a_notebook_view_styles_nothing_outside_itself(jobs, visit, tmp_path):
    (path := tmp_path / "view.html").write_text(notebook_view(jobs[0]), "utf-8")
    selectors = visit(path).evaluate(
        """() => [...document.styleSheets[0].cssRules]
            .flatMap((rule) => (rule.media ? [...rule.cssRules] : [rule]))
            .flatMap((rule) => rule.selectorText.split(/,(?![^(]*(?:\\([^)]*\\)[^(]*)*\\))/))"""
    )
    assert len(selectors) > 50
    assert [one for one in selectors if not one.strip().startswith(".rb")] == []
