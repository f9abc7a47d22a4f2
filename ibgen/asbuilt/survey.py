"""The fabric that some dumps show together: each device once, each link once, planes folded."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple, TypeVar

from ibgen.asbuilt.dumps import read_dump
from ibgen.asbuilt.dumps.capture import DOWN, Capture, Node, SeenWire
from ibgen.asbuilt.dumps.sweeps import refuse_different_times
from ibgen.asbuilt.halves import PLANES, Half, find_halves, front_port, is_inner
from ibgen.asbuilt.names import adapter_naming, chip_name, is_internal, switch_naming
from ibgen.asbuilt.rates import Rate
from ibgen.diagnostics import Problems, refusal
from ibgen.model.notices import Where
from ibgen.model.subnet import guid_text
from ibgen.model.words import natural

T = TypeVar("T")


@dataclass(frozen=True, slots=True, eq=False)
class Unit:
    """A switch with all its planes, one chip of a director, or an adapter."""

    is_switch: bool
    guid: int
    description: str
    #: The switch's or the host's name. Empty while it has the factory's.
    name: str
    #: An adapter's device name, or a switch's chip.
    part: str
    system_type: str
    #: The name of the director that holds this chip.
    director: str
    ports: int
    device_id: int
    system_guid: int
    where: Where
    #: A switch's node GUIDs by plane, from 1; by 0 where it has no planes.
    planes: Mapping[int, int]
    #: An adapter's port GUIDs by port, one for each plane.
    port_guids: dict[int, list[int]] = field(default_factory=dict)
    #: It is one of the two switches of a chassis, and `name` is that of both.
    is_half: bool = False
    #: How many of the dump's port numbers make one port: 4 where each plane has a number.
    port_step: int = 1

    def __str__(self) -> str:
        if not self.name:
            kind = "switch" if self.is_switch else "adapter"
            return f"{kind} {guid_text(self.guid)}" if self.guid else f"an unnamed {kind}"
        return self.device if self.is_switch else f"{self.name} {self.part}".strip()

    @property
    def device(self) -> str:
        """What a finding lists it as."""
        if self.is_half and self.name and self.part:
            return f"{self.name}/{self.part}"
        return self.name or guid_text(self.guid)

    def port_of(self, number: int) -> int:
        """The port that a tool's port number belongs to."""
        return front_port(number, self.port_step)


class SeenEnd(NamedTuple):
    unit: Unit
    port: int

    def __str__(self) -> str:
        return f"{self.unit} port {self.port}" if self.unit.is_switch or self.port > 1 else str(self.unit)


class SeenLink(NamedTuple):
    """`a` is the adapter, where there is one."""

    a: SeenEnd
    b: SeenEnd
    rate: Rate
    where: Where

    @property
    def ends(self) -> tuple[SeenEnd, SeenEnd]:
        return self.a, self.b

    @property
    def internal(self) -> bool:
        """It joins a director's leaf and spine blades, and is not a cable."""
        a, b = self.a.unit, self.b.unit
        return bool(a.director) and a.director == b.director and a.part[0] != b.part[0]


@dataclass(frozen=True, eq=False)
class Survey:
    #: Each file's name and form.
    files: tuple[tuple[str, str], ...]
    notes: tuple[str, ...]
    #: In the order of their names, whatever the order of the dump.
    switches: tuple[Unit, ...]
    adapters: tuple[Unit, ...]
    links: tuple[SeenLink, ...]
    #: Ports that are up, with no word on their peer.
    blind: tuple[SeenEnd, ...]
    #: Links that have light but carry no traffic, each with its state. Not all forms tell.
    inactive: Mapping[SeenLink, str] = field(default_factory=dict)
    #: The better rate that both ends of a link support. Only iblinkinfo tells.
    could_be: Mapping[SeenLink, Rate] = field(default_factory=dict)

    @cached_property
    def peers(self) -> Mapping[Unit, Mapping[int, SeenEnd]]:
        """The far end at each linked port."""
        found: dict[Unit, dict[int, SeenEnd]] = {unit: {} for unit in (*self.switches, *self.adapters)}
        for a, b, _, _ in self.links:
            found[a.unit][a.port], found[b.unit][b.port] = b, a
        return found


