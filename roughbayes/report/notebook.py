"""Views for notebooks: parts of the report, with no script, and a bounded size."""

from typing import Any

from roughbayes.bayes.explanation import Explanation
from roughbayes.evaluation import Evaluation
from roughbayes.model import Model
from roughbayes.report.attributes import level_range, profiles
from roughbayes.report.colours import palette
from roughbayes.report.findings import findings
from roughbayes.report.quality import quality
from roughbayes.report.rendering import asset, render
from roughbayes.report.rules import shown_rules
from roughbayes.rules.ruleset import RuleSet
from roughbayes.system.attribute import Attribute
from roughbayes.system.system import OrderedSystem

MOST_VIEWED_ROWS = 20
MOST_VIEWED_COLUMNS = 30
_VIEWED_REASONS = 6


def notebook_view(obj: Model | RuleSet | OrderedSystem | Explanation | Evaluation) -> str:
    """A fragment of HTML whose styles reach nothing outside it."""
    match obj:
        case Model():
            rules = shown_rules(obj.rules, MOST_VIEWED_ROWS // 2)
            parts = {"rules": obj.rules, "shown_rules": rules, "profiles": profiles(obj.scorer)}
            return _view("model", obj.scheme.decision, model=obj, **parts)
        case RuleSet():
            rules = shown_rules(obj, MOST_VIEWED_ROWS)
            return _view("rules", obj.scheme.decision, rules=obj, shown_rules=rules)
        case OrderedSystem():
            head, width = obj.take(slice(MOST_VIEWED_ROWS)), MOST_VIEWED_COLUMNS
            return _view("system", obj.scheme.decision, system=head, n_rows=len(obj), width=width)
        case Explanation():
            reasons = obj.to_frame(_VIEWED_REASONS).to_dict("records")
            return _view("explanation", obj.scheme.decision, explanation=obj, reasons=reasons)
        case Evaluation():
            figures = {"found": findings(obj), "quality": quality(obj.predictor)}
            colours = palette(len(obj.classes))
            return _framed("evaluation", colours, evaluation=obj, n_rows=obj.n_rows, **figures)
    raise TypeError(f"There is no notebook view of a {type(obj).__name__}.")


def _view(name: str, decision: Attribute, **context: Any) -> str:
    colours = palette(decision.n_classes, decision.is_ordered)
    return _framed(name, colours, decision=decision, level_range=level_range, **context)


def _framed(name: str, colours: list[str], **context: Any) -> str:
    style = asset("shared.css", "charts.css")
    return render("notebook/frame.html", view=name, colours=colours, style=style, **context)
