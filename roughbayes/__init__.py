"""Readable rules and Bayesian predictions from a table."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from roughbayes.errors import RoughBayesError as RoughBayesError

if TYPE_CHECKING:
    from roughbayes import rough as rough
    from roughbayes.cards import load_scorecard as load_scorecard
    from roughbayes.cards import scorecard as scorecard
    from roughbayes.checking import check as check
    from roughbayes.columns.opening import open_table as open_table
    from roughbayes.columns.opening import read_table as read_table
    from roughbayes.evaluation import evaluate as evaluate
    from roughbayes.export.latex import to_latex as to_latex
    from roughbayes.filling import ask as ask
    from roughbayes.filling import fill as fill
    from roughbayes.fitting import fit as fit
    from roughbayes.gap_table import gaps as gaps
    from roughbayes.model import Model as Model
    from roughbayes.model import load as load
    from roughbayes.report import write_report as write_report
    from roughbayes.rules.subgroups import subgroups as subgroups
    from roughbayes.system.ordering import ordered_system as ordered_system

# Imported on first use, so that `roughbayes --help` does not wait for pandas.
_HOMES = {
    "Model": "model",
    "ask": "filling",
    "check": "checking",
    "evaluate": "evaluation",
    "fill": "filling",
    "fit": "fitting",
    "gaps": "gap_table",
    "load": "model",
    "load_scorecard": "cards",
    "open_table": "columns.opening",
    "ordered_system": "system.ordering",
    "read_table": "columns.opening",
    "scorecard": "cards",
    "subgroups": "rules.subgroups",
    "to_latex": "export.latex",
    "write_report": "report",
}
__all__ = ["RoughBayesError", "rough", *_HOMES]


def __getattr__(name: str) -> Any:
    if name == "rough":
        return import_module("roughbayes.rough")
    if name in _HOMES:
        return getattr(import_module(f"roughbayes.{_HOMES[name]}"), name)
    raise AttributeError(f"module 'roughbayes' has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
