"""A colour for each decision class, the same in every chart."""

import numpy as np

# Far apart in lightness as well as hue, for colour-blind readers and grey printers.
_DISTINCT = ("#2b6cb0", "#e8931c", "#1f9e89", "#b8406b", "#8d75c9", "#9aa82f", "#6cbde3", "#7a5a40")
_RISING = ("#f0b93c", "#b1c548", "#63bd7c", "#27a699", "#2a88ab", "#34669e", "#42468c", "#3b2260")
MOST_COLOURS = len(_DISTINCT)


def palette(n_classes: int, is_ordered: bool = False) -> list[str]:
    """Empty if there are more classes than an eye tells apart: names then do the work."""
    if n_classes > MOST_COLOURS:
        return []
    if is_ordered and n_classes > 2:
        return [_RISING[at] for at in np.linspace(0, MOST_COLOURS - 1, n_classes).astype(int)]
    return list(_DISTINCT[:n_classes])
