"""The lists that a crew pulls from: bundles, cables in pull order, one rack's cables, and lengths."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cache
from typing import NamedTuple

from ibgen.analysis.pathways import route_text
from ibgen.model.field import STATES, UNMARKED
from ibgen.model.floor import Run
from ibgen.model.names import leg_name
from ibgen.model.plan import Plan
from ibgen.model.wiring import Bundle, Cable, End, Loom
from ibgen.model.words import figure, listed, natural
from ibgen.outputs._marks import marked_sheet
from ibgen.outputs._racks import downward, place_text, slot_of
from ibgen.rendering.workbook import (
    BAND,
    BOLD,
    CENTERED,
    NUMBER,
    TICK_BOX,
    WRAPPED,
    Cell,
    Column,
    Row,
    Sheet,
    Style,
)
from ibgen.rendering.workbook.fit import needed_height_pt

_PROSE_WIDTH = 24
_SIGNING_PT = 20
_STEPS = ("Label", "Pull", "Plug", "Test")
SIGNATURES = (Column("Done by", 14), Column("Date", 11), Column("Checked by", 14))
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


class Pull(NamedTuple):
    """One row of a list: a cable or one leg of a splitter, seen from `near`."""

    bundle: Bundle
    cable: Cable
    leg: int
    near: End
    far: End
    #: Its loom's number, or 0 in a bundle that is not divided.
    loom: int = 0

    @property
    def name(self) -> str:
        return leg_name(self.cable.id, self.leg)

    def flipped(self) -> "Pull":
        return Pull(self.bundle, self.cable, self.leg, self.far, self.near, self.loom)


def pulls(plan: Plan, cable_ids: Iterable[str] | None = None) -> list[Pull]:
    """These cables, or all, in pull order. Each is seen from the first rack of its bundle."""
    wanted = plan.cables if cable_ids is None else set(cable_ids)
    found = []
    for bundle in plan.bundles:
        looms = {name: number for number, loom in _numbered(bundle) for name in loom.cables}
        for cable in (plan.cables[name] for name in bundle.cables if name in wanted):
            forward = any(leg.a.rack == bundle.racks[0] for leg in cable.legs)
            for leg in cable.legs:
                near, far = (leg.a, leg.b) if forward else (leg.b, leg.a)
                found.append(Pull(bundle, cable, leg.number, near, far, looms[cable.id]))
    return found


def _numbered(bundle: Bundle) -> Iterable[tuple[int, Loom]]:
    return enumerate(bundle.looms, 1 if len(bundle.looms) > 1 else 0)


def pulls_by_rack(plan: Plan, listing: Iterable[Pull]) -> dict[str, list[Pull]]:
    """Each rack's rows with its own end first, from the top unit down. A cable within a rack comes once."""
    found: dict[str, list[Pull]] = defaultdict(list)
    for pull in listing:
        found[pull.near.rack].append(pull)
        if pull.far.rack != pull.near.rack:
            found[pull.far.rack].append(pull.flipped())
    order = cache(natural)

    def place(pull: Pull) -> tuple[object, ...]:
        device, rack, u, ports, _, _ = pull.near
        return downward(plan.racks[rack], u), slot_of(plan, device), device, order(ports[0])

    for own in found.values():
        own.sort(key=place)
    return {rack: found[rack] for rack in plan.racks if rack in found}


def pull_sheet(plan: Plan, cable_ids: Iterable[str] | None = None, name: str = "Pull list") -> Sheet:
    """These cables, or all, by bundle in pull order."""
    listing = pulls(plan, cable_ids)
    groups = (f"{pull.bundle.name}.{pull.loom}" for pull in listing)
    return _cable_sheet(plan, name, "", ("From", "To"), listing, groups)


def rack_sheet(plan: Plan, rack: str, listing: Sequence[Pull]) -> Sheet:
    hall = f" in hall {plan.racks[rack].hall}" if plan.racks[rack].hall else ""
    title = f"Cables of rack {rack}{hall}, from the top down"
    return _cable_sheet(
        plan, f"Rack {rack}", title, ("This", "Far"), listing, (p.near.device for p in listing)
    )


