"""The HTML report and the notebook views: modules decide what is shown, templates how."""

from roughbayes.report.notebook import notebook_view
from roughbayes.report.page import write_report

__all__ = ["notebook_view", "write_report"]
