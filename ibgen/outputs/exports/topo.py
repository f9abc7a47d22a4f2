"""A fabric as an ibdm topology file, with the system definitions that ibutils needs to read it."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from functools import partial

from ibgen.model.devices import Switch
from ibgen.model.grouping import grouped
from ibgen.model.plan import Plan
from ibgen.model.wiring import Port
from ibgen.model.words import natural
from ibgen.outputs.exports.ufm import chip, host_ends, shares_chassis
from ibgen.rendering.files import File
from ibgen.rendering.templates import render_template

#: The ports in use on each adapter or switch chip, by its name.
_Adapters = dict[str, set[int]]


def files(plan: Plan, fabric: str) -> Iterator[File]:
    folder = f"exports/ufm/{fabric}"
    types: dict[str, str] = {}
    switch_chips: dict[str, _Adapters] = defaultdict(lambda: defaultdict(set))
    for switch in plan.switches_in[fabric]:
        types[switch.name] = kind = _switch_type(switch)
        names = [f"U{n}" for n in range(1, len(switch.model.letters) + 1)] if shares_chassis(switch) else [""]
        for name in names:
            switch_chips[kind][name].update(range(1, switch.ib_ports + 1))
    ends_of = grouped((end.device, end) for end in host_ends(plan, fabric))
    adapters: dict[str, _Adapters] = defaultdict(lambda: defaultdict(set))
    for host, ends in ends_of.items():
        types[host] = kind = _host_type({end.adapter for end in ends})
        for end in ends:
            adapters[kind][end.adapter].add(end.ib_port)
    yield File(f"{folder}/fabric.topo", partial(_topo, plan, fabric, types))
    for kind, chips in switch_chips.items():
        yield File(f"{folder}/ibnl/{kind}.ibnl", partial(_ibnl, plan, kind, "SW", chips))
    for kind, cards in adapters.items():
        yield File(f"{folder}/ibnl/{kind}.ibnl", partial(_ibnl, plan, kind, "CA", cards))


def _switch_type(switch: Switch) -> str:
    """It is also a file's name."""
    return re.sub(r"[^A-Za-z0-9_]", "_", switch.model.system_type or switch.model.name).upper()


def _host_type(names: set[str]) -> str:
    """`HCA_n` is a host with n adapters, counted from `mlx5_0`."""
    numbers = [int(match[1]) + 1 for name in names if (match := re.fullmatch(r"mlx5_([0-9]{1,2})", name))]
    return f"HCA_{max(len(names), *numbers, 1)}"


def _topo(plan: Plan, fabric: str, types: Mapping[str, str]) -> str:
    """A system is a host or a chassis. Where a chassis has two switches, a port's name says which."""

    boxes_of = {
        name: (kind, plan.devices[name].chassis if name in plan.switches else name)
        for name, kind in types.items()
    }
    chips = {s.name: f"{chip(s)}/" if shares_chassis(s) else "" for s in plan.switches_in[fabric]}

    def port(end: Port) -> str:
        return f"{chips[end.device]}P{end.ib_port}" if end.socket else f"{end.adapter}/P{end.ib_port}"

    wires: dict[str, list[tuple[int, str, str, str, str]]] = {name: [] for name in types}
    for link in plan.links_in[fabric]:
        a, b = link.a, link.b
        a_port, b_port = port(a), port(b)
        # A host appears only as the far end.
        if a.socket:
            wires[a.device].append((a.ib_port, a_port, *boxes_of[b.device], b_port))
        if b.socket:
            wires[b.device].append((b.ib_port, b_port, *boxes_of[a.device], a_port))
    boxes = grouped((boxes_of[name], row) for name, rows in wires.items() for row in sorted(rows))
    systems = [(kind, name, rows) for (kind, name), rows in boxes.items()]
    return render_template("exports/fabric.topo.j2", plan.templates, systems=systems)


def _ibnl(plan: Plan, system: str, kind: str, chips: _Adapters) -> str:
    nodes = [(f"{name}/" if name else "", sorted(chips[name])) for name in sorted(chips, key=natural)]
    return render_template("exports/system.ibnl.j2", plan.templates, system=system, kind=kind, nodes=nodes)
