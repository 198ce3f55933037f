"""Runs roughbayes from a checkout, setting up a virtual environment on first use.

python3 run.py mine examples/penguins.csv -d species    any roughbayes command
python3 run.py test                                     the tests; pytest's flags may follow
"""

import os
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent
ENVIRONMENT = Path(os.environ.get("ROUGHBAYES_VENV", ROOT / ".venv"))
PYTHON = ENVIRONMENT / ("Scripts" if os.name == "nt" else "bin") / "python"


def install(target: str) -> None:
    """Once for each target, and again whenever the dependencies may have changed."""
    wanted = (ROOT / "pyproject.toml").read_bytes()
    record = ENVIRONMENT / f"installed{target}"
    if record.exists() and record.read_bytes() == wanted:
        return
    print(f"Installing into {ENVIRONMENT} ...", file=sys.stderr)
    if not any(ENVIRONMENT.glob("installed*")):
        venv.create(ENVIRONMENT, with_pip=True, symlinks=os.name != "nt")
    pip = [PYTHON, "-m", "pip", "install", "--quiet", "--disable-pip-version-check"]
    if subprocess.call([*pip, "-e", f"{ROOT}{target}"], stdout=sys.stderr):
        sys.exit("The installation failed.")
    record.write_bytes(wanted)


def main(arguments: list[str]) -> int:
    if arguments[:1] == ["test"]:
        install("[test]")
        return subprocess.call([PYTHON, "-m", "pytest", "-n", "2", *arguments[1:]], cwd=ROOT)
    install("")
    return subprocess.call([PYTHON, "-m", "roughbayes", *arguments])


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
