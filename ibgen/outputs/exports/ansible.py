"""Ansible inventories: one of the hosts, and one of the switches, so that `hosts: all` never reaches both."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from operator import getitem

import orjson

from ibgen.model.devices import Switch
from ibgen.model.grouping import grouped
from ibgen.model.lookup import Lookup
from ibgen.model.plan import Plan
from ibgen.model.subnet import guid_text, pkey_text
from ibgen.outputs.hosts import AddressRow, address_rows
from ibgen.outputs.rails import RailRow, cabled_ports, rail_rows
from ibgen.rendering.templates import template_pieces

_Scalar = str | int | None
#: A device's name, and then a value for each key.
_Row = Sequence[_Scalar]
_HOST_PORT_KEYS = (
    "port",
    "use",
    "fabric",
    "hca",
    "ib_port",
    "netdev",
    "pci",
    "guid",
    "speed",
    "peer",
    "peer_port",
)
_SWITCH_PORT_KEYS = ("port", "ib_port", "speed", "cable", "peer", "peer_port")
_PARTITION_KEYS = ("fabric", "name", "pkey", "membership", "index0")


def inventory(plan: Plan) -> Iterator[str]:
    rails = _by_owner(RailRow._fields[1:], rail_rows(plan))
    ports = _by_owner(_HOST_PORT_KEYS, _host_ports(plan))
    addresses = _by_owner(AddressRow._fields[1:], address_rows(plan))
    partitions = _by_owner(_PARTITION_KEYS, _memberships(plan))
    groups: dict[str, list[tuple[str, str, int, str, list[str]]]] = defaultdict(list)
    lists = {}
    for name, host in plan.hosts.items():
        groups[_group(host.group)].append((name, host.rack, host.u, host.role, rails.get(name, [])))
        lists[name] = (
            ("ibgen_ports", ports.get(name, [])),
            ("ibgen_addresses", addresses.get(name, [])),
            ("ibgen_partitions", partitions.get(name, [])),
        )
    return template_pieces(
        "exports/inventory.yaml.j2", plan.templates, name=plan.name, groups=groups, lists=lists
    )


def switches(plan: Plan) -> Iterator[str]:
    """A chassis is one Ansible host, since it has one address and one command line."""
    groups = defaultdict(list)
    ports_of = _by_owner(_SWITCH_PORT_KEYS, _switch_ports(plan))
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
            ports = [port for switch in box for port in ports_of.get(switch.name, ())]
            texts = [(key, _scalar(value)) for key, value in variables.items()]
            groups[_group(f"{first.fabric}_{first.role}")].append((name, texts, guids, ports))
    return template_pieces("exports/switches.yaml.j2", plan.templates, name=plan.name, groups=groups)


def _host_ports(plan: Plan) -> Iterator[_Row]:
    for name, host in plan.hosts.items():
        storage = {port.label for port in host.model.storage}
        for port, link, far in cabled_ports(plan, host):
            use = "storage" if port.label in storage else "compute"
            guids = plan.guids.of(name, port.label)
            adapter = (port.hca, port.ib_port, port.netdev, port.pci, guid_text(guids[0]) if guids else "")
            yield name, port.label, use, link.fabric, *adapter, link.speed.name, far.device, far.label


def _switch_ports(plan: Plan) -> Iterator[_Row]:
    for link in plan.links:
        cables = link.cables or ("",)
        for near, far, cable in ((link.a, link.b, cables[0]), (link.b, link.a, cables[-1])):
            if near.socket:
                yield near.device, near.label, near.ib_port, link.speed.name, cable, far.device, far.label


def _memberships(plan: Plan) -> Iterator[_Row]:
    for name, fabric in plan.fabrics.items():
        for tenant in fabric.subnet.partitions:
            limited = set(tenant.limited)
            for host in tenant.members:
                membership = "limited" if host in limited else "full"
                yield host, name, tenant.name, pkey_text(tenant.pkey), membership, host in tenant.first_for


def _group(name: str) -> str:
    """A group's name must be a valid variable name."""
    return "ibgen_" + re.sub(r"\W", "_", name)


def _by_owner(keys: Sequence[str], rows: Iterable[_Row]) -> dict[_Scalar, list[str]]:
    """Each device's rows, as the insides of YAML mappings."""
    entries = [Lookup(partial(_entry, key)) for key in keys]
    return grouped((row[0], ", ".join(map(getitem, entries, row[1:]))) for row in rows)


def _entry(key: str, value: _Scalar) -> str:
    return f"{key}: {_scalar(value)}"


def _scalar(value: _Scalar) -> str:
    """Quoted, since YAML reads `18:00.0` as a number. `!unsafe` stops Ansible running it as a template."""
    text = orjson.dumps(value if value != "" else None).decode()
    return f"!unsafe {text}" if "{" in text else text
