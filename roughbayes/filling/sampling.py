"""The one sample of a table from which the predictors of all its columns learn."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from roughbayes.arrays import Array, Floats, Ints, Mask
from roughbayes.bayes.weighted import rows_and_weights
from roughbayes.columns.column import BLANK
from roughbayes.filling.predictors import Examples
from roughbayes.reading.source import Source
from roughbayes.spec import Settings
from roughbayes.system.attribute import Attribute
from roughbayes.system.ordering import learn_classes
from roughbayes.system.system import Scheme

MOST_EXAMPLES = 20_000


@dataclass(frozen=True, eq=False)
class ColumnSample:
    """Rows in an order that looks random, with every usable column as an attribute."""

    scheme: Scheme
    columns: Sequence[Array]
    weights: Floats
    subjects: Ints | None
    """A number that the copies of a row, or a subject's rows, share: they are left out together."""
    notices: tuple[str, ...]

    @classmethod
    def of(cls, source: Source, settings: Settings) -> ColumnSample:
        system = learn_classes(source, settings, has_decision=False, with_parts=True)
        assert system.values is not None
        rows, weights = rows_and_weights(system)
        columns = [values[rows] for values in system.values]
        subjects = None if system.subjects is None else system.subjects[rows]
        return cls(system.scheme, columns, weights, subjects, system.notices)

    def kin(self, at: int) -> list[int]:
        """The attributes that read the same cell: a date or number, and its parts."""
        columns = self.scheme.columns
        return [other for other, own in enumerate(columns) if own.source == columns[at].source]

    def known_rows(self, at: int, among: Mask | bool = True) -> Ints:
        """As many rows as one fit takes, in which a column has a value that could be written."""
        values = self.columns[at]
        is_known = np.isfinite(values) if values.dtype.kind == "f" else values != BLANK
        return np.flatnonzero(is_known & among)[:MOST_EXAMPLES]

    def examples(
        self, at: int, rows: Ints, attributes: Sequence[Attribute], columns: Sequence[Array]
    ) -> Examples:
        """For the column at one position. `columns` have the attributes' values in these rows."""
        subjects = (
            None
            if self.subjects is None
            else np.unique(self.subjects[rows], return_inverse=True)[1]
        )
        return Examples(attributes, columns, self.columns[at][rows], self.weights[rows], subjects)
