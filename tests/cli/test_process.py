"""What only a real process shows: imports, encodings, pipes, signals and terminals."""

import io
import json
import os
import signal
import subprocess
import sys
import time
from contextlib import suppress

import pandas as pd
import pytest

import roughbayes as rb
from roughbayes.cli import main, progress

posix_only = pytest.mark.skipif(os.name != "posix", reason="needs signals and terminals")

IMPORTS = """
import sys
before = set(sys.modules)
from roughbayes.cli import main
for arguments in {!r}:
    main(arguments, standalone_mode=False)
print(*set(sys.modules) - before, file=sys.stderr)
"""


def imported_by(*commands):
    script = IMPORTS.format([list(map(str, command)) for command in commands])
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, check=True)
    names = done.stderr.decode().splitlines()[-1].split()
    return {name.partition(".")[0] for name in names} - sys.stdlib_module_names


def test_help_imports_only_click():
    helps = [["--help"], *([name, "--help"] for name in main.commands)]
    assert imported_by(*helps) == {"click", "roughbayes"}


def test_mining_the_study_waits_for_no_heavy_library(the_study):
    assert not imported_by(["mine", *the_study]) & {"sklearn", "jinja2", "dask"}


def test_a_new_process_predicts_the_same(start, penguins, penguins_csv):
    model = rb.fit(penguins, "species")
    model.save("model.json")
    printed, _ = start("predict", "model.json", penguins_csv, "--format", "json").communicate()
    found, expected = pd.DataFrame(json.loads(printed)), model.predict_table(penguins)
    assert found["prediction"].tolist() == expected["prediction"].tolist()
    assert found["probability"].tolist() == pytest.approx(expected["probability"], abs=1e-12)


@pytest.mark.parametrize(
    ("arguments", "spelled"),
    [(["mine", "--help"], b"alpha-classes"), (["classes", "t.csv"], b">= ")],
)
def test_a_console_that_lacks_a_sign_gets_it_spelled_out(start, arguments, spelled):
    pd.DataFrame({"東京": [n + 0.5 for n in range(40)], "y": ["a", "b"] * 20}).to_csv(
        "t.csv", index=False
    )
    child = start(*arguments, env={"PYTHONIOENCODING": "cp1252"})
    printed, _ = child.communicate()
    assert child.returncode == 0
    assert spelled in printed
    assert printed.isascii()


def test_a_closed_pipe_is_quiet_and_costs_no_file(start, penguins_csv):
    with start("mine", penguins_csv, "-d", "species", "-o", "model.json") as child:
        child.stdout.close()
        said = child.stderr.read().decode()
    assert all(line.startswith("Note: ") for line in said.splitlines())
    assert len(rb.load("model.json").rules)


@posix_only
def test_ctrl_c_gives_no_traceback(start):
    os.mkfifo("model.json")
    with start("predict", "model.json", "--set", "x=1") as child, open("model.json", "wb"):
        child.send_signal(signal.SIGINT)  # it has opened the file, and is waiting to read
        assert child.communicate() == (b"", b"Interrupted.\n")
    assert child.returncode == 130


@posix_only
def test_rules_fit_a_terminal_of_80_columns(start, run, the_study):
    ours, theirs = os.openpty()
    with start("mine", *the_study, stdout=theirs, env={"COLUMNS": "80"}) as child:
        os.close(theirs)
        shown = b""
        with suppress(OSError):  # how a terminal says that the other end is gone
            while piece := os.read(ours, 4096):
                shown += piece
        os.close(ours)
    assert child.returncode == 0
    assert max(map(len, shown.decode().splitlines())) <= 80
    words = [word for word in run("mine", *the_study).stdout.split() if "─" not in word]
    assert set(words) <= set(shown.decode().split())


@pytest.mark.parametrize("is_terminal", [True, False])
def test_progress_shows_on_long_work_and_only_on_a_terminal(monkeypatch, is_terminal):
    screen = io.StringIO()
    screen.isatty = lambda: is_terminal
    monkeypatch.setattr(sys, "stderr", screen)
    monkeypatch.setattr(progress, "_PATIENCE_SECONDS", 0)
    monkeypatch.setenv("TERM", "xterm")

    progress.bar.show(1000, 5000)
    deadline = time.monotonic() + (10 if is_terminal else 0.1)
    while "rows" not in screen.getvalue() and time.monotonic() < deadline:
        time.sleep(0.01)
    progress.bar.hide()
    assert ("1,000 rows" in screen.getvalue()) == is_terminal
