"""Tell the rows of `site.positions` that place the plan's devices from those of other equipment."""

import re
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from math import ceil
from typing import NamedTuple

from ibgen.diagnostics import Problems, closest, quoted
from ibgen.floor.boxes import Box
from ibgen.floor.room import Room
from ibgen.inventory.positions import named_rows
from ibgen.inventory.spec import PositionRow, Site
from ibgen.model.floor import Equipment
from ibgen.model.grouping import grouped
from ibgen.model.issued import Issued
from ibgen.model.notices import Notice, Where
from ibgen.model.words import counted, listed

#: Beyond this many pairs of names, only other spellings are looked for, and no typos.
_MOST_COMPARISONS = 200_000


class Rows(NamedTuple):
    #: By the device or box that they name.
    own: Mapping[str, PositionRow]
    others: Sequence[PositionRow]


def sort_rows(site: Site, names: Collection[str]) -> Rows:
    """A row for the enclosure of some of the plan's hosts is neither: those hosts have its place."""
    own = named_rows(site.positions, names)
    taken, parents = set(own.values()), {row.parent for row in own.values() if row.parent}
    return Rows(own, [row for row in site.positions if row not in taken and row.name not in parents])


def place_others(room: Room, rows: Sequence[PositionRow], problems: Problems) -> None:
    """Equipment in a listed rack that is not on this floor is left out."""
    site = room.site
    for row in rows:
        if row.parent or (row.rack in site.listed_racks and site.places and not room.has(row.rack)):
            continue
        with problems.collect():
            space = room.existing(row.rack, row.where, row.cell("rack"))
            u, units = 0, 0
            if row.u and row.units != 0:
                u = int(row.u)
                units = ceil(row.u + (row.units or 1)) - u
            if row.units and not row.u and not row.from_netbox:
                message = f"{row.cell('u')}: {quoted(row.name)} has a height, but no unit"
                problems.add(row.where, message, "Give its unit, or a height of 0.")
            elif u + units - 1 > space.size.units:
                rack = f"rack {space.name} of {space.size.units}U"
                message = f"{row.cell('u')}: {quoted(row.name)} does not fit {rack}"
                problems.add(row.where, message, "Correct the row, or the rack's `units`.")
            else:
                power_w = row.power_w or 0
                space.block(
                    Equipment(
                        name=row.name,
                        kind="other",
                        rack=space.name,
                        u=u,
                        units=units,
                        face=row.face,
                        power_w=power_w,
                    )
                )


def check_overlaps(
    used: Mapping[PositionRow, float], others: Collection[PositionRow], problems: Problems
) -> None:
    """`used` has each row that places something, with the height. Half units count as written.

    Two things may share units from opposite faces if both are other equipment, or in NetBox if one is.
    """
    for rows in grouped((row.rack.lower(), row) for row in used if row.u and used[row]).values():
        below: list[PositionRow] = []
        for row in sorted(rows, key=lambda row: row.u or 0):
            below = [other for other in below if (other.u or 0) + used[other] > (row.u or 0)]
            for other in below:
                foreign = sum(1 for one in (row, other) if one in others)
                opposite = {row.face, other.face} == {"front", "rear"}
                if not (opposite and foreign >= (1 if row.from_netbox else 2)):
                    first, last = sorted((other, row), key=lambda one: one.where)
                    message = (
                        f"{last.cell('u')}: {quoted(last.name)} ({used[last]:g}U at U{last.u:g}) overlaps"
                        f" {quoted(first.name)} ({used[first]:g}U at U{first.u:g}, {first.cell('u')})"
                        f" in rack {row.rack}"
                    )
                    hint = "`u` is the lowest number of a device's units. Move one of them."
                    problems.add(last.where, message, hint)
                    break
            below.append(row)


def row_notices(others: Sequence[PositionRow], unplaced: Sequence[str]) -> Iterator[Notice]:
    """`unplaced` has the devices that neither a row nor `devices` gives a place."""
    if not others:
        return
    by_spelling = {_spelling(name): name for name in unplaced}
    near = []
    for number, row in enumerate(others):
        # The first of a span, such as `c[05-08]` or `c05-c08`, counts too.
        first = re.sub(r"(?<=[0-9])\s*(?:-|\.\.|,|/|to )\s*[a-z]*[0-9]+\]?$", "", row.name)
        meant = by_spelling.get(_spelling(row.name)) or by_spelling.get(_spelling(first))
        if not meant and number * len(unplaced) < _MOST_COMPARISONS:
            meant = closest(row.name, unplaced)
        if meant:
            near.append((row, meant))
    if near:
        pairs = listed((f"{quoted(row.name)} (for {name}?)" for row, name in near), 4)
        message = f"taken for other equipment, though a device of a like name has no row: {pairs}"
        hint = "Correct the name, or give that device its own row."
        yield Notice("near-name", message, hint, where=near[0][0].where)
    if unsized := [row for row in others if row.from_netbox and row.u and row.units is None]:
        names = listed((quoted(row.name) for row in unsized), 3)
        message = (
            f"the export lacks the height of {counted(len(unsized), 'device')}, so 1U is assumed: {names}"
        )
        hint = "Add the export of the device types to `site.positions`, or export all data."
        yield Notice("unknown-height", message, hint, where=unsized[0].where)


def check_retired(others: Sequence[PositionRow], boxes: Mapping[str, Box], lock: Issued) -> None:
    """The row of a host that has left would push the rest of its enclosure out of their place."""
    left = {
        name: box
        for name, issued in lock.devices.items()
        if issued.slot and (box := boxes.get(issued.chassis)) and not box.fixed
    }
    problems = Problems()
    for name, row in named_rows(others, left).items():
        stays = left[name].devices[0]
        message = f"{row.cell('name')}: {name} is no longer in the plan, but its enclosure is"
        problems.add(row.where, message, f"Write `{stays}` in this row, to keep the enclosure where it is.")
    problems.raise_any()


def unlisted(boxes: Iterable[Box]) -> Iterator[Notice]:
    """Where a list places some of a group, the rest were more likely missed than left to ibgen."""
    for members in grouped((box.racking, box) for box in boxes if box.is_host).values():
        row = next((box.fixed.row for box in members if box.fixed and box.fixed.row), None)
        if row and (names := [name for box in members if not box.racks for name in box.devices]):
            message = f"the rack list has no row for {listed(names, 4)}, so the place is assumed"
            hint = "Add a row for each host or enclosure, or give the group its `racks`."
            yield Notice("unlisted", message, hint, where=Where(row.where.file))


def _spelling(name: str) -> str:
    """Without case, punctuation and leading zeros."""
    return re.sub(r"[\W_]+|(?<![0-9])0+(?=[0-9])", "", name.lower()[:80])
