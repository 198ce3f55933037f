"""One entry of the unseen list, and its sentence."""

from collections.abc import Sequence
from dataclasses import dataclass

from roughbayes.rules.rule import Condition
from roughbayes.scoring.wording import describe_number
from roughbayes.system.attribute import Attribute
from roughbayes.views.figures import count

_MOST_NAMED = 2
_SUREST = 0.99  # a forecast for what was never seen does not print as certain


@dataclass(frozen=True)
class Entry:
    """Neighbouring combinations of classes that no row has, with the prediction that they share."""

    conditions: tuple[Condition, ...]
    """One for each attribute that is combined."""
    likeliest: tuple[int, ...]
    """Each attribute's level in the most plausible of its combinations."""
    combinations: int
    expected_rows: float
    """Of all its combinations together."""
    nearest_rows: int
    distance: int
    differs_in: tuple[str, ...]
    decision: Attribute
    outcome: int
    """The predicted class; or the class in which the predicted number lies."""
    figures: dict[str, float]
    """`probability` and `tie`; or, for a number, `prediction`, `low` and `high`."""

    @property
    def telling(self) -> Sequence[Condition]:
        """Its conditions, less those that take every level."""
        telling = [own for own in self.conditions if len(own.levels) < own.attribute.n_levels]
        return telling or self.conditions

    @property
    def case(self) -> str:
        return " AND ".join(map(str, self.telling))

    @property
    def forecast(self) -> str:
        figures, name = self.figures, self.decision.name
        if "probability" not in figures:
            spread = figures["high"] - figures["low"]
            value, low, high = (
                describe_number(self.decision.column, figures[key], spread or figures[key])
                for key in ("prediction", "low", "high")
            )
            return f"{name} would be about {value} ({low} to {high})"
        label = self.decision.labels[self.outcome]
        tie = ", tied with another class" * bool(figures["tie"])
        return f"{name} would be {label} ({show_share(figures['probability'])} likely{tie})"

    @property
    def support(self) -> str:
        """How far the table's own rows are from it."""
        n = self.expected_rows
        usual = "under 0.1" if n < 0.1 else f"about {n:,.{int(n < 10)}f}"
        rows = count(self.nearest_rows, "row differs", "rows differ")
        if len(self.differs_in) == self.distance <= _MOST_NAMED:
            where = f"only in {' and '.join(self.differs_in)}"
        elif len(self.differs_in) <= _MOST_NAMED:
            where = f"only in {' or '.join(self.differs_in)}"
        else:
            where = f"from it in just {count(self.distance, 'attribute')}"
        return f"A table like this one would have {usual} of them, and {rows} {where}"

    def __str__(self) -> str:
        return f"There is no row where {self.case}. In such a row, {self.forecast}. {self.support}."


def level_text(condition: Condition) -> str:
    """Its classes by name, such as `Low to High` or `a or b`."""
    attribute, levels = condition.attribute, condition.levels
    names = [attribute.level_names[level] for level in levels]
    n_run = sum(level < attribute.n_classes for level in levels) * attribute.is_ordered
    if n_run > 2:
        names[:n_run] = [f"{names[0]} to {names[n_run - 1]}"]
    return "any" if len(levels) == attribute.n_levels > 1 else " or ".join(names)


def show_share(probability: float) -> str:
    return f"over {_SUREST:.0%}" if probability > _SUREST else f"{probability:.0%}"
