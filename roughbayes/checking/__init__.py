"""Watching a model in use: drift in its columns, and its true score beside the promised one."""

from roughbayes.checking.results import Checked, Comparison
from roughbayes.checking.running import check
from roughbayes.checking.shifts import Shift

__all__ = ["Checked", "Comparison", "Shift", "check"]
