"""What a table lacks: the combinations of classes that no row has, and the gaps among its rows."""

from roughbayes.bayes.unseen.unseen_list import RESULTS, Unseen

__all__ = ["RESULTS", "Unseen"]
