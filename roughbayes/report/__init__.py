"""The HTML report and the notebook views: modules decide what is shown, templates how."""

from roughbayes.report.check_page import write_check_page
from roughbayes.report.notebook import notebook_view
from roughbayes.report.page import write_report

__all__ = ["notebook_view", "write_check_page", "write_report"]
