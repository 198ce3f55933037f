"""Counts, the evidence terms made from them, their weights, and unseen associations."""
