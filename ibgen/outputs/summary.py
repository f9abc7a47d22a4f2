"""summary.md for reviewers, and the same figures as summary.json."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import asdict
from typing import Any

from ibgen.analysis import units
from ibgen.analysis.bandwidth import Bandwidth, Bisection
from ibgen.analysis.failures import KINDS, Effect, Failure
from ibgen.analysis.figures import figures
from ibgen.analysis.pathways import Section, fullest
from ibgen.analysis.power import Draw, btu_per_hour
from ibgen.model.grouping import grouped
from ibgen.model.hardware import LID_LIMIT, UNKNOWN
from ibgen.model.kinds import SWITCH_ROLES
from ibgen.model.plan import Fabric, Plan
from ibgen.model.words import counted, natural
from ibgen.reading.hostrange import fold
from ibgen.rendering.files import File, json_text
from ibgen.rendering.templates import render_template

_FAILURES_SHOWN = 4
_PATHWAYS_SHOWN = 5
_RANGE_WIDTH = 60


def files(plan: Plan) -> Iterable[File]:
    yield File("summary.md", lambda: _markdown(plan))
    yield File("summary.json", lambda: json_text(_summary(plan)))


def _summary(plan: Plan) -> dict[str, Any]:
    power = figures(plan).power
    roles = Counter(device.role for device in plan.devices.values())
    return {
        "version": 1,
        "name": plan.name,
        "draft": plan.draft,
        **({"stamp": plan.stamp} if plan.stamp else {}),
        **({"project": asdict(plan.project)} if plan.project.titled else {}),
        "phase": plan.phase,
        "last_phase": plan.last_phase,
        "counts": {
            "nodes": roles["node"],
            "gpus": sum(host.model.gpus for host in plan.hosts.values() if host.role == "node"),
            "managers": roles["manager"],
            "switches": len(plan.switches),
            "chassis": len({switch.chassis for switch in plan.switches.values()}),
            "links": len(plan.links),
            "cables": len(plan.cables),
            "modules": sum(plug.module not in ("", UNKNOWN) for plug in plan.plugs),
            "panels": len(plan.panels),
            "racks": len({device.rack for device in plan.devices.values()}),
            "kept_links": len(plan.later),
        },
        "fabrics": {name: _fabric(plan, fabric) for name, fabric in plan.fabrics.items()},
        "power": {
            "unknown_cables": sum(cable.part == UNKNOWN for cable in plan.cables.values()),
            "total": _draw(power.total),
            "racks": {
                name: _draw(draw) | {"supply_w": round(plan.racks[name].power_kw * 1000)}
                for name, draw in power.racks.items()
            },
        },
        "halls": {name: _hall(plan, name) for name in plan.floor.halls if name},
        "fullest_pathways": [_pathway(section) for section in fullest(plan, _PATHWAYS_SHOWN)],
        "warnings": [
            {key: getattr(notice, key) for key in ("code", "fabric", "message", "hint", "waived", "reason")}
            for notice in plan.warnings
        ],
        "assumptions": list(plan.assumptions),
    }


def _hall(plan: Plan, name: str) -> dict[str, Any]:
    racks = {rack.name for rack in plan.racks.values() if rack.hall == name}
    devices = [device for device in plan.devices.values() if device.rack in racks]
    draws = figures(plan).power.racks
    ends = ((plan.devices[link.a.device], plan.devices[link.b.device]) for link in plan.links)
    return {
        "racks": len({device.rack for device in devices}),
        "nodes": sum(device.role == "node" for device in devices),
        "switches": sum(device.role in SWITCH_ROLES for device in devices),
        "links_to_other_halls": sum((a.rack in racks) != (b.rack in racks) for a, b in ends),
        "with_hosts_w": round(sum(draw.with_hosts_w for rack, draw in draws.items() if rack in racks), 3),
        "tray_height_m": plan.floor.halls[name].tray_height_m,
    }


def _pathway(section: Section) -> dict[str, Any]:
    return {
        "kind": section.kind,
        "hall": section.hall,
        "section": section.name,
        "cables": section.cables,
        "estimated_area_mm2": section.area_mm2,
        "size_mm2": section.size.area_mm2,
        "fill": None if section.fill is None else round(section.fill, 4),
        "estimated_load_kg_per_m": section.kg_per_m,
        "limit_kg_per_m": section.size.load_kg_per_m,
        "route_assumed": section.assumed,
    }


def _fabric(plan: Plan, fabric: Fabric) -> dict[str, Any]:
    found = figures(plan)
    hops, lids = found.hops[fabric.name], found.lids[fabric.name]
    switches = plan.switches_in[fabric.name]
    hosts = (plan.hosts[name] for name in (*fabric.nodes, *fabric.managers))
    devices = Counter((device.role, device.model.title) for device in (*hosts, *switches))
    links = Counter((link.tier, link.speed.name, link.medium) for link in plan.links_in[fabric.name])
    bandwidth = found.bandwidth[fabric.name]
    tiers = [tier.tier for tier in bandwidth.tiers]
    roles = ("node", "manager", *SWITCH_ROLES)
    return {
        "topology": fabric.topology,
        "devices": [
            {"role": role, "model": model, "count": devices[role, model]}
            for role, model in sorted(devices, key=lambda key: (roles.index(key[0]), key[1]))
        ],
        "links": [
            {"tier": tier, "speed": speed, "medium": medium, "count": links[tier, speed, medium]}
            for tier, speed, medium in sorted(links, key=lambda key: (tiers.index(key[0]), key))
        ],
        "unknown_speed_links": sum(count for (_, speed, _), count in links.items() if speed == UNKNOWN),
        "bandwidth": _bandwidth(bandwidth),
        "hops": {
            "most": hops.most,
            "mean": round(hops.mean, 2),
            "pairs": [
                {"switches": count, "all": pairs, "same_rail": hops.same_rail_pairs.get(count, 0)}
                for count, pairs in hops.pairs.items()
            ],
            "unreachable_pairs": hops.unreachable,
        },
        "failures": [
            {"kind": one.kind, "count": len(one.names), "names": fold(one.names), **one.effect._asdict()}
            for one in found.failures[fabric.name]
        ],
        "lids": {"used": lids.used, "limit": LID_LIMIT, **asdict(lids)},
    }


def _bandwidth(bandwidth: Bandwidth) -> dict[str, Any]:
    return {
        "node_min_gbps": bandwidth.node_min_gbps,
        "node_max_gbps": bandwidth.node_max_gbps,
        "aggregate_gbps": bandwidth.aggregate_gbps,
        "ratio": round(bandwidth.ratio, 4),
        "tiers": [asdict(tier) for tier in bandwidth.tiers],
        "oversubscription": [
            asdict(one) | {"ratio": round(one.ratio, 4)} for one in bandwidth.oversubscription
        ],
        "bisection": _bisection(bandwidth.bisection) if bandwidth.bisection else None,
    }


def _bisection(cut: Bisection) -> dict[str, Any]:
    return {
        "one_way_gbps": cut.gbps,
        "both_ways_gbps": cut.both_ways_gbps,
        "full_one_way_gbps": cut.full_gbps,
        "ratio": None if cut.ratio is None else round(cut.ratio, 4),
        "half": fold(cut.half),
    }


def _draw(draw: Draw) -> dict[str, float]:
    return {
        **asdict(draw),
        "typical_w": draw.typical_w,
        "max_w": draw.max_w,
        "with_hosts_w": draw.with_hosts_w,
        "heat_typical_btu_h": btu_per_hour(draw.typical_w),
        "heat_max_btu_h": btu_per_hour(draw.max_w),
        "heat_with_hosts_btu_h": btu_per_hour(draw.with_hosts_w),
    }


def _markdown(plan: Plan) -> str:
    summary, found = _summary(plan), figures(plan)
    racks = summary["power"]["racks"]
    alike = grouped((tuple(racks[name].values()), name) for name in sorted(racks, key=natural))
    return render_template(
        "summary.md.j2",
        plan.templates,
        summary=summary,
        project=plan.project.titled,
        losses={name: list(_loss_rows(failures)) for name, failures in found.failures.items()},
        halves={name: _range(one.bisection.half) for name, one in found.bandwidth.items() if one.bisection},
        racks=[(fold(names), len(names), racks[names[0]]) for names in alike.values()],
        rate=units.rate,
        ratio=units.ratio,
        kilowatts=units.kilowatts,
        percent=units.percent,
    )


def _loss_rows(failures: Sequence[Failure]) -> Iterable[tuple[str, tuple[str, int] | None, str]]:
    """The worst losses of each kind: the kind, the names and the effect. No names stands for the rest."""
    for kind in KINDS:
        of_kind = [failure for failure in failures if failure.kind == kind]
        shown = of_kind if len(of_kind) <= _FAILURES_SHOWN + 1 else of_kind[:_FAILURES_SHOWN]
        for failure in shown:
            yield kind, _range(failure.names), _effect(failure.effect)
        if rest := sum(len(failure.names) for failure in of_kind[len(shown) :]):
            yield kind, None, f"less severe; see summary.json for all {rest:,}"


def _effect(effect: Effect) -> str:
    phrases = (
        (effect.routes_lost, "leaves hosts that are still cabled without a route"),
        (effect.nodes_cut_off, f"cuts off {counted(effect.nodes_cut_off, 'node')}"),
        (effect.managers_lost, "leaves no subnet manager"),
        (effect.islands, f"splits the fabric in {effect.islands + 1:,}"),
        (effect.nodes_degraded, counted(effect.nodes_degraded, "node loses", "nodes lose") + " some ports"),
        (effect.nodes_degraded, f"{counted(effect.ports_lost, 'port')} lost in all"),
        (
            effect.nodes_slowed and not (effect.islands and effect.uplink_loss == 1),
            f"slows {counted(effect.nodes_slowed, 'node')}, "
            f"taking up to {units.percent(effect.uplink_loss)} of their uplinks",
        ),
    )
    return "; ".join(phrase for applies, phrase in phrases if applies) or "no node is affected"


def _range(names: Sequence[str]) -> tuple[str, int]:
    """The names as a range, or where that is too long the first of them and how many are left out."""
    text = fold(names)
    return (text, 0) if len(text) <= _RANGE_WIDTH or len(names) < 3 else (names[0], len(names) - 1)
