"""An output file, made only when it is wanted."""

import csv
import io
import json
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime
from functools import lru_cache
from itertools import islice

from ibgen.model.words import figure

Cell = str | int | float | None
#: The date inside every workbook, so that the same plan gives the same bytes.
WRITTEN_AT = datetime(2000, 1, 1)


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
            while batch := list(islice(made, 256)):
                yield "".join(batch).encode()

    def content(self) -> bytes:
        return b"".join(self.pieces())


def csv_text(columns: Sequence[str], rows: Iterable[Sequence[Cell]]) -> str:
    """CSV with a header. Text that a spreadsheet would run as a formula gets a leading apostrophe."""
    buffer = io.StringIO()
    writer = csv.writer(buffer, lineterminator="\n")
    writer.writerow(columns)
    writer.writerows(map(_csv_cell, row) for row in rows)
    return buffer.getvalue()


def json_text(data: object) -> str:
    return json.dumps(data, indent=2, ensure_ascii=False) + "\n"


@lru_cache(maxsize=4096, typed=True)
def _csv_cell(cell: Cell) -> Cell:
    if isinstance(cell, str):
        return f"'{cell}" if cell and cell[0] in "=+-@\t\r" else cell
    return figure(cell, 4) if isinstance(cell, float) else cell
