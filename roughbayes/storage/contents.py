"""All that a model file holds."""

from dataclasses import dataclass

from roughbayes.measures.promise import Promise
from roughbayes.notices import Notice
from roughbayes.rules.ruleset import RuleSet
from roughbayes.scoring.gaps import Gap
from roughbayes.scoring.scorer import Scorer
from roughbayes.spec import Settings


@dataclass(frozen=True, eq=False, repr=False)
class Contents:
    """The fields of a `Model`.

    Every field here, and of the dataclasses below it, is saved, and is checked by its type on
    loading. A field may be plain data, an array, a notice or a dataclass. Give a new one a default,
    and older files go on loading.
    """

    settings: Settings
    """As given, with `decision` and `rules` filled in."""
    rules: RuleSet
    scorer: Scorer
    notices: tuple[Notice | str, ...] = ()
    gaps: tuple[Gap, ...] = ()
    """The regions that no training row lies in, beyond chance."""
    promise: Promise | None = None
    """The score to expect on new rows, which `check` holds the model to."""
