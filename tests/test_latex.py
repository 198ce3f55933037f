import shutil
import subprocess

import pandas as pd
import pytest

import roughbayes as rb
from roughbayes import rough
from roughbayes.errors import LimitError, TableError

AWKWARD = ["[1] 50% & up", r"\input{a}_b", "*#$^~", 'a--b <"c"> | `d`', "é ≥ α"]


@pytest.fixture(scope="module")
def tables():
    table = pd.DataFrame({"R&D_%": AWKWARD * 9, "x": [1.5, 2.5, 3.5] * 15})
    table["$y"] = table["R&D_%"]
    system = rb.ordered_system(table, "$y")
    short = system.take(slice(5))
    results = [
        rb.fit(table, "$y", rules="lem2", bayes="naive").rules,
        system,
        rough.approximate(system),
        rough.approximate(short).members(),
        rough.fuzzy_approximate(system),
        rough.reduct(system),
        rough.all_reducts(system),
        rough.discernibility_matrix(short),
        rough.discernibility_function(short),
        rough.significance(system),
    ]
    return [rb.to_latex(result) for result in results]


def test_users_text_is_escaped(tables):
    rules, system, sizes, members = tables[:4]
    assert r"R\&D\_\% is \textbackslash{}input\{a\}\_b" in rules
    assert "otherwise" in rules
    assert r"\begin{longtable}" in system
    assert "\n{[}1] 50\\% \\& up & 9 & 9 & 9 & 0 & 1.000 \\\\\n" in sizes
    assert r"\{0\} & \{0\}" in members
    assert not any(raw in text for text in tables for raw in (r"\input", "R&D", "--", "≥"))


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="LaTeX is not installed")
def test_it_compiles(tables, tmp_path):
    head = r"\documentclass{article}\usepackage{longtable}\begin{document}"
    document = "\n".join([head, *tables, r"\end{document}"])
    (tmp_path / "all.tex").write_text(document, encoding="utf-8")
    command = ["pdflatex", "-halt-on-error", "-draftmode", "-interaction=nonstopmode", "all.tex"]
    result = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=False)
    assert result.returncode == 0, result.stdout[-1000:]


def test_refusals():
    with pytest.raises(TableError, match="no LaTeX form"):
        rb.to_latex(5)
    with pytest.raises(LimitError, match="up to 200,000 cells"):
        rb.to_latex(pd.Series(range(200_001)))
