"""The Plan: everything that outputs, reviews and checks read."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from ibgen.model.addresses import Address
from ibgen.model.devices import Device, Host, Panel, Switch
from ibgen.model.exports import ExportSettings
from ibgen.model.field import Mark, RemovedCable
from ibgen.model.floor import Equipment, Floor, Rack
from ibgen.model.grouping import grouped
from ibgen.model.hardware import UNKNOWN, Catalog
from ibgen.model.issued import Issued, Seat, Spot
from ibgen.model.kinds import Topology
from ibgen.model.labels import LabelSettings
from ibgen.model.notices import Notice, Where
from ibgen.model.order import OrderSettings
from ibgen.model.paper import Project, SheetSettings
from ibgen.model.structure import Structure
from ibgen.model.subnet import Guids, Subnet
from ibgen.model.wiring import Bundle, Cable, Link, Part, Plug, PortName, Position

if TYPE_CHECKING:
    import networkx as nx


@dataclass(frozen=True, kw_only=True)
class Fabric:
    """One subnet."""

    name: str
    topology: Topology
    structure: Structure
    #: The hosts that are built and cabled to it, in inventory order.
    nodes: tuple[str, ...]
    managers: tuple[str, ...]
    #: It carries some group's storage ports, so it is not a compute fabric.
    storage: bool
    subnet: Subnet
    #: The switches' management gateway, or empty.
    gateway: str
    where: Where


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Plan:
    """A checked, port-level plan of what is built in the current phase."""

    name: str
    phase: int
    last_phase: int
    fabrics: Mapping[str, Fabric]
    floor: Floor
    #: Row by row, including empty ones.
    racks: Mapping[str, Rack]
    #: Hosts in inventory order, then each fabric's switches tier by tier, then panels.
    devices: Mapping[str, Device]
    #: What else takes room in the racks.
    equipment: tuple[Equipment, ...]
    #: By fabric, tier and a end.
    links: tuple[Link, ...]
    #: By id, in the order of their links.
    cables: Mapping[str, Cable]
    #: In pull order.
    bundles: tuple[Bundle, ...]
    plugs: tuple[Plug, ...]
    #: The parts in use, by number.
    parts: Mapping[str, Part]
    #: What is kept free for absent nodes and later phases.
    spots: Mapping[str, Spot]
    later: Mapping[PortName, PortName]
    seats: Mapping[tuple[str, str], Seat]
    dead_positions: frozenset[Position]
    warnings: tuple[Notice, ...] = ()
    #: Sentences on everything assumed: the floor, and the catalog entries in use.
    assumptions: tuple[str, ...]
    #: The lock that was followed, with devices under their present names.
    lock: Issued | None
    #: Each renamed device's name in the lock file, by its present name.
    renamed: Mapping[str, str]
    renamed_racks: Mapping[str, str]
    #: No lock records exactly this plan.
    draft: bool = True
    #: Names the issue on paper. Empty for a draft.
    stamp: str = ""
    catalog: Catalog
    order: OrderSettings
    labels: LabelSettings
    exports: ExportSettings
    project: Project
    sheets: SheetSettings
    #: The customer's own number for each cable, by id. Empty where the inventory asks for none.
    numbers: Mapping[str, str] = field(default_factory=dict)
    #: The field record, by cable id. A cable that it lacks is `UNMARKED`.
    marks: Mapping[str, Mark] = field(default_factory=dict)
    #: What it says of cables that the plan no longer has.
    removed_cables: Mapping[str, RemovedCable] = field(default_factory=dict)
    #: Those of absent hosts and later phases too.
    addresses: tuple[Address, ...]
    guids: Guids
    #: The user's own templates.
    templates: Path | None
    where: Where

    def __repr__(self) -> str:
        return f"<Plan {self.name}: {len(self.devices)} devices, {len(self.links)} links>"

    @cached_property
    def in_service(self) -> Plan:
        """The plan without its links that are out of service, for whatever counts on traffic."""
        links = tuple(link for link in self.links if link.in_service)
        return self if len(links) == len(self.links) else replace(self, links=links)

    @cached_property
    def dead_cables(self) -> frozenset[str]:
        """The cables at the ends of links that are out of service, a splitter's leg as `id/leg`."""
        return frozenset(link.cables[end] for link in self.links if not link.in_service for end in (0, -1))

    @cached_property
    def hosts(self) -> Mapping[str, Host]:
        return {name: device for name, device in self.devices.items() if isinstance(device, Host)}

    @cached_property
    def switches(self) -> Mapping[str, Switch]:
        return {name: device for name, device in self.devices.items() if isinstance(device, Switch)}

    @cached_property
    def panels(self) -> Mapping[str, Panel]:
        return {name: device for name, device in self.devices.items() if isinstance(device, Panel)}

    @cached_property
    def chassis(self) -> Mapping[str, tuple[Device, ...]]:
        """The devices in each box. Count space, power and parts by these."""
        boxes = grouped((device.chassis, device) for device in self.devices.values())
        return {name: tuple(devices) for name, devices in boxes.items()}

    @cached_property
    def switches_in(self) -> Mapping[str, list[Switch]]:
        """Each fabric's switches, tier by tier."""
        found = grouped((switch.fabric, switch) for switch in self.switches.values())
        return {name: found.get(name, []) for name in self.fabrics}

    @cached_property
    def links_in(self) -> Mapping[str, list[Link]]:
        """Each fabric's links, in the order of `links`."""
        found = grouped((link.fabric, link) for link in self.links)
        return {name: found.get(name, []) for name in self.fabrics}

    @cached_property
    def links_at(self) -> Mapping[str, list[Link]]:
        """Each device's links, in the order of `links`. Panels have none."""
        found: dict[str, list[Link]] = {name: [] for name in self.devices}
        for link in self.links:
            found[link.a.device].append(link)
            found[link.b.device].append(link)
        return found

    @cached_property
    def required(self) -> Mapping[str, int]:
        """How many of each part the plan uses, without spares."""
        counts = Counter(box[0].part for box in self.chassis.values())
        counts.update(plug.module for plug in self.plugs)
        counts.update(cable.part for cable in self.cables.values())
        return {part: count for part, count in counts.items() if part not in ("", UNKNOWN)}

    def graph(self) -> nx.MultiGraph[str]:
        """A new graph with a node for each host and switch, and an edge for each link.

        Nodes carry `role`, `fabric`, `model`, `rack` and `u`. Edges carry `fabric`, `tier`, `rail`,
        `speed`, `gbps`, `medium`, `run_m`, `cables`, `a_device`, `a_port`, `b_device` and `b_port`.
        """
        import networkx as nx

        graph: nx.MultiGraph[str] = nx.MultiGraph(name=self.name)
        for d in self.devices.values():
            if d.role != "panel":
                graph.add_node(d.name, role=d.role, fabric=d.fabric, model=d.model.name, rack=d.rack, u=d.u)
        for link in self.links:
            graph.add_edge(
                link.a.device,
                link.b.device,
                fabric=link.fabric,
                tier=link.tier,
                rail=link.rail,
                speed=link.speed.name,
                gbps=link.speed.gbps,
                medium=link.medium,
                run_m=link.run_m,
                cables=link.cables,
                a_device=link.a.device,
                a_port=link.a.label,
                b_device=link.b.device,
                b_port=link.b.label,
            )
        return graph
