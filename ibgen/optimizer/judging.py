"""Plan a design from its own files, take its figures, and hold it to the input."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from ibgen.analysis.bandwidth import Bandwidth
from ibgen.analysis.figures import Figures
from ibgen.analysis.pathways import MOST_FILL, sections
from ibgen.inventory.loader import load_inventory
from ibgen.inventory.spec import Inventory, first_phase
from ibgen.model.graph import plan_graphs
from ibgen.model.notices import Notice
from ibgen.model.plan import Plan
from ibgen.model.record import record
from ibgen.optimizer.prices import Prices
from ibgen.optimizer.result import Score
from ibgen.optimizer.shapes import hop_figures
from ibgen.outputs.order.lines import order_lines
from ibgen.planner import make_plan

#: The only warnings that a design may add. They tell of no limit that is broken.
_HARMLESS = {"near-reach", "stray-parts", "unused-run"}
TRAYS = "trays"


class DesignRank(NamedTuple):
    """The lower is the better."""

    #: 0 where cost is not the objective.
    cost: float
    modules: int
    power_w: float
    cable_m: float


@dataclass(frozen=True, kw_only=True)
class PhaseFacts:
    """What is kept of the plan of one phase, since a plan is large."""

    rank: DesignRank
    score: Score
    bandwidth: Mapping[str, Bandwidth]
    warnings: tuple[Notice, ...]
    #: By rack, the watts beyond its power.
    overdrawn_w: Mapping[str, float]
    #: For fill and for load: the worst excess of a pathway, and the excess of all, weighted by length.
    overfilled: tuple[float, ...]
    #: The hosts' places, and all that is still as the lock has it.
    fixtures: frozenset[object]
    #: How many of the lock's links are moved or gone.
    changed_links: int
    #: The pairs of devices that a cable without modules joins.
    without_modules: frozenset[tuple[str, str]]


@dataclass(frozen=True)
class Judged:
    #: The phase that the inventory builds now.
    phase: int
    phases: Mapping[int, PhaseFacts]

    @property
    def final(self) -> PhaseFacts:
        return self.phases[max(self.phases)]

    def is_no_worse_than(self, given: "Judged") -> bool:
        pairs = ((self.phases[phase], given.phases[phase]) for phase in (self.phase, max(self.phases)))
        return all(own.rank <= other.rank and not _costs_more(own, other) for own, other in pairs)

    def faults(self, given: "Judged") -> set[str]:
        return {fault for phase, own in self.phases.items() for fault in _faults(own, given.phases[phase])}

    def new_warnings(self, given: "Judged") -> tuple[Notice, ...]:
        known = {notice.code for notice in given.final.warnings}
        return tuple(
            replace(n, where=None) for n in self.final.warnings if n.code not in known and not n.waived
        )


def _costs_more(own: PhaseFacts, other: PhaseFacts) -> bool:
    """By the prices that are given, where cost is the objective. The rank's cost has guessed ones too."""
    return own.rank.cost > 0 and (own.score.cost or 0) > (other.score.cost or 0)


def loaded(files: Mapping[str, bytes], name: str) -> Inventory:
    """The inventory as it reads once its files are written."""
    with TemporaryDirectory(prefix="ibgen-") as folder:
        for path, content in files.items():
            Path(folder, path).parent.mkdir(parents=True, exist_ok=True)
            Path(folder, path).write_bytes(content)
        return load_inventory(Path(folder, name))


def final_plan(inventory: Inventory) -> Plan:
    return make_plan(replace(inventory, phase=inventory.last_phase))


def module_count(plan: Plan) -> int:
    return sum(1 for plug in plan.plugs if plug.module)


def judge(inventory: Inventory, final: Plan, prices: Prices) -> Judged:
    first = first_phase(inventory.hosts.values())
    earlier = {inventory.phase, *(host.phase for host in inventory.hosts.values())} - {final.phase}
    phases = {
        n: _facts(make_plan(replace(inventory, phase=n)), prices) for n in sorted(earlier) if n >= first
    }
    return Judged(inventory.phase, phases | {final.phase: _facts(final, prices)})


