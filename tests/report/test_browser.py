"""The page as people meet it: by keyboard, on a phone, in print, without scripts."""

import pytest

import roughbayes as rb
from roughbayes.report import notebook_view

OVERFLOW = "document.documentElement.scrollWidth - document.documentElement.clientWidth"


@pytest.fixture(scope="module")
def many_rules(mixed, tmp_path_factory):
    table, path = mixed.head(200), tmp_path_factory.mktemp("page") / "report.html"
    model = rb.fit(table, "status", rules="lem2", bayes="naive")
    assert 15 < len(model.rules) <= 150
    rb.write_report(model, table, path)
    return model, path


def rule_numbers(page):
    cells = page.locator(".rules tbody tr:visible td:first-child")
    return [int(text) for text in cells.all_inner_texts()]


def test_rules_unfold_sort_and_filter_by_keyboard(many_rules, visit):
    model, path = many_rules
    page, frame = visit(path), model.rules.to_frame()
    assert rule_numbers(page) == list(range(1, 13))
    page.get_by_test_id("all-rules").press("Enter")
    assert rule_numbers(page) == frame.index.tolist()

    page.get_by_test_id("rule-search").focus()
    for key in ("Tab", "Tab", "Tab", "Enter"):  # the list of conclusions, No., Rows
        page.keyboard.press(key)
    assert frame.rows[rule_numbers(page)].tolist() == sorted(frame.rows, reverse=True)
    page.keyboard.press("Space")
    assert frame.rows[rule_numbers(page)].tolist() == sorted(frame.rows)

    page.get_by_test_id("rule-search").press_sequentially("ZONE")
    page.get_by_test_id("rule-outcome").press("ArrowDown")
    wanted = frame[frame["if"].str.contains("zone") & (frame.then == "status is late")]
    assert sorted(rule_numbers(page)) == wanted.index.tolist() != []


def test_the_panel_and_the_nomogram_work_by_keyboard(many_rules, mixed, visit):
    model, path = many_rules
    page = visit(path)

    def shown():
        classes = page.get_by_test_id("class").all()
        return pytest.approx([float(one.get_attribute("data-probability")) for one in classes])

    page.get_by_test_id("clear").press("Enter")
    page.get_by_label("kg", exact=True).press("Tab")
    page.keyboard.type("-12.5\n")
    page.get_by_label("plan", exact=True).press("ArrowDown")
    assert model.predict_proba({"kg": -12.5, "plan": "basic"}).iloc[0].tolist() == shown()

    page.get_by_role("button", name="Try association 1 ").press("Enter")
    case = model.unseen(mixed.head(200), top=1)[list(model.scheme.names)]
    assert model.predict_proba(case).iloc[0].tolist() == shown()

    page.get_by_label("Evidence about").press("ArrowDown")
    assert page.locator(".choice:visible .head .tag").inner_text() == "lost"


def test_reads_without_scripts(many_rules, visit):
    model, path = many_rules
    page = visit(path, java_script_enabled=False)
    assert len(rule_numbers(page)) == len(model.rules)
    assert page.get_by_test_id("verdict").is_visible()
    assert page.get_by_test_id("no-panel").is_visible()
    assert page.locator(".choice:visible").count() == 3
    assert page.locator(":is(button, input, select):visible").count() == 0


def test_print_has_every_rule_and_no_buttons(many_rules, visit):
    model, path = many_rules
    page = visit(path)
    page.emulate_media(media="print")
    assert len(rule_numbers(page)) == len(model.rules)
    assert page.locator(":is(nav, .button, .tools):visible").count() == 0


@pytest.mark.parametrize("width", [320, 768])
def test_long_names_do_not_widen_the_page(width, study, report, visit):
    table = study.drop(columns="Company").add_suffix("AsReportedInTheAnnualAccounts" * 3)
    path = report(rb.fit(table, bayes="naive"), table, show_rows=True)
    assert visit(path, viewport={"width": width, "height": 700}).evaluate(OVERFLOW) == 0


def test_hostile_names_stay_text(hostile, report, visit, tmp_path):
    identifier, level, _, decision = hostile.columns
    model = rb.fit(hostile, decision, id=identifier)
    page = visit(report(model, hostile, show_rows=True, title="</title><img src=x>"))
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


def test_a_notebook_view_styles_nothing_outside_itself(many_rules, visit, tmp_path):
    (path := tmp_path / "view.html").write_text(notebook_view(many_rules[0]), "utf-8")
    selectors = visit(path).evaluate(
        """() => [...document.styleSheets[0].cssRules]
            .flatMap((rule) => (rule.media ? [...rule.cssRules] : [rule]))
            .flatMap((rule) => rule.selectorText.split(/,(?![^(]*(?:\\([^)]*\\)[^(]*)*\\))/))"""
    )
    assert len(selectors) > 50
    assert [one for one in selectors if not one.strip().startswith(".rb")] == []
