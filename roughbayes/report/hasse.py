"""The Hasse diagram laid out in layers, with few crossings and no line through a node."""

from collections import defaultdict
from collections.abc import Hashable
from dataclasses import dataclass, replace
from itertools import pairwise
from statistics import fmean

import pandas as pd

from roughbayes import rough
from roughbayes.system.system import OrderedSystem
from roughbayes.views.rendering import clipped

_LAYER_HEIGHT = 68
_CHARACTER_WIDTH = 8
_LONGEST_LABEL = 18
_GAP = 72
_SWEEPS = 4


@dataclass(frozen=True)
class Node:
    x: float
    y: float
    width: int
    label: str
    rows: str
    """The label in full."""
    decisions: list[int]


@dataclass(frozen=True)
class Hasse:
    width: float
    height: float
    nodes: list[Node]
    edges: list[list[tuple[float, float]]]


def hasse(system: OrderedSystem) -> Hasse | None:
    """Over the ordered attributes; None if there are none."""
    ordered = [attribute.name for attribute in system.attributes if attribute.is_ordered]
    if not ordered:
        return None
    graph = rough.hasse_diagram(replace(system, index=pd.RangeIndex(len(system))), ordered)
    rows = {node: list(own) for node, own in graph.nodes(data="rows")}
    names = {node: ", ".join(map(str, system.index[own])) for node, own in rows.items()}
    labels = {node: clipped(name, _LONGEST_LABEL) for node, name in names.items()}
    widths = {node: _CHARACTER_WIDTH * len(label) + 26 for node, label in labels.items()}

    # An edge that skips layers gets a waypoint in each, which takes up room as a node does.
    depth: dict[Hashable, int] = dict(graph.nodes(data="layer"))
    paths = []
    for above, below in sorted(graph.edges):
        skipped = range(depth[above] + 1, depth[below])
        waypoints: dict[Hashable, int] = {(above, below, at): at for at in skipped}
        depth.update(waypoints)
        paths.append([above, *waypoints, below])
    layers = _untangled(depth, [edge for path in paths for edge in pairwise(path)])

    width = max(sum(widths.get(node, 0) + _GAP for node in layer) for layer in layers)
    places = {}
    for number, layer in enumerate(layers):
        left, gap = 0.0, (width - sum(widths.get(node, 0) for node in layer)) / len(layer)
        for node in layer:
            room = widths.get(node, 0) + gap
            places[node], left = (left + room / 2, _LAYER_HEIGHT * number + 16.0), left + room
    decisions = {node: sorted({*system.decisions[own].tolist()}) for node, own in rows.items()}
    nodes = [Node(*places[n], widths[n], labels[n], names[n], decisions[n]) for n in rows]
    edges = [[places[node] for node in path] for path in paths]
    return Hasse(width, _LAYER_HEIGHT * (len(layers) - 1) + 32, nodes, edges)


def _untangled(
    depth: dict[Hashable, int], edges: list[tuple[Hashable, Hashable]]
) -> list[list[Hashable]]:
    """Each layer's nodes, sorted again and again by the mean place of their neighbours."""
    layers = [[node for node in depth if depth[node] == at] for at in sorted({*depth.values()})]
    neighbours = defaultdict(list)
    for above, below in edges:
        neighbours[above].append(below)
        neighbours[below].append(above)
    place: dict[Hashable, float] = dict.fromkeys(depth, 0.5)
    for layer in (layers + layers[::-1]) * _SWEEPS:
        layer.sort(key=lambda node: fmean(place[other] for other in neighbours[node] or [node]))
        place.update({node: (at + 0.5) / len(layer) for at, node in enumerate(layer)})
    return layers
