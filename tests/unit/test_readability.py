"""Two rules of CONTRIBUTING.md that ruff does not apply to a private package."""

import ast
from collections import Counter

from tests.support import ROOT

MODULES = {
    path.relative_to(ROOT): ast.parse(path.read_text("utf-8"))
    for path in (ROOT / "layers/core/litcoach").rglob("*.py")
}


def public_definitions(parent):
    for node in parent.body:
        if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef):
            is_overload = "overload" in map(ast.unparse, node.decorator_list)
            if not node.name.startswith("_") and not is_overload:
                yield node
            if isinstance(node, ast.ClassDef):
                yield from public_definitions(node)


def test_every_public_function_and_class_has_a_docstring():
    bare = []
    for path, module in MODULES.items():
        for node in public_definitions(module):
            if not ast.get_docstring(node):
                bare.append(f"{path}: {node.name}")
    assert bare == []


def test_no_class_name_means_two_things():
    names = Counter()
    for module in MODULES.values():
        names.update(n.name.lstrip("_") for n in module.body if isinstance(n, ast.ClassDef))
    assert [name for name, count in names.items() if count > 1] == []
