import pytest

import ibgen
from ibgen.optimizer.editing import with_value

SHEET = ("site", "positions")


@pytest.mark.parametrize(
    ("before", "path", "after"),
    [
        ("a: 1  # one", SHEET, "a: 1  # one\nsite:\n  positions: p.csv\n"),
        (
            "site:\n    a: 1 # x\n\n# y\nb: 2\n",
            SHEET,
            "site:\n    a: 1 # x\n    positions: p.csv\n\n# y\nb: 2\n",
        ),
        ("site: {a: 1, } # x\n", SHEET, "site: {a: 1, positions: p.csv, } # x\n"),
        ("site: {}\n", SHEET, "site: {positions: p.csv}\n"),
        ("site: # later\nb: 2\n", SHEET, "site: {positions: p.csv} # later\nb: 2\n"),
        ('{"b": "ü"}', SHEET, '{"b": "ü", site: {positions: p.csv}}'),
        ("a: |\n  text\n\n...\n", SHEET, "a: |\n  text\nsite:\n  positions: p.csv\n\n...\n"),
        ("x-a: &a {b: 1}\nsite: *a\n", SHEET, "x-a: &a {b: 1}\nsite: {<<: *a , positions: p.csv}\n"),
        ("x-a: &a 1\nsite:\n  b: *a\n", SHEET, "x-a: &a 1\nsite:\n  b: *a\n  positions: p.csv\n"),
        ("x-a: &a 1\nsite:\n  b:\n  - *a\n", SHEET, "x-a: &a 1\nsite:\n  b:\n  - *a\n  positions: p.csv\n"),
        ("a:\n- one # 1\nb: 2\n", ("a", 1), "a:\n- one # 1\n- p.csv\nb: 2\n"),
        ("a: [one]\n", ("a", 1), "a: [one, p.csv]\n"),
        ("a: ['../one', two] # x\n", ("a", 0), "a: [p.csv, two] # x\n"),
    ],
)
def test_only_the_value_changes(before, path, after):
    assert with_value(before, "t.yaml", path, "p.csv") == after


def test_a_value_that_would_change_elsewhere_too_is_refused():
    with pytest.raises(ibgen.InputError, match=r"cannot set `site\.positions`"):
        with_value("site: &a {b: 1}\nother: *a\n", "t.yaml", SHEET, "p.csv")
