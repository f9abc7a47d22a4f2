"""The edits to NetBox's ports and cables."""

from collections.abc import Collection, Iterator, Mapping

from ibgen.model.names import without_leg
from ibgen.model.words import counted, figure, listed
from ibgen.netbox.fates import NetBoxFates
from ibgen.netbox.ports import Ports, slug_of
from ibgen.netbox.records import Record
from ibgen.netbox.site import PORT_KINDS, CabledPorts, NetBoxSite, made_by_ibgen, number
from ibgen.netbox.steps import Edits
from ibgen.outputs.exports.netbox.objects import Objects, cable_row
from ibgen.outputs.exports.netbox.wiring import FRONT, REAR, CableObject, Fields, PortObject, Termination
from ibgen.rendering.files import Cell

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


class Cabling:
    def __init__(
        self,
        objects: Objects,
        site: NetBoxSite,
        devices: Mapping[str, Record],
        ports: Ports,
        fates: NetBoxFates,
    ) -> None:
        self._objects = objects
        self._site = site
        self._devices = devices
        self._ports = ports
        self._fates = fates

    def edit(self, edits: Edits, names: Mapping[str, str], waiting: Collection[str]) -> None:
        """`names` has each chassis's name in NetBox. The ports and cables of those `waiting` are left out."""
        fates = self._fates
        for cabled in fates.deleted.values():
            edits.delete(cabled.record, self._described(cabled))
        for device in fates.other_devices:
            if device in fates.deleted_devices:
                edits.delete(device, device["name"])
        standing = {end for cables in fates.standing.values() for c in cables for end in c.ends if end}
        for port in self._ports.replaced:
            if made_by_ibgen(self._site.device_of[port]) and port not in standing:
                edits.delete(port, self._shown(port))
        for wanted in self._objects.wiring.ports:
            if wanted.end in self._ports.found:
                self._change_port(edits, wanted)
            elif wanted.end.device not in waiting and self._ports.wholes.get(wanted.end) not in standing:
                self._add_port(edits, wanted, names)
        for index, cable in enumerate(self._objects.wiring.cables):
            if index in fates.kept:
                self._change_cable(edits, cable, fates.kept[index])
            elif index not in fates.standing and not any(end.device in waiting for end in cable.a + cable.b):
                self._add_cable(edits, cable, names)
        self._add_bundles(edits)
        edits.notes += self._notes()

    def _change_port(self, edits: Edits, wanted: PortObject) -> None:
        port = self._ports.found[wanted.end]
        if port["mark_connected"].lower() == "true" and wanted.end in self._fates.cabled_ends:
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
        return device is None or made_by_ibgen(device) or end in self._fates.cabled_ends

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

    def _change_cable(self, edits: Edits, cable: CableObject, cabled: CabledPorts) -> None:
        if not self._fates.is_ours(cabled) or len(cabled.a) != len(cable.a):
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
                same = not self._fates.pairs(cable).isdisjoint(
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
        site, fates = self._site, self._fates
        on_free_ports = [
            c
            for c in fates.unplanned
            if any(e in fates.planned_ports and site.device_of[e] in fates.network for e in c.ends if e)
        ]
        if on_free_ports:
            shown = listed(map(self._described, on_free_ports), _NAMES_SHOWN)
            yield f"These cables stay, on ports that the plan takes to be free: {shown}."
        if lost := [c for c in fates.deleted.values() if not fates.is_ours(c)]:
            shown = listed(map(self._described, lost), _NAMES_SHOWN)
            yield f"The plan deletes {counted(len(lost), 'cable')} of the site's own: {shown}."
        if fates.untraced:
            shown = listed(dict.fromkeys(map(self._described, fates.untraced)), _NAMES_SHOWN)
            yield (
                f"These cables stay unchecked, since the exports do not show where they lead: {shown}."
                " Export the front and rear ports too, or check NetBox's traces."
            )
        if relabeled := {c.record for c in fates.staying if not fates.is_ours(c)}:
            yield f"The site's own label, type and length stay on {counted(len(relabeled), 'cable')}."
        unplugged = {site.device_of[end] for cabled in fates.deleted.values() for end in cabled.ends if end}
        left = [
            device["name"]
            for device in fates.other_devices
            if device not in fates.deleted_devices and (made_by_ibgen(device) or device in unplugged)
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
