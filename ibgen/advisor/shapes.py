"""The shapes worth trying for a request. Each is only a few keys of an inventory until it is planned."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from math import ceil
from typing import NamedTuple

from ibgen.advisor.references import RailPods, Reference, references
from ibgen.advisor.request import MANAGERS, InitRequest
from ibgen.inventory.spec import Groups
from ibgen.model.hardware import Catalog, Speed, SwitchModel
from ibgen.topology.design import divisors

RAILS = "rail-optimized"
TREE = "fat-tree"
DRAGONFLY = "dragonfly-plus"
TWO_SWITCHES = "two-switches"
SHARED_RAILS = "shared-rails"
SUPERPOD = "superpod"
FEWEST_OPTICS = "fewest-optics"

_ECONOMY = "2:1"
#: Each trial is a whole plan, so above this many node ports a newer generation is tried only on request.
_MIXED_PORTS = 2048
#: Two switches are offered while the link between them is oversubscribed no more than this.
_WORST_PAIR_RATIO = 3
#: Shared rails are offered where they take at most this part of the leaves.
_SHARED_RAIL_LEAVES = 0.85


class LeafLinks(NamedTuple):
    """A leaf's links to nodes and to spines."""

    down: int
    up: int


@dataclass(frozen=True)
class ServiceLeaves:
    """Leaves of their own for storage servers, login nodes and managers."""

    count: int
    up: int
    #: Those of their own pod, where there are cores.
    spines: int = 0


@dataclass(frozen=True)
class Candidate:
    #: What `--design` calls it.
    name: str
    topology: str
    switch: SwitchModel
    oversubscription: str = ""
    #: None where the default suits.
    leaf: LeafLinks | None = None
    leaf_count: int = 0
    rails_per_leaf: int = 1
    #: The links between two switches that have no spines.
    between: int = 0
    groups: Groups | None = None
    pods: RailPods | None = None
    reference: Reference | None = None
    three_tiers: bool = False
    storage_fabric: bool = False
    service_leaves: ServiceLeaves | None = None
    #: The nodes that are absent, so that the managers have ports.
    absent: tuple[str, ...] = ()
    #: The leaves have too few management ports, so the managers are servers on data ports.
    plain_managers: bool = False
    #: The storage fabric's leaves are full, so its managers have leaves of their own.
    storage_manager_leaves: bool = False

    @property
    def takes_services(self) -> bool:
        """Whether storage and login nodes join the compute fabric. A reference design has no room."""
        return not (self.storage_fabric or self.reference)


def switches_for(catalog: Catalog, speed: Speed) -> list[SwitchModel]:
    """Those that run this speed. Of models that wire alike, the first stands for all."""
    able = [m for m in catalog.switches.values() if speed in (*m.speeds, *m.split_speeds)]
    usual = [m for m in able if not m.fallback and speed not in m.fallback_speeds]
    unlike: dict[object, SwitchModel] = {}
    for model in usual or able:
        unlike.setdefault(_wiring(model), model)
    return list(unlike.values())


def _wiring(model: SwitchModel) -> object:
    speeds = tuple(speed for speed in model.speeds if speed not in model.fallback_speeds)
    return model.cage_type, model.cages, model.letters, speeds, model.split_speeds


def same_generation(speed: Speed, switch: SwitchModel) -> bool:
    return switch.speeds[0].generation == speed.generation


def _switches(request: InitRequest) -> Sequence[SwitchModel]:
    able = switches_for(request.catalog, request.server.speed)
    own = [model for model in able if same_generation(request.server.speed, model)]
    return request.switches or (own if own and request.final_ports > _MIXED_PORTS else able)


def _candidate(request: InitRequest, topology: str, switch: SwitchModel) -> Candidate:
    return Candidate(
        topology, topology, switch, request.oversubscription, storage_fabric=request.storage_fabric
    )


def trees(request: InitRequest) -> Iterator[Candidate]:
    for switch in _switches(request):
        if request.server.ports > 1:
            yield _rail_tree(request, switch)
        yield _candidate(request, TREE, switch)


def _rail_tree(request: InitRequest, switch: SwitchModel) -> Candidate:
    """A leaf serves whole racks where the nodes come in their own."""
    tree = _candidate(request, RAILS, switch)
    half = switch.ports // 2
    whole = half - half % request.server.rack_nodes
    fits = 0 < whole < half and whole % switch.cage_type.ports == 0
    if fits and not request.oversubscription and request.server.speed == switch.speeds[0]:
        return replace(tree, leaf=LeafLinks(whole, whole))
    return tree


