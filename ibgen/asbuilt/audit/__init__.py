"""Find faults in a fabric that has no plan, by comparing each part with its peers."""

from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from ibgen.asbuilt.audit.hosts import Hosts, short_hosts
from ibgen.asbuilt.audit.pods import side_switches
from ibgen.asbuilt.audit.rails import infer_rails
from ibgen.asbuilt.audit.speeds import slow_links
from ibgen.asbuilt.audit.uplinks import Tree
from ibgen.asbuilt.findings import INACTIVE_FIX, Finding, Place, in_work_order, inactive_cause
from ibgen.asbuilt.layout import SeenBox, SeenLayout, layout_of, seen_place, seen_places
from ibgen.asbuilt.survey import Survey
from ibgen.model.graph import LEAF, SPINE, FabricGraph
from ibgen.model.grouping import grouped
from ibgen.model.words import counted, listed


@dataclass(frozen=True, slots=True)
class Audit:
    survey: Survey
    #: How many switches each tier has, from the leaves up. A director counts once.
    tiers: tuple[int, ...]
    #: 0 where the leaves are not arranged by rail.
    rails: int
    subnets: int
    notes: tuple[str, ...]
    findings: tuple[Finding, ...]
    #: What was judged, in words. The notes name what was not.
    checked: tuple[str, ...] = ()


def audit(survey: Survey) -> Audit:
    layout = layout_of(survey)
    graph, hosts = layout.graph, Hosts(layout)
    rails = infer_rails(hosts)
    sides = side_switches(graph)
    notes = [*_limits(layout), *rails.notes]
    if sides:
        notes.append(
            f"Taken as side switches, which hang on leaves: {listed(sides, 4)}. "
            "Their uplinks are not checked, and fat-tree routing refuses such a fabric."
        )
    main = graph.only(box for box in graph.levels if box not in sides)
    tree = Tree(layout, hosts, main, notes)
    has_absent_rail = any(finding.kind == "missing-device" for finding in rails.findings)
    findings = [
        *rails.findings,
        *short_hosts(hosts, rails.counted, notes),
        *_loopbacks(survey),
        *_inactive_links(survey),
        *slow_links(layout, hosts, notes),
        *tree.findings(with_absent_leaves=not has_absent_rail),
        *_hosts_on_spines(layout, main),
        *_within_tiers(layout, main, tree.pod_of),
        *_disjoint_rails(layout, hosts),
        *_blind_ports(survey),
    ]
    sizes = Counter(graph.levels.values())
    tiers = tuple(sizes[tier] for tier in sorted(sizes))
    checked = tuple(_checked(survey, main, len(rails.counted)))
    return Audit(
        survey, tiers, rails.number, len(graph.islands), tuple(notes), in_work_order(findings), checked
    )


def _limits(layout: SeenLayout) -> Iterator[str]:
    survey = layout.survey
    if unnamed := sum(not adapter.name for adapter in survey.adapters):
        yield f"{counted(unnamed, 'adapter')} without a host name cannot be checked for rails."
    if unrated := sum(not link.rate.gbps for link in survey.links):
        yield f"The dump gives no rate for {counted(unrated, 'link')}, so no slow one shows."
    if len(survey.switches) > 1 and not layout.host_links:
        yield "The dump shows no host, so the tiers are a guess."


def _checked(survey: Survey, graph: FabricGraph[SeenBox], on_rails: int) -> Iterator[str]:
    if rated := sum(bool(link.rate.gbps) for link in survey.links):
        yield f"the rates of {counted(rated, 'link')}"
    if joined := sum(bool(peers) for peers in graph.links.values()):
        yield f"the links between {counted(joined, 'switch')}"
    if on_rails:
        yield f"the rails of {counted(on_rails, 'host')}"


def _loopbacks(survey: Survey) -> Iterator[Finding]:
    for a, b, _, _ in survey.links:
        if a.unit is b.unit:
            cause = f"A cable joins ports {a.port} and {b.port} of {a.unit}."
            yield Finding("loopback", cause, "Remove it, or move one end.", (seen_place(a), seen_place(b)))


def _blind_ports(survey: Survey) -> Iterator[Finding]:
    for end in survey.blind:
        cause = f"The link at {end} is up, but its peer does not answer."
        yield Finding("unidentified", cause, "Restart the peer, or reseat the cable.", (seen_place(end),))


def _inactive_links(survey: Survey) -> Iterator[Finding]:
    alike = grouped(((link.b.unit, state), link) for link, state in survey.inactive.items())
    for (_, state), links in alike.items():
        cause = inactive_cause([f"from {link.a} to {link.b}" for link in links], state)
        places = seen_places(links)
        yield Finding("inactive", cause, INACTIVE_FIX, places)


def _hosts_on_spines(layout: SeenLayout, graph: FabricGraph[SeenBox]) -> Iterator[Finding]:
    for box, links in grouped((SeenBox.of(link.b.unit), link) for link in layout.host_links).items():
        if graph.levels.get(box, LEAF) > LEAF:
            hosts = listed(f"{link.a} at port {link.b.port}" for link in links)
            yield Finding(
                "host-on-spine",
                f"{box} is a {layout.role(box)}, yet it carries {hosts}.",
                "Move hosts to leaves: fat-tree routing refuses them here, "
                "and other engines risk credit loops.",
                tuple(seen_place(end) for link in links for end in (link.b, link.a)),
            )


def _within_tiers(
    layout: SeenLayout, graph: FabricGraph[SeenBox], pod_of: Mapping[SeenBox, int]
) -> Iterator[Finding]:
    levels = graph.levels
    for island in graph.islands:
        top = max(levels[box] for box in island)
        order = {box: index for index, box in enumerate(island)}
        pairs = (
            (a, b) for a in island for b in graph.links[a] if levels[a] == levels[b] and order[a] < order[b]
        )
        for a, b in pairs:
            # With no tier above, leaves may be joined, and so may the spines of two Dragonfly+ groups.
            if levels[a] == top and (top == LEAF or (top == SPINE and pod_of.get(a) != pod_of.get(b))):
                continue
            ends = layout.ends(a, b)
            ports = listed(f"{near.port} to {far.port}" for near, far in ends)
            yield Finding(
                "same-tier",
                f"{a} and {b} are both in the {layout.role(a)} tier, yet they are joined (port {ports}).",
                "Move or remove the cable: a link within a tier breaks fat-tree routing.",
                tuple(seen_place(end) for pair in ends for end in pair),
            )


def _disjoint_rails(layout: SeenLayout, hosts: Hosts) -> Iterator[Finding]:
    """Hosts with one port in each of several subnets. Two ports may well be compute and storage."""
    ports = {
        host: [layout.subnet_of[SeenBox.of(x.b.unit)] for x in links] for host, links in hosts.links.items()
    }
    apart = {host: at for host, at in ports.items() if 2 < len(at) == len(set(at))}
    if 2 * len(apart) > len(ports):
        parts = sorted({index for at in apart.values() for index in at})
        yield Finding(
            "disjoint-rails",
            f"The rails of {counted(len(apart), 'host')} lie in {len(parts)} subnets that no link joins.",
            "Join them through spines: some collectives must cross rails.",
            tuple(Place(layout.graph.islands[index][0].device) for index in parts),
        )
