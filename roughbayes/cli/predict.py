"""`predict`: a saved model's answers for a file of rows, or for one row given as flags."""

import click

from roughbayes.cli.data import Data
from roughbayes.cli.options import format_option, parse_pairs, reads_data
from roughbayes.cli.printing import print_table


@click.command()
@click.argument("model_path", metavar="MODEL")
@click.argument("data", required=False)
@click.option("--set", "values", multiple=True, metavar="NAME=VALUE", callback=parse_pairs)
@format_option
@reads_data
def predict(model_path: str, data: Data | None, values: dict[str, str], form: str | None) -> None:
    """Predict the decision for new rows."""
    import pandas as pd

    import roughbayes as rb

    model = rb.load(model_path)
    rows = pd.DataFrame([values]) if data is None else rb.read_table(data.path, **data.flags)
    print_table(pd.concat([rows, model.predict_table(rows)], axis=1), form)
