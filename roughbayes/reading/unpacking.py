"""Where a table's bytes are: in a file, a pipe or a zip archive, and compressed or not."""

import io
import zipfile
from collections.abc import Callable, Iterator
from compression import bz2, gzip, lzma, zlib, zstd
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import IO, Any

from roughbayes.errors import LimitError, TableError

MAX_PACKING_RATIO = 500
FREE_UNPACKED_BYTES = 2**28
"""A compressed file may unpack to so many times its size, or else to so many bytes."""

_UNPACKERS: dict[tuple[bytes, ...], Callable[[Any], Any]] = {
    (b"\x1f\x8b",): gzip.open,
    tuple(b"BZh%d1AY&SY" % level for level in range(1, 10)): bz2.open,
    (b"\xfd7zXZ\0",): lzma.open,
    (b"\x28\xb5\x2f\xfd",): zstd.open,
}
# zipfile raises a RuntimeError for a password, and for a method of compression that it lacks.
_DAMAGE = (
    OSError,
    EOFError,
    zlib.error,
    lzma.LZMAError,
    zstd.ZstdError,
    zipfile.BadZipFile,
    RuntimeError,
)


@dataclass(frozen=True)
class Stored:
    """A file, or the bytes from a pipe, which can be read only once."""

    name: str
    place: Path | bytes
    size: int
    partition: tuple[tuple[str, str], ...] = ()
    """The columns and values that its folders give it, as in `year=2024/part-0.parquet`."""
    member: str | None = None
    """The table's name inside a zip archive."""

    @cached_property
    def is_packed(self) -> bool:
        with self._opened() as file:
            return self.member is not None or _unpacker(file) is not None

    def stream(self, size: int, start: int = 0) -> Iterator[bytes]:
        """The unpacked bytes, `size` at a time. Only a file that is not packed has a `start`."""
        most, n_read = max(FREE_UNPACKED_BYTES, MAX_PACKING_RATIO * self.size), 0
        with self._opened() as packed, ExitStack() as stack:
            unpack = _unpacker(packed)
            packed.seek(start)
            file = stack.enter_context(unpack(packed)) if unpack else packed
            while data := file.read(size):
                if (n_read := n_read + len(data)) > most:
                    raise LimitError(
                        f"{self.name} unpacks to over {MAX_PACKING_RATIO} times its size, "
                        "which is the limit. If it is a real table, unpack it first."
                    )
                yield data

    def read(self, size: int | None = None, start: int = 0) -> bytes:
        if size is None:
            return b"".join(self.stream(2**24))
        return next(self.stream(size, start), b"")

    def seekable(self) -> Path | io.BytesIO:
        """For a library that jumps about in the file."""
        if isinstance(self.place, Path) and not self.is_packed:
            return self.place
        return io.BytesIO(self.read())

    def members(self) -> dict[str, int]:
        """The files in a zip archive, with their unpacked sizes."""
        try:
            with zipfile.ZipFile(self.seekable()) as archive:
                return {member.filename: member.file_size for member in archive.infolist()}
        except (*_DAMAGE, UnicodeError) as error:
            raise cannot_read(self.name, error) from None

    @contextmanager
    def _opened(self) -> Iterator[IO[bytes]]:
        place = self.place
        try:
            with io.BytesIO(place) if isinstance(place, bytes) else place.open("rb") as file:
                if self.member is None:
                    yield file
                else:
                    with zipfile.ZipFile(file) as archive, archive.open(self.member) as member:
                        yield member
        except _DAMAGE as error:
            raise cannot_read(self.name, error) from None


def _unpacker(file: IO[bytes]) -> Callable[[Any], Any] | None:
    start = file.read(10)
    return next((unpack for marks, unpack in _UNPACKERS.items() if start.startswith(marks)), None)


def cannot_read(name: str, error: BaseException) -> TableError:
    reason = getattr(error, "strerror", None) or " ".join(str(error).split())[:200]
    return TableError(f"Cannot read {name}: {reason.rstrip('.')}.")


@contextmanager
def blaming(name: str) -> Iterator[None]:
    """Around a library that reads a binary format, where damage shows as any error at all."""
    try:
        yield
    except TableError, LimitError, MemoryError:
        raise
    except BaseException as error:
        if not isinstance(error, Exception) and type(error).__name__ != "PanicException":
            raise  # Rust's panics are no Exceptions, and nor is Ctrl-C
        raise cannot_read(name, error) from None
