"""A label of any kind: what it says, before it is fitted to a stock."""

from collections.abc import Sequence
from typing import NamedTuple, Protocol

from ibgen.rendering.files import Cell

#: Text, and whether it is bold.
Line = tuple[str, bool]
Lines = tuple[Line, ...]


class Label(NamedTuple):
    #: What its Data Matrix holds: a cable's id, or the name of a bundle, rack, device or port.
    code: str
    title: str
    remark: Line
    #: Ways to set the rest of the text, best first.
    wordings: tuple[Lines, ...]
    #: The rack where it is stuck on.
    rack: str
    #: Its row of the CSV file.
    row: tuple[Cell, ...]
    #: Says less than the wordings, so it is used only where none of them fits.
    last_resort: Lines = ()
    #: Stands in for the title there, if the last resort spells that out.
    short_title: str = ""
    #: The RGB of its rails.
    colors: tuple[str, ...] = ()
    #: Of a splitter.
    leg: int = 0

    @property
    def lines(self) -> Lines:
        """The best wording."""
        return self.wordings[0]


class AnyLabel(Protocol):
    """A `Label`, or one that works out its text when it is asked."""

    @property
    def code(self) -> str: ...
    @property
    def title(self) -> str: ...
    @property
    def remark(self) -> Line: ...
    @property
    def lines(self) -> Lines: ...
    @property
    def wordings(self) -> Sequence[Lines]: ...
    @property
    def rack(self) -> str: ...
    @property
    def row(self) -> tuple[Cell, ...]: ...
    @property
    def last_resort(self) -> Lines: ...
    @property
    def short_title(self) -> str: ...
    @property
    def colors(self) -> tuple[str, ...]: ...
    @property
    def leg(self) -> int: ...


def remark_line(draft: bool, text: str) -> Line:
    return (f"DRAFT  {text}".rstrip() if draft else text, draft)


def status_word(draft: bool) -> str:
    return "DRAFT" if draft else "issued"
