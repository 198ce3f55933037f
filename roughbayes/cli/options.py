"""The arguments and flags that commands share."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import wraps
from typing import Any, get_args

import click

from roughbayes.choices import BayesMethod, BoundaryRules, Grouping, RuleMethod, Task
from roughbayes.cli.data import Data
from roughbayes.files import Files

Command = Callable[..., Any]
Decorator = Callable[[Command], Command]
Options = dict[str, dict[str, Any]]
"""Flags → the keywords of `click.option`."""


def _column_or_false(_: click.Context, flag: click.Parameter, name: str | None) -> Any:
    return False if name is not None and name.lower() == "false" else name


def _costs(_context: click.Context, flag: click.Parameter, pairs: Sequence[str]) -> Any:
    costs = (pair.rpartition("=") for pair in pairs)  # a class, such as <=50K, may hold a =
    if not all("=" in pair for pair in pairs):
        raise click.BadParameter("write CLASS=COST, such as bad=5.")
    return {name.strip(): click.FLOAT(cost, flag) for name, _, cost in costs} or None


def _meanings(_: click.Context, flag: click.Parameter, given: Sequence[str]) -> Any:
    """One word for every blank, or MARKER=WORD for each marker."""
    pairs = [text.rpartition("=") for text in given]
    meanings = {marker.strip(): meaning.strip() for marker, _, meaning in pairs}
    return meanings if any(meanings) else meanings.get("")


_READING: Options = {
    "--separator": {"metavar": "CHAR", "help": "What separates cells, such as ';' or tab."},
    "--decimal": {"type": click.Choice([".", ","]), "help": "The decimal mark."},
    "--encoding": {"metavar": "NAME", "help": "The text's encoding, such as cp1252."},
    "--header-row": {"type": int, "metavar": "N", "help": "The header's row, from 1; 0 for none."},
    "--skip-rows": {"type": int, "metavar": "N", "help": "Drop N rows under the header."},
    "--sheet": {"metavar": "NAME", "help": "The workbook's sheet, by name or number."},
    "--blank blanks": {
        "multiple": True,
        "metavar": "TEXT",
        "help": "A cell that means blank, such as -999. Repeatable.",
    },
    "--day-first/--month-first day_first": {"default": None, "help": "How to read 01/02/2024."},
}

_CLASSES: Options = {
    "-d --decision": {"metavar": "COLUMN", "help": "The column to predict. [default: the last]"},
    "--id": {"metavar": "COLUMN", "help": "The column that names the rows."},
    "--ignore": {"multiple": True, "metavar": "COLUMN", "help": "Leave a column out. Repeatable."},
    "--weights": {"metavar": "COLUMN", "help": "The column that holds each row's weight."},
    "--group": {
        "metavar": "COLUMN",
        "callback": _column_or_false,
        "help": "The column that names each row's subject, or false for none. [default: found]",
    },
    "--alpha": {"type": float, "help": "Group numbers into exactly their α-classes, 0 to 1."},
    "--grouping": {
        "type": click.Choice(get_args(Grouping)),
        "help": "How numbers are grouped into classes. [default: auto]",
    },
    "--classes": {"type": int, "metavar": "N", "help": "How many classes a grouping aims for."},
    "--incomplete": {
        "multiple": True,
        "metavar": "MEANING",
        "callback": _meanings,
        "help": "What a blank is to rough sets: any, lost or value; or '?=lost' for each marker.",
    },
}

_MODEL: Options = {
    "--task": {
        "type": click.Choice(get_args(Task)),
        "help": "Predict a class, or a number. [default: auto]",
    },
    "--target": {"metavar": "CLASS", "help": "The class of interest. [default: the rarer of two]"},
    "--threshold": {
        "type": float,
        "metavar": "P",
        "help": "Predict the target from this probability up.",
    },
    "--miss-cost": {
        "multiple": True,
        "metavar": "CLASS=COST",
        "callback": _costs,
        "help": "What missing a row of a class costs, such as bad=5. Others cost 1. Repeatable.",
    },
    "--time": {
        "metavar": "COLUMN",
        "callback": _column_or_false,
        "help": "The column that dates each row, or false for none. [default: found]",
    },
    "--interactions/--no-interactions interactions": {
        "default": None,
        "help": "Whether attributes may also act together. [default: they may]",
    },
    "--rules": {
        "type": click.Choice(get_args(RuleMethod)),
        "help": "How rules are mined. [default: compact; lem2 under 30 rows]",
    },
    "--pinned": {
        "multiple": True,
        "metavar": "RULE",
        "help": "A rule of your own, as IF ... THEN ..., to come first. Repeatable.",
    },
    "--max-rules": {"type": int, "metavar": "N", "help": "Keep at most this many rules."},
    "--epsilon": {"type": float, "help": "The inconsistency allowed under dominance. [default: 0]"},
    "--boundary": {
        "type": click.Choice(get_args(BoundaryRules)),
        "help": "Dominance rules to add for inconsistent rows. [default: none]",
    },
    "--criterion": {
        "type": click.Choice(["entropy", "gini"]),
        "help": "How tree rules split. [default: entropy]",
    },
    "--bayes": {
        "type": click.Choice(get_args(BayesMethod)),
        "help": "The predictor. [default: weighted]",
    },
    "--m": {"type": float, "help": "The m of the m-estimate. [default: the number of levels]"},
    "--prior": {
        "type": click.Choice(["counted", "uniform"]),
        "help": "The decision's prior. [default: counted]",
    },
    "--virtual-rows": {"type": int, "metavar": "N", "help": "Diffused rows to add to each class."},
    "--seed": {"type": int, "metavar": "N", "help": "For folds and virtual rows. [default: 0]"},
}

_PAGE: Options = {
    "--title": {"help": "The report's title."},
    "--show-rows": {"is_flag": True, "help": "Let the report show single rows."},
}


def _name(flags: str) -> str:
    return flags.split()[-1].removeprefix("--").replace("-", "_")


def _with_options(command: Command, options: Options) -> Command:
    for flags, traits in reversed(options.items()):
        command = click.option(*flags.split(), **traits)(command)
    return command


def _take(given: dict[str, Any], options: Options) -> dict[str, Any]:
    """Remove these options from a command's arguments, and return those that the user gave."""
    values = {name: given.pop(name) for name in map(_name, options)}
    return {name: value for name, value in values.items() if value not in (None, ())}


