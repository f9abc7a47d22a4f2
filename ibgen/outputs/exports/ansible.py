"""Ansible inventories: one of the hosts, and one of the switches, so that `hosts: all` never reaches both."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from functools import lru_cache

import orjson

from ibgen.model.devices import Host, Switch
from ibgen.model.grouping import grouped
from ibgen.model.plan import Plan
from ibgen.model.subnet import guid_text, pkey_text
from ibgen.outputs.hosts import address_rows
from ibgen.outputs.rails import cabled_ports, rail_rows
from ibgen.rendering.templates import template_pieces

_Scalar = str | int | None
_Row = Mapping[str, _Scalar]


def inventory(plan: Plan) -> Iterator[str]:
    rails = grouped((row.node, _flow(row._asdict(), "node")) for row in rail_rows(plan))
    addresses = grouped((row.host, _flow(row._asdict(), "host")) for row in address_rows(plan))
    partitions = grouped((host, _flow(row)) for host, row in _memberships(plan))
    groups: dict[str, list[tuple[str, str, int, str, list[str]]]] = defaultdict(list)
    lists = {}
    for name, host in plan.hosts.items():
        groups[_group(host.group)].append((name, host.rack, host.u, host.role, rails.get(name, [])))
        lists[name] = (
            ("ibgen_ports", list(map(_flow, _ports(plan, host)))),
            ("ibgen_addresses", addresses.get(name, [])),
            ("ibgen_partitions", partitions.get(name, [])),
        )
    return template_pieces(
        "exports/inventory.yaml.j2", plan.templates, name=plan.name, groups=groups, lists=lists
    )


def switches(plan: Plan) -> Iterator[str]:
    """A chassis is one Ansible host, since it has one address and one command line."""
    groups = defaultdict(list)
    for name, held in plan.chassis.items():
        if box := [device for device in held if isinstance(device, Switch)]:
            first = box[0]
            address = next((switch.address for switch in box if switch.address), "")
            variables: dict[str, _Scalar] = {"ansible_host": address.partition("/")[0]} if address else {}
            variables |= {
                "ibgen_role": first.role,
                "ibgen_fabric": first.fabric,
                "ibgen_model": first.model.name,
                "ibgen_system": first.model.system,
                "ibgen_rack": first.rack,
                "ibgen_u": first.u,
                "ibgen_address": address,
            }
            guids = [_scalar(guid_text(guid)) for switch in box for guid in plan.guids.of(switch.name)]
            ports = [_flow(row) for switch in box for row in _switch_ports(plan, switch)]
            texts = [(key, _scalar(value)) for key, value in variables.items()]
            groups[_group(f"{first.fabric}_{first.role}")].append((name, texts, guids, ports))
    return template_pieces("exports/switches.yaml.j2", plan.templates, name=plan.name, groups=groups)


def _ports(plan: Plan, host: Host) -> Iterator[_Row]:
    storage = {port.label for port in host.model.storage}
    for port, link, far in cabled_ports(plan, host):
        yield {
            "port": port.label,
            "use": "storage" if port.label in storage else "compute",
            "fabric": link.fabric,
            "hca": port.hca,
            "ib_port": port.ib_port,
            "netdev": port.netdev,
            "pci": port.pci,
            "guid": next(map(guid_text, plan.guids.of(host.name, port.label)), ""),
            "speed": link.speed.name,
            "peer": far.device,
            "peer_port": far.label,
        }


def _switch_ports(plan: Plan, switch: Switch) -> Iterator[_Row]:
    for link in plan.links_at[switch.name]:
        for near, far, cables in ((link.a, link.b, link.cables[:1]), (link.b, link.a, link.cables[-1:])):
            if near.device == switch.name:
                yield {
                    "port": near.label,
                    "ib_port": near.ib_port,
                    "speed": link.speed.name,
                    "cable": "".join(cables),
                    "peer": far.device,
                    "peer_port": far.label,
                }


def _memberships(plan: Plan) -> Iterator[tuple[str, _Row]]:
    for name, fabric in plan.fabrics.items():
        for tenant in fabric.subnet.partitions:
            limited = set(tenant.limited)
            for host in tenant.members:
                row: _Row = {
                    "fabric": name,
                    "name": tenant.name,
                    "pkey": pkey_text(tenant.pkey),
                    "membership": "limited" if host in limited else "full",
                    "index0": host in tenant.first_for,
                }
                yield host, row


def _group(name: str) -> str:
    """A group's name must be a valid variable name."""
    return "ibgen_" + re.sub(r"\W", "_", name)


def _flow(row: _Row, without: str = "") -> str:
    return ", ".join([_entry(key, value) for key, value in row.items() if key != without])


@lru_cache(maxsize=4096, typed=True)
def _entry(key: str, value: _Scalar) -> str:
    return f"{key}: {_scalar(value)}"


def _scalar(value: _Scalar) -> str:
    """Quoted, since YAML reads `18:00.0` as a number. `!unsafe` stops Ansible running it as a template."""
    text = orjson.dumps(value if value != "" else None).decode()
    return f"!unsafe {text}" if "{" in text else text
