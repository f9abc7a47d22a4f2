"""The ports that readings can belong to, and the links between them: as seen, and else as planned."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property

from ibgen.asbuilt.findings import Place
from ibgen.asbuilt.layout import seen_place
from ibgen.asbuilt.rates import Rate, planned_rate
from ibgen.asbuilt.survey import SeenEnd, Survey, Unit
from ibgen.asbuilt.verify.expected import Expected, GuidTable
from ibgen.catalog.loader import load_catalog
from ibgen.model.grouping import components, grouped
from ibgen.model.hardware import SwitchModel
from ibgen.model.plan import Plan
from ibgen.model.subnet import guid_text
from ibgen.model.wiring import Link, Port, PortName


@dataclass(slots=True, eq=False)
class Connection:
    """A link, under the plan's names where the plan has them. It has one end if nothing tells the other."""

    ends: tuple[PortName, ...]
    rate: Rate
    #: The planned link between these ends.
    planned: Link | None = None


class Connections:
    def __init__(self, survey: Survey, plan: Plan | None = None, guids: GuidTable | None = None) -> None:
        """`guids` are the ones on record, and those that `verify` learned."""
        self.survey, self.plan = survey, plan
        self.expected = Expected(plan) if plan else None
        #: The planned device, port and plane of each GUID.
        self.owners = {guid: key for key, guid in (guids or {}).items()}
        self.switch_names = self._switch_names()
        self.switches = set(self.switch_names.values())
        if plan:
            self.switches.update(plan.switches)
        self.at: dict[PortName, Connection] = {}
        self.connections: list[Connection] = []
        #: The end that each linked port of a seen adapter is.
        self.adapter_ends: dict[SeenEnd, PortName] = {}
        self._seen_ports: dict[PortName, SeenEnd] = {}
        self._numbered: dict[tuple[str, int], PortName] = {}
        self._add_seen_links()
        self._add_unseen_links()

    def switch_end(self, name: str, number: int) -> PortName:
        """A switch's port by the number that a tool gives it."""
        if end := self._numbered.get((name, number)):
            return end
        end = self._planned_end(name, number)
        # A management port is cabled under another number than the plan assumes.
        return PortName(name, f"IB{number}") if end in self._seen_ports else end

    def _planned_end(self, name: str, number: int) -> PortName:
        if self.expected and name in self.expected.plan.switches:
            return self.expected.switch_port(name, number)
        return PortName(name, str(number))

    def place(self, end: PortName) -> Place:
        if self.expected and end.device in self.expected.plan.devices:
            return self.expected.place(*end)
        return Place(*end)

    def planned_at(self, end: PortName) -> tuple[Link, Port] | None:
        """The link that the plan has at this port, and its port there."""
        link = self.expected.link_at.get(end) if self.expected else None
        if link is None:
            return None
        return link, link.a if link.a.name == end else link.b

    def cage(self, end: PortName) -> str:
        """The cage that holds a port, or empty if that is not known."""
        if planned := self.planned_at(end):
            return planned[1].cage
        seen = self._seen_ports.get(end)
        model = self.model_of(seen.unit) if seen else None
        if not seen or not model:
            return ""
        socket = model.socket_at(seen.port, seen.unit.ports > model.ports + 1)
        return model.cage_label(socket.cage, model.letters[0]) if socket else ""

    def model_of(self, unit: Unit) -> SwitchModel | None:
        if not unit.is_switch or unit.director:
            return None
        return self._models.get(unit.system_type.lower()) or self._models.get(unit.device_id)

    @cached_property
    def _models(self) -> Mapping[str | int, SwitchModel]:
        models = (self.plan.catalog if self.plan else load_catalog()).switches.values()
        return {key: m for m in reversed(list(models)) for key in (m.system_type.lower(), m.device_id) if key}

    @cached_property
    def of_device(self) -> Mapping[str, list[Connection]]:
        return grouped((end.device, link) for link in self.connections for end in link.ends)

    @cached_property
    def subnets(self) -> list[set[Connection]]:
        def neighbors(switch: str) -> Iterator[str]:
            return (end.device for link in self.of_device[switch] for end in link.ends)

        linked = (device for device in self.of_device if device in self.switches)
        return [
            {link for switch in group for link in self.of_device[switch]}
            for group in components(linked, neighbors)
        ]

    def nodes_in(self, subnet: Iterable[Connection]) -> int:
        """About as many as a tool counts: each switch once, and each port of a host."""
        return len({end.device if end.device in self.switches else end for x in subnet for end in x.ends})

    def _switch_names(self) -> dict[Unit, str]:
        """A switch that is not identified must not pass for a namesake."""
        taken = Counter(unit.device for unit in self.survey.switches)
        if self.plan:
            taken.update(self.plan.devices.keys())
        names = {}
        for unit in self.survey.switches:
            known = [self.owners[guid][0] for guid in unit.planes.values() if guid in self.owners]
            own = unit.device if taken[unit.device] == 1 else f"{unit.device} ({guid_text(unit.guid)})"
            names[unit] = known[0] if known else own
        return names

    def _add_seen_links(self) -> None:
        link_at = self.expected.link_at if self.expected else {}
        for seen in self.survey.links:
            b = self._end(seen.b, None)
            a = self._end(seen.a, b)
            link = link_at.get(a)
            self._add(Connection((a, b), seen.rate, link if link is link_at.get(b) else None))

    def _end(self, seen: SeenEnd, peer: PortName | None) -> PortName:
        unit = seen.unit
        if unit.is_switch:
            name = self.switch_names[unit]
            planned = self.plan.switches.get(name) if self.plan else None
            number = min(seen.port, planned.ib_ports) if planned and planned.management_cabled else seen.port
            end = self._numbered[name, seen.port] = self._planned_end(name, number)
            self._seen_ports[end] = seen
            return end
        guids = unit.port_guids.get(seen.port)
        owner = self.owners.get(guids[0]) if guids else None
        far = self.expected.far.get(peer) if self.expected and peer and not owner else None
        if owner:
            end = PortName(owner[0], owner[1])
        elif far and not far.socket and re.fullmatch(rf"(?i)({re.escape(far.device)}(\..*)?)?", unit.name):
            # Errors belong to the cable, so this is the planned adapter unless it names another host.
            end = far.name
        else:
            place = seen_place(seen)
            end = PortName(place.device, place.port)
        if end in self.at:
            end = PortName(end.device, f"{end.label} ({guid_text(unit.guid)})")
        self.adapter_ends[seen] = end
        return end

    def _add_unseen_links(self) -> None:
        """A link that is down may be down because of its errors."""
        if not self.plan:
            return
        seen = {id(connection.planned) for connection in self.connections}
        for link in self.plan.links:
            if id(link) not in seen:
                ends = (link.a.name, link.b.name)
                if ends[0] not in self.at and ends[1] not in self.at:
                    self._add(Connection(ends, planned_rate(link.speed), link))

    def _add(self, connection: Connection) -> None:
        self.connections.append(connection)
        for end in connection.ends:
            self.at[end] = connection
