import re

import numpy as np
import pandas as pd
import pytest

import roughbayes as rb
from roughbayes.errors import SpecError
from roughbayes.spec import load_settings
from roughbayes.system.spec_text import spec_text

ODD_NAME = 'a.b "c" \\ [d]\n# é\x7f'


@pytest.fixture
def mixed():
    rng = np.random.default_rng(0)
    size = rng.normal(size=200)
    grades = ["poor", "fair", "good"]
    return pd.DataFrame(
        {
            "id": range(200),
            ODD_NAME: size * 1e-7,
            "huge": rng.lognormal(size=200) * 1e300,
            "day": pd.Timestamp("2024-01-01") + pd.to_timedelta(rng.integers(300, size=200), "D"),
            "time": pd.Timestamp("2024-01-01") + pd.to_timedelta(rng.integers(999, size=200), "s"),
            "grade": pd.Categorical(rng.choice(grades, 200), grades, ordered=True),
            "code": rng.choice(["007", "7", "x\ty", None], 200),
            "flag": rng.random(200) < 0.5,
            "stars": rng.integers(1, 6, 200),
            "same": 1,
            "y": np.digitize(size, [-0.5, 0.5]),
        }
    )


@pytest.fixture
def write(tmp_path):
    """Write a table's spec, edited or not. Returns its path, and the scheme that it came from."""

    def write(table, edit=str, **keywords):
        settings = load_settings(**keywords)
        scheme = rb.ordered_system(table, spec=settings).scheme
        path = tmp_path / "spec.toml"
        path.write_text(edit(spec_text(scheme, settings)), "utf-8")
        return path, scheme

    return write


def classes_of(scheme):
    return repr((scheme.attributes, scheme.decision, scheme.id))


@pytest.mark.parametrize(
    "keywords",
    [
        {},
        {"alpha": 0.97},
        {"decision": "huge", "task": "classify", "id": "id", "grouping": "frequency", "classes": 4},
        {"bayes": "naive", "m": 0.5, "prior": {"0": 1, "1": 2, "2": 3}, "max_rules": 2},
        {"columns": {"code": {"merge": {"the sevens": ["007", "7"]}}, "stars": {"cuts": [3]}}},
        {"columns": {"code": {"proximity": {"007": {"7": 0.9}}}, "day": {"kind": "aside"}}},
    ],
    ids=str,
)
def test_the_spec_gives_the_same_model_back(mixed, write, keywords):
    path, _ = write(mixed, **keywords)
    first, again = rb.fit(mixed, **keywords), rb.fit(mixed, spec=path)
    assert classes_of(again.scheme) == classes_of(first.scheme)
    assert again.rules.rules == first.rules.rules
    assert again.predict_proba(mixed).equals(first.predict_proba(mixed))


def test_the_commented_cuts_and_labels_are_the_ones_in_use(mixed, write):
    path, scheme = write(mixed, lambda text: re.sub(r"(?m)^# (?=(cuts|labels) =)", "", text))
    assert classes_of(rb.ordered_system(mixed, spec=path, alpha=1).scheme) == classes_of(scheme)


def test_changing_alpha_or_a_kind_trips_over_nothing(mixed, write):
    def edit(text):
        text = re.sub(r'(?s)(stars\].*?kind = )"\w+"', r'\1"nominal"', text)
        return text.replace("# alpha = 0.85", "alpha = 0.99")

    path, before = write(mixed, edit)
    expected = rb.ordered_system(mixed, alpha=0.99, columns={"stars": {"kind": "nominal"}}).scheme
    assert classes_of(rb.ordered_system(mixed, spec=path).scheme) == classes_of(expected)
    assert classes_of(expected) != classes_of(before)


def test_a_proximity_function_cannot_be_written(mixed, write):
    with pytest.raises(SpecError, match="function"):
        write(mixed, columns={"code": {"proximity": lambda a, b: float(a == b)}})


def test_the_spec_gives_the_same_classes_on_every_outside_table(shared_data, write):
    for file in sorted((shared_data / "tables").glob("*.csv")):
        table = rb.read_table(file)
        path, scheme = write(table)
        assert classes_of(rb.ordered_system(table, spec=path).scheme) == classes_of(scheme), file
