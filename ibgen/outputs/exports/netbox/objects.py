"""A plan as NetBox's objects, each as the fields of its import form. A device there is a chassis."""

import re
import zlib
from collections import Counter
from collections.abc import Collection, Iterator, Mapping
from functools import cached_property

from ibgen.model.devices import Host, Switch
from ibgen.model.plan import Plan
from ibgen.outputs.exports.netbox.wiring import STATUS, CableObject, Fields, Termination, Wiring, bundle_name

#: The catalog names no makers.
MAKER = "Generic"
_ROLE_COLORS = {
    "node": "4caf50",
    "manager": "ff9800",
    "leaf": "2196f3",
    "spine": "3f51b5",
    "core": "673ab7",
    "panel": "9e9e9e",
}
ROLES = {role: f"InfiniBand {role}" for role in _ROLE_COLORS}
_DESCRIPTION_LENGTH = 200
_PART_LENGTH = 50


class Objects:
    def __init__(self, plan: Plan, fixed_panels: Collection[str] = ()) -> None:
        """`fixed_panels` have a rear port for each position, whatever the version."""
        self._plan = plan
        self._fixed_panels = fixed_panels
        self.site = plan.exports.netbox.site or plan.name

    @cached_property
    def wiring(self) -> Wiring:
        return Wiring(self._plan, self._fixed_panels)

    def location(self, name: str) -> Fields:
        return {"site": self.site, "name": name, "slug": slug(name), "status": STATUS}

    def roles(self) -> Iterator[Fields]:
        used = {device.role for device in self._plan.devices.values()}
        for role, name in ROLES.items():
            if role in used:
                yield {"name": name, "slug": slug(name), "color": _ROLE_COLORS[role]}

    def racks(self) -> dict[str, Fields]:
        some_descend = any(rack.units_from == "top" for rack in self._plan.racks.values())
        return {
            name: {
                "site": self.site,
                "name": name,
                "status": STATUS,
                "width": 19,
                "u_height": rack.units,
                "outer_width": round(rack.width_m * 1000),
                "outer_depth": round(rack.depth_m * 1000),
                "outer_unit": "mm",
                **({"desc_units": "true" if rack.units_from == "top" else "false"} if some_descend else {}),
            }
            for name, rack in self._plan.racks.items()
        }

    def device_types(self) -> Iterator[Fields]:
        boxes = self._plan.devices.values()
        examples = {self._types[d.model.name, d.units]: d for d in boxes}
        parts = {(self._types[d.model.name, d.units], d.part) for d in boxes}
        variants = Counter(name for name, _ in parts)
        slugs: Counter[str] = Counter()
        for name, device in examples.items():
            slugs[plain := slug(name)] += 1
            # Two airflows of one switch are two parts, and one device type.
            part = {"part_number": device.part[:_PART_LENGTH] if variants[name] == 1 else ""}
            yield {
                "manufacturer": MAKER,
                "model": name,
                "slug": plain if slugs[plain] == 1 else f"{plain}_{slugs[plain]}",
                "u_height": device.units,
                "is_full_depth": "true",
                "description": device.model.title[:_DESCRIPTION_LENGTH],
                **(part if self._plan.exports.netbox.whole_cables else {}),
            }

    def devices(self) -> dict[str, Fields]:
        rows: dict[str, Fields] = {}
        for name, held in self._plan.chassis.items():
            box = held[0]
            # Labels and sheets name the devices inside, so a search of NetBox must find the chassis by them.
            inside = [f"{d.letter}: {d.name}" for d in held if isinstance(d, Switch) and d.name != name]
            inside += [f"{d.slot}: {d.name}" for d in held if isinstance(d, Host) and d.slot]
            rows[name] = {
                "name": name,
                "role": ROLES[box.role],
                "manufacturer": MAKER,
                "device_type": self._types[box.model.name, box.units],
                "status": STATUS,
                "site": self.site,
                "rack": box.rack,
                "position": box.u,
                # NetBox's face is the side of the device's own front. A host's ports are on its back.
                "face": "front" if isinstance(box, Host) else box.face,
                "description": ", ".join(inside)[:_DESCRIPTION_LENGTH],
            }
        return rows

    def bundles(self) -> Iterator[Fields]:
        for bundle in self._plan.bundles:
            racks = " to ".join(dict.fromkeys(bundle.racks))
            yield {"name": bundle_name(self._plan, bundle.name), "description": f"{racks}, {bundle.medium}"}

    @cached_property
    def _types(self) -> Mapping[tuple[str, int], str]:
        """A generic model can come in several heights, and each is a device type of its own."""
        sizes = dict.fromkeys((device.model.name, device.units) for device in self._plan.devices.values())
        heights = Counter(name for name, _ in sizes)
        return {(name, units): name if heights[name] == 1 else f"{name} {units}U" for name, units in sizes}


def cable_row(site: str, cable: CableObject) -> Fields:
    a, b = _joined(cable.a), _joined(cable.b)
    return {
        "side_a_site": site,
        "side_a_device": a.device,
        "side_a_type": a.kind,
        "side_a_name": a.name,
        "side_b_site": site,
        "side_b_device": b.device,
        "side_b_type": b.kind,
        "side_b_name": b.name,
        **cable.fields,
    }


def _joined(ends: tuple[Termination, ...]) -> Termination:
    """The terminations of one side, as a row lists them."""
    if len(ends) == 1:
        return ends[0]
    return Termination(",".join(end.device for end in ends), ends[0].kind, ",".join(end.name for end in ends))


def slug(name: str) -> str:
    """A name with no Latin letter or digit needs a slug too."""
    plain = re.sub(r"[^a-z0-9]+", "-", name.lower())
    return plain if plain != "-" else f"{zlib.crc32(name.encode()):08x}"
