"""What a reduct must keep where rows fall into no blocks: with blanks, and under dominance."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from roughbayes.arrays import Ints, Mask
from roughbayes.choices import ReductDefinition
from roughbayes.rough.characteristic import CharacteristicSets
from roughbayes.rough.distinct import spread
from roughbayes.rough.partition import Partition
from roughbayes.rough.relation import Relation, lowest_bits
from roughbayes.rough.unions import class_ranges

_PAIRS_TO_SCORE = 20_000
_PAIRS_FOR_A_ROW_SORTED = 4000
_SAMPLES = (500, 2000, 8000, 32_000)


@dataclass(frozen=True, eq=False)
class Duty:
    """None of `others` may be in the set of any of `rows`, unless all attributes leave it there."""

    relation: Relation
    rows: Ints
    others: Ints

    def clauses(self, positions: list[int], whole: list[int] | None) -> Iterator[Mask]:
        """What separates the pairs that `positions` join; for a row, one pair in 64 others."""
        for rows, others, sets in self.relation.parts(self.rows, self.others, positions):
            reached = np.flatnonzero(sets.any(axis=1))
            if len(reached):
                rows, sets = rows[reached], sets[reached]
                if whole is not None:
                    sets &= ~self.relation.bits(rows, others, whole)
                row, word = np.nonzero(sets)
                some = spread(np.arange(len(row)), _PAIRS_TO_SCORE // 4)
                row, word = row[some], word[some]
                partners = others[64 * word + lowest_bits(sets[row, word])]
                yield self.relation.separates(rows[row], partners)


@dataclass(frozen=True, eq=False)
class Separations:
    """The pairs of rows that must stay apart. They are found when asked for, and never held."""

    duties: list[Duty]
    n_attributes: int
    has_inseparable: bool = False
    """Whether the duties include pairs that no attribute separates."""

    @classmethod
    def of(cls, relation: Relation, decisions: Ints, definition: ReductDefinition) -> Separations:
        """For characteristic sets: each class must stay out of the sets of certain rows."""
        width, top = len(relation.levels), int(decisions.max())
        members = [np.flatnonzero(decisions == code) for code in range(top + 1)]
        if definition == "discernibility":
            apart = (np.flatnonzero(decisions != code) for code in range(top + 1))
            duties = [Duty(relation, *sides) for sides in zip(apart, members, strict=True)]
            return cls(duties, width, has_inseparable=True)
        sets = CharacteristicSets.of(relation)
        block, label, _ = sets.tally(decisions, top + 1)
        is_bound = np.bincount(block) == 1 if definition == "positive" else True
        duties = []
        for code, others in enumerate(members):
            lacks = np.bincount(block[label == code], minlength=sets.blocks.size) == 0
            duties.append(
                Duty(relation, np.flatnonzero((lacks & is_bound)[sets.blocks.keys]), others)
            )
        return cls(duties, width)

    @classmethod
    def of_cones(cls, up: Relation, down: Relation, decisions: Ints) -> Separations:
        """A consistent row's cones must take in no lower class above, and no higher one below."""
        top = int(decisions.max())
        lowest, highest = class_ranges(up, down, decisions, top)
        duties = []
        for code in range(top + 1):
            others = np.flatnonzero(decisions == code)
            duties.append(Duty(up, np.flatnonzero((lowest == highest) & (lowest > code)), others))
            duties.append(Duty(down, np.flatnonzero((lowest == highest) & (lowest < code)), others))
        return cls(duties, len(up.levels))

    @property
    def cost(self) -> int:
        """What one check of some attributes takes, in rows sorted."""
        pairs = sum(len(duty.rows) * len(duty.others) for duty in self.duties)
        return len(self.duties[0].relation) * len(self.duties) + pairs // _PAIRS_FOR_A_ROW_SORTED

    def suffice(self, positions: list[int]) -> bool:
        return not self.clauses(positions, 1).size

    def clauses(self, positions: list[int], most: int) -> Mask:
        """Shape (attributes, pairs): what separates some pairs that `positions` wrongly join."""
        whole = list(range(self.n_attributes)) if self.has_inseparable else None
        found, n_found = [np.empty((self.n_attributes, 0), bool)], 0
        for number, duty in enumerate(self.duties, 1):
            for clauses in duty.clauses(positions, whole):
                found.append(clauses)
                n_found += clauses.shape[1]
                if n_found * len(self.duties) >= most * number:  # each duty has its share
                    break
            if n_found and most == 1:
                break
        clauses = np.concatenate(found, axis=1)
        return clauses[:, spread(np.arange(n_found), most)]

    def sufficient(self) -> list[int]:
        """Again and again, the attribute that separates the most pairs (Johnson's heuristic).

        Samples of growing size choose most of them, so that few passes go over every pair.
        """
        chosen: list[int] = []
        longest = max(max(len(duty.rows), len(duty.others)) for duty in self.duties)
        for table in (*(self._sampled(size) for size in _SAMPLES if size < longest), self):
            while (clauses := table.clauses(chosen, _PAIRS_TO_SCORE)).size:
                # What is left of many pairs is too few to choose by; a few are all that there are.
                too_few = clauses.shape[1] // 20 if clauses.shape[1] > _PAIRS_TO_SCORE // 8 else 0
                while clauses.shape[1] > too_few:
                    chosen.append(int(clauses.sum(axis=1).argmax()))
                    clauses = clauses[:, ~clauses[chosen[-1]]]
        return chosen

    def needed(self, positions: list[int], *, drop: bool) -> list[int]:
        """Those of some sufficient `positions` that the others cannot do without.

        With `drop`, one that is not needed is gone before earlier ones are judged.
        """

        def among(some: list[int], rest: list[int]) -> list[int]:
            if self.suffice(rest):
                return []
            if len(some) == 1:
                return some
            early, late = some[: len(some) // 2], some[len(some) // 2 :]
            kept = among(late, rest + early)
            return among(early, rest + (kept if drop else late)) + kept

        return among(positions, [])

    def _sampled(self, size: int) -> Separations:
        duties = [
            replace(duty, rows=spread(duty.rows, size), others=spread(duty.others, size))
            for duty in self.duties
        ]
        return replace(self, duties=duties)


def distinct_rows(levels: Ints, decisions: Ints) -> Ints:
    """One of each set of equal rows, in an order that does not depend on the table's."""
    return Partition.whole(len(decisions)).split([*levels, decisions]).numbered().representatives()
