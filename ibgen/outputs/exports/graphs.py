"""The cabling graph for Graphviz, and as GraphML with the attributes of `Plan.graph`."""

from collections.abc import Iterator

from ibgen.model.plan import Plan
from ibgen.rendering.templates import template_pieces


def dot(plan: Plan, fabric: str) -> Iterator[str]:
    links = plan.links_in[fabric]
    cabled = {end.device for link in links for end in (link.a, link.b)}
    rails = {name: switch.rail for name, switch in plan.switches.items() if switch.rail is not None}
    tiers: dict[str, list[tuple[str, str, str, int]]] = {}
    for d in plan.devices.values():
        if d.name in cabled or (d.name in plan.switches and d.fabric == fabric):
            tier = d.role if d.name in plan.switches else "host"
            tiers.setdefault(tier, []).append((d.name, d.role, d.rack, d.u))
    edges = [
        (
            link.b.device,
            link.b.label,
            link.a.device,
            link.a.label,
            link.speed.name,
            " ".join(link.cables),
            rails.get(link.a.device, rails.get(link.b.device)),
        )
        for link in links
    ]
    return template_pieces("exports/fabric.dot.j2", plan.templates, fabric=fabric, tiers=tiers, edges=edges)


def graphml(plan: Plan) -> Iterator[str]:
    """Rows are tuples, which a template unpacks many times faster than it reads attributes."""
    devices = (d for d in plan.devices.values() if d.role != "panel")
    return template_pieces(
        "exports/plan.graphml.j2",
        plan.templates,
        name=plan.name,
        nodes=((d.name, d.role, d.fabric, d.model.name, d.rack, d.u) for d in devices),
        edges=(
            (
                link.a.device,
                link.a.label,
                link.b.device,
                link.b.label,
                link.fabric,
                link.tier,
                link.rail,
                link.speed.name,
                link.speed.gbps,
                link.medium,
                link.run_m,
                " ".join(link.cables),
            )
            for link in plan.links
        ),
    )
