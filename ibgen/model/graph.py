"""One fabric as a graph: its switches on their levels, who joins whom, and where the hosts hang."""

from collections import Counter
from collections.abc import Collection, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Generic, NamedTuple, TypeVar
from weakref import WeakKeyDictionary

from ibgen.model.grouping import components, grouped
from ibgen.model.hardware import Speed
from ibgen.model.issued import Issued
from ibgen.model.plan import Plan
from ibgen.model.wiring import Link
from ibgen.model.words import natural

#: What a device is known by: its name in a plan or a lock, and anything that hashes in a dump.
N = TypeVar("N", bound=Hashable)

HOST, LEAF, SPINE, CORE = range(4)
#: By role. A panel is on no level.
LEVELS: Mapping[str, int] = {"node": HOST, "manager": HOST, "leaf": LEAF, "spine": SPINE, "core": CORE}


class Edge(NamedTuple, Generic[N]):
    """One link. An end that is not among the graph's switches is a host."""

    a: N
    b: N
    gbps: int = 0
    tier: str = ""
    rail: int | None = None
    #: Only in the graph of a Plan.
    link: Link | None = None


class Attachment(NamedTuple, Generic[N]):
    """A host's link to a switch."""

    host: N
    switch: N
    gbps: int
    rail: int | None
    link: Link | None


@dataclass(frozen=True, eq=False)
class FabricGraph(Generic[N]):
    """Each view is worked out on first use, and keeps the order of `levels` and `edges`.

    Only `top`, `uplinks` and `pods` read the levels. So where these must be inferred from the links, start
    from `dict.fromkeys(switches, LEAF)`, and `dataclasses.replace` them afterward.
    """

    #: Every switch, with its level.
    levels: Mapping[N, int]
    edges: Sequence[Edge[N]]
    #: The hosts that are not nodes.
    managers: Collection[N] = ()

    @cached_property
    def links(self) -> Mapping[N, Counter[N]]:
        """How many links join each switch to each other one."""
        found: dict[N, Counter[N]] = {switch: Counter() for switch in self.levels}
        for (a, b), count in Counter((edge.a, edge.b) for edge in self._between_switches).items():
            found[a][b] = found[b][a] = found[a].get(b, 0) + count
        return found

    @cached_property
    def gbps(self) -> Mapping[N, Mapping[N, int]]:
        """The rate of those links together, one way."""
        found: dict[N, dict[N, int]] = {switch: {} for switch in self.levels}
        for a, b, gbps, _, _, _ in self._between_switches:
            found[a][b] = found[b][a] = found[a].get(b, 0) + gbps
        return found

    @cached_property
    def host_ports(self) -> Sequence[Attachment[N]]:
        switches, found = self.levels, []
        for a, b, gbps, _, rail, link in self.edges:
            if a not in switches and b in switches:
                found.append(Attachment(a, b, gbps, rail, link))
            elif b not in switches and a in switches:
                found.append(Attachment(b, a, gbps, rail, link))
        return found

    @cached_property
    def node_ports(self) -> Sequence[Attachment[N]]:
        return [port for port in self.host_ports if port.host not in self.managers]

    @cached_property
    def manager_ports(self) -> Sequence[Attachment[N]]:
        return [port for port in self.host_ports if port.host in self.managers]

    @cached_property
    def hosts_at(self) -> Counter[N]:
        """How many host ports each switch has, where it has any."""
        return Counter([port.switch for port in self.host_ports])

    @cached_property
    def nodes_at(self) -> Counter[N]:
        """The same without the managers' ports."""
        return Counter([port.switch for port in self.node_ports])

    @cached_property
    def islands(self) -> Sequence[Sequence[N]]:
        """Switches that reach each other, and so form one subnet. A sound fabric is a single island."""
        return self._in_order(components(self.levels, self.gbps.__getitem__))

    @cached_property
    def pods(self) -> Sequence[Sequence[N]]:
        """The two-tier trees: leaves and spines that reach each other without a core or a global link."""
        levels = self.levels

        def across(switch: N) -> Iterable[N]:
            own = levels[switch]
            return [other for other in self.gbps[switch] if levels[other] != own]

        return self._in_order(components((s for s, level in levels.items() if level <= SPINE), across))

    @cached_property
    def top(self) -> Sequence[N]:
        """The switches of the highest level."""
        highest = max(self.levels.values(), default=LEAF)
        return [switch for switch, level in self.levels.items() if level == highest]

    def uplinks(self, switch: N) -> dict[N, int]:
        """The Gb/s to each switch above this one or beside it."""
        levels, own = self.levels, self.levels[switch]
        return {other: gbps for other, gbps in self.gbps[switch].items() if levels[other] >= own}

    def only(self, switches: Iterable[N]) -> "FabricGraph[N]":
        """These switches, in this order, with their hosts and the links among them."""
        levels = {switch: self.levels[switch] for switch in switches}
        if list(levels) == list(self.levels):
            return self
        gone = self.levels.keys() - levels.keys()
        edges = [edge for edge in self.edges if edge.a not in gone and edge.b not in gone]
        return FabricGraph(levels, edges, self.managers)

    @cached_property
    def _between_switches(self) -> list[Edge[N]]:
        """A loopback joins nothing."""
        switches = self.levels
        return [edge for edge in self.edges if edge.a in switches and edge.b in switches and edge.a != edge.b]

    def _in_order(self, groups: Iterable[Iterable[N]]) -> list[list[N]]:
        place = {switch: index for index, switch in enumerate(self.levels)}
        return [sorted(group, key=place.__getitem__) for group in groups]


_graphs_of: WeakKeyDictionary[Plan, Mapping[str, FabricGraph[str]]] = WeakKeyDictionary()


def plan_graphs(plan: Plan) -> Mapping[str, FabricGraph[str]]:
    """By fabric. The readers of one plan share them."""
    if plan not in _graphs_of:
        edges = {
            fabric: [Edge(k.a.device, k.b.device, k.speed.gbps, k.tier, k.rail, k) for k in links]
            for fabric, links in plan.links_in.items()
        }
        _graphs_of[plan] = _graphs({name: (d.role, d.fabric) for name, d in plan.devices.items()}, edges)
    return _graphs_of[plan]


def issued_graphs(issued: Issued, speeds: Mapping[str, Speed]) -> Mapping[str, FabricGraph[str]]:
    """The fabrics of a lock. A speed that the catalog no longer has counts as 0 Gb/s."""
    edges: dict[str, list[Edge[str]]] = {}
    for link in issued.links.values():
        speed = speeds.get(link.speed.lower())
        edge = Edge(link.a.device, link.b.device, speed.gbps if speed else 0, link.tier)
        edges.setdefault(link.fabric, []).append(edge)
    return _graphs({name: (d.role, d.fabric) for name, d in issued.devices.items()}, edges)


def _graphs(
    devices: Mapping[str, tuple[str, str]], edges: Mapping[str, Sequence[Edge[str]]]
) -> dict[str, FabricGraph[str]]:
    """A lock is unordered, so switches go by level and name. A plan then gives the figures of its lock."""
    levels = {name: LEVELS[role] for name, (role, _) in devices.items() if LEVELS.get(role)}
    ordered = sorted(levels, key=lambda name: (levels[name], natural(name)))
    switches = grouped((devices[name][1], (name, levels[name])) for name in ordered)
    managers = frozenset(name for name, (role, _) in devices.items() if role == "manager")
    return {name: FabricGraph(dict(switches.get(name, ())), own, managers) for name, own in edges.items()}
