"""Split a change into jobs: work that must be done together, and what each has to wait for."""

import re
from collections import Counter, defaultdict
from collections.abc import Container, Hashable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from itertools import pairwise

from ibgen.change.compare import Change, DeviceChange, LinkChange
from ibgen.change.sides import Snapshot
from ibgen.model.graph import HOST, LEAF
from ibgen.model.issued import IssuedDevice, IssuedLink

_Item = LinkChange | DeviceChange
#: The first must be done no later than the second.
_Edge = tuple[_Item, _Item]


@dataclass(slots=True, eq=False)
class Job:
    """Its old links all go down, its devices are handled, and then its new links come up."""

    links: list[LinkChange] = field(default_factory=list)
    devices: list[DeviceChange] = field(default_factory=list)
    #: How many jobs it waits for, and the jobs that wait for it.
    waits: int = 0
    unblocks: list["Job"] = field(default_factory=list)

    @property
    def down(self) -> list[IssuedLink]:
        return [item.old for item in self.links if item.old]

    @property
    def up(self) -> list[IssuedLink]:
        return [item.new for item in self.links if item.new]


def make_jobs(change: Change) -> list[Job]:
    """Work that waits for itself in a circle, such as two cables that swap ports, becomes one job."""
    devices = [d for d in change.devices.values() if d.interrupts or not (d.old and d.new)]
    turns = _turns(change, devices)
    links: list[LinkChange] = []
    #: The halves of links that stay down over several jobs. One that goes has the device that it goes with.
    parted: dict[LinkChange, DeviceChange | None] = {}
    for item in change.links:
        visits = _visits(change, item)
        halves = _halves(change, item, turns) if len(visits) == 1 else {}
        parted |= halves
        links += halves or visits
    change = replace(change, links=tuple(links))
    edges = [*_port_edges(change), *_cable_edges(change, parted), *_device_edges(change, devices)]
    edges += [(device, half) for half, device in parted.items() if device]
    circle_of = _circles(edges)
    if swaps := list(_swap_edges(change, circle_of)):
        circle_of = _circles([*edges, *swaps])
    jobs: dict[Hashable, Job] = defaultdict(Job)
    for link in change.links:
        jobs[circle_of.get(link, link)].links.append(link)
    for device in devices:
        jobs[circle_of.get(device, device)].devices.append(device)
    for job in jobs.values():
        job.links = _joined(job.links)
    for first, second in dict.fromkeys((circle_of[a], circle_of[b]) for a, b in edges):
        if first != second:
            jobs[first].unblocks.append(jobs[second])
            jobs[second].waits += 1
    return list(jobs.values())


def _visits(change: Change, item: LinkChange) -> list[LinkChange]:
    """A link between two devices that are each handled in their place goes down twice, once for each.

    Otherwise it would tie them together, and a whole fabric would be replaced in one outage.
    """
    link = item.link
    handled = [d for name in link.devices if (d := change.devices.get(name)) and d.interrupts]
    if item.old != item.new or [d.name for d in handled] != [link.a.device, link.b.device]:
        return [item]
    if link.a in change.dead_before and link.a not in change.new.issued.out_of_service:
        return [item]  # It may not work until both are done.
    one_rack = change.new.devices[link.a.device].rack == change.new.devices[link.b.device].rack
    for device in handled:
        old, new = device.old, device.new
        assert old and new
        # Within one rack, the cable may not reach while only one of them is turned.
        if (old.rack, old.u) != (new.rack, new.u) or (one_rack and old.face != new.face):
            return [item]
    if len({d.new.chassis for d in handled if d.new}) == 1:
        return [item]
    return [replace(item, only_for=device.name) for device in handled]


def _turns(change: Change, devices: list[DeviceChange]) -> dict[str, tuple[int, int]]:
    """The order for devices whose links cannot come back until both ends are done.

    Half of the upper switches go first, so that both the leaves that are done and the others have some.
    """
    turns = {}
    seen: Counter[int] = Counter()
    for index, device in enumerate(d for d in devices if d.interrupts):
        level = change.new.level(device.name)
        if level <= HOST:
            turn = 0
        elif level == LEAF:
            turn = 2
        else:
            turn = 1 if seen[level] % 2 == 0 else 3
        turns[device.name] = (turn, index)
        seen[level] += 1
    return turns


def _halves(
    change: Change, item: LinkChange, turns: Mapping[str, tuple[int, int]]
) -> dict[LinkChange, DeviceChange | None]:
    """A link that would tie switches together goes down with the first device, and returns after the last.

    Gives its going, with that device, and its coming. Gives nothing for any other link.
    """
    if not item.old or not turns:
        return {}
    ends = {p.device for link in item.versions for p in (link.a, link.b) if p.device in turns}
    if len(ends) > 1 and change.old.level(item.old.a.device) == HOST and item.old.a.device in turns:
        # A host that is handled too would tie all its leaves together.
        ends |= turns.keys() & change.old.far_ends[item.old.a.device]
    boxes = {change.new.devices[name].chassis for name in ends if change.new.level(name) >= LEAF}
    old_ends = [port.device for port in (item.old.a, item.old.b) if port.device in turns]
    if len(boxes) < 2 or not old_ends:
        return {}
    first = min(old_ends, key=turns.__getitem__)
    halves: dict[LinkChange, DeviceChange | None] = {
        LinkChange("removed", item.old, None): change.devices[first]
    }
    if item.new:
        halves[LinkChange("added", None, item.new)] = None
    return halves


