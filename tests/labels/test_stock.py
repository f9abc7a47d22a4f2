"""Stock in the catalog, and the inventory's choice of it."""

import pytest

from ibgen.catalog.loader import load_catalog
from ibgen.diagnostics import InputError
from ibgen.model.labels import LabelFace
from tests.support import case_data, output, plan_of


def with_labels(folder, stock=None, **labels):
    data = case_data("xdr-128") | {"labels": labels}
    if stock:
        (folder / "own.yaml").write_text(f"version: 1\nlabel_stock:\n  mine: {{{stock}}}\n")
        data["catalog"] = "own.yaml"
    return plan_of(folder, data)


def test_every_paper_has_every_style_and_what_is_assumed_says_so():
    catalog = load_catalog().label_stock
    forms = {(stock.sheet and stock.sheet.width_mm, stock.style) for stock in catalog.values()}
    assert forms == {(paper, style) for paper in (215.9, 210, None) for style in ("flag", "wrap", "flat")}
    assert all(stock.note for stock in catalog.values() if stock.assumed)


def test_flat_labels_follow_the_paper(tmp_path):
    assert with_labels(tmp_path, stock=None).labels.flat_stock.name == "letter-flat"
    data = case_data("xdr-128") | {"labels": {"stock": "A4-Wrap"}}
    assert plan_of(tmp_path, data).labels.flat_stock.name == "a4-flat"


def test_own_stock_is_assumed_and_centered(tmp_path):
    own = "style: flag, paper: a4, width_mm: 100, height_mm: 30, face_width_mm: 40, columns: 2, rows: 9"
    stock = with_labels(tmp_path, own).catalog.label_stock["mine"]
    assert stock.assumed
    assert stock.faces == (LabelFace(0, 0), LabelFace(60, 0))
    assert (stock.sheet.corner_mm(0), stock.sheet.corner_mm(3)) == ((5, 13.5), (105, 43.5))


def test_narrow_tape_takes_two_lines_and_no_code(tmp_path):
    own = "style: flat, paper: roll, width_mm: 60, height_mm: 9, margin_mm: 0.5, code: false"
    first = output(with_labels(tmp_path, own, roll="mine"), "labels/labels.zpl").split(b"^XZ")[0]
    assert (first.count(b"^BX"), first.count(b"^FD")) == (0, 4)


@pytest.mark.parametrize(
    ("own", "message"),
    [
        ("style: flat, paper: a4", "needs `width_mm`, `height_mm`"),
        ("style: flat, paper: a4, width_mm: 50, height_mm: 20", "needs `columns`, `rows`"),
        ("like: a4-flat, columns: 4", "the columns of `mine` end at 268.82 mm on a page of 210 mm"),
        ("like: a4-flat, pitch_y_mm: 5", "the rows of `mine` overlap"),
        ("like: roll-flag, face_width_mm: 60", "has room for a `face_width_mm` of 50.8, not 60"),
        ("like: roll-flag, face_left_mm: 10", "runs past the label's fold or edge"),
    ],
)
def test_impossible_stock_is_refused(tmp_path, own, message):
    with pytest.raises(InputError) as caught:
        with_labels(tmp_path, own)
    assert "own.yaml:3: " in str(caught.value)
    assert message in str(caught.value)


@pytest.mark.parametrize(
    ("labels", "message"),
    [
        ({"stock": "leter-flag"}, "Did you mean `letter-flag`?"),
        ({"stock": "roll-flag"}, "`roll-flag` is a roll, not a sheet"),
        ({"roll": "a4-flag"}, "`a4-flag` is a sheet, not a roll"),
        ({"offset_x_mm": -8}, "pushes the print of `letter-flag` off the page"),
    ],
)
def test_a_wrong_choice_is_refused(tmp_path, labels, message):
    with pytest.raises(InputError) as caught:
        plan_of(tmp_path, case_data("xdr-128") | {"labels": labels})
    assert message in str(caught.value)
