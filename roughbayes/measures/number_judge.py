"""From predicted numbers and their intervals to figures."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import reduce
from operator import add

import numpy as np

from roughbayes.arrays import Floats, Ints
from roughbayes.measures.forecast import Forecast
from roughbayes.measures.ledger import Ledger, by_tenths
from roughbayes.measures.method_scores import NumberScores, NumberTenth
from roughbayes.measures.score_sums import ScoreSums

_MOST_EXACT_ROWS = 50_000
_NO_VARIANCE = 1e-12  # of the mean square, which is what rounding leaves


@dataclass(frozen=True, eq=False)
class NumberJudge:
    """Sums are in units of the training range, so that no square overflows or loses its digits."""

    low: float
    span: float

    def tally(self, forecast: Forecast) -> ScoreSums:
        weights = forecast.row_weights
        truth = (forecast.truth - self.low) / self.span
        chosen = (forecast.chosen - self.low) / self.span
        errors = chosen - truth
        is_inside, widths = np.zeros(len(truth)), np.zeros(len(truth))
        if forecast.interval is not None:
            low, high = forecast.interval
            is_inside, widths = (low <= forecast.truth) & (forecast.truth <= high), high - low
        by_row = np.array([weights, weights * errors, weights * errors**2, weights * is_inside])
        sums = [weights @ own for own in (truth, truth**2, abs(errors), errors**4, widths)]
        n_intervals = len(truth) * (forecast.interval is not None)
        ledger = Ledger(chosen, by_row, len(truth), _MOST_EXACT_ROWS, _grid)
        return ScoreSums.of(weights, (np.r_[sums, n_intervals], by_row.sum(axis=1)), [ledger])

    def scores(
        self,
        name: str,
        tallies: Sequence[ScoreSums],
        sizes: Sequence[Mapping[str, int]] = (),
        n_cases: float | None = None,
    ) -> NumberScores:
        whole = reduce(add, tallies)
        n_cases, span = n_cases or whole.n_cases, self.span
        _, _, absolute, fourth, width, has_interval = (whole.sums[0] / whole.weight).tolist()
        _, bias, squared, coverage = (whole.sums[1] / whole.weight).tolist()
        r2 = _r2(whole) or 0.0
        figures = {"r2": r2, "mae": absolute * span, "rmse": math.sqrt(squared) * span}
        figures |= {"coverage": coverage} if has_interval else {}
        errors = {
            "r2": (1 - r2) * math.sqrt(max(fourth / (squared**2 or 1) - 1, 2) / n_cases),
            "mae": span * math.sqrt(max(squared - absolute**2, 0) / n_cases),
        }
        values, sums = whole.ledgers[0].rising()
        parts = by_tenths(np.vstack([sums, values * sums[0]]) * whole.scale)
        tenths = tuple(
            NumberTenth(
                rows,
                self.low + span * chosen,
                self.low + span * (chosen - error),
                span * math.sqrt(max(square - error**2, 0)),
                inside if has_interval else None,
            )
            for rows, (_, error, square, inside, chosen) in zip(
                parts[0].tolist(), (parts / parts[0]).T.tolist(), strict=True
            )
        )
        folds = tuple(own for tally in tallies if (own := _r2(tally)) is not None)
        common = (name, whole.n_rows, n_cases, figures, errors, tuple(sizes))
        return NumberScores(*common, folds, bias * span, width if has_interval else None, tenths)


def _r2(tally: ScoreSums) -> float | None:
    """None if the rows all have one number."""
    mean, mean_square = tally.sums[0][:2] / tally.weight
    if (variance := mean_square - mean**2) <= _NO_VARIANCE * mean_square:
        return None
    return float(1 - tally.sums[1][2] / tally.weight / variance)


def _grid(values: Floats) -> Ints:
    """Finest at the low end, where a skewed number has most of its rows."""
    return (200 * (np.arcsinh(1e6 * values.clip(-1, 2)) + 15)).astype(np.intp)
