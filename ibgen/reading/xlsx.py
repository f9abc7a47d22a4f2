"""What openpyxl does not tell of a workbook: where its worksheets are, and which formulas lack a result."""

import io
import posixpath
import re
import zipfile
from collections.abc import Iterable, Iterator
from typing import Any
from xml.etree import ElementTree

_FORMULA = re.compile(rb"[<:]f[ />]")


def related(archive: zipfile.ZipFile, part: str) -> dict[str, tuple[str, str]]:
    """The kind and the path of each part that `part` refers to, by id. The empty part is the file itself."""
    folder = posixpath.dirname(part)
    found = {}
    for link in ElementTree.fromstring(archive.read(relations_of(part))):
        path = posixpath.normpath(posixpath.join(folder, link.get("Target", ""))).lstrip("/")
        found[link.get("Id", "")] = link.get("Type", "").rpartition("/")[2], path
    return found


def relations_of(part: str) -> str:
    folder, name = posixpath.split(part)
    return posixpath.join(folder, "_rels", f"{name}.rels")


def main_part(archive: zipfile.ZipFile) -> str:
    return next(path for kind, path in related(archive, "").values() if kind == "officeDocument")


def worksheets(archive: zipfile.ZipFile) -> dict[str, str]:
    """Each worksheet's path in the archive, by its name."""
    main = main_part(archive)
    parts = related(archive, main)
    found = {}
    for sheet in ElementTree.fromstring(archive.read(main)).iterfind("{*}sheets/{*}sheet"):
        link = next((value for key, value in sheet.items() if key.endswith("}id")), "")
        kind, path = parts.get(link, ("", ""))
        if kind == "worksheet" and path in archive.namelist():
            found[sheet.get("name", "")] = path
    return found


def uncalculated(worksheet: bytes) -> dict[int, frozenset[int]]:
    """By row, the columns of formulas that have no saved result. An empty text is a result."""
    found: dict[int, frozenset[int]] = {}
    if not _FORMULA.search(worksheet):
        return found
    rows = (node for _, node in ElementTree.iterparse(io.BytesIO(worksheet)) if node.tag.endswith("}row"))
    for line, row in numbered_rows(rows):
        columns = frozenset(column for column, cell in numbered_cells(row) if _lacks_result(cell))
        if columns:
            found[line] = columns
        row.clear()
    return found


def numbered_rows(rows: Iterable[Any]) -> Iterator[tuple[int, Any]]:
    """A row without a number follows the one before it."""
    line = 0
    for row in rows:
        line = int(float(row.get("r", line + 1)))
        yield line, row


def numbered_cells(row: Any) -> Iterator[tuple[int, Any]]:
    """Each cell with its column, from 0."""
    from openpyxl.utils.cell import coordinate_to_tuple

    column = -1
    for cell in row.findall("{*}c"):
        column = coordinate_to_tuple(cell.get("r"))[1] - 1 if cell.get("r") else column + 1
        yield column, cell


def _lacks_result(cell: ElementTree.Element) -> bool:
    if cell.find("{*}f") is None or cell.find("{*}is") is not None:
        return False
    result = cell.find("{*}v")
    return result is None or not (result.text or cell.get("t") == "str")
