"""Design rules. The planner runs them on every plan, so each is one pass over the links or less."""

from collections import defaultdict
from collections.abc import Iterator

from ibgen.analysis.lids import lids
from ibgen.analysis.power import power
from ibgen.analysis.ranking import fragile_switches, rankings
from ibgen.analysis.units import kilowatts
from ibgen.diagnostics import Problems
from ibgen.model.devices import Device
from ibgen.model.graph import LEAF, SPINE, FabricGraph, plan_graphs
from ibgen.model.hardware import LID_LIMIT
from ibgen.model.issued import Spot
from ibgen.model.names import without_leg
from ibgen.model.notices import Notice
from ibgen.model.plan import Fabric, Plan
from ibgen.model.words import counted, figure, listed

#: The share of its reach or loss budget from which a link counts as near it.
NEAR_REACH = 0.9
_NAMED = 4

#: A warning's code, message and hint.
_Finding = tuple[str, str, str]


def design_warnings(plan: Plan) -> list[Notice]:
    """At most one notice for each code and fabric. Raises InputError when a subnet runs out of LIDs."""
    _check_lids(plan)
    notices = []
    for name, graph in plan_graphs(plan).items():
        fabric = plan.fabrics[name]
        found = (
            *_lone_spine(plan, graph),
            *_no_manager(plan, graph),
            *_managers_on_one_leaf(graph),
            *_disjoint_rails(graph),
            *_fragile_routing(plan, fabric),
            *_near_reach(plan, fabric),
            *_splitter_racks(plan, fabric),
        )
        notices += [Notice(code, message, hint, name, fabric.where) for code, message, hint in found]
    return [*notices, *_rack_power(plan), *_rack_height(plan)]


def _check_lids(plan: Plan) -> None:
    problems = Problems()
    for name, need in lids(plan).items():
        if need.used > LID_LIMIT:
            each = f", with {1 << need.lmc} LIDs for each port and SHARP node" if need.lmc else ""
            message = f"the fabric `{name}` needs {need.used:,} LIDs, and a subnet has {LID_LIMIT:,}"
            divide = "Lower `lmc`, or divide" if need.lmc else "Divide"
            hint = (
                f"It has {counted(need.end_ports, 'host port')}, {counted(need.switches, 'switch')} and "
                f"{counted(need.sharp_nodes, 'SHARP node')}{each}. "
                f"{divide} the nodes between several fabrics."
            )
            problems.add(plan.fabrics[name].where, message, hint)
    problems.raise_any()


def _lone_spine(plan: Plan, graph: FabricGraph[str]) -> Iterator[_Finding]:
    """Boxes are counted, not switches: two switches in one chassis lose power together."""
    leaves = [[switch] for switch in graph.nodes_at if graph.levels[switch] == LEAF]
    served: dict[str, int] = defaultdict(int)
    for level, groups in ((LEAF, leaves), (SPINE, graph.pods)):
        for group in groups:
            above = {other for s in group if graph.levels[s] == level for other in graph.uplinks(s)}
            boxes = {plan.switches[other].chassis for other in above}
            if len(boxes) == 1 and all(graph.levels[other] > level for other in above):
                served[boxes.pop()] += 1
    if lone := sorted(box for box, groups in served.items() if groups > 1):
        names = listed(lone, _NAMED)
        message = (
            f"{names} alone carries all traffic between the switches below it"
            if len(lone) == 1
            else f"{names} each alone carry all traffic between the switches below them"
        )
        yield "lone-spine", message, "Its loss splits the fabric. Raise that tier's number of switches."


def _no_manager(plan: Plan, graph: FabricGraph[str]) -> Iterator[_Finding]:
    """Any host can run OpenSM, so a fabric need not name its managers."""
    if graph.edges and not graph.host_ports and not any(plan.switches[s].model.managed for s in graph.levels):
        yield (
            "no-manager",
            "no host is cabled to the fabric and no switch is managed, so nothing can run its subnet manager",
            "Without one, no link becomes active. Cable a host to a leaf in this phase, "
            "or give one switch a managed `model` under `devices`.",
        )


def _managers_on_one_leaf(graph: FabricGraph[str]) -> Iterator[_Finding]:
    managers = list(dict.fromkeys(port.host for port in graph.manager_ports))
    switches = {port.switch for port in graph.manager_ports}
    if len(managers) > 1 and len(switches) == 1 and len(graph.levels) > 1:
        yield (
            "managers-on-one-leaf",
            f"the managers {listed(managers, _NAMED)} hang on one switch, {switches.pop()}",
            "Its loss leaves no subnet manager. Free a port on another leaf, or pin a manager to one.",
        )


def _disjoint_rails(graph: FabricGraph[str]) -> Iterator[_Finding]:
    with_nodes = ([switch for switch in island if switch in graph.nodes_at] for island in graph.islands)
    firsts = [switches[0] for switches in with_nodes if switches]
    if len(firsts) > 1:
        yield (
            "disjoint-rails",
            f"node ports hang on {len(firsts):,} sets of switches that cannot reach each other: "
            f"those of {listed(firsts, _NAMED)}",
            "Some collectives must cross rails, and each set needs its own subnet manager. "
            "Join them through spines, or make each a fabric of its own.",
        )


