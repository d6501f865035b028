"""The LaTeX that we emit for the catalogue: our checker reads it and refutes nothing, and it typesets."""

import json
import re
import shutil
import subprocess

import pytest

import symbolic as sy
from symbolic.bayes.families.summary import Summary
from symbolic.cli import main
from symbolic.families import CATALOGUE
from symbolic.printing.derivation import as_document


@pytest.fixture(scope="module")
def derivations():
    return {name: Summary(make().conjugate_prior()).derivation for name, make in CATALOGUE.items()}


@pytest.mark.parametrize("name", sorted(CATALOGUE))
def test_the_checker_accepts_the_derivation(name, derivations, tmp_path):
    path = tmp_path / "derivation.tex"
    path.write_text(derivations[name].latex("full", document=True), encoding="utf-8")
    steps = sy.check_file(path, timeout=0.5).steps
    assert [step for step in steps if step.status in ("refuted", "unreadable")] == []
    assert sum(step.status in ("proved", "conditional") for step in steps) >= 2


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs pdflatex")
def test_it_compiles_with_no_overfull_line(derivations, tmp_path, capsys):
    main(["table"])
    parts = [derivation.latex(level) for derivation in derivations.values() for level in ("brief", "full")]
    (tmp_path / "all.tex").write_text(
        as_document("\n\n".join([capsys.readouterr().out, *parts])), encoding="utf-8"
    )
    command = ["pdflatex", "-interaction=nonstopmode", "-halt-on-error", "all.tex"]
    done = subprocess.run(
        command, cwd=tmp_path, capture_output=True, text=True, errors="replace", check=False
    )
    assert done.returncode == 0, done.stdout[-2000:]
    assert re.findall(r"Overfull \\hbox.*", done.stdout) == []


def node(script, text=""):
    return subprocess.run(["node", "-e", script], input=text, capture_output=True, text=True, check=False)


@pytest.mark.skipif(
    not shutil.which("node") or node("require('katex')").returncode != 0, reason="needs KaTeX"
)
def test_it_renders_in_katex(derivations):
    displays = [
        tex
        for d in derivations.values()
        for tex in re.findall(r"\$\$(.*?)\$\$", d.markdown("full"), re.DOTALL)
    ]
    render = "require('katex').renderToString(tex, {displayMode: true, strict: true})"
    done = node(
        f"JSON.parse(require('fs').readFileSync(0, 'utf8')).forEach(tex => {render})", json.dumps(displays)
    )
    assert displays and done.returncode == 0, done.stderr[-2000:]
