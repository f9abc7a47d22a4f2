"""An output file, made only when it is wanted."""

import csv
import io
import json
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime
from itertools import islice
from typing import cast

from ibgen.model.words import figure

Cell = str | int | float | None
#: The date inside every workbook, so that the same plan gives the same bytes.
WRITTEN_AT = datetime(2000, 1, 1)

_BATCH_ROWS = 1_000
_QUOTED = '",\r\n'
_FORMULA_STARTS = tuple("=+-@\t\r")


@dataclass(frozen=True, slots=True)
class File:
    """`path` is relative to the output folder, with forward slashes. Text is written as UTF-8."""

    path: str
    #: A large file can be given in pieces, so that it is never whole in memory.
    make: Callable[[], str | bytes | Iterator[str]]

    def pieces(self) -> Iterator[bytes]:
        made = self.make()
        if isinstance(made, bytes):
            yield made
        elif isinstance(made, str):
            yield made.encode()
        else:
            yield from (piece.encode() for piece in made)

    def content(self) -> bytes:
        return b"".join(self.pieces())


def csv_text(columns: Sequence[str], rows: Iterable[Sequence[Cell]]) -> str:
    """CSV with a header. Text that a spreadsheet would run as a formula gets a leading apostrophe."""
    return "".join(csv_pieces(columns, rows))


def csv_pieces(columns: Sequence[str], rows: Iterable[Sequence[Cell]]) -> Iterator[str]:
    """`csv_text`, some rows at a time."""
    yield _csv_line(columns) + "\n"
    rest = iter(rows)
    while batch := list(islice(rest, _BATCH_ROWS)):
        spelled = zip(*map(_csv_column, zip(*batch, strict=True)), strict=True)
        yield "\n".join([",".join(row) or '""' for row in spelled]) + "\n"


def json_text(data: object) -> str:
    return json.dumps(data, indent=2, ensure_ascii=False) + "\n"


def _csv_line(cells: Sequence[str]) -> str:
    buffer = io.StringIO()
    csv.writer(buffer).writerow(cells)
    return buffer.getvalue().removesuffix("\r\n")


def _csv_column(cells: Sequence[Cell]) -> Iterable[str]:
    """The cells as they are written. A column has few distinct values, and most need no change."""
    changed: dict[Cell, str] = {}
    texts = []
    for cell in set(cells):
        if isinstance(cell, str):
            texts.append(cell)
            if cell.startswith(_FORMULA_STARTS):
                changed[cell] = f"'{cell}"
        elif cell is None:
            changed[cell] = ""
        else:
            changed[cell] = figure(cell, 4) if isinstance(cell, float) else str(cell)
    together = "".join(texts)
    if any(mark in together for mark in _QUOTED):
        changed |= {text: _csv_line([changed.get(text, text)]) for text in texts if text}
    return cast("Iterable[str]", map(changed.get, cells, cells) if changed else cells)
