"""Real keystrokes in the panel's boxes give the answer of `predict --set`, or a message."""

import io

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner

import roughbayes as rb
from roughbayes.cli import main

READ = {
    "years": ["2,5", "2.5", "NA"],
    "share": ["5%", "0.05", "5,5 %"],
    "fee": ["1.250,50", "12,5 €", "1.250"],
    "seen": ["01/02/2024 09:30", "2024-02-01"],
    "town": ["Town 299", "town 12"],
}
REFUSED = {
    "years": ["90k", "1.2.3", "90-100", "5%", "1,250"],
    "fee": ["12 kg"],
    "seen": ["30/02/2024", "02/13/2024"],
}
FOCUS = """(name) => {
    document.querySelector("[data-test=clear]").click();
    const labels = [...document.querySelectorAll(".field label")];
    labels.find((own) => own.textContent === name).parentNode.querySelector("input").focus();
}"""
SHOWN = """() => [
    document.activeElement.parentNode.querySelector("[data-test=message]").textContent,
    document.querySelector("[data-test=prediction]").textContent,
    +document.querySelector("[data-test=class]").dataset.probability,
]"""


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
    """Returns the message beside the box, the prediction, and the chance of a bad loan."""
    page.evaluate(FOCUS, name)
    page.keyboard.type(text)
    return page.evaluate(SHOWN)


@pytest.mark.parametrize(("locale", "names"), [("de-DE", READ), ("en-US", ["years"])])
def test_an_entry_gives_the_commands_answer_or_a_message(locale, names, written, visit):
    page = visit(written[1], locale=locale)
    for name in names:
        for text in READ[name]:
            arguments = ["predict", str(written[0]), "--set", f"{name}={text}", "--format", "csv"]
            answer = pd.read_csv(io.StringIO(CliRunner().invoke(main, arguments).stdout)).iloc[0]
            expected = [answer.prediction, pytest.approx(answer.p_bad, abs=1e-9)]
            assert type_in(page, name, text)[1:] == expected, text
        for text in REFUSED.get(name, []):
            message, prediction, _ = type_in(page, name, text)
            assert (text in message, prediction) == (True, "No answer")


def test_warnings_stand_by_the_box_and_the_wheel_only_scrolls(written, visit):
    page = visit(written[1], viewport={"width": 375, "height": 640})
    assert "rare or new level" in type_in(page, "town", "Town 299")[0]
    assert "Outside the range" in type_in(page, "income", "0")[0]
    assert "Outside the range" in type_in(page, "income", "5000")[0]
    box = page.get_by_label("income, exact value")
    message = page.locator("#" + box.get_attribute("aria-describedby")).bounding_box()
    assert 0 < message["y"] - box.bounding_box()["y"] < 50
    options = page.get_by_label("home", exact=True).locator("option").all_inner_texts()
    assert options == ["(not given)", "owner", "rent", "unknown"]

    before, top = page.evaluate(SHOWN), page.evaluate("scrollY")
    box.hover()
    page.mouse.wheel(0, 120)
    page.wait_for_function("(top) => scrollY > top", arg=top)
    assert (box.input_value(), page.evaluate(SHOWN)) == ("5000", before)
