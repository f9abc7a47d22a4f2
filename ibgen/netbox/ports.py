"""Find the plan's ports among those that NetBox has, under whatever names the site gave them."""

import json
import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field

from ibgen.diagnostics import Problems, quoted, refusal, suggest, suggest_later
from ibgen.model.devices import Host, Switch
from ibgen.model.grouping import grouped
from ibgen.model.hardware import HostPort, Socket
from ibgen.model.plan import Plan
from ibgen.model.words import counted, listed, natural
from ibgen.netbox.records import Record
from ibgen.netbox.site import PORT_KINDS, NetBoxSite, made_by_ibgen
from ibgen.outputs.exports.netbox.wiring import INTERFACE, REAR, PortObject, Termination, Wiring

#: What sites put before a switch port's name in its command line. None stands for the plan's own label.
_PREFIXES = (None, "IB", "IB ", "")
_LIKE_INFINIBAND = re.compile(r"ib|mlx|[oq]sfp|sw[a-z]?[0-9]|[0-9]", re.IGNORECASE)
_REAR_NAME = re.compile(r"R([0-9]{1,4})(?:-R([0-9]{1,4}))?")


@dataclass
class Ports:
    #: The name that each port has in NetBox, or is to get.
    names: dict[Termination, str] = field(default_factory=dict)
    found: dict[Termination, Record] = field(default_factory=dict)
    #: Ports that others take the place of: one that is split now, or the rear ports under a new trunk.
    replaced: list[Record] = field(default_factory=list)
    #: For each half of a split port that NetBox holds as one, that port.
    wholes: dict[Termination, Record] = field(default_factory=dict)


def match_ports(plan: Plan, wiring: Wiring, site: NetBoxSite, devices: Mapping[str, Record]) -> Ports:
    problems = Problems()
    ports = Ports()
    _check_owners(plan, problems)
    cabled = {end for cable in wiring.cables for end in cable.a + cable.b}
    refused = set()
    for chassis, wanted in grouped((port.end.device, port) for port in wiring.ports).items():
        with problems.collect():
            device = devices.get(chassis)
            held = site.ports_of.get(device, []) if device else []
            written = _written_names(plan, wanted)
            strays = _match(ports, wanted, held, written, device is None or made_by_ibgen(device))
            unfound = [p.end for p in wanted if p.end not in ports.found and p.end not in written]
            lacking = [end.name for end in unfound if end in cabled and end not in ports.wholes]
            owner = wanted[0].owner
            key = owner.group if isinstance(owner, Host) else owner.model.name
            if chassis in plan.exports.netbox.ports:
                key = chassis
            if strays and lacking and key not in refused:
                refused.add(key)
                names = sorted((port["name"] for port in strays), key=natural)
                labels = [end.name for end in unfound] if len(unfound) == len(names) else lacking
                given = {end.name: name for end, name in written.items()}
                example = _as_range(wanted, names, ports, cabled) or json.dumps(
                    given | dict(zip(labels, names, strict=False)), ensure_ascii=False
                )
                raise refusal(
                    strays[0].where,
                    f"cannot tell which of {chassis}'s ports {listed(map(quoted, names), 3)} is {lacking[0]}",
                    f"Give NetBox's names under `exports.netbox.ports`, as in `{{{key}: {example}}}`. "
                    "Check that order first: a host's compute ports come by rail, then its storage ports.",
                )
    problems.raise_any()
    return ports


def _as_range(
    wanted: Sequence[PortObject], strays: Sequence[str], ports: Ports, cabled: Collection[Termination]
) -> str:
    """A range for all of a host's cabled ports, if NetBox's names for them differ only in a number."""
    if not isinstance(wanted[0].owner, Host):
        return ""
    names = [*strays, *(ports.names[port.end] for port in wanted if port.end in ports.found)]
    stem = names[0].rstrip("0123456789")
    numbers = [name.removeprefix(stem) for name in names]
    if not re.fullmatch(r"[A-Za-z][\w-]*", stem) or not all(
        re.fullmatch("0|[1-9][0-9]?", n) for n in numbers
    ):
        return ""
    first = min(1, *map(int, numbers))
    last = first + max(index for index, port in enumerate(wanted) if port.end in cabled)
    return f'"{stem}[{first}-{last}]"' if last > first and last >= min(map(int, numbers)) else ""


