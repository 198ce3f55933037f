"""Small made-up ordered systems, and the plain definitions that the fast code must equal."""

from collections import defaultdict
from itertools import combinations

import numpy as np
import pandas as pd
from hypothesis import given, settings
from hypothesis import strategies as st

from roughbayes.columns.column import Column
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


def random_system(seed, blanks=True, most_rows=30, most_attributes=5):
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
    return system_of(codes, random.integers(n_decisions, size=n_rows), attributes, decision)


def for_any_system(examples=100, **shape):
    systems = st.integers(0, 10**6).map(lambda seed: random_system(seed, **shape))
    seeded = settings(max_examples=examples, derandomize=True, deadline=None)
    return lambda test: seeded(given(system=systems)(test))


def shuffled(system):
    return system.take(np.random.default_rng(1).permutation(len(system)))


def blocks(system, names=None):
    found = defaultdict(set)
    for row, cells in enumerate(system.codes[system.scheme.positions(names)].T.tolist()):
        found[tuple(cells)].add(row)
    return list(found.values())


def rows_of(system, classes):
    return set(np.flatnonzero(np.isin(system.decisions, classes)).tolist())


def positive_region(system, names=None):
    pure = (block for block in blocks(system, names) if len(set(system.decisions[[*block]])) == 1)
    return set().union(*pure)


def discerned_pairs(system, names=None):
    cells, decisions = system.codes[system.scheme.positions(names)].T.tolist(), system.decisions
    pairs = combinations(range(len(system)), 2)
    return {(x, y) for x, y in pairs if decisions[x] != decisions[y] and cells[x] != cells[y]}


def in_cone(system, apex, row, better=True):
    """Whether `row` is as good as `apex`, or as bad, wherever `apex` has a value."""
    for one, codes in zip(system.attributes, system.codes.tolist(), strict=True):
        wanted, found = codes[apex], codes[row]
        if wanted >= one.n_classes or wanted == found:
            continue
        is_beyond = (found > wanted) == ((one.preference == "gain") == better)
        if found >= one.n_classes or not one.is_ordered or not is_beyond:
            return False
    return True