def _joined(items: list[LinkChange]) -> list[LinkChange]:
    """Where other work ties both devices of a link together after all, it goes down once."""
    visits = Counter(item.link.a for item in items if item.only_for)
    joined = []
    for item in items:
        if not item.only_for or visits[item.link.a] == 1:
            joined.append(item)
        elif item.only_for != item.link.b.device:
            joined.append(replace(item, only_for=""))
    return joined


def _circles(edges: list[_Edge]) -> dict[_Item, int]:
    if not edges:
        return {}
    import networkx as nx

    graph: nx.DiGraph[_Item] = nx.DiGraph(edges)
    circles = nx.strongly_connected_components(graph)
    return {item: number for number, circle in enumerate(circles) for item in circle}


def _together(items: list[_Item]) -> Iterator[_Edge]:
    """A circle through them, which makes them one job."""
    if len(items) > 1:
        yield from pairwise([*items, items[0]])


def _holds(link: IssuedLink, side: Snapshot) -> Iterator[tuple[Hashable, Hashable]]:
    """The places that a link takes up, and what it puts there. Links may share a place if they agree."""
    cables = [(name, side.cables[name].part) for name in link.cable_ids]
    for port, module, index in ((link.a, link.a_module, 0), (link.b, link.b_module, -1)):
        cable = cables[index] if cables else link
        yield ("port", port), link
        yield ("cage", port.device, side.cage(port)), module or cable
        yield ("connector", port.device, side.connector(port)), cable
    for index, position in enumerate(link.positions):
        # Positions come in pairs, with a trunk between them and a cord or jumper on either side.
        yield ("front", position), cables[index + index % 2]
    for name, part in cables:
        if side.cables[name].kind != "trunk":
            yield ("cable", name), (part, ())
            continue
        ends = side.cables[name].legs[0][1:]
        yield ("cable", name), (part, ends)
        for panel, rears in ends:
            numbers = [int(number) for number in re.findall("[0-9]{1,4}", rears)] or [0]
            for number in range(numbers[0], numbers[-1] + 1):
                yield ("rear", panel, number), (name, part, ends)


def _port_edges(change: Change) -> Iterator[_Edge]:
    """A new link waits for the old ones that are in its way."""
    holders = defaultdict(list)
    for item in change.links:
        if item.old:
            for place, content in _holds(item.old, change.old):
                holders[place].append((content, item))
    for item in change.links:
        if not (holders and item.new):
            continue
        holds = _holds(item.new, change.new)
        blockers = (holder for place, own in holds for held, holder in holders.get(place, ()) if held != own)
        yield from ((holder, item) for holder in dict.fromkeys(blockers))


def _cable_edges(change: Change, parted: Container[LinkChange]) -> Iterator[_Edge]:
    """The links of one twin cable or splitter are handled at once. A trunk's come and go one by one."""
    sharing: dict[tuple[str, str], list[_Item]] = defaultdict(list)
    for item in change.links:
        occasion = item.kind if item in parted else item.only_for
        for link, side in ((item.old, change.old), (item.new, change.new)):
            if link is None:
                continue
            for name in link.cable_ids:
                if side.cables[name].kind != "trunk" and item not in sharing[name, occasion]:
                    sharing[name, occasion].append(item)
    for items in sharing.values():
        yield from _together(items)


def _device_edges(change: Change, devices: list[DeviceChange]) -> Iterator[_Edge]:
    """A device is unplugged before it leaves, and is cabled once it has room and is mounted."""
    leaving = defaultdict(list)
    boxes: dict[str, list[_Item]] = defaultdict(list)
    for device in devices:
        if device.old:
            leaving[device.old.rack].append((device.old, device))
        for chassis in {side.chassis for side in (device.old, device.new) if side}:
            boxes[chassis].append(device)
    for items in boxes.values():
        yield from _together(items)
    issued = {device.old.chassis for device in devices if device.old}
    handled = {d.name: d for d in devices if d.old or (d.new and d.new.chassis in issued)}
    for device in devices:
        if device.new is None:
            continue
        for other, blocker in leaving[device.new.rack]:
            if blocker is not device and _overlap(other, device.new):
                handled[device.name] = device
                yield blocker, device
    for item in change.links:
        if item.only_for:
            yield from _together([item, handled[item.only_for]])
            continue
        if item.old:
            yield from ((item, handled[name]) for name in item.old.devices if name in handled)
        if item.new:
            yield from ((handled[name], item) for name in item.new.devices if name in handled)


def _swap_edges(change: Change, circle_of: dict[_Item, int]) -> Iterator[_Edge]:
    """A leaf that must come out before its hosts can move keeps its uplinks until that moment."""
    swapped = {
        device.name: device
        for item in change.of_kind("moved")
        if item.old and item.old.tier == "node-leaf"
        if (device := change.devices.get(item.old.b.device)) and not device.new
        if circle_of[item] == circle_of[device]
    }
    for item in change.links:
        if item.old and item.old.a.device in swapped:
            yield swapped[item.old.a.device], item


def _overlap(a: IssuedDevice, b: IssuedDevice) -> bool:
    return a.u < b.u + b.units and b.u < a.u + a.units
