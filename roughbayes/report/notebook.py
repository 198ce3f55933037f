"""The notebook view of any result, as text."""

from roughbayes.evaluation import Evaluation
from roughbayes.model import Model
from roughbayes.rules.ruleset import RuleSet
from roughbayes.rules.view import rules_html
from roughbayes.scoring.explanation import Explanation
from roughbayes.system.system import OrderedSystem


def notebook_view(obj: Model | RuleSet | OrderedSystem | Explanation | Evaluation) -> str:
    """What a notebook shows for a result: HTML with no script, whose styles stay inside it.

    >>> import roughbayes as rb
    >>> model = rb.fit({"size": [1, 2, 8, 9], "sold": ["no", "no", "yes", "yes"]}, "sold")
    >>> "2 rules for sold" in notebook_view(model.rules)
    True
    """
    if not isinstance(obj, Model | RuleSet | OrderedSystem | Explanation | Evaluation):
        raise TypeError(f"There is no notebook view of a {type(obj).__name__}.")
    return rules_html(obj) if isinstance(obj, RuleSet) else obj._repr_html_()
