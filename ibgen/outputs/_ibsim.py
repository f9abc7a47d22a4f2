"""One fabric as the ibsim simulator sees it."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field

from ibgen.model.devices import Switch
from ibgen.model.hardware import Speed
from ibgen.model.plan import Plan
from ibgen.model.subnet import guid_text
from ibgen.model.wiring import Link, Port
from ibgen.rendering.templates import render_template

#: Marked as locally administered, so no vendor's device has one.
_FIRST_STAND_IN = 0x0200_0000_0000_0000
#: ibsim 0.10 takes anything faster for SDR.
_GENERATIONS = ("SDR", "DDR", "QDR", "FDR10", "FDR", "EDR", "HDR")
_DESCRIPTION_LENGTH = 63
_UNREADABLE = re.compile(r'["#=\x80-\U0010ffff]')


@dataclass(eq=False, slots=True)
class SimNode:
    """A switch or an adapter. ibsim gives an adapter's port the node's GUID plus its number."""

    guid: int
    is_switch: bool
    device: str
    description: str
    port_count: int
    device_id: int = 0
    #: The far node, its port and the link, by port.
    peers: dict[int, tuple["SimNode", int, Link]] = field(default_factory=dict)
    id: str = field(init=False)

    def __post_init__(self) -> None:
        self.id = f"{'S' if self.is_switch else 'H'}-{self.guid:016x}"

    def port_guid(self, port: int) -> int:
        return self.guid if self.is_switch else self.guid + port


@dataclass(frozen=True)
class Net:
    nodes: tuple[SimNode, ...]
    #: Each node and port number by device and port label. A switch's label is empty.
    places: Mapping[tuple[str, str], tuple[SimNode, int]]
    #: The keys of `places` whose GUID is not in the sheet.
    stand_ins: frozenset[tuple[str, str]]


def net_file(plan: Plan, fabric: str) -> str:
    """The text that `ibsim` loads."""
    return net_text(plan, fabric, build_net(plan, fabric))


def build_net(plan: Plan, fabric: str, single_ports: bool = False) -> Net:
    """A switch with several planes is one node, with the GUID of its first known plane.

    ibsim runs programs only on an adapter's port 1. `single_ports` makes every host port one.
    """
    builder = _Builder(plan, single_ports)
    for switch in plan.switches_in[fabric]:
        builder.add_switch(switch)
    for link in plan.links_in[fabric]:
        (a, a_port), (b, b_port) = builder.place(link.a), builder.place(link.b)
        a.peers[a_port], b.peers[b_port] = (b, b_port, link), (a, a_port, link)
    return Net(tuple(builder.nodes.values()), builder.places, frozenset(builder.stand_ins))


def net_text(plan: Plan, fabric: str, net: Net) -> str:
    return render_template(
        "simulate/fabric.net.j2",
        plan.templates,
        name=plan.name,
        fabric=fabric,
        stand_ins=len(net.stand_ins),
        limits=limits(net),
        nodes=map(_record, net.nodes),
    )


def limits(net: Net) -> list[str]:
    """The arguments that make room in ibsim for this net."""
    switches = sum(node.is_switch for node in net.nodes)
    ports = sum(node.port_count for node in net.nodes) + switches
    return ["-N", str(len(net.nodes)), "-S", str(max(switches, 1)), "-P", str(ports), "-L", "49152"]


def simulated_rate(speed: Speed) -> str:
    """Such as `4xHDR`, which also stands for what ibsim does not know."""
    return f"{speed.lanes}x{speed.generation if speed.generation in _GENERATIONS else _GENERATIONS[-1]}"


def _record(node: SimNode) -> tuple[SimNode, str, list[tuple[int, str, int, str]]]:
    ports = sorted(node.peers.items())
    wires = [(port, far.id, far_port, simulated_rate(link.speed)) for port, (far, far_port, link) in ports]
    return node, guid_text(node.guid), wires


class _Builder:
    def __init__(self, plan: Plan, single_ports: bool) -> None:
        self._plan = plan
        self._single_ports = single_ports
        self._unused = _stand_ins({row.guid for row in plan.guids.rows})
        self._cards: dict[tuple[str, str], int] = {}
        self.nodes: dict[int, SimNode] = {}
        self.places: dict[tuple[str, str], tuple[SimNode, int]] = {}
        self.stand_ins: set[tuple[str, str]] = set()

    def add_switch(self, switch: Switch) -> None:
        model = switch.model
        known = self._plan.guids.of(switch.name)
        if not known:
            self.stand_ins.add((switch.name, ""))
        guid = known[0] if known else next(self._unused)
        managed = model.managed and model.system_type
        description = f"MF0;{switch.name}:{model.system_type}/U1" if managed else switch.name
        ports = switch.ib_ports
        self.nodes[guid] = SimNode(guid, True, switch.name, _plain(description), ports, model.device_id)
        self.places[switch.name, ""] = self.nodes[guid], 0

    def place(self, end: Port) -> tuple[SimNode, int]:
        if end.device in self._plan.switches:
            return self.places[end.device, ""][0], end.ib_port
        description = _plain(f"{end.device} {end.adapter}")
        port = 1 if self._single_ports else end.ib_port
        if known := self._plan.guids.of(end.device, end.label):
            # Where the node GUID that gives this port its own is taken, a higher port number frees another.
            while (other := self.nodes.get(known[0] - port)) and other.description != description:
                port += 1
            guid = known[0] - port
        else:
            self.stand_ins.add((end.device, end.label))
            card = (end.device, end.label if self._single_ports else end.adapter)
            guid = self._cards[card] = self._cards.get(card) or next(self._unused)
        node = self.nodes.setdefault(guid, SimNode(guid, False, end.device, description, port))
        node.port_count = max(node.port_count, port)
        self.places[end.device, end.label] = node, port
        return node, port


def _stand_ins(taken: set[int]) -> Iterator[int]:
    near = {(guid >> 8) + step for guid in taken for step in (-1, 0)}
    return (guid for guid in range(_FIRST_STAND_IN + 0x100, 2**63, 0x100) if guid >> 8 not in near)


def _plain(description: str) -> str:
    return _UNREADABLE.sub("_", description)[:_DESCRIPTION_LENGTH]
