"""Racks drawn unit by unit, side by side as they stand in their row."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import groupby
from typing import NamedTuple

from ibgen.model.devices import Device, Host
from ibgen.model.floor import Rack
from ibgen.model.plan import Plan
from ibgen.model.words import counted, figure
from ibgen.outputs._marks import marked_sheet, page_room_pt
from ibgen.outputs._racks import other_equipment
from ibgen.reading.hostrange import fold
from ibgen.rendering.workbook import HEADER, Column, Sheet, SheetCell, Style, Styled, StyledRow
from ibgen.rendering.workbook.fit import needed_height_pt

ROLE_FILLS: Mapping[str, str] = {
    "node": "DDEBF7",
    "manager": "E4DFEC",
    "leaf": "E2EFDA",
    "spine": "FFF2CC",
    "core": "F8CBAD",
    "panel": "D9D9D9",
}
_EQUIPMENT_FILLS: Mapping[str, str] = {"other": "EDE3D1", "reserved": "BFBFBF", "cable manager": "F2F2F2"}
_ACROSS = 3
#: What a Letter page, the shorter one, leaves for the units.
_RACK_HEIGHT_PT = 610
#: The characters that fit on a line of a box. A unit holds one line.
_LINE = 36
_UNIT = Style(size_pt=8, align="center", color="404040")
_BOX = Style(size_pt=8, align="center", shrink=True)
_UNSEEN = Style(size_pt=8, wrap=True, top=True, border=False)


class _Box(NamedTuple):
    u: int
    units: int
    lines: tuple[str, ...]
    fill: str
    is_enclosure: bool = False


def elevation_sheet(plan: Plan, racks: Sequence[str]) -> Sheet:
    """These racks, a few to a page. Each row of a hall starts a new page."""
    across = min(_ACROSS, len(racks)) or 1
    width = max(31, 60 / across)
    one = [Column(width=3.5, style=_UNIT), Column(width=width, style=_BOX), Column(width=1.5)]
    rows = _pages(plan, racks, across, width)
    return marked_sheet(
        plan, "Elevations", (one * across)[:-1], rows, notes=[_note(plan, racks)], landscape=False
    )


def _note(plan: Plan, racks: Sequence[str]) -> str:
    ends = {plan.racks[name].units_from for name in racks} or {"bottom"}
    sentences = [
        f"U1 is at the {min(ends)}."
        if len(ends) == 1
        else "U1 is at the bottom, unless the heading says top.",
        "Front or rear is the side that the ports face.",
    ]
    if any(host.slot and host.rack in racks for host in plan.hosts.values()):
        sentences.append("A number before a host is its slot.")
    if any(item.kind == "other" for item in plan.equipment):
        sentences.append("Other equipment is that of the site's rack list.")
    else:
        sentences.append("Other equipment is not shown.")
    return " ".join(sentences)


def _pages(plan: Plan, racks: Sequence[str], across: int, width: float) -> Iterator[StyledRow]:
    boxes = _boxes(plan)
    room_pt = page_room_pt(plan, _RACK_HEIGHT_PT)
    unseen = {}
    for name, others in other_equipment(plan).items():
        boxes[name] += [_Box(b.u, b.units, (b.text,), _EQUIPMENT_FILLS[b.kind]) for b in others.blocks]
        unseen[name] = f"Also here: {', '.join(others.unseen)}" if others.unseen else ""
    for _, names in groupby(racks, key=lambda name: (plan.racks[name].hall, plan.racks[name].y_m)):
        row = [plan.racks[name] for name in names]
        for start in range(0, len(row), across):
            page = row[start : start + across]
            heads = [cell for rack in page for cell in (_head(plan, rack), None)]
            yield StyledRow(heads[:-1], height_pt=28, new_page=True)
            feet = [unseen.get(rack.name, "") for rack in page]
            foot_pt = max((needed_height_pt(foot, _UNSEEN, width) for foot in feet if foot), default=0)
            yield from _units([_stack(rack, boxes[rack.name]) for rack in page], room_pt - foot_pt)
            if foot_pt:
                cells = [cell for foot in feet for cell in (Styled(foot, _UNSEEN, 2), None)]
                yield StyledRow(cells[:-1], height_pt=foot_pt)


def _units(stacks: Sequence[list[tuple[SheetCell, SheetCell]]], room_pt: float) -> Iterator[StyledRow]:
    """Racks of different heights stand on one floor."""
    units = max(map(len, stacks))
    height_pt = max(9.75, min(15, room_pt / units // 0.75 * 0.75))
    for level in range(units, 0, -1):
        pairs = (stack[-level] if level <= len(stack) else (None, None) for stack in stacks)
        yield StyledRow([cell for pair in pairs for cell in (*pair, None)][:-1], height_pt=height_pt)


def _boxes(plan: Plan) -> dict[str, list[_Box]]:
    boxes = defaultdict(list)
    for devices in plan.chassis.values():
        boxes[devices[0].rack].append(_chassis(devices))
    for name, spot in plan.spots.items():
        boxes[spot.rack].append(_Box(spot.u, spot.units, (f"kept for {name}",), ""))
    return boxes


def _chassis(devices: Sequence[Device]) -> _Box:
    first = devices[0]
    slots = dict(sorted((host.slot, host.name) for host in devices if isinstance(host, Host) and host.slot))
    if slots:
        lines = (f"{first.chassis}, {first.face}", _slot_text(slots, first.units))
    else:
        what = "panel" if first.role == "panel" else first.model.title
        lines = (" + ".join(device.name for device in devices), f"{what}, {first.face}")
    return _Box(first.u, first.units, lines, ROLE_FILLS[first.role], bool(slots))


def _slot_text(slots: Mapping[int, str], units: int) -> str:
    """Each host after its slot. Where that is too long, neighboring slots take a range of hosts."""
    each = "  ".join(f"{slot}:\N{NO-BREAK SPACE}{name}" for slot, name in slots.items())
    room = _LINE * max(1, units - 1)
    if len(each) <= room:
        return each
    runs = [list(run) for _, run in groupby(enumerate(slots), lambda pair: pair[1] - pair[0])]
    spans = ([slot for _, slot in run] for run in runs)
    folded = "  ".join(
        f"{'-'.join(map(str, sorted({span[0], span[-1]})))}: {fold(slots[slot] for slot in span)}"
        for span in spans
    )
    return folded if len(folded) <= room else f"{counted(len(slots), 'host')}: see the rack's cables"


def _head(plan: Plan, rack: Rack) -> Styled:
    size = f"{rack.units}U, U1 at the top" if rack.units_from == "top" else f"{rack.units}U"
    place = plan.sheets.reworded(f"x {figure(rack.x_m)} m, y {figure(rack.y_m)} m")
    if rack.hall:
        place = f"hall {rack.hall}, {place}"
    if rack.assumed:
        place += " (assumed)"
    return Styled(f"Rack {rack.name}, {size}\n{place}", HEADER._replace(align="center", size_pt=9), 2)


def _stack(rack: Rack, boxes: Sequence[_Box]) -> list[tuple[SheetCell, SheetCell]]:
    """The two cells of each unit from the top down: its number and what is in it."""
    from_top = rack.units_from == "top"
    stack: dict[int, tuple[SheetCell, SheetCell]] = {u: (u, "") for u in range(1, rack.units + 1)}
    taken: set[int] = set()
    for box in boxes:
        units = range(box.u, box.u + box.units)
        if taken.intersection(units):  # the free part of a chassis, kept for a later switch or host
            continue
        taken.update(units)
        tall = box.units > 2 and not box.is_enclosure
        style = _BOX._replace(fill=box.fill, wrap=box.units > 1, shrink=box.units == 1, size_pt=8 + tall)
        text = "\n".join(box.lines) if tall or (box.is_enclosure and box.units > 1) else ", ".join(box.lines)
        stack |= {u: (u, Styled(None, style)) for u in units}
        top = units[0] if from_top else units[-1]
        stack[top] = (top, Styled(text, style, down=box.units))
    cells = [stack.get(u, (None, None)) for u in range(1, max(stack) + 1)]
    return cells if from_top else cells[::-1]
