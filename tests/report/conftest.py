import itertools
import shutil

import numpy as np
import pandas as pd
import pytest

import roughbayes as rb


@pytest.fixture
def report(tmp_path):
    """Writes a model's page, and gives its path."""
    numbers = itertools.count()

    def write(model, table, **options):
        path = tmp_path / f"report-{next(numbers)}.html"
        rb.write_report(model, table, path, **options)
        return path

    return write


@pytest.fixture(scope="session")
def mixed():
    """Numbers, dates and levels that act together, with blanks of which some inform."""
    random, n = np.random.default_rng(0), 600
    table = pd.DataFrame(
        {
            "kg": random.normal(0, 20, n).round(1),
            "price": random.lognormal(3, 2, n).round(2),
            "day": pd.Timestamp("2024-01-01") + pd.to_timedelta(random.integers(0, 400, n), "D"),
            "zone": random.choice(["north", "south", "east", "west"], n),
            "plan": random.choice(["basic", "plus"], n),
        }
    )
    is_odd = (table.kg > 0) ^ (table.plan == "plus")
    is_rare = (table.zone == "east") & (table.price > 20) & (table.day > "2024-05-01")
    table["status"] = np.select([is_rare, is_odd], ["lost", "late"], "paid")
    table.loc[random.random(n) < 0.1, "kg"] = np.nan
    table.loc[is_odd & (random.random(n) < 0.3), "price"] = np.nan
    return table


@pytest.fixture(scope="session")
def hostile():
    """Markup, template syntax and quotes in every place that a user's text can be."""
    attack = "</script><img src=x onerror=alert(1)>"
    labels = [f"{attack}'{{{{7*7}}}}", '"><svg onload=alert(2)>\u202e\x1b[31m']
    return pd.DataFrame(
        {
            f"id{attack}": [f"{attack}{row}" for row in range(24)],
            f"<b>{attack}": [f"<i>{attack}", "&amp;<!--"] * 12,
            '__proto__" onclick="alert(3)': [1.0, 9.0, 2.0, 30.0] * 6,
            f"y{attack}": labels * 12,
        }
    )


@pytest.fixture(scope="module")
def browser():
    """Not for the session: while Playwright runs, no other test could start an event loop."""
    program = shutil.which("chromium") or shutil.which("chromium-browser")
    if program is None:
        pytest.skip("Chromium is not installed")
    with pytest.importorskip("playwright.sync_api").sync_playwright() as playwright:
        playwright.selectors.set_test_id_attribute("data-test")
        yield (running := playwright.chromium.launch(executable_path=program))
        running.close()


@pytest.fixture
def visit(browser):
    """Opens a file. The test fails if the page logs, throws, opens a dialog or makes a request."""
    contexts, faults = [], []

    def open_page(path, **options):
        contexts.append(browser.new_context(offline=True, **options))
        page = contexts[-1].new_page()
        page.on("console", lambda message: faults.append(message.text))
        page.on("pageerror", lambda error: faults.append(error))
        page.on("dialog", lambda dialog: (faults.append(dialog.message), dialog.dismiss()))
        page.on("request", lambda sent: sent.url == path.as_uri() or faults.append(sent.url))
        page.goto(path.as_uri())
        if options.get("java_script_enabled", True) and page.get_by_test_id("panel").count():
            page.get_by_test_id("panel").wait_for()
        return page

    yield open_page
    for context in contexts:
        context.close()
    assert faults == []
