"""What is kept of some rows' predictions. Tallies of chunks add up to the tally of the table."""

from dataclasses import dataclass
from operator import add

from roughbayes.arrays import Array, Floats
from roughbayes.measures.ledger import Ledger


@dataclass(frozen=True, eq=False)
class ScoreSums:
    n_rows: int
    weight: float
    squared_weight: float
    sums: tuple[Floats, ...]
    ledgers: tuple[Ledger, ...]
    """What these two hold is up to the judge that made them."""

    @classmethod
    def of(cls, weights: Floats, sums: tuple[Array, ...], ledgers: list[Ledger]) -> ScoreSums:
        kept = tuple(ledger.bounded() for ledger in ledgers)
        return cls(len(weights), float(weights.sum()), float(weights @ weights), sums, kept)

    def __add__(self, other: ScoreSums) -> ScoreSums:
        return ScoreSums(
            self.n_rows + other.n_rows,
            self.weight + other.weight,
            self.squared_weight + other.squared_weight,
            tuple(map(add, self.sums, other.sums, strict=True)),
            tuple(map(add, self.ledgers, other.ledgers, strict=True)),
        )

    @property
    def n_cases(self) -> float:
        """Kish's effective number of rows."""
        return self.weight**2 / self.squared_weight

    @property
    def scale(self) -> float:
        """From weights to rows. Weights that average under 1 are shares, and are scaled up."""
        return max(self.n_rows / self.weight, 1.0)
