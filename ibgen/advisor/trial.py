"""Write a design out as an inventory and plan it, so that its figures are real."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, replace
from math import ceil, fsum, lcm
from typing import NamedTuple

from ibgen.advisor.references import SwitchCounts
from ibgen.advisor.request import InitRequest
from ibgen.advisor.shapes import RAILS, Candidate, ServiceLeaves, service_ports, uplinks
from ibgen.advisor.writing import inventory_text
from ibgen.analysis.bandwidth import Bandwidth
from ibgen.analysis.figures import Figures
from ibgen.analysis.power import Draw
from ibgen.cabling.managers import NoManagerPort
from ibgen.diagnostics import InputError
from ibgen.inventory.loader import parse_inventory
from ibgen.inventory.spec import Inventory
from ibgen.model.plan import Plan
from ibgen.optimizer import Score
from ibgen.optimizer.judging import final_plan, module_count
from ibgen.planner import make_plan
from ibgen.topology.design import divisors

_COMPUTE = "compute"


@dataclass(frozen=True, kw_only=True)
class Quote:
    """What one phase of a design comes to. Tiers, counts and bandwidth are those of the compute fabric."""

    gpus: int
    counts: SwitchCounts
    bandwidth: Bandwidth
    chassis: int
    modules: int
    cables: int
    racks: int
    power: Draw
    #: Of the parts that have a price, without spares. None when no part has one.
    cost: float | None
    unpriced: tuple[str, ...]
    warnings: tuple[str, ...]
    #: It needs a cable that is one of the catalog's fallbacks.
    fallback: bool

    @property
    def tiers(self) -> int:
        return sum(1 for count in self.counts if count)


class Placed(NamedTuple):
    """A layout that the optimizer found for a tree."""

    tree: Candidate
    text: str
    #: The files that go beside the inventory, by name.
    sheets: Mapping[str, bytes]
    before: Score
    after: Score


class Offer(NamedTuple):
    design: Candidate
    now: Quote
    #: At the growth target. Without one it is `now`.
    final: Quote
    placed: Placed | None = None


class Misfit(NamedTuple):
    design: Candidate
    reason: str


def tried(request: InitRequest, design: Candidate) -> Offer | Misfit:
    # On rail leaves, a node with fewer ports would take a whole node's place.
    if design.topology == RAILS and request.service_ports and design.takes_services:
        design = _with_service_leaves(request, design)
    try:
        design, plan = _with_managers_seated(request, design)
        if design.service_leaves:
            design, plan = _trimmed(request, design, plan)
        final = plan_quote(plan)
        # Naming the core tier changes nothing in the plan but a warning.
        design = replace(design, three_tiers=final.tiers == 3)
        now = plan_quote(make_plan(trial_inventory(request, design))) if request.grows else final
    except InputError as error:
        return Misfit(design, error.problems[0].message)
    return Offer(design, now, final)


def trial_inventory(request: InitRequest, design: Candidate) -> Inventory:
    """The inventory's folder may not exist yet, so a trial names the catalog files by their whole paths."""
    folder = request.path.parent.resolve()
    files = tuple(str((folder / file).resolve()) for file in request.catalog_files)
    text = inventory_text(replace(request, catalog_files=files), design)
    return parse_inventory(text, request.path, follow_lock=False)


def _final_plan(request: InitRequest, design: Candidate) -> Plan:
    return final_plan(trial_inventory(request, design))


def _with_managers_seated(request: InitRequest, design: Candidate) -> tuple[Candidate, Plan]:
    while True:
        try:
            return design, _final_plan(request, design)
        except InputError as error:
            problem = error.problems[0]
            if not isinstance(problem, NoManagerPort):
                raise
            remedy = _room_for_managers(request, design, problem)
            if remedy == design:
                raise
            design = remedy


def _room_for_managers(request: InitRequest, design: Candidate, problem: NoManagerPort) -> Candidate:
    """The design itself where nothing is left to try."""
    if problem.fabric != _COMPUTE:
        return replace(design, storage_manager_leaves=True)
    if problem.management:
        return replace(design, plain_managers=True)
    if design.service_leaves or design.between or design.groups:
        return design
    if not design.absent and _may_give_way(request, problem.displaced):
        return replace(design, absent=problem.displaced)
    return _with_service_leaves(request, replace(design, absent=()))


def _may_give_way(request: InitRequest, hosts: tuple[str, ...]) -> bool:
    """A GPU server gives its ports to the managers, as in NVIDIA's designs. A rack of trays stays whole."""
    server = request.server
    are_nodes = all(name.startswith("gpu") for name in hosts)
    return 0 < len(hosts) < request.nodes and are_nodes and server.gpus > 0 and not server.model.own_rack


def _with_service_leaves(request: InitRequest, design: Candidate) -> Candidate:
    """Pairs of leaves with as many uplinks as the others, so that any number of spines suits them too."""
    up = uplinks(request, design)
    room = min(up, design.switch.ports - up)
    count = 2 * ceil(service_ports(request, design) / (2 * room))
    spines = _pod_spines(design, count, up) if design.pods else 0
    return replace(design, service_leaves=ServiceLeaves(count, up, spines))


def _pod_spines(design: Candidate, leaves: int, up: int) -> int:
    """The fewest for a pod of so many leaves, and at least two. 0 if it takes more than one pod."""
    return next((n for n in divisors(up)[1:] if leaves * up // n <= design.switch.ports // 2), 0)


def _trimmed(request: InitRequest, design: Candidate, plan: Plan) -> tuple[Candidate, Plan]:
    """Give the service leaves only the uplinks and spines that they need, now that the others are counted."""
    own, switch, counts = design.service_leaves, design.switch, _counts(plan)
    assert own
    lean = own
    if counts.cores:
        lean = replace(own, spines=_pod_spines(design, own.count, own.up))
    else:
        for spines in divisors(own.up):
            step = lcm(spines, switch.cage_type.ports)
            up = ceil(service_ports(request, design) / own.count / step) * step
            if (counts.leaves - own.count) * own.up + own.count * up <= spines * switch.ports:
                lean = replace(own, up=min(up, own.up))
                break
    if lean == own:
        return design, plan
    leaner = replace(design, service_leaves=lean)
    try:
        return leaner, _final_plan(request, leaner)
    except InputError:
        return design, plan


def _counts(plan: Plan) -> SwitchCounts:
    roles = Counter(switch.role for switch in plan.switches_in[_COMPUTE])
    return SwitchCounts(roles["leaf"], roles["spine"], roles["core"])


def plan_quote(plan: Plan) -> Quote:
    figures = Figures(plan)
    prices = {part: plan.order.terms(part).price for part in plan.required}
    costs = [price * plan.required[part] for part, price in prices.items() if price is not None]
    fallbacks = {s.part for cable in plan.catalog.cables.values() if cable.fallback for s in cable.lengths}
    return Quote(
        gpus=sum(host.model.gpus for host in plan.hosts.values()),
        counts=_counts(plan),
        bandwidth=figures.bandwidth[_COMPUTE],
        chassis=len({switch.chassis for switch in plan.switches.values()}),
        modules=module_count(plan),
        cables=len(plan.cables),
        racks=len({plan.spots[name].rack for name in plan.devices if name in plan.spots}),
        power=figures.power.total,
        cost=fsum(costs) if costs else None,
        unpriced=tuple(sorted(part for part, price in prices.items() if price is None)),
        warnings=tuple(dict.fromkeys(n.code for n in plan.warnings if n.code != "three-tiers")),
        fallback=not fallbacks.isdisjoint(plan.required),
    )
