"""Small made-up ordered systems, and the plain definitions that the fast code must equal."""

from dataclasses import replace
from itertools import product

import numpy as np
import pandas as pd
from hypothesis import given, settings
from hypothesis import strategies as st

from roughbayes.columns.column import Column
from roughbayes.spec import Settings
from roughbayes.system.attribute import Attribute
from roughbayes.system.system import OrderedSystem, Scheme


def attribute(name, n_classes, kind="ordinal", **traits):
    levels = tuple(range(n_classes))
    return Attribute(Column(name, kind, levels), tuple(map(str, levels)), members=levels, **traits)


def system_of(codes, decisions, attributes=None, decision=None):
    codes, decisions = np.asarray(codes), np.asarray(decisions, np.uint8)
    if attributes is None:
        attributes = [attribute(f"a{at}", int(row.max()) + 1) for at, row in enumerate(codes)]
    scheme = Scheme(tuple(attributes), decision or attribute("y", int(decisions.max()) + 1))
    codes = codes.astype(scheme.code_type).reshape(len(attributes), len(decisions))
    return OrderedSystem(scheme, codes, decisions, pd.RangeIndex(len(decisions)))


def random_system(seed, blanks=True, most_rows=30, most_attributes=5, incomplete=None):
    """Often inconsistent; with nominal, gain and cost attributes, and classes that no row has."""
    random = np.random.default_rng(seed)
    n_rows, attributes, codes = random.integers(1, most_rows + 1), [], []
    for at in range(random.integers(0, most_attributes + 1)):
        n_classes, blank_share = random.integers(1, 5), random.choice([0, 0.2]) * blanks
        kind = str(random.choice(["ordinal", "ordinal", "nominal"]))
        traits = {"preference": str(random.choice(["gain", "cost"]))}
        traits["blank_is_level"] = bool(blank_share and random.integers(2))
        attributes.append(attribute(f"a{at}", int(n_classes), kind, **traits))
        is_blank = random.random(n_rows) < blank_share
        codes.append(np.where(is_blank, n_classes, random.integers(n_classes, size=n_rows)))
    n_decisions = int(random.integers(2, 5))
    decision = attribute("y", n_decisions, preference=str(random.choice(["gain", "cost"])))
    system = system_of(codes, random.integers(n_decisions, size=n_rows), attributes, decision)
    meanings = [None, "any", "lost", "value", {"?": "lost", "*": "any"}]
    settings = Settings(incomplete=incomplete or meanings[random.integers(len(meanings))])
    if not settings.markers:
        return replace(system, settings=settings)
    marks = random.integers(1, 3, system.codes.shape) * is_blank_cell(system)
    return replace(system, settings=settings, marks=marks)


def is_blank_cell(system):
    return system.codes >= np.array([one.n_classes for one in system.attributes]).reshape(-1, 1)


def with_weights(system):
    """The system with whole weights, and the one whose rows come that often."""
    weights = np.random.default_rng(len(system)).integers(0, 4, len(system))
    weights[0] += 1
    rows = np.repeat(np.arange(len(system)), weights)
    return replace(system, weights=weights.astype(float)), system.take(rows)


def for_any_system(examples=100, **shape):
    systems = st.integers(0, 10**6).map(lambda seed: random_system(seed, **shape))
    seeded = settings(max_examples=examples, derandomize=True, deadline=None)
    return lambda test: seeded(given(system=systems)(test))


def shuffled(system):
    return system.take(np.random.default_rng(1).permutation(len(system)))


def rows_of(system, classes):
    return set(np.flatnonzero(np.isin(system.decisions, classes)).tolist())


def cells(system, names=None, default="any"):
    """Each row as a list of codes, with `any`, `lost` or `value` for a blank."""

    def cell(at, row):
        if system.codes[at, row] < system.attributes[at].n_classes:
            return int(system.codes[at, row])
        if system.settings.markers:
            return ["lost", "any"][system.marks[at, row] - 1]
        return system.settings.incomplete or default

    positions = system.scheme.positions(names)
    return [[cell(at, row) for at in positions] for row in range(len(system))]


def characteristic(system, names=None):
    """For each row, the intersection of the blocks of its known values."""
    table = cells(system, names)
    return [
        {
            y
            for y, other in enumerate(table)
            if all(a in ("any", "lost") or b in (a, "any") for a, b in zip(own, other, strict=True))
        }
        for own in table
    ]


def possible_decisions(system, names=None):
    return [set(system.decisions[[*rows]].tolist()) for rows in characteristic(system, names)]


def positive_region(system, names=None):
    return {row for row, own in enumerate(possible_decisions(system, names)) if len(own) == 1}


def discerned_pairs(system, names=None):
    sets, decisions = characteristic(system, names), system.decisions
    pairs = product(range(len(system)), repeat=2)
    return {(x, y) for x, y in pairs if decisions[x] != decisions[y] and y not in sets[x]}


def cones(system, names=None, better=True):
    """For each row, those that are as good, or as bad, wherever it has a value."""
    chosen = [system.attributes[at] for at in system.scheme.positions(names)]

    def meets(one, wanted, found):
        if isinstance(wanted, str) or found in (wanted, "any"):
            return True
        if isinstance(found, str) or not one.is_ordered:
            return False
        return (found > wanted) == ((one.preference == "gain") == better)

    table = cells(system, names, "lost")
    return [
        {y for y, row in enumerate(table) if all(map(meets, chosen, x, row, strict=True))}
        for x in table
    ]


def consistent_rows(system, names=None):
    gain, decided = system.scheme.decision.preference == "gain", system.decisions
    up, down = cones(system, names, gain), cones(system, names, not gain)
    return {
        row
        for row in range(len(system))
        if decided[[*up[row]]].min() == decided[row] == decided[[*down[row]]].max()
    }
