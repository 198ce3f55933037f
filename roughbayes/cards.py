"""A scorecard: whole points for each named class, which add up to a row's score."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from roughbayes.arrays import Floats
from roughbayes.columns.frames import is_dask_frame
from roughbayes.errors import ModelFileError, SpecError
from roughbayes.files import FilePath, write_text
from roughbayes.fitting import fit
from roughbayes.model import Model, load
from roughbayes.scoring.points import SCORE, PointScale
from roughbayes.spec import Spec, load_settings
from roughbayes.system.attribute import BLANK_LABEL
from roughbayes.system.listing import values_by_class
from roughbayes.system.rows import Rows
from roughbayes.writing import write_table

if TYPE_CHECKING:
    from roughbayes.evaluation.results import Evaluation

BASE = "(base)"


@dataclass(frozen=True, eq=False, repr=False)
class Scorecard:
    """What `scorecard` and `load_scorecard` return. A higher score is safer: less of the target.

    A row's score is the base points plus the points of its class in each attribute. A value that
    the card does not list gives 0.
    """

    model: Model
    """The same points as an ordinary model, which also gives probabilities and reasons."""

    def __post_init__(self) -> None:
        if self.model.scorer.scale is None:
            raise SpecError("This model is not a scorecard. Make one with `scorecard`.")

    @property
    def scale(self) -> PointScale:
        assert self.model.scorer.scale is not None
        return self.model.scorer.scale

    @property
    def base_points(self) -> int:
        """The score of a row of which nothing is known."""
        return int(self.scale.total(self.model.scorer.fitted.bands[0].start))

    def score(self, rows: Rows) -> pd.Series:
        """Each row's points, added up. `rows` are as for `Model.predict`."""
        if is_dask_frame(rows):
            return rows.map_partitions(self.score, meta=self.score(rows._meta))
        scorer = self.model.scorer
        points, index = scorer.map_rows(rows, lambda at: self.scale.total(scorer.scores_at(at)))
        return pd.Series(points.astype(np.int64), index, name=SCORE)

    def to_frame(self) -> pd.DataFrame:
        """The card: first the base points, then a row for each class of each attribute.

        Beside its `points`, a class has its training `rows`, the target's `rate` among them and its
        weight of evidence, `woe`. `iv` is the attribute's information value, the highest first.
        """
        totals = self.model.scorer.totals
        base = {"attribute": BASE, "class": "", "values": "", "points": self.base_points}
        base |= {"rows": round(totals.sum()), "rate": totals[self.scale.target] / totals.sum()}
        parts = sorted(self._parts, key=lambda part: -part["iv"][0])
        columns = {
            name: np.concatenate([[base.get(name, np.nan)], *(part[name] for part in parts)])
            for name in parts[0]
        }
        return pd.DataFrame(columns)

    @property
    def information_value(self) -> pd.Series:
        """For each attribute by itself, Σ (share of the others − share of the target) × WoE."""
        names = pd.Index(self.model.scheme.names, name="attribute")
        values = pd.Series([part["iv"][0] for part in self._parts], names, name="iv")
        return values.sort_values(ascending=False, kind="stable")

    @cached_property
    def _parts(self) -> list[dict[str, Any]]:
        """Each attribute's rows of the card, as columns."""
        scorer, target, parts = self.model.scorer, self.scale.target, []
        tables = {table.positions[0]: table for table in scorer.fitted.tables}
        for at, (ruler, counts) in enumerate(zip(scorer.fitted.rulers, scorer.counts, strict=True)):
            attribute = ruler.attribute
            points: Floats = np.zeros(len(counts) + 1)
            if at in tables:
                points = self.scale.points(tables[at].scores.T)[ruler.n_steps :]
            blank = f"{BLANK_LABEL} or special" if attribute.column.hides_special else BLANK_LABEL
            names, values = [*attribute.level_names], values_by_class(attribute)
            if (blanks := scorer.totals - counts.sum(axis=0)).sum() > 1e-9 * scorer.totals.sum():
                names, counts = [*names, blank], np.vstack([counts, blanks.clip(0)])
            evidence, information = _evidence(counts[:, 1 - target], counts[:, target])
            rows = counts.sum(axis=1)
            parts.append(
                {
                    "attribute": [attribute.name] * len(names),
                    "class": names,
                    "values": [*values, blank][: len(names)],
                    "points": points[: len(names)].round().astype(int),
                    "rows": rows.round().astype(int),
                    "rate": counts[:, target] / np.where(rows > 0, rows, np.nan),
                    "woe": evidence,
                    "iv": [information] * len(names),
                }
            )
        return parts

    def evaluate(self, table: Any, **options: Any) -> "Evaluation":  # noqa: UP037
        """Held-out scores of cards made with these settings. `options` are those of `evaluate`.

        For this very card on later rows, use `roughbayes.check(card.model, table)`.
        """
        from roughbayes.evaluation import evaluate

        return evaluate(table, spec=self.model.settings, **options)

    def save(self, path: FilePath) -> None:
        """Write the model file, which both `load_scorecard` and `load` read."""
        self.model.save(path)

    def to_sql(self, table: str = "data", dialect: str = "sqlite") -> str:
        """One SELECT that adds `score` and the model's predictions. See `Model.to_sql`."""
        return self.model.to_sql(table, dialect)

    def export(self, path: FilePath) -> None:
        """Write the card as a table, by the suffix: .csv, .xlsx and so on; or .sql for `to_sql`."""
        if Path(path).suffix.lower() == ".sql":
            write_text(path, self.to_sql() + "\n")
        else:
            write_table(self.to_frame(), path)

    def __repr__(self) -> str:
        scheme, n_used = self.model.scheme, len(self.model.scorer.fitted.tables)
        against = scheme.decision.describe([self.scale.target])
        return f"<Scorecard against {against!r}: {n_used} of {len(scheme.names)} attributes>"


