"""Every figure of the report, computed once. The sections only word and draw what is here."""

from dataclasses import dataclass

import numpy as np

from roughbayes.arrays import Floats
from roughbayes.evaluation import Evaluation, assess, is_training_table
from roughbayes.evaluation.verdict import Findings, findings
from roughbayes.evaluation.view import commonest
from roughbayes.model import Model
from roughbayes.reading.source import Source
from roughbayes.report.associations import GapLine, UnseenCases, gap_lines, unseen_cases
from roughbayes.report.certainty import Certainty, certainty
from roughbayes.report.groups import Groups, groups
from roughbayes.report.pairs import Pair, strongest_pairs
from roughbayes.report.profiles import AttributeProfile, Contrast, contrasts, profiles
from roughbayes.report.rules import MOST_RULES, leading_rules
from roughbayes.report.shown_effects import Effect, effects
from roughbayes.report.table_counts import count_table, take_sample
from roughbayes.rules.view import RuleLine, RuleListing, rule_listing
from roughbayes.system.system import Scheme
from roughbayes.views.colours import MOST_COLOURS

_MOST_DRIVERS = 4
_LEAST_DRIVING_SHARE = 0.02


@dataclass(frozen=True, eq=False)
class Summary:
    n_rows: int
    """The table's rows that have a decision."""
    n_sampled: int
    totals: Floats
    """The table's rows in each decision class."""
    usual: Floats
    """The same as shares; or, alone, the number's mean."""
    commonest: tuple[str, float]
    evaluation: Evaluation
    found: Findings
    is_training_table: bool
    is_sound: bool
    """Whether the model was shown to beat a fixed guess."""
    is_dismissed: bool
    """Whether it found nothing. The page then claims no driver, effect or certainty."""
    profiles: list[AttributeProfile]
    drivers: list[AttributeProfile]
    contrasts: list[Contrast]
    effects: dict[int, Effect]
    pairs: list[Pair]
    rules: RuleListing
    leading_rules: list[RuleLine]
    groups: Groups | None
    gaps: list[GapLine]
    unseen: UnseenCases
    certainty: Certainty


def summarize(model: Model, source: Source, evaluation: Evaluation | None = None) -> Summary:
    scheme = model.scheme
    counted = count_table(scheme, source)
    sample, usual = take_sample(model, source, counted.n_rows), counted.means(scheme)
    if evaluation is None:
        evaluation = assess(model, source)
        is_trained_on = not evaluation.is_own_score
    else:
        is_trained_on = is_training_table(model, source)
    found = findings(evaluation)
    repeats = _repeats(evaluation)
    ranked, charted = profiles(model, counted, sample, repeats), _charted(scheme, counted.totals)
    apart = contrasts(ranked, charted, usual)
    # A model may fail because things have changed, though the table does have patterns.
    may_have_changed = bool(apart) and (evaluation.is_own_score or evaluation.later_leads)
    is_dismissed = found.verdict == "no better" and not may_have_changed
    drivers = [own for own in ranked[:_MOST_DRIVERS] if own.share >= _LEAST_DRIVING_SHARE]
    rules = rule_listing(model.rules, MOST_RULES)
    return Summary(
        counted.n_rows,
        len(sample),
        counted.totals,
        usual,
        commonest(scheme.decision.labels, counted.totals.tolist()),
        evaluation,
        found,
        is_training_table=is_trained_on,
        is_sound=found.verdict in ("better", "ranks"),
        is_dismissed=is_dismissed,
        profiles=ranked,
        drivers=[] if is_dismissed else drivers,
        contrasts=[] if is_dismissed else apart,
        effects={} if is_dismissed else effects(model.scorer, ranked, charted),
        pairs=[] if is_dismissed else strongest_pairs(model.scorer, sample),
        rules=rules,
        leading_rules=leading_rules(rules, scheme.target),
        groups=None if is_dismissed else groups(model, source, counted.totals),
        gaps=gap_lines(model, sample),
        unseen=unseen_cases(model, source),
        certainty=certainty(sample, source),
    )


def _repeats(evaluation: Evaluation) -> float:
    """How many counted rows are worth one independent row, given weights, subjects and copies."""
    scores = evaluation.predictor
    parts = scores.tenths if evaluation.is_number else scores.by_class
    return float(sum(own.rows for own in parts) / scores.n_cases)


def _charted(scheme: Scheme, totals: Floats) -> list[int]:
    """The decision classes that get charts: the target alone, or else the commonest."""
    if scheme.is_number or scheme.target is not None:
        return [0 if scheme.is_number else scheme.target or 0]
    return sorted(np.argsort(-totals, kind="stable")[:MOST_COLOURS].tolist())
