"""Rules of style that the linters cannot check."""

import ast
from collections import Counter

from tests.support import ROOT

TREES = {path: ast.parse(path.read_text()) for path in sorted((ROOT / "ibgen").rglob("*.py"))}


def test_a_class_name_has_one_meaning():
    names = Counter(
        node.name for tree in TREES.values() for node in tree.body if isinstance(node, ast.ClassDef)
    )
    assert [name for name, count in names.items() if count > 1] == []
