"""The bandwidth that a work order promises: what the subnet managers' routes carry in each step.

The measure is that of `simulate --change`: the flows on the busiest link before or after the change,
whichever has more, as a share of those during the step.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from math import ceil
from random import Random
from typing import NamedTuple

from ibgen.change.engines import FatTree, RoutedSubnet, Slope, Target, busiest_by_hops
from ibgen.change.stages import stages
from ibgen.change.work import Work
from ibgen.diagnostics import InputError
from ibgen.model.graph import LEAF
from ibgen.model.grouping import components, grouped
from ibgen.model.plan import Plan
from ibgen.model.stages import Stage
from ibgen.model.wiring import PortName
from ibgen.outputs.opensm.conf import scatters
from ibgen.outputs.opensm.routing import stock_engines
from ibgen.outputs.opensm.setup import Setup, setups

#: How many entries of forwarding tables are worked out for one fabric. A million take about a second.
_MOST_ENTRIES = 8_000_000
#: Where routes depend on chance or on GUIDs, more cases are tried while all of them stay within this.
_SPARE_ENTRIES = 400_000
_FEWEST_CASES, _MOST_CASES = 2, 24
#: Routes that depend on chance may do worse than in any case that was tried, if those are few.
_CHANCE_MARGIN = 0.85
#: Options of the inventory that steer routes in ways that are not worked out.
_STEERING = frozenset(
    {"port_shifting", "hop_weights_file", "port_prof_ignore_file", "port_search_ordering_file"}
    | {"io_guid_file", "ids_guid_file", "port_profile_switch_nodes", "quasi_ftree_indexing"}
)


@dataclass(frozen=True)
class Promises:
    #: By step. A step that it lacks has no promise.
    percents: Mapping[int, int] = field(default_factory=dict)
    #: Why some step has none.
    obstacle: str = ""


class _UnknowableError(Exception):
    """Says why the routes cannot be worked out."""


class _Routing(NamedTuple):
    """All that the routes at one moment depend on."""

    peers: tuple[tuple[str, tuple[str, ...]], ...]
    #: The ports that the managers' files list, in that order, and then the others by switch.
    listed: tuple[Target, ...]
    unlisted: tuple[Target, ...]
    engines: tuple[str, ...]
    #: None where the files have no list of them.
    roots: frozenset[str] | None
    scatters: bool


def promises(work: Work) -> Promises:
    """Each step gets the figure of the fabric that has least, and never more than is cabled."""
    percents = {step.number: step.bandwidth.percent for step in work.steps}
    obstacle = ""
    for fabric in work.change.plan.fabrics:
        cabling = [step.number for step in work.steps if any(step.links_of(fabric))]
        if not cabling or fabric not in work.change.old.members:
            continue
        try:
            for step, percent in _fabric_promises(work, fabric):
                if step in percents:
                    percents[step] = min(percents[step], percent)
        except _UnknowableError as error:
            obstacle = str(error)
            loading = [row.step for row in work.actions if row.verb == "load" and row.fabric == fabric]
            for step in (*cabling, *loading):
                percents.pop(step, None)
    return Promises(percents, obstacle)


def _fabric_promises(work: Work, fabric: str) -> Iterator[tuple[int, int]]:
    new = work.change.new
    switches = sum(1 for name in new.members.get(fabric, ()) if new.level(name) >= LEAF)
    ports = sum(1 for link in new.links.values() if link.fabric == fabric and link.tier == "node-leaf")
    moments = 1 + sum(1 for step in work.steps for links in step.links_of(fabric) if links)
    entries = max(1, switches * ports * moments)
    if entries > _MOST_ENTRIES:
        raise _UnknowableError("the change is too large to work out its routes")
    cases = min(_MOST_CASES, max(_FEWEST_CASES, _SPARE_ENTRIES // entries))
    files: dict[Plan, list[Setup]] = {}
    found = []
    try:
        for stage in stages(work, fabric):
            if stage.loaded not in files:
                loaded = stage.loaded
                files[loaded] = setups(loaded, loaded.fabrics[fabric]) if loaded.links else []
            found.append((stage.step, _routing(stage, files[stage.loaded])))
    except InputError as error:
        raise _UnknowableError(error.problems[0].message) from None
    ends = (found[0][1], found[-1][1])
    between = [(step, routing) for step, routing in found if routing and routing not in ends]
    if not between:
        return
    routings = dict.fromkeys(routing for _, routing in found if routing)
    flows = {routing: list(_busiest(routing, cases)) for routing in routings}
    usual = max((min(flows[routing]) for routing in ends if routing), default=0)
    margin = _CHANCE_MARGIN if cases < _MOST_CASES and any(routing.scatters for routing in routings) else 1
    for step, routing in between:
        if worst := max(flows[routing]):
            yield step, min(100, int(100 * margin * usual / worst))


def _routing(stage: Stage, files: Sequence[Setup]) -> _Routing | None:
    """Of the fabric's part with the most working ports. None where nothing flows between switches."""
    plan = stage.cabled
    wires: dict[str, dict[int, str]] = {name: {} for name in plan.switches}
    attached: list[tuple[str, int, PortName]] = []
    for link in plan.links:
        for near, far in ((link.a, link.b), (link.b, link.a)):
            if near.device in wires and far.device in wires:
                wires[near.device][near.ib_port] = far.device
            elif near.device in wires:
                attached.append((near.device, near.ib_port, far.name))
    targets = {port: Target(switch, stage.is_busy(port)) for switch, _, port in sorted(attached)}
    busy = grouped((target.switch, port) for port, target in targets.items() if target.is_busy)
    parts = components(list(wires), lambda switch: list(wires[switch].values()))
    part = set(max(parts, key=lambda own: sum(len(busy.get(switch, ())) for switch in own), default=()))
    if not files or len(part & busy.keys()) < 2:
        return None
    setup = files[0]
    if steering := sorted(_STEERING.intersection(setup.fabric.subnet.options)):
        raise _UnknowableError(f"the option `{steering[0]}` steers them")
    routing, known = setup.routing, stage.loaded.guids
    order = [port.name for port in routing.ports] if routing.has_order else []
    listed = {
        port: targets[port] for port in order if port in targets and known.of(*port) == plan.guids.of(*port)
    }
    roots = (r.name for r in routing.roots if r.name in part and known.of(r.name) == plan.guids.of(r.name))
    return _Routing(
        peers=tuple(
            (s, tuple(peer for _, peer in sorted(own.items()))) for s, own in wires.items() if s in part
        ),
        listed=tuple(target for target in listed.values() if target.switch in part),
        unlisted=tuple(t for port, t in targets.items() if port not in listed and t.switch in part),
        engines=stock_engines(routing.engines),
        roots=frozenset(roots) if routing.has_roots else None,
        scatters=scatters(setup),
    )


