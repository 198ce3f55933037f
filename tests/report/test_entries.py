"""Real keystrokes in the panel's boxes give the answer of `predict --set`, or a message."""

import io

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner

import roughbayes as rb
from roughbayes.cli import main

READ = {
    "years": ["2,5", "2.5", "12", "1e1", " 7 ", "NA"],
    "share": ["5%", "0.05", "5,5 %"],
    "fee": ["1.250,50", "12,5 €", "1.250"],
    "seen": ["01/02/2024 09:30", "2024-02-01", "13.02.2024"],
    "town": ["Town 299", "Town 12", "town 12"],
}
REFUSED = {
    "years": ["90k", "1.2.3", "90-100", "5%", "1,250"],
    "fee": ["12 kg"],
    "seen": ["30/02/2024", "2024-02-30 10:00", "02/13/2024"],
}


@pytest.fixture(scope="module")
def written(loans, report, tmp_path_factory):
    """A model of a table in mixed spellings: its file, and its page."""
    random, is_bad = np.random.default_rng(0), loans.status == "bad"
    hours = pd.to_timedelta(random.integers(0, 9000, len(loans)), "h")
    table = loans.assign(
        share=[f"{own:.0f}%" for own in random.uniform(1, 30, len(loans)) + 4 * is_bad],
        fee=[f"{own:.2f} €".replace(".", ",") for own in loans.income * 9.87],
        seen=(pd.Timestamp("2024-01-01") + hours).strftime("%d/%m/%Y %H:%M"),
    )
    model, path = rb.fit(table, "status", time=False), tmp_path_factory.mktemp("model") / "m.json"
    model.save(path)
    return path, report(model, table)


def type_in(page, name, text):
    field = page.locator(".field", has=page.get_by_text(name, exact=True))
    field.locator("input").fill("")
    field.locator("input").press_sequentially(text)
    return field.get_by_test_id("message").inner_text()


def chance_of_bad(page):
    return float(page.get_by_test_id("class").first.get_attribute("data-probability"))


@pytest.mark.parametrize("locale", ["en-US", "de-DE"])
def test_an_entry_gives_the_commands_answer_or_a_message(locale, written, visit):
    page = visit(written[1], locale=locale)
    page.get_by_test_id("clear").click()
    for name, texts in READ.items():
        for text in texts:
            type_in(page, name, text)
            arguments = ["predict", str(written[0]), "--set", f"{name}={text}", "--format", "csv"]
            answer = pd.read_csv(io.StringIO(CliRunner().invoke(main, arguments).stdout))
            assert page.get_by_test_id("prediction").inner_text() == answer.prediction[0], text
            assert chance_of_bad(page) == pytest.approx(answer.p_bad[0], abs=1e-9), text
        for text in REFUSED.get(name, []):
            assert text in type_in(page, name, text)
            assert page.get_by_test_id("prediction").inner_text() == "No answer"
        type_in(page, name, "")


def test_warnings_stand_by_the_box_and_the_wheel_only_scrolls(written, visit):
    page = visit(written[1], viewport={"width": 375, "height": 640})
    assert "rare or new level" in type_in(page, "town", "Town 299")
    assert "Outside the range" in type_in(page, "income", "0")
    assert "Outside the range" in type_in(page, "income", "5000")
    box = page.get_by_label("income, exact value")
    message = page.locator("#" + box.get_attribute("aria-describedby")).bounding_box()
    assert 0 < message["y"] - box.bounding_box()["y"] < 50
    options = page.get_by_label("home", exact=True).locator("option").all_inner_texts()
    assert options == ["(not given)", "owner", "rent", "unknown"]

    before, top = chance_of_bad(page), page.evaluate("scrollY")
    box.hover()
    page.mouse.wheel(0, 120)
    page.wait_for_function("(top) => scrollY > top", arg=top)
    assert (box.input_value(), chance_of_bad(page)) == ("5000", before)
