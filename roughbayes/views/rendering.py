"""Templates in, HTML out. Users' text is escaped on the way."""

import re
from collections.abc import Sequence
from functools import cache
from importlib.resources import files
from typing import TYPE_CHECKING, Any

from markupsafe import Markup

from roughbayes.views.figures import FILTERS

if TYPE_CHECKING:
    from jinja2 import Environment

# Controls and direction overrides would reorder or hide the text around them.
_UNPRINTABLE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")
_LONGEST_BRIEF_NAME = 24


def render(package: str, template: str, /, **data: Any) -> str:
    """A template of a package's `templates/`. It may include this package's own."""
    html = _environment(package).get_template(template).render(data)
    return printable(re.sub(r"\n\s+", "\n", html).strip() + "\n")


def notebook_html(view: str, colours: Sequence[str], /, **data: Any) -> str:
    """A fragment with no script, whose styles reach nothing outside it."""
    frame = {"view": view, "colours": colours, "style": shared_style()}
    return render(__package__, "notebook/frame.html", **frame, **data)


def shared_style() -> Markup:
    return asset(__package__, "shared.css", "charts.css")


def asset(package: str, *names: str) -> Markup:
    """Files of a package's `static/`, joined, less their indentation."""
    text = "".join((files(package) / "static" / name).read_text("utf-8") for name in names)
    return Markup(re.sub(r"\n\s+", "\n", text))


def printable(text: str) -> str:
    return _UNPRINTABLE.sub("\ufffd", text)


def breakable(name: str) -> Markup:
    """A name that may wrap after an underscore, and so need not wrap within a word."""
    return Markup("<wbr>").join(re.split("(?<=_)(?=[^_])", name) if len(name) > 12 else [name])


def brief(name: str, instead: str) -> str:
    """A name to use in a sentence, unless it is so long that it would swamp it."""
    return name if len(name) <= _LONGEST_BRIEF_NAME else instead


def clipped(label: str, length: int) -> str:
    """Cut in the middle, since long labels tend to begin alike and to differ at the end."""
    start = (length - 1) // 3
    return label if len(label) <= length else f"{label[:start]}…{label[start + 1 - length :]}"


@cache
def _environment(package: str) -> Environment:
    from jinja2 import ChoiceLoader, Environment, PackageLoader, StrictUndefined

    environment = Environment(
        loader=ChoiceLoader([PackageLoader(package), PackageLoader(__package__)]),
        autoescape=True,
        undefined=StrictUndefined,
    )
    environment.filters.update({own.__name__: own for own in (breakable, brief, clipped, *FILTERS)})
    return environment
