"""`neighbours`: new rows classified by fuzzy-rough nearest neighbours."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

import click

from roughbayes.cli.data import Data
from roughbayes.cli.options import classifies_data, format_option, output_option
from roughbayes.cli.printing import check_output, csv_if_piped, output_table
from roughbayes.cli.rough.study import caution
from roughbayes.errors import TableError

if TYPE_CHECKING:
    import pandas as pd

    from roughbayes.columns.table import ParsedTable
    from roughbayes.rough.voting import Voters
    from roughbayes.spec import Settings


@click.command()
@click.option("--predict", "new", metavar="FILE", required=True, help="The rows to classify.")
@click.option("--neighbours", "k", type=int, metavar="K", help="Rows to average. [default: 20]")
@output_option
@format_option
@classifies_data
def neighbours(
    data: Data,
    settings: Settings,
    new: str,
    k: int | None,
    output: str | None,
    form: str | None,
) -> None:
    """Classify rows by their fuzzy-rough nearest neighbours in DATA.

    Each row comes out as it came in, with the predicted class and its lower and upper membership
    in that class.
    """
    from roughbayes.columns import remarks
    from roughbayes.columns.opening import open_table
    from roughbayes.rough.voting import USUAL_NEIGHBOURS, Voters

    data.check_outputs(output)
    Data(new, data.flags).check_outputs(output)
    form = check_output(output, form) or csv_if_piped()
    voters = Voters.of(data.open(settings), settings, USUAL_NEIGHBOURS if k is None else k)
    rows = open_table(new, like=voters.columns, **data.flags)
    if len(rows.absent) == len(voters.columns):
        raise TableError(f"{new} has none of the attributes of {data.path}.")
    absent = [remarks.notice("absent", dict.fromkeys(rows.absent, ""))] if rows.absent else []
    caution(voters.notices, rows.notices, absent)
    output_table(_answers(voters, rows), output, form)


def _answers(voters: Voters, rows: ParsedTable) -> Iterator[pd.DataFrame]:
    import numpy as np
    import pandas as pd

    for cells, values in rows.pairs():
        lower, upper = voters.memberships(values)
        chosen, each = voters.shares(lower, upper).argmax(axis=1), np.arange(len(values))
        answers = {
            "prediction": pd.Index(voters.decision.levels)[chosen],
            "lower": lower[each, chosen].round(6),
            "upper": upper[each, chosen].round(6),
        }
        for name, answer in answers.items():
            while name in cells:
                name += "_"
            cells[name] = answer
        yield cells
