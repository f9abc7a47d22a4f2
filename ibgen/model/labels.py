"""Label stock, and what the inventory asks of its labels."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from ibgen.model.notices import Where
from ibgen.model.patterns import TextPattern

STOCK_KEYS = ("stock", "roll", "flat_stock", "flat_roll", "port_stock", "port_roll")


@dataclass(frozen=True, slots=True)
class LabelFace:
    """A printable area, from the top left corner of its label."""

    x_mm: float
    y_mm: float
    #: Printed upside down, to read upright once the label is folded.
    turned: bool = False


@dataclass(frozen=True, slots=True, kw_only=True)
class LabelSheet:
    """Labels on a page, numbered from 1 along each row from the top left."""

    width_mm: float
    height_mm: float
    columns: int
    rows: int
    left_mm: float
    top_mm: float
    pitch_x_mm: float
    pitch_y_mm: float

    @property
    def positions(self) -> int:
        return self.columns * self.rows

    def corner_mm(self, index: int) -> tuple[float, float]:
        """The top left corner of a label, counted from 0."""
        row, column = divmod(index, self.columns)
        return self.left_mm + column * self.pitch_x_mm, self.top_mm + row * self.pitch_y_mm


@dataclass(frozen=True, kw_only=True)
class LabelStock:
    """The geometry of a sheet or roll of labels."""

    name: str
    title: str
    assumed: bool = False
    note: str = ""
    #: `flag`, `wrap` or `flat`.
    style: str
    width_mm: float
    height_mm: float
    #: Every face has this size and carries the same print. A flag has two.
    face_width_mm: float
    face_height_mm: float
    faces: tuple[LabelFace, ...]
    #: Kept clear inside each face, for the printer's drift.
    margin_mm: float
    #: Whether the labels carry a Data Matrix code.
    code: bool
    #: None on a roll.
    sheet: LabelSheet | None


@dataclass(frozen=True, slots=True)
class RailColor:
    """The color that marks a rail's labels."""

    #: Printed beside the color, for thermal printers and for readers who cannot tell colors apart.
    name: str
    #: Six hex digits in capitals, without `#`.
    rgb: str


class ListedNumber(NamedTuple):
    """A row of the customer's list, as it is written. It names a cable by its id or by one of its ports."""

    number: str
    cable: str
    device: str
    port: str
    where: Where


@dataclass(frozen=True, kw_only=True)
class Numbering:
    """Where the customer's cable numbers come from."""

    pattern: TextPattern | None
    first: int
    #: Issued numbers that the pattern does not give are replaced.
    renumber: bool
    listed: tuple[ListedNumber, ...]
    where: Where


@dataclass(frozen=True, kw_only=True)
class LabelWording:
    """The customer's patterns for a cable's labels. Each is empty where the usual text stands."""

    title: TextPattern | None = None
    lines: tuple[TextPattern, ...] = ()
    extra_lines: tuple[TextPattern, ...] = ()

    @cached_property
    def fields(self) -> frozenset[str]:
        patterns = (self.title, *self.lines, *self.extra_lines)
        return frozenset(name for pattern in patterns if pattern for name in pattern.fields)

    def issued(self) -> dict[str, str]:
        """As the lock records it: by key of the inventory, with a line break between lines."""
        given = {"title": (self.title,), "lines": self.lines, "extra_lines": self.extra_lines}
        return {
            key: "\n".join(p.text for p in patterns if p) for key, patterns in given.items() if any(patterns)
        }


@dataclass(frozen=True, kw_only=True)
class LabelSettings:
    """What labels say, and how they are printed. The flat stock is for bundles, racks and devices."""

    stock: LabelStock
    roll: LabelStock
    flat_stock: LabelStock
    flat_roll: LabelStock
    #: For the ports of panels.
    port_stock: LabelStock
    port_roll: LabelStock
    dpi: int
    #: The sheet printer's correction, to the right and down.
    offset_x_mm: float
    offset_y_mm: float
    #: By rail, as `Link.rail` counts them. A rail that is left out has no color.
    rail_colors: Mapping[int, RailColor] = field(default_factory=dict)
    numbering: Numbering | None = None
    wording: LabelWording = LabelWording()
    where: Where
