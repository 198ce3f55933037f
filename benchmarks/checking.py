"""What `check` raises an alarm on, and what it and honest folds cost in time.

halves  Random halves of each table in some folders, or of seeded ones: how often a sound half
        raises an alarm, and how often a column that was shifted comes first.
speed   `check` beside `predict`; and the finding of subjects, copies, time and giveaways beside
        the whole fit. CPU seconds.
"""

import argparse
import time
from pathlib import Path

import numpy as np
import pandas as pd
from workloads import best_time, half_text, numeric_table

import roughbayes as rb
from roughbayes.columns.opening import as_source
from roughbayes.columns.schema import infer_schema
from roughbayes.spec import load_settings
from roughbayes.system.giveaways import find_giveaways
from roughbayes.system.moments import find_time
from roughbayes.system.ordering import learn_classes
from roughbayes.system.sample import draw_sample
from roughbayes.system.subjects import find_repetition


def shifted(cells, random):
    """Numbers move up by a standard deviation. Of levels, three rows in five get the rarest."""
    if cells.dtype.kind in "if" and cells.nunique() > 10:
        return cells + cells.std()
    return cells.mask(random.random(len(cells)) < 0.6, cells.value_counts().index[-1])


def try_halves(table, n_rows, seed, keys):
    random = np.random.default_rng(seed)
    rows = table.sample(min(n_rows, len(table)), random_state=random)
    model, new = rb.fit(rows[: len(rows) // 2], rules="none", **keys), rows[len(rows) // 2 :]
    name = random.choice([name for name in model.scheme.names if name in new])
    moved = rb.check(model, new.assign(**{name: shifted(new[name], random)}))
    return {
        "false alarms": rb.check(model, new).has_alarm,
        "shift is first": moved.drift.index[0] == name,
        "shift alarms": moved.has_alarm,
    }


def halves(options):
    paths = [path for folder in options.folders for path in sorted(folder.glob("*.csv"))]
    tables = {path.stem: rb.read_table(path) for path in paths} or {
        "seeded, half text": half_text(numeric_table(options.rows))
    }
    keys = {"interactions": False} if options.quick else {}
    shares = pd.DataFrame(
        {"table": name} | try_halves(table, options.rows, seed, keys)
        for name, table in tables.items()
        for seed in range(options.seeds)
    ).set_index("table")
    print(shares.groupby("table").sum().to_string())
    print(f"\nOf {len(shares)} pairs of halves:\n{shares.sum().to_string()}")


def cpu(job):
    return best_time(job, clock=time.process_time)


def finding_seconds(table):
    settings = load_settings(decision="y")
    source = as_source(table, settings)
    schema = infer_schema(source, settings)
    sample, system = draw_sample(source, schema)[0], learn_classes(source, settings)

    def find():
        find_repetition(schema, sample, settings).subjects(schema, sample)
        return find_time(schema.columns, sample.columns), find_giveaways(system)

    return cpu(find)[0]


def speed(options):
    shapes = {
        "numbers": numeric_table(options.rows),
        "half text": half_text(numeric_table(options.rows)),
        "two classes": numeric_table(options.rows, n_classes=2),
    }
    print(f"{'table':14}{'predict':>9}{'check':>9}{'ratio':>7}{'fit':>9}{'finding':>9}{'share':>7}")
    for name, table in shapes.items():
        fit, model = cpu(lambda table=table: rb.fit(table, "y"))
        predict = cpu(lambda table=table, model=model: model.predict_table(table))[0]
        check = cpu(lambda table=table, model=model: rb.check(model, table))[0]
        finding = finding_seconds(table)
        print(
            f"{name:14}{predict:9.4f}{check:9.4f}{check / predict:7.1f}"
            f"{fit:9.3f}{finding:9.4f}{finding / fit:7.1%}"
        )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("mode", choices=["halves", "speed"])
    parser.add_argument("folders", nargs="*", type=Path, metavar="FOLDER")
    parser.add_argument("--rows", type=int, default=100, help="in both halves together")
    parser.add_argument("--seeds", type=int, default=20)
    parser.add_argument("--quick", action="store_true", help="fit the curves alone")
    options = parser.parse_args()
    {"halves": halves, "speed": speed}[options.mode](options)