def _match(
    ports: Ports,
    wanted: Sequence[PortObject],
    held: Sequence[Record],
    written: Mapping[Termination, str],
    ours: bool,
) -> list[Record]:
    """Match one device's ports, and return those of NetBox that are left and could be InfiniBand ports."""
    left = {(port.kind, port["name"].lower()): port for port in held}
    prefix = None
    if not ours:
        prefix = max(
            _PREFIXES, key=lambda p: sum(("interfaces", _spelled(w, p).lower()) in left for w in wanted)
        )
    labeled = {port["label"].lower(): port["name"] for port in held if port.kind == "interfaces"}
    for port in sorted(wanted, key=lambda port: port.end not in written):
        name = ports.names[port.end] = written.get(port.end) or _spelled(port, prefix)
        spellings = [name]
        if isinstance(port.source, HostPort) and port.end not in written:
            hca = port.source.hca if port.source.ib_port == 1 else ""
            spellings += [labeled.get(name.lower(), ""), hca, port.source.netdev]
        kind = PORT_KINDS[port.end.kind]
        if key := next(((kind, s.lower()) for s in spellings if (kind, s.lower()) in left), None):
            ports.found[port.end] = left.pop(key)
            ports.names[port.end] = ports.found[port.end]["name"]
    for port in wanted:
        whole = left.get(("interfaces", _spelled(port, prefix).lower().rpartition("/")[0]))
        if whole and port.end not in ports.found and isinstance(port.source, Socket) and port.source.half:
            ports.wholes[port.end] = whole
    for port in wanted:
        if port.end not in ports.found:
            ports.replaced += [left.pop(key) for key in list(_replaced_by(port, prefix, left))]
    return [port for port in left.values() if _may_be_meant(port, wanted[0], ours)]


def _spelled(port: PortObject, prefix: str | None) -> str:
    if prefix is not None and isinstance(port.owner, Switch) and isinstance(port.source, Socket):
        model = port.owner.model
        if port.source != model.management_socket:
            return prefix + model.cli_name(port.source, port.owner.letter)
    return port.end.name


def _replaced_by(
    port: PortObject, prefix: str | None, left: Mapping[tuple[str, str], Record]
) -> Iterator[tuple[str, str]]:
    if isinstance(port.source, Socket):
        name = _spelled(port, prefix).lower()
        others = [name.rpartition("/")[0]] if port.source.half else [f"{name}/1", f"{name}/2"]
        yield from (key for other in others if (key := ("interfaces", other)) in left)
    elif port.end.kind == REAR:
        own = _positions(port.end.name)
        yield from (
            k for k, rear in left.items() if rear.kind == "rear-ports" and own & _positions(rear["name"])
        )


def _positions(rear: str) -> set[int]:
    match = _REAR_NAME.fullmatch(rear)
    return set(range(int(match[1]), int(match[2] or match[1]) + 1)) if match else set()


def _may_be_meant(port: Record, wanted: PortObject, ours: bool) -> bool:
    if wanted.end.kind != INTERFACE:
        return not ours and port.kind != "interfaces" and not re.fullmatch(r"[FR][0-9]+", port["name"])
    if port.kind != "interfaces" or port["type"].lower() == "virtual":
        return False
    return not ours and (
        slug_of(port["type"]).startswith("infiniband") or bool(_LIKE_INFINIBAND.match(port["name"]))
    )


def slug_of(interface_type: str) -> str:
    """A CSV export shows `infiniband-ndr-4x` as `NDR 4X (400 Gbps)`."""
    match = re.fullmatch(r"(\wDR(?:10)?(?: [0-9]+X)?) \(.*", interface_type)
    return f"infiniband-{match[1].replace(' ', '-')}".lower() if match else interface_type.lower()


def _written_names(plan: Plan, wanted: Sequence[PortObject]) -> dict[Termination, str]:
    """The inventory's names for a chassis's ports. Its own entry wins over its group's and model's."""
    owner, given = wanted[0].owner, plan.exports.netbox.ports
    keys = (owner.chassis, owner.group if isinstance(owner, Host) else "", owner.model.name)
    aliases = next((given[key] for key in keys if key in given), None)
    if aliases is None:
        return {}
    if aliases.in_order and not isinstance(owner, Host):
        raise refusal(
            aliases.where, f"{owner.chassis} is not a host", "Give its ports by label, as a mapping."
        )
    if len(aliases.in_order) > len(wanted):
        message = (
            f"{owner.chassis} has {counted(len(wanted), 'port')}, and this lists {len(aliases.in_order)}"
        )
        raise refusal(aliases.where, message, "List the compute ports in rail order, then the storage ports.")
    names = {port.end: name for port, name in zip(wanted, aliases.in_order, strict=False)}
    by_label = {port.end.name.lower(): port.end for port in wanted}
    for label, alias in aliases.by_label.items():
        if label.lower() in by_label:
            names[by_label[label.lower()]] = alias.name
        elif isinstance(owner, Host):
            labels = [port.end.name for port in wanted]
            raise refusal(
                alias.where, f"a {owner.model.title} has no port {quoted(label)}", suggest(label, labels)
            )
    if isinstance(owner, Host | Switch) and len({name.lower() for name in names.values()}) < len(names):
        raise refusal(aliases.where, "two ports have the same name here", "Give each its own.")
    return names


def _check_owners(plan: Plan, problems: Problems) -> None:
    groups = (host.group for host in plan.hosts.values())
    known = dict.fromkeys(
        [*groups, *(d.model.name for d in plan.devices.values()), *plan.chassis, *plan.spots]
    )
    for key, aliases in plan.exports.netbox.ports.items():
        if key not in known:
            message = f"the plan has no node group, model or device {quoted(key)}"
            problems.add(aliases.where, message, suggest_later(key, known))
