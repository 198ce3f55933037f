"""Any column from the others: `fill` for a table's blanks, and `ask` for a case of one's own."""

from roughbayes.filling.asking import ask
from roughbayes.filling.filled import Filled, fill

__all__ = ["Filled", "ask", "fill"]