def _busiest(routing: _Routing, cases: int) -> Iterator[int]:
    """The flows on the busiest link, in each case that is tried. OpenSM takes the first engine that works."""
    subnet = RoutedSubnet(dict(routing.peers), routing.listed + routing.unlisted)
    heights = subnet.distances(target.switch for target in subnet.targets)
    # Without a list of roots an engine guesses them, or gives up. So the next engine counts too.
    top = max(heights.values())
    ranks = subnet.distances(routing.roots) if routing.roots else {s: top - h for s, h in heights.items()}
    for engine in routing.engines:
        if engine == "ftree":
            flows = _by_fat_tree(routing, subnet, ranks, cases)
            yield from flows
            if flows and routing.roots:
                return
        elif engine == "updn" and routing.roots == frozenset():
            continue
        elif engine in ("updn", "dnup", "minhop"):
            yield from _by_hops(routing, subnet, _slope(engine, ranks, heights), cases)
            return
        else:
            raise _UnknowableError(f"the routes of `{engine}` are not worked out")
    raise _UnknowableError("no routing engine may work")


def _by_fat_tree(routing: _Routing, subnet: RoutedSubnet, ranks: Mapping[str, int], cases: int) -> list[int]:
    """Nothing where the engine refuses the fabric: the nodes must all be of one rank, below the top."""
    computing = routing.listed if routing.listed and routing.roots is not None else subnet.targets
    leaf_ranks = {ranks[target.switch] for target in computing}
    sideways = any(ranks[switch] == ranks[peer] for switch, peers in subnet.ports.items() for peer in peers)
    if len(leaf_ranks) > 1 or 0 in leaf_ranks:
        return []
    if sideways:
        raise _UnknowableError("the routes of `ftree` between switches of one tier are not worked out")
    leaves = [switch for switch in subnet.peers if ranks[switch] in leaf_ranks]
    firsts = leaves[:: ceil(len(leaves) / cases)]
    return [FatTree(subnet, ranks, first).busiest(computing) for first in firsts]


def _by_hops(routing: _Routing, subnet: RoutedSubnet, slope: Slope, cases: int) -> Iterator[int]:
    """OpenSM routes unlisted ports last, the fullest switch first and otherwise by GUID."""
    on_switch = grouped((target.switch, target) for target in routing.unlisted)
    hosts = grouped((target.switch, target) for target in subnet.targets)
    depends_on_chance = routing.scatters or any(target.is_busy for target in routing.unlisted)
    switches = list(on_switch)
    for case in range(cases if depends_on_chance else 1):
        chance = Random(case)
        if case:
            chance.shuffle(switches)
        switches.sort(key=lambda switch: -len(hosts[switch]))
        targets = [*routing.listed, *(target for switch in switches for target in on_switch[switch])]
        yield busiest_by_hops(
            RoutedSubnet(subnet.peers, targets), slope, chance if routing.scatters else None
        )


def _slope(engine: str, ranks: Mapping[str, int], heights: Mapping[str, int]) -> Slope:
    def by_rank(switch: str, peer: str) -> int:
        # Between two switches of one rank below the top, OpenSM goes by GUID. Names stand in for that.
        return 1 if not ranks[peer] or (ranks[peer], peer) < (ranks[switch], switch) else -1

    if engine == "updn":
        return by_rank
    if engine == "dnup":
        return lambda switch, peer: heights[peer] - heights[switch]
    return lambda switch, peer: 0
