"""Writing a file so that a failure, or a kill, leaves the old one whole."""

import os
import secrets
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from roughbayes.errors import OutputError

type FilePath = str | os.PathLike[str]


@dataclass(frozen=True)
class Files:
    """Several paths that are one table, as a shell gives the matches of a pattern."""

    paths: tuple[str, ...]

    def __fspath__(self) -> str:
        """The first names the table."""
        return self.paths[0]


@contextmanager
def replacing(path: FilePath) -> Iterator[Path]:
    """A temporary path to write to. It takes the place of `path` only if all goes well."""
    try:
        if os.path.exists(path) and not os.path.isfile(path):
            yield Path(path)  # a pipe or a device has nothing to keep, and must not be replaced
            return
        target = Path(os.path.realpath(path))
        draft = _draft_of(target)
        try:
            draft.touch(exist_ok=False)
            if target.exists():
                shutil.copymode(target, draft)
            yield draft
            with draft.open("rb+") as written:
                os.fsync(written.fileno())
            draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)
    except BrokenPipeError:
        raise
    except OSError as error:
        raise OutputError(f"Cannot write {path}: {error.strerror or error}.") from None


@contextmanager
def draft_folder(beside: FilePath) -> Iterator[Path]:
    """A new hidden folder, which is removed in the end unless it has been given its name."""
    draft = _draft_of(Path(os.path.realpath(beside)))
    try:
        draft.mkdir()
        yield draft
    except OSError as error:
        raise OutputError(f"Cannot write {beside}: {error.strerror or error}.") from None
    finally:
        if draft.exists():  # under another name, so that no worker can still add to it
            shutil.rmtree(draft.rename(_draft_of(draft)), ignore_errors=True)


def _draft_of(target: Path) -> Path:
    return target.with_name(f".{target.name[:100]}.{secrets.token_hex(4)}.tmp")


def write_text(path: FilePath, text: str) -> None:
    with replacing(path) as draft:
        draft.write_text(text, "utf-8", newline="\n")


def check_outputs(outputs: Iterable[FilePath | None], inputs: Iterable[FilePath | None]) -> None:
    """Refuse, before any work, an output that would replace an input or another output."""
    taken = {_identity(path): f"it is the input {path}" for path in inputs if path is not None}
    for path in outputs:
        if path is None:
            continue
        if path == "-":
            raise OutputError("Cannot write to '-'. Name a file, or leave the flag out.")
        if os.path.isdir(path or "."):
            raise OutputError(f"Cannot write {os.fspath(path)!r}: it is a folder.")
        if os.path.exists(path) and not os.path.isfile(path):
            continue
        if not os.path.isdir(os.path.dirname(os.path.realpath(path))):
            raise OutputError(f"Cannot write {path}: its folder does not exist.")
        if clash := taken.get(_identity(path)):
            raise OutputError(f"Cannot write {path}: {clash}. Choose another name.")
        taken[_identity(path)] = "another result goes there"


def check_new_folder(path: FilePath) -> None:
    """A folder of parts never replaces files, since they may not be an earlier result."""
    if os.path.exists(real := os.path.realpath(path)) and (
        os.path.isfile(real) or os.listdir(real)
    ):
        raise OutputError(f"Cannot write {path}: it must be a new or an empty folder.")


def _identity(path: FilePath) -> object:
    """The same for every name of a file: links of both kinds, and `-` for standard input."""
    try:
        status = os.stat(0 if path == "-" else path)
    except OSError:
        return os.path.normcase(os.path.realpath(path))
    return status.st_dev, status.st_ino
