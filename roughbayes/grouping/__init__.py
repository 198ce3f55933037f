"""Proximity, α-classes, the other groupings, and the names of classes."""
