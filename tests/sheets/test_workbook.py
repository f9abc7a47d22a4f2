import io
import zipfile

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from openpyxl.utils import get_column_letter
from openpyxl.utils.escape import unescape

from ibgen.diagnostics import InputError
from ibgen.reading.tables import column_letter
from ibgen.rendering.workbook import Column, Formula, Sheet, Styled, StyledRow, workbook_bytes
from tests.sheets.reading import book


def one_column(values, **options):
    return workbook_bytes([Sheet("Tab", [Column("Value")], [[value] for value in values], **options)])


@pytest.mark.parametrize(
    "text", ["1/2", "=1+1", "=cmd|' /C calc'!A0", "007", "1E7", "#REF!", " <a&b> ", "TRUE"]
)
def test_text_stays_text(text):
    cell = book(one_column([text]), values=False).active["A2"]
    assert (cell.value, cell.data_type, cell.number_format) == (text, "s", "@")


@settings(max_examples=25, derandomize=True, deadline=None, database=None)
@given(st.lists(st.text(min_size=1) | st.sampled_from(["_x0041_", "a\0b", "a\r\nb"]), min_size=1))
def test_any_text_comes_back(texts):
    assert [unescape(value) for (value,) in book(one_column(texts)).active.values][1:] == texts


def test_only_a_formula_is_a_formula_and_it_carries_its_result():
    content = one_column([2.5, Formula("A2*2", 5)])
    assert book(content, values=False).active["A3"].value == "=A2*2"
    assert list(book(content).active.values) == [("Value",), (2.5,), (5,)]


def test_the_bytes_hold_no_clock():
    content = one_column(["a"])
    archive = zipfile.ZipFile(io.BytesIO(content))
    assert {member.date_time for member in archive.infolist()} == {(2000, 1, 1, 0, 0, 0)}
    assert book(content).properties.modified.year == 2000
    assert content == one_column(["a"])


def test_the_head_is_frozen_filtered_and_repeated_in_print():
    rows = ["a", "b", "sum"]
    tab = book(one_column(rows, title="T", warning="W", notes=["N"], footer="R&D", total_rows=1)).active
    assert [value for (value,) in tab.values] == ["T", "W", "N", "Value", *rows]
    assert (tab.freeze_panes, tab.print_title_rows, tab.auto_filter.ref) == ("A5", "$1:$4", "A4:A6")
    assert (tab.page_setup.fitToWidth, tab.page_setup.fitToHeight) == (1, 0)
    assert tab.oddFooter.left.text == "R&&D"


def test_a_column_fits_its_longest_value():
    assert 30 < book(one_column(["a", "0" * 30])).active.column_dimensions["A"].width < 35


def test_tab_names_are_legal_and_distinct_and_links_follow_them():
    names = ["a/b", "A:B", "History", "x" * 40, "x" * 41]
    rows = [[Styled("go", link=name)] for name in names]
    tabs = book(workbook_bytes([Sheet(name, [Column()], rows) for name in names]))
    assert tabs.sheetnames == ["a-b", "A-B (2)", "History (2)", "x" * 31, "x" * 27 + " (2)"]
    assert [cell.hyperlink.location for cell in tabs.active["A"]] == [f"'{n}'!A1" for n in tabs.sheetnames]


def test_spans_and_page_breaks():
    rows = [[Styled("wide", across=2), Styled("tall", down=2)], StyledRow(["a", "b"], new_page=True)]
    tab = book(workbook_bytes([Sheet("Tab", [Column()] * 3, rows)])).active
    assert list(tab.values) == [("wide", None, "tall"), ("a", "b", None)]
    assert sorted(map(str, tab.merged_cells.ranges)) == ["A1:B1", "C1:C2"]
    assert [item.id for item in tab.row_breaks.brk] == [1]


def test_column_letters():
    assert [column_letter(index) for index in range(800)] == [get_column_letter(n) for n in range(1, 801)]


def test_more_rows_than_a_workbook_holds_are_refused(monkeypatch):
    monkeypatch.setattr("ibgen.rendering.workbook.file.MAX_ROWS", 2)
    with pytest.raises(InputError, match="needs 3 rows"):
        one_column(["a", "b"])
