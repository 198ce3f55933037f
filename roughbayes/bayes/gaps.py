"""Telling a blank that says something from one that was merely left open.

Training can show that a blank says something about the decision. But a row that is also blank
where no training row was is only partly filled in, and its other blanks may be no more than that.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from roughbayes.arrays import Floats, Ints
from roughbayes.system.system import Scheme


@dataclass(frozen=True, eq=False)
class Gaps:
    """A gap is a blank in an attribute that training always had filled."""

    scheme: Scheme
    """The model's, but with a code of its own for a gap, apart from omitted and new levels."""
    filled: tuple[int, ...]
    tolerated: dict[int, int]
    """For each attribute whose blank is a level, the most gaps beside which it still is one."""

    @classmethod
    def of(cls, scheme: Scheme, counts: Sequence[Floats], n_rows: float) -> "Gaps":
        """`counts` begins with each attribute's rows, as (levels, classes)."""
        attributes = list(scheme.attributes)
        shares = [
            1 - own[: attribute.n_classes].sum() / n_rows
            for attribute, own in zip(attributes, counts, strict=False)
        ]
        telling = [at for at, attribute in enumerate(attributes) if attribute.blank_is_level]
        filled = [at for at, share in enumerate(shares) if share < 1e-12 and at not in telling]
        if not telling or not filled:
            return cls(scheme, (), {})

        def tolerated(share: float) -> int:
            """While the blank is likelier real than left open, and the row is over half filled."""
            odds = share / max(1 - share, 2 * share)
            return max(math.ceil(odds * (len(filled) + 1)) - 1, 0)

        for at in filled:
            attributes[at] = replace(attributes[at], blank_is_level=True)
        coding = replace(scheme, attributes=tuple(attributes))
        return cls(coding, tuple(filled), {at: tolerated(shares[at]) for at in telling})

    @cached_property
    def _last_codes(self) -> Ints:
        last = self.scheme.unknown_codes.copy()
        last[list(self.filled)] -= 1
        return last

    def literal(self, codes: Ints) -> Ints:
        """From this scheme's codes to the model's, with every blank taken as it stands."""
        return np.minimum(codes, self._last_codes)

    def settled(self, codes: Ints) -> Ints:
        """The same, but with a blank unknown where its row has too many gaps."""
        if not self.filled:
            return codes
        gaps = (codes == self.scheme.unknown_codes - 1)[list(self.filled)].sum(axis=0)
        codes = self.literal(codes)
        for at, most in self.tolerated.items() if gaps.any() else ():
            codes[at] += (gaps > most) & (codes[at] == self.scheme.attributes[at].n_classes)
        return codes
