"""Telling a file's format by its content, since a pipe has no name and names can be wrong."""

import re
from dataclasses import replace

from roughbayes.errors import TableError
from roughbayes.notices import Notice
from roughbayes.reading.arff import ARFF_START, open_arff
from roughbayes.reading.folders import table_in_archive
from roughbayes.reading.jsonrows import JSON_START, open_json
from roughbayes.reading.pieces import Flags, TableFile
from roughbayes.reading.separated import open_delimited
from roughbayes.reading.statistical import SPSS_START, STATA_START, open_spss, open_stata
from roughbayes.reading.text import Text, find_encoding, is_unicode
from roughbayes.reading.unpacking import Stored
from roughbayes.reading.workbook import is_workbook, open_workbook

_OTHER_FILES = {
    rb"(?s).{257}ustar|7z\xbc\xaf|Rar!\x1a": "an archive that must be unpacked first",
    rb"(?i)(\xef\xbb\xbf)?\s*<(!doctype|html|\?xml|table)\b": "a web page or XML. Save it as CSV",
    rb"ARROW1": "a Feather file. Save it as Parquet",
    rb"%PDF-": "a PDF, not a table",
    rb"SQLite format 3\0": "a database. Export the table as CSV",
    rb"version https://git-lfs": "only a Git LFS pointer. Fetch the file with git lfs pull",
}


def open_file(stored: Stored, flags: Flags) -> TableFile:
    start = stored.read(2**16)
    if start.startswith(b"PAR1") and b"\0" in start:
        from roughbayes.reading.rowgroups import open_parquet

        return open_parquet(stored, flags)
    if start.startswith(b"PK\x03\x04") and not is_workbook(members := stored.members()):
        if stored.is_packed:
            raise TableError(f"{stored.name} is an archive inside another. Unpack it first.")
        member, notices = table_in_archive(stored, members, flags.sheet)
        file = open_file(member, replace(flags, sheet=None) if flags.sheet in members else flags)
        return replace(file, notices=(*notices, *file.notices))
    if start.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
        return open_workbook(stored, flags)
    if STATA_START.match(start):
        return open_stata(stored)
    if SPSS_START.match(start):
        return open_spss(stored)
    for pattern, what in _OTHER_FILES.items():
        if re.match(pattern, start):
            raise TableError(f"{stored.name} is {what}.")
    return _open_text(stored, flags, start)


def _open_text(stored: Stored, flags: Flags, start: bytes) -> TableFile:
    encoding = flags.encoding or find_encoding(stored, flags.like.encoding if flags.like else None)
    text, head = Text(stored, encoding), start.decode(encoding, "replace").removeprefix("\ufeff")
    if JSON_START.match(head):
        file = open_json(text, flags)
    elif ARFF_START.search(head):
        file = open_arff(text)
    else:
        file = open_delimited(text, flags)
    if flags.encoding or is_unicode(encoding):
        return file
    guess = (
        f"The text is not UTF-8, and is read as {encoding}. If letters look wrong, give --encoding."
    )
    return replace(file, notices=(Notice(guess, "encoding", encoding=encoding), *file.notices))
