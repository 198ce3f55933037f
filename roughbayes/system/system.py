"""The ordered information system: a table rewritten as small integer codes."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from functools import cache, cached_property

import numpy as np
import pandas as pd

from roughbayes.arrays import Array, Floats, Ints
from roughbayes.columns.column import Column
from roughbayes.errors import TableError, suggest
from roughbayes.reading.pieces import Trained
from roughbayes.spec import Settings
from roughbayes.system.attribute import Attribute
from roughbayes.system.view import system_html


@dataclass(frozen=True)
class Scheme:
    """The classes of every column: all that it takes to code a table. It holds no rows."""

    attributes: tuple[Attribute, ...]
    decision: Attribute
    id: str | None = None
    set_aside: tuple[tuple[str, str], ...] = ()
    """The columns that are not used, each with the reason."""
    is_number: bool = False
    """Whether the decision is predicted as a number. Its classes then only describe it."""
    target: int | None = None
    """The decision class of interest, if there is one."""
    weights: Column | None = None
    """The column that held what each training row counts for."""
    trained: Trained = field(default_factory=Trained, compare=False)
    """The names and encoding of the table that it was learned from."""

    @cached_property
    def names(self) -> tuple[str, ...]:
        return tuple(attribute.name for attribute in self.attributes)

    @cached_property
    def sources(self) -> tuple[str, ...]:
        """The table's columns that the attributes read. A date's parts all read the date."""
        return tuple(dict.fromkeys(column.source for column in self.columns))

    @cached_property
    def columns(self) -> tuple[Column, ...]:
        return tuple(attribute.column for attribute in self.attributes)

    @cached_property
    def outcomes(self) -> pd.Index:
        return pd.Index(self.decision.outcomes)

    @cached_property
    def code_type(self) -> np.dtype[np.integer]:
        return np.min_scalar_type(max((a.unknown for a in self.attributes), default=0))

    @cached_property
    def unknown_codes(self) -> Ints:
        """Each attribute's unknown code, as a column: `codes != unknown_codes` is what is known."""
        return np.array([a.unknown for a in self.attributes], self.code_type).reshape(-1, 1)

    def positions(self, names: Iterable[str] | str | None = None) -> list[int]:
        """Where the named attributes are, each once; all of them for None."""
        if names is None:
            return list(range(len(self.attributes)))
        names = [names] if isinstance(names, str) else list(dict.fromkeys(map(str, names)))
        for name in names:
            if reason := dict(self.set_aside).get(name):
                raise TableError(f"Column {name!r} is not an attribute: {reason}.")
            if name not in self.names:
                raise TableError(f"There is no attribute {name!r}. {suggest(name, self.names)}")
        return [self.names.index(name) for name in names]


@dataclass(frozen=True, eq=False)
class OrderedSystem:
    """Rows as codes. Every row has a decision."""

    scheme: Scheme
    codes: Ints
    """Shape (attributes, rows), so that each attribute's codes are contiguous."""
    decisions: Ints
    index: pd.Index
    """Row labels: the id column if there is one, else the table's index."""
    weights: Floats | None = None
    """What each row counts for; None means 1."""
    class_scale: Floats | None = None
    """In a sample: the table's rows that one row stands for, by decision class. None means 1."""
    virtual: OrderedSystem | None = None
    """Rows made by diffusion. They shape cuts and evidence, and never count as support."""
    notices: tuple[str, ...] = ()
    values: tuple[Array, ...] | None = None
    """Where they are kept: each attribute's values, as its column reads them."""
    numbers: Floats | None = None
    """The decision's values, if it is measured."""
    subjects: Ints | None = None
    """If rows repeat a subject or copy one another: each row's subject, numbered from 0."""
    settings: Settings = field(default_factory=cache(Settings))
    """Those that it was made with. The rough sets go by them."""
    marks: Ints | None = None
    """Shaped as `codes`: which of `settings.markers` each cell had, from 1; 0 for none."""
    has_guessed_decision: bool = False
    """Whether the decision is the last column only because none was named."""

    def __len__(self) -> int:
        return len(self.decisions)

    @property
    def attributes(self) -> tuple[Attribute, ...]:
        return self.scheme.attributes

    @property
    def n_decisions(self) -> int:
        return self.scheme.decision.n_classes

    @property
    def is_sample(self) -> bool:
        """Whether the table has rows that these do not include."""
        return self.class_scale is not None and bool(self.class_scale.max() > 1)

    @property
    def row_weights(self) -> Floats:
        """`weights`, or ones if there are none."""
        return np.ones(len(self)) if self.weights is None else self.weights

    def take(self, rows: Array | slice) -> OrderedSystem:
        return replace(
            self,
            codes=np.ascontiguousarray(self.codes[:, rows]),
            decisions=self.decisions[rows],
            index=self.index[rows],
            weights=None if self.weights is None else self.weights[rows],
            values=None if self.values is None else tuple(own[rows] for own in self.values),
            numbers=None if self.numbers is None else self.numbers[rows],
            subjects=None if self.subjects is None else self.subjects[rows],
            marks=None if self.marks is None else self.marks[:, rows],
        )

    def count(self, cells: Ints | None = None, n_cells: int = 1) -> Floats:
        """Rows in each cell and decision class, as (cells, classes); one cell by default."""
        keys = self.decisions
        if cells is not None:  # summed in the narrowest type, which is several times as fast
            narrow = np.min_scalar_type(-max(n_cells, 1) * self.n_decisions - 1)
            keys = cells.astype(narrow) * self.n_decisions + keys.astype(narrow)
        counts = np.bincount(keys, self.weights, minlength=n_cells * self.n_decisions)
        return counts.reshape(n_cells, self.n_decisions).astype(float)

    def to_frame(self) -> pd.DataFrame:
        """The table in class names, as categoricals."""
        columns = zip(
            (*self.attributes, self.scheme.decision), (*self.codes, self.decisions), strict=True
        )
        return pd.DataFrame(
            {attribute.name: named_codes(attribute, codes) for attribute, codes in columns},
            index=self.index,
        )

    def _repr_html_(self) -> str:
        columns = zip(self.attributes, self.codes, strict=True)
        return system_html([*columns, (self.scheme.decision, self.decisions)], self.index)


def named_codes(attribute: Attribute, codes: Ints) -> pd.Categorical:
    known = np.where(codes == attribute.unknown, -1, codes.astype(np.intp))
    return pd.Categorical.from_codes(known, attribute.level_names, ordered=attribute.is_ordered)