def survey_of(texts: Iterable[tuple[str, str]], partial: bool = False) -> Survey:
    """Read dumps, each given as its name and its text."""
    captures: list[Capture] = []
    notes: list[str] = []
    problems = Problems()
    for name, text in texts:
        with problems.collect():
            found, file_notes = read_dump(text, name, partial)
            captures += found
            notes += file_notes
    problems.raise_any()
    same = _same_nodes(captures)
    nodes = [n for n in dict.fromkeys(same.values()) if not is_internal(n.description, n.device_id)]
    wires = _distinct_wires(captures, same, notes)
    if not partial:
        refuse_different_times(captures)
    halves = find_halves(nodes, wires)
    units = _units(nodes, wires, halves)
    _refuse_loose_planes(units, wires)
    links = _folded([wire for wire in wires if not is_inner(wire, halves)], units, notes)
    linked = {end for link in links for end in link.ends}
    wired = {end for wire in wires for end in wire.ends}
    blind = {
        _end(units[same[node]], port): None
        for capture in captures
        for node, port in capture.blind
        if same[node] in units and (same[node], port) not in wired and not _is_sharp_port(node, port)
    }
    order = {unit: n for n, unit in enumerate(sorted(dict.fromkeys(units.values()), key=_unit_order))}

    def place(end: SeenEnd) -> tuple[int, int]:
        return order[end.unit], end.port

    links = [link if place(link.a) < place(link.b) else link._replace(a=link.b, b=link.a) for link in links]

    def of_links(values: Iterable[tuple[tuple[Node, int], T]]) -> dict[SeenLink, T]:
        at = {_end(units[same[node]], port): value for (node, port), value in values if same[node] in units}
        if not at:
            return {}
        return {link: at[end] for link in links for end in link.ends if end in at}

    links.sort(key=lambda link: place(link.a))
    return Survey(
        tuple((capture.name, capture.form) for capture in captures),
        tuple(notes),
        tuple(unit for unit in order if unit.is_switch),
        tuple(unit for unit in order if not unit.is_switch),
        tuple(links),
        tuple(sorted((end for end in blind if end not in linked), key=place)),
        of_links(_inactive_ports(captures)),
        of_links(item for capture in captures for item in capture.could_be.items()),
    )


def _inactive_ports(captures: Sequence[Capture]) -> Iterator[tuple[tuple[Node, int], str]]:
    """Until a subnet manager runs, all ports wait for it. That has a note, and is no port's fault."""
    for capture in captures:
        has_manager = not capture.unconfigured
        for end, state in capture.inactive.items():
            if has_manager or state == DOWN:
                yield end, state


def _end(unit: Unit, number: int) -> SeenEnd:
    return SeenEnd(unit, unit.port_of(number))


def _unit_order(unit: Unit) -> tuple[object, ...]:
    return unit.is_switch, not unit.name, natural(unit.name), natural(unit.part), unit.guid


def _is_sharp_port(node: Node, port: int) -> bool:
    """Front ports come in even numbers; one more is the aggregation node's."""
    return node.is_switch and port == node.ports and port % 2 == 1


def _same_nodes(captures: Sequence[Capture]) -> dict[Node, Node]:
    """For each sighting of a node, the one that stands for it."""
    same: dict[Node, Node] = {}
    known: dict[object, Node] = {}
    sightings = [node for capture in captures for node in capture.nodes.values()]
    for node in sorted(sightings, key=lambda node: node.by_port):
        first = known.setdefault((node.guid, node.by_port), node) if node.guid else node
        if first is node and node.by_port and adapter_naming(node.description).part:
            # The ports of one card share its description, and their GUIDs count up with them.
            card = known.setdefault((node.description, node.guid - min(node.port_guids)), node)
            first = known[node.guid, True] = card
        first.description = first.description or node.description
        first.ports = max(first.ports, node.ports)
        first.device_id = first.device_id or node.device_id
        first.system_guid = first.system_guid or node.system_guid
        first.port_guids = node.port_guids | first.port_guids
        for guid in node.port_guids.values():
            known.setdefault((guid, True), first)
        same[node] = first
    return same


def _distinct_wires(
    captures: Sequence[Capture], same: Mapping[Node, Node], notes: list[str]
) -> list[SeenWire]:
    """Each link once, at the slower of the rates that its ends report."""
    wires: list[SeenWire] = []
    at: dict[tuple[Node, int], int] = {}
    problems = Problems()
    doubts = []
    for sighting in (wire for capture in captures for wire in capture.wires):
        a, b = (same[sighting.a], sighting.a_port), (same[sighting.b], sighting.b_port)
        index = at.get(a, at.get(b))
        if index is None:
            at[a] = at[b] = len(wires)
            wires.append(SeenWire(*a, *b, sighting.rate, sighting.where))
            continue
        known = wires[index]
        if at.get(a) == at.get(b):
            if not known.rate.gbps or 0 < sighting.rate.gbps < known.rate.gbps:
                wires[index] = known._replace(rate=sighting.rate if sighting.rate.gbps else known.rate)
        elif known.where.file == sighting.where.file:
            doubts.append((sighting.where, known.where))
        elif all(node.guid for node in (known.a, known.b, sighting.a, sighting.b)):
            problems.add(
                sighting.where,
                f"this link contradicts {known.where}: one port has two peers",
                "The dumps are from different times. Give only the newer one.",
            )
    problems.raise_any()
    notes += [
        f"{later}: this link contradicts line {earlier.line} and is left out. "
        "Was a cable moved during the sweep?"
        for later, earlier in doubts[:5]
    ]
    if len(doubts) > 5:
        notes.append(f"{len(doubts) - 5:,} more links contradict others.")
    return wires


