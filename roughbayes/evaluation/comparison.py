"""The methods that `compare=True` sets beside the user's own."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import get_args

import numpy as np

from roughbayes.choices import BayesMethod, RuleMethod
from roughbayes.errors import RoughBayesError
from roughbayes.evaluation.cases import Cases
from roughbayes.evaluation.holdouts import Split
from roughbayes.evaluation.trials import Fold, try_ours
from roughbayes.measures.forecast import Forecast
from roughbayes.rules.mining import default_rules

MOST_SLOW_ROWS = 4000
_SLOW = ("lem2 rules", "mlem2 rules", "dominance rules", "support vector machine", "neural network")

Trial = Callable[[Fold], Forecast]


def rows_to_compare(n_attributes: int) -> int:
    """How many rows keep the wait to about a minute."""
    return min(max(500_000 // max(n_attributes, 1), 1000), 10_000)


def compare_methods(
    cases: Cases, splits: Sequence[Split]
) -> tuple[dict[str, list[Forecast]], list[str]]:
    """Each other method's answers on each fold, and notices of what was capped or left out."""
    forecasts, notices = {}, []
    n_training = [len(train) for train, _ in splits]
    for name, trial in _trials(cases, min(n_training)).items():
        own = map(partial(_capped, cases), splits) if name in _SLOW else splits
        try:
            forecasts[name] = [trial(Fold.of(cases, split)) for split in own]
        except RoughBayesError as error:
            notices.append(f"Left out: {name}. {error}")
    if max(n_training) > MOST_SLOW_ROWS:
        notices.append(
            f"To save time, these learn from only {MOST_SLOW_ROWS:,} rows of each fold: "
            f"{', '.join(name for name in _SLOW if name in forecasts)}."
        )
    return forecasts, notices


def _trials(cases: Cases, n_rows: int) -> dict[str, Trial]:
    from roughbayes.evaluation.peers import NUMBER_PEERS, PEERS, try_peer

    if cases.scheme.is_number:
        return {name: partial(try_peer, peer=peer) for name, peer in NUMBER_PEERS.items()}
    settings = cases.settings
    trials: dict[str, Trial] = {}
    for bayes in get_args(BayesMethod):
        if bayes != settings.bayes:
            trials[f"{bayes} Bayes"] = partial(try_predictor, bayes=bayes)
    own_rules = settings.rules or default_rules(n_rows)
    for rules in get_args(RuleMethod):
        if rules not in (own_rules, "none"):
            trials[f"{rules} rules"] = partial(try_rules, rules=rules)
    return trials | {name: partial(try_peer, peer=peer) for name, peer in PEERS.items()}


def try_predictor(fold: Fold, bayes: BayesMethod) -> Forecast:
    return try_ours(fold, bayes=bayes, rules="none")[0]


def try_rules(fold: Fold, rules: RuleMethod) -> Forecast:
    return try_ours(fold, bayes="naive", rules=rules)[1]


def _capped(cases: Cases, split: Split) -> Split:
    train, test = split
    random = np.random.default_rng(cases.settings.seed)
    return np.sort(random.permutation(train)[:MOST_SLOW_ROWS]), test
