"""Imports run one way: down the table of folders in the manual, and with no cycle among files."""

import ast
import graphlib
import re
from pathlib import Path

ROOT = Path(__file__).parent.parent
MANUAL = (ROOT / "docs" / "engine.md").read_text(encoding="utf-8")
LAYERS = re.findall(r"^\| `([\w/]+?)(?:\.py)?` \|", MANUAL, re.MULTILINE)
FILES = {
    path.relative_to(ROOT / "symbolic").with_suffix("").as_posix(): path
    for path in (ROOT / "symbolic").rglob("*.py")
    if not path.name.startswith("__")
}


def imported_by(name):
    """Every file of ours that one imports, inside functions and for annotations too."""
    found = set()
    for node in ast.walk(ast.parse(FILES[name].read_text(encoding="utf-8"))):
        if isinstance(node, ast.ImportFrom):
            assert not node.level, f"{name} has a relative import"
            found |= {node.module, *(f"{node.module}.{alias.name}" for alias in node.names)}
        elif isinstance(node, ast.Import):
            found |= {alias.name for alias in node.names}
    ours = {module.removeprefix("symbolic.") for module in found if module.startswith("symbolic.")}
    return {module.replace(".", "/") for module in ours} & FILES.keys()


def layer_of(name):
    folders = [layer for layer in LAYERS if f"{name}/".startswith(f"{layer}/")]
    assert folders, f"{name} is in no folder of docs/engine.md"
    return LAYERS.index(max(folders, key=len))


def test_a_folder_imports_only_from_those_above_it():
    pairs = [(name, other) for name in FILES for other in imported_by(name)]
    assert pairs
    assert [(name, other) for name, other in pairs if layer_of(other) > layer_of(name)] == []


def test_no_files_import_each_other_in_a_cycle():
    graph = {name: imported_by(name) for name in FILES}
    assert set(graphlib.TopologicalSorter(graph).static_order()) == set(FILES)
