"""Sweeps of one fabric at different times. Merged, the earlier one would hide a link that went down."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

from ibgen.asbuilt.dumps.capture import Capture, SeenWire
from ibgen.asbuilt.names import is_internal
from ibgen.diagnostics import refusal


def refuse_different_times(captures: Sequence[Capture]) -> None:
    hint = "Give only the newest sweep. `--partial` merges them, and counts a link that any of them shows."
    for capture in captures:
        if wire := next(_not_in_every_run(capture), None):
            message = "the file holds several sweeps of one fabric, and not all of them show this link"
            raise refusal(wire.where, message, hint)
    if len(captures) == 1:
        return
    for other in captures:
        listed = {node.guid for node in other.nodes.values() if node.is_switch and node.listed}
        ends = [*other.blind, *(end for wire in other.wires for end in wire.ends)]
        up = {(node.guid, port) for node, port in ends if node.is_switch}
        for wire in (wire for capture in captures if capture is not other for wire in _cables(capture)):
            for node, port in wire.ends:
                if node.is_switch and node.guid in listed and (node.guid, port) not in up:
                    message = f"this link is down in {other.name}, so the dumps are from different times"
                    raise refusal(wire.where, message, hint)


def _cables(capture: Capture) -> list[SeenWire]:
    inner = {node for node in capture.nodes.values() if is_internal(node.description, node.device_id)}
    return [wire for wire in capture.wires if wire.a not in inner and wire.b not in inner]


def _not_in_every_run(capture: Capture) -> Iterator[SeenWire]:
    """Each sweep lists a switch's port once. One repeated line is only a slip of the terminal."""
    wires = [wire for wire in _cables(capture) if wire.a.is_switch]
    seen = Counter((wire.a, wire.a_port) for wire in wires)
    runs: dict[object, int] = defaultdict(int)
    for (node, _), count in seen.items():
        runs[node] = max(runs[node], count)
    if 2 * sum(count > 1 for count in seen.values()) > sum(runs[node] > 1 for node, _ in seen):
        yield from (wire for wire in wires if seen[wire.a, wire.a_port] < runs[wire.a])
