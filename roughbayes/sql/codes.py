"""The first stages of a query: from the table's cells to codes `c0`, `c1`, …"""

from roughbayes.classes.system import Scheme
from roughbayes.sql.dialects import ROW, Dialect, Stage


def code_stages(scheme: Scheme, sql: Dialect) -> list[Stage]:
    stage = {}
    for at, a in enumerate(scheme.attributes):
        cell = f"{ROW}.{sql.name(a.name)}"
        if a.column.is_measured:
            cases = [f"WHEN {cell} < {sql.cut(cut)} THEN {code}" for code, cut in enumerate(a.cuts)]
            last = a.n_classes - 1
        else:
            pairs = zip(a.column.levels, a.members, strict=True)
            cases = [f"WHEN {cell} = {sql.text(str(x))} THEN {code}" for x, code in pairs]
            last = a.unknown
        stage[f"c{at}"] = (
            f"CASE WHEN {cell} IS NULL THEN {a.n_classes} {' '.join(cases)} ELSE {last} END"
        )
    return [stage]
