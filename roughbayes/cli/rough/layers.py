"""`rank`: the rows in layers."""

from typing import TYPE_CHECKING

import click

from roughbayes.cli.data import Data
from roughbayes.cli.options import classifies_data, latex_format_option, output_option
from roughbayes.cli.rough import caveats
from roughbayes.cli.rough.study import Output, attributes_option, caution, joined, read_system

if TYPE_CHECKING:
    import pandas as pd

    from roughbayes.spec import Settings
    from roughbayes.system.system import OrderedSystem


@click.command()
@attributes_option
@click.option("--edges", is_flag=True, help="Print the edges of the Hasse diagram.")
@output_option
@latex_format_option
@classifies_data
def rank(
    data: Data,
    settings: Settings,
    attributes: list[str] | None,
    edges: bool,
    output: str | None,
    form: str | None,
) -> None:
    """Print the rows in layers, the non-dominated first.

    A row dominates another when it is as good on every attribute, and better on one. Every column
    counts, but for a decision that -d or the spec names, which is only shown.
    """
    import pandas as pd

    from roughbayes import rough

    out, has_decision = Output.checked(data, output, form), settings.decision is not None
    system = read_system(data, settings, None if has_decision else False)
    caution(caveats.on_order(system, attributes, is_ranking=True))
    if edges:
        graph = rough.hasse_diagram(system, attributes)
        tied = {node: joined(rows) for node, rows in graph.nodes(data="rows")}
        pairs = [(tied[ahead], tied[behind]) for ahead, behind in graph.edges]
        out.table(pd.DataFrame(pairs, columns=["ahead", "behind"]))
        return
    layers = rough.rank(system, attributes).to_numpy()
    shown = system.scheme.positions(attributes) + [-1] * has_decision
    frame = _as_compared(system).iloc[:, shown]
    frame.insert(0, "layer", layers, allow_duplicates=True)
    exactly = dict.fromkeys(frame.select_dtypes("float").columns, ".15g")
    out.table(frame.iloc[layers.argsort(kind="stable")], exactly)
    frontier = f"{(layers == 1).sum():,} of {len(layers):,}"
    out.conclude(f"Layers: {layers.max():,}. Rows that no other dominates: {frontier}.")


def _as_compared(system: OrderedSystem) -> pd.DataFrame:
    """Values where values are compared, and else the names of the classes."""
    import pandas as pd

    from roughbayes.rough.cones import compared_values

    frame = system.to_frame()
    for at, attribute in enumerate(system.attributes):
        if (values := compared_values(system, at)) is not None:
            column = attribute.column
            is_plain = column.kind == "numeric" and column.format.kind == "numeric"
            cells = pd.Series(values)
            frame[column.name] = values if is_plain else cells.map(column.show, "ignore").array
    return frame