data_argument: Decorator = click.argument("data", nargs=-1, required=True, metavar="DATA")
"""Several paths are one table, since a shell may have expanded a pattern."""


def reads_data(command: Command) -> Command:
    """Adds the flags for reading. The command's own `data` argument becomes a `Data`."""

    @wraps(command)
    def run(data: str | tuple[str, ...] | None, scheduler: str | None, **given: Any) -> Any:
        flags = _take(given, _READING)
        paths = (data,) if isinstance(data, str) else data or ()
        path = paths[0] if len(paths) == 1 else Files(paths)
        return command(data=Data(path, flags, scheduler) if paths else None, **given)

    cluster = {"--scheduler": {"metavar": "ADDRESS", "help": "Do the work on this Dask cluster."}}
    return _with_options(run, _READING | cluster)


def classifies_data(command: Command) -> Command:
    """Adds DATA, and the flags for reading and grouping. The command gets `data` and `settings`.

    Put it below the command's own options, so that `--help` lists those first.
    """
    return _with_settings(command, _CLASSES)


def learns_from_data(command: Command) -> Command:
    """As `classifies_data`, with the flags for the rules and the predictor too."""
    return _with_settings(command, _CLASSES | _MODEL)


def studies_columns(command: Command) -> Command:
    """As `classifies_data`, for a command to which no column is the decision."""
    wanted = ("--id", "--ignore", "--weights", "--group")
    return _with_settings(command, {flag: _CLASSES[flag] for flag in wanted})


def _with_settings(command: Command, options: Options) -> Command:
    @wraps(command)
    def run(data: Data, spec: str | None, **given: Any) -> Any:
        from roughbayes.spec import load_settings

        settings = load_settings(spec, **_take(given, options))
        return command(data=replace(data, spec=spec), settings=settings, **given)

    spec = {"--spec": {"metavar": "FILE", "help": "A TOML spec. A flag overrides it."}}
    return data_argument(_with_options(reads_data(run), spec | options))


def writes_report(command: Command) -> Command:
    """The command gets `report`, a path or None, and `page`, keywords for `write_report`."""

    @wraps(command)
    def run(report: str | None, **given: Any) -> Any:
        page = _take(given, _PAGE)
        if report is None and any(page.values()):
            raise click.UsageError("--title and --show-rows need --report FILE.")
        return command(report=report, page=page, **given)

    path = {"--report": {"metavar": "FILE", "help": "Write the report, as one HTML page."}}
    return _with_options(run, path | _PAGE)


def _format_option(*more: str) -> Decorator:
    forms = click.Choice(["table", "csv", "json", "markdown", *more])
    return click.option(
        "--format", "form", type=forms, help="How to write the result. [default: table]"
    )


format_option = _format_option()
latex_format_option = _format_option("latex")

output_option: Decorator = click.option(
    "-o",
    "--output",
    metavar="FILE",
    help="Write to a .csv, .tsv, .xlsx, .parquet, .json, .jsonl, .md, .tex or .txt file.",
)


def parse_pairs(_: click.Context, flag: click.Parameter, pairs: Sequence[str]) -> dict[str, str]:
    """The callback of a repeated NAME=VALUE flag."""
    values: dict[str, str] = {}
    for pair in pairs:
        name, equals, value = (part.strip() for part in pair.partition("="))
        if not equals:
            raise click.BadParameter(f"write NAME=VALUE, not {pair!r}.")
        if name in values:
            raise click.BadParameter(f"{name!r} is given twice.")
        values[name] = value
    return values


def parse_numbers(_: click.Context, flag: click.Parameter, text: str | None) -> Any:
    """The callback of a flag that takes as many numbers as its metavar names."""
    if text is not None and text.count(",") != str(flag.metavar).count(","):
        raise click.BadParameter(f"write {flag.metavar}, not {text!r}.")
    return text and tuple(click.FLOAT(part, flag) for part in text.split(","))


def parse_names(_: click.Context, flag: click.Parameter, text: str | None) -> list[str] | None:
    """The callback of an A,B,C flag. A name that holds a comma goes in double quotes."""
    import csv

    return None if text is None else next(csv.reader([text], skipinitialspace=True), [])
