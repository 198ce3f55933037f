"""What `evaluate` returns."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

import pandas as pd

from roughbayes.evaluation.view import evaluation_html
from roughbayes.inference import ERRORS_IN_95
from roughbayes.measures.method_scores import Scores
from roughbayes.measures.promise import Promise, describe
from roughbayes.measures.tenths import Ranking
from roughbayes.system.giveaways import giveaways_in
from roughbayes.views.figures import percent, rate

PREDICTOR, RULES = "predictor", "rules alone"
_HARDLY_EVER = 1 / 3  # rows that are predicted to be of the target, for each row that is


@dataclass(frozen=True, repr=False)
class Evaluation:
    """Held-out figures. All but `seconds` are the same whenever the input is.

    Each method's figures are `Scores` or, if the decision is a number, `NumberScores`.
    """

    decision: str
    classes: tuple[str, ...]
    """Empty for a number."""
    n_rows: int
    protocol: str
    """In words, such as `5-fold cross-validation`."""
    held_out: str
    """How the test rows were chosen, in one sentence."""
    predictor: Any
    rules: Any
    """The rules alone; None with `rules="none"`."""
    baseline: Any
    """One answer for every row: the training rows' commonest class, the cheapest, or their mean."""
    compared: tuple[Any, ...] = ()
    """With `compare=True`: our other predictors and rule methods, then scikit-learn's."""
    notices: tuple[str, ...] = ()
    target: str | None = None
    cutoff: str = ""
    """In words, what `threshold` or `miss_cost` make the predictor do."""
    time: str | None = None
    """The column by which later rows were tested too."""
    later: Any = None
    shuffled: Any = None
    """With a `time`: the predictor on the later rows, and on random ones. One is `predictor`."""
    is_own_score: bool = False
    """Whether a finished model was scored on another table, and nothing was fitted again."""
    seconds: Mapping[str, float] = field(default_factory=dict, compare=False)
    """By name: the mean time to fit and predict one fold."""

    @property
    def is_number(self) -> bool:
        return not self.classes

    @property
    def scores(self) -> tuple[Any, ...]:
        rules = [self.rules] if self.rules else []
        return (self.predictor, *rules, self.baseline, *self.compared)

    @property
    def later_leads(self) -> bool:
        """Whether later rows scored worse, so that every method's figures are for those."""
        return self.later is not None and self.predictor == self.later

    @property
    def giveaways(self) -> tuple[str, ...]:
        """The columns that alone nearly give the answer."""
        return giveaways_in(self.notices)

    @property
    def ranking(self) -> Ranking | None:
        """The tested rows in tenths by the target's probability, and what each cut-off catches."""
        return self.predictor.ranking if isinstance(self.predictor, Scores) else None

    @property
    def ranking_leads(self) -> bool:
        """Whether the likeliest class is hardly ever the target, so that accuracy says little."""
        if self.ranking is None or self.cutoff:
            return False
        at = self.classes.index(self.ranking.target)
        n_predicted = sum(row[at] for row in self.predictor.confusion)
        return bool(n_predicted < _HARDLY_EVER * self.predictor.by_class[at].rows)

    @property
    def promise(self) -> Promise:
        """The leading figures, as a model keeps them for `check`."""
        return Promise.of(self.predictor, self.baseline, self.held_out)

    @property
    def summary(self) -> tuple[str, ...]:
        """The result in a few sentences, with the most telling first."""
        rows = "this table" if self.is_own_score else "held-out rows"
        figures = describe(self.predictor.figures, self.baseline.figures)
        lines = [f"On {rows}, the predictor gets {figures}"]
        if self.is_number and self.predictor.coverage is not None:
            lines.append(f"The 90% interval held {percent(self.predictor.coverage)} of them.")
        if (ranking := self.ranking) is not None and self.ranking_leads:
            lines[:0] = self._on_ranking(ranking)
        return (*lines, *[f"Cut-off: {self.cutoff}."] * bool(self.cutoff), self.held_out)

    def _on_ranking(self, ranking: Ranking) -> list[str]:
        top, seldom = ranking.tenths[0], f"{ranking.target!r} is seldom the likeliest class"
        own = self.predictor.by_class[self.classes.index(ranking.target)]
        if not self.predictor.ranks(own, ERRORS_IN_95):
            return [f"{seldom}, and its probability sorts these rows no better than chance might."]
        return [
            f"The riskiest tenth of the rows holds {percent(top.caught)} of the "
            f"{ranking.target!r} ones: their rate there is {rate(top.rate)}, against "
            f"{rate(ranking.share)} overall.",
            f"{seldom}, so go by its probability, or set threshold or miss_cost.",
        ]

    def to_frame(self, *, times: bool = False) -> pd.DataFrame:
        """A row for each method. `times` adds `seconds`, which differs from run to run."""
        figures = ["r2", "spread", "mae", "rmse", "coverage"]
        if not self.is_number:
            figures = ["accuracy", "spread", "balanced_accuracy", "log_loss", "auc"]
            figures += ["cost"] * (self.predictor.cost is not None)
        records = [[getattr(scores, name) for name in figures] for scores in self.scores]
        names = pd.Index([scores.name for scores in self.scores], name="method")
        frame = pd.DataFrame(records, names, figures, dtype=float)
        frame["size"] = [scores.size for scores in self.scores]
        return frame.assign(seconds=names.map(self.seconds)) if times else frame

    def __str__(self) -> str:
        tables = [self.to_frame(times=bool(self.compared))]
        tables += [self.ranking.tenths_frame()] if self.ranking and self.ranking_leads else []
        tables += [] if self.is_number else [self.predictor.class_frame()]
        parts = [
            f"{self.decision!r}: {self.protocol} on {self.n_rows:,} rows",
            "\n".join(self.summary),
            *(
                table.reset_index().to_string(index=False, float_format="%.3f", na_rep="-")
                for table in tables
            ),
            "\n".join(self.notices),
        ]
        return "\n\n".join(filter(None, parts))

    def __repr__(self) -> str:
        figures = describe(self.predictor.figures, self.baseline.figures).removesuffix(".")
        return f"<Evaluation of {self.decision!r} by {self.protocol}: {figures}>"

    def _repr_html_(self) -> str:
        return evaluation_html(self)
