"""Fuzzy-rough sets: approximations by the proximities themselves, with no classes."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from roughbayes.choices import Combination
from roughbayes.errors import SpecError
from roughbayes.rough.characteristic import counted, likeness
from roughbayes.rough.gauges import Cloud, Gauge, relevance
from roughbayes.rough.mixed_blocks import FEWEST_ROWS_TO_TEST
from roughbayes.rough.neighbours import Neighbours, as_neighbours, check_nearness
from roughbayes.rough.partition import Names
from roughbayes.rough.quickreduct import QuickReduct
from roughbayes.rough.relation import check_size
from roughbayes.spec import Spec
from roughbayes.system.keys import hash_rows
from roughbayes.system.ordering import ordered_system
from roughbayes.system.system import OrderedSystem

MOST_COMPARISONS = 100_000**2 * 20
"""Rows² × attributes; for an exact reduct, rows² × attributes² / 2."""
_ROWS_TO_SCORE = 2000
_CELLS_TO_COMPARE_WITH = 400_000


@dataclass(frozen=True, eq=False, repr=False)
class FuzzyApproximation:
    """Each row's membership in each class's lower and upper approximation, from 0 to 1.

    >>> import pandas as pd
    >>> table = pd.DataFrame({"fever": [36.5, 37.5, 39.5, 40.5], "flu": list("nnyy")})
    >>> fuzzy_approximate(table, "flu")
    <FuzzyApproximation: 4 rows, dependency 0.625>
    """

    system: OrderedSystem
    lower: pd.DataFrame
    upper: pd.DataFrame

    @property
    def positive(self) -> pd.Series:
        """Each row's membership in the lower approximation of its own class."""
        own = self.lower.to_numpy()[np.arange(len(self.system)), self.system.decisions]
        return pd.Series(own, self.system.index, name="positive")

    @property
    def dependency(self) -> float:
        """The mean of `positive`."""
        return float(np.average(self.positive, weights=self.system.weights))

    def to_frame(self) -> pd.DataFrame:
        """For each class: its rows, the sums of the two memberships, and their ratio."""
        weights = self.system.row_weights
        lower, upper = weights @ self.lower.to_numpy(), weights @ self.upper.to_numpy()
        columns = {"rows": self.system.count()[0], "lower": lower, "upper": upper}
        frame = pd.DataFrame(columns, self.lower.columns.rename("class"))
        return frame.assign(accuracy=(frame["lower"] / frame["upper"]).fillna(1))

    def __repr__(self) -> str:
        return f"<FuzzyApproximation: {len(self.system):,} rows, dependency {self.dependency:.3f}>"


def fuzzy_approximate(
    table: Any,
    decision: str | None = None,
    attributes: Names = None,
    *,
    combine: Combination = "least",
    neighbours: int = 1,
    spec: Spec = None,
    **keywords: Any,
) -> FuzzyApproximation:
    """Approximate each class by the proximity R of rows (Dubois and Prade, 1990).

    A row's lower membership is the least 1 − R to a row of another class, and its upper
    membership the greatest R to a row of the class.

    Args:
        table: Any table, or an ordered system, which brings its own decision and settings.
        decision: The column of classes. The default is the last.
        attributes: The names of those to use. The default is all.
        combine: Whether R is the `least` of the attributes' proximities, or their `mean`.
        neighbours: Average over so many nearest rows, the i-th at a weight of 1/i, which one
            stray row cannot upset (Cornelis, Verbiest and Jensen, 2010).
        spec: A spec. Its keys may also be keywords: `proximity` (`range` by default), `incomplete`
            and `weights` matter most.

    >>> import pandas as pd
    >>> table = pd.DataFrame({"fever": [36.5, 37.5, 39.5, 40.5], "flu": list("nnyy")})
    >>> found = fuzzy_approximate(table, "flu")
    >>> found.lower["y"].tolist(), found.upper["y"].tolist()
    ([0.0, 0.0, 0.5, 0.75], [0.25, 0.5, 1.0, 1.0])
    """
    check_nearness(combine, neighbours)
    system = _system(table, decision, spec, keywords)
    cloud = _cloud(system, attributes)
    check_size("A fuzzy-rough approximation", len(system), len(cloud.gauges), MOST_COMPARISONS)
    rows = as_neighbours(system.weights, len(system), neighbours)
    classes = system.decisions[rows]
    near = Neighbours.of(cloud.take(rows), classes, system.n_decisions, neighbours, combine)
    outcomes = system.scheme.outcomes
    lower, upper = (pd.DataFrame(own, system.index, outcomes) for own in near.memberships(cloud))
    return FuzzyApproximation(system, lower, upper)


