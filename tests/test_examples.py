import re
import runpy


def text_of(path):
    """Without a panel's packed tables, whose last bits differ between machines."""
    return re.sub('data-(model|numbers)="[^"]*"', "", path.read_text("utf-8"))


def test_generated_files_are_fresh(root, tmp_path):
    runpy.run_path(str(root / "examples" / "rebuild.py"))["rebuild"](tmp_path)
    built = [path.relative_to(tmp_path) for path in tmp_path.glob("*/*")]
    assert len(built) == 5
    stale = [str(name) for name in built if text_of(root / name) != text_of(tmp_path / name)]
    assert not stale, "run: python examples/rebuild.py"
