"""The rough-set toolkit: `approximate`, `reducts`, `rank` and `neighbours`."""

from roughbayes.cli.rough import approximations, attributes, nearest, ranking

approximate = approximations.approximate
reducts = attributes.reducts
rank = ranking.rank
neighbours = nearest.neighbours
