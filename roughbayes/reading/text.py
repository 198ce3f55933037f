"""A file's bytes as text, in blocks that end where a row ends."""

import codecs
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import chain, islice, pairwise

import chardet
from chardet.registry import lookup_encoding

from roughbayes.errors import LimitError, TableError
from roughbayes.reading.pieces import Job, Part, Piece
from roughbayes.reading.unpacking import Stored

HEAD_BYTES = 2**20
BLOCK_BYTES = 2**24
MAX_LINE_BYTES = 2**26

_ENCODING_BLOCKS = 64
_FIRST_WORDS = 4
_WORD = re.compile(rb"[^\r\n,;\t0-9]+")
_UNICODE = ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32")
# What spreadsheets save. With DOS code pages or cp1250 among them, € and £ pass for letters.
_CODE_PAGES = (
    *("cp1252", "cp1251", "cp1253", "cp1254", "cp1255", "cp1256"),
    *("cp932", "gb18030", "cp949", "big5"),
)

type Parse = Callable[[bytes, int, bool], Piece]
"""Takes a block, its offset, and whether it is the last."""


def find_encoding(stored: Stored, trained: str | None) -> str:
    """Chardet is shown what tells encodings apart: the distinct words that are not ASCII.

    The first few words come too, since a sign such as £ would by itself pass for a letter.
    A file to predict is in Unicode, or else in the code page of the file that was `trained` on.
    """
    blocks = islice(stored.stream(HEAD_BYTES), _ENCODING_BLOCKS)
    sample = next((b for b in blocks if not b.isascii() or b"\0" in b[:4]), b"")
    if b"\0" not in sample[:100]:  # or it has two bytes to a letter
        words = enumerate(dict.fromkeys(_WORD.findall(sample)))
        sample = b",".join(word for at, word in words if at < _FIRST_WORDS or not word.isascii())
    is_page = trained and lookup_encoding(trained) and not is_unicode(trained)
    candidates = [*_UNICODE, *([str(trained)] if is_page else _CODE_PAGES)]
    return str(chardet.detect(sample, include_encodings=candidates)["encoding"] or "utf-8")


def is_unicode(encoding: str) -> bool:
    return codecs.lookup(encoding).name.startswith(("utf", "ascii"))


