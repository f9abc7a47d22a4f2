"""The files of one manager's folder."""

import textwrap
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from typing import NamedTuple

from ibgen.model.devices import Switch
from ibgen.model.subnet import (
    DEFAULT_PKEY,
    LANE_ENGINES,
    MTU_CODES,
    RATE_CODES,
    Ipoib,
    Partition,
    guid_text,
    pkey_text,
)
from ibgen.model.wiring import Port
from ibgen.model.words import counted
from ibgen.outputs.opensm.conf import FILES, sections, uses_qos
from ibgen.outputs.opensm.routing import has_guids
from ibgen.outputs.opensm.setup import Setup
from ibgen.outputs.opensm.ufm import ufm_steps
from ibgen.reading.hostrange import fold
from ibgen.rendering.files import File, json_text
from ibgen.rendering.templates import render_template


class _Entry(NamedTuple):
    guid: str
    name: str


class _Rule(NamedTuple):
    """One rule of partitions.conf. OpenSM merges rules that have the same key."""

    notes: list[str]
    name: str
    pkey: str
    flags: list[str]
    #: A GUID or keyword, `full` or `limited`, and a comment.
    members: list[tuple[str, str, str]]


class _Wait(NamedTuple):
    """Something that the folder lacks, what happens meanwhile, and whose GUIDs it needs."""

    what: str
    meanwhile: str
    needs: str


def folder_files(setup: Setup) -> list[File]:
    """Paths are relative to the folder."""
    routing = setup.routing
    knows_a_switch = any(setup.plan.guids.planes(switch.name) for switch in setup.island.switches)
    named = knows_a_switch or any(_host_names(setup))
    makers: dict[str, tuple[bool, Callable[[Setup], str]]] = {
        "root_guid_file": (routing.has_roots, _roots),
        "cn_guid_file": (routing.has_compute_nodes, partial(_node_ports, "the compute ports, for ftree")),
        "guid_routing_order_file": (routing.has_order, partial(_node_ports, "the order of routing")),
        "partition_config_file": (True, _partitions),
        "qos_policy_file": (uses_qos(setup), _qos_policy),
        "node_name_map_name": (named, _name_map),
    }
    present = [key for key, (wanted, _) in makers.items() if wanted]
    if setup.runs_ufm:
        requests = ufm_steps(setup, present).requests if setup.fabric.subnet.partitions else []
        running = [File(request.file, partial(json_text, request.body)) for request in requests]
    else:
        running = [
            File("manage.sh", partial(_script, setup, present)),
            File(_unit_name(setup), partial(_unit, setup)),
        ]
    return [
        *running,
        File("README.md", partial(_readme, setup, present)),
        File("opensm.conf", lambda: _render("opensm.conf", setup, sections=sections(setup, present))),
        *(File(FILES[key], partial(makers[key][1], setup)) for key in present),
    ]


def _render(name: str, setup: Setup, **values: object) -> str:
    return render_template(f"opensm/{name}.j2", setup.plan.templates, setup=setup, **values)


def _switch_entries(setup: Setup, switches: Iterable[Switch]) -> list[_Entry]:
    names: dict[int, str] = {}
    for switch in switches:
        for plane, guid in setup.plan.guids.planes(switch.name).items():
            names.setdefault(guid, f"{switch.name}/U{plane}" if plane else switch.name)
    return [_Entry(guid_text(guid), name) for guid, name in names.items()]


def _port_entries(setup: Setup, ports: Iterable[Port]) -> Iterator[_Entry]:
    for port in ports:
        for guid in setup.guids(port):
            yield _Entry(guid_text(guid), f"{port.device} {port.adapter}")


def _ports_of(setup: Setup, hosts: Iterable[str]) -> list[Port]:
    return [port for host in hosts for port in setup.ports.get(host, ())]


def _roots(setup: Setup) -> str:
    entries = _switch_entries(setup, setup.routing.roots)
    return _render("guid-list", setup, purpose="the root switches", entries=entries)


def _node_ports(purpose: str, setup: Setup) -> str:
    return _render("guid-list", setup, purpose=purpose, entries=_port_entries(setup, setup.routing.ports))


