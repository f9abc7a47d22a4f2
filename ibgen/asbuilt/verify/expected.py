"""The plan, indexed for comparison with a survey."""

from collections.abc import Collection, Iterable, Mapping
from functools import cached_property

from ibgen.asbuilt.findings import Finding, Place, cables_of
from ibgen.model.graph import plan_graphs
from ibgen.model.grouping import grouped
from ibgen.model.hardware import HostPort
from ibgen.model.names import without_leg
from ibgen.model.plan import Plan
from ibgen.model.wiring import Link, Port, PortName
from ibgen.outputs._racks import slot_of

#: GUIDs by device, port label and plane. A switch has no port, and plane 0 means that there are none.
GuidTable = Mapping[tuple[str, str, int], int]


class Expected:
    def __init__(self, plan: Plan) -> None:
        self.plan = plan
        self.link_at: dict[PortName, Link] = {}
        #: The far end of each planned port.
        self.far: dict[PortName, Port] = {}
        #: The same for each switch, by IB port number.
        self.far_by_number: dict[str, dict[int, Port]] = {name: {} for name in plan.switches}
        self._labels: dict[tuple[str, int], str] = {}
        for link in plan.links:
            for near, far in ((link.a, link.b), (link.b, link.a)):
                self.link_at[near.name], self.far[near.name] = link, far
                if near.socket:
                    self.far_by_number[near.device][near.ib_port] = far
                    self._labels[near.device, near.ib_port] = near.label

    @cached_property
    def later(self) -> Mapping[PortName, PortName]:
        """The far end of each port that is kept for a later phase or an absent node."""
        return {**self.plan.later, **{b: a for a, b in self.plan.later.items()}}

    def neighbors(self, switch: str) -> Collection[str]:
        """The switches that this one is to join."""
        graph = plan_graphs(self.plan).get(self.plan.switches[switch].fabric)
        if graph is None:
            return ()
        return graph.links[switch].keys()

    @cached_property
    def hosts_on(self) -> Mapping[str, set[str]]:
        ports = (port for graph in plan_graphs(self.plan).values() for port in graph.host_ports)
        return {switch: set(hosts) for switch, hosts in grouped((p.switch, p.host) for p in ports).items()}

    def switch_port(self, name: str, number: int) -> PortName:
        """A switch's port by its IB number, planned or not."""
        if label := self._labels.get((name, number)):
            return PortName(name, label)
        switch = self.plan.switches[name]
        socket = switch.model.socket_at(number, switch.split_mode)
        return PortName(name, switch.model.port_label(socket, switch.letter) if socket else f"IB{number}")

    def host_ports(self, host: str) -> tuple[HostPort, ...]:
        return self.plan.hosts[host].model.all_ports

    def place(self, device: str, label: str = "") -> Place:
        """A host's port also shows its HCA name, by which the host's own tools know it."""
        found = self.plan.devices[device]
        hca = ""
        if label and device in self.plan.hosts:
            hca = next(
                (p.hca for p in self.host_ports(device) if p.label == label and p.hca not in label), ""
            )
        return Place(
            device, f"{label} [{hca}]" if hca else label, found.rack, found.u, slot_of(self.plan, device)
        )

    def ends(self, link: Link) -> tuple[Place, Place]:
        return self.place(*link.a.name), self.place(*link.b.name)

    def own_cables(self, link: Link) -> tuple[str, ...]:
        """The ids of the cables that plug into the link's devices, without their legs."""
        ids = map(without_leg, link.cables)
        return tuple(cable for cable in ids if self.plan.cables[cable].kind in ("direct", "cord"))

    def plug(self, port: PortName) -> set[PortName]:
        """The planned ports that one plug serves together with this one."""

        def plugged(link: Link) -> tuple[str, ...]:
            cables = self.own_cables(link)
            return cables[:1] if link.a.device == port.device else cables[-1:]

        cables = plugged(self.link_at[port])
        cage = self.far[self.far[port].name].cage
        links = (link for link in self.plan.links_at[port.device] if plugged(link) == cables)
        return {
            p.name for link in links for p in (link.a, link.b) if (p.device, p.cage) == (port.device, cage)
        }

    def finding(
        self, kind: str, cause: str, fix: str, places: Iterable[Place], links: Iterable[Link] = ()
    ) -> Finding:
        """A finding that concerns these planned links."""
        links, places = list(links), tuple(dict.fromkeys(places))
        switches = (self.plan.switches.get(place.device) for place in places)
        fabrics = [*(link.fabric for link in links), *(switch.fabric for switch in switches if switch), ""]
        return Finding(kind, cause, fix, places, cables_of(links), fabric=fabrics[0])
