"""Three-way decisions (Yao): accept, reject, or defer when neither is safe enough."""

from dataclasses import dataclass
from math import inf

import numpy as np
import pandas as pd

from roughbayes.arrays import Floats, Mask
from roughbayes.errors import SpecError
from roughbayes.rough.approximation import approximate
from roughbayes.rough.incomplete import Incomplete
from roughbayes.rough.partition import Names
from roughbayes.system.system import OrderedSystem


@dataclass(frozen=True)
class Thresholds:
    """Accept at a probability of `accept` or more; else reject at `reject` or less; else defer.

    >>> Thresholds.from_costs(false_accept=10, false_reject=5, defer=1)
    Thresholds(accept=0.9, reject=0.2)
    """

    accept: float
    reject: float = 0.0

    def __post_init__(self) -> None:
        if not 0 <= self.reject <= self.accept <= 1:
            raise SpecError(
                "Thresholds are probabilities with 0 ≤ reject ≤ accept ≤ 1, and were given as "
                f"accept {self.accept}, reject {self.reject}."
            )

    @classmethod
    def from_costs(cls, false_accept: float, false_reject: float, defer: float) -> Thresholds:
        """The thresholds of least expected cost, where a right answer costs nothing."""
        _check_costs(defer, false_accept, false_reject)
        accept, reject = (false_accept - defer) / false_accept, defer / false_reject
        if accept <= reject:  # deferring never pays
            accept = reject = false_accept / (false_accept + false_reject)
        return cls(accept, reject)


def three_way(
    system: OrderedSystem,
    thresholds: Thresholds,
    attributes: Names = None,
    *,
    incomplete: Incomplete = None,
) -> pd.DataFrame:
    """For each row and decision class: `accept`, `defer` or `reject` (Yao, 2010).

    The row's rough membership is held against `thresholds`. The rest is as in `approximate`.

    >>> import pandas as pd, roughbayes as rb
    >>> table = pd.DataFrame({"fever": ["high", "high", "low", "low"], "flu": list("ynnn")})
    >>> three_way(rb.ordered_system(table, "flu"), Thresholds(0.9, 0.2))["y"].tolist()
    ['defer', 'defer', 'reject', 'reject']
    """
    shares = approximate(system, attributes, incomplete=incomplete).membership
    regions = np.where(shares >= thresholds.accept, 2, shares > thresholds.reject)
    columns = [pd.Categorical.from_codes(one, ["reject", "defer", "accept"]) for one in regions.T]
    return pd.DataFrame(dict(enumerate(columns)), shares.index).set_axis(shares.columns, axis=1)


def deferred(
    probabilities: Floats, below: float | None = None, costs: tuple[float, float] | None = None
) -> Mask:
    """The rows of a (rows, classes) array whose likeliest class is too unsure to act on.

    Give the least probability to act on, or `costs`: of a wrong answer, and of deferring.
    With neither, no row is deferred. This is the reject rule of Chow (1970).

    >>> deferred(np.array([[0.9, 0.1], [0.6, 0.4]]), below=0.8).tolist()
    [False, True]
    """
    if costs is not None:
        if below is not None:
            raise SpecError("Give a probability to defer below, or costs, but not both.")
        if np.shape(costs) != (2,):
            raise SpecError("costs are two numbers: of a wrong answer, and of deferring.")
        wrong, defer = costs
        _check_costs(defer, wrong)
        below = max(wrong - defer, 0) / wrong
    if below is not None and not 0 <= below <= 1:
        raise SpecError(f"The probability to defer below is from 0 to 1, and was given as {below}.")
    return probabilities.max(axis=1) < (below or 0)


def _check_costs(defer: float, *errors: float) -> None:
    if not (0 <= defer < inf and all(0 < cost < inf for cost in errors)):
        raise SpecError("A wrong answer must cost more than 0, and deferring 0 or more.")
