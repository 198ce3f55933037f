"""One method's answers on some rows, beside the truth."""

from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np

from roughbayes.arrays import Array, Floats


@dataclass(frozen=True, eq=False)
class Forecast:
    truth: Array
    chosen: Array
    """Both are codes of decision classes, or both are numbers."""
    probabilities: Floats | None = None
    """For classes: shape (rows, classes), over the classes of the whole table."""
    size: Mapping[str, int] = field(default_factory=dict)
    """What the method's model is made of, such as {"rules": 9, "conditions": 15}."""
    seconds: float = 0.0
    weights: Floats | None = None
    interval: Floats | None = None
    """For a number, if the method gives one: shape (2, rows), its low and its high end."""

    @property
    def row_weights(self) -> Floats:
        return np.ones(len(self.truth)) if self.weights is None else self.weights
