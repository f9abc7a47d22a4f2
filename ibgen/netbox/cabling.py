"""The edits to NetBox's ports and cables."""

import re
from collections.abc import Collection, Iterator, Mapping

from ibgen.model.grouping import components
from ibgen.model.hardware import UNKNOWN
from ibgen.model.names import ID_ALPHABET, without_leg
from ibgen.model.plan import Plan
from ibgen.model.words import counted, figure, listed
from ibgen.netbox.paths import Path, path_from
from ibgen.netbox.ports import Ports, slug_of
from ibgen.netbox.records import Record
from ibgen.netbox.site import PORT_KINDS, CabledPorts, NetBoxSite, made_by_ibgen, number
from ibgen.netbox.steps import Edits
from ibgen.outputs.exports.netbox.objects import ROLES, Objects, cable_row
from ibgen.outputs.exports.netbox.wiring import FRONT, REAR, CableObject, Fields, PortObject, Termination
from ibgen.rendering.files import Cell

_CABLE_ID = re.compile(f"[{ID_ALPHABET}]{{3}}-[{ID_ALPHABET}]{{3}}")
#: How a CSV export shows each cable type, before a grade in brackets.
_TYPE_LABELS = {
    "Direct Attach Copper (Passive)": "dac-passive",
    "Direct Attach Copper (Active)": "dac-active",
    "Active Optical Cabling (AOC)": "aoc",
    "Multimode Fiber": "mmf",
    "Single-mode Fiber": "smf",
}
_STATUSES = ("planned", "connected")
_NAMES_SHOWN = 5

#: Two ports that a cable joins, in either order.
_Pair = frozenset[Record | None]


