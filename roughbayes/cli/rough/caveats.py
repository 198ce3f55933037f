"""What a reader must know in order to trust a rough-set result."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from roughbayes.rough import Approximation
    from roughbayes.system.system import OrderedSystem

_MOSTLY_ALONE = 0.5


def on_grouping(system: OrderedSystem, attributes: list[str] | None) -> Iterator[str]:
    used = [system.attributes[at] for at in system.scheme.positions(attributes)]
    ways = set()
    for spec in (system.settings.column(one.name) for one in used if one.column.is_measured):
        if spec.cuts is not None:
            ways.add("the spec's cuts")
        elif spec.grouping != "alpha" or spec.alpha is None:
            ways.add(f"grouping {spec.grouping}")
        elif spec.alpha < 1:
            ways.add(f"α = {spec.alpha:g}")
    if ways:
        yield (
            f"These results hold for numbers in classes ({', '.join(sorted(ways))}), which "
            "`roughbayes classes` lists. At --alpha 1 each value is a class of its own."
        )


def on_blanks(system: OrderedSystem, attributes: list[str] | None) -> Iterator[str]:
    import numpy as np

    from roughbayes.rough import blanks_sentence

    if sentence := blanks_sentence(system, attributes):
        yield sentence + " --incomplete changes that." * (system.settings.incomplete is None)
    if sentence and system.settings.incomplete in (None, "any"):
        used = system.scheme.positions(attributes)
        blanks = sum(system.codes[at] >= system.attributes[at].n_classes for at in used)
        if len(used) > 2 and (n_rows := int(np.count_nonzero(2 * blanks > len(used)))):
            yield (
                f"Rows that are mostly blank: {n_rows:,}. Each could be like many others, and "
                "leaves those uncertain. With --incomplete lost it would not."
            )


def on_order(
    system: OrderedSystem, attributes: list[str] | None, *, is_ranking: bool = False
) -> Iterator[str]:
    from roughbayes.rough import blanks_sentence

    used = [system.attributes[at] for at in system.scheme.positions(attributes)]
    if grouped := [one.name for one in used if system.settings.gives_classes(one.name)]:
        yield from on_grouping(system, grouped)
    if sentence := blanks_sentence(system, attributes, in_cones=True):
        yield "A blank is below every value." if is_ranking else sentence
    if costs := [one.name for one in used if one.is_ordered and one.preference == "cost"]:
        yield f"Lower is better in: {', '.join(costs)}."
    else:
        yield 'Higher counts as better throughout. In a spec, preference = "cost" turns a column.'
    if nominal := [one.name for one in used if not one.is_ordered]:
        yield f"These have no order, so rows compare only if equal on them: {', '.join(nominal)}."


def on_lone_rows(found: Approximation) -> Iterator[str]:
    if found.alone > _MOSTLY_ALONE:
        yield (
            f"{found.alone:.0%} of the rows are like no other, and so count as certain whatever "
            "their decision: a high dependency here does not show that the attributes predict it."
        )
