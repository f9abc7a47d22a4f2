"""A comparison of designs, as text and as data."""

from collections.abc import Iterator, Sequence
from typing import Any

from ibgen.advisor.designs import Shortlist
from ibgen.advisor.references import SwitchCounts
from ibgen.advisor.request import STORAGE_PORTS, STORAGE_UNITS, InitRequest, generic_model
from ibgen.advisor.shapes import Candidate
from ibgen.advisor.trial import Offer, Placed, Quote
from ibgen.advisor.writing import manager_for
from ibgen.analysis import units
from ibgen.model.grouping import grouped
from ibgen.model.words import counted, listed, printable
from ibgen.optimizer.report import cost_text
from ibgen.rendering.columns import aligned
from ibgen.rendering.templates import render_template

_ETHERNET_BELOW_GPUS = 256
_HEADS = ("", "Design", "Switch", "Tiers", "Ratio", "Chassis", "Modules", "Cables", "Power", "Bisection")


def advice_text(request: InitRequest, shortlist: Shortlist, picked: int) -> str:
    """`picked` is the number of the design that is written, from 1."""
    offers = shortlist.offers
    priced = any(offer.final.cost is not None for offer in offers)
    notes = [
        (note, number) for number, one in enumerate(offers, 1) for note in _notes(request, one, shortlist)
    ]
    services = {"storage server": request.storage, "login node": request.login}
    return render_template(
        "init/advice.txt.j2",
        None,
        request=request,
        server=request.server,
        title=printable(request.server.model.title, " "),
        services=[counted(count, name) for name, count in services.items() if count],
        assumptions=_assumptions(request),
        table=_table([(offer.design, offer.now) for offer in offers], picked, priced),
        final_table=_table([(offer.design, offer.final) for offer in offers], picked, priced),
        notes=grouped(notes),
        offers=offers,
        misfits=shortlist.misfits,
        picked=picked,
        searched=shortlist.fewest_optics is not None,
        priced=priced,
        ethernet_below=_ETHERNET_BELOW_GPUS if _ethernet_may_do(request) else 0,
    )


def advice_data(request: InitRequest, shortlist: Shortlist, picked: int) -> dict[str, Any]:
    server = request.server
    return {
        "nodes": request.nodes,
        "final_nodes": request.final_nodes,
        "server": {"units": server.units, "power_w": server.power_w, "assumed": server.assumed},
        "inventory": str(request.path),
        "picked": picked,
        "ethernet_may_do": _ethernet_may_do(request),
        "designs": [
            {
                "number": number,
                **_design_data(offer.design),
                **_quote_data(offer.now),
                "final": _quote_data(offer.final) if request.grows else None,
                "absent": offer.design.absent,
                "reference": _reference_data(request, offer.design),
                "notes": list(_notes(request, offer, shortlist)),
            }
            for number, offer in enumerate(shortlist.offers, 1)
        ],
        "misfits": [{**_design_data(design), "reason": reason} for design, reason in shortlist.misfits],
    }


def _ethernet_may_do(request: InitRequest) -> bool:
    gpus = request.target.amount if request.target.in_gpus else request.final_nodes * request.server.gpus
    return 0 < gpus <= _ETHERNET_BELOW_GPUS


def _assumptions(request: InitRequest) -> list[str]:
    server = request.server
    sizes = {"units": f"is {server.units}U high", "power_w": f"draws {server.power_w:,.0f} W"}
    lines = []
    if server.assumed:
        options = listed(f"--{key.replace('_', '-')}" for key in server.assumed)
        taken = listed(sizes[key] for key in server.assumed)
        lines.append(f"Assumed: a server {taken}. That decides racks and cables, so give {options}.")
    generic = generic_model(request.catalog)
    draws = f"draws {generic.power_w:,.0f} W"
    if request.storage:
        ports = counted(STORAGE_PORTS, "port")
        lines.append(f"Assumed: a storage server is {STORAGE_UNITS}U high, {draws} and has {ports}.")
    if request.login:
        lines.append(f"Assumed: a login node is {generic.units}U high, {draws} and has 1 port.")
    return lines


