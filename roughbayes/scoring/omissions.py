"""Telling a blank that says something from one that was merely left open.

Training can show that a blank says something about the decision. But a row that is also blank
where no training row was is only partly filled in, and its other blanks may be no more than that.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

from roughbayes.arrays import Floats
from roughbayes.system.system import Scheme


@dataclass(frozen=True, eq=False)
class Omissions:
    """An omission is a blank in an attribute that training always had filled."""

    scheme: Scheme
    """The model's, but with a code for an omission, apart from absent columns and new levels."""
    filled: tuple[int, ...]
    tolerated: dict[int, int]
    """For each attribute whose blank is a level, the most omissions beside which it is one."""

    @classmethod
    def of(cls, scheme: Scheme, counts: Sequence[Floats], n_rows: float) -> Omissions:
        """`counts` has each attribute's rows, as (levels, classes)."""
        attributes = list(scheme.attributes)
        telling = [at for at, attribute in enumerate(attributes) if attribute.blank_is_level]
        if not telling:
            return cls(scheme, (), {})
        shares = [
            1 - own[: attribute.n_classes].sum() / n_rows
            for attribute, own in zip(attributes, counts, strict=True)
        ]
        filled = [at for at, share in enumerate(shares) if share < 1e-12 and at not in telling]
        if not filled:
            return cls(scheme, (), {})

        def tolerated(share: float) -> int:
            """While the blank is likelier real than left open, and the row is over half filled."""
            odds = share / max(1 - share, 2 * share)
            return max(math.ceil(odds * (len(filled) + 1)) - 1, 0)

        for at in filled:
            attributes[at] = replace(attributes[at], blank_is_level=True)
        coding = replace(scheme, attributes=tuple(attributes))
        return cls(coding, tuple(filled), {at: tolerated(float(shares[at])) for at in telling})