def fuzzy_reduct(
    table: Any,
    decision: str | None = None,
    *,
    exact: bool = False,
    combine: Combination = "least",
    spec: Spec = None,
    **keywords: Any,
) -> list[str]:
    """Attributes in the order in which QuickReduct adds them (Jensen and Shen, 2009).

    Each is the one that raises the fuzzy-rough dependency most. Since noise raises it too, the
    list ends where more attributes no longer bring a row's nearest row into its class more often,
    and an earlier one that does not help with that is dropped. A long table is scored on a sample
    that depends on the rows' content alone.

    With `exact`, and under 30 rows, every row is scored, and the list goes on until it has the
    dependency of all attributes. The other parameters are those of `fuzzy_approximate`.

    >>> import pandas as pd
    >>> table = pd.DataFrame({"age": [20.5, 21.5, 22.5, 23.5], "fever": [36.5, 37.5, 39.5, 40.5]})
    >>> fuzzy_reduct(table.assign(flu=list("nnyy")), "flu")
    ['fever']
    """
    check_nearness(combine, 1)
    system = _system(table, decision, spec, keywords)
    cloud, width = _cloud(system, None), len(system.attributes)
    if not width:
        return []
    merits = [
        relevance(*own, system.decisions) for own in zip(cloud.gauges, cloud.points, strict=True)
    ]
    preferred = sorted(range(width), key=lambda at: (-merits[at], system.scheme.names[at]))
    places = (cloud.points[at].places.astype(float) for at in preferred)
    rows = hash_rows([system.decisions, *places]).argsort()
    exact = exact or len(rows) < FEWEST_ROWS_TO_TEST
    if exact:
        check_size("An exact fuzzy reduct", len(rows), width, 2 * MOST_COMPARISONS // width)
    else:
        rows = rows[: max(_CELLS_TO_COMPARE_WITH // width, _ROWS_TO_SCORE)]
    n_scored = len(rows) if exact else min(len(rows), _ROWS_TO_SCORE)
    classes, weights = system.decisions[rows], system.row_weights[rows]
    search = QuickReduct(cloud.take(rows), classes, weights, n_scored, combine)
    chosen = [*search.steps(preferred)][-1] if exact else search.most_telling(preferred)
    return [system.scheme.names[at] for at in chosen]


def _system(
    table: Any, decision: str | None, spec: Spec, keywords: dict[str, Any]
) -> OrderedSystem:
    if not isinstance(table, OrderedSystem):
        return counted(ordered_system(table, decision, spec=spec, **keywords))
    if spec is not None or keywords or decision not in (None, table.scheme.decision.name):
        raise SpecError("An ordered system has its own decision and settings. Give them to it.")
    return counted(table)


def _cloud(system: OrderedSystem, attributes: Names) -> Cloud:
    meanings, gauges, points = likeness(system, attributes, None).levels, [], []
    for at, own in zip(system.scheme.positions(attributes), meanings, strict=True):
        assert system.values is not None
        gauges.append(Gauge.of(system.attributes[at].column, system.values[at], system.settings))
        points.append(gauges[-1].points(system.values[at], own))
    return Cloud(gauges, points, len(system))
