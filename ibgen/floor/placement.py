"""Put every box in a rack: fixed ones first, then those of the lock, then by `racks`, then by assumption."""

from collections import Counter, defaultdict
from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import takewhile

from ibgen.diagnostics import InputError, Problems, quoted, refusal, suggest_later
from ibgen.floor.assumed import place_assumed
from ibgen.floor.boxes import (
    Box,
    Fixed,
    check_height,
    fixed_place,
    host_boxes,
    panel_heights,
    panel_units,
    switch_boxes,
    written_face,
)
from ibgen.floor.enclosures import enclosures
from ibgen.floor.fixed import place_fixed, place_locked, place_panels
from ibgen.floor.layout import lay_out
from ibgen.floor.room import Room, Space
from ibgen.floor.rows import (
    Rows,
    check_overlaps,
    check_retired,
    place_others,
    row_notices,
    sort_rows,
    unlisted,
)
from ibgen.inventory.site import ASSUMED_ROWS
from ibgen.inventory.spec import Inventory, PositionRow, Racking
from ibgen.model.floor import Equipment, Floor, Rack
from ibgen.model.issued import Issued, Spot
from ibgen.model.kinds import Face
from ibgen.model.names import panel_fabric
from ibgen.model.notices import Notice, Where
from ibgen.model.words import counted, listed, natural, plural_of
from ibgen.topology.design import Design


@dataclass(frozen=True, kw_only=True)
class Placement:
    """Where everything of the final phase stands."""

    floor: Floor
    racks: Mapping[str, Rack]
    #: By device.
    boxes: Mapping[str, Box]
    spots: Mapping[str, Spot]
    #: The panels whose place the inventory gives, and those of the lock that can stay where they are.
    panels: Mapping[str, Spot]
    panel_faces: Mapping[str, Face]
    #: The panels that the inventory names, each with the line that does.
    named_panels: Mapping[str, Where]
    equipment: Sequence[Equipment]
    #: By rack.
    taken_units: Mapping[str, Collection[int]]
    notices: Sequence[Notice]


def home_racks(inventory: Inventory, lock: Issued) -> dict[str, str]:
    """The rack of each node whose leaves stand in it. The leaves depend on this, so it comes before them."""
    served = [
        (own, item)
        for spec in inventory.fabrics.values()
        for own in spec.leaves
        if own.in_racks
        for item in own.nodes
    ]
    if not served:
        return {}
    spare_units: Counter[str] = Counter()
    spare_w: Counter[str] = Counter()
    for own, (host, ports) in served:
        model = own.tier.model
        share = len(ports) / (own.down or model.ports / 2) / len(model.letters)
        spare_units.update({host.name: share * model.units})
        spare_w.update({host.name: share * model.power_max_w})
    slots = enclosures(inventory.hosts, lock)
    rows = sort_rows(inventory.site, [*inventory.hosts, *slots])
    boxes = {
        box.name: replace(box, power_w=box.power_w + sum(spare_w[name] for name in box.devices))
        for box in host_boxes(inventory, rows.own, slots, spare_units)
    }
    room = Room(inventory.site)
    for spec in inventory.fabrics.values():
        named = [(rack, tier.source.where) for tier in spec.tiers.values() for rack in tier.racking.racks]
        named += [(rack, panels.where) for panels in spec.panels.values() for rack in panels.via]
        room.claimed.update(named)
    # A row may yet prove to be a switch's. What is wrong with it is reported once that is known.
    with suppress(InputError):
        place_others(room, rows.others, Problems())
    spots = _arrange(room, boxes, {}, [], lock)
    return {
        name: spots[box.name].rack for box in boxes.values() for name in box.devices if name in spare_units
    }


