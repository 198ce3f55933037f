"""`fit`: learn classes, rules and the predictor on a bounded sample, and count on every row."""

from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager
from dataclasses import replace
from functools import cache, partial
from operator import call
from typing import Any

import pandas as pd
from threadpoolctl import ThreadpoolController

from roughbayes.arrays import Floats
from roughbayes.bayes.naive import class_prior
from roughbayes.bayes.network import Arc, choose_arcs, count_arc, fit_network
from roughbayes.bayes.scorecard import fit_scorecard, scale_of
from roughbayes.bayes.unseen.gap_search import USUAL_GAPS, GapSearch, Intruders
from roughbayes.bayes.weighted import fit_weighted
from roughbayes.columns.opening import as_source
from roughbayes.measures.estimating import estimate
from roughbayes.measures.promise import Promise
from roughbayes.model import Model
from roughbayes.reading.source import Source, in_threads
from roughbayes.rules.counting import count_rules
from roughbayes.rules.mining import mine_rules, rule_method, rule_notices, scheme_of
from roughbayes.rules.rule import Rule
from roughbayes.rules.ruleset import RuleSet
from roughbayes.scoring.decisions import Policy
from roughbayes.scoring.gaps import Gap
from roughbayes.scoring.points import PointScale
from roughbayes.scoring.scorer import Scorer, count_attributes
from roughbayes.scoring.tables import Fitted
from roughbayes.spec import Settings, Spec, load_settings
from roughbayes.system.giveaways import find_giveaways, giveaway_notices
from roughbayes.system.ordering import code_chunk, learn_classes
from roughbayes.system.sample import SAMPLE_ROWS
from roughbayes.system.system import OrderedSystem, Scheme

_ROWS_FOR_CLASSES = 50_000  # the rest of a sample serves rules and curves
_ROWS_FOR_THREADS = 5000


def fit(table: Any, decision: str | None = None, *, spec: Spec = None, **keywords: Any) -> Model:
    """Learn the classes, the rules and the predictor of a table.

    Args:
        table: A DataFrame or the like, or the path of a file.
        decision: The column to predict. By default it is the last one.
        spec: Settings, as the path of a TOML file or as a dict.
        **keywords: Any key of the spec, which overrides it.

    >>> table = {"hours": [1, 2, 3, 7, 8, 9] * 3, "exam": (["fail"] * 3 + ["pass"] * 3) * 3}
    >>> fit(table, "exam").predict({"hours": 8.5}).item()
    'pass'
    """
    settings = load_settings(spec, decision=decision, **keywords)
    source = as_source(table, settings)
    most_rows = _ROWS_FOR_CLASSES if _only_counts(settings) else SAMPLE_ROWS
    sample = learn_classes(source, settings, for_model=True, most_rows=most_rows)
    return fit_on_sample(source, sample, settings)


def fit_on_sample(source: Source, sample: OrderedSystem, settings: Settings) -> Model:
    """The rest of a fit, once the classes have been learned for a model."""
    scheme, notices = sample.scheme, list(sample.notices)
    policy = Policy.of(scheme, settings)  # refuses a cut-off that cannot hold, before the work
    scale = scale_of(scheme, settings)
    notices += giveaway_notices(find_giveaways(sample), scheme.decision.name)

    is_weighted = settings.bayes == "weighted"
    jobs: list[Callable[[], Any]] = [partial(_describe, source, sample, settings)]
    jobs += [partial(_fit_weighted, sample, settings, policy, scale)] * is_weighted
    with one_thread():
        # Threads only slow the short steps of a small table.
        found = in_threads(call, jobs) if len(sample) >= _ROWS_FOR_THREADS else map(call, jobs)
        (rule_set, gaps, arcs, counts), *weighted = found
    rule_set = rule_set.following(policy.cut_off)
    notices += rule_notices(rule_set, sample, settings)
    n_attributes = len(scheme.attributes)
    if is_weighted:
        fitted, promise = weighted[0]
    else:
        seen = counts if sample.virtual is None else _add(counts, _tally(sample.virtual, arcs))
        by_arc = dict(zip(arcs, seen[n_attributes:], strict=True))
        prior = class_prior(scheme, rule_set.totals, settings)
        fitted, promise = fit_network(scheme, seen[:n_attributes], by_arc, prior, settings.m), None
    scorer = replace(Scorer.of(fitted, sample, counts[:n_attributes], rule_set.totals), scale=scale)
    filled_in = {"decision": scheme.decision.name, "rules": rule_method(sample, settings)}
    settings = settings.model_copy(update=filled_in)
    return Model(settings, rule_set, scorer, tuple(notices), gaps=gaps, promise=promise)


def _only_counts(settings: Settings) -> bool:
    return settings.rules == "none" and settings.bayes != "weighted"


def _describe(
    source: Source, sample: OrderedSystem, settings: Settings
) -> tuple[RuleSet, tuple[Gap, ...], list[Arc], list[Floats]]:
    """Rules, gaps and arcs are chosen on the sample. Then one pass counts all on every row."""
    scheme, rules = sample.scheme, mine_rules(source, sample, settings)
    arcs = choose_arcs(sample) if settings.bayes == "augmented" else []
    search = GapSearch(sample, top=0 if _only_counts(settings) else USUAL_GAPS)
    count = partial(_count, scheme, rules, arcs, search.check)
    rule_counts, intruders, *counts = source.fold(count, _add)
    rule_set = RuleSet.counted(scheme_of(rules, scheme), rules, rule_counts)
    return rule_set, search.gaps(intruders), arcs, counts


def _fit_weighted(
    sample: OrderedSystem, settings: Settings, policy: Policy, scale: PointScale | None
) -> tuple[Fitted, Promise | None]:
    prior = None
    if settings.prior != "counted":
        prior = class_prior(sample.scheme, sample.count()[0], settings)
    learn = fit_weighted if scale is None else partial(fit_scorecard, scale=scale)
    found = learn(sample, settings, prior=prior)
    return found.fitted, estimate(sample, found.rows, found.left_out, found.curves_left_out, policy)


def one_thread() -> AbstractContextManager[Any]:
    """More threads add up in another order, which would make the weights depend on the cores."""
    return _thread_pools().limit(limits=1, user_api="blas")


@cache
def _thread_pools() -> ThreadpoolController:
    return ThreadpoolController()  # it searches the loaded libraries, which is slow


def _count(
    scheme: Scheme,
    rules: Sequence[Rule],
    arcs: Sequence[Arc],
    check_gaps: Callable[[pd.DataFrame], Intruders],
    chunk: pd.DataFrame,
) -> list[Any]:
    system = code_chunk(scheme, chunk)
    own = scheme_of(rules, scheme)
    for_rules = system if own is scheme else code_chunk(own, chunk)
    return [count_rules(rules, for_rules), check_gaps(chunk), *_tally(system, arcs)]


def _tally(system: OrderedSystem, arcs: Sequence[Arc]) -> list[Floats]:
    return [*count_attributes(system), *(count_arc(system, arc) for arc in arcs)]


def _add(a: list[Any], b: list[Any]) -> list[Any]:
    return [x + y for x, y in zip(a, b, strict=True)]
