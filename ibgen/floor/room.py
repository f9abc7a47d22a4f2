"""The racks while they are being filled."""

from collections import Counter
from collections.abc import Iterable, Sequence
from math import ceil
from typing import Any

from ibgen.diagnostics import quoted, refusal, suggest_later
from ibgen.floor.boxes import Box
from ibgen.inventory.limits import check_size
from ibgen.inventory.spec import Racking, RackSize, Site
from ibgen.model.floor import Equipment, places
from ibgen.model.hardware import OwnRack
from ibgen.model.issued import Spot
from ibgen.model.names import rack_word
from ibgen.model.notices import Where


class Space:
    """The room in one rack. Units have the rack's own numbers."""

    def __init__(self, name: str, site: Site) -> None:
        self.name = name
        self.own_rack: OwnRack | None = None
        self.roles: set[str] = set()
        #: The hosts, or the switch chassis, of each group.
        self.counts: Counter[Racking] = Counter()
        self.power_w = 0.0
        self.equipment: list[Equipment] = []
        #: What stands in each unit that is taken.
        self.holders: dict[int, str] = {}
        self._site = site
        self._spare_units = 0.0
        self._switches = 0
        #: Bit u is set where unit u is taken, and in `_blocked` where that is by no device of a fabric.
        self._used = self._blocked = 0
        self.size = self._sized()
        for span in self.size.reserved:
            if units := len(range(span.start, min(span.stop, self.size.units + 1))):
                self.block(Equipment(name="reserved", kind="reserved", rack=name, u=span.start, units=units))

    def become(self, own_rack: OwnRack) -> None:
        """Be the rack that a system comes in."""
        self.own_rack = own_rack
        self.size = self._sized(units=own_rack.units, power_kw=own_rack.power_kw)

    def _sized(self, **own: float) -> RackSize:
        sizes: dict[str, Any] = self._site.rack._asdict() | own | dict(self._site.sizes.get(self.name, {}))
        return RackSize(**sizes)

    @property
    def is_vacant(self) -> bool:
        return not self.roles and all(item.kind == "reserved" for item in self.equipment)

    def is_free(self, u: int, units: int) -> bool:
        return not self._used & _bits(u, units)

    def find(self, box: Box, spare_room: bool = True) -> int | None:
        """The unit for a box. With `spare_room`, the rack's power and the room for panels must hold too."""
        counts_down = self.size.units_from == "top"
        # Hosts fill a rack from the bottom, and switches from the top.
        candidates: Iterable[int] = places(self.size.units, box.units, rising=box.is_host != counts_down)
        if self.own_rack or box.own_rack:
            slots = self.own_rack.slots if self.own_rack and self.own_rack == box.own_rack else ()
            candidates = (self.size.units + 2 - u - box.units if counts_down else u for u in slots)
        elif spare_room and not self.holds([box]):
            return None
        needed = _bits(0, box.units)
        return next((u for u in candidates if not self._used >> u & needed), None)

    def holds(self, boxes: Sequence[Box]) -> bool:
        """Whether the units and the power add up. An empty rack powers any one box."""
        power_w = self.power_w + sum([box.power_w for box in boxes])
        spare_units = ceil(self._spare_units + sum([box.spare_units for box in boxes]))
        units = self._used.bit_count() + sum([box.units for box in boxes]) + spare_units
        alone = self._used == self._blocked and not self.power_w and len(boxes) == 1
        return alone or (power_w <= self.size.power_kw * 1000 and units <= self.size.units)

    def admits(self, box: Box) -> bool:
        """Whether `per_rack` leaves it a place."""
        return not box.racking.per_rack or self.counts[box.racking] + box.count <= box.racking.per_rack

    def above_all(self) -> int:
        """The first free unit beyond the rack's last."""
        return max(self._used.bit_length(), self.size.units + 1)

    def occupy(self, name: str, u: int, units: int) -> Spot:
        self._used |= _bits(u, units)
        self.holders.update(dict.fromkeys(range(u, u + units), name))
        return Spot(self.name, u, units)

    def block(self, item: Equipment) -> None:
        self.equipment.append(item)
        self.power_w += item.power_w
        self._blocked |= _bits(item.u, item.units)
        self.occupy("the reserved units" if item.kind == "reserved" else item.name, item.u, item.units)

    def put(self, box: Box, u: int) -> Spot:
        if box.own_rack and self._used == self._blocked:
            self.become(box.own_rack)
        self.roles.add(box.role)
        self.counts[box.racking] += box.count
        self.power_w += box.power_w
        self._spare_units += box.spare_units
        return self.occupy(box.name, u, box.units)

    def manage_cables(self, switch: Spot) -> None:
        """Call this for each switch from the top down. Every so many get a cable manager, if it fits."""
        self._switches += 1
        every, units = self._site.cable_managers
        if every and self._switches % every == 0:
            u = switch.u + switch.units if self.size.units_from == "top" else switch.u - units
            if u in places(self.size.units, units, rising=True) and self.is_free(u, units):
                self.block(
                    Equipment(name="cable manager", kind="cable manager", rack=self.name, u=u, units=units)
                )

    def add(self, box: Box, u: int) -> Spot:
        """Put a box in the place that `find` gave."""
        spot = self.put(box, u)
        if not box.is_host:
            self.manage_cables(spot)
        return spot


