"""Ten subgroups for the rarer of two classes, beside pysubgroup's beam search.

    quality   of the first group on new rows: √(share of rows) × (rate in it − rate overall)
    overlap   the mean Jaccard overlap of every two groups, on new rows

pysubgroup has its defaults (a beam of 20, three conditions, five intervals) and the same measure.
"""

import warnings
from itertools import combinations

import numpy as np
from two_classes import main, timed


def ours(train):
    import roughbayes as rb

    found = rb.subgroups(train, "y", target=True)
    return lambda test: found.covers(test).to_numpy().T


def beam_search(train):
    import pysubgroup as ps

    selectors = ps.create_selectors(train, ignore=["y"])
    task = ps.SubgroupDiscoveryTask(
        train, ps.BinaryTarget("y", True), selectors, ps.StandardQF(0.5), result_set_size=10
    )
    with warnings.catch_warnings(action="ignore"):
        found = ps.BeamSearch().execute(task).to_descriptions()
    return lambda test: [np.asarray(group.covers(test), bool) for _, group in found]


def measure(method, train, test):
    covers, seconds = timed(method, train)
    groups, y = covers(test), test["y"].to_numpy()
    qualities = [
        np.sqrt(own.mean()) * (y[own].mean() - y.mean()) for own in groups[:1] if own.any()
    ]
    overlaps = [(a & b).sum() / max((a | b).sum(), 1) for a, b in combinations(groups, 2)]
    overlap = np.mean(overlaps) if overlaps else np.nan
    return {
        "quality": sum(qualities),
        "overlap": overlap,
        "groups": len(groups),
        "seconds": seconds,
    }


if __name__ == "__main__":
    main(__doc__, {"roughbayes": ours, "pysubgroup": beam_search}, measure)