def _units(nodes: Sequence[Node], wires: Sequence[SeenWire], halves: Mapping[Node, Half]) -> dict[Node, Unit]:
    units: dict[Node, Unit] = {}
    half_names = Counter(switch_naming(node.description).name for node in halves)
    groups = _plane_groups([node for node in nodes if node not in halves], wires)
    for planes in (*groups, *([node] for node in nodes if node in halves)):
        first = planes[0]
        half = halves.get(first)
        name, part, system_type = (switch_naming if first.is_switch else adapter_naming)(first.description)
        chip = chip_name(name, part) if first.is_switch and name else ""
        numbers = [_plane_number(node) for node in planes] if len(planes) > 1 else [0]
        if len(set(numbers)) < len(planes):
            numbers = list(range(1, len(planes) + 1))
        unit = Unit(
            is_switch=first.is_switch,
            guid=first.guid,
            description=first.description,
            name=chip or name,
            part=part,
            system_type=system_type,
            director=name if chip else "",
            ports=half.ports if half else first.ports,
            device_id=first.device_id,
            system_guid=first.system_guid,
            where=first.where,
            planes={n: node.guid for n, node in zip(numbers, planes, strict=True) if node.is_switch},
            is_half=half is not None and half_names[name] > 1,
            port_step=half.step if half else 1,
        )
        units.update(dict.fromkeys(planes, unit))
    return units


def _refuse_loose_planes(units: Mapping[Node, Unit], wires: Sequence[SeenWire]) -> None:
    """Without a name or a system image GUID, nothing ties the planes of a switch together."""
    loose = {node for node, unit in units.items() if node.is_switch and not (unit.name or node.system_guid)}
    for wire in wires:
        if wire.a in loose and wire.rate == Rate(1, "XDR") and units[wire.a].port_step == 1:
            raise refusal(
                wire.where,
                "this form does not tell which XDR planes make up a switch that has no name",
                "Save the output of `ibnetdiscover -C smi0`, without `-p`.",
            )


def _plane_number(node: Node) -> int:
    chip = switch_naming(node.description).part
    return int(chip[1]) if chip in ("U1", "U2", "U3", "U4") else 0


def _plane_groups(nodes: Sequence[Node], wires: Sequence[SeenWire]) -> list[list[Node]]:
    """Planes are switches of one box whose links have one lane each. Every other node stands alone."""
    narrow: dict[Node, int] = defaultdict(int)
    for wire in wires:
        for node in (wire.a, wire.b):
            # Simulators that do not know XDR print a slower generation, so only the width counts.
            narrow[node] += 1 if wire.rate.lanes == 1 else -1
    by_name: dict[object, list[Node]] = defaultdict(list)
    # No other switch has a third chip, so its box has planes whatever its links look like.
    planar = {switch_naming(n.description).name for n in nodes if n.is_switch and _plane_number(n) > 2}
    for node in nodes:
        is_plane = node.is_switch and _plane_number(node) and switch_naming(node.description).name in planar
        if not node.is_switch or (narrow[node] <= 0 and not is_plane):
            by_name[node].append(node)
        else:
            by_name[switch_naming(node.description).name if _plane_number(node) else ""].append(node)
    groups: dict[object, list[Node]] = defaultdict(list)
    for name, members in by_name.items():
        distinct = name and len({node.description for node in members}) == len(members)
        for node in members:
            groups[name if distinct else node.system_guid or node].append(node)
    found = []
    for group in groups.values():
        if len(group) <= PLANES:
            found.append(sorted(group, key=lambda node: (_plane_number(node), node.guid)))
        else:
            found += [[node] for node in group]
    return found


def _folded(wires: Sequence[SeenWire], units: Mapping[Node, Unit], notes: list[str]) -> list[SeenLink]:
    """One link for the wires that share a front-panel port, with their lanes added up."""
    links: list[SeenLink] = []
    at: dict[SeenEnd, int] = {}
    for wire in sorted(wires, key=lambda wire: wire.b_port if wire.a.is_switch else wire.a_port):
        if wire.a not in units or wire.b not in units:
            continue
        a, b = _end(units[wire.a], wire.a_port), _end(units[wire.b], wire.b_port)
        if a.unit is b.unit and wire.a is not wire.b:
            continue
        near = wire.a
        if a.unit.is_switch and not b.unit.is_switch:
            a, b, near = b, a, wire.b
        guid = near.port_guids.get(a.port)
        if not a.unit.is_switch and wire.rate.lanes == 1 and max(len(b.unit.planes), b.unit.port_step) > 1:
            a = SeenEnd(a.unit, front_port(a.port, PLANES))
        index = at.get(b, at.get(a))
        if index is None:
            at[a] = at[b] = len(links)
            links.append(SeenLink(a, b, wire.rate, wire.where))
        elif at.get(a) == at.get(b):
            known = links[index]
            slower = min(known.rate, wire.rate, key=lambda rate: Rate(1, rate.generation).gbps)
            links[index] = known._replace(rate=Rate(known.rate.lanes + wire.rate.lanes, slower.generation))
        else:
            notes.append(f"{wire.where}: the planes of {b} lead to different peers; this one is left out.")
            continue
        if guid:
            a.unit.port_guids.setdefault(a.port, []).append(guid)
        if guid := (wire.b if near is wire.a else wire.a).port_guids.get(b.port):
            b.unit.port_guids.setdefault(b.port, []).append(guid)
    return links
