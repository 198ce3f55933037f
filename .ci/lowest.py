"""Run a quick part of the tests on the lowest declared version of each dependency.

python3 .ci/lowest.py FOLDER    FOLDER becomes a new virtual environment
"""

import subprocess
import sys
import tomllib
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
QUICK = [
    "tests/test_study.py",
    "tests/test_model.py",
    "tests/test_storage.py",
    "tests/test_contract.py",
    "tests/columns",
    "tests/reading",
    "tests/scoring",
    "tests/checking",
    "tests/cli/test_predict.py",
    "tests/estimators/test_estimators.py",
]

project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
extras = project["optional-dependencies"]
declared = [*project["dependencies"], *extras["dask"], *extras["spss"]]
lowest = [requirement.replace(">=", "==") for requirement in declared]
tools = [name for name in extras["test"] if not name.startswith(("roughbayes", "playwright"))]

venv.create(sys.argv[1], with_pip=True, symlinks=True)
python = Path(sys.argv[1], "bin", "python")
subprocess.run([python, "-m", "pip", "install", "--quiet", *lowest, *tools, ROOT], check=True)
sys.exit(subprocess.call([python, "-m", "pytest", "-q", *QUICK], cwd=ROOT))