def _host_names(setup: Setup) -> Iterator[_Entry]:
    """The map goes by node GUID, which is the port's own only on an adapter function with one port."""
    if not setup.plan.guids:
        return
    for ports in setup.ports.values():
        counts = Counter(port.hca for port in ports)
        single = (port for port in ports if port.ib_port == 1 and (counts[port.hca] == 1 or not port.hca))
        yield from _port_entries(setup, single)


def _name_map(setup: Setup) -> str:
    switches = _switch_entries(setup, setup.island.switches)
    return _render("node-name-map", setup, switches=switches, hosts=list(_host_names(setup)))


def _members(setup: Setup, hosts: Iterable[str], kind: str) -> list[tuple[str, str, str]]:
    return [(entry.guid, kind, entry.name) for entry in _port_entries(setup, _ports_of(setup, hosts))]


def _ipoib_flags(ipoib: Ipoib | None) -> list[str]:
    if not ipoib:
        return []
    return ["ipoib", f"mtu={MTU_CODES[ipoib.mtu_bytes]}", f"rate={RATE_CODES[ipoib.rate_gbps]}"]


def _partitions(setup: Setup) -> str:
    subnet = setup.fabric.subnet
    members = [("ALL", "full", "")]
    notes = ["Every port reaches every other."]
    if subnet.partitions:
        members = [("ALL", "limited", ""), ("ALL_SWITCHES", "full", ""), ("SELF", "full", "")]
        members += _members(setup, setup.managers, "full")
        notes = ["For management only: hosts reach the managers here, but not each other."]
    if subnet.ipoib:
        notes.append(f"IPoIB: {subnet.ipoib}.")
    rules = [_Rule(notes, "Default", pkey_text(DEFAULT_PKEY), _ipoib_flags(subnet.ipoib), members)]
    for partition in subnet.partitions:
        rules += _tenant_rules(setup, partition)
    return _render("partitions.conf", setup, rules=rules)


def _tenant_rules(setup: Setup, partition: Partition) -> list[_Rule]:
    sl_flags = [f"sl={level.sl}" for level in setup.fabric.subnet.qos if partition.name in level.partitions]
    flags = [*_ipoib_flags(partition.ipoib), *sl_flags]
    notes = [f"IPoIB: {partition.ipoib}."] if partition.ipoib else []
    if missing := _missing(setup, partition.members):
        notes.append(f"Left out for want of a GUID: {counted(len(missing), 'port')}. README.md names them.")
    first = _members(setup, (name for name in partition.nodes if name in partition.first_for), "full")
    later = [name for name in (*partition.nodes, *partition.shared) if name not in partition.first_for]
    others = _members(setup, later, "full") + _members(setup, partition.limited, "limited")
    rule = _Rule(notes, partition.name, pkey_text(partition.pkey), flags, others)
    if not first:
        return [rule]
    # indx0 holds for a whole rule, so the members that keep their own index 0 need a second one.
    rules = [rule._replace(flags=["indx0", *flags], members=first)]
    if others:
        note = "The same partition, for members that do not hold it at index 0."
        rules.append(rule._replace(notes=[note], flags=sl_flags))
    return rules


def _qos_policy(setup: Setup) -> str:
    subnet = setup.fabric.subnet
    groups = {level.name: list(_port_entries(setup, _ports_of(setup, level.nodes))) for level in subnet.qos}
    # OpenSM drops a partition that has no member, and then rejects a rule that names it.
    pkeys = {
        partition.name: pkey_text(partition.pkey)
        for partition in subnet.partitions
        if any(map(setup.guids, _ports_of(setup, partition.members)))
    }
    return _render(
        "qos-policy.conf",
        setup,
        classes=subnet.qos,
        groups={name: entries for name, entries in groups.items() if entries},
        pkeys=[
            (level.name, pkeys[name]) for level in subnet.qos for name in level.partitions if name in pkeys
        ],
    )


def _missing(setup: Setup, hosts: Iterable[str]) -> list[Port]:
    return [port for port in _ports_of(setup, hosts) if not setup.guids(port)]


def _port_list(setup: Setup, ports: Sequence[Port]) -> str:
    """Whole hosts as one range, then single ports."""
    counts = Counter(port.device for port in ports)
    whole = [host for host, own in setup.ports.items() if counts[host] == len(own)]
    single = [str(port) for port in ports if counts[port.device] < len(setup.ports[port.device])]
    return ", ".join(f"`{text}`" for text in filter(None, (fold(whole), *single)))


