"""The edits to NetBox's racks and devices, and to what they refer to."""

from collections.abc import Collection, Iterable, Mapping
from math import ceil
from typing import NamedTuple

from ibgen.diagnostics import Problems, quoted
from ibgen.model.devices import Device
from ibgen.model.plan import Plan
from ibgen.model.words import figure, listed
from ibgen.netbox.matching import site_names
from ibgen.netbox.records import Record
from ibgen.netbox.site import NetBoxSite, made_by_ibgen, number
from ibgen.netbox.steps import Edits
from ibgen.outputs.exports.netbox.objects import MAKER, Objects, slug
from ibgen.outputs.exports.netbox.wiring import STATUS, Fields
from ibgen.rendering.files import Cell

_KIND_FIELDS = ("role", "manufacturer", "device_type")
#: By a rack's `desc_units`.
_UNITS_FROM = {"True": "top", "False": "bottom"}


class _Place(NamedTuple):
    """In NetBox's words. `position` is the lowest-numbered unit."""

    location: str
    rack: str
    position: float
    units: float

    @property
    def slots(self) -> set[tuple[str, str, int]]:
        """NetBox places by half units."""
        first = round(2 * self.position)
        return {(self.location, self.rack, half) for half in range(first, first + ceil(2 * self.units))}

    def __str__(self) -> str:
        return f"{self.rack} U{figure(self.position)}"


