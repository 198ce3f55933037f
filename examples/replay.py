"""Run the commands in the docs' console blocks, and compare their output with what is shown.

    python examples/replay.py [--update] PAGE...

A page's commands run in order, in a fresh copy of the examples. A line of `...` stands for lines
that are left out, and a command with nothing under it only has to succeed. With `--update`, the
page gets the new output.
"""

import argparse
import contextlib
import os
import re
import shlex
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from click.testing import CliRunner

from roughbayes.cli import main

ROOT = Path(__file__).resolve().parent.parent
BLOCK = re.compile(r"(?<=^```console\n).*?(?=^```$)", re.MULTILINE | re.DOTALL)
COMMAND = re.compile(r"^\$ ((?:.*\\\n)*.*)\n((?:(?!\$ ).*\n)*)", re.MULTILINE)
NUMBER = re.compile(r"\d[\d,]*(?:\.\d+)?")
SHELL = 'roughbayes() { "$0" -m roughbayes "$@"; }; python() { "$0" "$@"; }; '
GAP = "..."


def run(command: str) -> tuple[int, list[str]]:
    """The exit status, and the lines of both streams. Plain commands run in this process."""
    command = command.replace("python3 run.py", "roughbayes")
    words = shlex.split(command.replace("\\\n", " "), comments=True)
    if (
        words[0] == "roughbayes"
        and not {"|", ">", "2>", "&&", ";"} & set(words)
        and "$" not in command
    ):
        done = CliRunner().invoke(main, words[1:], catch_exceptions=False, env={"COLUMNS": "100"})
        status, output = done.exit_code, done.output
    else:
        shell = ["bash", "-c", f"{SHELL}exec 2>&1; {command}", sys.executable]
        done = subprocess.run(shell, capture_output=True, env=os.environ | {"COLUMNS": "100"})
        status, output = done.returncode, done.stdout.decode()
    return status, [line.rstrip() for line in output.rstrip().splitlines()]


def shape(line: str) -> list[str]:
    return re.sub(r"([─-])\1+", r"\1", NUMBER.sub("0", line)).split()


def agree(shown: str, found: str) -> bool:
    """Processors round differently, so a figure may be off by one in its last digit."""
    if shape(shown) != shape(found):
        return False
    for old, new in zip(NUMBER.findall(shown), NUMBER.findall(found), strict=True):
        a, b = (float(own.replace(",", "")) for own in (old, new))
        step = 10.0 ** -len(old.partition(".")[2]) if "." in old else 0
        if abs(a - b) > max(1.01 * step, 0.001 * a):
            return False
    return True


def follow(shown: list[str], found: list[str], alike) -> list[str] | None:
    """The shown lines as they now read, or None if they are not there in this order."""
    if not shown:
        return None if found else []
    if shown[0].strip() == GAP:
        for skipped in range(len(found) + 1):
            if (rest := follow(shown[1:], found[skipped:], alike)) is not None:
                return [shown[0], *rest]
        return None
    if not found or not alike(shown[0], found[0]):
        return None
    rest = follow(shown[1:], found[1:], alike)
    return None if rest is None else [found[0], *rest]


def replay(page: Path) -> tuple[str, list[str]]:
    """The page with its output brought up to date as far as it can be, and what did not agree."""
    faults = []

    def one(match: re.Match) -> str:
        command, shown = match[1], match[2].rstrip().splitlines()
        status, found = run(command)
        if (follow(shown, found, agree) is not None) if shown else status == 0:
            return match[0]
        faults.append("\n".join([f"$ {command}", *found[:40]]))
        renewed = follow(shown, found, lambda a, b: shape(a) == shape(b))
        if renewed is None:
            renewed = shown if GAP in map(str.strip, shown) or not shown else found
        spacing = match[2][len(match[2].rstrip()) + 1 :]
        return "".join(f"{line}\n" for line in (f"$ {command}", *renewed)) + spacing

    text = page.read_text("utf-8")
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        for name in ("examples", "rules"):
            shutil.copytree(ROOT / name, name)
        return BLOCK.sub(lambda block: COMMAND.sub(one, block[0]), text), faults


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("pages", nargs="+", type=Path, metavar="PAGE")
    parser.add_argument("--update", action="store_true")
    options, n_faults = parser.parse_args(), 0
    for page in options.pages:
        text, faults = replay(page)
        if options.update and faults:
            page.write_text(text, "utf-8")
            faults = replay(page)[1]
        n_faults += len(faults)
        print(
            *(f"{page} shows something else for:\n{fault}\n" for fault in faults), end="", sep="\n"
        )
    sys.exit(n_faults > 0)
