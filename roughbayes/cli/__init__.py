"""The command line: thin commands over the library.

At module level these files import only click, so that `--help` does not wait for pandas.
"""

import atexit
import gc
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import click

from roughbayes.cli import (
    check,
    classes,
    evaluate,
    export,
    fill,
    gaps,
    mine,
    predict,
    rough,
    scorecard,
    subgroups,
    unseen,
)
from roughbayes.cli.progress import bar
from roughbayes.cli.terminal import prepare_streams, printable
from roughbayes.errors import RoughBayesError

_INTERRUPTED = 130
_TASKS = {
    "Learn from a table": [mine.mine, evaluate.evaluate, subgroups.subgroups, scorecard.scorecard],
    "Use a model": [predict.predict, check.check, export.export],
    "Find what is missing": [fill.fill, fill.ask, gaps.gaps, unseen.unseen],
    "Study classes and rough sets": [
        classes.classes,
        rough.approximate,
        rough.reducts,
        rough.rank,
        rough.neighbours,
    ],
}


@contextmanager
def _one_line_errors() -> Iterator[None]:
    try:
        yield
    except click.exceptions.NoArgsIsHelpError, BrokenPipeError:
        raise  # click shows the help for the one, and leaves quietly on the other
    except click.UsageError as error:
        raise click.UsageError(printable(" ".join(error.format_message().split()))) from None
    except RoughBayesError as error:
        raise click.ClickException(printable(str(error))) from None
    except OSError as error:
        raise click.ClickException(printable(f"Cannot finish: {error}.")) from None
    except MemoryError:
        raise click.ClickException("There is not enough memory for this job.") from None
    except KeyboardInterrupt:
        click.echo("Interrupted.", err=True)
        sys.exit(_INTERRUPTED)


class _Commands(click.Group):
    def main(self, *args: Any, **keywords: Any) -> Any:
        # The reader expands patterns itself, and in --blank "*" the star is no pattern.
        return super().main(*args, **{**keywords, "windows_expand_args": False})

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        width = max(map(len, self.commands))
        for task, commands in _TASKS.items():
            with formatter.section(task):
                formatter.write_dl(
                    [(f"{own.name:{width}}", own.get_short_help_str(100)) for own in commands]
                )

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        prepare_streams()
        with _one_line_errors():
            return super().parse_args(ctx, args)

    def invoke(self, ctx: click.Context) -> Any:
        with _one_line_errors():
            try:
                return super().invoke(ctx)
            finally:
                bar.hide()


@click.group(
    "roughbayes",
    cls=_Commands,
    commands=[command for commands in _TASKS.values() for command in commands],
    context_settings={"help_option_names": ["-h", "--help"]},
)
@click.version_option(package_name="roughbayes", message="%(package)s %(version)s")
def main() -> None:
    """Readable rules and Bayesian predictions from a table.

    \b
    Start with:
      roughbayes mine loans.csv -d status -o model.json --report loans.html
      roughbayes predict model.json applicants.csv
    """
    # Looking for cycles among the libraries' own objects, at import and again at exit, would be
    # much of a short run.
    gc.set_threshold(20_000)
    atexit.register(gc.freeze)
