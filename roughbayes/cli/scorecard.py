"""`scorecard`: whole points for each named class."""

import os
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import click

from roughbayes.cli.data import Data
from roughbayes.cli.mine import print_promise, with_promise
from roughbayes.cli.options import classifies_data, format_option
from roughbayes.cli.printing import check_output, output_table, print_table
from roughbayes.cli.terminal import notify, say

if TYPE_CHECKING:
    from roughbayes.cards import Scorecard
    from roughbayes.spec import Settings

_FORMATS = {"points": ",", "rows": ",", "rate": ".1%", "woe": ".2f", "iv": ".3f"}
_MOST_CLASSES_ON_SCREEN = 20


@click.command()
@click.option("--target", metavar="CLASS", help="The risky class. [default: the rarer]")
@click.option("--base-score", type=float, metavar="N", help="The score at the base odds. [600]")
@click.option("--base-odds", type=float, metavar="N", help="Those odds against the target. [50]")
@click.option("--points-to-double", type=float, metavar="N", help="Points for twice the odds. [20]")
@click.option("--monotone", is_flag=True, default=None, help="Points only rise or only fall.")
@click.option(
    "-o",
    "--output",
    "outputs",
    multiple=True,
    metavar="FILE",
    help="Save the model (.json), the card (.csv, .xlsx, .md) or its query (.sql). Repeatable.",
)
@format_option
@classifies_data
def scorecard(
    data: Data, settings: Settings, outputs: tuple[str, ...], form: str | None, **options: Any
) -> None:
    """Make a scorecard: whole points for each class, which add up to a score.

    A saved card is a model file, so predict, check and export take it.
    """
    import roughbayes as rb

    suffixes = {path: os.path.splitext(path)[1].lower() for path in outputs}
    tables = [path for path, suffix in suffixes.items() if suffix not in (".json", ".sql")]
    for path in tables:
        check_output(path, None)
    data.check_outputs(*outputs)
    table = data.open(settings)
    card = rb.scorecard(table, spec=settings, **options)
    notify(card.model.notices)
    model, evaluation = with_promise(card.model, table)
    card = replace(card, model=model)
    # Files first: a reader that closes the pipe early must not cost them.
    for path, suffix in suffixes.items():
        if path in tables:
            output_table(card.to_frame(), path, None, _FORMATS)
        else:
            (card.save if suffix == ".json" else card.export)(path)
            notify([f"Wrote {path}."])
    if form in (None, "table"):
        _print_card(card)
    else:
        print_table(card.to_frame(), form, _FORMATS)
    print_promise(card.model, evaluation, form or "table")


def _print_card(card: Scorecard) -> None:
    from roughbayes.reading.names import listed

    frame = card.to_frame()
    by_attribute = frame.groupby("attribute", sort=False)
    has_points = by_attribute["points"].transform("any") | (frame.index == 0)
    ranks = by_attribute["rows"].rank(method="first", ascending=False)
    shown = frame[has_points & (ranks <= _MOST_CLASSES_ON_SCREEN)].copy()
    n_cut = has_points.sum() - len(shown)
    shown.loc[shown["values"] == shown["class"], "values"] = ""
    is_repeated = shown["attribute"].duplicated()
    shown = shown.assign(attribute=shown["attribute"].mask(is_repeated, ""))
    print_table(shown.assign(iv=shown["iv"].mask(is_repeated)), "table", _FORMATS)
    say()
    spec, decision = card.model.settings.scorecard, card.model.scheme.decision
    assert spec is not None
    say("Score = base + the points of each attribute's class. Any other value gives 0.")
    say(
        f"At {spec.base_score:g}, the odds are {spec.base_odds:g} to 1 against "
        f"{decision.describe([card.scale.target])!r}; "
        f"each {spec.points_to_double:g} more double them."
    )
    if unused := frame["attribute"][~has_points].unique().tolist():
        say(f"Too weak beside the others to get points: {listed(unused)}.")
    if n_cut:
        say(f"{n_cut:,} rarer classes are not shown. The card is whole in -o card.csv.")
