"""The files of Stata and SPSS. A value that has a label is read as its label."""

import re
import warnings
from typing import Any

import pandas as pd
import pyarrow as pa

from roughbayes.errors import TableError
from roughbayes.reading.names import column_names
from roughbayes.reading.pieces import (
    FileFormat,
    Hints,
    Piece,
    TableFile,
    column_of,
    in_memory,
)
from roughbayes.reading.unpacking import Stored, blaming

STATA_START = re.compile(rb"<stata_dta>|[\x66-\x73][\x01\x02]\x01")
SPSS_START = re.compile(rb"\$FL[23]@\(#\)")


def open_stata(stored: Stored) -> TableFile:
    with blaming(f"{stored.name} as a Stata file"), warnings.catch_warnings():
        warnings.simplefilter("ignore", UnicodeWarning)  # that old files are in Latin-1
        warnings.filterwarnings("ignore", "Encountered %tC")  # it stays a count of milliseconds
        with pd.read_stata(stored.seekable(), convert_categoricals=False, iterator=True) as reader:
            frame, sets = reader.read(), reader.value_labels()
            # pandas applies labels only where no two values share one, and has no public way to
            # tell which set of labels a column uses.
            used = zip(frame, reader._lbllist, strict=True)
        return _labelled("stata", frame, {name: sets[own] for name, own in used if own in sets})


def open_spss(stored: Stored) -> TableFile:
    try:
        import pyreadstat
    except ImportError:
        raise TableError(
            f"{stored.name} is an SPSS file, which needs an extra: pip install pyreadstat."
        ) from None
    with blaming(f"{stored.name} as an SPSS file"):
        frame, about = pyreadstat.read_sav(stored.seekable())
        return _labelled("spss", frame, about.variable_value_labels)


def _labelled(form: FileFormat, frame: pd.DataFrame, labels: dict[str, Any]) -> TableFile:
    names, columns = column_names(list(frame)), []
    for name, cells in frame.items():
        if name in labels or cells.dtype.kind == "O":
            known, values = labels.get(name, {}), pa.array(cells, from_pandas=True).to_pylist()
            columns.append(column_of([None if v == "" else known.get(v, v) for v in values]))
        else:
            columns.append(pa.array(cells, from_pandas=True))
    piece = Piece(dict(zip(names, columns, strict=True)))
    return TableFile(in_memory(piece), Hints(form, text=frozenset(names)))
