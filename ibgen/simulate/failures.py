"""Take switches, hosts and links out of a simulated fabric before it boots."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from ibgen.analysis.figures import figures
from ibgen.analysis.ranking import rankings
from ibgen.diagnostics import Problems, did_you_mean, quoted
from ibgen.model.graph import LEVELS, plan_graphs
from ibgen.model.grouping import components, grouped
from ibgen.model.names import without_leg
from ibgen.model.plan import Plan
from ibgen.model.wiring import Link
from ibgen.outputs._ibsim import Net, SimNode
from ibgen.outputs.opensm.setup import setups


@dataclass(frozen=True)
class FailureTrial:
    name: str
    fabric: str
    links: tuple[Link, ...]
    #: It is a whole host, which is off rather than cut off.
    is_host: bool = False


def find_failures(plan: Plan, words: Sequence[str]) -> list[FailureTrial]:
    """Each word is a switch, a chassis, a host, a `device:port` or a cable id."""
    if not words:
        return []
    targets: dict[str, tuple[str, list[Link]]] = {}
    for link in plan.links:
        switches = [plan.switches[end.device] for end in (link.a, link.b) if end.device in plan.switches]
        names = [str(link.a), str(link.b), *link.cables, *map(without_leg, link.cables)]
        names += [name for switch in switches for name in (switch.name, switch.chassis)]
        names += [end.device for end in (link.a, link.b)]
        names += [f"{end.device}:{end.hca}" for end in (link.a, link.b) if end.hca]
        for name in dict.fromkeys(names):
            targets.setdefault(name.lower(), (name, []))[1].append(link)
    problems = Problems()
    found = []
    for word in words:
        if word.lower() not in targets:
            guess = did_you_mean(word, (name for name, _ in targets.values()))
            usage = "Name a switch, a host, a link's end as DEVICE:PORT, or a cable id."
            problems.add(plan.where, f"nothing cabled is called {quoted(word)}", guess or usage)
            continue
        name, links = targets[word.lower()]
        for fabric in dict.fromkeys(link.fabric for link in links):
            own = tuple(link for link in links if link.fabric == fabric)
            found.append(FailureTrial(name, fabric, own, name in plan.hosts))
    problems.raise_any()
    return found


def kinds_of_switch(plan: Plan, fabric: str) -> list[list[str]]:
    """Switches of one kind have the same role, model and managers, and their loss does the same."""
    graph = plan_graphs(plan)[fabric]
    if len(graph.levels) < 2:
        return []
    roots = {root for ranking in rankings(plan)[fabric] for root in ranking.roots}
    bound = {setup.port for setup in setups(plan, plan.fabrics[fabric])}
    managers = grouped(
        (port.switch, port.host)
        for port in graph.manager_ports
        if port.link and bound & {port.link.a, port.link.b}
    )
    kinds = grouped(
        ((number, plan.switches[name].model.name, name in roots, frozenset(managers.get(name, ()))), name)
        for number, failure in enumerate(figures(plan).failures[fabric])
        if failure.kind in LEVELS
        for name in failure.names
        if plan.links_at[name]
    )
    return list(kinds.values())


def around(net: Net, start: SimNode) -> Net:
    """The part of a net that links join to one node."""
    nodes = components((start, *net.nodes), lambda node: (far for far, _, _ in node.peers.values()))[0]
    kept = set(nodes)
    places = {key: place for key, place in net.places.items() if place[0] in kept}
    return Net(tuple(node for node in net.nodes if node in kept), places, net.stand_ins)


def without(net: Net, failures: Sequence[FailureTrial]) -> Net:
    """A copy with the links unplugged. A switch with no link left is as good as off."""
    lost = {id(link) for failure in failures for link in failure.links}
    if not lost:
        return net
    copies = {node: replace(node, peers={}) for node in net.nodes}
    for node, copy in copies.items():
        for port, (far, far_port, link) in node.peers.items():
            if id(link) not in lost:
                copy.peers[port] = copies[far], far_port, link
    off = {failure.name for failure in failures if failure.is_host}
    places = {key: (copies[node], port) for key, (node, port) in net.places.items() if key[0] not in off}
    return Net(tuple(copies.values()), places, net.stand_ins)
