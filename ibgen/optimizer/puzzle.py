"""One shape on one floor as arrays: what each switch's links cost in each slot, and what a rack can hold."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator, Mapping
from math import ceil

import numpy as np
from numpy.typing import NDArray

from ibgen.floor.boxes import Box
from ibgen.model.grouping import grouped
from ibgen.optimizer.ground import Flags, Floats, Ground, Ints, SwitchSlot
from ibgen.optimizer.shapes import Variant
from ibgen.optimizer.tariffs import LinkKind, Tariffs, Tie, ties_of

_Links = tuple[tuple[LinkKind, int], ...]
#: The room in each rack, and by switch what it needs of that in each rack.
_Limit = tuple[Floats, Mapping[int, Floats]]


class Terrain:
    """What the puzzles of one floor share."""

    def __init__(self, ground: Ground, tariffs: Tariffs) -> None:
        self.ground = ground
        self.tariffs = tariffs
        self._from_slot: list[NDArray[np.uint16] | None] = [None] * len(ground.slots)
        self._values: dict[tuple[tuple[str, ...], bytes], Ints] = {}
        self._ties: dict[Variant, list[Tie]] = {}

    def ties(self, variant: Variant) -> list[Tie]:
        if variant not in self._ties:
            self._ties[variant] = [tie for design in variant.designs for tie in ties_of(design)]
        return self._ties[variant]

    def steps_from_box(self, name: str) -> NDArray[np.uint16]:
        """The step of a tariff that the run to each slot has, from a box that stays."""
        return self._steps_from(SwitchSlot(self.ground.spots[name], self.ground.staying[name].face))

    def value_to(self, names: tuple[str, ...], tariff: Ints) -> Ints:
        """In each slot, the value of links to these boxes that stay."""
        key = names, tariff.tobytes()
        if key not in self._values:
            self._values[key] = np.sum([tariff.take(self.steps_from_box(name)) for name in names], axis=0)
        return self._values[key]

    def _steps_from(self, origin: SwitchSlot) -> NDArray[np.uint16]:
        return self.tariffs.steps(self.ground.runs_m(origin)).astype(np.uint16)

    def steps_from_slot(self, slot: int) -> NDArray[np.uint16]:
        steps = self._from_slot[slot]
        if steps is None:
            steps = self._from_slot[slot] = self._steps_from(self.ground.slots[slot])
            steps[slot] = 0
        return steps


class Puzzle:
    """Switches are known by their index in `boxes`.

    The neighbors to which a switch has like links form a circle, such as the spines of a leaf's pod. Many
    switches share each circle, so the value of the links to it is kept once, for every slot.
    """

    def __init__(
        self, terrain: Terrain, variant: Variant, most_lost_percent: float | None = None, crowding: int = 0
    ) -> None:
        self.terrain = terrain
        self.variant = variant
        self.most_lost_percent = most_lost_percent
        self.crowding = crowding
        ground = self._ground = terrain.ground
        self.boxes = [box for box in variant.boxes if box.name not in ground.staying]
        self._index = {box.name: number for number, box in enumerate(self.boxes)}
        self._box_of = {name: box for box in (*ground.staying.values(), *self.boxes) for name in box.devices}
        forms = [(slot.spot.units, slot.face) for slot in ground.slots]
        fitting = {
            form: np.array([form == other for other in forms], bool)
            for form in {(box.units, box.face) for box in self.boxes}
        }
        #: By switch, the slots of its height and face.
        self.fits: list[Flags] = [fitting[box.units, box.face] for box in self.boxes]
        switches = {switch.chassis: switch.tier for d in variant.designs for switch in d.switches.values()}
        self.switch_value = sum(
            terrain.tariffs.of_switch(tier.model.parts[tier.airflow], tier.model.power_typical_w)
            for tier in switches.values()
        )
        self._find_circles()
        self._find_limits()

    def _links(self) -> Mapping[int, Mapping[str, _Links]]:
        """By switch and by the box at the far end. Links that are built now count twice beside later ones."""
        inventory = self.variant.inventory
        phases = {name: switch.phase for d in self.variant.designs for name, switch in d.switches.items()}
        phases |= {name: host.phase for name, host in inventory.hosts.items()}
        found: dict[int, dict[str, Counter[LinkKind]]] = {
            n: defaultdict(Counter) for n in self._index.values()
        }
        for tie in self.terrain.ties(self.variant):
            is_early = max(phases[tie.a], phases[tie.b]) <= inventory.phase < inventory.last_phase
            a, b = self._box_of[tie.a].name, self._box_of[tie.b].name
            for near, far in ((a, b), (b, a)):
                if near in self._index and near != far:
                    found[self._index[near]][far][tie.kind] += tie.links * (2 if is_early else 1)
        return {n: {far: tuple(kinds.items()) for far, kinds in own.items()} for n, own in found.items()}

    def _find_circles(self) -> None:
        ground, count = self._ground, len(self.boxes)
        numbers: dict[_Links, int] = {(): 0}
        circles: dict[tuple[int, tuple[str, ...]], int] = {(0, ()): 0}
        own_circles = []
        #: For each pair of switches, its row in `tariffs`, and its number of links.
        self.pairs = np.zeros((count, count), np.uint16)
        self.links = np.zeros((count, count), np.uint16)
        for number, neighbors in self._links().items():
            alike = []
            for far, links in neighbors.items():
                tariff = numbers.setdefault(links, len(numbers))
                alike.append(((tariff, far in self._index), far))
                if far in self._index:
                    self.pairs[number, self._index[far]] = tariff
                    self.links[number, self._index[far]] = sum(count for _, count in links)
            keys = [(tariff, tuple(sorted(names))) for (tariff, _), names in grouped(alike).items()]
            own_circles.append([circles.setdefault(key, len(circles)) for key in keys])
        self.tariffs = np.array([self.terrain.tariffs.tariff(links, self.crowding) for links in numbers])
        width = max(1, *map(len, own_circles))
        #: By switch, its circles. Circle 0 is empty, and fills up the rows.
        self.circles: Ints = np.array([own + [0] * (width - len(own)) for own in own_circles])
        #: By circle and slot, the value of the links to the devices that stay.
        self.fixed_values: Ints = np.zeros((len(circles), len(ground.slots)), np.int64)
        #: By switch, the circles that it is in, each with its tariff.
        self.memberships: list[list[tuple[int, Ints]]] = [[] for _ in self.boxes]
        #: By circle, the switches in it that may move.
        self.members: list[list[int]] = [[] for _ in circles]
        for (tariff, names), circle in circles.items():
            self.members[circle] = [self._index[name] for name in names if name in self._index]
            for member in self.members[circle]:
                self.memberships[member].append((circle, self.tariffs[tariff]))
            if names and not self.members[circle]:
                self.fixed_values[circle] = self.terrain.value_to(names, self.tariffs[tariff])

    def _find_limits(self) -> None:
        ground = self._ground
        ones = np.ones(len(ground.racks))
        allowed = {racks: ground.allowed(racks) for racks in {box.racks for box in self.boxes}}
        # Power comes first. A switch needs endless power in a rack that it may not stand in.
        watts = {n: np.where(allowed[box.racks], box.power_w, np.inf) for n, box in enumerate(self.boxes)}
        units = {n: ones * (box.units + box.spare_units) for n, box in enumerate(self.boxes)}
        limits: list[_Limit] = [(ground.power_w, watts), (ground.units, units)]
        # A variant has its own copy of each tier, so tiers go by their place in the inventory.
        for tier, boxes in grouped((box.racking.source.path, box) for box in self.boxes).items():
            if per_rack := boxes[0].racking.per_rack:
                others = [box for box in ground.staying.values() if box.racking.source.path == tier]
                limits.append(self._at_most(per_rack, [box for box in boxes if not box.fixed], others))
        if self.crowding > 1:
            fullest = Counter(ground.spots[box.name].rack for box in ground.moving).most_common(1)[0][1]
            limits.append(self._at_most(ceil(fullest / (self.crowding // 4 or 1)), self.boxes, []))
        if self.most_lost_percent is not None:
            limits += self._loss_limits(self.most_lost_percent)
        self.room: Floats = np.array([room for room, _ in limits]) + 1e-6
        own = grouped(
            (n, (limit, need)) for limit, (_, needs) in enumerate(limits) for n, need in needs.items()
        )
        #: By switch: its limits, and what it needs of each in each rack.
        self.limits: list[Ints] = [np.array([limit for limit, _ in own[n]]) for n in range(len(self.boxes))]
        self.needs: list[Floats] = [np.array([need for _, need in own[n]]) for n in range(len(self.boxes))]

    def _at_most(self, most: int, boxes: list[Box], staying: list[Box]) -> _Limit:
        room = np.full(len(self._ground.racks), float(most))
        for box in staying:
            room[self._rack(box)] -= 1
        return room, dict.fromkeys((self._index[box.name] for box in boxes), np.ones(len(room)))

    def _loss_limits(self, percent: float) -> Iterator[_Limit]:
        """A rack takes down the ports of its leaves and hosts. It holds at most half of what joins others."""
        racks = len(self._ground.racks)
        for design in self.variant.designs:
            wires = [wire for wire in design.wires if wire.host_port and not wire.absent]
            room = np.full(racks, len(wires) * percent / 100)
            needs: dict[int, Floats] = {}
            for wire in wires:
                home, leaf = self._rack(self._box_of[wire.a]), self._box_of[wire.b]
                room[home] -= 1
                if leaf.name in self._index:
                    need = needs.setdefault(self._index[leaf.name], np.zeros(racks))
                    need += 1
                    need[home] -= 1
                elif self._rack(leaf) != home:
                    room[self._rack(leaf)] -= 1
            upper: dict[Hashable, dict[str, Box]] = defaultdict(dict)
            for switch in design.switches.values():
                box, station = self._box_of[switch.name], switch.station
                if box.name in self._index:
                    needs.setdefault(self._index[box.name], np.zeros(racks))
                if box.role != "leaf":
                    pod = (station.leaf_group, station.pod) if box.role == "spine" else None
                    upper[pod][box.name] = box
            yield room, needs
            for group in upper.values():
                moving = [box for box in group.values() if box.name in self._index]
                staying = [box for box in group.values() if box.name not in self._index]
                yield self._at_most(ceil(len(group) / 2), moving, staying)

    def _rack(self, box: Box) -> int:
        return self._ground.number[self._ground.spots[box.name].rack]
