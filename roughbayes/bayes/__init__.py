"""What fits tables of scores: naive Bayes, its network, curves and grids; and unseen cases."""
