"""Indiscernibility: rows fall into one block when they have the same code in every column."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from roughbayes.arrays import Array, Floats, Ints, Mask

type Names = Iterable[str] | str | None
"""Some attributes by name, or None for all of them."""

_MOST_KEYS = 2**63
_DENSE = 4  # with up to this many possible keys a row, a table of them beats sorting


@dataclass(frozen=True, eq=False)
class Partition:
    """A key for each row, below `size`. Keys follow the rows' codes in lexicographic order."""

    keys: Ints
    size: int

    @classmethod
    def whole(cls, n_rows: int) -> Partition:
        return cls(np.zeros(n_rows, np.int64), 1)

    def split(self, columns: Iterable[Ints | Mask]) -> Partition:
        """Refined by each column: a mixed-radix key, renumbered before it could overflow."""
        keys: Ints = self.keys.astype(np.int64)
        size = self.size
        for codes in columns:
            radix = int(codes.max(initial=0)) + 1
            if size * radix >= _MOST_KEYS:
                numbered = Partition(keys, size).numbered()
                keys, size = numbered.keys, numbered.size
                if size == len(keys):
                    break
            keys *= radix
            keys += codes
            size *= radix
        return Partition(keys, size)

    def numbered(self) -> Partition:
        """The same blocks with no gap between keys, so that `size` counts them."""
        if self.size > _DENSE * len(self.keys):
            distinct, numbers = np.unique(self.keys, return_inverse=True)
            return Partition(numbers, len(distinct))
        is_used = np.zeros(self.size, bool)
        is_used[self.keys] = True
        numbers = is_used.cumsum() - 1
        return Partition(numbers[self.keys], int(is_used.sum()))

    def representatives(self) -> Ints:
        """Of a numbered partition: one row of each block."""
        rows = np.empty(self.size, np.intp)
        rows[self.keys] = np.arange(len(self.keys))
        return rows

    def mixed(self, labels: Ints) -> Mask:
        """Of a numbered partition: the rows whose block has more than one label."""
        is_mixed = np.zeros(self.size, bool)
        is_mixed[self.keys[labels != labels[self.representatives()][self.keys]]] = True
        return is_mixed[self.keys]

    def determines(self, labels: Ints) -> bool:
        """Whether every block has one label. One plain sort: far quicker than numbering."""
        bits = int(labels.max(initial=0)).bit_length()
        blocks = self if self.size << bits < _MOST_KEYS else self.numbered()
        keys = blocks.keys << bits
        keys += labels
        keys.sort()
        changes = keys[1:] ^ keys[:-1]
        return not ((changes > 0) & (changes < 1 << bits)).any()

    def count(self, labels: Ints, n_labels: int) -> Ints:
        """Rows for each key and label, as a table."""
        counts = np.bincount(self.keys * n_labels + labels, minlength=self.size * n_labels)
        return counts.reshape(self.size, n_labels)

    def members(self) -> list[Ints]:
        """Of a numbered partition: the rows of each block."""
        return np.split(self.keys.argsort(kind="stable"), np.bincount(self.keys).cumsum()[:-1])

    def tally(
        self, labels: Ints, n_labels: int, weights: Floats | None = None
    ) -> tuple[Ints, Ints, Array]:
        """(key, label, rows or their weight) for each pair of them that occurs, in rising order."""
        cells = self.keys * n_labels + labels
        counts: Array
        if self.size * n_labels > _DENSE * len(cells):
            used, counts = np.unique(cells, return_counts=True)
            if weights is not None:
                counts = np.bincount(used.searchsorted(cells), weights)
        else:
            counts = np.bincount(cells, weights)
            used = np.flatnonzero(counts)
            counts = counts[used]
        keys = used // n_labels
        return keys, used - keys * n_labels, counts
