"""A cable as one row of a sheet or export gives it."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from ibgen.diagnostics import quoted
from ibgen.model.notices import Where
from ibgen.model.words import counted, listed
from ibgen.reading.tables import Row, column_letter


class SheetEnd(NamedTuple):
    """The cells of one end of a cable."""

    device: str
    port: str
    hca: str = ""
    rack: str = ""
    u: str = ""
    kind: str = ""
    #: The port's cell, for messages.
    cell: str = ""
    #: The card that holds the port.
    slot: str = ""


class SheetRow(NamedTuple):
    a: SheetEnd
    b: SheetEnd
    speed: str
    #: It is in the Cable Validation Tool's layout, where a host's port n is an HCA and the b end a switch.
    numbered_hcas: bool
    where: Where
    #: The cells that were not read, each with its column's name.
    unread: tuple[tuple[str, str], ...] = ()


#: One end of a cable, with its row.
Mention = tuple[SheetEnd, SheetRow]


def column_name(header: Row | None, column: int) -> str:
    """A letter, with the title where there is one."""
    title = header.cells[column] if header and column < len(header.cells) else ""
    return f"{column_letter(column)} ({quoted(title)})" if title else column_letter(column)


def skipped_notes(skipped: Mapping[str, Sequence[Where]]) -> list[str]:
    """`skipped` has the rows that were left out, by what they are."""
    return [
        f"{rows[0]}: skipped {counted(len(rows), 'row')} {reason} ({listed((row.line for row in rows), 5)})."
        for reason, rows in skipped.items()
        if rows
    ]
