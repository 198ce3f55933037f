"""Joining an attribute's classes into fewer groups, so that a grid over several stays small."""

import numpy as np

from roughbayes.arrays import Floats, Ints
from roughbayes.system.system import OrderedSystem

_ROWS_TO_PROFILE = 200  # for each level; with fewer, the order would fit the decision by chance
_PROFILE_ROWS = 20_000
_PROFILE_ATTRIBUTES = 20
_FEWEST_LEVELS = 4


class Coarsener:
    def __init__(self, system: OrderedSystem) -> None:
        self._system = system
        self._groups: dict[tuple[int, int], tuple[int, ...]] = {}
        self._rows: dict[int, Floats] = {}
        self._orders: dict[int, Ints] = {}

    def groups(self, position: int, n_groups: int) -> tuple[int, ...]:
        """Each level's group, of about `n_groups`. A blank that is a level stays apart."""
        if (position, n_groups) not in self._groups:
            groups = np.unique(self._places(position, n_groups), return_inverse=True)[1].tolist()
            blank = [max(groups) + 1] if self._system.attributes[position].blank_is_level else []
            self._groups[position, n_groups] = (*groups, *blank)
        return self._groups[position, n_groups]

    def _places(self, position: int, n_groups: int) -> Ints:
        attribute = self._system.attributes[position]
        order: Ints = np.arange(attribute.n_classes)
        if attribute.n_classes <= max(n_groups, 0 if attribute.is_ordered else _FEWEST_LEVELS):
            return order
        if not attribute.is_ordered:
            if len(self._system) < _ROWS_TO_PROFILE * attribute.n_classes:
                return self._commonest(position, max(2 * n_groups, 8) if n_groups > 2 else 4)
            if position not in self._orders:
                self._orders[position] = self._order_by_profile(position)
            order = self._orders[position]
        rows = self._rows_in(position)[order]
        runs = ((rows.cumsum() - rows / 2) / rows.sum() * n_groups).astype(int)
        return runs[np.argsort(order)]

    def _rows_in(self, position: int) -> Floats:
        if position not in self._rows:
            n_classes = self._system.attributes[position].n_classes
            counts = np.bincount(self._system.codes[position], minlength=n_classes)
            self._rows[position] = counts[:n_classes] + 1e-6
        return self._rows[position]

    def _commonest(self, position: int, n_groups: int) -> Ints:
        """The commonest levels each alone, and the rest together."""
        ranks = np.argsort(np.argsort(-self._rows_in(position), kind="stable"))
        return np.minimum(ranks, n_groups - 1)

    def _order_by_profile(self, position: int) -> Ints:
        """Levels that come with like decisions and like other attributes, side by side.

        This is their order on the first axis of a correspondence analysis.
        """
        some = self._system.take(slice(_PROFILE_ROWS))
        n_levels = some.attributes[position].n_classes
        own = some.codes[position].astype(np.intp)
        others = [at for at in range(len(some.codes)) if at != position][:_PROFILE_ATTRIBUTES]
        tables = [some.count(own, n_levels + 2)]
        for other in others:
            is_ordered = some.attributes[other].is_ordered
            places = self._places(other, 4) if is_ordered else self._commonest(other, 8)
            cells = own * 9 + np.append(places, [8, 8])[some.codes[other]]
            tables.append(some.count(cells, (n_levels + 2) * 9).reshape(n_levels + 2, -1))
        counts = np.hstack(tables)[:n_levels] + 1e-6
        expected = np.outer(counts.sum(axis=1), counts.sum(axis=0)) / counts.sum()
        surprise = (counts - expected) / np.sqrt(expected + 1)
        axis = np.linalg.eigh(surprise @ surprise.T)[1][:, -1] / np.sqrt(counts.sum(axis=1) + 1)
        return np.argsort((axis / axis[abs(axis).argmax()]).round(6), kind="stable")
