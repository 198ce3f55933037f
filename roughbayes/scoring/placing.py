"""From rows' values to their places on the rulers, which is all that the tables see of a row."""

from bisect import bisect_right
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np

from roughbayes.arrays import Array, Floats, Ints, Mask
from roughbayes.columns.column import BLANK
from roughbayes.errors import TableError
from roughbayes.scoring.omissions import Omissions
from roughbayes.scoring.tables import Fitted
from roughbayes.system.rows import Row, Rows, RowValues, map_values
from roughbayes.system.system import OrderedSystem, Scheme


class Placed(NamedTuple):
    """Rows as the tables see them. Both arrays have shape (attributes, rows)."""

    places: Ints
    beyond: Floats
    """How far each value lies past the lower edge of its step, where a slope needs that."""

    @property
    def n_rows(self) -> int:
        return self.places.shape[1]

    def take(self, rows: Ints | slice) -> Placed:
        if isinstance(rows, slice):
            return Placed(self.places[:, rows], self.beyond[:, rows])
        return Placed(self.places.take(rows, axis=1), self.beyond.take(rows, axis=1))


class Placer:
    """Places rows that come as values, as class names or as codes."""

    def __init__(self, fitted: Fitted, omissions: Omissions) -> None:
        self._rulers, self._omissions = fitted.rulers, omissions
        self._sloped = {table.positions[0] for table in fitted.tables if table.slopes is not None}
        unknown = [ruler.unknown for ruler in self._rulers]
        self._dtype = np.min_scalar_type(max(unknown, default=0))
        self.unknown = np.array(unknown, self._dtype).reshape(-1, 1)
        """Each attribute's last place, as a column."""
        self._n_steps = np.array([r.n_steps for r in self._rulers], self._dtype).reshape(-1, 1)

    def codes(self, codes: Ints) -> Placed:
        """Rows that are known only by their classes."""
        return Placed(codes + self._n_steps, np.broadcast_to(0.0, codes.shape))

    def system(self, system: OrderedSystem) -> Placed:
        """Training rows, by their values if the system has kept them."""
        if system.values is None:
            return self.codes(system.codes)
        return self.values(system.values, {}, len(system))

    def block(self, read: RowValues, rows: slice = slice(None)) -> Placed:
        """Some of a chunk of new rows."""
        if read.n_rows == 1 and rows.indices(1)[:2] == (0, 1):
            return self.row(next(single_rows(read)))
        values = [None if own is None else own[rows] for own in read.values]
        named = {at: codes[rows] for at, codes in read.named.items()}
        return self.values(values, named, len(range(read.n_rows)[rows]))

    def values(
        self, values: Sequence[Array | None], named: Mapping[int, Ints], n_rows: int
    ) -> Placed:
        """`values` and `named` are as in `RowValues`."""
        shape = (len(self._rulers), n_rows)
        places, beyond = np.empty(shape, self._dtype), np.zeros(shape)
        omitted = np.zeros(n_rows, np.int32)
        for at, (ruler, own) in enumerate(zip(self._rulers, values, strict=True)):
            if own is None:
                places[at] = ruler.unknown
                continue
            own = np.ascontiguousarray(own)
            places[at] = ruler.places(own)
            if at in self._sloped:
                ruler.beyond(own, places[at], beyond[at])
            if at in named:
                places[at] = np.where(named[at] < 0, places[at], named[at] + ruler.n_steps)
            if at in self._filled:
                blank: Mask = np.isnan(own) if ruler.n_steps else own == BLANK
                omitted += blank & (places[at] == ruler.unknown)
        for at, most in self._omissions.tolerated.items() if omitted.any() else ():
            places[at] += (omitted > most) & (places[at] == self._rulers[at].unknown - 1)
        return Placed(places, beyond)

    def row(self, row: Row) -> Placed:
        """What `values` gives, without NumPy's cost for each attribute."""
        places, beyond, omitted = [], [0.0] * len(self._rulers), 0
        for at, (ruler, value) in enumerate(zip(self._rulers, row.values, strict=True)):
            edges, blank, unknown = self._plain_rulers[at]
            if at in row.named:
                place = ruler.n_steps + row.named[at]
            elif value is None:
                place = unknown
            elif value != value or (edges is None and value == BLANK):
                place = blank
                omitted += at in self._filled
            elif edges is None:
                place = int(ruler.attribute.code_of_level[int(value)])
            else:
                place = bisect_right(edges, value)
                if ruler.span[0] < value < ruler.span[1]:
                    beyond[at] = value - edges[place - 1]
            places.append(place)
        for at, most in self._omissions.tolerated.items() if omitted else ():
            places[at] += omitted > most and places[at] == self._rulers[at].unknown - 1
        return Placed(np.array(places, self._dtype)[:, None], np.array(beyond)[:, None])

    @cached_property
    def _filled(self) -> frozenset[int]:
        return frozenset(self._omissions.filled)

    @cached_property
    def _plain_rulers(self) -> list[tuple[list[float] | None, int, int]]:
        """Each ruler's edges, its place for a blank, and its last place."""
        return [
            (r.edges.tolist() if r.n_steps else None, r.n_steps + r.attribute.n_classes, r.unknown)
            for r in self._rulers
        ]


def single_rows(read: RowValues) -> Iterator[Row]:
    """Each row on its own."""
    for number in range(read.n_rows):
        values = [None if own is None else own.item(number) for own in read.values]
        named = ((at, int(codes[number])) for at, codes in read.named.items())
        yield Row(values, {at: code for at, code in named if code >= 0})


def read_one_row(scheme: Scheme, rows: Rows, call: str) -> RowValues:
    """For a call that takes only one row."""
    parts, index = map_values(scheme, rows, lambda read: read)
    if len(index) != 1:
        raise TableError(f"{call} takes one row, and was given {len(index):,}.")
    return parts[0]
