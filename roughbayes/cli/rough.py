"""`approximate`, `reducts` and `rank`: the rough-set toolkit."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import click

from roughbayes.cli.caveats import on_grouping, on_lone_rows, on_order
from roughbayes.cli.data import Data
from roughbayes.cli.options import classifies_data, format_option, parse_names, parse_numbers
from roughbayes.cli.printing import print_chunks, print_table
from roughbayes.cli.terminal import notify, say

if TYPE_CHECKING:
    import pandas as pd

    from roughbayes.choices import ReductDefinition as Definition
    from roughbayes.rough import RoughSet, Thresholds
    from roughbayes.spec import Settings
    from roughbayes.system.system import OrderedSystem

_COUNTS = ["rows", "lower", "upper", "boundary", "accept", "defer", "reject"]
_FORMATS = dict.fromkeys(_COUNTS, ",") | dict.fromkeys(
    ["accuracy", "dependency", "significance"], ".3f"
)

_attributes_option = click.option(
    "--attributes", metavar="A,B", callback=parse_names, help="Those to use. [default: all]"
)


@click.command()
@_attributes_option
@click.option("--rows", is_flag=True, help="Print each row's regions, not their sizes.")
@click.option("--beta", type=float, help="Variable precision: above 0.5, up to 1. [default: 1]")
@click.option(
    "--thresholds",
    metavar="ACCEPT,REJECT",
    callback=parse_numbers,
    help="Three-way regions, from two probabilities.",
)
@click.option(
    "--costs",
    metavar="FALSE_ACCEPT,FALSE_REJECT,DEFER",
    callback=parse_numbers,
    help="Three-way regions, from costs.",
)
@click.option("--dominance", is_flag=True, help='Approximate "at least" and "at most" unions.')
@click.option("--epsilon", type=float, help="The inconsistency that --dominance allows.")
@click.option("--violations", is_flag=True, help="Print the pairs that break monotonicity.")
@format_option
@classifies_data
def approximate(
    data: Data,
    settings: "Settings",
    attributes: list[str] | None,
    rows: bool,
    epsilon: float | None,
    form: str | None,
    **ways: Any,
) -> None:
    """Print how certainly the attributes fix each decision."""
    from roughbayes import rough

    given = [
        f"--{name}" for name, value in ways.items() if value is not None and value is not False
    ]
    if len(given) > 1:
        raise click.UsageError(f"Give {given[0]} or {given[1]}, not both.")
    if epsilon is not None and not ways["dominance"]:
        raise click.UsageError("--epsilon needs --dominance.")
    system = _read(data, settings, attributes)
    if ways["violations"]:
        pairs = rough.violations(system, attributes)
        notify(on_order(system, attributes))
        _print_rows(pairs, form)
        _conclude(
            f"Pairs whose row is as good as the other, yet decided worse: {len(pairs):,}.", form
        )
    elif ways["dominance"]:
        epsilon = settings.epsilon if epsilon is None else epsilon
        unions = rough.approximate_unions(system, attributes, epsilon)
        notify(on_order(system, attributes))
        _print_rows(_regions(system, unions.sets) if rows else unions.to_frame(), form)
        consistent = f"{len(unions.consistent):,} of {len(system):,} rows are consistent"
        _conclude(f"Quality {unions.quality:.3f}: {consistent}.", form)
    elif ways["thresholds"]:
        _print_three_way(system, rough.Thresholds(*ways["thresholds"]), attributes, rows, form)
    elif ways["costs"]:
        thresholds = rough.Thresholds.from_costs(*ways["costs"])
        _print_three_way(system, thresholds, attributes, rows, form)
    else:
        found = rough.approximate(system, attributes, 1 if ways["beta"] is None else ways["beta"])
        _print_rows(_regions(system, found.sets) if rows else found.to_frame(), form)
        positive = f"{len(found.positive):,} of {len(system):,} rows are in the positive region"
        _conclude(f"Dependency {found.dependency:.3f}: {positive}.", form)
        notify(on_lone_rows(found))


@click.command()
@click.option("--all", "list_all", is_flag=True, help="List every exact reduct.")
@click.option(
    "--definition",
    type=click.Choice(["positive", "discernibility"]),
    default="positive",
    help="What an exact reduct keeps. [default: the positive region]",
)
@click.option("--significance", is_flag=True, help="Print what each attribute adds to dependency.")
@format_option
@classifies_data
def reducts(
    data: Data,
    settings: "Settings",
    list_all: bool,
    definition: "Definition",
    significance: bool,
    form: str | None,
) -> None:
    """Print the few attributes that decide.

    First comes the noise-aware reduct: the attributes that beat chance. An exact reduct keeps all
    that the table's rows let one decide, noise included. The core is in every exact reduct.
    """
    import pandas as pd

    from roughbayes import rough

    if list_all and significance:
        raise click.UsageError("Give --all or --significance, not both.")
    system = _read(data, settings, None)
    whole = rough.approximate(system)
    if significance:
        print_table(rough.significance(system).to_frame(), form, _FORMATS)
    else:
        tested, core = rough.noise_aware_reduct(system), rough.core(system, definition)
        exact = (
            rough.all_reducts(system, definition)
            if list_all
            else [rough.reduct(system, definition)]
        )
        found = [
            ("noise-aware", tested, rough.approximate(system, tested).dependency),
            *(("exact", names, whole.dependency) for names in exact),
            ("core", core, rough.approximate(system, core).dependency),
        ]
        records = [(kind, len(names), share, _joined(names)) for kind, names, share in found]
        columns = ["kind", "size", "dependency", "attributes"]
        print_table(pd.DataFrame(records, columns=columns), form, _FORMATS)
        if not tested:
            notify([f"No attribute beats chance on these {len(system):,} rows."])
        elif len(exact[0]) > len(tested):
            notify(["An exact reduct must fit every row, noise too, so it takes more attributes."])
    notify(on_lone_rows(whole))


@click.command()
@_attributes_option
@click.option("--edges", is_flag=True, help="Print the edges of the Hasse diagram.")
@format_option
@classifies_data
def rank(
    data: Data, settings: "Settings", attributes: list[str] | None, edges: bool, form: str | None
) -> None:
    """Print the rows in layers, the non-dominated first.

    A row dominates another when it is as good on every attribute, and better on one. The decision
    is shown, and is not ranked on.
    """
    import pandas as pd

    from roughbayes import rough

    system = _read(data, settings, attributes)
    notify(on_order(system, attributes))
    if edges:
        graph = rough.hasse_diagram(system, attributes)
        tied = {node: _joined(rows) for node, rows in graph.nodes(data="rows")}
        pairs = [(tied[ahead], tied[behind]) for ahead, behind in graph.edges]
        _print_rows(pd.DataFrame(pairs, columns=["ahead", "behind"]), form)
        return
    layers = rough.rank(system, attributes).to_numpy()
    frame = system.to_frame().iloc[:, [*system.scheme.positions(attributes), -1]]
    frame.insert(0, "layer", layers, allow_duplicates=True)
    _print_rows(frame.iloc[layers.argsort(kind="stable")], form)
    frontier = f"{(layers == 1).sum():,} of {len(layers):,}"
    _conclude(f"Layers: {layers.max():,}. Rows that no other dominates: {frontier}.", form)


def _read(data: Data, settings: "Settings", attributes: list[str] | None) -> "OrderedSystem":
    """The system, its rows named by the id column or else numbered from 1."""
    from roughbayes.system.ordering import ordered_system

    system = ordered_system(data.open(settings), spec=settings)
    notify([*system.notices, *on_grouping(system, settings, attributes)])
    if system.scheme.id is None:
        return replace(system, index=(system.index + 1).rename("row"))
    return system


def _regions(system: "OrderedSystem", sets: Mapping[Any, "RoughSet"]) -> "pd.DataFrame":
    import pandas as pd

    regions = {name: one.regions.array for name, one in sets.items()}
    return _after_decision(system, pd.DataFrame(regions, system.index))


def _after_decision(system: "OrderedSystem", frame: "pd.DataFrame") -> "pd.DataFrame":
    decision = system.scheme.decision
    frame = frame.rename(columns=str)
    frame.insert(0, decision.name, system.scheme.outcomes[system.decisions], allow_duplicates=True)
    return frame


def _print_three_way(
    system: "OrderedSystem",
    thresholds: "Thresholds",
    attributes: list[str] | None,
    rows: bool,
    form: str | None,
) -> None:
    import pandas as pd

    from roughbayes import rough

    regions = rough.three_way(system, thresholds, attributes)
    sizes = {name: (regions == name).sum() for name in ("accept", "defer", "reject")}
    summary = pd.DataFrame(sizes).rename_axis("class")
    _print_rows(_after_decision(system, regions) if rows else summary, form)
    accept, reject = thresholds.accept, thresholds.reject
    _conclude(f"Accepted at {accept:.3g} or more, and rejected at {reject:.3g} or less.", form)
    notify(on_lone_rows(rough.approximate(system, attributes)))


def _print_rows(frame: "pd.DataFrame", form: str | None) -> None:
    from roughbayes.reading.source import split_rows

    print_chunks(split_rows(frame), form, _FORMATS)


def _conclude(text: str, form: str | None) -> None:
    """Under a table that a person reads; out of the way of one that a program does."""
    if form in (None, "table"):
        say()
        say(text)
    else:
        notify([text])


def _joined(names: Iterable[object]) -> str:
    return ", ".join(map(str, names))
