"""Files in, frames out."""

import sys
from collections.abc import Collection
from typing import Any, Literal

import pandas as pd

from roughbayes.errors import TableError
from roughbayes.files import FilePath


def read_table(
    path: FilePath, *, text: Collection[str] | Literal[True] = (), **flags: Any
) -> pd.DataFrame:
    try:
        frame = pd.read_csv(
            sys.stdin.buffer if path == "-" else path,
            sep=flags.get("separator") or ",",
            dtype=str if text is True else dict.fromkeys(text, str),
            keep_default_na=False,
            na_values=[] if text is True else ["", "?", "NA"],
            float_precision="round_trip",
        )
    except (OSError, ValueError) as error:
        raise TableError(f"Cannot read {path}: {error}") from None
    frame.attrs["notices"] = ()
    return frame
