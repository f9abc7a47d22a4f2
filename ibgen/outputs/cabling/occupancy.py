"""What is in each port of a switch, and on each side of a panel's positions."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from itertools import product
from typing import NamedTuple

from ibgen.inventory.ports import labeled_socket
from ibgen.model.devices import Switch
from ibgen.model.hardware import Socket
from ibgen.model.names import leg_name, without_leg
from ibgen.model.plan import Plan
from ibgen.model.wiring import End, Link, Port, Position


class Cabled(NamedTuple):
    """A link as seen from one of its ports."""

    link: Link
    near: Port
    far: Port
    #: The cable that plugs in here, a leg as `id/leg`.
    cable: str
    #: The panel position that this cable goes to.
    via: Position | None


class Plugged(NamedTuple):
    """A cable on one side of a panel position."""

    cable: str
    far: End
    #: The one port of `far` that it leads to.
    far_port: str
    #: Which of a trunk's connectors, from 1.
    connector: int


@dataclass(slots=True)
class Sides:
    front: list[Plugged] = field(default_factory=list)
    rear: list[Plugged] = field(default_factory=list)

    @property
    def state(self) -> str:
        return "in use" if self.front else "free, trunked" if self.rear else "free"


def seen_from(link: Link, b: bool = False) -> Cabled:
    near, far, side = (link.b, link.a, -1) if b else (link.a, link.b, 0)
    return Cabled(link, near, far, link.cables[side], link.positions[side] if link.positions else None)


def cabled_ports(plan: Plan, device: str) -> list[Cabled]:
    links = {id(link): link for link in plan.links_at[device]}.values()  # a loopback is listed twice
    found = []
    for link in links:
        if link.a.device == device:
            found.append(seen_from(link))
        if link.b.device == device:
            found.append(seen_from(link, b=True))
    return found


def kept_ports(plan: Plan) -> dict[str, dict[str, str]]:
    """By device and port label: the absent or later device that the port waits for."""
    kept: dict[str, dict[str, str]] = {}
    for a, b in plan.later.items():
        kept.setdefault(a[0], {})[a[1]] = b[0]
        kept.setdefault(b[0], {})[b[1]] = a[0]
    return kept


def idle_sockets(switch: Switch, kept: Mapping[str, str]) -> dict[Socket, str]:
    """Why ports that have no cable must stay so."""
    waiting = {labeled_socket(switch.model, switch.letter, label): name for label, name in kept.items()}
    return {
        **{socket: f"kept for {name}" for socket, name in waiting.items() if socket},
        **dict.fromkeys(switch.reserved, "reserved"),
        **dict.fromkeys(switch.dead, "dead"),
    }


def spare_leg_sockets(plan: Plan, switch: Switch, uses: Iterable[Cabled]) -> dict[Socket, str]:
    """The ports behind a splitter's head that have no link. Only that splitter's spare legs reach them."""
    spare: dict[Socket, str] = {}
    used = {use.near.socket: use for use in uses if use.near.socket}
    for socket, use in used.items():
        cable = plan.cables[without_leg(use.cable)]
        if cable.spare_legs and cable.head and cable.head.device == switch.name:
            # A fiber's head takes one port of a module, and a copper head the whole cage.
            ports = [socket.port] if use.near.module else range(1, switch.model.cage_type.ports + 1)
            for port, half in product(ports, (1, 2) if socket.half else (0,)):
                spare[Socket(socket.cage, port, half)] = f"free, on a spare leg of {cable.id}"
    return {socket: state for socket, state in spare.items() if socket not in used}


def idle_state(socket: Socket, idle: Mapping[Socket, str], spare: Mapping[Socket, str]) -> str:
    return idle.get(socket) or idle.get(socket._replace(half=0)) or spare.get(socket) or "free"


def panel_sides(plan: Plan) -> dict[str, list[Sides]]:
    """Each panel's positions in order."""
    panels = {name: [Sides() for _ in range(panel.model.positions)] for name, panel in plan.panels.items()}
    for cable in (cable for cable in plan.cables.values() if cable.kind != "direct"):
        for leg in cable.legs:
            name = leg_name(cable.id, leg.number)
            for near, far in ((leg.a, leg.b), (leg.b, leg.a)):
                if near.device not in panels:
                    continue
                for index, label in enumerate(near.ports):
                    sides = panels[near.device][int(label[1:]) - 1]
                    if cable.kind == "trunk":
                        sides.rear.append(Plugged(name, far, far.ports[index], index + 1))
                    else:
                        sides.front.append(Plugged(name, far, far.port, 0))
    return panels
