"""Gather cables into bundles, divide those into looms that a crew can pull, and even out their lengths."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cache
from math import ceil

from ibgen.cabling.joints import Choice, Piece
from ibgen.cabling.light import judge
from ibgen.model.devices import Device, Panel, Switch
from ibgen.model.floor import Rack
from ibgen.model.grouping import grouped
from ibgen.model.hardware import Catalog, Fiber
from ibgen.model.issued import Issued
from ibgen.model.kinds import Medium
from ibgen.model.names import rack_word
from ibgen.model.wiring import Budget, Bundle, Cable, End, Loom, RackSide
from ibgen.model.words import natural

#: In pull order: copper is heavy, so it lies under the fiber.
_MEDIUM_CODES: Mapping[Medium, str] = {
    "dac": "DAC",
    "acc": "ACC",
    "aoc": "AOC",
    "multimode": "MM",
    "single-mode": "SM",
    "unknown": "X",
}


@cache
def bundle_name(a: str, b: str, medium: Medium) -> str:
    return f"{'+'.join(map(rack_word, sorted({a, b}, key=natural)))}-{_MEDIUM_CODES[medium]}"


def make_bundles(
    cables: Iterable[Cable], devices: Mapping[str, Device], floor: Mapping[str, Rack], most: int
) -> tuple[Bundle, ...]:
    """Runs between racks come first, copper before fiber and long before short; then each rack's own."""
    members = grouped([(cable.bundle, cable) for cable in cables])
    media = list(_MEDIUM_CODES)
    racks = {name: _racks(own[0]) for name, own in members.items()}

    def rank(name: str) -> tuple[bool, int, float, tuple[str | int, ...]]:
        between = racks[name][0] != racks[name][1]
        longest_m = max([cable.length_m for cable in members[name]]) if between else 0
        return not between, media.index(members[name][0].medium), -longest_m, natural(name)

    sides = _Sides(devices)
    return tuple(
        Bundle(
            name=name,
            order=order,
            racks=racks[name],
            medium=members[name][0].medium,
            looms=_looms(name, members[name], sides, floor, most),
        )
        for order, name in enumerate(sorted(members, key=rank), 1)
    )


def _racks(cable: Cable) -> tuple[str, str]:
    """Those of the leg that gives a cable its bundle."""
    leg = next(leg for leg in cable.legs if bundle_name(leg.a.rack, leg.b.rack, cable.medium) == cable.bundle)
    a, b = sorted((leg.a.rack, leg.b.rack), key=natural)
    return a, b


class _Sides:
    """Which side of its rack a plug is nearer to, for someone who faces it."""

    def __init__(self, devices: Mapping[str, Device]) -> None:
        self.devices = devices
        self._left: dict[tuple[str, str], frozenset[str]] = {}

    def of(self, end: End) -> RackSide:
        device = self.devices[end.device]
        if isinstance(device, Panel):
            across = ceil(device.model.positions / device.model.face_rows)
            left = (int(end.ports[0][1:]) - 1) % across < across / 2
            return "left" if left == end.ports[0].startswith("F") else "right"
        assert isinstance(device, Switch)
        model, key = device.model, (device.model.name, device.letter)
        if key not in self._left:
            cages = ceil(model.cages / model.face_rows / 2) * model.face_rows
            self._left[key] = frozenset(model.cage_label(cage + 1, device.letter) for cage in range(cages))
        return "left" if end.cage in self._left[key] else "right"


def _looms(
    name: str, cables: Sequence[Cable], sides: _Sides, floor: Mapping[str, Rack], most: int
) -> tuple[Loom, ...]:
    """A bundle that is too large is divided at the end with fewer switches or panels, by side and device."""
    if len(cables) <= most:
        return (Loom(name, tuple([cable.id for cable in cables])),)
    racks = _racks(cables[0])
    ends = [_fabric_ends(cables, rack, sides.devices) for rack in dict.fromkeys(racks)]
    # Two racks that each hold hosts and switches have no end at which every cable meets a switch.
    whole = [own for own in ends if own] or [[cable.legs[0].b for cable in cables]]
    dressed = min(reversed(whole), key=lambda own: len({end.device for end in own}))
    by_device = grouped(
        [((end.rack, sides.of(end), end.u, end.device), c.id) for end, c in zip(dressed, cables, strict=True)]
    )
    by_side = grouped(((rack, side), (u, device, ids)) for (rack, side, u, device), ids in by_device.items())
    looms: list[Loom] = []
    for (rack, side), own in sorted(by_side.items()):
        own.sort(key=lambda item: -floor[rack].height_m(item[0], 1))
        for devices, ids in _packed({device: ids for _, device, ids in own}, most):
            looms.append(Loom(f"{name}.{len(looms) + 1}", ids, rack, side, devices))
    return tuple(looms)


def _fabric_ends(cables: Sequence[Cable], rack: str, devices: Mapping[str, Device]) -> list[End]:
    """Each cable's end at a switch or panel in this rack. Empty unless all have one."""
    ends = []
    for cable in cables:
        _, a, b = cable.legs[0]
        if b.rack == rack and devices[b.device].fabric:
            ends.append(b)
        elif a.rack == rack and devices[a.device].fabric:
            ends.append(a)
        else:
            return []
    return ends


def _packed(cables: Mapping[str, list[str]], most: int) -> Iterator[tuple[tuple[str, ...], tuple[str, ...]]]:
    """Neighbors share a loom while they fit. A device with too many gets looms of equal size."""
    devices: list[str] = []
    ids: list[str] = []
    for device, own in cables.items():
        if ids and len(ids) + len(own) > most:
            yield tuple(devices), tuple(ids)
            devices, ids = [], []
        if len(own) > most:
            size = ceil(len(own) / ceil(len(own) / most))
            yield from (((device,), tuple(own[first : first + size])) for first in range(0, len(own), size))
        else:
            devices.append(device)
            ids += own
    if ids:
        yield tuple(devices), tuple(ids)


def even_lengths(choices: Sequence[Choice], catalog: Catalog, lock: Issued) -> None:
    """Give each new cable between two racks the longest length of its bundle, where its kind has that."""
    places = grouped(
        (bundle_name(*racks, choice.medium), (choice, index))
        for choice in choices
        for index, piece in enumerate(choice.pieces)
        if piece.kind == "direct" and piece.entry and len(set(racks := piece.joints[0][1].racks)) > 1
    )
    for members in places.values():
        longest_m = max(choice.pieces[index].stocked.length_m for choice, index in members)
        for choice, index in members:
            piece = choice.pieces[index]
            issued = (lock.cables.get(joint.issued_cable(0)) for _, joint in piece.joints)
            if not any(cable and cable.part == piece.stocked.part for cable in issued):
                choice.pieces[index] = _lengthened(piece, longest_m, choice, catalog)


def _lengthened(piece: Piece, length_m: float, choice: Choice, catalog: Catalog) -> Piece:
    assert piece.entry
    stocked = next((stocked for stocked in piece.entry.lengths if stocked.length_m == length_m), None)
    if stocked is None:
        return piece
    if isinstance(piece.entry, Fiber):
        budgets = {}
        for _, joint in piece.joints:
            ends = (choice.modules[joint.sides[0].cage], choice.modules[joint.sides[1].cage])
            if not isinstance(budget := judge(ends, [(piece.entry, stocked)], None, catalog.grades), Budget):
                return piece
            budgets[joint] = budget
        choice.budgets.update(budgets)
    return replace(piece, stocked=stocked)
