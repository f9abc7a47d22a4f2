"""Chassis that hold two switches, one on each chip.

Dumps show such a half in one of two shapes: with one number for each port, or with one for each of a
port's four planes. The two chips are also joined inside, by management ports above the data ports.
"""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from ibgen.asbuilt.dumps.capture import Node, SeenWire
from ibgen.asbuilt.names import switch_naming
from ibgen.catalog.loader import load_catalog
from ibgen.model.grouping import grouped

PLANES = 4


class Half(NamedTuple):
    #: Its data ports, as the front panel counts them.
    ports: int
    #: How many of the dump's port numbers make one port.
    step: int


def front_port(number: int, step: int) -> int:
    return (number - 1) // step + 1


def find_halves(nodes: Sequence[Node], wires: Sequence[SeenWire]) -> dict[Node, Half]:
    """By the model that a chip names, or else by a link whose planes all end on the one chip."""
    ports = {
        model.system_type.lower(): model.ports
        for model in load_catalog().switches.values()
        if len(model.letters) > 1 and model.system_type
    }
    stepped = _chips_with_all_planes(wires)
    named = {
        node: count
        for node in nodes
        if node.is_switch and (count := ports.get(switch_naming(node.description).system_type.lower()))
    }
    halves = dict.fromkeys(stepped, Half(max(ports.values()), PLANES))
    if named:
        ends = ((node, (port, wire.rate.lanes)) for wire in wires for node, port in wire.ends)
        used = grouped(end for end in ends if end[0] in named)
        for node, count in named.items():
            is_stepped = node in stepped or _counts_planes(used.get(node, []), count)
            halves[node] = Half(count, PLANES if is_stepped else 1)
    return halves


def is_inner(wire: SeenWire, halves: Mapping[Node, Half]) -> bool:
    """Whether it joins the management ports of one chassis's chips, and so is no cable."""
    if wire.a not in halves or wire.b not in halves or _chassis(wire.a) != _chassis(wire.b):
        return False
    ends = ((halves[wire.a], wire.a_port), (halves[wire.b], wire.b_port))
    return all(front_port(port, half.step) > half.ports for half, port in ends)


def _chassis(node: Node) -> object:
    return node.system_guid or switch_naming(node.description).name or node


def _counts_planes(used: Sequence[tuple[int, int]], ports: int) -> bool:
    """Numbers go past the data ports, or links have one lane; and every wider link starts a set of four."""
    data = [(number, lanes) for number, lanes in used if number <= ports * PLANES]
    narrow = sum(lanes == 1 for _, lanes in data)
    # In the other shape, the management ports may follow the data ports at once.
    beyond = any(number > ports + PLANES for number, _ in data)
    aligned = all(number % PLANES == 1 for number, lanes in data if lanes == PLANES)
    return aligned and (beyond or narrow >= PLANES)


def _chips_with_all_planes(wires: Sequence[SeenWire]) -> set[Node]:
    """An adapter's planes end on one such chip, and that chip's planes end on the next."""
    planes = Counter(
        (near, front_port(port, PLANES), far, front_port(far_port, PLANES))
        for wire in wires
        if wire.rate.lanes == 1
        for (near, port), (far, far_port) in (wire.ends, wire.ends[::-1])
    )
    bundles = grouped((near, far) for (near, _, far, _), count in planes.items() if count == PLANES)
    queue = [node for node in bundles if not node.is_switch]
    found: set[Node] = set()
    for node in queue:
        for far in bundles[node]:
            if far.is_switch and far not in found:
                found.add(far)
                queue.append(far)
    return found
