"""What a step has to tell the user, as a record that each view can word for itself."""

from collections.abc import Iterable
from typing import Any, Self


class Notice(str):
    """Its text is the library's wording. A view goes by `kind`, `columns` and `facts` instead."""

    kind: str
    columns: tuple[str, ...]
    facts: dict[str, Any]
    """Plain data, since notices go in the model file."""

    def __new__(
        cls, text: str, kind: str = "note", columns: Iterable[str] = (), **facts: Any
    ) -> Self:
        notice = super().__new__(cls, text)
        notice.kind, notice.columns, notice.facts = kind, tuple(columns), facts
        return notice
