"""One offline HTML file, with its styles and its script inside it."""

import base64
import hashlib
from collections.abc import Sequence
from typing import Any

from roughbayes.views.rendering import asset, render, shared_style


def document(template: str, styles: Sequence[str], scripts: Sequence[str], /, **data: Any) -> str:
    """`template` extends `document.html`. `styles` and `scripts` name files in `static/`."""
    script = asset(__package__, *scripts)
    frame = {
        "style": shared_style() + asset(__package__, "page.css", *styles),
        "script": script,
        "script_hash": base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
    }
    return render(__package__, template, **frame, **data)