def leaner(request: InitRequest, best: Candidate, tiers: int) -> Iterator[Candidate]:
    """Variants of the best tree that give up bandwidth to save switches."""
    if request.oversubscription:
        return
    switch = best.switch
    if tiers > 1:
        tree = _candidate(request, best.topology, switch)
        yield replace(tree, oversubscription=_ECONOMY, leaf=_economy_leaf(request, switch))
    half = switch.ports // 2
    down = _node_links(request, switch, half)
    nodes = down // request.server.ports * half
    hosts = request.final_nodes + (0 if request.storage_fabric else request.storage + request.login)
    other_groups = (hosts - 1) // nodes if nodes else 0
    if tiers > 2 and 0 < other_groups <= half:
        groups = Groups(nodes=nodes, leaves=half, spines=half, links_between=half * (half // other_groups))
        yield replace(_candidate(request, DRAGONFLY, switch), leaf=LeafLinks(down, half), groups=groups)


def _economy_leaf(request: InitRequest, switch: SwitchModel) -> LeafLinks | None:
    """Exactly 2:1, with a number of uplinks that divides well: the spines' number must be a divisor of it."""
    step = request.server.rack_nodes if request.server.rack_nodes > 1 else 4
    up = switch.ports // 3 // step * step
    fills_cages = up > 0 and up % switch.cage_type.ports == 0
    return LeafLinks(2 * up, up) if fills_cages and request.server.speed == switch.speeds[0] else None


def _node_links(request: InitRequest, switch: SwitchModel, ports: int) -> int:
    """How many of the nodes' links so many ports take."""
    return 2 * ports if request.server.speed in switch.split_speeds else ports


def _whole_cages(switch: SwitchModel, ports: float) -> int:
    return ceil(ports / switch.cage_type.ports) * switch.cage_type.ports


def uplinks(request: InitRequest, design: Candidate) -> int:
    """Those of a leaf that serves the nodes."""
    if design.leaf:
        return design.leaf.up
    return _whole_cages(design.switch, design.switch.ports / (1 + request.ratio))


def service_ports(request: InitRequest, design: Candidate) -> int:
    """Those on the compute fabric. A manager has two at most."""
    managers = 2 * MANAGERS if request.manager else 0
    return managers + (request.service_ports if design.takes_services else 0)


def two_switches(request: InitRequest, switch: SwitchModel) -> Iterator[Candidate]:
    """Each switch has half of every node's ports, or half of the nodes."""
    pair = replace(_candidate(request, TREE, switch), name=TWO_SWITCHES, leaf_count=2, oversubscription="")
    links = ceil((request.final_ports + service_ports(request, pair)) / 2)
    taken = _whole_cages(switch, links / _node_links(request, switch, 1))
    needed = links * request.server.speed.gbps / switch.speeds[0].gbps
    between = min(_whole_cages(switch, needed / request.ratio), switch.ports - taken)
    worst = request.ratio if request.oversubscription else _WORST_PAIR_RATIO
    if request.final_ports > 1 and between * worst >= needed:
        yield replace(pair, between=between)


def shared_rails(request: InitRequest, switch: SwitchModel) -> Iterator[Candidate]:
    """As few rails to a leaf as give the fewest leaves. All of them on one would be a plain tree."""
    server, tree = request.server, _rail_tree(request, switch)
    if tree.leaf:
        down = tree.leaf.down
    else:
        down = _node_links(request, switch, switch.ports - uplinks(request, tree))
    leaves = {
        rails: ceil(request.final_nodes / (down // rails)) * server.ports // rails
        for rails in divisors(server.ports)[:-1]
        if down >= rails and (rails == 1 or down // rails % server.rack_nodes == 0)
    }
    rails = min(leaves, key=leaves.__getitem__, default=1)
    if rails > 1 and leaves[rails] <= _SHARED_RAIL_LEAVES * leaves[1]:
        yield replace(tree, name=SHARED_RAILS, rails_per_leaf=rails)


def reference_design(request: InitRequest, by_name: bool) -> Iterator[Candidate]:
    """It has the switches of whole scalable units, so below half of one it is offered only by name."""
    reference = references().get(request.server.model.name)
    if not reference or request.ratio != 1:
        return
    if request.final_nodes * 2 < reference.unit_nodes and not by_name:
        return
    usual = request.catalog.switches[reference.switch]
    switch = next((m for m in request.switches or [usual] if _wiring(m) == _wiring(usual)), None)
    if switch is None:
        return
    units, down = reference.units(request.final_nodes), reference.leaf_ports or switch.ports // 2
    leaves = units * reference.unit_nodes // down * request.server.ports
    filled = ceil(request.final_nodes / down) * request.server.ports
    yield Candidate(
        SUPERPOD,
        RAILS,
        switch,
        leaf=LeafLinks(down, down) if reference.leaf_ports else None,
        leaf_count=leaves if leaves > filled else 0,
        pods=reference.pods if reference.pods and units >= reference.pods.from_units else None,
        reference=reference,
        storage_fabric=request.storage > 0,
    )