def bundle_sheets(plan: Plan, cable_ids: Collection[str]) -> list[Sheet]:
    """A row to sign for each bundle that holds any of these cables, and a sheet of those that are divided."""
    bundles, looms = [], []
    for bundle in plan.bundles:
        if cables := [plan.cables[name] for name in bundle.cables if name in cable_ids]:
            cells = (bundle.order, bundle.name, *bundle.racks, bundle.medium)
            bundles.append(_stock_row(plan, cells, cables, route_text(plan, bundle)))
        for number, loom in _numbered(bundle):
            if number and (cables := [plan.cables[name] for name in loom.cables if name in cable_ids]):
                looms.append(_stock_row(plan, (bundle.order, bundle.name, number), cables, _dressing(loom)))
    head = [Column("Order", style=CENTERED), Column("Bundle", style=BOLD)]
    columns = [*head, Column("From rack"), Column("To rack"), Column("Medium"), *_stock_columns("Route")]
    sheets = [marked_sheet(plan, "Bundles", columns, bundles, title="Bundles in pull order")]
    if looms:
        columns = [*head, Column("Loom", style=CENTERED), *_stock_columns("Dress on")]
        note = "Pull these bundles loom by loom. Left and right are as you face the ports."
        sheets.append(marked_sheet(plan, "Looms", columns, looms, title="Looms in pull order", notes=[note]))
    return sheets


def _stock_columns(advice: str) -> list[Column]:
    return [
        Column("Cables", style=CENTERED),
        Column("Take from stock", style=WRAPPED),
        Column(advice, _PROSE_WIDTH, WRAPPED),
        *(column._replace(width=9) for column in SIGNATURES),
    ]


def _stock_row(plan: Plan, cells: Iterable[Cell], cables: Sequence[Cable], advice: str) -> Row:
    stock = _stock(plan, cables)
    wrapped = ((stock, Column().wrap_at), (advice, _PROSE_WIDTH))
    height_pt = max(_SIGNING_PT, *(needed_height_pt(text, WRAPPED, width) for text, width in wrapped))
    return Row([*cells, len(cables), stock, advice, *[""] * len(SIGNATURES)], height_pt=height_pt)


def _stock(plan: Plan, cables: Iterable[Cable]) -> str:
    counts = Counter((cable.length_m, cable.part) for cable in cables)
    return "\n".join(
        f"{count} x {plan.order.terms(part).substitute or part}"
        + (f" ({figure(length_m)} m)" if length_m else "")
        for (length_m, part), count in sorted(counts.items(), reverse=True)
    )


def _dressing(loom: Loom) -> str:
    return f"{loom.side} of {loom.rack}, for {listed(loom.devices, 2)}" if loom.side else ""


def length_sheet(plan: Plan) -> Sheet:
    """How each cable's length was reached. A run goes up at the a end and down at the b end."""
    columns = [
        Column("Cable", style=BOLD),
        Column("Bundle"),
        Column("From"),
        Column("To"),
        Column("How the run was reached"),
        Column("Run (m)", style=NUMBER),
        Column("Length (m)", style=NUMBER._replace(bold=True)),
        Column("Left over (m)", style=NUMBER),
    ]
    cables = (plan.cables[name] for bundle in plan.bundles for name in bundle.cables)
    note = "A cable is the next stocked length that covers its run. A splitter is sized for its longest leg."
    return marked_sheet(plan, "Lengths", columns, _length_rows(plan, cables), notes=[note], landscape=False)


def _length_rows(plan: Plan, cables: Iterable[Cable]) -> Iterator[Sequence[Cell]]:
    explain = cache(Run.explain)

    def places(ends: Iterable[End]) -> str:
        return ", ".join(dict.fromkeys([place_text(e.rack, e.u, slot_of(plan, e.device)) for e in ends]))

    for cable in cables:
        yield (
            cable.id,
            cable.bundle,
            places(leg.a for leg in cable.legs),
            places(leg.b for leg in cable.legs),
            explain(cable.run),
            round(cable.run.length_m, 2),
            cable.length_m or "",
            round(cable.length_m - cable.run.length_m, 2) if cable.length_m else "",
        )


class _Shown(NamedTuple):
    """The columns that a list has only where some row needs them."""

    slots: tuple[bool, bool]
    modules: bool
    looms: bool


