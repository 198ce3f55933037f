"""The notes on the data: what reading, fitting and testing had to say."""

from roughbayes.evaluation import Evaluation
from roughbayes.model import Model
from roughbayes.tables.names import listed


def notes(model: Model, evaluation: Evaluation) -> list[str]:
    notices = [*model.notices, *evaluation.notices]
    said = "".join(notices)
    if unsaid := {name: why for name, why in model.scheme.set_aside if repr(name) not in said}:
        notices.append(f"Not used: {listed(unsaid)}.")
    return list(dict.fromkeys(notices))