def place(
    inventory: Inventory, designs: Sequence[Design], homes: Mapping[str, str], lock: Issued
) -> Placement:
    site = inventory.site
    switches = [
        name
        for design in designs
        for switch in design.switches.values()
        for name in (switch.name, switch.chassis)
    ]
    slots = enclosures(inventory.hosts, lock)
    names = dict.fromkeys([*switches, *inventory.hosts, *slots])
    heights = panel_heights(designs)
    written = (*inventory.overrides, *(row.name for row in site.positions))
    panels = {name: own for name in written if name not in names and (own := heights.get(panel_fabric(name)))}
    rows = sort_rows(site, [*names, *panels])
    _check_names(inventory, names.keys() | panels.keys())
    # Switch chassis come first, since they take the top of a rack before nodes fill it.
    all_boxes = [
        *switch_boxes(inventory, designs, rows.own, lock),
        *host_boxes(inventory, rows.own, slots, panel_units(designs)),
    ]
    check_retired(rows.others, {box.name: box for box in all_boxes}, lock)
    _check_enclosure_names(all_boxes)
    boxes = {box.name: _at_home(box, homes) for box in all_boxes}
    panel_places = {}
    for name, own in panels.items():
        check_height(rows.own, [name], own, "a panel")
        if fixed := fixed_place(inventory, rows.own, name):
            panel_places[name] = fixed, max(own)

    room = Room(site)
    problems = Problems()
    _check_rows(rows, [*((box.fixed, box.units) for box in boxes.values()), *panel_places.values()], problems)
    place_others(room, rows.others, problems)
    for panel in (panel for design in designs for panel in design.spec.panels.values()):
        for rack in panel.via:
            with problems.collect():
                room.named(rack, panel.where)
    problems.raise_any()
    spots = _arrange(room, boxes, panel_places, designs, lock)
    for name, where in site.mentioned.items():
        if name not in room.spaces and name not in site.listed_racks:
            hint = "Name it in `site.rows`, or put a device in it."
            problems.add(where, f"there is no rack `{name}`", hint)
    problems.raise_any()
    racks = lay_out(room, lock.racks)
    assumed, notices = _assumed(room, racks, boxes)
    if ASSUMED_ROWS in assumed:
        racks = {name: replace(rack, assumed=True) for name, rack in racks.items()}
    issued_faces = {name: device.face for name, device in lock.devices.items() if device.role == "panel"}
    faces = issued_faces | {name: written_face(inventory, rows.own, [name]) for name in panels}
    unplaced = [name for box in all_boxes if not box.fixed for name in box.devices]
    return Placement(
        floor=Floor(
            halls=site.halls,
            runs=site.runs,
            dressing_m=site.dressing_m,
            slack_percent=site.slack_percent,
            assumed=assumed,
        ),
        racks=racks,
        boxes={device: box for box in boxes.values() for device in box.devices},
        spots={device: spots[box.name] for box in boxes.values() for device in box.devices},
        panels={name: spot for name, spot in spots.items() if name not in boxes},
        panel_faces={name: face for name, face in faces.items() if face},
        named_panels={
            name: inventory.overrides[name].source.where for name in panels if name in inventory.overrides
        },
        equipment=[item for name in racks for item in room.spaces[name].equipment],
        taken_units={name: space.holders.keys() for name, space in room.spaces.items()},
        notices=[*notices, *row_notices(rows.others, unplaced), *unlisted(all_boxes)],
    )


def _arrange(
    room: Room,
    boxes: Mapping[str, Box],
    panels: Mapping[str, tuple[Fixed, int]],
    designs: Sequence[Design],
    lock: Issued,
) -> dict[str, Spot]:
    """The place of each box, and of the panels that are fixed or issued."""
    spots: dict[str, Spot] = {}
    problems = Problems()
    boxes = _name_racks(room, boxes)
    place_fixed(room, boxes, panels, spots, problems)
    place_locked(room, boxes, lock, spots)
    place_panels(room, designs, lock, spots)
    switches = [spots[name] for name, box in boxes.items() if name in spots and not box.is_host]
    for spot in sorted(switches, key=lambda s: s.u if room.spaces[s.rack].size.units_from == "top" else -s.u):
        room.spaces[spot.rack].manage_cables(spot)
    groups: defaultdict[Racking, list[Box]] = defaultdict(list)
    for box in boxes.values():
        if box.name not in spots and box.fixed:
            with problems.collect():
                _place_named(room, [box], box.fixed.where, spots)
        elif box.name not in spots and box.racks:
            groups[box.racking].append(box)
    for racking, members in groups.items():
        with problems.collect():
            _place_named(room, members, racking.source["racks"].where, spots)
    problems.raise_any()
    place_assumed(room, boxes, designs, spots)
    return spots


def _at_home(box: Box, homes: Mapping[str, str]) -> Box:
    if box.fixed or box.devices[0] not in homes:
        return box
    where = box.racking.source["racks"].where
    return replace(box, fixed=Fixed(homes[box.devices[0]], None, where, assumed=True))


def _check_enclosure_names(boxes: Sequence[Box]) -> None:
    if enclosed := [box for box in boxes if box.slots]:
        names = Counter(name.lower() for box in boxes for name in {box.name, *box.devices})
        for box in enclosed:
            if names[box.name.lower()] > 1:
                message = f"the enclosure `{box.name}` would have the name of a device"
                raise refusal(box.racking.source["chassis"].where, message, "Rename that device.")