def _fragile_routing(plan: Plan, fabric: Fabric) -> Iterator[_Finding]:
    if not (fragile := fragile_switches(plan, fabric.name)):
        return
    if rankings(plan)[fabric.name][0].shape == "dragonfly":
        hint = "Join each pair of groups through two spines or more, with a higher `links_between`."
        if fabric.subnet.adaptive_routing:
            hint += " `dfp2` may find a longer way, but `updn` does not."
    elif fabric.subnet.routing:
        hint = "Remove `routing`, and ibgen chooses engines that fit the shape."
    else:
        hint = "Cable the fabric as a tree, with hosts on leaves only and two spines above any two leaves."
    yield (
        "fragile-routing",
        f"the loss of {listed(fragile, _NAMED, 'or')} leaves hosts that are still cabled together "
        "without a safe route",
        f"{hint} `ibgen simulate --fail {fragile[0]}` shows it.",
    )


def _near_reach(plan: Plan, fabric: Fabric) -> Iterator[_Finding]:
    near = []
    for link in plan.links_in[fabric.name]:
        if budget := link.budget:
            # A single cord is rated for its whole length, so the risk is in its run. Joined cables add up.
            span_m = budget.length_m if link.positions else link.run_m
            reach = span_m / budget.reach_m
            loss = budget.loss_db / budget.loss_budget_db if budget.loss_budget_db else 0
            if reach >= NEAR_REACH or loss >= NEAR_REACH:
                near.append((max(reach, loss), span_m, link, budget))
    if not near:
        return
    share, span_m, worst, budget = max(near, key=lambda item: item[0])
    if span_m / budget.reach_m == share:
        use = f"{figure(span_m, 1)} m of {figure(budget.reach_m)} m on {budget.grade}"
    else:
        use = f"{figure(budget.loss_db)} dB of {figure(budget.loss_budget_db)} dB"
    if any(plan.cables[without_leg(cable)].run.assumed for cable in worst.cables):
        use += " (assumed floor)"
    optics = "use optics of longer reach"
    if worst.medium == "multimode":
        optics = "put `single-mode` first in `media`"
    yield (
        "near-reach",
        f"{counted(len(near), 'link uses', 'links use')} {NEAR_REACH:.0%} or more of the reach or loss "
        f"budget; the worst is {worst.a} to {worst.b}, at {use}",
        f"Measure the runs before ordering. Move the racks closer, or {optics}.",
    )


def _splitter_racks(plan: Plan, fabric: Fabric) -> Iterator[_Finding]:
    torn = []
    for cable in plan.cables.values():
        if cable.head and cable.fabric == fabric.name:
            tails = (leg.b if leg.a.device == cable.head.device else leg.a for leg in cable.legs)
            if len(racks := dict.fromkeys(tail.rack for tail in tails)) > 1:
                torn.append(f"{cable.id} from {cable.head} to {listed(racks)}")
    if torn:
        yield (
            "splitter-racks",
            f"{counted(len(torn), 'splitter has', 'splitters have')} legs in different racks, "
            f"such as {torn[0]}",
            "Nothing else serves, and a splitter's legs are short. Check that they reach, lower `leaf.down`"
            " so that each rack has its own cages, or make `per_rack` a multiple of the legs.",
        )


def _rack_power(plan: Plan) -> Iterator[Notice]:
    draws_w = {name: draw.with_hosts_w for name, draw in power(plan).racks.items()}
    spare_w = {name: round(plan.racks[name].power_kw * 1000 - draw_w, 3) for name, draw_w in draws_w.items()}
    if over := sorted((name for name in spare_w if spare_w[name] < 0), key=spare_w.__getitem__):
        worst = (f"{n} ({kilowatts(draws_w[n])} of {kilowatts(plan.racks[n].power_kw * 1000)})" for n in over)
        yield Notice(
            "rack-power",
            f"{counted(len(over), 'rack')} can draw more power than supplied: {listed(worst, _NAMED)}",
            "Lower `per_rack`, or give the real supply in `site.rack.power_kw` or `site.racks`.",
            where=plan.racks[over[0]].where,
        )


def _rack_height(plan: Plan) -> Iterator[Notice]:
    tops: dict[str, int] = defaultdict(int)
    things: list[Device | Spot] = [*plan.devices.values(), *plan.spots.values()]
    for thing in things:
        tops[thing.rack] = max(tops[thing.rack], thing.u + thing.units - 1)
    if over := [rack for name, rack in plan.racks.items() if tops[name] > rack.units]:
        heights = listed((f"{rack.name} ({tops[rack.name]}U of {rack.units}U)" for rack in over), _NAMED)
        yield Notice(
            "rack-height",
            f"{counted(len(over), 'rack is', 'racks are')} filled above the top: {heights}",
            "Lower `per_rack`, name more racks, or give the height in `site.rack.units` or `site.racks`.",
            where=over[0].where,
        )
