"""Rules about the package's structure that the import contracts cannot state."""

import ast
import re
import subprocess
import sys
from collections import Counter
from graphlib import TopologicalSorter
from pathlib import Path

import grimp

import mlrule_gui

PACKAGE = Path(mlrule_gui.__file__).parent


def nodes(folder):
    for path in folder.rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_bytes())):
            yield path, node


def test_no_modules_import_one_another_in_a_circle():
    """Imports inside functions and those for type checking count too. A failure names the circle."""
    graph = grimp.build_graph("mlrule_gui", cache_dir=None)
    imports = {module: graph.find_modules_directly_imported_by(module) for module in graph.modules}
    assert "mlrule_gui.data.load" in imports["mlrule_gui.cli.info"]  # made inside a function
    TopologicalSorter(imports).prepare()


def test_no_two_public_classes_share_a_name():
    names = Counter(node.name for _, node in nodes(PACKAGE) if isinstance(node, ast.ClassDef))
    assert names["Document"] == 1
    assert [name for name, count in names.items() if count > 1 and not name.startswith("_")] == []


def test_the_document_alone_changes_its_state_and_emits():
    outside_calls = re.compile(r"\.(_\w+|\w+\.emit|history\.(record|move|rewrite))$")
    faults = []
    for path, node in nodes(PACKAGE / "app"):
        if isinstance(node, ast.Attribute) and (use := re.search(r"\b_?document(\.[\w.]+)$", ast.unparse(node))):
            is_changed = not isinstance(node.ctx, ast.Load) or outside_calls.match(use[1])
            faults += [f"{path.name}:{node.lineno}"] * bool(is_changed)
    assert faults == []


def test_the_command_line_starts_without_numpy():
    subprocess.run([sys.executable, "-c", "import sys, mlrule_gui.cli; sys.exit('numpy' in sys.modules)"], check=True)
