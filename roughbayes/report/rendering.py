"""Templates, and the filters through which every figure and name reaches the page."""

import math
import re
from functools import cache
from importlib.resources import files
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

# Controls and direction overrides would reorder or hide the text around them.
_UNPRINTABLE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")
_LONGEST_BRIEF_NAME = 24
_MOST_LOG_ODDS = math.log(10_000)


def render(template: str, **context: Any) -> str:
    html = _environment().get_template(template).render(context)
    return printable(re.sub(r"\n\s+", "\n", html))


def printable(text: str) -> str:
    return _UNPRINTABLE.sub("\ufffd", text)


def asset(*names: str) -> Markup:
    """Files of `static/`, joined, less their indentation."""
    folder = files(__package__) / "static"
    text = "".join((folder / name).read_text("utf-8") for name in names)
    return Markup(re.sub(r"\n\s+", "\n", text))


def breakable(name: str) -> Markup:
    """A name that may wrap after an underscore, and so need not wrap within a word."""
    return Markup("<wbr>").join(re.split("(?<=_)(?=[^_])", name) if len(name) > 12 else [name])


def brief(name: str, instead: str) -> str:
    """A name to use in a sentence, unless it is so long that it would swamp it."""
    return name if len(name) <= _LONGEST_BRIEF_NAME else instead


def steady(value: float) -> float:
    """Without the last bits, which differ between machines and would tip a rounding or a sort."""
    return round(float(value), 9) + 0.0


def fixed(value: float, digits: int = 1) -> str:
    return f"{round(steady(value), digits) + 0.0:,.{digits}f}".replace("-", "−")


def percent(share: float, digits: int = 0) -> str:
    """Never 0% or 100% unless that is exact."""
    share, step = steady(share), 10.0**-digits
    if 0 < 100 * share < step / 2:
        return f"<{fixed(step, digits)}%"
    if 100 - step / 2 <= 100 * share < 100:
        return f">{fixed(100 - step, digits)}%"
    return f"{fixed(100 * share, digits)}%"


def count(number: float, noun: str = "", plural: str = "") -> str:
    whole = round(steady(number))
    if not noun:
        return f"{whole:,}"
    return f"{whole:,} {noun if whole == 1 else plural or noun + 's'}"


def factor(log_odds: float) -> str:
    """What the odds are multiplied by, to two figures."""
    size = float(f"{math.exp(max(min(log_odds, _MOST_LOG_ODDS), -_MOST_LOG_ODDS)):.2g}")
    beyond = "" if abs(log_odds) <= _MOST_LOG_ODDS else " or less" if log_odds < 0 else " or more"
    return f"×{size:,.7f}".rstrip("0").rstrip(".") + beyond


def coordinate(value: float) -> str:
    return f"{round(steady(value), 1) + 0.0:g}"


def css_share(share: float) -> str:
    return f"{coordinate(100 * share)}%"


@cache
def _environment() -> Environment:
    environment = Environment(
        loader=PackageLoader("roughbayes.report"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    filters = (breakable, brief, fixed, percent, count, factor, coordinate, css_share)
    environment.filters.update({function.__name__: function for function in filters})
    return environment