def _check_names(inventory: Inventory, known: Collection[str]) -> None:
    problems = Problems()
    for name, override in inventory.overrides.items():
        value = override.source
        if name not in known:
            message = f"there is no host or switch {quoted(name)}"
            problems.add(value.where, message, suggest_later(name, known))
        elif value["hcas"].given and name not in inventory.hosts:
            problems.add(value["hcas"].where, f"{name} is no host, and has no HCAs", "Remove `hcas`.")
    problems.raise_any()


def _check_rows(rows: Rows, places: Sequence[tuple[Fixed | None, int]], problems: Problems) -> None:
    used: dict[PositionRow, float] = {
        row: 1 if row.units is None else row.units for row in rows.others if not row.parent
    }
    others = set(used)
    used |= {fixed.row: units for fixed, units in places if fixed and fixed.row}
    check_overlaps(used, others, problems)


def _name_racks(room: Room, boxes: Mapping[str, Box]) -> dict[str, Box]:
    """Claim the racks that boxes name. Those of rows are then spelled as the site spells them."""
    problems = Problems()
    claimed = set()
    for racking, box in {box.racking: box for box in boxes.values()}.items():
        if racking.racks and (racking.racks, box.own_rack) not in claimed:
            where = racking.source["racks"].where
            with problems.collect():
                for name in racking.racks:
                    space = room.named(name, where)
                    if box.own_rack:
                        space.become(box.own_rack)
                claimed.add((racking.racks, box.own_rack))
    named = dict(boxes)
    for box in boxes.values():
        if fixed := box.fixed:
            with problems.collect():
                if fixed.assumed and not room.has(fixed.rack):
                    room.add(fixed.rack)
                space = room.named(fixed.rack, fixed.where, fixed.cell("rack"))
                if box.own_rack:
                    space.become(box.own_rack)
                named[box.name] = replace(box, fixed=fixed._replace(rack=space.name))
    problems.raise_any()
    if not room.site.places:
        room.order.sort(key=natural)
    return named


def _place_named(room: Room, boxes: Sequence[Box], where: Where, spots: dict[str, Spot]) -> None:
    """The boxes of one group, or one box with a rack of its own."""
    racks = boxes[0].racks
    per_rack = None if boxes[0].fixed else boxes[0].racking.per_rack
    spaces = [room.spaces[name] for name in racks]
    waiting = list(reversed(boxes))

    def fill(space: Space, spare_room: bool, over_the_top: bool = False) -> None:
        while waiting and (not per_rack or space.admits(waiting[-1])):
            u = space.above_all() if over_the_top else space.find(waiting[-1], spare_room)
            if u is None:
                return
            spots[waiting[-1].name] = space.add(waiting[-1], u)
            waiting.pop()

    # `per_rack` is the user's word, even where it earns a warning for power or height.
    for space in takewhile(lambda _: waiting, spaces):
        fill(space, spare_room=not per_rack)
    for space in takewhile(lambda _: waiting, spaces):
        fill(space, spare_room=False, over_the_top=bool(per_rack and not space.own_rack))
    if waiting:
        rule = f" at {per_rack} a rack" if per_rack else f" ({waiting[-1].units}U each)"
        names = listed((box.devices[0] for box in reversed(waiting)), 3)
        hint = "Name more racks, or raise `per_rack`." if per_rack else "Name more racks."
        if (fixed := boxes[0].fixed) and fixed.assumed:
            hint = "Under `per: rack`, a rack holds its nodes and their leaves. Lower the nodes' `per_rack`."
        if any(space.own_rack for space in spaces):
            hint += " A rack that comes with its system has slots for that system only."
        raise refusal(where, f"there is no room for {names} in {listed(racks, 3, 'or')}{rule}", hint)


def _assumed(
    room: Room, racks: Mapping[str, Rack], boxes: Mapping[str, Box]
) -> tuple[tuple[str, ...], list[Notice]]:
    """A rack's usual width and depth are named beside other assumptions, and alone mark no length."""
    site = room.site
    assumed, notices = list(site.assumed), []
    if not site.places:
        assumed.append("a floor near square")
    elif added := [name for name, rack in racks.items() if rack.assumed]:
        assumed.append(f"{counted(len(added), 'rack')} beyond the last row")
        message = f"the rows have no rack for some devices, so {listed(added, 4)} stand in an assumed row"
        hint = "Give every group and tier its `racks`."
        notices.append(Notice("assumed-row", message, hint, where=site.where))
    guessed = (
        box
        for box in boxes.values()
        if not box.racks or (box.is_host and box.fixed and box.fixed.assumed and not box.racking.racks)
    )
    if roles := dict.fromkeys(box.role for box in guessed):
        beside = ", with leaves beside their nodes" if "leaf" in roles else ""
        assumed.append(f"the racks of {listed(map(plural_of, roles))}{beside}")
    return (() if set(assumed) <= set(site.usual) else tuple(assumed)), notices
