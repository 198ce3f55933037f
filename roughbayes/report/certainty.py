"""The rough-set view: which attributes suffice, and which rows they settle for certain."""

from dataclasses import dataclass

from roughbayes import rough
from roughbayes.reading.source import Source
from roughbayes.system.ordering import whole_system
from roughbayes.system.system import OrderedSystem

MOST_ROUGH_ROWS = 20_000
_MOST_ROUGH_CELLS = 400_000
_FEWEST_ROUGH_ROWS = 2000
_TOLERANT_BETA = 0.9


@dataclass(frozen=True, eq=False)
class Certainty:
    n_rows: int
    tested_reduct: list[str]
    exact_reduct: list[str]
    core: list[str]
    strict: rough.Approximation
    """On the noise-aware reduct or, if that is empty, on the exact one."""
    tolerant: rough.Approximation
    blanks: str
    """What a blank means to these figures, if there is one."""


def certainty(sample: OrderedSystem, source: Source) -> Certainty:
    width = max(len(sample.attributes), 1)
    most = max(min(MOST_ROUGH_ROWS, _MOST_ROUGH_CELLS // width), _FEWEST_ROUGH_ROWS)
    system = sample.take(slice(most))
    if sample.settings and sample.settings.markers:  # a sample does not know its blanks' markers
        whole = whole_system(sample.scheme, source, sample.settings)
        system = whole.take(slice(None, None, -(-len(whole) // most)))
    tested, exact = rough.noise_aware_reduct(system), rough.reduct(system)
    return Certainty(
        len(system),
        tested,
        exact,
        rough.core(system),
        rough.approximate(system, tested or exact),
        rough.approximate(system, tested or exact, _TOLERANT_BETA),
        rough.blanks_sentence(system),
    )
