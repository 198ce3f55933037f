"""Does mega-trend diffusion help when there are only 20 rows to learn from?

Each draw trains on 20 rows, with the classes in their usual shares, and tests on all the others.
With no argument this runs on the penguins; or name tables, or folders of them, each with its
decision in the last column.
"""

import argparse
from pathlib import Path

import pandas as pd

import roughbayes as rb

TRAINING_ROWS = 20
VIRTUAL_ROWS = 100
NAIVE = {"bayes": "naive", "rules": "none"}
METHODS = {
    "raw": {**NAIVE, "grouping": "width"},
    "MDL": {**NAIVE, "grouping": "mdl"},
    "diffusion": {**NAIVE, "grouping": "width", "virtual_rows": VIRTUAL_ROWS},
    "both": {**NAIVE, "grouping": "mdl", "virtual_rows": VIRTUAL_ROWS},
    "auto": NAIVE,
    "default": {},
    "default, diffusion": {"virtual_rows": VIRTUAL_ROWS},
}


def experiment(path: Path, decision: str | None, draws: int) -> pd.DataFrame:
    """Accuracy and log-loss for each method. The seed is fixed, so all get the same draws."""
    table = rb.read_table(path)
    decision = decision or table.columns[-1]
    test_share = 1 - TRAINING_ROWS / table[decision].count()
    figures = {}
    for name, settings in METHODS.items():
        scores = rb.evaluate(
            table, decision, method="repeated", repeats=draws, test_share=test_share, **settings
        ).predictor
        figures[name] = {"accuracy %": 100 * scores.accuracy, "log-loss": scores.log_loss}
    return pd.DataFrame(figures)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("paths", nargs="*", type=Path, metavar="TABLE_OR_FOLDER")
    parser.add_argument("--draws", type=int, default=30)
    options = parser.parse_args()
    paths, decision = options.paths, None
    if not paths:
        paths, decision = [Path(__file__).with_name("penguins.csv")], "species"
    tables = [
        t for path in paths for t in (sorted(path.glob("*.csv")) if path.is_dir() else [path])
    ]
    if not tables:
        parser.error("there is no CSV file there")
    results = pd.concat({path.stem: experiment(path, decision, options.draws) for path in tables})
    for figure, by_table in results.groupby(level=1):
        rows = by_table.droplevel(1)
        rows = pd.concat([rows, rows.mean().to_frame("mean").T]) if len(rows) > 1 else rows
        print(f"{figure}\n{rows.to_string(float_format='%.2f')}\n")


if __name__ == "__main__":
    main()