class Cabling:
    """On creation it decides which of NetBox's cables stay, and so which devices are left with none."""

    def __init__(
        self, plan: Plan, objects: Objects, site: NetBoxSite, devices: Mapping[str, Record], ports: Ports
    ) -> None:
        self._plan = plan
        self._objects = objects
        self._site = site
        self._devices = devices
        self._ports = ports
        #: The cable ids that this plan has, or has had.
        self._ids = set(plan.cables)
        if plan.lock:
            self._ids.update(plan.lock.cables, plan.lock.retired)
        self._cabled = {end for cable in objects.wiring.cables for end in cable.a + cable.b}
        #: NetBox's cable for each of the plan's, by the place of that one in `wiring.cables`.
        self._kept = dict(self._same_cables())
        #: NetBox's cables for those of the plan whose links it has in another form, by the same place.
        self._standing: dict[int, list[CabledPorts]] = {}
        #: Those of them that could not be followed from end to end.
        self._untraced: list[CabledPorts] = []
        self._find_standing()
        self._staying = [*self._kept.values(), *(c for own in self._standing.values() for c in own)]
        staying = {cabled.record for cabled in self._staying}
        self._planned_ports = set(ports.found.values())
        self._network = self._switches_and_panels()
        self._needed = {ports.found[end] for end in self._cabled if end in ports.found} | set(ports.replaced)
        self._deleted = {c.record: c for c in site.cables if c.record not in staying and self._must_go(c)}
        self._unplanned = [
            c for c in site.cables if c.record not in staying and c.record not in self._deleted
        ]
        planned = set(devices.values())
        self._others = [device for device in site.devices if device not in planned]
        self.deleted_devices = {
            device for device in self._others if made_by_ibgen(device) and self._cut_off(device)
        }

    def edit(self, edits: Edits, names: Mapping[str, str], waiting: Collection[str]) -> None:
        """`names` has each chassis's name in NetBox. The ports and cables of those `waiting` are left out."""
        for cabled in self._deleted.values():
            edits.delete(cabled.record, self._described(cabled))
        for device in self._others:
            if device in self.deleted_devices:
                edits.delete(device, device["name"])
        standing = {end for cables in self._standing.values() for c in cables for end in c.ends if end}
        for port in self._ports.replaced:
            if made_by_ibgen(self._site.device_of[port]) and port not in standing:
                edits.delete(port, self._shown(port))
        for wanted in self._objects.wiring.ports:
            if wanted.end in self._ports.found:
                self._change_port(edits, wanted)
            elif wanted.end.device not in waiting and self._ports.wholes.get(wanted.end) not in standing:
                self._add_port(edits, wanted, names)
        for index, cable in enumerate(self._objects.wiring.cables):
            if index in self._kept:
                self._change_cable(edits, cable, self._kept[index])
            elif index not in self._standing and not any(end.device in waiting for end in cable.a + cable.b):
                self._add_cable(edits, cable, names)
        self._add_bundles(edits)
        edits.notes += self._notes()

    def _pairs(self, cable: CableObject) -> set[_Pair]:
        found = self._ports.found
        return {frozenset((found.get(a), found.get(b))) for a, b in zip(cable.a, cable.b, strict=True)}

    def _same_cables(self) -> Iterator[tuple[int, CabledPorts]]:
        """A cable stays if it joins the right ports. One with several ends may stand for several rows."""
        cables = self._objects.wiring.cables
        pairs = [self._pairs(cable) for cable in cables]
        row_of = {pair: index for index, own in enumerate(pairs) for pair in own}
        for cabled in self._site.cables:
            if all(cabled.ends) and len(cabled.a) == len(cabled.b):
                joined = set(map(frozenset, zip(cabled.a, cabled.b, strict=True)))
                rows = {row_of[pair] for pair in joined if pair in row_of}
                labels = {without_leg(str(cables[index].fields["label"])) for index in rows}
                if len(labels) == 1 and joined == set().union(*(pairs[index] for index in rows)):
                    yield from ((index, cabled) for index in rows)

    def _find_standing(self) -> None:
        """The site's cables may make the plan's links in their own way, as with a twin cable for two."""
        rows = self._objects.wiring.cables
        paths = {
            index: found
            for index, cable in enumerate(rows)
            if index not in self._kept and (found := self._paths(cable))
        }
        # A cable stays only if the plan wants all its links, and a link only if all its cables stay.
        while True:
            linked = {self._record(end) for index in paths for end in rows[index].a + rows[index].b}
            partial = [
                index
                for index, own in paths.items()
                if any(
                    end and end.kind == "interfaces" and end not in linked
                    for path in own
                    for cabled in path.cables
                    for end in cabled.ends
                )
            ]
            if not partial:
                break
            for index in partial:
                del paths[index]
        for index, own in paths.items():
            self._standing[index] = [cabled for path in own for cabled in path.cables]
            self._untraced += [path.cables[0] for path in own if None in path.ends]

    def _record(self, end: Termination) -> Record | None:
        return self._ports.found.get(end) or self._ports.wholes.get(end)

    def _paths(self, cable: CableObject) -> list[Path]:
        """NetBox's paths for all of a cable's links, or none. A planned part replaces a cable of ibgen's."""
        planned = self._plan.cables.get(without_leg(str(cable.fields["label"])))
        is_unknown = planned is None or planned.part == UNKNOWN
        paths = []
        for ends in zip(cable.a, cable.b, strict=True):
            a, b = map(self._record, ends)
            if not a or not b:
                return []
            there, back = path_from(self._site, a), path_from(self._site, b)
            if b in there.ends:
                is_direct = len(there.cables) == 1
                if not is_unknown and not (is_direct and self._lacks_our_id(there.cables[0])):
                    return []
                paths.append(there)
            elif is_unknown and there.ends == back.ends == (None,):
                paths += [there, back]
            else:
                return []
        return paths

    def _lacks_our_id(self, cabled: CabledPorts) -> bool:
        return not cabled.record["label"] or not self._is_ours(cabled)

    def _switches_and_panels(self) -> set[Record]:
        """The plan's, and those of ibgen's that are cabled to them, which an earlier plan must have had."""
        site = self._site
        planned = {
            d for name, d in self._devices.items() if self._plan.chassis[name][0].name not in self._plan.hosts
        }
        hosts = (ROLES["node"], ROLES["manager"])
        dropped = [
            d for d in site.devices if made_by_ibgen(d) and d["role"] not in hosts and d not in planned
        ]

        def neighbors(device: Record) -> Iterator[Record]:
            for port in site.ports_of.get(device, ()):
                if cabled := site.cable_at.get(port):
                    yield from (site.device_of[end] for end in cabled.ends if end)

        groups = components([*planned, *dropped], neighbors)
        return {device for group in groups if not planned.isdisjoint(group) for device in group}

    def _must_go(self, cabled: CabledPorts) -> bool:
        """It is in the way, or it is ibgen's, or it joins two ports that the plan leaves apart."""
        ends = [end for end in cabled.ends if end]
        if not self._needed.isdisjoint(ends):
            return True
        owners = [self._site.device_of[end] for end in ends]
        on_network = not self._network.isdisjoint(owners)
        label = without_leg(cabled.record["label"])
        # Two inventories at one site can give one id to two cables, so an id alone is not enough.
        if label in self._ids and (on_network or (self._plan.lock and label in self._plan.lock.retired)):
            return True
        if len(ends) < len(cabled.ends):
            return False
        if on_network and all(end in self._planned_ports and end.kind == "interfaces" for end in ends):
            return True
        return on_network and all(map(made_by_ibgen, owners)) and bool(_CABLE_ID.fullmatch(label))

    def _cut_off(self, device: Record) -> bool:
        """It had cables, and loses them all. So it was this plan's, and not another inventory's."""
        ports = [port for port in self._site.ports_of.get(device, ()) if port["cable"]]
        cables = [self._site.cable_at.get(port) for port in ports]
        return bool(cables) and all(cabled and cabled.record in self._deleted for cabled in cables)

    def _change_port(self, edits: Edits, wanted: PortObject) -> None:
        port = self._ports.found[wanted.end]
        if port["mark_connected"].lower() == "true" and wanted.end in self._cabled:
            edits.change(port, {"mark_connected": "false"})
        if wanted.end.kind == FRONT:
            rear = wanted.end._replace(kind=REAR, name=str(wanted.fields["rear_port"]))
            if rear not in self._ports.found and self._is_wanted(rear):
                position = wanted.fields["rear_port_position"]
                edits.change(port, {"rear_port": self._ports.names[rear], "rear_port_position": position})
        elif wanted.source is not None and made_by_ibgen(self._site.device_of[port]):
            present = {**port.values, "type": slug_of(port["type"]), "enabled": port["enabled"].lower()}
            if _differs(wanted.fields, present):
                edits.change(port, wanted.fields)

    def _is_wanted(self, end: Termination) -> bool:
        """A device of the site's own gets only the ports that the plan cables."""
        device = self._devices.get(end.device)
        return device is None or made_by_ibgen(device) or end in self._cabled

    def _add_port(self, edits: Edits, wanted: PortObject, names: Mapping[str, str]) -> None:
        end = wanted.end
        if self._is_wanted(end):
            device = self._devices.get(end.device)
            owner: Fields = {"device.id": device["id"]} if device else {"device": names[end.device]}
            fields = {**owner, "name": self._ports.names[end], **wanted.fields}
            if end.kind == FRONT:
                fields["rear_port"] = self._ports.names[
                    end._replace(kind=REAR, name=str(fields["rear_port"]))
                ]
            edits.add(PORT_KINDS[end.kind], fields)

    def _is_ours(self, cabled: CabledPorts) -> bool:
        """Any other cable has a label of the site's own, and the site knows best what it is."""
        label = without_leg(cabled.record["label"])
        owners = (self._site.device_of[end] for end in cabled.ends if end)
        return (
            not label
            or label in self._ids
            or bool(_CABLE_ID.fullmatch(label) and any(map(made_by_ibgen, owners)))
        )

    def _change_cable(self, edits: Edits, cable: CableObject, cabled: CabledPorts) -> None:
        if not self._is_ours(cabled) or len(cabled.a) != len(cable.a):
            return
        present = _cable_values(cabled.record)
        # What the plan does not know is never blanked, and the status is the site's to keep.
        fields = {key: value for key, value in cable.fields.items() if value and key != "status"}
        if not present["label"]:
            fields = {key: value for key, value in fields.items() if not present[key]}
        if _differs(fields, present):
            edits.change(cabled.record, fields)

    def _add_cable(self, edits: Edits, cable: CableObject, names: Mapping[str, str]) -> None:
        a, b = (
            tuple(Termination(names[end.device], end.kind, self._ports.names[end]) for end in side)
            for side in (cable.a, cable.b)
        )
        fields = dict(cable.fields)
        # A splitter that gains a leg is deleted and added again, and is as connected as it was.
        for end in cable.a:
            before = self._site.cable_at.get(self._ports.found[end]) if end in self._ports.found else None
            if before and without_leg(before.record["label"]) == without_leg(str(fields["label"])):
                same = not self._pairs(cable).isdisjoint(
                    map(frozenset, zip(before.a, before.b, strict=False))
                )
                if (same or end.kind == REAR) and before.record["status"].lower() in _STATUSES:
                    fields["status"] = before.record["status"].lower()
        edits.add("cables", cable_row(self._site.name, CableObject(a, b, fields)))

    def _add_bundles(self, edits: Edits) -> None:
        records = self._site.records
        wanted = {edit.fields.get("bundle") for edit in edits.made if edit.kind == "cables"}
        wanted -= {cable["bundle"] for cable in records.get("cables", ())}
        wanted -= {bundle["name"] for bundle in records.get("cable-bundles", ())}
        for row in self._objects.bundles():
            if row["name"] in wanted:
                edits.add("cable-bundles", row)

    def _notes(self) -> Iterator[str]:
        site = self._site
        on_free_ports = [
            c
            for c in self._unplanned
            if any(e in self._planned_ports and site.device_of[e] in self._network for e in c.ends if e)
        ]
        if on_free_ports:
            shown = listed(map(self._described, on_free_ports), _NAMES_SHOWN)
            yield f"These cables stay, on ports that the plan takes to be free: {shown}."
        if lost := [c for c in self._deleted.values() if not self._is_ours(c)]:
            shown = listed(map(self._described, lost), _NAMES_SHOWN)
            yield f"The plan deletes {counted(len(lost), 'cable')} of the site's own: {shown}."
        if self._untraced:
            shown = listed(dict.fromkeys(map(self._described, self._untraced)), _NAMES_SHOWN)
            yield (
                f"These cables stay unchecked, since the exports do not show where they lead: {shown}."
                " Export the front and rear ports too, or check NetBox's traces."
            )
        if relabeled := {c.record for c in self._staying if not self._is_ours(c)}:
            yield f"The site's own label, type and length stay on {counted(len(relabeled), 'cable')}."
        unplugged = {site.device_of[end] for cabled in self._deleted.values() for end in cabled.ends if end}
        left = [
            device["name"]
            for device in self._others
            if device not in self.deleted_devices and (made_by_ibgen(device) or device in unplugged)
        ]
        if left:
            yield f"The plan lacks {listed(left, _NAMES_SHOWN)}, left in NetBox. Delete by hand what is gone."

    def _shown(self, port: Record | None) -> str:
        return f"{self._site.device_of[port]['name']}:{port['name']}" if port else "something else"

    def _described(self, cabled: CabledPorts) -> str:
        a, b = ("+".join(map(self._shown, side)) or "nothing" for side in (cabled.a, cabled.b))
        return f"{cabled.record['label'] or '#' + cabled.record['id']} ({a} to {b})"


def _cable_values(cable: Record) -> dict[str, str]:
    """As the import form spells them. A CSV export has `Multimode Fiber (OM4)`, `2C1P trunk` and `0.50 m`."""
    medium, _, grade = cable["type"].removesuffix(")").partition(" (")
    graded = f"{_TYPE_LABELS[medium]}-{grade.lower()}" if medium in _TYPE_LABELS else cable["type"]
    return {
        **cable.values,
        "type": _TYPE_LABELS.get(cable["type"], graded),
        "profile": "-".join(reversed(cable["profile"].lower().split())),
        "length": figure(number(cable, cable["length"]), 4) if cable["length"] else "",
        "length_unit": cable["length_unit"] or cable["length"].partition(" ")[2],
    }


def _differs(fields: Fields, present: Mapping[str, str]) -> bool:
    return any(_text(value) != present[key] for key, value in fields.items())


def _text(value: Cell) -> str:
    if isinstance(value, float):
        return figure(value)
    return "" if value is None else str(value)
