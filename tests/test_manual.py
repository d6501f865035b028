"""The examples in the manual, in docstrings and in the notebooks all run."""

import doctest
import importlib
import pkgutil
import re
from pathlib import Path

import nbclient
import nbformat
import pytest

import symbolic

ROOT = Path(__file__).parent.parent
PAGES = [
    page
    for page in [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
    if "```pycon" in page.read_text("utf-8")
]
MODULES = [module.name for module in pkgutil.walk_packages(symbolic.__path__, "symbolic.")]
FLAGS = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_page(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("MPLBACKEND", "Agg")
    examples = "\n\n".join(re.findall(r"```pycon\n(.*?)```", page.read_text("utf-8"), re.DOTALL))
    result = doctest.DocTestRunner(optionflags=FLAGS).run(
        doctest.DocTestParser().get_doctest(examples, {}, page.name, None, 0)
    )
    assert result.attempted and not result.failed


def test_docstrings():
    results = [doctest.testmod(importlib.import_module(name), optionflags=FLAGS) for name in MODULES]
    assert sum(result.attempted for result in results) and not any(result.failed for result in results)


@pytest.mark.parametrize("path", sorted((ROOT / "notebooks").glob("*.ipynb")), ids=lambda path: path.stem)
def test_notebook(path):
    def printed(notebook):
        outputs = [output for cell in notebook.cells for output in cell.get("outputs", [])]
        return [output.get("text") or output["data"].get("text/latex") for output in outputs]

    stored = nbformat.read(path, as_version=4)
    fresh = nbclient.execute(nbformat.read(path, as_version=4), cwd=str(path.parent))
    assert printed(fresh) == printed(stored)


def test_the_example_notes_have_their_one_slip_found():
    assert [step.line for step in symbolic.check_file(ROOT / "notebooks" / "notes.tex").refuted] == [10]
