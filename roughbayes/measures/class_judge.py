"""From predicted classes and their probabilities to figures and curves."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial, reduce
from operator import add
from statistics import fmean

import numpy as np

from roughbayes.arrays import Floats, Ints
from roughbayes.measures.forecast import Forecast
from roughbayes.measures.ledger import Ledger
from roughbayes.measures.method_scores import CalibrationBin, ClassScores, Points, Scores
from roughbayes.measures.score_sums import ScoreSums
from roughbayes.measures.tenths import rank
from roughbayes.scoring.decisions import TIE, Policy

MOST_POINTS = 100
MOST_EXACT_CELLS = 100_000  # rows × classes; past this, ranks are read from a grid
_LEAST_PROBABILITY = 1e-15
_CALIBRATION_BINS = 10
_LEAST_ODDS = 2.0**-40
_BITS_DROPPED = 17  # of a float32, which leaves 64 steps each time that the odds double
_FIRST_STEP = int(np.float32(_LEAST_ODDS).view(np.int32)) >> _BITS_DROPPED


@dataclass(frozen=True, eq=False)
class ClassJudge:
    """A true class past the last label is one that the model lacks, and is always missed."""

    labels: tuple[str, ...]
    policy: Policy

    def tally(self, forecast: Forecast) -> ScoreSums:
        """Its sums are the confusion matrix, the calibration's bins, and the log-loss."""
        assert forecast.probabilities is not None
        truth, chosen, weights = forecast.truth, forecast.chosen, forecast.row_weights
        shares, n_classes = forecast.probabilities.T, len(self.labels)
        rows, is_known = np.arange(len(truth)), truth < n_classes
        confusion = np.bincount(truth * n_classes + chosen, weights, (n_classes + 1) * n_classes)
        given = shares[np.minimum(truth, n_classes - 1), rows] * is_known
        loss = 0 - np.log(np.maximum(given, _LEAST_PROBABILITY)) @ weights
        stated = shares[chosen, rows]
        bins = np.minimum(stated * _CALIBRATION_BINS, _CALIBRATION_BINS - 1).astype(np.intp)
        parts = (weights * stated, weights * (chosen == truth), weights)
        calibration = np.array([np.bincount(bins, own, _CALIBRATION_BINS) for own in parts])
        known, grid = weights * is_known, partial(_grid, self.policy.threshold)
        most_rows = MOST_EXACT_CELLS // n_classes
        ledgers = [
            Ledger(shares[at], np.array([known, known * (truth == at)]), len(rows), most_rows, grid)
            for at in self._ranked
        ]
        return ScoreSums.of(weights, (confusion.reshape(-1, n_classes), calibration, loss), ledgers)

    def scores(
        self,
        name: str,
        tallies: Sequence[ScoreSums],
        sizes: Sequence[Mapping[str, int]] = (),
        n_cases: float | None = None,
    ) -> Scores:
        """Accuracy and log-loss fold by fold; all else on the folds' predictions together."""
        whole = reduce(add, tallies)
        n_cases, target = n_cases or whole.n_cases, self.policy.target
        confusion, (stated, right, rows), _ = whole.sums
        ranked = dict(self._falling(whole, tallies))
        counts = _as_counts(confusion * whole.scale)
        by_class = [
            _class_scores(label, at, counts, ranked[at][1]) for at, label in enumerate(self.labels)
        ]
        accuracies = [float(own.sums[0].trace() / own.weight) for own in tallies]
        figures, errors = {"accuracy": fmean(accuracies)}, {}
        judged = by_class if target is None else [by_class[target]]
        if areas := [(one.auc, one.rows / counts.sum()) for one in judged if one.auc is not None]:
            figures["auc"] = fmean(area for area, _ in areas)
            errors["auc"] = fmean(_auc_error(area, float(share), n_cases) for area, share in areas)
        if self.policy.costs is None:
            errors["accuracy"] = share_error(figures["accuracy"], n_cases)
        else:
            missed = (confusion.sum(axis=1) - np.r_[confusion.diagonal(), 0]) / whole.weight
            costs = np.r_[self.policy.costs, 1]
            figures["cost"] = float(costs @ missed)
            variance = costs**2 @ missed - figures["cost"] ** 2 + costs.max() ** 2 / n_cases
            errors["cost"] = math.sqrt(variance / n_cases)
        ranking = None
        if target is not None and by_class[target].auc is not None:
            ranking = rank(self.labels[target], *ranked[target], self.policy, len(by_class) == 2)
        return Scores(
            name,
            whole.n_rows,
            n_cases,
            figures,
            errors,
            tuple(sizes),
            tuple(accuracies),
            tuple(float(own.sums[2] / own.weight) for own in tallies),
            tuple(map(tuple, counts[:-1].tolist())),
            tuple(by_class),
            tuple(
                CalibrationBin(claim / n, hits / n, n * whole.scale)
                for claim, hits, n in zip(*np.array([stated, right, rows]).tolist(), strict=True)
                if n
            ),
            ranking,
        )

    @property
    def _ranked(self) -> Sequence[int]:
        """Of two classes, each one's ranking is the other's backwards."""
        return [self.policy.target or 0] if len(self.labels) == 2 else range(len(self.labels))

    def _falling(
        self, whole: ScoreSums, folds: Sequence[ScoreSums]
    ) -> Iterator[tuple[int, tuple[Floats, Floats]]]:
        """For each class, its distinct probabilities, falling, and the rows and hits at each."""
        for place, at in enumerate(self._ranked):
            risks, sums = whole.ledgers[place].rising()
            sums = sums * whole.scale
            # A fixed guess differs a little between folds, and that must not pass for a ranking.
            if len(risks) <= len(folds) < whole.n_rows and all(
                len(fold.ledgers[place].rising()[0]) == 1 for fold in folds
            ):
                risks, sums = np.array([risks @ sums[0] / sums[0].sum()]), sums.sum(1)[:, None]
            yield at, (risks[::-1], sums[:, ::-1])
            if len(self.labels) == 2:
                yield 1 - at, (1 - risks, np.array([sums[0], sums[0] - sums[1]]))


