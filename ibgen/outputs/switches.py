"""A configuration for each switch, in the language of its operating system. A chassis has one CLI."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cache, partial
from typing import NamedTuple

from ibgen.analysis.embedded import embedded_managers
from ibgen.model.devices import Switch
from ibgen.model.hardware import UNKNOWN, Socket
from ibgen.model.plan import Plan
from ibgen.model.subnet import guid_text
from ibgen.model.wiring import Link, Port
from ibgen.outputs.opensm.setup import setups
from ibgen.reading.hostrange import fold
from ibgen.rendering.files import File
from ibgen.rendering.templates import render_template

_SUFFIXES = {"mlnx-os": "cfg", "nvos": "sh", "unmanaged": "sh"}
#: MLNX-OS keeps this many bytes of a port's description.
_DESCRIPTION_BYTES = 40
_NVOS_HOSTNAME = re.compile(r"[A-Za-z0-9]([A-Za-z0-9.-]{0,61}[A-Za-z0-9])?")
_SM_PRIORITIES = (15, 14)


class _Described(NamedTuple):
    name: str
    description: str
    #: The generation that the port must be told to run, where its peer is older than the switch.
    mode: str = ""


class _Split(NamedTuple):
    name: str
    #: The port's number before the switch is split.
    number: int
    halves: tuple[str, ...]


class _Manager(NamedTuple):
    priority: int
    #: The engine for this fabric's shape.
    engine: str
    #: None unless all are known: a partial list overloads those that it names.
    roots: tuple[str, ...]
    #: The roots whose GUID is unknown, as a host range.
    missing: str


def files(plan: Plan) -> Iterator[File]:
    boxes = [[d for d in box if isinstance(d, Switch)] for box in plan.chassis.values()]
    boxes = [box for box in boxes if box]
    managers = cache(partial(_embedded_managers, plan))

    def render(template: str, box: Sequence[Switch]) -> str:
        manager = managers().get(box[0].chassis)
        return render_template(
            f"switches/{template}.j2", plan.templates, manager=manager, **_values(plan, box)
        )

    for box in boxes:
        system = box[0].model.system
        name = f"{box[0].chassis}.{_SUFFIXES[system]}"
        yield File(f"switches/{name}", partial(render, f"{system}.{_SUFFIXES[system]}", box))
        if any(switch.split_mode for switch in box):
            yield File(
                f"switches/split-first/{name}", partial(render, f"{system}-split.{_SUFFIXES[system]}", box)
            )
    if boxes:
        yield File("switches/README.md", lambda: _readme(plan, boxes, list(managers())))


def _values(plan: Plan, box: Sequence[Switch]) -> dict[str, object]:
    first = box[0]
    ports, splits = [], []
    for switch in box:
        described = _ports(plan, switch)
        sockets = sorted(described)
        ports += [described[socket] for socket in sockets]
        splits += _splits(switch, [socket for socket in sockets if socket.half])
    address = next((switch.address for switch in box if switch.address), "")
    return {
        "name": first.chassis,
        "hostname": _hostname(first),
        "switches": [(switch.letter, switch.name) for switch in box] if first.letter else [],
        "model": first.model.name,
        "fabric": first.fabric,
        "role": first.role,
        "rack": first.rack,
        "u": first.u,
        "guid": next(map(guid_text, plan.guids.of(first.name)), ""),
        "address": address,
        "gateway": plan.fabrics[first.fabric].gateway if address else "",
        "ports": ports,
        "split_mode": any(switch.split_mode for switch in box),
        "splits": splits,
        "split_command": first.model.split_command,
        "has_sm": first.model.embedded_sm_nodes > 0,
    }


def _hostname(switch: Switch) -> str:
    """Empty where the system would reject the name. Another spelling would not match the plan."""
    return (
        ""
        if switch.model.system == "nvos" and not _NVOS_HOSTNAME.fullmatch(switch.chassis)
        else switch.chassis
    )


def _ports(plan: Plan, switch: Switch) -> dict[Socket, _Described]:
    model = switch.model
    older = [speed.generation for speed in model.speeds[1:]]
    ports = {}
    for link in plan.links_at[switch.name]:
        for near, far, cable in ((link.a, link.b, 0), (link.b, link.a, -1)):
            if near.device == switch.name and near.socket:
                is_older = link.speed.generation in older and link.speed.name != UNKNOWN
                mode = link.speed.generation.lower() if is_older else ""
                name = _cli_name(switch, near.socket)
                ports[near.socket] = _Described(name, _description(link, far, cable), mode)
    split = {socket._replace(half=0) for socket in ports if socket.half}
    for word, sockets in (("DEAD", switch.dead), ("RESERVED", switch.reserved)):
        for socket in sockets:
            # A half has a name only on a port that its links split.
            if socket not in split and (not socket.half or socket._replace(half=0) in split):
                ports.setdefault(socket, _Described(_cli_name(switch, socket), word))
    return ports


def _cli_name(switch: Switch, socket: Socket) -> str:
    """NVOS names the halves of a split port `sw1p1s1` and `sw1p1s2`."""
    if switch.model.system == "nvos" and socket.half:
        return f"{switch.model.cli_name(socket._replace(half=0), switch.letter)}s{socket.half}"
    return switch.model.cli_name(socket, switch.letter)


def _description(link: Link, far: Port, cable: int) -> str:
    """The far port and the cable in this one. What does not fit is left out whole, never cut."""
    cable_id = link.cables[cable] if link.cables else ""
    whole = f"{far.device}:{far.label} {cable_id}"
    if len(whole) <= _DESCRIPTION_BYTES:
        return whole.strip()
    shorter = (str(far), f"{far.device} {cable_id}", far.device, f"cable {cable_id}")
    return next(text.strip() for text in shorter if len(text) <= _DESCRIPTION_BYTES)


def _splits(switch: Switch, halves: Sequence[Socket]) -> list[_Split]:
    model, letter = switch.model, switch.letter
    return [
        _Split(
            model.cli_name(whole, letter),
            model.ib_port(whole, split_mode=False),
            tuple(_cli_name(switch, whole._replace(half=half)) for half in (1, 2)),
        )
        for whole in dict.fromkeys(socket._replace(half=0) for socket in halves)
    ]


def _embedded_managers(plan: Plan) -> dict[str, _Manager]:
    """By chassis."""
    managers = {}
    for fabric in plan.fabrics.values():
        if not fabric.subnet.embedded:
            continue
        routing = setups(plan, fabric)[0].routing
        known = routing.roots if routing.has_roots else ()
        roots = tuple(guid_text(guid) for root in known for guid in plan.guids.of(root.name))
        missing = fold(switch.name for switch in routing.missing_roots)
        chosen = dict.fromkeys(plan.switches[name].chassis for name in embedded_managers(plan, fabric.name))
        for chassis, priority in zip(chosen, _SM_PRIORITIES, strict=False):
            managers[chassis] = _Manager(priority, routing.final_engines[0], roots, missing)
    return managers


def _readme(plan: Plan, boxes: Sequence[Sequence[Switch]], managers: Sequence[str]) -> str:
    firsts = [box[0] for box in boxes]
    return render_template(
        "switches/README.md.j2",
        plan.templates,
        name=plan.name,
        systems=Counter(switch.model.system for switch in firsts),
        split=[box[0].chassis for box in boxes if any(switch.split_mode for switch in box)],
        managers=managers,
        unnamed=[switch.chassis for switch in firsts if not _hostname(switch)],
        unaddressed=sum(box[0].model.managed and not any(switch.address for switch in box) for box in boxes),
    )
