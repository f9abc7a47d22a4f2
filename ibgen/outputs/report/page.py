"""Assemble the page and the picture."""

from collections import Counter
from collections.abc import Mapping, Sequence
from functools import lru_cache

from ibgen.analysis import units
from ibgen.analysis.figures import figures
from ibgen.model.hardware import UNKNOWN
from ibgen.model.plan import Plan
from ibgen.model.words import plural_of
from ibgen.outputs.order import order_lines
from ibgen.outputs.report.data import page_data
from ibgen.outputs.report.groups import Grouping, group_fabric
from ibgen.outputs.report.marks import Highlight, tally
from ibgen.outputs.report.picture import WIDTH, Picture, draw
from ibgen.outputs.report.tints import rail_styles
from ibgen.rendering.templates import render_template


def page_html(
    plan: Plan, title: str, marks: Sequence[Highlight] | None, to_order: Mapping[str, int] | None = None
) -> str:
    """`marks` is None for the plain report, and may be empty for a check that found nothing."""
    groupings, pictures = _drawn(plan)
    rack_kw = {name: draw.with_hosts_w / 1000 for name, draw in figures(plan).power.racks.items()}
    order = order_lines(plan, plan.required if to_order is None else to_order)
    amounts = [line.amount for line in order if line.amount is not None]
    return render_template(
        "report/index.html.j2",
        plan.templates,
        plan=plan,
        title=title,
        marks=marks,
        tally=tally(marks or ()),
        tiles=_tiles(plan),
        width=WIDTH,
        rail_styles=rail_styles(plan.labels.rail_colors),
        fabrics=[(picture, _fabric_facts(plan, picture.fabric)) for picture in pictures],
        order=order,
        order_title="Order" if to_order is None else "Order for this change",
        priced=len(amounts),
        amount=sum(amounts),
        data=page_data(plan, groupings, marks, rack_kw),
    )


def topology_svg(plan: Plan) -> str:
    return render_template(
        "report/topology.svg.j2",
        plan.templates,
        width=WIDTH,
        pictures=_drawn(plan)[1],
        rail_styles=rail_styles(plan.labels.rail_colors),
    )


@lru_cache(maxsize=1)
def _drawn(plan: Plan) -> tuple[list[Grouping], list[Picture]]:
    """The page and the picture show the same drawing of each fabric."""
    groupings = [group_fabric(plan, fabric) for fabric in plan.fabrics.values()]
    return groupings, [draw(grouping, plan.labels.rail_colors) for grouping in groupings]


def _tiles(plan: Plan) -> list[tuple[str, str, str]]:
    """The headline figures: value, caption, and the view that tells more."""
    nodes = [host for host in plan.hosts.values() if host.role == "node"]
    counts = (
        (len(nodes), "node", "devices/node"),
        (sum(node.model.gpus for node in nodes), "GPU", "devices/node"),
        (len(plan.switches), "switch", "devices/leaf"),
        (len(plan.links), "link", "bundles"),
        (len(plan.cables), "cable", "bundles"),
        (len({device.rack for device in plan.devices.values()}), "rack", "racks"),
    )
    tiles = [(f"{count:,}", plural_of(noun, count), view) for count, noun, view in counts if count]
    if power_w := figures(plan).power.total.typical_w:
        tiles.append((f"{power_w / 1000:,.{0 if power_w >= 1e5 else 1}f}", "network kW", "racks"))
    return tiles


def _fabric_facts(plan: Plan, fabric: str) -> list[tuple[str, str]]:
    speeds = Counter(link.speed for link in plan.links_in[fabric])
    facts = [("Speed", ", ".join(speed.name for speed, _ in speeds.most_common()))]
    bandwidth = figures(plan).bandwidth[fabric]
    if bandwidth.nodes and not any(speed.generation == UNKNOWN for speed in speeds):
        egress = dict.fromkeys(map(units.rate, (bandwidth.node_min_gbps, bandwidth.node_max_gbps)))
        facts += [("Each node", " to ".join(egress)), ("Oversubscription", units.ratio(bandwidth.ratio))]
        if bandwidth.bisection:
            facts.append(("Bisection, one way", units.rate(bandwidth.bisection.gbps)))
    facts.append(("Links", f"{speeds.total():,}"))
    return [(label, value) for label, value in facts if value]
