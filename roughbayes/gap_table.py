"""`gaps`: the regions of a table that hold no row, though one would expect many."""

from dataclasses import dataclass
from itertools import starmap, zip_longest
from operator import add
from typing import Any

import numpy as np
import pandas as pd

from roughbayes.bayes.unseen.empty_regions import MOST_SEARCHED
from roughbayes.bayes.unseen.gap_search import USUAL_GAPS, GapSearch
from roughbayes.bayes.unseen.probing import GapForecast, forecast_gap, gap_sentence
from roughbayes.columns.opening import as_source
from roughbayes.errors import check_count
from roughbayes.fitting import fit_on_sample
from roughbayes.notices import Notice
from roughbayes.scoring.gaps import NO_GAPS, Gap
from roughbayes.spec import Settings, Spec, load_settings
from roughbayes.system.ordering import learn_classes
from roughbayes.system.rows import typed_numbers
from roughbayes.system.system import Scheme


def gaps(
    table: Any,
    decision: str | None = None,
    *,
    top: int = USUAL_GAPS,
    spec: Spec = None,
    **keywords: Any,
) -> pd.DataFrame:
    """The regions of two to four conditions that hold no row, and that chance does not explain.

    Each is as wide as it stays empty, and none of its conditions can be dropped. The frame has
    `where`, its `attributes`, and the `expected_rows` that its parts lead one to expect, the most
    first. `attrs["notices"]` says if there are none.

    Args:
        table: Any table that `fit` takes.
        decision: A column to predict in each gap. The frame then also has the `prediction`, its
            mean `probability` if it is a class, and the `low` and `high` between which that
            probability, or the number, varies over the gap.
        top: The most gaps to list.
        spec: A spec. Any of its keys may be a keyword too.

    >>> people = {"role": ["crew"] * 60 + ["guest"] * 60, "age": ["adult"] * 90 + ["child"] * 30}
    >>> gaps(people, group=False)[["where", "expected_rows"]].to_numpy().tolist()
    [['role is crew AND age is child', 15.0]]
    """
    return find_gaps(table, load_settings(spec, decision=decision, **keywords), top).to_frame()


@dataclass(frozen=True)
class FoundGaps:
    scheme: Scheme
    gaps: tuple[Gap, ...]
    forecasts: list[GapForecast] | None
    """None without a decision."""
    notices: list[str]

    def sentences(self) -> list[str]:
        return list(starmap(gap_sentence, zip_longest(self.gaps, self.forecasts or ())))

    def to_frame(self) -> pd.DataFrame:
        columns: dict[str, Any] = {
            "where": pd.Series(list(map(str, self.gaps)), dtype=str),
            "attributes": pd.Series([gap.attributes for gap in self.gaps], dtype=object),
            "expected_rows": np.array([gap.expected_rows for gap in self.gaps]),
        }
        if (found := self.forecasts) is not None:
            mean, low, high = np.reshape([(f.mean, f.low, f.high) for f in found], (-1, 3)).T
            if self.scheme.is_number:
                ends = (typed_numbers(self.scheme.decision.column, x) for x in (mean, low, high))
                columns["prediction"], low, high = ends
            else:
                columns["prediction"] = self.scheme.outcomes.take([f.outcome for f in found])
                columns["probability"] = mean
            columns |= {"low": low, "high": high}
        frame = pd.DataFrame(columns)
        frame.attrs["notices"] = self.notices + [Notice(NO_GAPS, "no gaps")] * (not self.gaps)
        return frame


def find_gaps(table: Any, settings: Settings, top: int = USUAL_GAPS) -> FoundGaps:
    check_count("top", top)
    source = as_source(table, settings)
    has_decision = settings.decision is not None
    sample = learn_classes(source, settings, has_decision=has_decision, for_model=has_decision)
    # More are found than listed, since widening may change their order.
    search = GapSearch(sample, max(top, USUAL_GAPS), is_thorough=True)
    found = search.gaps(source.fold(search.check, add))[:top]
    forecasts, notices = None, list(sample.notices)
    if has_decision:
        no_rules = settings.model_copy(update={"rules": "none"})
        model = fit_on_sample(source, sample, no_rules) if found else None
        forecasts = [forecast_gap(g, model.scorer, model.policy, sample) for g in found if model]
    if (n_attributes := len(sample.attributes)) > MOST_SEARCHED:
        text = (
            f"Of the {n_attributes:,} attributes, the {MOST_SEARCHED} that depend most on another "
            "were searched. To search others, ignore some."
        )
        notices.append(Notice(text, "too wide for gaps"))
    return FoundGaps(sample.scheme, found, forecasts, notices)
