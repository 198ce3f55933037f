"""How a figure is written. Every number reaches a page through one of these filters."""

import math

_MOST_LOG_ODDS = math.log(10_000)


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


def rate(share: float) -> str:
    """A percentage, with a decimal where a whole number would say too little."""
    return percent(share, int(0 < share < 0.0995 or 0.99 < share < 1))


def amount(value: float, figures: int = 3) -> str:
    """A number in the user's own units, to a few significant figures and never past its units."""
    if value and not 1e-5 <= abs(value) < 1e15:
        return f"{value:.{figures}g}".replace("-", "−")
    digits = max(figures - 1 - math.floor(math.log10(abs(value) or 1)), 0)
    text = f"{float(f'{value:.12g}'):,.{digits}f}".replace("-", "−")
    return text.rstrip("0").rstrip(".") if digits else text


def signed(value: float) -> str:
    return "+" * (value > 0) + amount(value)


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


FILTERS = (fixed, percent, rate, amount, signed, count, factor, coordinate, css_share)
