"""An existing fabric as dumps or sheets give it, before models are chosen."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from ibgen.asbuilt.rates import Rate
from ibgen.asbuilt.tiers import with_levels
from ibgen.model.graph import LEAF, Edge, FabricGraph
from ibgen.model.notices import Where


@dataclass(eq=False, kw_only=True)
class DraftDevice:
    """Whatever is not known is empty or 0."""

    name: str
    rack: str = ""
    u: int = 0


@dataclass(eq=False, kw_only=True)
class DraftSwitch(DraftDevice):
    system_type: str = ""
    device_id: int = 0
    #: It has a name of its own, so something manages it.
    managed: bool = False
    #: Front ports, by IB number.
    ports: int = 0
    #: The most numbers that a sheet gives for one port: 2 in `16/2`.
    port_fields: int = 0
    #: How and where a sheet first gives each port, by IB number.
    written: dict[int, tuple[str, Where]] = field(default_factory=dict)
    #: How a sheet labels the ports of its twin cages.
    twin_pattern: str = ""
    #: For a director's chip, the director, and whether it is on a spine blade.
    director: str = ""
    on_spine_blade: bool = False
    #: By plane, or by 0.
    guids: Mapping[int, int] = field(default_factory=dict)
    #: The catalog model that the user named.
    model: str = ""

    @property
    def box(self) -> str:
        return self.director or self.name


class DraftPort(NamedTuple):
    label: str
    hca: str = ""
    ib_port: int = 1
    netdev: str = ""


@dataclass(eq=False, kw_only=True)
class DraftHost(DraftDevice):
    #: Each port with its GUID.
    ports: dict[DraftPort, int] = field(default_factory=dict)
    named: bool = True


class DraftEnd(NamedTuple):
    device: DraftDevice
    #: A switch's IB port number, or a host's label.
    port: int | str


class DraftLink(NamedTuple):
    a: DraftEnd
    b: DraftEnd
    rate: Rate

    @property
    def ends(self) -> tuple[DraftEnd, DraftEnd]:
        return self.a, self.b


@dataclass(frozen=True, slots=True)
class Draft:
    #: Each file's name and form.
    files: Sequence[tuple[str, str]]
    switches: Sequence[DraftSwitch]
    hosts: Sequence[DraftHost]
    links: Sequence[DraftLink]
    notes: Sequence[str]
    #: A dump shows whole subnets. A sheet may show any part of one.
    whole_subnets: bool


def _graph_of(draft: Draft) -> FabricGraph[str]:
    """With a director as one switch, and no levels yet."""

    def node(end: DraftEnd) -> str:
        return end.device.box if isinstance(end.device, DraftSwitch) else f"host {end.device.name}"

    edges = [Edge(node(link.a), node(link.b)) for link in draft.links]
    return FabricGraph(dict.fromkeys((switch.box for switch in draft.switches), LEAF), edges)


def tiers_of(draft: Draft) -> dict[DraftSwitch, int]:
    graph = _graph_of(draft)
    starts: set[str] = set()
    if not draft.whole_subnets and not graph.hosts_at:
        # A sheet of uplinks alone starts each row at the leaf.
        cables = [edge for edge in graph.edges if edge.a != edge.b]
        starts = {edge.a for edge in cables} - {edge.b for edge in cables}
    levels = with_levels(graph, starts).levels
    return {s: levels[s.box] + 1 if s.on_spine_blade else levels[s.box] for s in draft.switches}


def subnets_of(draft: Draft) -> list[list[DraftSwitch]]:
    """The largest first."""
    if not draft.whole_subnets:
        return [list(draft.switches)]
    groups = sorted(_graph_of(draft).islands, key=len, reverse=True)
    number = {box: index for index, group in enumerate(groups) for box in group}
    subnets: list[list[DraftSwitch]] = [[] for _ in groups]
    for switch in draft.switches:
        subnets[number[switch.box]].append(switch)
    return subnets
