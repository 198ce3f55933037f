"""What every version of the model file has: a name, a version, a checksum and a size limit."""

import hashlib
import json
from typing import Any

from roughbayes.errors import LimitError, ModelFileError
from roughbayes.files import FilePath, write_text

FORMAT = "roughbayes model"
VERSION = 2
MOST_MODEL_BYTES = 128 * 2**20

_BODY_START, _END = ',\n"model": ', "}\n"


def write_body(path: FilePath, body: Any) -> None:
    """Write a model that is given as plain data. The old file stays whole until the new one is."""
    text = _compact_json(body)
    head = f'"format": "{FORMAT}", "version": {VERSION}, "checksum": "{_checksum(text)}"'
    document = f"{{{head}{_BODY_START}{text.decode()}{_END}"
    _check_size(path, len(document.encode()))
    write_text(path, document)


def _compact_json(value: Any) -> bytes:
    return json.dumps(value, ensure_ascii=False, separators=(",", ":")).encode()


def _checksum(body: bytes) -> str:
    return hashlib.sha256(body).hexdigest()


def _check_size(path: FilePath, n_bytes: int) -> None:
    if n_bytes > MOST_MODEL_BYTES:
        raise LimitError(f"{path} is past the {MOST_MODEL_BYTES >> 20} MiB limit of a model file.")


def read_body(path: FilePath) -> tuple[int, Any]:
    """The version, and the model as plain data. A change of spacing or line ends does no harm."""
    try:
        with open(path, "rb") as file:
            content = file.read(MOST_MODEL_BYTES + 1)
    except OSError as error:
        raise ModelFileError(f"Cannot read {path}: {error.strerror}.") from None
    _check_size(path, len(content))
    not_a_model = f"{path} is not a model file, or is cut short. `roughbayes mine -o` writes one."
    try:
        document = json.loads(content)
        kind, version = document["format"], document["version"]
        checksum, body = document.get("checksum"), document.get("model")
        as_saved = content.partition(_BODY_START.encode())[2].removesuffix(_END.encode())
        is_intact = checksum == _checksum(as_saved) or checksum == _checksum(_compact_json(body))
    except ValueError, KeyError, TypeError, RecursionError:
        raise ModelFileError(not_a_model) from None
    if kind != FORMAT or type(version) is not int or version < 1:
        raise ModelFileError(not_a_model)
    if version > VERSION:
        raise ModelFileError(
            f"{path} is a model file of version {version}, and this roughbayes reads up to "
            f"version {VERSION}. Upgrade roughbayes."
        )
    if not is_intact:
        raise ModelFileError(
            f"{path} was edited or damaged after it was saved: its checksum does not match. "
            "Mine the model again."
        )
    return version, body
