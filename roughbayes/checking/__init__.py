"""Watching a model in use: drift in its columns, and its true score beside the promised one."""

from roughbayes.checking.checked import Checked, Comparison
from roughbayes.checking.monitoring import check
from roughbayes.checking.shifts import Shift

__all__ = ["Checked", "Comparison", "Shift", "check"]
