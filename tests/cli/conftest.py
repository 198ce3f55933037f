import os
import subprocess
import sys

import pytest
from click.testing import CliRunner

from roughbayes.cli import main


@pytest.fixture(autouse=True)
def _in_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture(scope="session")
def run():
    """Run a command in this process. It must succeed."""

    def run(*arguments, status=0, **keywords):
        words = list(map(str, arguments))
        result = CliRunner().invoke(main, words, catch_exceptions=False, **keywords)
        assert result.exit_code == status, result.stderr
        return result

    return run


@pytest.fixture(scope="session")
def refusal(run):
    """Run a command that must fail with one line and no result. Returns that line."""

    def refusal(*arguments, status=1):
        result = run(*arguments, status=status)
        (line,) = [line for line in result.stderr.splitlines() if not line.startswith("Note: ")]
        assert line.startswith("Error: ")
        assert not result.stdout
        return line

    return refusal


@pytest.fixture(scope="session")
def start():
    """Start a command in a process of its own."""

    def start(*arguments, env=None, **streams):
        command = [sys.executable, "-m", "roughbayes", *map(str, arguments)]
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        return subprocess.Popen(command, env=os.environ | (env or {}), **pipes | streams)

    return start


@pytest.fixture(scope="session")
def penguins_csv(root):
    return root / "examples" / "penguins.csv"


@pytest.fixture(scope="session")
def the_study(root, study_spec):
    """The arguments that give the study's table and spec."""
    return root / "examples" / "cosmetics.csv", "--spec", study_spec


@pytest.fixture(scope="session")
def penguin_model(run, penguins_csv, tmp_path_factory):
    path = tmp_path_factory.mktemp("model") / "penguins.json"
    run("mine", penguins_csv, "-d", "species", "-o", path)
    return path
