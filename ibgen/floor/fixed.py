"""The places that are not ibgen's to choose: those that are written, and those that are issued."""

from collections.abc import Mapping, Sequence

from ibgen.diagnostics import Problems, refusal
from ibgen.floor.boxes import Box, Fixed, panel_heights
from ibgen.floor.room import Room, Space
from ibgen.model.floor import Equipment
from ibgen.model.issued import Issued, Spot
from ibgen.model.names import panel_fabric, panel_name
from ibgen.topology.design import Design


def place_fixed(
    room: Room,
    boxes: Mapping[str, Box],
    panels: Mapping[str, tuple[Fixed, int]],
    spots: dict[str, Spot],
    problems: Problems,
) -> None:
    """`panels` has the written place and the height of each panel that has one."""
    halves: list[Spot] = []
    for box in boxes.values():
        if box.fixed and box.fixed.u:
            space = room.spaces[box.fixed.rack]
            _check_free(space, box.devices[0], box.fixed, box.units, problems)
            spots[box.name] = space.put(box, box.fixed.u)
            if box.fixed.row and box.fixed.row.u != box.fixed.u:
                halves.append(Spot(space.name, box.fixed.u + box.units, 1))
    for name, (fixed, units) in panels.items():
        with problems.collect():
            space = room.existing(fixed.rack, fixed.where, fixed.cell("rack"))
            if not name.startswith(panel_name(panel_fabric(name), space.name, 0)[:-2]):
                message = f"{name} is named after its rack, so it cannot stand in {space.name}"
                raise refusal(fixed.where, message, "A panel stands with the devices that it serves.")
            if fixed.u:
                _check_free(space, name, fixed, units, problems)
                spots[name] = space.occupy(name, fixed.u, units)
    # A device at a half unit reaches into the next one.
    for spot in halves:
        space = room.spaces[spot.rack]
        if space.is_free(spot.u, 1):
            space.block(Equipment(name="half unit", kind="other", rack=spot.rack, u=spot.u, units=1))


def _check_free(space: Space, name: str, fixed: Fixed, units: int, problems: Problems) -> None:
    """Rows have been checked against each other, so a row can still only meet reserved units or `devices`."""
    assert fixed.u
    holders = [space.holders[u] for u in range(fixed.u, fixed.u + units) if u in space.holders]
    if fixed.row:
        others = {item.name for item in space.equipment if item.kind == "other"}
        holders = [holder for holder in holders if holder not in others]
    if holders:
        cell = f"{fixed.cell('u')}: " if fixed.row else ""
        message = f"{cell}{name} ({units}U at U{fixed.u}) would overlap {holders[0]} in rack {space.name}"
        problems.add(fixed.where, message, "`u` is a device's lowest unit. Move one of them.")


def _issued_spots(lock: Issued) -> dict[str, Spot]:
    return {**lock.spots, **{name: Spot(d.rack, d.u, d.units) for name, d in lock.devices.items()}}


def place_locked(room: Room, boxes: Mapping[str, Box], lock: Issued, spots: dict[str, Spot]) -> None:
    """Keep each place that the inventory still allows."""
    if not (issued := _issued_spots(lock)):
        return
    last_row_m = room.site.last_row_m
    # A box with a rack of its own comes last, so that it never counts against the `per_rack` of the others.
    for box in sorted(boxes.values(), key=lambda box: bool(box.fixed)):
        before = next((issued[name] for name in box.devices if name in issued), None)
        if before is None or box.name in spots or (box.racks and before.rack not in box.racks):
            continue
        if not room.has(before.rack):
            # A rack that was in a row, or where a row now is, has left the floor.
            if last_row_m is not None and lock.racks.get(before.rack, (0, last_row_m))[1] <= last_row_m:
                continue
            room.add(before.rack)
        space = room.spaces.get(before.rack)
        if space and _can_stay(box, space, before.u):
            spots[box.name] = space.put(box, before.u)


def _can_stay(box: Box, space: Space, u: int) -> bool:
    """`per_rack` is followed even beyond a rack's height."""
    if space.own_rack not in (None, box.own_rack) or not space.is_free(u, box.units):
        return False
    if box.racking.per_rack and not box.fixed:
        return space.admits(box)
    height = box.own_rack.units if box.own_rack and not space.roles else space.size.units
    return u + box.units - 1 <= height


def place_panels(room: Room, designs: Sequence[Design], lock: Issued, spots: dict[str, Spot]) -> None:
    """Keep the places of the issued panels."""
    if not (heights := panel_heights(designs)):
        return
    switches = {name for design in designs for name in design.switches}
    for name, before in _issued_spots(lock).items():
        own, space = heights.get(panel_fabric(name)), room.spaces.get(before.rack)
        if own and space and name not in spots and name not in switches:
            units = before.units if before.units in own else max(own)
            if space.is_free(before.u, units):
                spots[name] = space.occupy(name, before.u, units)
