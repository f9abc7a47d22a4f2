"""What needs a place in a rack: each host, enclosure of hosts, and switch chassis."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from ibgen.diagnostics import Problems, refusal
from ibgen.floor.enclosures import Slots
from ibgen.inventory.spec import HostSpec, Inventory, PositionRow, Racking
from ibgen.model.grouping import grouped
from ibgen.model.hardware import COOL_FACES, OwnRack
from ibgen.model.issued import Issued
from ibgen.model.kinds import Face, Role
from ibgen.model.notices import Where
from ibgen.model.words import listed
from ibgen.topology.design import Blueprint, Design

#: Power kept for the module in each cage of a host, which is chosen later.
_PLUG_W = 17


class Fixed(NamedTuple):
    """A rack, and maybe a unit, that a box must have."""

    rack: str
    u: int | None
    where: Where
    #: The row of `site.positions` that says so.
    row: PositionRow | None = None
    #: It is the rack of nodes that name none, and so may be one that ibgen assumed.
    assumed: bool = False

    def cell(self, column: str) -> str:
        return self.row.cell(column) if self.row else ""


@dataclass(frozen=True, slots=True, kw_only=True)
class Box:
    """What takes one place in a rack."""

    name: str
    #: The devices inside: one, the switches of a chassis, or the hosts of an enclosure.
    devices: tuple[str, ...]
    role: Role
    units: int
    power_w: float
    face: Face
    racking: Racking
    own_rack: OwnRack | None
    #: The room to keep free for what it needs and is placed later, such as patch panels.
    spare_units: float
    fixed: Fixed | None
    #: In an enclosure, each host's slot, from 1.
    slots: Mapping[str, int] = field(default_factory=dict)

    @property
    def racks(self) -> tuple[str, ...]:
        """Where the inventory lets it stand. Empty where ibgen chooses."""
        return (self.fixed.rack,) if self.fixed else self.racking.racks

    @property
    def is_host(self) -> bool:
        return self.role in ("node", "manager")

    @property
    def count(self) -> int:
        """How much of `per_rack` it takes."""
        return len(self.devices) if self.is_host else 1


def fixed_place(
    inventory: Inventory,
    rows: Mapping[str, PositionRow],
    name: str,
    devices: Sequence[str] = (),
    box: str = "",
) -> Fixed | None:
    """The place that is given to a box, or to any of the devices in it. `box` says what it is, for an error.

    `devices` overrides the rows. Where it names only a row's rack, that row's unit holds.
    """
    written, places = [], []
    for own in dict.fromkeys((*devices, name)):
        if (override := inventory.overrides.get(own)) and override.rack:
            where = override.source["u" if override.u else "rack"].where
            written.append(Fixed(override.rack, override.u, where))
        if row := rows.get(own):
            places.append(Fixed(row.rack, int(row.u) if row.u else None, row.where, row))
    if any(place.u for place in written):
        places = written
    elif written:
        places = [place for place in places if place.rack.lower() == written[0].rack.lower()] + written
    if not places:
        return None
    if len({place.rack.lower() for place in places}) > 1 or len({place.u for place in places if place.u}) > 1:
        last = places[-1]
        cell = f"{last.cell('u')}: " if last.row else ""
        message = f"{cell}{listed(devices, 3)} share {box}, so they share a place"
        raise refusal(last.where, message, "Give `rack` and `u` for one of them.")
    return max(places, key=lambda place: place.u or 0)


def written_face(inventory: Inventory, rows: Mapping[str, PositionRow], names: Sequence[str]) -> Face | None:
    """What `devices`, or else a row, says of a switch chassis or panel."""
    faces = [inventory.overrides[name].face for name in names if name in inventory.overrides]
    faces += [rows[name].face for name in names if name in rows]
    return next(filter(None, faces), None)


def switch_boxes(
    inventory: Inventory, designs: Sequence[Design], rows: Mapping[str, PositionRow], lock: Issued
) -> list[Box]:
    spare_units = panel_units(designs)
    problems = Problems()
    boxes = []
    for design in designs:
        for name, switches in grouped((s.chassis, s) for s in design.switches.values()).items():
            first, devices = switches[0], tuple(switch.name for switch in switches)
            tier, names = first.tier, list(dict.fromkeys((*devices, name)))
            with problems.collect():
                fixed = fixed_place(inventory, rows, name, devices, "a chassis")
                check_height(rows, names, [tier.model.units], f"a {tier.model.title}")
                face = written_face(inventory, rows, names) or tier.face
                boxes.append(
                    Box(
                        name=name,
                        devices=devices,
                        role=tier.role,
                        units=tier.model.units,
                        power_w=tier.model.power_max_w,
                        face=face or _unwritten_face(switches, lock),
                        racking=tier.racking,
                        own_rack=None,
                        spare_units=sum(spare_units[device] for device in devices),
                        fixed=_in_own_rack(first, fixed),
                    )
                )
    problems.raise_any()
    return boxes


def host_boxes(
    inventory: Inventory,
    rows: Mapping[str, PositionRow],
    enclosures: Mapping[str, Slots],
    spare_units: Counter[str],
) -> list[Box]:
    problems = Problems()
    boxes = []
    for name, slots in enclosures.items():
        hosts = [inventory.hosts[host] for host in slots]
        first = hosts[0]
        with problems.collect():
            if first.enclosure:
                check_height(rows, [name], [first.model.units], "an enclosure")
                _check_slots(rows, slots)
            boxes.append(
                Box(
                    name=name,
                    devices=tuple(slots),
                    role=first.role,
                    units=first.model.units,
                    power_w=sum(map(_host_power_w, hosts)),
                    face=_shared_face(inventory, rows, hosts, name) if first.enclosure else first.face,
                    racking=first.racking,
                    own_rack=first.model.own_rack,
                    spare_units=sum(spare_units[host] for host in slots),
                    fixed=fixed_place(inventory, rows, name, tuple(slots), "an enclosure"),
                    slots=slots if first.enclosure else {},
                )
            )
    problems.raise_any()
    return boxes


def panel_heights(designs: Iterable[Design]) -> dict[str, list[int]]:
    """By fabric, the units of each tier's panels."""
    return grouped((d.spec.name, panels.model.units) for d in designs for panels in d.spec.panels.values())


