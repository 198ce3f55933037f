"""`fit`: choose cuts, rules and terms on a bounded sample, then count them on every row."""

from collections.abc import Sequence
from contextlib import AbstractContextManager
from functools import cache, partial
from typing import Any

import numpy as np
import pandas as pd
from threadpoolctl import ThreadpoolController

from roughbayes.arrays import Floats
from roughbayes.bayes.cells import count_terms
from roughbayes.bayes.features import Features
from roughbayes.bayes.network import choose_arcs
from roughbayes.bayes.scorer import Band, Scorer
from roughbayes.bayes.selection import choose_terms
from roughbayes.bayes.terms import Term
from roughbayes.bayes.weighting import weigh
from roughbayes.errors import SpecError, suggest
from roughbayes.model import Model
from roughbayes.reading.frames import as_source
from roughbayes.rules.counting import count_rules
from roughbayes.rules.mining import mine_rules, rule_method, rule_notices
from roughbayes.rules.rule import Rule
from roughbayes.rules.ruleset import RuleSet
from roughbayes.spec import Settings, Spec, load_settings
from roughbayes.system.ordering import code_chunk, learn_classes
from roughbayes.system.system import Scheme


def fit(table: Any, decision: str | None = None, *, spec: Spec = None, **keywords: Any) -> Model:
    """Learn classes, rules and evidence. Any key of the spec may be a keyword, and overrides it."""
    settings = load_settings(spec, decision=decision, **keywords)
    source = as_source(table, settings.codes)
    sample = learn_classes(source, settings)
    scheme, notices = sample.scheme, list(sample.notices)

    rules = mine_rules(source, sample, settings)
    is_weighted = settings.bayes == "weighted"

    terms = [Term.on_levels("attribute", scheme, at) for at in range(len(scheme.attributes))]
    if is_weighted:
        features = Features(sample, settings.m)
        with _one_thread():
            choice = choose_terms(sample, features, rules)
        terms = list(dict.fromkeys(terms + choice.terms))
    elif settings.bayes == "augmented":
        terms += choose_arcs(sample)

    rule_counts, *counts = source.fold(partial(_count, scheme, rules, terms), _add)
    rule_set = RuleSet.counted(scheme, rules, rule_counts)
    notices += rule_notices(rule_set, sample, settings)
    filled_in = {"decision": scheme.decision.name, "rules": rule_method(sample, settings)}
    settings = settings.model_copy(update=filled_in)
    scorer = Scorer(
        scheme,
        tuple(terms),
        tuple(counts),
        rule_set.totals,
        _prior(scheme, rule_set.totals, settings),
        settings.m,
        importance=(1,) * len(scheme.attributes),
        bands=(Band(0, (1.0,) * len(terms), (0.0,) * sample.n_decisions),),
        virtual=None if sample.virtual is None else tuple(count_terms(terms, sample.virtual)),
    )
    if is_weighted:
        with _one_thread():
            scorer = weigh(scorer, choice, features)
    return Model(settings, rule_set, scorer, tuple(notices))


def _one_thread() -> AbstractContextManager[Any]:
    """More threads add up in another order, which would make the weights depend on the cores."""
    return _thread_pools().limit(limits=1, user_api="blas")


@cache
def _thread_pools() -> ThreadpoolController:
    return ThreadpoolController()  # it searches the loaded libraries, which is slow


def _count(
    scheme: Scheme, rules: Sequence[Rule], terms: Sequence[Term], chunk: pd.DataFrame
) -> list[Any]:
    system = code_chunk(scheme, chunk)
    return [count_rules(rules, system), *count_terms(terms, system)]


def _add(a: list[Any], b: list[Any]) -> list[Any]:
    return [x + y for x, y in zip(a, b, strict=True)]


def _prior(scheme: Scheme, totals: Floats, settings: Settings) -> Floats:
    labels = scheme.decision.labels
    if isinstance(settings.prior, str):
        shares = totals + 1 if settings.prior == "counted" else np.ones(len(totals))
        return shares / shares.sum()
    for name in settings.prior:
        if name not in labels:
            raise SpecError(f"prior: there is no decision class {name!r}. {suggest(name, labels)}")
    if missing := [name for name in labels if name not in settings.prior]:
        raise SpecError(f"prior: give every decision class a share; {missing[0]!r} has none.")
    shares = np.array([settings.prior[name] for name in labels])
    return shares / shares.sum()
