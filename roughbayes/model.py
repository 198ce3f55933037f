"""A fitted model: classes, rules and tables of scores, and what can be asked of them."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any

import pandas as pd

from roughbayes.arrays import Array, Mask
from roughbayes.columns.frames import is_dask_frame
from roughbayes.files import FilePath
from roughbayes.rules.view import model_html
from roughbayes.scoring.decisions import Policy, require_classes
from roughbayes.scoring.effects import effect_table
from roughbayes.scoring.explanation import Explainer, Explanation
from roughbayes.scoring.flips import Flip, Flipper, Names
from roughbayes.scoring.gaps import gap_flags
from roughbayes.scoring.placing import Placed, read_one_row, single_rows
from roughbayes.scoring.predictions import prediction_table
from roughbayes.scoring.reasons import Reasoner
from roughbayes.storage import read_contents, write_contents
from roughbayes.storage.contents import Contents
from roughbayes.system.rows import Rows, RowValues, label_rows, probability_frame, typed_numbers
from roughbayes.system.system import Scheme


@dataclass(frozen=True, eq=False, repr=False)
class Model(Contents):
    """What `fit` and `load` return. It holds classes, rules and tables of scores, and no rows.

    Wherever a method takes `rows`, they may be any table that `fit` takes, or a dict for one row.
    A cell may be a raw value or a class name, and whatever is left out is unknown.

    >>> import roughbayes as rb
    >>> model = rb.fit("examples/penguins.csv", "species")
    >>> model.predict({"flipper_length_mm": 222, "island": "Biscoe"}).item()
    'Gentoo'
    """

    def __post_init__(self) -> None:
        object.__setattr__(self, "rules", self.rules.following(self.policy.cut_off))

    @property
    def scheme(self) -> Scheme:
        return self.scorer.scheme

    @property
    def n_rows(self) -> int:
        return round(self.scorer.totals.sum())

    @property
    def arcs(self) -> list[tuple[str, str]]:
        """The (parent, child) arcs of an `augmented` model; none for the others."""
        names, network = self.scheme.names, self.scorer.fitted.network
        return [(names[parent], names[child]) for parent, child in network.arcs] if network else []

    @cached_property
    def policy(self) -> Policy:
        """Which class is predicted from the probabilities, by `threshold` or `miss_cost`."""
        return Policy.of(self.scheme, self.settings)

    @property
    def importance(self) -> pd.Series:
        """Each attribute's share of how far the model moves the rows' scores, the largest first."""
        names = pd.Index(self.scheme.names, name="attribute")
        shares = pd.Series(self.scorer.influence, names, name="importance")
        return shares.sort_values(ascending=False, kind="stable")

    def predict(self, rows: Rows) -> pd.Series:
        """Each row's number; or its class, in the user's own labels, as `policy` chooses it."""
        if is_dask_frame(rows):
            return _on_partitions(self.predict, rows)
        found, index = self.scorer.map_rows(rows, self.predict_at)
        if self.scheme.is_number:
            column = self.scheme.decision.column
            return pd.Series(typed_numbers(column, found), index, name=column.name, copy=False)
        return label_rows(self.scheme, found, index)

    def predict_at(self, placed: Placed) -> Array:
        """For rows that the scorer has placed: their numbers, or the codes of their classes."""
        scores = self.scorer.scores_at(placed)
        return scores[0] if self.scheme.is_number else self.policy.decide(scores)

    def predict_proba(self, rows: Rows) -> pd.DataFrame:
        """A column of probabilities for each decision class."""
        require_classes(self.scheme, "probabilities")
        if is_dask_frame(rows):
            return _on_partitions(self.predict_proba, rows)
        probabilities, index = self.scorer.map_rows(rows, self.scorer.probabilities_at)
        return probability_frame(self.scheme, probabilities.T, index)

    def predict_table(
        self,
        rows: Rows,
        *,
        defer_below: float | None = None,
        costs: tuple[float, float] | None = None,
        note_absent: bool = True,
    ) -> pd.DataFrame:
        """`prediction`, its `probability`, the target's as `p_` and its name, and a `note`.

        For a number: `prediction`, the `low` and `high` of its 90% interval, and the `note`.
        The note says what calls for caution and, if `note_absent`, which columns the rows lack.

        A row is deferred if its probability is under `defer_below`, or if deferring is cheaper by
        `costs` (of a wrong answer, of deferring). Its prediction is blank and its note `deferred`.
        """
        if is_dask_frame(rows):
            options: Any = {"defer_below": defer_below, "costs": costs, "note_absent": note_absent}
            return _on_partitions(partial(self.predict_table, **options), rows)
        return prediction_table(
            self.scorer, self.policy, self._flags, rows, defer_below, costs, note_absent
        )

    def explain(self, row: Rows) -> Explanation:
        """The terms that add up to one row's prediction, the rules that fire, what is unknown."""
        return self._explainer.explain(row, self._flags)

    def reasons(self, rows: Rows, n: int = 4, *, towards: Any = None) -> pd.DataFrame:
        """Each row's `n` attributes that push it most: `reason_1`, `effect_1`, `reason_2`, …

        They push `towards` a class: by default the target or, if there is none, the row's own
        prediction. An effect is in log-odds, and is negative where nothing else pushes that way.
        For a number they are the largest either way, in its units. A grid's effect is shared
        evenly among its attributes, so the effects of all attributes add up to the row's score.

        >>> import roughbayes as rb
        >>> model = rb.fit("examples/penguins.csv", "species", target="Gentoo")
        >>> model.reasons({"flipper_length_mm": 230, "year": 2008}, 1)["reason_1"].item()
        'flipper_length_mm is 230 (Very high)'
        """
        if is_dask_frame(rows):
            return _on_partitions(partial(self.reasons, n=n, towards=towards), rows)
        return self._reasoner.table(rows, n, towards)

    def flip(self, row: Rows, to: Any = None, *, fixed: Names = None, top: int = 3) -> list[Flip]:
        """Up to `top` changes that turn one row's prediction, as {column: value}, smallest first.

        `to` is the class to reach, by default any other; for a number, the value to reach.
        The `fixed` columns stay, and so do those that the row leaves unknown, and dates after
        those of training. The list is empty if no change of up to three columns was found, and is
        `[{}]` if none is needed.

        >>> import roughbayes as rb
        >>> model = rb.fit("examples/penguins.csv", "species")
        >>> model.flip({"island": "Torgersen", "year": 2008}, to="Gentoo", fixed="year")
        [{'island': 'Biscoe'}]
        """
        (given,) = single_rows(read_one_row(self.scheme, row, "flip"))
        return self._flipper.flips(given, to, fixed, top)

    def flip_table(self, rows: Rows, to: Any = None, *, fixed: Names = None) -> pd.DataFrame:
        """The column `flip`: each row's smallest change, in words. The options are `flip`'s."""
        if is_dask_frame(rows):
            return _on_partitions(partial(self.flip_table, to=to, fixed=fixed), rows)
        return self._flipper.table(rows, to, fixed)

    def effect(self, name: str) -> pd.DataFrame:
        """What the attribute of this `name` does on its own: its fitted curve, with a 90% band.

        There is a row for each level, or for each `value` at which the curve bends or steps.
        It has the `class`, the `effect` with its `low` and `high`, and the training `rows` from
        that value up to the next. An effect is measured from that of the average row. It is in
        the number's units, or in log-odds of the `outcome`: the target, or else each class.

        >>> import roughbayes as rb
        >>> effect = rb.fit("examples/penguins.csv", "body_mass_g").effect("sex")
        >>> effect.assign(raises=effect["low"] > 0)[["value", "rows", "raises"]]
            value  rows  raises
        0  female   165   False
        1    male   168    True
        """
        return effect_table(self.scorer, name)

    def unseen(
        self,
        table: Any,
        top: int = 20,
        *,
        attributes: Sequence[str] | None = None,
        given: Mapping[str, Any] | None = None,
        decision: Any = None,
    ) -> pd.DataFrame:
        """The most plausible cases that no row of `table` has, each with its prediction.

        Neighbouring combinations of classes with one prediction are one case. The keywords and the
        columns are those of `roughbayes.bayes.unseen.Unseen`.
        """
        from roughbayes.bayes.unseen import Unseen

        return Unseen(self.scorer, table, attributes, given, decision, self.policy).top(top)

    def save(self, path: FilePath) -> None:
        """Write the model file, atomically."""
        write_contents(self, path)

    def to_sql(self, table: str = "data", dialect: str = "sqlite", *, reasons: int = 0) -> str:
        """One SELECT over `table` that adds the columns of `predict_table`, but for the note.

        `table` may be `schema.table`; a part with a dot of its own goes in double quotes.
        `dialect` is `sqlite`, `duckdb` or `postgres`. So many `reasons` come before the results.
        """
        from roughbayes.export.sql import to_sql

        return to_sql(self.scorer, self.policy, table, dialect, reasons)

    def _flags(self, read: RowValues) -> Iterator[tuple[str, Mask]]:
        """Each caution that holds for some of the rows."""
        yield from read.flags()
        yield from gap_flags(self.gaps, read.values, read.n_rows)

    @cached_property
    def _explainer(self) -> Explainer:
        return Explainer(self.scorer, self.rules, self.policy)

    @cached_property
    def _reasoner(self) -> Reasoner:
        return Reasoner(self.scorer, self.policy)

    @cached_property
    def _flipper(self) -> Flipper:
        return Flipper(self.scorer, self.policy)

    def __repr__(self) -> str:
        return (
            f"<Model of {self.scheme.decision.name!r}: {self.n_rows:,} rows, "
            f"{len(self.scheme.attributes)} attributes, {len(self.rules)} rules>"
        )

    def _repr_html_(self) -> str:
        shares = dict(zip(self.scheme.names, self.scorer.influence, strict=True))
        return model_html(self.rules, shares, self.notices)


def load(path: FilePath) -> Model:
    """Read the model file at `path`, of this version or an earlier one. No code in it is run.

    >>> import roughbayes as rb, tempfile
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     rb.fit("examples/penguins.csv", "species").save(f"{folder}/model.json")
    ...     rb.load(f"{folder}/model.json").n_rows
    344
    """
    return Model(**vars(read_contents(path)))


def _on_partitions(predict: Callable[[pd.DataFrame], Any], rows: Any) -> Any:
    """A lazy Dask result. Predicting no rows at once checks the columns, and gives its types."""
    return rows.map_partitions(predict, meta=predict(rows._meta))