class Room:
    """Every rack so far. `order` is the sequence in which assumed racks are laid out."""

    def __init__(self, site: Site) -> None:
        self.site = site
        self.spaces = {name: Space(name, site) for name in site.places}
        self.order = list(site.places)
        #: Racks that the inventory gives to some device, each with a line that does.
        self.claimed: dict[str, Where] = {}
        self._spelled = {_key(name): name for name in site.places}
        self._numbers: Counter[str] = Counter()

    def named(self, name: str, where: Where, cell: str = "") -> Space:
        """A rack that the inventory, or this cell of a sheet, gives to a device."""
        space = self.existing(name, where, cell)
        self.claimed[space.name] = where
        check_size(len(self.claimed), "racks", where)
        return space

    def existing(self, name: str, where: Where, cell: str = "") -> Space:
        """Without rows or a list of racks, any rack exists. A sheet may spell one in another case."""
        site = self.site
        spelled = self._spelled.get(_key(name))
        if space := self.spaces.get(spelled if cell and spelled else name):
            return space
        if site.places:
            among = "in `site.halls`" if any(site.halls) else "in `site.rows`"
        elif spelled:
            among = "spelled this way"
        elif cell and site.listed_racks and name not in site.listed_racks:
            among = "in the list of racks"
        else:
            return self.add(name)
        message = f"there is no rack {quoted(name)} {among}"
        hint = suggest_later(name, self.spaces or site.listed_racks)
        raise refusal(where, f"{cell}: {message}" if cell else message, hint)

    def add(self, name: str, after: str | None = None) -> Space:
        self._spelled[_key(name)] = name
        self.order.insert(self.order.index(after) + 1 if after else len(self.order), name)
        self.spaces[name] = Space(name, self.site)
        return self.spaces[name]

    def has(self, name: str) -> bool:
        return _key(name) in self._spelled

    def open(self, prefix: str, near: str | None = None, central: bool = False) -> Space:
        """An empty rack: one of the site's that nothing claims, or else a new one."""
        free = [name for name in self.site.places if name not in self.claimed and self.spaces[name].is_vacant]
        if free:
            return self.spaces[self._nearest(free, near, central)]
        while True:
            self._numbers[prefix] += 1
            if not self.has(name := f"{prefix}{self._numbers[prefix]:02}"):
                return self.add(name, near)

    def _nearest(self, free: Sequence[str], near: str | None, central: bool) -> str:
        """The rack nearest to `near`, or if `central` to the middle of the hall, or else the first."""
        given = self.site.places
        if near and near in given:
            hall, x_m, y_m = given[near]
        elif central:
            hall = given[free[0]].hall
            inside = [(place.x_m, place.y_m) for place in given.values() if place.hall == hall]
            x_m, y_m = (sum(axis) / len(inside) for axis in zip(*inside, strict=True))
        else:
            return free[0]
        in_hall = [name for name in free if given[name].hall == hall]
        return min(in_hall or free, key=lambda name: abs(given[name].x_m - x_m) + abs(given[name].y_m - y_m))


def _bits(u: int, units: int) -> int:
    return ((1 << units) - 1) << u


def _key(name: str) -> str:
    """Racks that are spelled alike but for this would give their panels and bundles one name."""
    return rack_word(name).lower()