def panel_units(designs: Iterable[Design]) -> Counter[str]:
    """By device, the room to keep for its patch panels."""
    units: Counter[str] = Counter()
    for design in designs:
        if not design.spec.panels:
            continue
        for wire in (*design.wires, *design.manager_wires):
            if panels := design.spec.panels.get(wire.tier):
                # Trunks come in fixed sizes, so up to half of a panel's positions may stay unused.
                share = 2 * panels.model.units / panels.model.positions
                units.update({wire.a: share, wire.b: share})
    return units


def _host_power_w(host: HostSpec) -> float:
    return host.model.power_w + _PLUG_W * len(host.model.cage_types)


def _unwritten_face(switches: Sequence[Blueprint], lock: Issued) -> Face:
    """As issued, or else as its airflow needs. Every switch faced the rear when locks had no faces."""
    tier = switches[0].tier
    if lock.lacks_faces:
        return "rear"
    for switch in switches:
        issued = lock.devices.get(switch.name)
        if issued and issued.face and issued.is_still(tier.model, tier.written_airflow):
            return issued.face
    return COOL_FACES[tier.airflow]


def _in_own_rack(switch: Blueprint, fixed: Fixed | None) -> Fixed | None:
    """A leaf under `per: rack` stands in the rack of its nodes."""
    rack = switch.station.rack
    if rack and fixed and fixed.rack.lower() != rack.lower():
        message = f"{switch.name} serves the nodes of rack {rack}, so it cannot stand in {fixed.rack}"
        raise refusal(fixed.where, message, "Move it there, or remove `per: rack`.")
    if rack and not fixed:
        return Fixed(rack, None, switch.tier.source["per"].where, assumed=True)
    return fixed


def _shared_face(
    inventory: Inventory, rows: Mapping[str, PositionRow], hosts: Sequence[HostSpec], enclosure: str
) -> Face:
    """A face for one host is that of its enclosure. `devices` overrides the rows."""
    overrides = (inventory.overrides.get(name) for name in (*(host.name for host in hosts), enclosure))
    written = {item.face: item.source["face"].where for item in overrides if item and item.face}
    in_rows = {h.face: rows[h.name].where for h in hosts if h.name in rows and rows[h.name].face}
    # NetBox gives only the side that an enclosure is mounted from.
    if (row := rows.get(enclosure)) and row.face and not row.from_netbox:
        in_rows[row.face] = row.where
    faces = written or in_rows
    if len(faces) > 1:
        message = f"{listed((host.name for host in hosts), 3)} share an enclosure, so they share a face"
        raise refusal(max(faces.values()), message, "Give `face` for one of them.")
    return next(iter(faces), hosts[0].face)


def check_height(
    rows: Mapping[str, PositionRow], names: Sequence[str], heights: Sequence[int], what: str
) -> None:
    for row in (rows[name] for name in names if name in rows):
        if row.units and row.units not in heights:
            message = f"{row.cell('units')}: {row.name} is {what} of {max(heights)}U, not {row.units:g}U"
            raise refusal(row.where, message, "Correct the row, or the model.")


def _check_slots(rows: Mapping[str, PositionRow], slots: Mapping[str, int]) -> None:
    for name, slot in slots.items():
        if (row := rows.get(name)) and row.slot not in (0, slot):
            message = f"{name} is in slot {slot} by the order of `names`, not in {row.slot}"
            hint = "List the hosts enclosure by enclosure, in the order of their slots."
            raise refusal(row.where, f"{row.cell('slot')}: {message}", hint)