class RackUpdate:
    def __init__(
        self,
        plan: Plan,
        objects: Objects,
        site: NetBoxSite,
        racks: Mapping[str, Record],
        devices: Mapping[str, Record],
    ) -> None:
        self._plan = plan
        self._objects = objects
        self._site = site
        self._racks = racks
        self._devices = devices
        self._rows = objects.devices()
        # NetBox refuses a second rack of the same name only within a location, so a new rack always gets one.
        shared = {rack["location"] for rack in racks.values()}
        self._location = (
            plan.exports.netbox.location or (shared.pop() if len(shared) == 1 else "") or plan.name
        )
        #: Each chassis's name once the edits are made.
        self.names = {name: self._name(name) for name in plan.chassis}
        #: New devices whose ports must wait for the next export.
        self.waiting: list[str] = []

    def edit(self, edits: Edits, deleted: Collection[Record]) -> None:
        places = {name: self._place(name) for name in self._plan.chassis}
        self._check_room(places, deleted)
        new_racks = self._plan.racks.keys() - self._racks.keys()
        for name, row in self._objects.racks().items():
            if name in new_racks:
                own = {"site": self._site.name, "name": self._rack(name)[1], "location": self._location}
                edits.add("racks", {**row, **own})
        self._change_devices(edits, places)
        self._add_devices(edits, places)
        self._add_referred(edits, bool(new_racks))

    def _name(self, chassis: str) -> str:
        settings, found = self._plan.exports.netbox, self._devices.get(chassis)
        if found is None:
            return settings.devices[chassis].name if chassis in settings.devices else chassis
        renamed = found["name"].lower() == settings.former_names.get(chassis, "").lower()
        return chassis if renamed and chassis not in settings.devices else found["name"]

    def _rack(self, name: str) -> tuple[str, str]:
        if rack := self._racks.get(name):
            return rack["location"], rack["name"]
        aliases = self._plan.exports.netbox.racks
        return self._location, aliases[name].name if name in aliases else name

    def _place(self, chassis: str) -> _Place:
        """NetBox may start higher than 1, or count from the other end. Only its JSON says which end."""
        box, found = self._plan.chassis[chassis][0], self._devices.get(chassis)
        units = self._site.units(found, box.units) if found and not made_by_ibgen(found) else box.units
        position: float = box.u
        if rack := self._racks.get(box.rack):
            units_from = _UNITS_FROM.get(rack["desc_units"])
            if units_from and units_from != self._plan.racks[box.rack].units_from:
                position = number(rack, rack["units"]) - (box.u + units - 1) + 1
            position += number(rack, rack["starting_unit"], 1) - 1
        return _Place(*self._rack(box.rack), position, units)

    def _present_place(self, device: Record, units: float) -> _Place | None:
        if not (device["position"] and device in self._site.rack_of):
            return None
        rack = self._site.rack_of[device]
        return _Place(
            rack["location"],
            rack["name"],
            number(device, device["position"]),
            self._site.units(device, units),
        )

    def _moves(self, chassis: str, place: _Place) -> bool:
        found = self._devices.get(chassis)
        return found is None or self._present_place(found, place.units) != place

    def _check_room(self, places: Mapping[str, _Place], deleted: Collection[Record]) -> None:
        problems = Problems()
        planned = set(self._devices.values())
        taken: dict[tuple[str, str, int], Record] = {}
        for device in self._site.devices:
            if device not in planned and device not in deleted and (place := self._present_place(device, 1)):
                taken |= dict.fromkeys(place.slots, device)
        for chassis, place in places.items():
            box: Device = self._plan.chassis[chassis][0]
            rack, found = self._racks.get(box.rack), self._devices.get(chassis)
            if rack is None or not self._moves(chassis, place):
                continue
            if box.u + place.units - 1 > number(rack, rack["units"]):
                height = figure(number(rack, rack["units"]))
                hint = f"Give it `units: {height}` under `site.racks`, or correct NetBox."
                problems.add(
                    rack.where, f"{box.rack} has only {height} units in NetBox, and the plan uses more", hint
                )
            others = (taken[slot] for slot in sorted(place.slots) if slot in taken)
            for other in others:
                if not (found and self._site.fit_back_to_back(found, other)):
                    hint = (
                        f"If it is {chassis}, say so under `exports.netbox.devices`."
                        " Otherwise give the plan other units, or move or delete it in NetBox."
                    )
                    problems.add(
                        other.where, f"{quoted(other['name'])} stands where {chassis} goes, at {place}", hint
                    )
        problems.raise_any()

    def _place_fields(self, place: _Place) -> dict[str, Cell]:
        return {
            "site": self._site.name,
            "location": place.location,
            "rack": place.rack,
            "position": place.position,
        }

    def _change_devices(self, edits: Edits, places: Mapping[str, _Place]) -> None:
        """A device of the site's own only moves, or takes a new name."""
        wanted = {slot: name for name in self._devices for slot in places[name].slots}
        for chassis, device in self._devices.items():
            row, place = self._rows[chassis], places[chassis]
            present = self._present_place(device, place.units)
            fields: dict[str, Cell] = {
                "name": self.names[chassis],
                "face": device["face"].lower() or row["face"],
            }
            if made_by_ibgen(device):
                fields |= {key: row[key] for key in ("face", *_KIND_FIELDS)}
                if row["description"]:
                    fields["description"] = row["description"]
            told = [
                f"{key} becomes {value}"
                for key, value in fields.items()
                if str(value).lower() != device[key].lower()
            ]
            if present is None or present._replace(units=place.units) != place:
                told.insert(0, f"moves from {present or 'no unit'} to {place}")
            if told:
                edits.change(
                    device, fields | self._place_fields(place), f"{device['name']}: {', '.join(told)}"
                )
                if present and any(wanted.get(slot, chassis) != chassis for slot in present.slots):
                    edits.change(device, {"position": None}, action="unrack")

    def _add_devices(self, edits: Edits, places: Mapping[str, _Place]) -> None:
        """A new device is of the kind that the site gave the others of its model and role."""
        siblings = {
            (self._rows[name]["device_type"], self._rows[name]["role"]): device
            for name, device in self._devices.items()
            if not made_by_ibgen(device)
        }
        elsewhere = {d["name"] for d in self._site.records["devices"] if d["site"] != self._site.name}
        for chassis, row in self._rows.items():
            if chassis not in self._devices:
                fields = {**row, "name": self.names[chassis], **self._place_fields(places[chassis])}
                if sibling := siblings.get((row["device_type"], row["role"])):
                    fields |= {key: sibling[key] for key in _KIND_FIELDS}
                edits.add("devices", fields)
                # The site's device type may bring its own ports, and a name that is not unique needs an id.
                if sibling or self.names[chassis] in elsewhere:
                    self.waiting.append(chassis)

    def _add_referred(self, edits: Edits, new_racks: bool) -> None:
        site, records = self._site, self._site.records
        rows = [edit.fields for edit in edits.made if edit.kind == "devices" and "role" in edit.fields]
        makers = {row["manufacturer"] for row in rows}
        roles = {row["role"] for row in rows}
        types = {(row["manufacturer"], row["device_type"]) for row in rows}
        for record in (*records["devices"], *records.get("device-types", ())):
            makers.discard(record["manufacturer"])
            types.discard(
                (record["manufacturer"], record["model" if "model" in record.values else "device_type"])
            )
        makers -= self._named("manufacturers")
        roles -= self._named("device-roles") | {device["role"] for device in records["devices"]}
        locations = {r["name"] for r in records.get("locations", ()) if r["site"] == site.name}
        locations |= {record["location"] for record in (*site.racks, *site.devices)}
        lacking: dict[str, Iterable[Fields]] = {
            "device-roles": [row for row in self._objects.roles() if row["name"] in roles],
            "device-types": [row for row in self._objects.device_types() if (MAKER, row["model"]) in types],
        }
        if site.name not in site_names(records):
            lacking["sites"] = [{"name": site.name, "slug": slug(site.name), "status": STATUS}]
        if new_racks and self._location not in locations:
            lacking["locations"] = [{**self._objects.location(self._location), "site": site.name}]
        if MAKER in makers:
            lacking["manufacturers"] = [{"name": MAKER, "slug": slug(MAKER)}]
        for kind, new in lacking.items():
            for row in new:
                edits.add(kind, row)
        if unseen := [kind for kind, new in lacking.items() if new and kind not in records]:
            edits.notes.append(
                f"No export lists the {listed(unseen)}. If NetBox has some of the new ones already,"
                " it refuses that file: add the export, and run this again."
            )

    def _named(self, kind: str) -> set[str]:
        return {record["name"] for record in self._site.records.get(kind, ())}
