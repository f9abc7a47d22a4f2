"""What one file shows, node by node, before files are merged and planes folded."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from ibgen.asbuilt.rates import Rate
from ibgen.model.notices import Where

#: No tool prints a longer line of data, and the limit bounds the time that a pattern can take.
_LONGEST_LINE = 600
#: The states of a port that carries no traffic, in the order of their codes.
DOWN, INITIALIZE, ARMED = "Down", "Initialize", "Armed"


@dataclass(slots=True, eq=False)
class Node:
    """A switch chip or an adapter."""

    #: 0 where the dump does not give it.
    guid: int
    is_switch: bool
    where: Where
    #: `guid` is a port's, since the form gives no node GUIDs.
    by_port: bool = False
    description: str = ""
    ports: int = 0
    device_id: int = 0
    system_guid: int = 0
    port_guids: dict[int, int] = field(default_factory=dict)
    #: The dump lists it, and does not only mention it as a peer.
    listed: bool = False


class SeenWire(NamedTuple):
    a: Node
    a_port: int
    b: Node
    b_port: int
    rate: Rate
    where: Where

    @property
    def ends(self) -> tuple[tuple[Node, int], tuple[Node, int]]:
        return (self.a, self.a_port), (self.b, self.b_port)


@dataclass
class Capture:
    name: str
    form: str
    nodes: dict[object, Node] = field(default_factory=dict)
    wires: list[SeenWire] = field(default_factory=list)
    #: Ports that are up, with no word on their peer.
    blind: list[tuple[Node, int]] = field(default_factory=list)
    #: Lines that begin like data but cannot be read.
    odd_lines: list[int] = field(default_factory=list)
    #: Where and why the reader holds the file to be cut off.
    cut: tuple[int, str] | None = None
    #: Ports that have light but are not active, each with its state.
    inactive: dict[tuple[Node, int], str] = field(default_factory=dict)
    #: The better rate that both ends of a port's link support.
    could_be: dict[tuple[Node, int], Rate] = field(default_factory=dict)

    @property
    def unconfigured(self) -> bool:
        """Links are cabled, but no subnet manager has configured any."""
        waiting = {end for end, state in self.inactive.items() if state != DOWN}
        ends = (wire.ends for wire in self.wires)
        return bool(waiting) and all(a in self.inactive or b in self.inactive for a, b in ends)

    def node(self, guid: int, is_switch: bool, line: int, description: str, by_port: bool = False) -> Node:
        """The node with this GUID, made on first sight. Node and port GUIDs are separate namespaces."""
        by_port = by_port and not is_switch
        node = self.nodes.get((guid, by_port))
        if node is None:
            node = self.nodes[guid, by_port] = Node(guid, is_switch, Where(self.name, line), by_port)
        node.description = node.description or description.strip()
        return node

    def port(self, guid: int, is_switch: bool, line: int, description: str, port: int) -> Node:
        """The node behind a port GUID."""
        node = self.node(guid, is_switch, line, description, by_port=True)
        node.ports = max(node.ports, port)
        if not is_switch:
            node.port_guids[port] = guid
        return node

    def join(self, a: Node, a_port: int, b: Node, b_port: int, rate: Rate, line: int) -> None:
        if a_port and b_port and (a, a_port) != (b, b_port):
            self.wires.append(SeenWire(a, a_port, b, b_port, rate, Where(self.name, line)))
        elif a_port:
            self.blind.append((a, a_port))


def numbered_lines(text: str) -> Iterator[tuple[int, str]]:
    """The lines that are not empty, stripped, each with its number."""
    for number, line in enumerate(text.split("\n"), 1):
        if line := line.strip():
            yield number, line[:_LONGEST_LINE]
