"""The whole Plan as JSON, a record to a line. schemas/plan.schema.json describes it."""

import dataclasses
from collections.abc import Iterable, Iterator
from itertools import islice

import orjson

from ibgen.model.devices import Device, Host, Switch
from ibgen.model.floor import Floor
from ibgen.model.plan import Fabric, Plan
from ibgen.model.subnet import guid_text
from ibgen.model.wiring import Bundle, Cable, End, Link, Port

_Record = dict[str, object]


def plan_json(plan: Plan) -> Iterator[str]:
    head = {
        "version": 1,
        "name": plan.name,
        "draft": plan.draft,
        "phase": plan.phase,
        "last_phase": plan.last_phase,
        "floor": _floor(plan.floor),
    }
    lists: dict[str, Iterable[object]] = {
        "fabrics": map(_fabric, plan.fabrics.values()),
        "racks": map(_fields, plan.racks.values()),
        "equipment": map(_fields, plan.equipment),
        "devices": map(_device, plan.devices.values()),
        "host_ports": _host_ports(plan),
        "links": map(_link, plan.links),
        "cables": map(_cable, plan.cables.values()),
        "bundles": map(_bundle, plan.bundles),
        "plugs": (
            {
                "device": plug.device,
                "cage": plug.cage,
                "module": plug.module,
                "power_typical_w": plug.power_typical_w,
                "power_max_w": plug.power_max_w,
            }
            for plug in plan.plugs
        ),
        "parts": (
            _fields(part) | {"specs": dict(part.specs), "required": plan.required.get(part.number, 0)}
            for part in plan.parts.values()
        ),
        "kept_spots": ({"device": name, **_fields(spot)} for name, spot in sorted(plan.spots.items())),
        "kept_links": (
            {"a_device": a[0], "a_port": a[1], "b_device": b[0], "b_port": b[1]}
            for a, b in sorted(plan.later.items())
        ),
        "guids": (
            {"device": row.device, "port": row.port, "plane": row.plane, "guid": guid_text(row.guid)}
            for row in plan.guids.rows
        ),
        "addresses": (
            {"fabric": fabric, "partition": partition, "device": host, "port": port, "address": ip}
            for fabric, (partition, host, port), ip in plan.addresses
        ),
        "warnings": map(_fields, plan.warnings),
        "assumptions": plan.assumptions,
    }
    yield "{\n" + ",\n".join(f'"{key}":{_encoded(value).decode()}' for key, value in head.items())
    for key, items in lists.items():
        yield f',\n"{key}":['
        records, before = map(_encoded, items), "\n"
        while batch := list(islice(records, 1_000)):
            yield before + b",\n".join(batch).decode()
            before = ",\n"
        yield "]" if before == "\n" else "\n]"
    yield "\n}\n"


def _encoded(value: object) -> bytes:
    """A named tuple becomes a list."""
    return orjson.dumps(value, default=list)


def _fields(value: object) -> _Record:
    """All but `where`, a line of the inventory, which is no part of the plan."""
    assert dataclasses.is_dataclass(value)
    return {f.name: getattr(value, f.name) for f in dataclasses.fields(value) if f.name != "where"}


def _floor(floor: Floor) -> _Record:
    first = next(iter(floor.halls.values()))
    return {
        "tray_height_m": first.tray_height_m,
        "cross_trays_m": first.cross_trays_m,
        "dressing_m": floor.dressing_m,
        "slack_percent": floor.slack_percent,
        "assumed": floor.assumed,
        "halls": [_fields(hall) | {"tray": hall.tray._asdict()} for hall in floor.halls.values()],
        "runs": [{"between": run.ends, "length_m": run.length_m, "exact": run.exact} for run in floor.runs],
    }


def _bundle(bundle: Bundle) -> _Record:
    return _fields(bundle) | {"cables": bundle.cables, "looms": list(map(_fields, bundle.looms))}


def _fabric(fabric: Fabric) -> _Record:
    record = _fields(fabric) | {"subnet": fabric.subnet.settings()}
    del record["structure"]
    return record


def _device(device: Device) -> _Record:
    keys = ("name", "role", "fabric", "chassis", "rack", "u", "units", "face", "part")
    record: _Record = {key: getattr(device, key) for key in keys}
    record |= {"model": device.model.name, "title": device.model.title}
    if isinstance(device, Host):
        return record | {
            "group": device.group,
            "gpus": device.model.gpus,
            "power_w": device.model.power_w,
            "slot": device.slot,
        }
    if isinstance(device, Switch):
        own = ("index", "block", "rail", "airflow", "split_mode", "address")
        barred: _Record = {
            key: [device.model.port_label(socket, device.letter) for socket in getattr(device, key)]
            for key in ("dead", "reserved")
        }
        return record | {key: getattr(device, key) for key in own} | barred
    return record


def _host_ports(plan: Plan) -> Iterator[_Record]:
    for host in plan.hosts.values():
        for use, ports in (("compute", host.model.compute), ("storage", host.model.storage)):
            for port in ports:
                yield {
                    "device": host.name,
                    "port": port.label,
                    "use": use,
                    "hca": port.hca,
                    "ib_port": port.ib_port,
                    "netdev": port.netdev,
                    "pci": port.pci,
                    "numa": port.numa,
                    "gpu": port.gpu,
                }


def _link(link: Link) -> _Record:
    budget = link.budget
    return {
        "fabric": link.fabric,
        "tier": link.tier,
        "rail": link.rail,
        "speed": link.speed.name,
        "gbps": link.speed.gbps,
        "medium": link.medium,
        "a": _port(link.a),
        "b": _port(link.b),
        "run_m": link.run_m,
        "cables": link.cables,
        "positions": [{"panel": place.panel, "number": place.number} for place in link.positions],
        "budget": budget
        and {
            "length_m": budget.length_m,
            "reach_m": budget.reach_m,
            "loss_db": budget.loss_db,
            "loss_budget_db": budget.loss_budget_db,
            "grade": budget.grade,
        },
    }


def _port(port: Port) -> _Record:
    return {
        "device": port.device,
        "port": port.label,
        "cage": port.cage,
        "ib_port": port.ib_port,
        "hca": port.hca,
        "module": port.module,
    }


def _cable(cable: Cable) -> _Record:
    return {
        "id": cable.id,
        "kind": cable.kind,
        "fabric": cable.fabric,
        "tier": cable.tier,
        "medium": cable.medium,
        "part": cable.part,
        "length_m": cable.length_m,
        "run_m": cable.run.length_m,
        "run_assumed": cable.run.assumed,
        "bundle": cable.bundle,
        "legs": [{"number": leg.number, "a": _end(leg.a), "b": _end(leg.b)} for leg in cable.legs],
        "head": cable.head and _end(cable.head),
        "spare_legs": cable.spare_legs,
    }


def _end(end: End) -> _Record:
    return {"device": end.device, "ports": end.ports}
