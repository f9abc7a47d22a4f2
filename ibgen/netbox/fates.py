"""Which of NetBox's cables stay, and so which devices are left with none."""

import re
from collections.abc import Iterator, Mapping

from ibgen.model.grouping import components
from ibgen.model.hardware import UNKNOWN
from ibgen.model.names import ID_ALPHABET, without_leg
from ibgen.model.plan import Plan
from ibgen.netbox.paths import Path, path_from
from ibgen.netbox.ports import Ports
from ibgen.netbox.records import Record
from ibgen.netbox.site import CabledPorts, NetBoxSite, made_by_ibgen
from ibgen.outputs.exports.netbox.objects import ROLES, Objects
from ibgen.outputs.exports.netbox.wiring import CableObject, Termination

_CABLE_ID = re.compile(f"[{ID_ALPHABET}]{{3}}-[{ID_ALPHABET}]{{3}}")

#: Two ports that a cable joins, in either order.
_Pair = frozenset[Record | None]


class NetBoxFates:
    """Each cable of the site serves the plan and stays, is deleted, or is left alone as unplanned."""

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
        self.cabled_ends = {end for cable in objects.wiring.cables for end in cable.a + cable.b}
        #: NetBox's cable for each of the plan's, by the place of that one in `wiring.cables`.
        self.kept = dict(self._same_cables())
        #: NetBox's cables for those of the plan whose links it has in another form, by the same place.
        self.standing: dict[int, list[CabledPorts]] = {}
        #: Those of them that could not be followed from end to end.
        self.untraced: list[CabledPorts] = []
        self._find_standing()
        self.staying = [*self.kept.values(), *(c for own in self.standing.values() for c in own)]
        staying = {cabled.record for cabled in self.staying}
        self.planned_ports = set(ports.found.values())
        self.network = self._switches_and_panels()
        self._needed = {ports.found[end] for end in self.cabled_ends if end in ports.found}
        self._needed.update(ports.replaced)
        self.deleted = {c.record: c for c in site.cables if c.record not in staying and self._must_go(c)}
        self.unplanned = [c for c in site.cables if c.record not in staying and c.record not in self.deleted]
        planned = set(devices.values())
        #: The site's devices that the plan lacks.
        self.other_devices = [device for device in site.devices if device not in planned]
        self.deleted_devices = {
            device for device in self.other_devices if made_by_ibgen(device) and self._cut_off(device)
        }

    def is_ours(self, cabled: CabledPorts) -> bool:
        """Any other cable has a label of the site's own, and the site knows best what it is."""
        label = without_leg(cabled.record["label"])
        owners = (self._site.device_of[end] for end in cabled.ends if end)
        return (
            not label
            or label in self._ids
            or bool(_CABLE_ID.fullmatch(label) and any(map(made_by_ibgen, owners)))
        )

    def pairs(self, cable: CableObject) -> set[_Pair]:
        found = self._ports.found
        return {frozenset((found.get(a), found.get(b))) for a, b in zip(cable.a, cable.b, strict=True)}

    def _same_cables(self) -> Iterator[tuple[int, CabledPorts]]:
        """A cable stays if it joins the right ports. One with several ends may stand for several rows."""
        cables = self._objects.wiring.cables
        pairs = [self.pairs(cable) for cable in cables]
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
            if index not in self.kept and (found := self._paths(cable))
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
            self.standing[index] = [cabled for path in own for cabled in path.cables]
            self.untraced += [path.cables[0] for path in own if None in path.ends]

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
        return not cabled.record["label"] or not self.is_ours(cabled)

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
        on_network = not self.network.isdisjoint(owners)
        label = without_leg(cabled.record["label"])
        # Two inventories at one site can give one id to two cables, so an id alone is not enough.
        if label in self._ids and (on_network or (self._plan.lock and label in self._plan.lock.retired)):
            return True
        if len(ends) < len(cabled.ends):
            return False
        if on_network and all(end in self.planned_ports and end.kind == "interfaces" for end in ends):
            return True
        return on_network and all(map(made_by_ibgen, owners)) and bool(_CABLE_ID.fullmatch(label))

    def _cut_off(self, device: Record) -> bool:
        """It had cables, and loses them all. So it was this plan's, and not another inventory's."""
        ports = [port for port in self._site.ports_of.get(device, ()) if port["cable"]]
        cables = [self._site.cable_at.get(port) for port in ports]
        return bool(cables) and all(cabled and cabled.record in self.deleted for cabled in cables)
