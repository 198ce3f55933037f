"""The rough-set toolkit: `approximate`, `reducts`, `rank` and `neighbours`."""

from roughbayes.cli.rough import approximations, attributes, layers, nearest

approximate = approximations.approximate
reducts = attributes.reducts
rank = layers.rank
neighbours = nearest.neighbours
