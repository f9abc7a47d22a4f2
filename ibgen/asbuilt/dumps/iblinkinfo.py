"""The output of iblinkinfo, plain and with `-l`."""

import re
from collections import defaultdict
from typing import NamedTuple

from ibgen.asbuilt.dumps.capture import ARMED, DOWN, INITIALIZE, Capture, Node, numbered_lines
from ibgen.asbuilt.names import sounds_like_switch
from ibgen.asbuilt.rates import Rate, rate_of
from ibgen.diagnostics import quoted, refusal
from ibgen.model.notices import Where

_GUID = "0x([0-9a-fA-F]{1,16})"
_PORT = r"([0-9]{1,5})\s+(?:\S*/)?([0-9]{1,3})\[[ 0-9]*\]"
_HEADER = re.compile(rf"(?:Switch:?\s+{_GUID}|CA:|Router:)(.*):")
_NEAR = re.compile(rf'(?:{_GUID}\s+)?(?:"(.*)"\s+)?{_PORT}')
_FAR = re.compile(rf'(?:{_GUID}\s+)?{_PORT}\s*"(.*)"\s*\(.*\)')
_RATE = re.compile(r"([0-9]{1,2}X)\s+([0-9.]{1,9}) Gbps")
_COULD_BE_WIDTH = re.compile(r"Could be ([24]X)")
_COULD_BE_SPEED = re.compile(r"Could be (FDR10|[0-9.]{1,9}(?= Gbps))")
_STARTS_LINE = re.compile(r"0x[0-9a-f]|[0-9]+\s+[0-9]+\[|Switch:|CA:")

LINES = re.compile(r"\][ \t]*==\(")


class _End(NamedTuple):
    lid: int
    port: int
    description: str


class _Line(NamedTuple):
    number: int
    guid: int
    #: None in the `-l` form, which does not say.
    is_switch: bool | None
    near: _End
    up: bool
    rate: Rate
    far_guid: int
    far: _End | None
    #: Empty for an active port.
    inactive: str
    could_be: Rate


def read_links(text: str, name: str) -> Capture:
    capture = Capture(name, "iblinkinfo")
    lines = _lines(capture, text)
    switches = _switches(lines)
    nodes = []
    for line in lines:
        node = capture.port(
            line.guid, line.guid in switches, line.number, line.near.description, line.near.port
        )
        node.listed = True
        nodes.append(node)
    peers = _Peers(capture, lines, nodes)
    for node, line in zip(nodes, lines, strict=True):
        if line.up and line.inactive:
            capture.inactive[node, line.near.port] = line.inactive
        if line.could_be.gbps > line.rate.gbps:
            capture.could_be[node, line.near.port] = line.could_be
        if line.far is None:
            if line.up:
                capture.blind.append((node, line.near.port))
            continue
        _, port, description = line.far
        if line.far_guid:
            capture.form = "iblinkinfo -l"
            peer = capture.port(line.far_guid, line.far_guid in switches, line.number, description, port)
        else:
            peer = peers.find(line, line.far)
        capture.join(node, line.near.port, peer, port, line.rate, line.number)
    return capture


def _lines(capture: Capture, text: str) -> list[_Line]:
    lines = []
    header = None
    for number, line in numbered_lines(text):
        near, arrow, rest = line.partition("==(")
        if not arrow and (match := _HEADER.fullmatch(line)):
            header = match
        elif arrow and (read := _line(number, header, near.strip(), rest)):
            lines.append(read)
        elif arrow or _STARTS_LINE.match(line):
            capture.odd_lines.append(number)
            header = header if arrow else None
    return lines


def _line(number: int, header: re.Match[str] | None, near_text: str, rest: str) -> _Line | None:
    state, _, far_text = rest.partition(")==>")
    near, far = _NEAR.fullmatch(near_text), _FAR.fullmatch(far_text.strip())
    if not near or not far_text.endswith(")") or (far is None and far_text.count('"') < 2):
        return None
    if near[2] is not None:
        guid, is_switch, description = near[1], None, near[2]
    elif header:
        guid, is_switch, description = near[1] or header[1], not near[1], header[2]
    else:
        return None
    if not guid:
        return None
    found = _RATE.search(state)
    rate = rate_of(found[1], "FDR10" if "FDR10" in state else found[2]) if found else Rate()
    return _Line(
        number,
        int(guid, 16),
        is_switch,
        _End(int(near[3]), int(near[4]), description.strip()),
        "LinkUp" in state,
        rate,
        int(far[1], 16) if far and far[1] else 0,
        _End(int(far[2]), int(far[3]), far[4].strip()) if far else None,
        next((name for name in (DOWN, INITIALIZE, ARMED) if name[:4] in state.partition("/")[0]), ""),
        _could_be(rate, far_text.rpartition('"')[2]),
    )


def _could_be(rate: Rate, hint: str) -> Rate:
    """A simulator offers 12X and its best speed on every link, where no port of today has 12 lanes."""
    if "Could be" not in hint or "12X" in hint:
        return rate
    width, speed = _COULD_BE_WIDTH.search(hint), _COULD_BE_SPEED.search(hint)
    return rate_of(width[1] if width else str(rate.lanes), speed[1] if speed else rate.generation)


def _switches(lines: list[_Line]) -> set[int]:
    """The GUIDs of switches. An adapter has a GUID for each port, though a port's planes may share it."""
    found = set()
    first_port: dict[int, int] = {}
    for line in lines:
        if line.is_switch is not None:
            if line.is_switch:
                found.add(line.guid)
            continue
        for guid, end in ((line.guid, line.near), (line.far_guid, line.far)):
            if guid and end and guid not in found:
                several = first_port.setdefault(guid, end.port) != end.port and line.rate.lanes > 1
                if several or end.port > 4 or sounds_like_switch(end.description):
                    found.add(guid)
    return found


class _Peers:
    """The plain form gives no peer GUID, so a peer is found as the line that tells of the same link."""

    def __init__(self, capture: Capture, lines: list[_Line], nodes: list[Node]) -> None:
        self._capture = capture
        self._by_link: dict[object, set[Node]] = defaultdict(set)
        self._by_node: dict[object, set[Node]] = defaultdict(set)
        for node, line in zip(nodes, lines, strict=True):
            self._by_link[line.near, line.far].add(node)
            if node.is_switch:
                self._by_node[line.near.lid, line.near.description].add(node)
        self._lists_adapters = any(not node.is_switch for node in nodes)

    def find(self, line: _Line, far: _End) -> Node:
        lid, port, description = far
        where = Where(self._capture.name, line.number)
        found = self._by_link.get((far, line.near)) or self._by_node.get((lid, description), set())
        if len(found) > 1:
            raise refusal(
                where,
                f"{len(found)} nodes are called {quoted(description)} and have LID {lid}, "
                "so the peer is unknown",
                "Save `iblinkinfo -l` or `ibnetdiscover` instead: they give each peer's GUID.",
            )
        if found:
            return next(iter(found))
        is_switch = port > 4 or sounds_like_switch(description)
        # With `--switches-only`, adapters are not missed when they have no block.
        is_excused = not is_switch and not self._lists_adapters
        unlisted = Node(0, is_switch, where, description=description, listed=is_excused)
        key = (lid, description, 0) if is_switch else (line.guid, line.near.port, 0)
        return self._capture.nodes.setdefault(key, unlisted)
