"""`approximate`: how certainly the attributes fix each decision."""

from typing import TYPE_CHECKING, Any, get_args

import click

from roughbayes.choices import ApproximationKind
from roughbayes.cli.data import Data
from roughbayes.cli.options import (
    classifies_data,
    latex_format_option,
    output_option,
    parse_numbers,
)
from roughbayes.cli.rough import caveats
from roughbayes.cli.rough.study import (
    Output,
    attributes_option,
    caution,
    combine_option,
    joined,
    needs,
    one_of,
    read_system,
)
from roughbayes.cli.terminal import notify

if TYPE_CHECKING:
    import pandas as pd

    from roughbayes.arrays import Mask
    from roughbayes.rough import Approximation, Thresholds, UnionApproximation
    from roughbayes.spec import Settings
    from roughbayes.system.system import OrderedSystem

_WAYS = ("beta", "thresholds", "costs", "dominance", "violations", "sets", "fuzzy")


@click.command()
@attributes_option
@click.option("--rows", is_flag=True, help="Print each row's regions, not their sizes.")
@click.option("--members", is_flag=True, help="Print the rows of each approximation.")
@click.option(
    "--kind",
    type=click.Choice(get_args(ApproximationKind)),
    help="Which approximations, where there are blanks. [default: singleton]",
)
@click.option("--sets", is_flag=True, help="Print each row's characteristic set.")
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
@click.option("--fuzzy", is_flag=True, help="Fuzzy-rough memberships, from the raw values.")
@click.option(
    "--neighbours", type=int, metavar="K", help="Rows that --fuzzy averages. [default: 1]"
)
@combine_option
@output_option
@latex_format_option
@classifies_data
def approximate(
    data: Data,
    settings: Settings,
    attributes: list[str] | None,
    output: str | None,
    form: str | None,
    **flags: Any,
) -> None:
    """Print how certainly the attributes fix each decision."""
    from roughbayes import rough

    way = one_of({name: flags[name] for name in _WAYS})
    view = one_of({name: flags[name] for name in ("rows", "members")})
    nearness = {name: flags[name] for name in ("neighbours", "combine") if flags[name] is not None}
    needs(way == "dominance", "--dominance", epsilon=flags["epsilon"])
    needs(way == "fuzzy", "--fuzzy", **nearness)
    if way not in (None, "beta"):
        one_of({way: True, "kind": flags["kind"]})
        one_of({way: way != "dominance", "members": flags["members"]})
    out, system = Output.checked(data, output, form), read_system(data, settings)
    if way in ("dominance", "violations"):
        caution(caveats.on_order(system, attributes))
    elif way == "fuzzy":
        caution(caveats.on_blanks(system, attributes))
    else:
        caution(caveats.on_grouping(system, attributes), caveats.on_blanks(system, attributes))

    if way == "violations":
        out.table(pairs := rough.violations(system, attributes))
        out.conclude(f"Pairs whose row is as good as the other, yet decided worse: {len(pairs):,}.")
    elif way == "dominance":
        epsilon = settings.epsilon if flags["epsilon"] is None else flags["epsilon"]
        unions = rough.approximate_unions(system, attributes, epsilon)
        out.table(_regions(system, unions, view))
        consistent = _rows_of(system, unions.is_consistent)
        out.conclude(f"Quality {unions.quality:.3f}: {consistent} are consistent.")
    elif way == "sets":
        out.table(rough.characteristic_sets(system, attributes).map(joined).to_frame())
    elif way == "fuzzy":
        _fuzzy(system, attributes, nearness, view, out)
    elif way in ("thresholds", "costs"):
        make = rough.Thresholds if way == "thresholds" else rough.Thresholds.from_costs
        _three_way(system, make(*flags[way]), attributes, view, out)
    else:
        beta = 1 if flags["beta"] is None else flags["beta"]
        found = rough.approximate(system, attributes, beta, kind=flags["kind"] or "singleton")
        out.table(_regions(system, found, view))
        positive = _rows_of(system, found.is_positive)
        out.conclude(f"Dependency {found.dependency:.3f}: {positive} are in the positive region.")
        notify(caveats.on_lone_rows(found))


def _rows_of(system: OrderedSystem, rows: Mask) -> str:
    from roughbayes.rough.approximation import weight_of

    return f"{weight_of(rows, system.weights):,.10g} of {system.count().sum():,.10g} rows"


def _regions(
    system: OrderedSystem, found: Approximation | UnionApproximation, view: str | None
) -> pd.DataFrame:
    import pandas as pd

    if view == "rows":
        regions = {name: one.regions.array for name, one in found.sets.items()}
        return _after_decision(system, pd.DataFrame(regions, system.index))
    return found.members().map(joined) if view == "members" else found.to_frame()


def _after_decision(system: OrderedSystem, frame: pd.DataFrame) -> pd.DataFrame:
    decision = system.scheme.decision
    frame = frame.rename(columns=str)
    frame.insert(0, decision.name, system.scheme.outcomes[system.decisions], allow_duplicates=True)
    return frame


def _fuzzy(
    system: OrderedSystem,
    attributes: list[str] | None,
    nearness: dict[str, Any],
    view: str | None,
    out: Output,
) -> None:
    import pandas as pd

    from roughbayes import rough

    found = rough.fuzzy_approximate(system, attributes=attributes, **nearness)
    if view == "rows":
        both = pd.concat(
            [found.lower.add_prefix("lower "), found.upper.add_prefix("upper ")], axis=1
        )
        out.table(_after_decision(system, both), dict.fromkeys(both.columns, ".3f"))
    else:
        formats = dict.fromkeys(["lower", "upper", "accuracy"], ",.3f") | {"rows": ",.10g"}
        out.table(found.to_frame(), formats)
    out.conclude(
        f"Dependency {found.dependency:.3f}: the rows' mean membership in their own class."
    )


def _three_way(
    system: OrderedSystem,
    thresholds: Thresholds,
    attributes: list[str] | None,
    view: str | None,
    out: Output,
) -> None:
    import pandas as pd

    from roughbayes import rough
    from roughbayes.rough.approximation import weight_of

    regions = rough.three_way(system, thresholds, attributes)
    sizes = {
        name: [weight_of((own == name).to_numpy(), system.weights) for _, own in regions.items()]
        for name in ("accept", "defer", "reject")
    }
    summary = pd.DataFrame(sizes, regions.columns.rename("class"))
    out.table(_after_decision(system, regions) if view == "rows" else summary)
    accept, reject = thresholds.accept, thresholds.reject
    out.conclude(f"Accepted at {accept:.3g} or more, and rejected at {reject:.3g} or less.")
    notify(caveats.on_lone_rows(rough.approximate(system, attributes)))
