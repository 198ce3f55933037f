"""`reducts`: the few attributes that decide."""

from typing import TYPE_CHECKING, Any, get_args

import click

from roughbayes.choices import Combination, ReductDefinition
from roughbayes.cli.data import Data
from roughbayes.cli.options import classifies_data, latex_format_option, output_option
from roughbayes.cli.rough import caveats
from roughbayes.cli.rough.study import (
    Output,
    caution,
    combine_option,
    joined,
    needs,
    one_of,
    read_system,
)
from roughbayes.cli.terminal import notify

if TYPE_CHECKING:
    from roughbayes.spec import Settings
    from roughbayes.system.system import OrderedSystem


@click.command()
@click.option("--all", is_flag=True, help="List every exact reduct.")
@click.option(
    "--definition",
    type=click.Choice(get_args(ReductDefinition)),
    help="What an exact reduct keeps; generalized is each row's possible decisions. "
    "[default: the positive region]",
)
@click.option("--dominance", is_flag=True, help="The same as --definition dominance.")
@click.option("--significance", is_flag=True, help="Print what each attribute adds to dependency.")
@click.option("--matrix", is_flag=True, help="Print the discernibility matrix.")
@click.option("--function", is_flag=True, help="Print the discernibility function.")
@click.option("--fuzzy", is_flag=True, help="Find a fuzzy-rough reduct, from the raw values.")
@click.option(
    "--exact", is_flag=True, help="Let --fuzzy go on to the dependency of all attributes."
)
@combine_option
@output_option
@latex_format_option
@classifies_data
def reducts(
    data: Data,
    settings: Settings,
    definition: ReductDefinition | None,
    dominance: bool,
    exact: bool,
    combine: Combination | None,
    output: str | None,
    form: str | None,
    **ways: Any,
) -> None:
    """Print the few attributes that decide.

    First comes the noise-aware reduct: the attributes that beat chance. An exact reduct keeps all
    that the table's rows let one decide, noise included. The core is in every exact reduct.
    """
    import pandas as pd

    from roughbayes import rough

    way = one_of(ways)
    one_of({"definition": definition, "dominance": dominance, "fuzzy": ways["fuzzy"]})
    needs(way == "fuzzy", "--fuzzy", exact=exact, combine=combine)
    definition = "dominance" if dominance else definition or "positive"
    out, system = Output.checked(data, output, form), read_system(data, settings)
    if definition == "dominance":
        caution(caveats.on_order(system, None))
    else:
        grouping = [] if way == "fuzzy" else caveats.on_grouping(system, None)
        caution(grouping, caveats.on_blanks(system, None))

    if way == "fuzzy":
        names = rough.fuzzy_reduct(system, exact=exact, combine=combine or "least")
        out.table(pd.DataFrame({"step": range(1, len(names) + 1), "attribute": names}))
        out.conclude(
            f"{len(names):,} of {len(system.attributes):,} attributes, in the order chosen."
        )
    elif way == "matrix":
        out.table(rough.discernibility_matrix(system, definition).map(joined).rename(columns=str))
    elif way == "function":
        function = rough.discernibility_function(system, definition)
        out.table(pd.DataFrame({"clause": [" ∨ ".join(own) for own in function.clauses]}))
        out.conclude("A reduct has an attribute of every clause, and none to spare.")
    else:
        if way == "significance":
            out.table(rough.significance(system, None, definition).to_frame())
        else:
            _list_reducts(system, definition, way == "all", out)
        if definition != "dominance":
            notify(caveats.on_lone_rows(rough.approximate(system)))


def _list_reducts(
    system: OrderedSystem, definition: ReductDefinition, list_all: bool, out: Output
) -> None:
    import pandas as pd

    from roughbayes import rough
    from roughbayes.rough.reducts import settled_share

    is_ordered = definition == "dominance"
    exact = (
        rough.all_reducts(system, definition) if list_all else [rough.reduct(system, definition)]
    )
    tested, core = rough.noise_aware_reduct(system), rough.core(system, definition)
    with_all = settled_share(system, None, definition)
    found = [
        ("noise-aware", tested, settled_share(system, tested, definition)),
        *(("exact", names, with_all) for names in exact),
        ("core", core, settled_share(system, core, definition)),
    ]
    records = [(kind, len(names), share, joined(names)) for kind, names, share in found]
    columns = ["kind", "size", "quality" if is_ordered else "dependency", "attributes"]
    out.table(pd.DataFrame(records, columns=columns))
    if not tested:
        notify([f"No attribute beats chance on these {len(system):,} rows."])
    elif len(exact[0]) > len(tested):
        notify(["An exact reduct must fit every row, noise too, so it takes more attributes."])
