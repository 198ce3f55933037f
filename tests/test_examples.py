import runpy


def test_generated_files_are_fresh(root, tmp_path):
    runpy.run_path(str(root / "examples" / "rebuild.py"))["rebuild"](tmp_path)
    built = [path.relative_to(tmp_path) for path in tmp_path.glob("*/*")]
    assert len(built) == 5
    stale = [
        str(name)
        for name in built
        if (root / name).read_text("utf-8") != (tmp_path / name).read_text("utf-8")
    ]
    assert not stale, "run: python examples/rebuild.py"
