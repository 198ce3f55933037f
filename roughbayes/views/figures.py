"""How a figure is written. Every number reaches a page through one of these filters."""

import math
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Literal

_MOST_LOG_ODDS = math.log(10_000)
_DAY = 86_400
_TIME_UNITS = ((_DAY, "days"), (3600, "hours"), (60, "minutes"), (1, "seconds"))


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


def likelihood(probability: float) -> str:
    """A predicted probability, which is never certain."""
    return percent(min(max(probability, 1e-6), 1 - 1e-6), 1)


def rate(share: float) -> str:
    """A percentage, with a decimal where a whole number would say too little."""
    return percent(share, int(0 < share < 0.0995 or 0.99 < share < 1))


def auc(area: float) -> str:
    """Never 1.00 unless that is exact."""
    return ">0.99" if 0.995 <= steady(area) < 1 else fixed(area, 2)


def amount(value: float, scale: float = math.inf) -> str:
    """To three figures of itself, or of `scale` if that is smaller. Whole digits are all kept."""
    if value and not 1e-5 <= abs(value) < 1e15:
        return f"{value:.3g}".replace("-", "−")
    digits = max(2 - math.floor(math.log10(min(abs(value) or 1, scale or 1))), 0)
    text = f"{float(f'{value:.12g}'):,.{digits}f}".replace("-", "−")
    return text.rstrip("0").rstrip(".") if digits else text


def signed(value: float) -> str:
    return "+" * int(value > 0) + amount(value)


@dataclass(frozen=True)
class Units:
    """How a column's numbers are written for a reader. Dates and times are held as seconds."""

    kind: Literal["number", "percent", "date", "clock"] = "number"
    span: float = math.inf
    """From its least value to its greatest."""
    before: str = ""
    after: str = ""

    def show(self, value: float) -> str:
        if self.kind == "date" and abs(value) < 6e10:
            moment = datetime(1970, 1, 1) + timedelta(seconds=round(value))
            return moment.isoformat(" ", "minutes")[: 10 if self.span > 20 * _DAY else None]
        if self.kind == "clock":
            minutes, seconds = divmod(round(abs(value)), 60)
            end = f":{seconds:02}" * (self.span < 3600)
            return f"{'−' * int(value < 0)}{minutes // 60}:{minutes % 60:02}{end}"
        return self._written(value, self.span)

    def size(self, difference: float) -> str:
        """A distance between two values."""
        if self.kind in ("number", "percent"):
            return self._written(difference, math.inf).replace("%", " points")
        unit, name = next(
            own for own in _TIME_UNITS if abs(difference) >= 2 * own[0] or own[0] == 1
        )
        return f"{amount(difference / unit)} {name}"

    def change(self, difference: float) -> str:
        return "+" * int(difference > 0) + self.size(difference)

    def _written(self, value: float, scale: float) -> str:
        times = 100 if self.kind == "percent" else 1
        digits = amount(abs(value) * times, scale * times)
        return f"{'−' * int(value < 0)}{self.before}{digits}{self.after}"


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


FILTERS = (fixed, percent, rate, auc, amount, signed, count, factor, coordinate, css_share)
