"""The floor without the switches that may move: what stays, the room that is left, and the distances."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import count, islice
from statistics import mean
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ibgen.floor.boxes import Box
from ibgen.floor.placement import place
from ibgen.floor.runs import Runs
from ibgen.inventory.site import ROW_PITCH_M
from ibgen.model.floor import Rack
from ibgen.model.grouping import grouped
from ibgen.model.issued import Spot
from ibgen.model.kinds import Face
from ibgen.model.names import rack_word
from ibgen.optimizer.shapes import Variant

Floats = NDArray[np.float64]
Ints = NDArray[np.int64]
Flags = NDArray[np.bool_]

#: The length of a way between halls that no duct joins.
_NO_WAY_M = 1e6


class SwitchSlot(NamedTuple):
    """A place for a switch of one height and face. The slots of a rack may overlap."""

    spot: Spot
    face: Face


class Ground:
    """Racks and slots are known by their index in `racks` and `slots`."""

    def __init__(self, base: Variant, vacates_unlisted: bool = True) -> None:
        """`vacates_unlisted`: switches in racks beyond the site's rows move into the rows. Else they stay."""
        self._site = site = base.inventory.site
        self._lock = base.lock
        placement = place(base.inventory, base.designs, base.homes, base.lock)
        self.spots = {box.name: placement.spots[box.devices[0]] for box in placement.boxes.values()}
        boxes = {box.name: box for box in placement.boxes.values()}
        #: The racks that no sheet can name, since the site's rows lack them.
        self.unlisted = placement.racks.keys() - site.places.keys() if site.places else set()
        self.moving = [
            box
            for box in boxes.values()
            if self._may_move(box) and (vacates_unlisted or self.spots[box.name].rack not in self.unlisted)
        ]
        moving = {box.name for box in self.moving}
        self.staying = {name: box for name, box in boxes.items() if name not in moving}
        self.added = [] if site.places else list(self._spare_row(placement.racks))
        self.racks = [*placement.racks.values(), *self.added]
        self.number = {rack.name: number for number, rack in enumerate(self.racks)}
        self.floor = placement.floor
        self._runs = Runs(replace(placement, racks={rack.name: rack for rack in self.racks}), site.where)
        self._crossings: dict[int, Floats] = {}
        self._depths_m = np.array([rack.depth_m for rack in self.racks])

        self._taken = {rack.name: self._reserved() for rack in self.added}
        self._taken |= {rack: set(units) for rack, units in placement.taken_units.items()}
        self._in_rack = grouped((self.spots[name].rack, box) for name, box in self.staying.items())
        self.power_w = np.array([rack.power_kw * 1000.0 for rack in self.racks])
        for box in self.moving:
            self._taken[self.spots[box.name].rack] -= _units(self.spots[box.name])
        for item in placement.equipment:
            self.power_w[self.number[item.rack]] -= item.power_w
            if item.kind == "cable manager" and all(b.is_host for b in self._in_rack.get(item.rack, ())):
                self._taken[item.rack] -= _units(Spot(item.rack, item.u, item.units))
        self.units = np.array([float(rack.units - len(self._taken[rack.name])) for rack in self.racks])
        for name, box in self.staying.items():
            self.power_w[self.number[self.spots[name].rack]] -= box.power_w
            self.units[self.number[self.spots[name].rack]] -= box.spare_units

        closed = {self.spots[name].rack for name, box in self.staying.items() if box.own_rack}
        closed |= {rack for d in base.designs for panels in d.spec.panels.values() for rack in panels.via}
        self._open = np.array([r.name not in closed and r.name not in self.unlisted for r in self.racks])

    def allowed(self, racks: Sequence[str]) -> Flags:
        """The racks that a switch may stand in, if the inventory names these for it."""
        if not racks:
            return self._open
        named = {rack_word(name).lower() for name in racks}
        return np.array(
            [rack_word(r.name).lower() in named and r.name not in self.unlisted for r in self.racks]
        )

    @cached_property
    def slots(self) -> list[SwitchSlot]:
        found: dict[SwitchSlot, None] = {}
        for (units, face), boxes in grouped(((box.units, box.face), box) for box in self.moving).items():
            allowed = np.any([self.allowed(racks) for racks in {box.racks for box in boxes}], axis=0)
            least_w = max(min(box.power_w for box in boxes), 1)
            for number in np.flatnonzero(allowed):
                most = min(len(boxes), max(int(self.power_w[number] // least_w), 0))
                for spot in self._spots_in(self.racks[number], units, most):
                    found[SwitchSlot(spot, face)] = None
            for box in boxes:
                if self.spots[box.name].rack not in self.unlisted:
                    found[SwitchSlot(self.spots[box.name], face)] = None
        return list(found)

    @cached_property
    def rack_of(self) -> Ints:
        """By slot."""
        return np.array([self.number[slot.spot.rack] for slot in self.slots], np.int64)

    @cached_property
    def overlaps(self) -> list[Ints]:
        """For each slot, the slots that share a unit with it, and itself."""
        at = grouped(((s.spot.rack, u), n) for n, s in enumerate(self.slots) for u in _units(s.spot))
        return [np.unique([n for u in _units(s.spot) for n in at[s.spot.rack, u]]) for s in self.slots]

    def height_m(self, spot: Spot) -> float:
        return self.racks[self.number[spot.rack]].height_m(spot.u, spot.units)

    def run_m(self, a: str, b: str) -> float:
        """Between two boxes that stay."""
        return self._runs.direct(self.staying[a].devices[0], self.staying[b].devices[0]).length_m

    def runs_m(self, origin: SwitchSlot) -> Floats:
        """The run to every slot, as `Runs.between` has it."""
        own, height_m = self.number[origin.spot.rack], self.height_m(origin.spot)
        out_m, in_m, along_m, exact_m = self.crossings(own)[:, self.rack_of]
        length_m = np.where(
            self.rack_of == own,
            abs(self._heights_m - height_m),
            abs(out_m - height_m) + along_m + abs(in_m - self._heights_m),
        )
        turned = self._rear != (origin.face == "rear")
        length_m += np.where(turned, (self._depths_m[own] + self._depths_m[self.rack_of]) / 2, 0)
        runs_m: Floats = self.with_slack(length_m) + exact_m
        return runs_m

    def with_slack(self, length_m: Floats) -> Floats:
        return (length_m + 2 * self.floor.dressing_m) * (1 + self.floor.slack_percent / 100)

    def crossings(self, rack: int) -> Floats:
        """A row for each field of `Crossing`, and a column for each rack."""
        if rack not in self._crossings:
            ways = (self._runs.crossing(self.racks[rack], other) for other in self.racks)
            self._crossings[rack] = np.array([way or (0, 0, _NO_WAY_M, 0) for way in ways]).T
        return self._crossings[rack]

    @cached_property
    def _heights_m(self) -> Floats:
        return np.array([self.height_m(slot.spot) for slot in self.slots])

    @cached_property
    def _rear(self) -> Flags:
        return np.array([slot.face == "rear" for slot in self.slots])

    def _may_move(self, box: Box) -> bool:
        """A switch with a written rack and no unit may move within that rack, unless it has a row already."""
        issued = any(name in self._lock.devices or name in self._lock.spots for name in box.devices)
        return not (box.is_host or issued or (box.fixed and (box.fixed.u or box.fixed.row)))

    def _reserved(self) -> set[int]:
        return {u for span in self._site.rack.reserved for u in span if u <= self._site.rack.units}

    def _spare_row(self, racks: Mapping[str, Rack]) -> Iterator[Rack]:
        """On a floor that ibgen assumed, empty racks behind the last row."""
        wanted = len({self.spots[box.name].rack for box in self.moving if not box.racks})
        if not wanted or self._site.listed_racks:
            return
        size = self._site.rack._asdict()
        del size["reserved"]
        taken = {rack_word(name).lower() for name in (*racks, *self._site.sizes)}
        names = (name for number in count(1) if (name := f"X{number:02}").lower() not in taken)
        across = Counter(rack.y_m for rack in racks.values()).most_common(1)[0][1]
        first = max(across - wanted - 1, 0) // 2
        y_m = max(rack.y_m for rack in racks.values()) + ROW_PITCH_M
        for column, name in enumerate(islice(names, wanted + 1), first):
            x_m = round((column + 0.5) * size["width_m"], 4)
            yield Rack(name=name, x_m=x_m, y_m=y_m, assumed=True, **size)

    def _spots_in(self, rack: Rack, units: int, most: int) -> Sequence[Spot]:
        """As many as its power allows at the end that faces the trays, and as many beside its hosts."""
        every, manager_units = self._site.cable_managers
        taken, spots = set(self._taken[rack.name]), []
        overhead = self.floor.halls[rack.hall].tray_height_m > 0
        for u in rack.places(units, from_top=overhead or bool(every)):
            spot = Spot(rack.name, u, units)
            if taken.isdisjoint(_units(spot)):
                spots.append(spot)
                taken |= _units(spot)
                if every and len(spots) % every == 0:
                    below = u + units if rack.units_from == "top" else u - manager_units
                    taken |= _units(Spot(rack.name, below, manager_units))
        spots.sort(key=self.height_m, reverse=overhead)
        if not (others := self._in_rack.get(rack.name)):
            return spots[:most]
        middle_m = mean(self.height_m(self.spots[box.name]) for box in others)
        return [*spots[:most], *sorted(spots, key=lambda spot: abs(self.height_m(spot) - middle_m))[:most]]


def is_guessed_host(box: Box) -> bool:
    """The inventory gives this host no rack, so ibgen chose one."""
    return box.is_host and (not box.fixed or box.fixed.assumed) and not box.racking.racks


def _units(spot: Spot) -> set[int]:
    return set(range(spot.u, spot.u + spot.units))
