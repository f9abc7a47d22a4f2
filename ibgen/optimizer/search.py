"""Give each switch a slot: grow a layout, then take parts of it out and put them back where that gains.

Values are whole numbers and the dice are seeded, so a puzzle always gets the same answer.
"""

from collections.abc import Sequence
from random import Random

import numpy as np

from ibgen.model.issued import Spot
from ibgen.optimizer.ground import Flags, Ints, SwitchSlot
from ibgen.optimizer.puzzle import Puzzle

_NOWHERE = -1
_NEVER = 2**62
#: The most switches that one round takes out, and the most exchanges that a switch tries.
_MOST_TAKEN, _MOST_EXCHANGES = 64, 4


class Board:
    """A layout in the making."""

    def __init__(self, puzzle: Puzzle, seed: int) -> None:
        self.puzzle = puzzle
        self.value = puzzle.switch_value
        self._dice = Random(seed)
        ground = puzzle.terrain.ground
        self._rack_of, self._overlaps = ground.rack_of, ground.overlaps
        self._steps = puzzle.terrain.steps_from_slot
        #: By switch, its slot.
        self.at: Ints = np.full(len(puzzle.boxes), _NOWHERE)
        self._values = puzzle.fixed_values.copy()
        self._room = puzzle.room.copy()
        self._covered = np.zeros(len(ground.slots), np.int64)
        self._circles: list[list[int]] = [[c for c in own if c] or [0] for own in puzzle.circles.tolist()]
        #: How often it has rated the slots for a switch. This measures effort, as no clock could repeatably.
        self.work = 0

    def spots(self) -> dict[str, Spot]:
        slots = self.puzzle.terrain.ground.slots
        return {box.devices[0]: slots[at].spot for box, at in zip(self.puzzle.boxes, self.at, strict=True)}

    def start_as_given(self) -> bool:
        """Each switch where the input has it, if the limits allow. False if some switch finds no room."""
        ground = self.puzzle.terrain.ground
        numbers = {slot: number for number, slot in enumerate(ground.slots)}
        for switch, box in enumerate(self.puzzle.boxes):
            slot = numbers.get(SwitchSlot(ground.spots[box.name], box.face))
            if slot is not None and self._open(switch)[slot]:
                self._put(switch, slot)
        return self._grow(np.flatnonzero(self.at == _NOWHERE).tolist(), None)

    def start_afresh(self) -> bool:
        """Switches that have few racks to choose from come first."""
        choices = [int(np.isfinite(needs[0]).sum()) for needs in self.puzzle.needs]
        return all(
            self._grow([n for n, own in enumerate(choices) if own == count], self._central_rack())
            for count in sorted(set(choices))
        )

    def settle(self, sweeps: int) -> None:
        for _ in range(sweeps):
            before = self.value
            for switch in range(len(self.at)):
                self._shift(switch)
            if self.value == before:
                break

    def improve(self, work: int) -> None:
        """Stops early once many rounds in a row gain nothing."""
        end, idle = self.work + work, 0
        while self.work < end and idle < 20 + 4 * len(self.at):
            before, value = self.at.copy(), self.value
            if not self._round() or self.value > value:
                self._go_to(before)
            idle = 0 if self.value < value else idle + 1
        self.settle(2)

    def _round(self) -> bool:
        """Exchange two racks or rows, or take out two racks, two meshes or one, and put them back."""
        self.work += 1
        dice, racks = self._dice, self._rack_of[self.at]
        first, second = dice.randrange(len(self.at)), dice.randrange(len(self.at))
        kind, rack = dice.randrange(8), None
        if kind == 0:
            a, b = int(racks[first]), int(dice.choice([racks[second], self._roomy_rack()]))
            return self._exchange_racks(dice.choice([[(a, b)], self._facing_racks(a, b)]))
        if kind <= 2:
            taken = np.flatnonzero(np.isin(racks, [racks[first], racks[second]])).tolist()
        elif kind <= 4:
            taken = sorted({*self._mesh(first), *self._mesh(second)})
        else:
            taken = self._mesh(first)
            rack = dice.choice([None, self._roomy_rack(), self._roomy_rack(near=second)])
        if len(taken) > _MOST_TAKEN:
            taken = dice.sample(taken, _MOST_TAKEN)
        for switch in taken:
            self._lift(switch)
        if not self._grow(taken, rack):
            return False
        for switch in taken:
            self._shift(switch)
        return True

    def _mesh(self, switch: int) -> list[int]:
        """One of its circles, and the switches that share it: a pod, or a core group and its spines."""
        puzzle = self.puzzle
        if not (circles := [circle for circle in self._circles[switch] if puzzle.members[circle]]):
            return [switch]
        circle = self._dice.choice(circles)
        sharing = np.flatnonzero((puzzle.circles == circle).any(axis=1)).tolist()
        return sorted({*puzzle.members[circle], *sharing})

    def _roomy_rack(self, near: int | None = None) -> int:
        """A rack by chance, the likelier the more free slots it has, and the nearer it is to a switch."""
        free = self._covered == 0
        free_slots = np.bincount(self._rack_of[free], minlength=self._room.shape[1])
        weights = np.where(self._room[0] > 0, free_slots**3, 0)
        if near is not None:
            along_m = self.puzzle.terrain.ground.crossings(self._rack_of[self.at[near]])[2]
            weights = weights / (1 + along_m) / (1 + along_m) / (1 + along_m)
        return self._dice.choices(range(len(weights)), (weights + 1e-9).tolist())[0]

    def _central_rack(self) -> int:
        """Of a few roomy racks, the one with the shortest ways to all others."""
        racks = [self._roomy_rack() for _ in range(self._dice.choice([1, 8, 8]))]
        return min(racks, key=lambda rack: round(self.puzzle.terrain.ground.crossings(rack)[2].sum(), 3))

    def _facing_racks(self, a: int, b: int) -> list[tuple[int, int]]:
        """Each rack of the row of one, with the rack at the same place in the row of the other."""
        racks = self.puzzle.terrain.ground.racks
        own, other = (
            {rack.x_m: n for n, rack in enumerate(racks) if (rack.hall, rack.y_m) == (one.hall, one.y_m)}
            for one in (racks[a], racks[b])
        )
        return [(rack, other[x_m]) for x_m, rack in own.items() if x_m in other]

    def _exchange_racks(self, pairs: Sequence[tuple[int, int]]) -> bool:
        """Each switch keeps its place in the order of its rack's slots, where the other rack has that."""
        target = {near: far for a, b in pairs if a != b for near, far in ((a, b), (b, a))}
        moves = [
            (n, target[rack]) for n, rack in enumerate(self._rack_of[self.at].tolist()) if rack in target
        ]
        moves.sort(key=lambda move: self.at[move[0]])
        for switch, _ in moves:
            self._lift(switch)
        left = []
        for switch, rack in moves:
            self.work += 1
            if len(slots := np.flatnonzero(self._open(switch) & (self._rack_of == rack))):
                self._put(switch, slots[0])
            else:
                left.append(switch)
        return self._grow(left, None)

    def _grow(self, waiting: Sequence[int], rack: int | None) -> bool:
        """The first goes to `rack`. Then comes, each time, the one with the most links to those put here."""
        order = self._dice.sample(waiting, len(waiting))
        links = self.puzzle.links[np.ix_(order, order)]
        pull = np.zeros(len(order), np.int64)
        for _ in order:
            next_one = int(pull.argmax())
            switch = order[next_one]
            pull += links[next_one]
            pull[next_one] = -_NEVER
            usable = self._open(switch)
            if rack is not None and (wished := usable & (self._rack_of == rack)).any():
                usable = wished
            rack = None
            slot = int(np.where(usable, self._rating(switch), _NEVER).argmin())
            if not usable[slot]:
                return False
            self._put(switch, slot)
        return True

    def _shift(self, switch: int) -> None:
        """Move it to a free slot or exchange it with another switch, whichever gains most."""
        puzzle, at = self.puzzle, self.at
        here, rating = at[switch], self._rating(switch)
        usable = self._open(switch)
        free = int(np.where(usable, rating, _NEVER).argmin())
        least = min(rating[free] - rating[here], 0) if usable[free] else 0
        theirs = self._values[:, here][puzzle.circles] - self._values[puzzle.circles, at[:, None]]
        between = puzzle.tariffs[puzzle.pairs[switch], self._steps(here)[at]]
        changes = rating[at] - rating[here] + theirs.sum(axis=1) + 2 * between
        changes[~puzzle.fits[switch][at]] = 0
        for _ in range(_MOST_EXCHANGES):
            other = int(changes.argmin())
            if changes[other] >= least:
                break
            if self._may_exchange(switch, other):
                there = at[other]
                self._move([(switch, there), (other, here)])
                return
            changes[other] = 0
        if least < 0:
            self._move([(switch, free)])

    def _may_exchange(self, a: int, b: int) -> bool:
        limits, needs = self.puzzle.limits, self.puzzle.needs
        racks = self._rack_of[self.at[a]], self._rack_of[self.at[b]]
        if racks[0] == racks[1]:
            return True
        for leaving, coming, rack in ((a, b, racks[0]), (b, a, racks[1])):
            room = self._room[:, rack].copy()
            room[limits[leaving]] += needs[leaving][:, rack]
            if (room[limits[coming]] < needs[coming][:, rack]).any():
                return False
        return True

    def _rating(self, switch: int) -> Ints:
        """The value of its links in each slot."""
        self.work += 1
        first, *others = self._circles[switch]
        rating: Ints = self._values[first]
        for circle in others:
            rating = rating + self._values[circle]
        return rating

    def _open(self, switch: int) -> Flags:
        """The free slots that it may take."""
        puzzle = self.puzzle
        racks = np.logical_and.reduce(self._room[puzzle.limits[switch]] >= puzzle.needs[switch])
        if self.at[switch] != _NOWHERE:
            racks[self._rack_of[self.at[switch]]] = True
        usable: Flags = racks[self._rack_of] & (self._covered == 0) & puzzle.fits[switch]
        return usable

    def _go_to(self, slots: Ints) -> None:
        self._move([(switch, slots[switch]) for switch in np.flatnonzero(self.at != slots).tolist()])

    def _move(self, moves: Sequence[tuple[int, int]]) -> None:
        for switch, _ in moves:
            if self.at[switch] != _NOWHERE:
                self._lift(switch)
        for switch, slot in moves:
            self._put(switch, slot)

    def _put(self, switch: int, slot: int) -> None:
        puzzle, rack, steps = self.puzzle, self._rack_of[slot], self._steps(slot)
        self.at[switch] = slot
        self.value += sum(self._values.item(circle, slot) for circle in self._circles[switch])
        self._covered[self._overlaps[slot]] += 1
        self._room[puzzle.limits[switch], rack] -= puzzle.needs[switch][:, rack]
        for circle, tariff in puzzle.memberships[switch]:
            self._values[circle] += tariff.take(steps)

    def _lift(self, switch: int) -> None:
        slot = self.at[switch]
        puzzle, rack, steps = self.puzzle, self._rack_of[slot], self._steps(slot)
        self.at[switch] = _NOWHERE
        self.value -= sum(self._values.item(circle, slot) for circle in self._circles[switch])
        self._covered[self._overlaps[slot]] -= 1
        self._room[puzzle.limits[switch], rack] += puzzle.needs[switch][:, rack]
        for circle, tariff in puzzle.memberships[switch]:
            self._values[circle] -= tariff.take(steps)