def _cable_sheet(
    plan: Plan, name: str, title: str, sides: tuple[str, str], listing: Sequence[Pull], groups: Iterable[str]
) -> Sheet:
    shown = _Shown(
        slots=(
            any(slot_of(plan, pull.near.device) for pull in listing),
            any(slot_of(plan, pull.far.device) for pull in listing),
        ),
        modules=any(pull.near.module or pull.far.module for pull in listing),
        looms=any(pull.loom for pull in listing),
    )
    columns = [Column("Cable", style=BOLD)]
    for side, slots in zip(sides, shown.slots, strict=True):
        columns += [
            Column(f"{side} rack"),
            Column(f"{side} U", style=CENTERED),
            *([Column(f"{side} slot", style=CENTERED)] if slots else []),
            Column(f"{side} device", style=WRAPPED, wrap_at=24, folds=True),
            Column(f"{side} port", style=BOLD),
            *([Column(f"{side} module", folds=True)] if shown.modules else []),
        ]
    columns += [
        Column("Part", style=WRAPPED, wrap_at=30, folds=True),
        Column("Length (m)", style=CENTERED),
        Column("Order", style=CENTERED),
        Column("Bundle", folds=True),
        *([Column("Loom", style=CENTERED)] if shown.looms else []),
        *([Column("Recorded")] if plan.marks else []),
        *(Column(step, style=CENTERED) for step in _STEPS),
        *FILL_IN,
    ]
    rows = _cable_rows(plan, listing, groups, shown)
    sheet = marked_sheet(plan, name, columns, rows, title=title, notes=_cable_notes(plan, listing))
    return replace(sheet, frozen_columns=1)


def _cable_notes(plan: Plan, listing: Sequence[Pull]) -> list[str]:
    racks = {end.rack for pull in listing for end in (pull.near, pull.far)}
    notes = ["U is a device's lowest unit, from 1 at the bottom."]
    if from_top := [name for name in plan.racks if name in racks and plan.racks[name].units_from == "top"]:
        others = ", and at the bottom in the others" if len(from_top) < len(racks) else ""
        notes = [
            f"U is the lowest number that a device takes. U1 is at the top in {listed(from_top)}{others}."
        ]
    if any(pull.near.module or pull.far.module for pull in listing):
        notes.append("Ports of one cage share one module.")
    if any(pull.leg for pull in listing):
        notes.append("Rows ID/1, ID/2 are the legs of one splitter.")
    parts = sorted(
        {pull.cable.part for pull in listing} | {e.module for p in listing for e in (p.near, p.far)}
    )
    if swaps := [f"{p} as {plan.order.terms(p).substitute}" for p in parts if plan.order.terms(p).substitute]:
        notes.append(f"Ordered under another number: {listed(swaps)}.")
    if names := [pull.name for pull in listing if pull.name in plan.dead_cables]:
        notes.append(f"Out of service, on a dead port or panel position: the link of {listed(names)}.")
    return [" ".join(notes)]


def _cable_rows(plan: Plan, listing: Iterable[Pull], groups: Iterable[str], shown: _Shown) -> Iterator[Row]:
    """Groups are shaded in turn, which unlike heading rows survives sorting and filtering."""

    def cells(end: End, slots: bool) -> tuple[Cell, ...]:
        slot = (slot_of(plan, end.device) or "",) if slots else ()
        return end.rack, end.u, *slot, end.device, end.port, *((end.module,) if shown.modules else ())

    boxes = (TICK_BOX,) * len(_STEPS)
    fill, last = BAND, None
    for pull, group in zip(listing, groups, strict=True):
        if group != last:
            fill, last = "" if fill else BAND, group
        bundle, cable, leg, near, far, loom = pull
        here, there = cells(near, shown.slots[0]), cells(far, shown.slots[1])
        stock: list[Cell] = [cable.part, cable.length_m or "", bundle.order, bundle.name]
        if shown.looms:
            stock.append(loom or "")
        if plan.marks:
            stock.append(plan.marks.get(cable.id, UNMARKED).state)
        yield Row((pull.name, *here, *there, *stock, *boxes), fill)
        if cable.spare_legs and leg == cable.legs[-1].number:
            capped = [*[""] * (3 if shown.slots[0] else 2), "spare leg", "cap it"]
            capped += [""] * (len(here) + len(there) - len(capped))
            for spare in cable.spare_legs:
                yield Row((leg_name(cable.id, spare), *capped, *stock, *("",) * len(boxes)), fill)