def _waits(setup: Setup) -> Iterator[_Wait]:
    routing, subnet = setup.routing, setup.fabric.subnet
    if setup.port and not setup.guid and not setup.runs_ufm:
        meanwhile = "OpenSM takes the host's one port."
        if _must_bind(setup):
            meanwhile = "manage.sh adds it on the host."
        yield _Wait("The `guid` line", meanwhile, f"`{setup.port}`")
    if routing.missing_roots:
        meanwhile = "OpenSM guesses the roots, and a missing link can make it guess badly."
        if routing.engines[0] != routing.final_engines[0]:
            meanwhile = f"OpenSM routes with {routing.engines[0]} instead of {routing.final_engines[0]}."
        if subnet.qos and LANE_ENGINES.intersection(routing.engines):
            meanwhile += " That engine assigns the virtual lanes, so no traffic class has its own."
        yield _Wait("The root list", meanwhile, f"`{fold(switch.name for switch in routing.missing_roots)}`")
    if routing.missing_ports:
        ftree = any(engine.endswith("ftree") for engine in routing.final_engines)
        what = "The compute-node list with the routing order" if ftree else "The routing order"
        yield _Wait(what, "Routes can be less evenly spread.", _port_list(setup, routing.missing_ports))
    for partition in subnet.partitions:
        if missing := _missing(setup, partition.members):
            meanwhile = "These ports are not in it, and reach only the managers."
            yield _Wait(f"The partition `{partition.name}`", meanwhile, _port_list(setup, missing))
    if subnet.partitions and (missing := _missing(setup, setup.managers)):
        meanwhile = "Only the port of the running master reaches every host."
        yield _Wait("The managers' full membership", meanwhile, _port_list(setup, missing))
    for level in subnet.qos:
        if missing := _missing(setup, level.nodes):
            meanwhile = f"Paths to these ports do not get SL {level.sl}."
            yield _Wait(f"The traffic class `{level.name}`", meanwhile, _port_list(setup, missing))
    if unnamed := [switch.name for switch in setup.island.switches if not has_guids(setup.plan, switch)]:
        yield _Wait("The node name map", "Tools show the switches' own names.", f"`{fold(unnamed)}`")


def _must_bind(setup: Setup) -> bool:
    """opensm.conf names no port, and the host's first one may belong to another fabric."""
    if not setup.port or setup.guid:
        return False
    return len(setup.plan.hosts[setup.port.device].model.all_ports) > 1


def _unit_name(setup: Setup) -> str:
    return f"opensm-{setup.fabric.name}.service"


def _unit(setup: Setup) -> str:
    """Several OpenSMs on one host each need a cache and a dump directory of their own."""
    return _render(
        "opensm.service", setup, cache=f"opensm/{setup.fabric.name}" if setup.shares_host else "opensm"
    )


def _script(setup: Setup, present: Sequence[str]) -> str:
    return _render(
        "manage.sh",
        setup,
        unit=_unit_name(setup),
        files=[FILES[key] for key in present],
        peers=[f"{peer.folder}:{peer.directory}" for peer in setup.peers],
        guid=guid_text(setup.guid or 0),
        must_bind=_must_bind(setup),
    )


def _readme(setup: Setup, present: Sequence[str]) -> str:
    wrap = partial(
        textwrap.fill, width=110, subsequent_indent="  ", break_long_words=False, break_on_hyphens=False
    )
    waits = [wrap(f"- **{wait.what}** needs {wait.needs}. {wait.meanwhile}") for wait in _waits(setup)]
    in_tenants = {name for partition in setup.fabric.subnet.partitions for name in partition.members}
    outside = [name for name in setup.fabric.nodes if name not in in_tenants]
    return _render(
        "README.md",
        setup,
        files=[FILES[key] for key in present],
        unit=_unit_name(setup),
        ufm=ufm_steps(setup, present) if setup.runs_ufm else None,
        waits=waits,
        must_bind=_must_bind(setup),
        outside=fold(outside) if in_tenants else "",
        unreached=fold(setup.unreached),
    )
