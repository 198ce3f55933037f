"""Rows in order of their risk of being the target: tenths, and what each cut-off catches."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from roughbayes.arrays import Floats
from roughbayes.measures.ledger import by_tenths
from roughbayes.scoring.decisions import TIE, Policy

_USUAL_CUTOFFS = (
    0.9,
    0.8,
    0.7,
    0.6,
    0.5,
    0.4,
    0.3,
    0.2,
    0.1,
    0.05,
    0.02,
    0.01,
    0.005,
    0.002,
    0.001,
)


@dataclass(frozen=True)
class Tenth:
    rows: float
    hits: float
    """Its rows that are of the target."""
    rate: float
    caught: float
    """The share of all the target's rows that lie in this tenth and the riskier ones."""
    lift: float
    """How many times the rate over all rows."""
    probability: float
    """The mean that was predicted. It should be near `rate`."""


@dataclass(frozen=True)
class Cutoff:
    """What comes of acting on every row whose probability reaches `threshold`."""

    threshold: float
    flagged: float
    share: float
    """Of all rows, the share that is flagged."""
    hits: float
    false_alarms: float
    missed: float
    caught: float
    precision: float | None
    cost: float | None
    """The mean for each row, by `miss_cost`, if it is given and there are two classes."""
    is_used: bool
    """Whether this is the cut-off by which the model predicts."""


@dataclass(frozen=True)
class Ranking:
    """How well the probabilities sort the rows. The riskiest tenth comes first."""

    target: str
    share: float
    """The target's share of all rows."""
    tenths: tuple[Tenth, ...]
    cutoffs: tuple[Cutoff, ...]

    def tenths_frame(self) -> pd.DataFrame:
        """A row for each tenth, with the fields of `Tenth`."""
        return pd.DataFrame(self.tenths, pd.RangeIndex(1, len(self.tenths) + 1, name="tenth"))

    def cutoffs_frame(self) -> pd.DataFrame:
        """A row for each cut-off, with the fields of `Cutoff`."""
        frame = pd.DataFrame(self.cutoffs).set_index("threshold")
        return frame.astype({"precision": float, "cost": float})


def rank(label: str, risks: Floats, sums: Floats, policy: Policy, is_binary: bool) -> Ranking:
    """`risks` fall, and `sums` are the rows and the hits at each. Some rows must be hits."""
    n_rows, n_hits = sums.sum(axis=1).tolist()
    parts = by_tenths(np.vstack([sums, risks * sums[0]]))
    tenths = tuple(
        Tenth(rows, hits, hits / rows, found / n_hits, hits / rows * n_rows / n_hits, risk / rows)
        for rows, hits, risk, found in zip(*parts.tolist(), parts[1].cumsum().tolist(), strict=True)
    )
    used = 0.5 if is_binary and policy.is_plain else policy.threshold
    running = np.c_[np.zeros(2), sums.cumsum(axis=1)]
    cutoffs: dict[float, Cutoff] = {}
    for threshold in sorted({*_USUAL_CUTOFFS, used or 0.5}, reverse=True):
        flagged, hits = running[:, np.count_nonzero(risks >= threshold * (1 - TIE))].tolist()
        alarms, missed, cost = max(flagged - hits, 0.0), max(n_hits - hits, 0.0), None
        if is_binary and policy.costs is not None and policy.target is not None:
            cost = float(policy.costs[[policy.target, 1 - policy.target]] @ [missed, alarms])
            cost /= n_rows
        # A cut-off that flags the same rows as a higher one, none, or nearly all, tells nothing.
        if threshold == used or (flagged not in cutoffs and 0 < flagged < 0.9 * n_rows):
            figures = (flagged, flagged / n_rows, hits, alarms, missed, hits / n_hits)
            precision = hits / flagged if flagged else None
            cutoffs[flagged] = Cutoff(threshold, *figures, precision, cost, threshold == used)
    return Ranking(label, n_hits / n_rows, tenths, tuple(cutoffs.values()))
