"""A table that several workers write at once, as the parts of a folder."""

import shutil
from collections.abc import Iterator
from pathlib import Path

import pandas as pd

from roughbayes.writing import write_parquet

PART_FORMS = ("csv", "tsv", "jsonl", "parquet")
"""The forms whose parts can be joined into one file."""


def part_path(folder: Path, number: int, form: str) -> Path:
    return folder / f"part-{number:06}.{form}"


def join_parts(folder: Path, form: str, draft: Path) -> None:
    """Write the parts into a file that exists, so that one that was given up is not made anew."""
    parts = sorted(folder.iterdir())
    with draft.open("r+b") as file:
        if form == "parquet":
            from pyarrow.parquet import read_schema

            write_parquet(_row_groups(parts), file, read_schema(parts[0]).metadata)
            return
        for number, path in enumerate(parts):
            with path.open("rb") as part:
                if number and form != "jsonl":
                    header = part.readline()
                    while header.count(b'"') % 2:
                        header += part.readline()
                shutil.copyfileobj(part, file, 2**20)


def _row_groups(parts: list[Path]) -> Iterator[pd.DataFrame]:
    from pyarrow.parquet import ParquetFile

    for path in parts:
        with ParquetFile(path) as part:
            for group in range(part.num_row_groups):
                rows = part.read_row_group(group)
                yield rows.to_pandas(types_mapper=pd.ArrowDtype, ignore_metadata=True)
