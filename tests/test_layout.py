"""No two modules, and no two types, share a name unless they do the same job."""

import ast
from collections import defaultdict
from pathlib import Path

PACKAGE = Path(__file__).parent.parent / "roughbayes"
MODULES = [path.relative_to(PACKAGE) for path in PACKAGE.rglob("[!_]*.py")]


def twins(named):
    homes = defaultdict(list)
    for name, home in named:
        homes[name].append(str(home))
    return {name: found for name, found in homes.items() if len(found) > 1}


def does_anothers_job(path):
    """A command, a part of the scorer written again in SQL, or a layer's notebook view."""
    from roughbayes.cli import main

    is_command = path.parts[0] == "cli" and path.stem in main.commands
    is_sql = path.parent.name == "sql" and (PACKAGE / "scoring" / path.name).exists()
    return is_command or is_sql or path.stem == "view"


def test_modules_have_names_of_their_own():
    assert not twins((path.name, path) for path in MODULES if not does_anothers_job(path))


def test_types_have_names_of_their_own():
    assert not twins(
        (node.name, path)
        for path in PACKAGE.rglob("*.py")
        for node in ast.parse(path.read_text("utf-8")).body
        if isinstance(node, ast.ClassDef) and not node.name.startswith("_")
    )