def _notes(request: InitRequest, offer: Offer, shortlist: Shortlist) -> Iterator[str]:
    """What the table does not show, each as the rest of a sentence about the design."""
    design, now, final, placed = offer
    if placed:
        number = [other.design for other in shortlist.offers].index(placed.tree) + 1
        yield _layout_note(placed, number)
    elif offer == shortlist.fewest_optics:
        yield "takes the fewest optics as it is: no layout was found that takes fewer"
    if design.reference:
        yield _reference_note(request, offer)
    if design.rails_per_leaf > 1:
        yield f"puts {design.rails_per_leaf} rails on each leaf"
    if design.between:
        yield f"has no spines, and {counted(design.between, 'link')} between its two switches"
    if design.storage_fabric and not request.storage_fabric:
        yield "gives the storage a fabric of its own, which its figures include"
    if request.login and not (design.takes_services or design.storage_fabric):
        yield "leaves the login nodes off InfiniBand, since its compute fabric has no ports for them"
    if design.absent:
        left = counted(now.gpus, "GPU")
        if request.grows:
            left += f" now and {final.gpus:,} after growth"
        yield f"gives the ports of {counted(len(design.absent), 'node')} to the managers, which leaves {left}"
    if request.manager:
        model = manager_for(request, design.switch, design.plain_managers).model
        if model != request.manager:
            yield f"has no ports for a `{request.manager.name}`, so its managers are a `{model.name}`"
    if design.service_leaves and not (design.takes_services and request.service_ports):
        added = counted(design.service_leaves.count, "leaf")
        yield f"has no free port for the managers, and adds {added} for them and any spines that these need"
    if warnings := dict.fromkeys((*now.warnings, *final.warnings)):
        yield f"warns of {listed(warnings)}"
    if now.cost is not None and final.unpriced:
        yield f"lacks a price for {listed(final.unpriced, 4)}"


def _layout_note(placed: Placed, tree_number: int) -> str:
    before, after = placed.before, placed.after
    return (
        f"is design {tree_number} with its switches in other racks."
        f" A path crosses {after.mean_hops:.1f} switches on average (was {before.mean_hops:.1f}),"
        f" and one rack can take down {after.rack_loss_percent:.0f}% of the node ports"
        f" (was {before.rack_loss_percent:.0f}%)"
    )


def _reference_note(request: InitRequest, offer: Offer) -> str:
    reference, counts = offer.design.reference, offer.final.counts
    assert reference
    size = reference.units(request.final_nodes)
    note = f"is NVIDIA's {reference.title}, in {counted(size, 'scalable unit')}: {_switches(counts)}"
    published = reference.published.get(size)
    if published is None:
        return f"{note}. No published counts are known for this size"
    source = "" if reference.confidence == "confirmed" else f" ({reference.confidence})"
    if published == counts:
        return f"{note}, as published{source}"
    return f"{note}. The published design has {_switches(published)}{source}"


def _switches(counts: SwitchCounts) -> str:
    roles = zip(counts, ("leaf", "spine", "core"), strict=True)
    return listed(counted(count, role) for count, role in roles if count)


def _design_data(design: Candidate) -> dict[str, Any]:
    return {"name": design.name, "topology": design.topology, "switch": design.switch.name}


def _reference_data(request: InitRequest, design: Candidate) -> dict[str, Any] | None:
    if not design.reference:
        return None
    size = design.reference.units(request.final_nodes)
    published = design.reference.published.get(size)
    return {
        "title": design.reference.title,
        "scalable_units": size,
        "published": published._asdict() if published else None,
        "confidence": design.reference.confidence,
    }


def _quote_data(quote: Quote) -> dict[str, Any]:
    cut = quote.bandwidth.bisection
    return {
        "gpus": quote.gpus,
        "tiers": quote.tiers,
        **quote.counts._asdict(),
        "ratio": round(quote.bandwidth.ratio, 4),
        "chassis": quote.chassis,
        "modules": quote.modules,
        "cables": quote.cables,
        "racks": quote.racks,
        "typical_w": quote.power.typical_w,
        "max_w": quote.power.max_w,
        "bisection_both_ways_gbps": cut.both_ways_gbps if cut else None,
        "cost": quote.cost,
        "unpriced": quote.unpriced,
        "warnings": quote.warnings,
    }


def _table(quotes: Sequence[tuple[Candidate, Quote]], picked: int, priced: bool) -> list[str]:
    rows = [[*_HEADS, "Cost"]]
    for number, (design, quote) in enumerate(quotes, 1):
        cut = quote.bandwidth.bisection
        rows.append(
            [
                f"* {number}" if number == picked else f"  {number}",
                design.name,
                design.switch.name,
                str(quote.tiers),
                units.ratio(quote.bandwidth.ratio),
                *(f"{count:,}" for count in (quote.chassis, quote.modules, quote.cables)),
                units.kilowatts(quote.power.typical_w),
                units.rate(cut.both_ways_gbps) if cut else "-",
                cost_text(quote.cost, quote.unpriced),
            ]
        )
    if not priced:
        rows = [row[:-1] for row in rows]
    return aligned(rows, right=range(3, len(rows[0])))
