"""A fabric for UFM: the NDT file, the static topology, and the Cable Validation Tool's workbooks."""

import re
from collections.abc import Iterator, Mapping
from functools import partial

from ibgen.model.devices import Device, Switch
from ibgen.model.plan import Plan
from ibgen.model.subnet import guid_text
from ibgen.model.wiring import Port
from ibgen.model.words import natural
from ibgen.outputs.exports import cvt
from ibgen.rendering.files import Cell, File, csv_text
from ibgen.rendering.workbook import Column, Sheet, workbook_bytes

_NDT_COLUMNS = ("#StartDevice", "StartPort", "EndDevice", "EndPort", "LinkType")
_P2P_COLUMNS = ("Rack", "U", "Name", "HCA/Port", "Rack", "U", "Name", "Port")


def files(plan: Plan, fabric: str) -> Iterator[File]:
    folder = f"exports/ufm/{fabric}"
    yield File(f"{folder}/fabric.ndt", partial(_ndt, plan, fabric))
    yield File(f"{folder}/p2p.xlsx", partial(_p2p, plan, fabric))
    yield File(f"{folder}/hca-map.csv", partial(_hca_map, plan, fabric))
    yield File(f"{folder}/cvt.xlsx", partial(cvt.workbook, plan, fabric))
    # The subnet manager shuts out every link that this file lacks, so it is whole or absent.
    if (
        plan.guids
        and not (has_planes(plan, fabric) or has_assumed_numbers(plan, fabric))
        and not without_guid(plan, fabric)
    ):
        yield File(f"{folder}/topoconfig.conf", partial(_topoconfig, plan, fabric))


def host_ends(plan: Plan, fabric: str) -> list[Port]:
    return [end for link in plan.links_in[fabric] for end in (link.a, link.b) if end.socket is None]


def has_planes(plan: Plan, fabric: str) -> bool:
    return any(switch.model.planes > 1 for switch in plan.switches_in[fabric])


def has_halves(plan: Plan, fabric: str) -> bool:
    return any(map(shares_chassis, plan.switches_in[fabric]))


def shares_chassis(device: Device) -> bool:
    """Such a switch reports its chassis's host name, and no source confirms the numbers of its ports."""
    return isinstance(device, Switch) and len(device.model.letters) > 1


def is_number_assumed(plan: Plan, end: Port) -> bool:
    """No source confirms the number that the subnet manager sees for this port."""
    switch = plan.switches.get(end.device)
    return switch is not None and (shares_chassis(switch) or end.socket == switch.model.management_socket)


def has_assumed_numbers(plan: Plan, fabric: str) -> bool:
    return any(shares_chassis(switch) or switch.management_cabled for switch in plan.switches_in[fabric])


def chip(switch: Switch) -> str:
    """Which switch of its chassis, as its node description ends: `U1` or `U2`."""
    return f"U{switch.model.letters.index(switch.letter) + 1}"


def without_guid(plan: Plan, fabric: str) -> list[str]:
    """The cabled switches and hosts that lack a GUID."""
    ends = (end for link in plan.links_in[fabric] for end in (link.a, link.b))
    keys = {guid_key(end) for end in ends}
    return sorted({device for device, port in keys if not plan.guids.planes(device, port)}, key=natural)


def unnamed(plan: Plan, fabric: str) -> list[str]:
    """The hosts with a cabled port whose HCA name is not known."""
    return list(dict.fromkeys(end.device for end in host_ends(plan, fabric) if not end.hca))


def guid_key(end: Port) -> tuple[str, str]:
    return end.device, "" if end.socket else end.label


def _ndt(plan: Plan, fabric: str) -> str:
    """UFM knows a host's port by its node description, and a switch's by its IB number."""

    names = {
        s.name: f"MF0;{s.chassis}:{s.model.system_type}/{chip(s)}" if shares_chassis(s) else s.name
        for s in plan.switches_in[fabric]
    }

    def cells(end: Port) -> tuple[str, str]:
        if end.socket:
            return names[end.device], f"Port {end.ib_port}"
        return end.device, f"{end.device} {end.adapter}"

    rows = []
    for link in plan.links_in[fabric]:
        a, b = cells(link.a), cells(link.b)
        if link.a.socket:
            rows.append((*a, *b, "Data"))
        rows.append((*b, *a, "Data"))
    return csv_text(_NDT_COLUMNS, rows)


def _topoconfig(plan: Plan, fabric: str) -> str:
    def cells(end: Port) -> str:
        return f"{guid_text(plan.guids.of(*guid_key(end))[0])},{end.ib_port}"

    ends = [(cells(link.a), cells(link.b)) for link in plan.links_in[fabric]]
    return "".join(f"{a},{b},Any,Active\n{b},{a},Any,Active\n" for a, b in ends)


def _hca_numbers(plan: Plan, fabric: str) -> Mapping[tuple[str, int], int]:
    """The workbook's number for each HCA and port. `mlx5_n` keeps the tool's default, n + 1."""
    ports = {(end.adapter, end.ib_port) for end in host_ends(plan, fabric)}
    numbers = {
        (name, port): int(match[1]) + 1
        for name, port in ports
        if port == 1 and (match := re.fullmatch(r"mlx5_(0|[1-9][0-9]?)", name))
    }
    others = sorted(ports - numbers.keys(), key=lambda key: (natural(key[0]), key[1]))
    return numbers | {key: number for number, key in enumerate(others, max(numbers.values(), default=0) + 1)}


def _hca_map(plan: Plan, fabric: str) -> str:
    numbers = _hca_numbers(plan, fabric)
    rows = [(number, name if port == 1 else f"{name} P{port}") for (name, port), number in numbers.items()]
    return csv_text(("port", "hca-name"), sorted(rows))


def _p2p(plan: Plan, fabric: str) -> bytes:
    numbers = _hca_numbers(plan, fabric)

    def cells(end: Port) -> tuple[Cell, ...]:
        device = plan.devices[end.device]
        port = end.label if end.socket else str(numbers[end.adapter, end.ib_port])
        return device.rack, device.u, device.chassis if end.socket else device.name, port

    rows = [(*cells(link.a), *cells(link.b)) for link in plan.links_in[fabric]]
    return workbook_bytes([Sheet(fabric, [Column(title) for title in _P2P_COLUMNS], rows, filters=False)])
