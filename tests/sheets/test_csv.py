"""CSV text is what the csv module would write."""

import csv
import io

import pytest

from ibgen.rendering.files import csv_text


@pytest.mark.parametrize("cell", ["plain", "", None, 7, "a,b", 'a "b"', "a\nb", "a\rb", " é "])
@pytest.mark.parametrize("width", [1, 3])
def test_a_cell_is_quoted_only_where_it_must_be(cell, width):
    rows = [["title"] * width, ["x"] * width, [cell] * width]
    expected = io.StringIO()
    csv.writer(expected).writerows(rows)
    assert csv_text(rows[0], rows[1:]) == expected.getvalue().replace("\r\n", "\n")
