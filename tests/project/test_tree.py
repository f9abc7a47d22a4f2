"""Rules of style that the linters cannot check."""

import ast
import re
from collections import Counter

from tests.support import ROOT

TREES = {path: ast.parse(path.read_text()) for path in sorted((ROOT / "ibgen").rglob("*.py"))}


def type_names(tree):
    for node in tree.body:
        if isinstance(node, ast.ClassDef):
            yield node.name
        elif isinstance(node, ast.Assign) and re.match("[A-Z][a-z]", name := ast.unparse(node.targets[0])):
            yield name


def test_the_name_of_a_class_or_a_public_type_has_one_meaning():
    names = Counter(name for tree in TREES.values() for name in type_names(tree))
    assert [name for name, count in names.items() if count > 1] == []
