import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import load_wine
from sklearn.model_selection import StratifiedKFold

import roughbayes as rb
from roughbayes.errors import LimitError
from roughbayes.rules import mlem2
from roughbayes.rules.mining import scheme_of
from roughbayes.spec import Settings
from roughbayes.system.rows import encode_rows
from tests.rough.systems import system_of


def plain_mlem2(table, concept):
    """The rows of each rule of a consistent table, by Grzymała-Busse's pseudocode."""
    blocks, columns = [], []
    for name, cells in table.items():
        values = sorted(set(cells.dropna()))
        if cells.dtype == float:
            blocks += [set(cells.index[cells < value]) for value in values[1:]]
            blocks += [set(cells.index[cells >= value]) for value in values[1:]]
        else:
            blocks += [set(cells.index[cells == value]) for value in values]
        columns += [name] * (len(blocks) - len(columns))

    def implies(one, other):
        return columns[one] == columns[other] and blocks[one] <= blocks[other]

    left, rules = set(concept), []
    while left:
        goal, chosen = left, []
        while not chosen or not set.intersection(*(blocks[at] for at in chosen)) <= concept:
            unused = (
                at for at in range(len(blocks)) if not any(implies(one, at) for one in chosen)
            )
            chosen.append(max(unused, key=lambda at: (len(blocks[at] & goal), -len(blocks[at]))))
            goal = goal & blocks[chosen[-1]]
        for at in chosen.copy():
            rest = [blocks[other] for other in chosen if other != at]
            if rest and set.intersection(*rest) <= concept:
                chosen.remove(at)
        rules.append(set.intersection(*(blocks[at] for at in chosen)))
        left = left - rules[-1]
    for rule in sorted(rules, key=len):
        if rule <= set().union(*(other for other in rules if other is not rule)):
            rules.remove(rule)
    return rules


def rows_of_rules(table, **settings):
    system = rb.ordered_system(table, "y", **settings)
    rules = mlem2.mine(system, system.settings)
    codes = encode_rows(scheme_of(rules, system.scheme), table.drop(columns="y"))
    return rules, [set(np.flatnonzero(rule.matches(codes)).tolist()) for rule in rules]


@pytest.mark.parametrize("seed", range(12))
def test_rules_equal_the_published_algorithm(seed):
    random = np.random.default_rng(seed)
    table = pd.DataFrame(random.normal(size=(30, 3)), columns=list("abc"))
    table["b"] = table["b"].round(1) + 0.01
    table["c"] = table["c"].round().mask(random.random(30) < 0.2 * (seed % 2)) + 0.5
    table["hue"] = random.choice(list("rgb"), 30)
    labels = np.where(table["a"] + random.normal(size=30) > 0, "p", "q")
    _, found = rows_of_rules(table.assign(y=labels), incomplete="lost")
    concepts = [set(np.flatnonzero(labels == label).tolist()) for label in "pq"]
    expected = [rows for concept in concepts for rows in plain_mlem2(table, concept)]
    assert sorted(map(sorted, found)) == sorted(map(sorted, expected))


def test_long_steps_still_give_certain_rules_for_every_row(monkeypatch):
    monkeypatch.setattr(mlem2, "MOST_ROWS_FOR_SINGLE_STEPS", 10)
    random = np.random.default_rng(0)
    table = pd.DataFrame(random.random((400, 3)), columns=list("abc"))
    table["hue"] = random.choice(list("rgb"), 400)
    table["y"] = (table["a"] > 0.5) ^ (table["b"] > 0.3) ^ (random.random(400) < 0.05)
    rules, found = rows_of_rules(table.assign(c=table["c"].mask(random.random(400) < 0.1)))
    assert {rule.kind for rule in rules} == {"certain"}
    assert all(table["y"][[*rows]].nunique() == 1 for rows in found)
    assert set().union(*found) == set(table.index)


def test_wine_on_its_raw_numbers():
    table = load_wine(as_frame=True).frame
    right = 0
    for train, test in StratifiedKFold(5, shuffle=True, random_state=0).split(table, table.target):
        rules = rb.fit(table.iloc[train], "target", rules="mlem2", bayes="naive").rules
        right += (rules.predict(table.iloc[test]) == table.target.iloc[test]).sum()
    assert right / len(table) >= 0.9


def test_rules_survive_saving_and_leave_the_classes_alone(penguins, tmp_path):
    model = rb.fit(penguins, "species", rules="mlem2", bayes="naive")
    assert model.scheme == rb.fit(penguins, "species", rules="none", bayes="naive").scheme
    model.save(tmp_path / "model.json")
    rules = rb.load(tmp_path / "model.json").rules
    assert rules.to_frame().equals(model.rules.to_frame())
    assert rules.predict(penguins).equals(model.rules.predict(penguins))
    assert (rules.predict(penguins) == penguins["species"]).mean() > 0.99


def test_the_row_limit():
    system = system_of(np.zeros((20, 50_001), np.uint8), np.arange(50_001) % 2)
    with pytest.raises(LimitError, match="up to 50,000 rows of 20 attributes"):
        mlem2.mine(system, Settings())
