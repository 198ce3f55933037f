"""The `Placer` as stages of a query: from the table's cells to places `p0`, `p1`, …"""

from roughbayes.export.sql.codes import cell_stages
from roughbayes.export.sql.dialect import Dialect, Stage, add_up
from roughbayes.scoring.scorer import Scorer
from roughbayes.scoring.tables import Ruler


def place_stages(scorer: Scorer, sql: Dialect) -> list[Stage]:
    """A place is NULL where a cell cannot be read. `d0`, `d1`, … are as `Ruler.beyond`."""
    rulers, omissions = scorer.fitted.rulers, scorer.omissions
    stages = cell_stages(omissions.scheme.attributes, sql)
    places: Stage = {}
    for at, ruler in enumerate(rulers):
        name = f"raw{at}" if at in omissions.filled or at in omissions.tolerated else f"p{at}"
        places[name] = f"c{at}"
        if ruler.n_steps:
            step = sql.cuts_reached(f"v{at}", ruler.edges.tolist())
            places[name] = sql.first(step, f"{ruler.n_steps} + c{at}")
    beyond = {f"d{at}": _beyond(at, ruler, sql) for at, ruler in enumerate(rulers) if ruler.n_steps}
    return [*stages, places, *_settled(scorer), beyond]


def _settled(scorer: Scorer) -> list[Stage]:
    """An omission has a place of its own until it has been counted."""
    filled, tolerated = scorer.omissions.filled, scorer.omissions.tolerated
    if not filled:
        return []
    blank = [ruler.n_steps + ruler.attribute.n_classes for ruler in scorer.fitted.rulers]
    count = add_up([f"CASE raw{at} WHEN {blank[at]} THEN 1 ELSE 0 END" for at in filled])
    places = {f"p{at}": f"raw{at} - CAST(raw{at} > {blank[at]} AS INTEGER)" for at in filled}
    for at, most in tolerated.items():
        places[f"p{at}"] = f"raw{at} + CAST(raw{at} = {blank[at]} AND omitted > {most} AS INTEGER)"
    return [{"omitted": count}, places]


def _beyond(at: int, ruler: Ruler, sql: Dialect) -> str:
    low, high = map(sql.number, ruler.span)
    floor = sql.lookup(ruler.floors, f"p{at}")
    return f"CASE WHEN v{at} > {low} AND v{at} < {high} THEN v{at} - {floor} ELSE 0 END"
