"""Text and arrays of numbers, packed small for a page. `static/scorer.js` unpacks them."""

import base64
import json
import math
import zlib
from typing import Any

import numpy as np

from roughbayes.arrays import Array, Floats, Ints
from roughbayes.scoring.tables import whole_steps

_FINE_BITS = 40
_WORTH_COMPRESSING = 30_000  # below it bytes are only stored, which every zlib does alike


def pack(data: Any) -> dict[str, str]:
    """`data` is what JSON can hold, and arrays. Those are flattened, and kept to 12 digits.

    Each array becomes whole multiples of a power of two, and leaves a reference in the JSON.
    """
    wholes: list[Array] = []

    def refer(array: Array) -> dict[str, Any]:
        numbers = np.asarray(array, float).ravel()
        whole, unit = whole_steps(numbers) or _rounded_steps(numbers)
        wholes.append(whole)
        return {"$length": len(numbers), "unit": unit}

    text = json.dumps(data, separators=(",", ":"), default=refer, allow_nan=False)
    return {"model": _deflate(text.encode()), "numbers": _deflate(_byte_planes(wholes))}


def _rounded_steps(numbers: Floats) -> tuple[Ints, float]:
    unit = math.ldexp(1, max(math.frexp(abs(numbers).max())[1] - _FINE_BITS, -1000))
    return np.rint(numbers / unit).astype(np.int64), unit


def _byte_planes(wholes: list[Array]) -> bytes:
    """A width, then the low byte of every number, then the next byte. The sign is bit 0."""
    whole = np.concatenate([np.empty(0, np.int64), *wholes])
    folded = (2 * abs(whole) - (whole < 0)).astype("<u8")
    width = int(folded.max(initial=0)).bit_length() // 8 + 1
    return bytes([width]) + folded.view(np.uint8).reshape(-1, 8).T[:width].tobytes()


def _deflate(data: bytes) -> str:
    level = 6 if len(data) > _WORTH_COMPRESSING else 0
    return base64.b64encode(zlib.compress(data, level)).decode()