def _evidence(others: Floats, hits: Floats) -> tuple[Floats, float]:
    """Each class's weight of evidence, and their information value.

    A class that lacks one side gets half a row more of each, or its weight would be infinite.
    """
    is_empty, halves = others + hits == 0, 0.5 * (others * hits == 0)
    safe, risky = (others + halves) / others.sum(), (hits + halves) / hits.sum()
    weights = np.where(is_empty, 0, np.log(safe / risky))
    return weights, float((safe - risky) @ weights)


def scorecard(
    table: Any,
    decision: str | None = None,
    *,
    base_score: float | None = None,
    base_odds: float | None = None,
    points_to_double: float | None = None,
    monotone: bool | None = None,
    spec: Spec = None,
    **keywords: Any,
) -> Scorecard:
    """Fit a scorecard for a decision of two classes. The target is the rarer, unless it is named.

    A row at odds of `base_odds` (50) to 1 against the target scores `base_score` (600), and each
    `points_to_double` (20) more double those odds. With `monotone`, the points of every ordered
    attribute only rise or only fall. The other arguments are as for `fit`.

    >>> card = scorecard("examples/penguins.csv", "sex", target="male")
    >>> bool(card.score({"body_mass_g": 3000}).item() > card.score({"body_mass_g": 6000}).item())
    True
    """
    settings = load_settings(spec, decision=decision, **keywords)
    given = {"base_score": base_score, "base_odds": base_odds, "monotone": monotone}
    given["points_to_double"] = points_to_double
    section = dict(settings.scorecard or ()) | {k: v for k, v in given.items() if v is not None}
    return Scorecard(fit(table, spec=settings, scorecard=section, rules=settings.rules or "none"))


def load_scorecard(path: FilePath) -> Scorecard:
    """Read a file that `Scorecard.save` or the `scorecard` command wrote.

    >>> import os, tempfile
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     path = os.path.join(folder, "card.json")
    ...     scorecard("examples/penguins.csv", "sex").save(path)
    ...     load_scorecard(path).to_frame().columns.tolist()
    ['attribute', 'class', 'values', 'points', 'rows', 'rate', 'woe', 'iv']
    """
    if (model := load(path)).scorer.scale is None:
        raise ModelFileError(f"{path} is a model, but not a scorecard. Read it with `load`.")
    return Scorecard(model)
