"""Choose racks for the boxes that name none: leaves beside their nodes, the rest in the middle."""

from collections.abc import Iterable, Mapping, Sequence

from ibgen.diagnostics import refusal
from ibgen.floor.boxes import Box
from ibgen.floor.room import Room, Space
from ibgen.inventory.spec import Racking
from ibgen.model.issued import Spot
from ibgen.topology.design import Design

#: By role, the first letter of an assumed rack's name.
_PREFIXES = {"node": "N", "leaf": "L", "spine": "S", "core": "C", "manager": "M"}
#: A rack of leaves also takes the leaves of later nodes, until this many racks lie between.
_LEAF_RACK_SPAN = 8


def place_assumed(
    room: Room, boxes: Mapping[str, Box], designs: Sequence[Design], spots: dict[str, Spot]
) -> None:
    placer = _Placer(room, spots)
    box_of = {device: box.name for box in boxes.values() for device in box.devices}
    for design in designs:
        for block in design.blocks:
            chassis = dict.fromkeys(design.switches[name].chassis for name in block.switches)
            nodes = dict.fromkeys(box_of[name] for name in block.nodes)
            placer.place_block([boxes[name] for name in chassis], [boxes[name] for name in nodes])
    for role in _PREFIXES:
        spaces = [s for s in room.spaces.values() if s.roles == {role} and s.name not in room.claimed]
        placer.fill([box for box in boxes.values() if box.role == role], spaces, central=role != "node")


class _Placer:
    def __init__(self, room: Room, spots: dict[str, Spot]) -> None:
        self._room = room
        self._spots = spots
        self._node_rack: Space | None = None
        self._leaf_rack: Space | None = None
        self._racks_since_leaf_rack = 0

    def place_block(self, switches: Sequence[Box], nodes: Sequence[Box]) -> None:
        on_top = len(switches) == 1 and not any(node.own_rack for node in nodes)
        spaces = [space for space in self._spaces_of(nodes) if space.name not in self._room.claimed]
        waiting = [box for box in (*switches, *nodes) if box.name not in self._spots]
        # Short copper needs a leaf and its nodes in one rack, so they start where they all fit.
        last = self._node_rack
        if last and not spaces and (not on_top or last.holds(waiting)):
            spaces.append(last)
        middle = (len(nodes) + 1) // 2
        self.fill(nodes[:middle], spaces)
        home = self._room.spaces[self._spots[nodes[middle - 1].name].rack] if nodes else None
        if on_top and home:
            if not self._put(switches[0], [home]) and any(node.name not in self._spots for node in nodes):
                self.fill(switches, spaces, prefix="N")
            self._put(switches[0], self._spaces_of(nodes[:middle]))
        self._fill_leaf_rack(switches, home)
        self.fill(nodes[middle:], spaces)
        if spaces and any(box.is_host for box in waiting):
            self._node_rack = spaces[-1]

    def fill(
        self,
        boxes: Iterable[Box],
        spaces: list[Space],
        near: Space | None = None,
        central: bool = False,
        prefix: str = "",
    ) -> None:
        """Put each box in the first of the racks that has room. New racks join the list."""
        # Racks that had no room for a box have none for the next of its group.
        full: dict[Racking, int] = {}
        for box in boxes:
            if self._put(box, spaces[full.get(box.racking, 0) :]):
                continue
            full[box.racking] = len(spaces)
            space = self._room.open(prefix or _PREFIXES[box.role], near.name if near else None, central)
            if box.own_rack:
                space.become(box.own_rack)
            if not self._put(box, [space]):
                message = (
                    f"{box.devices[0]} is {box.units}U high, and does not fit a rack of {space.size.units}U"
                )
                raise refusal(box.racking.source.where, message, "Correct its `units`, or `site.rack.units`.")
            spaces.append(space)
            self._racks_since_leaf_rack += 1

    def _fill_leaf_rack(self, switches: Sequence[Box], home: Space | None) -> None:
        waiting = [box for box in switches if box.name not in self._spots]
        if not waiting:
            return
        spaces = [space for space in self._spaces_of(switches) if space.name not in self._room.claimed]
        last = self._leaf_rack
        if last and self._racks_since_leaf_rack < _LEAF_RACK_SPAN and last.holds(waiting):
            spaces.append(last)
        named_home = home if home and (home.name in self._room.claimed or self._room.site.places) else None
        self.fill(waiting, spaces, named_home, prefix="L")
        if spaces[-1] is not last:
            self._leaf_rack, self._racks_since_leaf_rack = spaces[-1], 0

    def _put(self, box: Box, spaces: Iterable[Space]) -> bool:
        if box.name in self._spots:
            return True
        for space in spaces:
            if space.admits(box) and (u := space.find(box)):
                self._spots[box.name] = space.add(box, u)
                return True
        return False

    def _spaces_of(self, boxes: Iterable[Box]) -> list[Space]:
        racks = dict.fromkeys(self._spots[box.name].rack for box in boxes if box.name in self._spots)
        return [self._room.spaces[name] for name in racks]
