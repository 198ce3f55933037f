"""The manual's commands print what it shows, and its Python examples run."""

import doctest
import re
import runpy
import shutil
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]


def pages_with(language):
    pages = [page for page in PAGES if f"```{language}\n" in page.read_text("utf-8")]
    return pytest.mark.parametrize("page", pages, ids=lambda page: page.stem)


@pytest.mark.skipif(not shutil.which("bash"), reason="the docs' commands are for a POSIX shell")
@pages_with("console")
def test_commands_print_what_the_page_shows(page):
    faults = runpy.run_path(str(ROOT / "examples" / "replay.py"))["replay"](page)[1]
    assert not faults, "run: python examples/replay.py --update PAGE\n" + "\n\n".join(faults)


@pytest.fixture
def beside_the_examples(tmp_path, monkeypatch):
    for name in ("examples", "rules"):
        shutil.copytree(ROOT / name, tmp_path / name)
    monkeypatch.chdir(tmp_path)


@pages_with("pycon")
def test_python_prints_what_the_page_shows(page, beside_the_examples):
    text = re.sub("^```.*", "", page.read_text("utf-8"), flags=re.M)
    examples = doctest.DocTestParser().get_doctest(text, {}, page.name, str(page), 0)
    runner = doctest.DocTestRunner(optionflags=doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE)
    assert not runner.run(examples).failed


def test_the_readmes_python_runs(beside_the_examples, tmp_path, capsys):
    blocks = re.findall(r"^```python\n(.*?)^```", PAGES[0].read_text("utf-8"), re.M | re.S)
    exec("\n".join(blocks), {})
    assert "Gentoo" in capsys.readouterr().out
    assert (tmp_path / "penguins.html").exists()


def test_every_public_name_has_an_example_and_is_in_the_reference():
    import roughbayes as rb
    from roughbayes import estimators, rough

    reference = (ROOT / "docs" / "reference.md").read_text("utf-8")
    for module in (rb, rough, estimators):
        assert f"::: {module.__name__}\n" in reference
        public = {name: getattr(module, name) for name in module.__all__}
        assert not [n for n, own in public.items() if callable(own) and ">>>" not in own.__doc__]
