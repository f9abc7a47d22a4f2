"""What the loss of one switch, chassis or rack of switches cuts off or slows."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from ibgen.analysis.embedded import embedded_managers
from ibgen.analysis.ranking import fragile_switches
from ibgen.analysis.switch_sets import SwitchSets, members
from ibgen.model.graph import LEAF, SPINE, FabricGraph, plan_graphs
from ibgen.model.grouping import grouped
from ibgen.model.kinds import SWITCH_ROLES
from ibgen.model.plan import Plan
from ibgen.model.words import natural

KINDS = (*SWITCH_ROLES, "chassis", "rack")


class Effect(NamedTuple):
    """What one loss does. The fields are in order of severity, but for the last, which outweighs them."""

    #: Nodes with no port left on the fabric.
    nodes_cut_off: int
    #: The fabric has managers, and none is left.
    managers_lost: bool
    #: Node ports that lose the fabric, those of the nodes cut off included.
    ports_lost: int
    #: Nodes that keep some ports and lose others.
    nodes_degraded: int
    #: The largest share of its uplink bandwidth that a surviving leaf or pod loses.
    uplink_loss: float
    #: Nodes under a leaf or pod that loses uplinks.
    nodes_slowed: int
    #: Groups of surviving switches whose nodes no longer reach the rest.
    islands: int
    #: Hosts that are still cabled together have no route. Judged for single switches only.
    routes_lost: bool = False


@dataclass(frozen=True, slots=True)
class Failure:
    """The loss of any one of `names` has this effect."""

    kind: str
    names: tuple[str, ...]
    effect: Effect


def failures(plan: Plan, fabric: str) -> tuple[Failure, ...]:
    """Every single loss, grouped by kind and effect, the worst of each kind first."""
    graph = plan_graphs(plan)[fabric]
    tables = _LossTables(graph, embedded_managers(plan, fabric))
    fragile = set(fragile_switches(plan, fabric))
    names: dict[tuple[str, Effect], list[str]] = defaultdict(list)
    for kind, name, switches, hosts in _domains(plan, graph):
        effect = tables.effect(switches, hosts)._replace(routes_lost=kind in SWITCH_ROLES and name in fragile)
        names[kind, effect].append(name)
    found = [Failure(kind, tuple(sorted(own, key=natural)), effect) for (kind, effect), own in names.items()]
    found.sort(key=lambda one: (-KINDS.index(one.kind), one.effect.routes_lost, one.effect), reverse=True)
    return tuple(found)


def _domains(plan: Plan, graph: FabricGraph[str]) -> Iterator[tuple[str, str, int, Collection[str]]]:
    """Each thing that can fail: its kind, its name, its switches and its hosts."""
    chassis: dict[str, int] = defaultdict(int)
    racks: dict[str, int] = defaultdict(int)
    for number, name in enumerate(graph.levels):
        switch = plan.switches[name]
        chassis[switch.chassis] |= 1 << number
        racks[switch.rack] |= 1 << number
        yield switch.role, name, 1 << number, ()
    for name, switches in chassis.items():
        if switches.bit_count() > 1:
            yield "chassis", name, switches, ()
    hosts = grouped((host.rack, host.name) for host in plan.hosts.values())
    for name, switches in racks.items():
        yield "rack", name, switches, set(hosts.get(name, ()))


class _UplinkGroup(NamedTuple):
    """A leaf or a pod: switches that share their uplinks."""

    switches: int
    up_gbps: int


class _LossTables:
    """Tables that make the cost of one loss depend on what is lost, and not on the size of the fabric."""

    def __init__(self, graph: FabricGraph[str], embedded: Sequence[str]) -> None:
        self._graph = graph
        self._sets = SwitchSets(graph)
        self._parts = [self._sets.of(island) for island in graph.islands]
        self._inner = _inner_switches(self._sets.neighbors)
        self._with_nodes = self._sets.of(graph.nodes_at)
        self._managers = [(port.host, self._sets.numbers[port.switch]) for port in graph.manager_ports]
        self._managers += [(switch, self._sets.numbers[switch]) for switch in embedded]
        self._managed = self._sets.of({port.switch for port in graph.manager_ports})
        self._ports_of: dict[str, int] = defaultdict(int)
        #: By switch, the node of each of its node ports.
        self._nodes_at: dict[int, list[str]] = defaultdict(list)
        for port in graph.node_ports:
            self._ports_of[port.host] += 1
            self._nodes_at[self._sets.numbers[port.switch]].append(port.host)
        #: Sets of nodes are integers too.
        self._bit = {node: 1 << number for number, node in enumerate(self._ports_of)}
        self._node_bits = {s: sum(self._bit[n] for n in set(nodes)) for s, nodes in self._nodes_at.items()}
        self._under: dict[int, int] = {}
        self._groups: list[_UplinkGroup] = []
        #: For each switch, the uplinks that end on it: their group, their other end and their Gb/s.
        self._uplinks: dict[int, list[tuple[int, int, int]]] = defaultdict(list)
        for switch, level in graph.levels.items():
            if level == LEAF:
                self._add_group([switch], LEAF)
        for pod in graph.pods:
            self._add_group(pod, SPINE)

    def effect(self, switches: int, hosts: Collection[str]) -> Effect:
        islands = self._islands(switches) if switches & self._inner else []
        gone = switches + sum(islands)
        lost = Counter(node for switch in members(gone & self._with_nodes) for node in self._nodes_at[switch])
        for host in hosts:
            if host in self._ports_of:
                lost[host] = self._ports_of[host]
        cut_off = [node for node, ports in lost.items() if ports == self._ports_of[node]]
        managers = self._managers
        share, slowed = self._slowed(gone, split=bool(islands))
        return Effect(
            nodes_cut_off=len(cut_off),
            managers_lost=bool(managers) and all(gone >> at & 1 or host in hosts for host, at in managers),
            ports_lost=lost.total(),
            nodes_degraded=len(lost) - len(cut_off),
            uplink_loss=round(share, 4),
            nodes_slowed=(slowed & ~sum(self._bit[node] for node in cut_off)).bit_count(),
            islands=sum(1 for island in islands if island & self._with_nodes),
        )

    def _add_group(self, switches: Sequence[str], level: int) -> None:
        inside = self._sets.of(switches)
        # The uplinks of a group that holds every node carry no traffic.
        if not self._with_nodes & ~inside:
            return
        up_gbps = 0
        for switch in switches:
            if self._graph.levels[switch] == level:
                near = self._sets.numbers[switch]
                for other, gbps in self._graph.uplinks(switch).items():
                    far = self._sets.numbers[other]
                    if not inside >> far & 1:
                        up_gbps += gbps
                        self._uplinks[near].append((len(self._groups), far, gbps))
                        self._uplinks[far].append((len(self._groups), near, gbps))
        self._groups.append(_UplinkGroup(inside, up_gbps))

    def _islands(self, switches: int) -> list[int]:
        """What breaks away. Of each part that splits, the piece with the most node ports stays the fabric."""
        islands = []
        for part in self._parts:
            if part & switches and len(pieces := self._sets.parts(part & ~switches)) > 1:
                pieces.remove(max(pieces, key=self._weight))
                islands += pieces
        return islands

    def _weight(self, piece: int) -> tuple[int, bool]:
        ports = sum(len(self._nodes_at[switch]) for switch in members(piece & self._with_nodes))
        return ports, bool(piece & self._managed)

    def _slowed(self, gone: int, split: bool) -> tuple[float, int]:
        """The largest share of its uplinks that a surviving group loses, and the nodes of all such groups."""
        lost_gbps: dict[int, int] = defaultdict(int)
        for switch in members(gone):
            for number, other, gbps in self._uplinks[switch]:
                # A link that loses both ends is counted once.
                if gbps and (other > switch or not gone >> other & 1):
                    lost_gbps[number] += gbps
        share, nodes = 0.0, 0
        kept = self._with_nodes & ~gone
        for number, gbps in lost_gbps.items():
            alive = self._groups[number].switches & kept
            # A group that now holds every node port left has no use for uplinks.
            if alive and (split or alive != kept):
                share = max(share, gbps / self._groups[number].up_gbps)
                nodes |= self._nodes_under(alive)
        return share, nodes

    def _nodes_under(self, switches: int) -> int:
        if switches not in self._under:
            nodes = 0
            for switch in members(switches):
                nodes |= self._node_bits[switch]
            self._under[switches] = nodes
        return self._under[switches]


def _inner_switches(neighbors: Sequence[int]) -> int:
    """The inner vertices of one spanning forest. Losing only other switches cannot split anything."""
    inner, unseen = 0, (1 << len(neighbors)) - 1
    while unseen:
        queue = [unseen.bit_length() - 1]
        unseen ^= 1 << queue[0]
        for switch in queue:
            if reached := neighbors[switch] & unseen:
                inner |= 1 << switch
                unseen ^= reached
                queue += members(reached)
    return inner
