import html
import itertools
import re
import shutil

import numpy as np
import pandas as pd
import pytest

import roughbayes as rb


@pytest.fixture(scope="session")
def report(tmp_path_factory):
    """Writes a model's page, and gives its path. Its scores are from one quick test by default."""
    folder, numbers = tmp_path_factory.mktemp("pages"), itertools.count()

    def write(model, table, *, quick=True, **options):
        if quick and "evaluation" not in options:
            options["evaluation"] = rb.evaluate(
                table, spec=model.settings, method="holdout", rules="none", interactions=False
            )
        path = folder / f"report-{next(numbers)}.html"
        rb.write_report(model, table, path, **options)
        return path

    return write


@pytest.fixture(scope="session")
def text_of():
    """The words of a page's section, or of all its sections."""

    def read(path, section=None):
        pattern = f'<section id="{section}">(.*?)</section>' if section else "<main>(.*)</main>"
        part = re.search(pattern, path.read_text("utf-8"), re.S)[1]
        return " ".join(
            html.unescape(re.sub("<[^>]*>", "", re.sub("<t[dh]", r" \g<0>", part))).split()
        )

    return read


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
def loans():
    """About 8% go bad. Two columns say one thing, and two of many towns are small and risky."""
    random, n = np.random.default_rng(3), 3000
    sizes = np.r_[np.full(22, 120), 40, 40, np.full(280, 1)]
    table = pd.DataFrame(
        {
            "income": random.lognormal(4.5, 0.5, n).round(),
            "years": random.integers(0, 30, n),
            "town": random.permutation(np.repeat([f"Town {at + 10}" for at in range(304)], sizes)),
            "home": random.choice(["owner", "rent", "unknown"], n, p=[0.5, 0.4, 0.1]),
        }
    )
    table["mortgage"] = np.where(table.home == "owner", random.choice(["yes", "no"], n), "no home")
    is_risky = table.town.isin(["Town 32", "Town 33"])
    log_odds = 3 * is_risky + 1.2 * (table.home != "owner") - 0.1 * table.years
    log_odds += 3.9 - 1.4 * np.log(table.income)
    table["status"] = np.where(random.logistic(size=n) < log_odds, "bad", "good")
    return table


@pytest.fixture(scope="session")
def houses():
    """A price, in which the area counts double in the centre. No flat is in the country."""
    random, n = np.random.default_rng(4), 800
    table = pd.DataFrame(
        {
            "area": random.uniform(30, 200, n).round(),
            "place": random.choice(["centre", "suburb", "country"], n),
            "age": random.integers(0, 90, n),
        }
    )
    is_flat = (random.random(n) < 0.6) & (table.place != "country")
    table["kind"] = np.where(is_flat, "flat", "house")
    worth = table.area * np.where(table.place == "centre", 4, 2) - table.age / 2 + 50
    return table.assign(price=(worth * random.lognormal(0, 0.1, n)).round(1))


@pytest.fixture(scope="session")
def noise():
    random = np.random.default_rng(0)
    table = pd.DataFrame(random.normal(size=(300, 8)), columns=list("abcdefgh"))
    return table.assign(y=random.choice(["yes", "no"], 300))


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
        yield (
            running := playwright.chromium.launch(executable_path=program, args=["--disable-gpu"])
        )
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
        page.on("request", lambda sent: sent.url.startswith(path.as_uri()) or faults.append(sent))
        page.goto(path.as_uri())
        if options.get("java_script_enabled", True) and page.get_by_test_id("panel").count():
            page.get_by_test_id("panel").wait_for()
        return page

    yield open_page
    for context in contexts:
        context.close()
    assert faults == []
