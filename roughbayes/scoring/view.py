"""An explanation in a notebook."""

from collections.abc import Sequence

import pandas as pd

from roughbayes.views.figures import amount, percent
from roughbayes.views.rendering import notebook_html

VIEWED_REASONS = 6
_VIEWED_REMARKS = 20


def explanation_html(
    decision: str, answer: object, terms: pd.DataFrame, remarks: Sequence[str]
) -> str:
    """`terms` is an explanation's frame, and `remarks` the lines that follow it in print."""
    is_number = "log_odds" not in terms
    so_far = terms["change"].cumsum()
    reasons = pd.DataFrame(
        {
            "term": terms["term"],
            "push": terms["change" if is_number else "log_odds"],
            "so_far": so_far,
            "support": [_support(row) for row in terms.to_dict("records")],
        }
    )
    return notebook_html(
        "explanation",
        [],
        decision=decision,
        is_number=is_number,
        answer=amount(answer) if isinstance(answer, float) and is_number else answer,
        certainty="" if is_number else percent(so_far.iloc[-1], 1),
        reasons=reasons.to_dict("records"),
        remarks=remarks[:_VIEWED_REMARKS],
    )


def _support(row: dict[str, int | None]) -> str:
    if pd.isna(row["rows"]):
        return ""
    if pd.isna(row.get("agree")):
        return f"{row['rows']:,} rows are like this"
    return f"{row['agree']:,} of {row['rows']:,} rows had this outcome"