@dataclass(frozen=True)
class Text:
    """A file's text as UTF-8 with no byte-order mark. Offsets count those bytes."""

    stored: Stored
    encoding: str
    separator: str | None = None
    """If there is one, a cell in quotes may hold line ends."""
    has_escapes: bool = False
    """Whether a quote within quotes has a backslash before it, as Spark and MySQL write it."""

    @cached_property
    def _is_direct(self) -> bool:
        """Whether any stretch of the text can be read straight from the file."""
        return codecs.lookup(self.encoding).name.startswith("utf-8") and not self.stored.is_packed

    @cached_property
    def _n_skipped(self) -> int:
        return 3 * (self.stored.read(3) == codecs.BOM_UTF8)

    @property
    def size(self) -> int:
        """Roughly."""
        return self.stored.size * (8 if self.stored.is_packed else 1)

    def head(self) -> str:
        return self.decode(next(self.blocks(HEAD_BYTES)))

    def whole(self) -> str:
        return self.decode(b"".join(self._reads(BLOCK_BYTES, 0)))

    def decode(self, block: bytes, offset: int = 0) -> str:
        try:
            return block.decode()
        except UnicodeDecodeError as error:
            raise self._undecodable(f"{self.where(offset + error.start)},") from None

    def where(self, offset: int, lines_on: int = 0) -> str:
        """The file and the line, for a message."""
        for block in self.blocks(BLOCK_BYTES):
            lines_on += count_line_ends(block[:offset])
            if (offset := offset - len(block)) <= 0:
                break
        return f"{self.stored.name}, line {lines_on + 1}"

    def parts(self, parse: Parse, start: int = 0) -> list[Part]:
        """The text from `start` on: a part for each block, if the file can be entered anywhere."""
        if not self._is_direct or self.stored.size <= BLOCK_BYTES:
            return [partial(self._jobs, parse, start)]
        offsets = [start, start]
        for block in self.blocks(min(HEAD_BYTES, BLOCK_BYTES), start):  # these stay in the cache
            size = offsets[-1] - offsets[-2]
            if size and size + len(block) > BLOCK_BYTES:
                offsets.append(offsets[-1])
            offsets[-1] += len(block)
        jobs = (
            partial(self._parse_at, parse, *at, at[1] == offsets[-1]) for at in pairwise(offsets)
        )
        return [partial(list, [job]) for job in jobs]

    def blocks(self, size: int, start: int = 0) -> Iterator[bytes]:
        """Runs of whole rows, of about `size` bytes. The last is long enough to hold any footer."""
        block = b""
        for more in self._reads(size, start):
            bare = (
                block.replace(b"\\\\", b"__").replace(b'\\"', b"__") if self.has_escapes else block
            )
            if len(more) > size // 8 and (end := self.last_row_end(bare)):
                yield block[:end]
                block = block[end:]
            if len(block) > MAX_LINE_BYTES:
                raise LimitError(
                    f"{self.stored.name} has a line over the limit, {MAX_LINE_BYTES >> 20} MiB, "
                    "or a quote that is not closed."
                )
            block += more
        yield block

    def last_row_end(self, block: bytes) -> int:
        """Just past the last line end outside quotes, or 0. The block starts where a row does."""
        end: int | None = len(block) - 1  # a last \r may be half of a line end
        while end is not None:
            found = block.rfind(b"\n", 0, end + 1) + 1 or block.rfind(b"\r", 0, max(end, 0)) + 1
            end = self.open_quote(block, found)
        return found

    def open_quote(self, block: bytes, end: int) -> int | None:
        """Where the quoted cell starts that is still open at `end`, if there is one.

        An even run of quotes changes nothing. An odd run that could start a cell opens one, or
        closes the open one. After any other odd run no cell is open, so the search stops there.
        """
        if self.separator is None:
            return None
        marks, odd_runs = f"{self.separator}\r\n".encode(), []
        while (last := block.rfind(b'"', 0, end)) >= 0:
            end = last
            while end and block[end - 1] == block[last]:
                end -= 1
            if (last - end) % 2 == 0:
                before = block[max(0, end - 64) : end].rstrip(b"" if b" " in marks else b" ")
                if before[-1:] not in marks:
                    break
                odd_runs.append(end)
        return odd_runs[0] if len(odd_runs) % 2 else None

    def _reads(self, size: int, start: int) -> Iterator[bytes]:
        if self._is_direct:
            yield from self.stored.stream(size, self._n_skipped + start)
            return
        try:
            reads = codecs.iterdecode(self.stored.stream(size), self.encoding)
            for text in chain([next(reads, "").removeprefix("\ufeff")], reads):
                data = text.encode()
                yield data[start:]
                start = max(0, start - len(data))
        except UnicodeError:
            raise self._undecodable(self.stored.name) from None

    def _jobs(self, parse: Parse, offset: int) -> Iterator[Job]:
        for block, following in pairwise(chain(self.blocks(BLOCK_BYTES, offset), [None])):
            assert block is not None
            yield partial(parse, block, offset, following is None)
            offset += len(block)

    def _parse_at(self, parse: Parse, start: int, end: int, is_last: bool) -> Piece:
        return parse(self.stored.read(end - start, self._n_skipped + start), start, is_last)

    def _undecodable(self, what: str) -> TableError:
        return TableError(f"{what} is not {self.encoding} text. Name its encoding with --encoding.")


def count_line_ends(block: bytes) -> int:
    return block.count(b"\n") or block.count(b"\r")
