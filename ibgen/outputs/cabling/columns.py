"""The columns that a cable list can have, and what each says of its rows."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cache, cached_property
from itertools import repeat
from operator import attrgetter

from ibgen.model.field import STATES, UNMARKED
from ibgen.model.kits import kit_of
from ibgen.model.marking import cable_rails
from ibgen.model.plan import Plan
from ibgen.model.wiring import End
from ibgen.outputs._racks import slot_of
from ibgen.outputs.cabling.pulls import Pull
from ibgen.rendering.workbook import BOLD, CENTERED, TICK_BOX, WRAPPED, Column, SheetCell, Style, Styled

STEPS = ("label", "pull", "plug", "test")
# As text, a serial keeps its leading zeros and all its digits, and `1E5` is no number.
_TYPED = Style(number_format="@")
#: `ibgen record` reads these back by their titles.
FILL_IN = (
    Column("State", 9, _TYPED, fill_in=True, choices=STATES),
    Column("Fitted part", 17, _TYPED, fill_in=True),
    Column("Serial", 17, _TYPED, fill_in=True),
    Column("By", 9, _TYPED, fill_in=True),
    Column("Date", 17, Style(number_format="yyyy-mm-dd hh:mm"), fill_in=True),
    Column("Loss (dB)", 7, CENTERED, fill_in=True),
    Column("Note", 30, _TYPED, fill_in=True),
)
_END_COLUMNS = {
    "hall": Column("hall"),
    "rack": Column("rack"),
    "u": Column("U", style=CENTERED),
    "slot": Column("slot", style=CENTERED),
    "device": Column("device", style=WRAPPED, wrap_at=28, folds=True),
    "port": Column("port", style=BOLD),
    "module": Column("module", folds=True),
}
_COLUMNS = {
    "cable": Column("Cable", style=BOLD),
    "number": Column("Number", style=BOLD),
    "part": Column("Part", style=WRAPPED, wrap_at=30, folds=True),
    "length": Column("Length (m)", style=CENTERED),
    "feet": Column("Length (ft)", style=CENTERED),
    "rail": Column("Rail", style=CENTERED),
    "order": Column("Order", style=CENTERED),
    "bundle": Column("Bundle", folds=True),
    "loom": Column("Loom", style=CENTERED),
    "recorded_part": Column("Recorded part", folds=True),
    **{name: Column(name.capitalize()) for name in ("kit", "fabric", "tier", "kind", "medium", "recorded")},
    **{step: Column(step.capitalize(), style=CENTERED) for step in STEPS},
}
#: What a list has unless the inventory chooses. Those of `_IF_NEEDED` are left out where they would be empty.
_USUAL = (
    "cable",
    "number",
    *(
        f"{side}_{name}"
        for side in ("from", "to")
        for name in ("rack", "u", "slot", "device", "port", "module")
    ),
    "part",
    "length",
    "rail",
    "order",
    "bundle",
    "loom",
    *STEPS,
)
_IF_NEEDED = (("from_slot",), ("to_slot",), ("from_module", "to_module"), ("loom",))
_OF_PULL = {
    "cable": "name",
    "order": "bundle.order",
    "bundle": "bundle.name",
    **{name: f"cable.{name}" for name in ("part", "fabric", "tier", "kind", "medium")},
}


@cache
def list_column(name: str, sides: tuple[str, str]) -> Column:
    """`sides` are the words for the near and the far end."""
    side, _, field = name.partition("_")
    if side not in ("from", "to"):
        return _COLUMNS[name]
    column = _END_COLUMNS[field]
    near, far = sides
    return column._replace(title=f"{far if side == 'to' else near} {column.title}")


class ListCells:
    """Fills the cable lists of one plan, a column at a time."""

    def __init__(self, plan: Plan) -> None:
        self._plan = plan
        self._slots = {name: slot_of(plan, name) or "" for name in plan.devices}
        left_out = {"number": not plan.numbers, "rail": not plan.labels.rail_colors}
        names = [*plan.sheets.columns] or [name for name in _USUAL if not left_out.get(name)]
        if plan.sheets.in_feet and "length" in names:
            names.insert(names.index("length") + 1, "feet")
        if plan.marks:
            names.append("recorded")
        if any(mark.fitted for mark in plan.marks.values()):
            names.append("recorded_part")
        self._names = names

    def table(self, listing: Sequence[Pull]) -> dict[str, list[SheetCell]]:
        """Each column's cells, by its name."""
        ends = {"from": [pull.near for pull in listing], "to": [pull.far for pull in listing]}
        table = {}
        for name in self._names:
            side, _, field = name.partition("_")
            table[name] = list(self._at_ends(field, ends[side]) if side in ends else self._of(name, listing))
        for names in _IF_NEEDED:
            if not (self._plan.sheets.columns or any(any(table[name]) for name in names)):
                for name in names:
                    del table[name]
        return table

    def _at_ends(self, field: str, ends: Sequence[End]) -> Iterable[SheetCell]:
        if field == "hall":
            return [self._plan.racks[end.rack].hall for end in ends]
        if field == "slot":
            return [self._slots[end.device] for end in ends]
        return map(attrgetter(field), ends)

    def _of(self, name: str, listing: Sequence[Pull]) -> Iterable[SheetCell]:
        if name in STEPS:
            return repeat(TICK_BOX, len(listing))
        return map(attrgetter(_OF_PULL[name]) if name in _OF_PULL else self._readers[name], listing)

    @cached_property
    def _readers(self) -> Mapping[str, Callable[[Pull], SheetCell]]:
        plan = self._plan
        return {
            "number": lambda pull: plan.numbers.get(pull.cable.id, ""),
            "length": lambda pull: pull.cable.length_m or "",
            "feet": lambda pull: plan.sheets.length(pull.cable.length_m) or "",
            "rail": lambda pull: self._rails.get(pull.name, ""),
            "loom": lambda pull: pull.loom or "",
            "kit": lambda pull: kit_of(plan, pull.bundle),
            "recorded": lambda pull: plan.marks.get(pull.cable.id, UNMARKED).state,
            "recorded_part": lambda pull: plan.marks.get(pull.cable.id, UNMARKED).fitted,
        }

    @cached_property
    def _rails(self) -> Mapping[str, SheetCell]:
        cell = cache(self._rail_cell)
        return {name: cell(rails) for name, rails in cable_rails(self._plan).items()}

    def _rail_cell(self, rails: tuple[int, ...]) -> SheetCell:
        """A color is named too, for a printer without colors. A cable of several rails is not filled."""
        colors = self._plan.labels.rail_colors
        text = ", ".join(f"{rail} {colors[rail].name}" if rail in colors else str(rail) for rail in rails)
        if len(rails) > 1 or rails[0] not in colors:
            return text
        fill = colors[rails[0]].rgb
        red, green, blue = bytes.fromhex(fill)
        is_dark = 0.299 * red + 0.587 * green + 0.114 * blue < 128
        return Styled(text, CENTERED._replace(fill=fill, color="FFFFFF" if is_dark else "000000"))
