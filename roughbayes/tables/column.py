"""What a model remembers of a column in order to read it the same way in any later table."""

from dataclasses import dataclass

import pandas as pd

from roughbayes.arrays import Array
from roughbayes.choices import Kind

BLANK = -1
NEW_LEVEL = -2

Label = bool | int | float | str


@dataclass(frozen=True)
class Column:
    """A typed column. Its fields are plain data, since they go in the model file."""

    name: str
    kind: Kind
    levels: tuple[Label, ...] = ()
    """Ordinal and nominal: the user's own labels, in rank order or else sorted."""
    low: float = 0.0
    high: float = 0.0
    """Numeric and date: the least and greatest finite training values."""

    @property
    def is_measured(self) -> bool:
        """Whether its values are numbers on a scale, and not levels."""
        return self.kind in ("numeric", "date")

    def read(self, cells: pd.Series) -> Array:
        """The cells' values, whatever their dtype.

        Measured columns give float64 (dates as seconds since 1970), with NaN for a blank.
        Others give int32 positions in `levels`, or `BLANK`, or `NEW_LEVEL`.
        """
        if self.is_measured:
            return pd.to_numeric(cells).to_numpy("float64", na_value=float("nan"))
        codes = pd.Index(self.levels, dtype=object).get_indexer(cells.astype(object)).astype("int32")
        codes[codes < 0] = NEW_LEVEL
        codes[cells.isna().to_numpy()] = BLANK
        return codes

    def read_one(self, value: object) -> float | int:
        """What `read` gives for one cell."""
        return self.read(pd.Series([value], dtype=object))[0].item()

    def show(self, value: float) -> str:
        """A number or date as the shortest text that reads back to the same value."""
        if self.kind == "date":
            return pd.Timestamp(value, unit="s").isoformat(" ").removesuffix(" 00:00:00")
        return repr(float(value)).removesuffix(".0")


@dataclass(frozen=True)
class Schema:
    """What one pass over a table finds. Rows with a blank decision are left out of all of it."""

    columns: tuple[Column, ...]
    decision: Column
    n_rows: int
    level_counts: dict[str, tuple[int, ...]]
    """For each column with levels, the decision too: rows in each level."""
    id: str | None
    set_aside: dict[str, str]
    """Name → why the column is not used, in a few words. It includes `id`."""
    notices: tuple[str, ...]
