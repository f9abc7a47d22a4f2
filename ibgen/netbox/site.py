"""What NetBox holds at one site, joined up from its exports."""

import re
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from ibgen.diagnostics import Problems, quoted, refusal
from ibgen.model.grouping import grouped
from ibgen.model.words import counted
from ibgen.netbox.records import Record
from ibgen.outputs.exports.netbox.objects import MAKER, ROLES
from ibgen.outputs.exports.netbox.wiring import FRONT, INTERFACE, REAR, PortKind
from ibgen.reading.netbox import with_detail

PORT_KINDS: Mapping[PortKind, str] = {INTERFACE: "interfaces", REAR: "rear-ports", FRONT: "front-ports"}


class CabledPorts(NamedTuple):
    """A cable and its ports. None stands for an end that the exports lack, such as a power port."""

    record: Record
    a: tuple[Record | None, ...]
    b: tuple[Record | None, ...]

    @property
    def ends(self) -> tuple[Record | None, ...]:
        return self.a + self.b


class NetBoxSite:
    def __init__(self, name: str, records: Mapping[str, Sequence[Record]]) -> None:
        self.name = name
        self.records = records
        self.racks = [rack for rack in records["racks"] if rack["site"] == name]
        self.devices = [device for device in records["devices"] if device["site"] == name]
        self._types = {(t["manufacturer"], t["model"]): t for t in records.get("device-types", ())}
        self.rack_of = dict(self._racked())
        self.device_of = dict(self._ported())
        self.ports_of = grouped((device, port) for port, device in self.device_of.items())
        self._by_id = {(port.kind, port["id"]): port for port in self.device_of}
        self._by_display = grouped(
            ((_shown_name(device), with_detail(port["name"], port["label"])), port)
            for port, device in self.device_of.items()
        )
        self.cables = [
            cabled for cable in records.get("cables", ()) if any((cabled := self._cabled(cable)).ends)
        ]
        self.cable_at = {end: cabled for cabled in self.cables for end in cabled.ends if end}

    def units(self, device: Record, otherwise: float) -> float:
        kind = self._types.get((device["manufacturer"], device["device_type"]), device)
        return number(device, device["units"] or kind["units"], otherwise)

    def fit_back_to_back(self, one: Record, other: Record) -> bool:
        return one["face"] != other["face"] and self._is_half_depth(one) and self._is_half_depth(other)

    def _is_half_depth(self, device: Record) -> bool:
        kind = self._types.get((device["manufacturer"], device["device_type"]))
        return kind is not None and kind["full_depth"].lower() == "false"

    def check_whole(self, devices: Sequence[Record], racks: Sequence[Record]) -> None:
        """Something that an export lacks would be added a second time. NetBox's own counts show it."""
        problems = Problems()
        for kind in PORT_KINDS.values():
            for device in devices:
                found = sum(port.kind == kind for port in self.ports_of.get(device, ()))
                if found < number(device, device[kind]):
                    message = (
                        f"{quoted(device['name'])} has {device[kind]} {kind}, and the exports hold {found}"
                    )
                    problems.add(device.where, message, f"Export the site's {kind}, with no other filter.")
                    break
        ports = (port for device in devices for port in self.ports_of.get(device, ()))
        if lost := [port for port in ports if port["cable"] and port not in self.cable_at]:
            message = f"the exports lack the cables of {counted(len(lost), 'port')}, such as this one"
            problems.add(lost[0].where, message, "Export the site's cables, with no other filter.")
        held = grouped((rack, device) for device, rack in self.rack_of.items())
        for rack in racks:
            if (found := len(held.get(rack, ()))) < number(rack, rack["devices"]):
                message = (
                    f"{quoted(rack['name'])} has {rack['devices']} devices, and the exports hold {found}"
                )
                problems.add(rack.where, message, "Export the site's devices, with no other filter.")
                break
        problems.raise_any()

    def _racked(self) -> Iterator[tuple[Record, Record]]:
        by_id = {rack["id"]: rack for rack in self.racks}
        by_display = grouped(
            ((r["location"], with_detail(r["name"], r["facility_id"])), r) for r in self.racks
        )
        for device in self.devices:
            if device["rack_id"] in by_id:
                yield device, by_id[device["rack_id"]]
            elif racks := by_display.get((device["location"], device["rack"])):
                yield device, racks[0]
            elif device["rack"]:
                message = f"the exports lack the rack {quoted(device['rack'])}"
                raise refusal(device.where, message, "Export the site's racks, with no other filter.")

    def _ported(self) -> Iterator[tuple[Record, Record]]:
        by_id = {device["id"]: device for device in self.devices}
        by_display = {_shown_name(device): device for device in self.devices}
        seen = set()
        for kind in PORT_KINDS.values():
            for port in self.records.get(kind, ()):
                if port["device_id"]:
                    device = by_id.get(port["device_id"])
                else:
                    device = by_display.get(port["device"]) if port["site"] in ("", self.name) else None
                if device and (device, kind, port["name"]) in seen:
                    message = f"two devices named {quoted(port['device'])} have this port"
                    raise refusal(
                        port.where, message, "Export only this site, or as JSON, which has their ids."
                    )
                if device:
                    seen.add((device, kind, port["name"]))
                    yield port, device

    def _cabled(self, cable: Record) -> CabledPorts:
        if cable.terminations:
            kinds = {str(kind): name for kind, name in PORT_KINDS.items()}
            a, b = (
                tuple(self._by_id.get((kinds.get(kind, ""), port)) for kind, port in side) or (None,)
                for side in cable.terminations
            )
        else:
            a, b = (tuple(self._listed_ends(cable, side)) for side in "ab")
        return CabledPorts(cable, a, b)

    def _listed_ends(self, cable: Record, side: str) -> Iterator[Record | None]:
        """A CSV export lists a side's sites, devices and ports as it shows them, with commas between."""
        ports = cable[f"{side}_ports"].split(",")
        devices = cable[f"{side}_devices"].split(",")
        here = cable[f"{side}_sites"] in ("", self.name, ",".join([self.name] * len(ports)))
        if len(devices) != len(ports):
            ports, devices = [cable[f"{side}_ports"]], [cable[f"{side}_devices"]]
        for device, name in zip(devices, ports, strict=True):
            # A front and a rear port can have one name. Then the port's own row says which has this cable.
            shown = cable["label"] or f"#{cable['id']}"
            found = self._by_display.get((device, name), []) if here else []
            if len(found) > 1:
                found = [port for port in found if port["cable"] in (shown, cable["id"])]
            yield found[0] if len(found) == 1 else None


def made_by_ibgen(device: Record) -> bool:
    """It still has the role and the maker that ibgen gave it. Any other device is the site's own."""
    return device["role"] in ROLES.values() and device["manufacturer"] == MAKER


def _shown_name(device: Record) -> str:
    return with_detail(device["name"], device["asset_tag"])


def number(record: Record, text: str, otherwise: float = 0) -> float:
    """The number in a value such as `48U`, `23 ft` or `1.5`."""
    if not text:
        return otherwise
    if match := re.fullmatch(r"([0-9]{1,12}(?:\.[0-9]+)?) ?[A-Za-z]*", text):
        return float(match[1])
    raise refusal(record.where, f"{quoted(text)} is not a number", "Give the file as NetBox wrote it.")
