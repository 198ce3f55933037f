"""What `check` returns."""

from dataclasses import dataclass
from typing import Any

import pandas as pd

from roughbayes.checking.shifts import Shift
from roughbayes.evaluation import Evaluation
from roughbayes.measures.promise import NAMES, Promise, describe, shown
from roughbayes.views.figures import count


@dataclass(frozen=True)
class Comparison:
    """One figure on the new table, beside what was promised and what a fixed guess gets there."""

    figure: str
    promised: float | None
    found: float
    baseline: float | None
    is_alarm: bool

    def __str__(self) -> str:
        name, found = NAMES.get(self.figure, self.figure), shown(self.figure, self.found)
        if self.promised is not None:
            return f"The {name} is {found}, and {shown(self.figure, self.promised)} was promised."
        guess = shown(self.figure, self.baseline or 0)
        return f"The {name} is {found}, and a fixed guess gets {guess}."


@dataclass(frozen=True, repr=False)
class Checked:
    """A model against a new table."""

    decision: str
    n_rows: int
    n_training_rows: int
    columns: tuple[Shift, ...]
    """The attributes: those with an alarm, then those beyond chance, each by their index."""
    outcome: Shift | None
    """The decision's own shift. It and `evaluation` are None unless some rows have a decision."""
    evaluation: Evaluation | None
    promise: Promise | None
    comparisons: tuple[Comparison, ...]
    notices: tuple[str, ...]

    @property
    def predictor(self) -> Any:
        """The model's true `Scores` or `NumberScores` on the table; None without the decision."""
        return self.evaluation and self.evaluation.predictor

    @property
    def drift(self) -> pd.Series:
        """Each attribute's population stability index, in the order of `columns`."""
        return self.to_frame()["psi"].rename("drift")

    @property
    def shifts(self) -> tuple[Shift, ...]:
        """Those of the attributes, and then the decision's if it is known."""
        return (*self.columns, *filter(None, [self.outcome]))

    @property
    def alarms(self) -> tuple[str, ...]:
        """A sentence for each thing that calls for action."""
        return (
            *(str(one) for one in self.comparisons if one.is_alarm),
            *(f"Column {s.name!r}, {s.status}: {s.change}." for s in self.shifts if s.is_alarm),
        )

    @property
    def has_alarm(self) -> bool:
        return bool(self.alarms)

    @property
    def summary(self) -> tuple[str, ...]:
        """The result in a few sentences."""
        n_shifted = sum(one.is_alarm for one in self.columns)
        faults = ["the model does worse than it should"] * any(c.is_alarm for c in self.comparisons)
        if n_shifted:
            verb = "differs" if n_shifted == 1 else "differ"
            faults.append(
                f"{n_shifted} of {count(len(self.columns), 'column')} {verb} from training"
            )
        if self.outcome and self.outcome.is_alarm:
            faults.append(f"{self.decision!r} itself has shifted")
        verdict = f"Alarm: {'; '.join(faults)}." if faults else "No alarm."
        if self.evaluation is None:
            return verdict, f"No row has a known {self.decision!r}, so the model was not scored."
        lines = [line for line in self.evaluation.summary if line != self.evaluation.held_out]
        if self.promise is None:
            return verdict, *lines, "The model holds no promised score."
        promised = describe(self.promise.figures)
        return verdict, *lines, f"The promise was {promised} {self.promise.held_out}"

    def to_frame(self) -> pd.DataFrame:
        """A row for each attribute."""
        fields = ["status", "is_alarm", "psi", "p_value", "importance"]
        fields += ["new_share", "below", "above", "change"]
        records = [[getattr(one, name) for name in fields] for one in self.columns]
        names = pd.Index([one.name for one in self.columns], name="column")
        return pd.DataFrame(records, names, fields).astype({"psi": float, "p_value": float})

    def __str__(self) -> str:
        frame = self.to_frame()[["status", "psi", "change"]].reset_index()
        table = frame.to_string(index=False, float_format="%.3f", na_rep="-")
        parts = ["\n".join(self.summary), "\n".join(self.alarms), table, "\n".join(self.notices)]
        return "\n\n".join(filter(None, parts))

    def __repr__(self) -> str:
        rows, alarms = count(self.n_rows, "row"), count(len(self.alarms), "alarm")
        return f"<Check of the model of {self.decision!r} on {rows}: {alarms}>"
