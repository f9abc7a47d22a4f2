"""The lists that a crew pulls from: cables in pull order, and one rack's cables by device."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cache

from ibgen.model.names import leg_name
from ibgen.model.plan import Plan
from ibgen.model.words import listed
from ibgen.outputs._marks import marked_sheet
from ibgen.outputs.cabling.columns import FILL_IN, STEPS, ListCells, list_column
from ibgen.outputs.cabling.pulls import Pull, pulls
from ibgen.rendering.workbook import Column, Sheet, SheetCell

SIGNATURES = (Column("Done by", 14), Column("Date", 11), Column("Checked by", 14))
#: What someone at one rack can do without. Leaving it off the page keeps each cable to one line.
_NOT_AT_THE_RACK = ("from_rack", "to_module", "order")
#: The customer's conventions and the field record add these to the usual columns, which fill a page already.
_ADDED = ("number", "feet", "rail", "recorded")
#: What gives way to them, the most needed first.
_EXPENDABLE = (
    "bundle",
    "loom",
    "label",
    "test",
    "from_module",
    "to_module",
    "recorded_part",
    "length",
    "order",
)
_DITTOS = {
    "from_u": " ",
    "from_slot": " ",
    "from_device": " ",
    "from_module": "\N{RIGHT DOUBLE QUOTATION MARK}",
}
_SPARE_LEG = {"from_device": "spare leg", "from_port": "cap it"}


def pull_sheet(plan: Plan, cable_ids: Iterable[str] | None = None, name: str = "Pull list") -> Sheet:
    """These cables, or all, by bundle in pull order."""
    return CableLists(plan).by_bundle(pulls(plan, cable_ids), name)


class CableLists:
    """Makes the lists of one plan."""

    def __init__(self, plan: Plan) -> None:
        self._plan = plan
        self._cells = ListCells(plan)
        self._from_top = [name for name, rack in plan.racks.items() if rack.units_from == "top"]

    def by_bundle(self, listing: Sequence[Pull], name: str, title: str = "") -> Sheet:
        table = self._cells.table(listing)
        columns = [list_column(key, ("From", "To")) for key in table]
        bands: list[object] = [(pull.bundle.order, pull.loom) for pull in listing]
        return self._sheet(name, title, columns, listing, table, bands)

    def by_device(self, listing: Sequence[Pull], rack: str) -> Sheet:
        """A rack's list. Each device is named once, and again at the top of a page."""
        hall = f" in hall {self._plan.racks[rack].hall}" if self._plan.racks[rack].hall else ""
        title = f"Cables of rack {rack}{hall}, from the top down"
        table = self._cells.table(listing)
        columns = [_rack_column(key, not self._plan.sheets.columns) for key in table]
        sheet = self._sheet(f"Rack {rack}", title, columns, listing, table, [p.near.device for p in listing])
        # Modules are fitted from this list.
        expendable = [title for title in sheet.expendable if title != "This module"]
        return replace(
            sheet, expendable=expendable, grouped_by="This device" if "from_device" in table else ""
        )

    def _sheet(
        self,
        name: str,
        title: str,
        columns: Sequence[Column],
        listing: Sequence[Pull],
        table: Mapping[str, Sequence[SheetCell]],
        bands: list[object],
    ) -> Sheet:
        rows: list[Sequence[SheetCell]] = list(zip(*table.values(), strict=True))
        if table.keys() & _SPARE_LEG:
            for index, spare in reversed(list(_spare_legs(listing))):
                rows.insert(
                    index + 1, [_spare_cell(key, spare, cells[index]) for key, cells in table.items()]
                )
                bands.insert(index, bands[index])
        notes = [" ".join(self._notes(listing))]
        sheet = marked_sheet(self._plan, name, [*columns, *FILL_IN], rows, title=title, notes=notes)
        titles = {key: column.title for key, column in zip(table, columns, strict=True)}
        expendable = [titles[key] for key in self._expendable(table)]
        return replace(sheet, frozen_columns=1, bands=bands, expendable=expendable)

    def _expendable(self, table: Mapping[str, Sequence[SheetCell]]) -> list[str]:
        """Columns that the inventory chose all stay."""
        if self._plan.sheets.columns or table.keys().isdisjoint(_ADDED):
            return []
        return [key for key in _EXPENDABLE if key in table and (key != "length" or "feet" in table)]

    def _notes(self, listing: Sequence[Pull]) -> Iterator[str]:
        plan = self._plan
        ends = [pull.near for pull in listing] + [pull.far for pull in listing]
        racks = {end.rack for end in ends} if self._from_top else set()
        modules = {end.module for end in ends} - {""}
        if from_top := [name for name in self._from_top if name in racks]:
            others = ", and at the bottom in the others" if len(from_top) < len(racks) else ""
            yield "U is the lowest number that a device takes."
            yield f"U1 is at the top in {listed(from_top)}{others}."
        else:
            yield "U is a device's lowest unit, from 1 at the bottom."
        if modules:
            yield "Ports of one cage share one module."
        if any(pull.cable.head for pull in listing):
            yield "Rows ID/1, ID/2 are the legs of one splitter."
        substitutes = {p: plan.order.terms(p).substitute for p in modules | {p.cable.part for p in listing}}
        if swaps := [f"{part} as {other}" for part, other in sorted(substitutes.items()) if other]:
            yield f"Ordered under another number: {listed(swaps)}."
        if plan.dead_cables and (names := [pull.name for pull in listing if pull.name in plan.dead_cables]):
            yield f"Out of service, on a dead port or panel position: the link of {listed(names)}."


@cache
def _rack_column(name: str, is_usual: bool) -> Column:
    column = list_column(name, ("This", "Far"))
    return column._replace(
        hidden=is_usual and name in _NOT_AT_THE_RACK,
        ditto=_DITTOS.get(name, ""),
    )


def _spare_legs(listing: Sequence[Pull]) -> Iterator[tuple[int, str]]:
    """The name of each, with the row that it follows: that of its splitter's last leg in use."""
    for index, pull in enumerate(listing):
        cable = pull.cable
        if cable.spare_legs and pull.name == leg_name(cable.id, cable.legs[-1].number):
            yield from ((index, leg_name(cable.id, leg)) for leg in cable.spare_legs)


def _spare_cell(column: str, name: str, above: SheetCell) -> SheetCell:
    if column == "cable":
        return name
    if column.startswith(("from_", "to_")) or column in (*STEPS, "rail"):
        return _SPARE_LEG.get(column, "")
    return above