def _facts(plan: Plan, prices: Prices) -> PhaseFacts:
    figures = Figures(plan)
    score = _score(plan, figures)
    cost = round(sum(count * prices.of(part) for part, count in plan.required.items()), 2)
    draws = figures.power.racks
    return PhaseFacts(
        rank=DesignRank(cost, score.modules, score.power_w, score.cable_m),
        score=score,
        bandwidth=figures.bandwidth,
        warnings=plan.warnings,
        overdrawn_w={n: max(d.with_hosts_w - 1000 * plan.racks[n].power_kw, 0) for n, d in draws.items()},
        overfilled=tuple(_overfilled(plan)),
        fixtures=frozenset(_fixtures(plan)),
        changed_links=_changed_links(plan),
        without_modules=frozenset((k.a.device, k.b.device) for k in plan.links if not k.a.module),
    )


def _score(plan: Plan, figures: Figures) -> Score:
    lines = order_lines(plan, plan.required)
    amounts = [line.required * line.price for line in lines if line.price is not None]
    losses = [
        (failure.effect, len(graph.node_ports))
        for name, graph in plan_graphs(plan.in_service).items()
        for failure in figures.failures[name]
        if failure.kind == "rack" and graph.node_ports
    ]
    return Score(
        cost=round(sum(amounts), 2) if amounts else None,
        unpriced=tuple(line.number for line in lines if line.price is None),
        modules=module_count(plan),
        power_w=figures.power.total.typical_w,
        cable_m=round(sum(cable.length_m for cable in plan.cables.values()), 2),
        switches=len(plan.switches),
        bisection_gbps=sum(map(_bisection_gbps, figures.bandwidth.values())),
        **hop_figures(figures.hops.values()),
        rack_loss_percent=round(max((100 * lost.ports_lost / ports for lost, ports in losses), default=0), 2),
        rack_loss_nodes=max((lost.nodes_cut_off for lost, _ in losses), default=0),
    )


def _bisection_gbps(bandwidth: Bandwidth) -> int:
    return bandwidth.bisection.gbps if bandwidth.bisection else 0


def _overfilled(plan: Plan) -> Iterator[float]:
    found = []
    if any(notice.code in ("tray-fill", "tray-load") for notice in plan.warnings):
        found = sections(plan)
    fills = [((s.fill or 0) - MOST_FILL, s) for s in found]
    loads = [(s.kg_per_m / s.size.load_kg_per_m - 1, s) for s in found if s.size.load_kg_per_m]
    for excesses in (fills, loads):
        yield max([0, *(excess for excess, _ in excesses)])
        yield sum(excess * (section.length_m or 1) for excess, section in excesses if excess > 0)


def _fixtures(plan: Plan) -> Iterator[object]:
    for host in plan.hosts.values():
        rack = plan.racks[host.rack]
        yield host.name, host.rack, host.u, rack.x_m, rack.y_m
    if not plan.lock:
        return
    lock, now = plan.lock, record(plan)
    for name, device in now.devices.items():
        if name in lock.devices:
            yield name, device.rack, device.u, device.face, device.part
    yield from (link for port, link in now.links.items() if lock.links.get(port) == link)
    yield from (item for item in now.cables.items() if lock.cables.get(item[0]) == item[1])


def _changed_links(plan: Plan) -> int:
    if not plan.lock:
        return 0
    ends = {(link.a.name, link.b.name) for link in plan.links}
    return sum((link.a, link.b) not in ends for link in plan.lock.links.values())


def _faults(own: PhaseFacts, given: PhaseFacts) -> Iterator[str]:
    if not given.fixtures <= own.fixtures:
        yield "moving a host or an issued part"
    for name, before in given.bandwidth.items():
        now = own.bandwidth[name]
        ratios = {tier.role: tier.ratio for tier in before.oversubscription}
        blocks = any(tier.ratio > max(ratios.get(tier.role, 1), 1) for tier in now.oversubscription)
        if blocks or _bisection_gbps(now) < _bisection_gbps(before):
            yield "bandwidth"
    if any(watts > given.overdrawn_w.get(rack, 0) for rack, watts in own.overdrawn_w.items()):
        yield "power"
    if any(now > before + 1e-9 for now, before in zip(own.overfilled, given.overfilled, strict=True)):
        yield TRAYS
    known = {(notice.code, notice.fabric) for notice in given.warnings}
    for notice in own.warnings:
        if (notice.code, notice.fabric) not in known and notice.code not in _HARMLESS:
            yield TRAYS if notice.code.startswith("tray-") else notice.code