def share_error(share: float, n: float) -> float:
    """The standard error of a share. Two rows of each sort are added, so that it is never 0."""
    eased = (share * n + 2) / (n + 4)
    return math.sqrt(eased * (1 - eased) / (n + 4))


def _auc_error(area: float, share: float, n: float) -> float:
    """Hanley and McNeil's, for a class that has this share of `n` rows."""
    hits, others = max(share * n, 1), max((1 - share) * n, 1)
    area = 0.5 + abs(area - 0.5) * min(hits, others) / (min(hits, others) + 2)  # never quite 1
    pairs = (hits - 1) * (area / (2 - area) - area**2)
    pairs += (others - 1) * (2 * area**2 / (1 + area) - area**2)
    return math.sqrt((area * (1 - area) + pairs) / (hits * others))


def _grid(threshold: float | None, probabilities: Floats) -> Ints:
    """Steps of about 1% in the odds, cut again at each thousandth and at the threshold."""
    odds = probabilities / (1 + _LEAST_ODDS - probabilities) + _LEAST_ODDS
    cells = (probabilities * (1000 / (1 - TIE))).astype(np.intp) - _FIRST_STEP
    cells += odds.astype(np.float32).view(np.int32) >> _BITS_DROPPED
    return cells if threshold is None else cells + (probabilities >= threshold * (1 - TIE))


def _as_counts(weights: Floats) -> Floats:
    return weights if (weights % 1).any() else weights.astype(np.int64)


def _class_scores(label: str, at: int, confusion: Floats, ranked: Floats) -> ClassScores:
    rows, said, right = confusion[at].sum().item(), confusion[:, at].sum(), confusion[at, at]
    recall = float(right / rows) if rows else None
    precision = float(right / said) if said else None
    if rows == 0 or np.count_nonzero(confusion[:-1].sum(axis=1)) < 2:
        return ClassScores(label, rows, recall, precision, None, (), ())
    running = np.zeros((3, ranked.shape[1] + 1))
    np.cumsum([*ranked, ranked[0] - ranked[1]], axis=1, out=running[:, 1:])
    taken, found, false_rate = running / running[:, -1:]
    area = float(np.diff(false_rate) @ (found[1:] + found[:-1]) / 2)
    return ClassScores(
        label, rows, recall, precision, area, _thinned(false_rate, found), _thinned(taken, found)
    )


def _thinned(x: Floats, y: Floats) -> Points:
    """Points of a rising curve, at even steps along it, so that a steep start keeps its shape."""
    if len(x) > MOST_POINTS:
        kept = np.unique((x + y).searchsorted(np.linspace(0, x[-1] + y[-1], MOST_POINTS)))
        x, y = x[kept], y[kept]
    return tuple(zip(x.tolist(), y.tolist(), strict=True))
