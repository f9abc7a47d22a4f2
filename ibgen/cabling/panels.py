"""Put panels in the racks, size the trunks between them, and give each link its path through them."""

import re
from collections import defaultdict
from collections.abc import Sequence
from itertools import count, pairwise
from typing import NamedTuple

from ibgen.cabling.joints import Hop, Joint
from ibgen.diagnostics import refusal
from ibgen.floor.placement import Placement
from ibgen.floor.runs import Runs
from ibgen.inventory.spec import FabricSpec, PanelSpec
from ibgen.model.devices import Panel
from ibgen.model.floor import Run
from ibgen.model.grouping import grouped
from ibgen.model.issued import Issued, Spot
from ibgen.model.kinds import Face
from ibgen.model.names import panel_name
from ibgen.model.wiring import Position

_REAR_PORTS = re.compile(r"R([0-9]{1,4})(?:-R([0-9]{1,4}))?")


class _Route(NamedTuple):
    """Links of one route can share a trunk."""

    fabric: str
    tier: str
    racks: tuple[str, str]
    #: Which trunk of a link's path this is, from 0, and how many the path has.
    number: int
    trunks: int


class Patcher:
    """Links within one rack need no panel, and stay direct."""

    def __init__(self, placement: Placement, runs: Runs, lock: Issued, dead: frozenset[Position]) -> None:
        self.dead = dead
        self.panels: dict[str, Panel] = {}
        self._placement = placement
        self._runs = runs
        self._lock = lock
        self._used: defaultdict[str, set[int]] = defaultdict(set)
        self._taken_units = {rack: set(units) for rack, units in placement.taken_units.items()}
        #: By link and route number, its trunk and which connector of it.
        self._trunks: defaultdict[Joint, dict[int, tuple[Hop, int]]] = defaultdict(dict)
        self._loads: defaultdict[Hop, set[int]] = defaultdict(set)

    def patch(self, fabrics: Sequence[tuple[FabricSpec, Sequence[Joint]]]) -> None:
        routes: defaultdict[_Route, list[Joint]] = defaultdict(list)
        specs: dict[_Route, PanelSpec] = {}
        patched = [(fabric, joint) for fabric, joints in fabrics for joint in _patched(fabric, joints)]
        for fabric, joint in patched:
            spec = fabric.panels[joint.wire.tier]
            racks = [joint.racks[0], *spec.via, joint.racks[1]]
            for number, ends in enumerate(pairwise(racks)):
                route = _Route(fabric.name, joint.wire.tier, ends, number, len(racks) - 1)
                specs[route] = spec
                routes[route].append(joint)
        waiting = [
            (route, self._keep_trunks(route, specs[route], joints)) for route, joints in routes.items()
        ]
        # Earlier phases take the first positions, so that a later phase changes none of them.
        loads = [(route, *load) for route, joints in waiting for load in _loads(joints, specs[route])]
        for route, connectors, joints in sorted(loads, key=lambda load: load[2][0].wire.phase):
            a, b = (self._positions(route, side, specs[route], connectors, joints[0]) for side in (0, 1))
            trunk = self._trunk(specs[route], (a, b), connectors)
            for connector, joint in enumerate(joints):
                self._connect(route, joint, trunk, connector)
        splitters: dict[object, Hop] = {}
        for _, joint in patched:
            self._complete(joint, splitters)

    def _keep_trunks(self, route: _Route, spec: PanelSpec, joints: Sequence[Joint]) -> list[Joint]:
        """Use the issued trunks that are still needed, and return the links that they have no place for."""
        trunks: dict[str, Hop | None] = {}
        waiting = []
        stranded = []
        for joint in sorted(joints, key=lambda joint: joint.wire.phase):
            issued_link, trunk, connector = joint.issued_link, None, -1
            if issued_link and len(issued_link.positions) == 2 * route.trunks == len(issued_link.cables) - 1:
                cable = issued_link.cables[2 * route.number + 1]
                if cable not in trunks:
                    trunks[cable] = self._issued_trunk(cable, route, spec, joint)
                if trunk := trunks[cable]:
                    connector = issued_link.positions[2 * route.number].number - trunk.first[0].number
            if trunk and 0 <= connector < trunk.connectors and connector not in self._loads[trunk]:
                self._connect(route, joint, trunk, connector)
                if self._is_dead(trunk, connector):
                    stranded.append(joint)
            else:
                waiting.append(joint)
        kept = [trunk for trunk in trunks.values() if trunk]
        spare = [(trunk, n) for trunk in kept for n in range(trunk.connectors) if n not in self._loads[trunk]]
        spare = [(trunk, n) for trunk, n in spare if not self._is_dead(trunk, n)]
        # A link on a dead position that finds no spare stays there, out of service.
        for joint, (trunk, connector) in zip([*stranded, *waiting], spare, strict=False):
            self._connect(route, joint, trunk, connector)
        return waiting[max(len(spare) - len(stranded), 0) :]

    def _is_dead(self, trunk: Hop, connector: int) -> bool:
        return any(Position(first.panel, first.number + connector) in self.dead for first in trunk.first)

    def _issued_trunk(self, cable: str, route: _Route, spec: PanelSpec, joint: Joint) -> Hop | None:
        if not (issued := self._lock.cables.get(cable)):
            return None
        first, spans = [], []
        for rack, (name, ports) in zip(route.racks, issued.legs[0][1:], strict=False):
            match, spot = _REAR_PORTS.fullmatch(ports), self._placement.panels.get(name)
            if not match or not spot or spot.rack != rack or not self._is_model(name, spec):
                return None
            spans.append(range(int(match[1]), int(match[2] or match[1]) + 1))
            if self._used[name].intersection(spans[-1]) or spans[-1].stop > spec.model.positions + 1:
                return None
            first.append(Position(name, spans[-1].start))
        if not first or len(spans[0]) not in {trunk.connectors for trunk in spec.trunks}:
            return None
        for side, position in enumerate(first):
            self._add_panel(position.panel, route, side, spec, joint)
            self._used[position.panel].update(spans[side])
        return self._trunk(spec, (first[0], first[1]), len(spans[0]), cable)

    def _is_model(self, name: str, spec: PanelSpec) -> bool:
        known = self.panels[name].model.name if name in self.panels else None
        issued = self._lock.devices[name].model if name in self._lock.devices else spec.model.name
        return (known or issued) == spec.model.name

    def _positions(
        self, route: _Route, side: int, spec: PanelSpec, connectors: int, joint: Joint
    ) -> Position:
        """Take the first free run of positions on a panel of this rack, or on a new one."""
        for number in count(1):
            name = panel_name(route.fabric, route.racks[side], number)
            if name in self._placement.spots or not self._is_model(name, spec):
                continue
            for first in range(1, spec.model.positions - connectors + 2):
                span = range(first, first + connectors)
                if self._used[name].isdisjoint(span) and self.dead.isdisjoint(
                    Position(name, n) for n in span
                ):
                    self._add_panel(name, route, side, spec, joint)
                    self._used[name].update(span)
                    return Position(name, first)
        raise AssertionError

    def _free_spot(self, rack: str, spec: PanelSpec) -> Spot:
        units, taken = spec.model.units, self._taken_units.setdefault(rack, set())
        for u in self._placement.racks[rack].places(units, from_top=True):
            if taken.isdisjoint(range(u, u + units)):
                taken.update(range(u, u + units))
                return Spot(rack, u, units)
        hint = "Put fewer devices in it with `per_rack`, or make it taller in `site.racks`."
        raise refusal(spec.where, f"rack {rack} has no room for another patch panel", hint)

    def _add_panel(self, name: str, route: _Route, side: int, spec: PanelSpec, joint: Joint) -> None:
        """A panel faces as the first device that it serves, and that of a cross-connect to the front."""
        if name in self.panels:
            return
        spot = self._placement.panels.get(name) or self._free_spot(route.racks[side], spec)
        face: Face = "front"
        if route.number + side in (0, route.trunks):
            face = self._placement.boxes[joint.sides[side].cage[0]].face
        issued = self._lock.devices.get(name)
        self.panels[name] = Panel(
            name=name,
            role="panel",
            model=spec.model,
            fabric=route.fabric,
            chassis=name,
            rack=spot.rack,
            u=spot.u,
            face=self._placement.panel_faces.get(name, face),
            part=issued.part if issued and issued.model == spec.model.name else spec.model.part,
        )

    def _trunk(
        self, spec: PanelSpec, first: tuple[Position, Position], connectors: int, issued_id: str = ""
    ) -> Hop:
        a, b = (position.panel for position in first)
        run = self._run(a, b)
        if issued_id and self._lock.cables[issued_id].length_m < run.length_m and self._stand_as_issued(a, b):
            # A trunk that was issued without the racks' depth is not pulled again for the lack of it.
            run = self._runs.between(self._stand(a)[0], self._stand(b)[0], same_face=True)
        return Hop("trunk", spec, run, first=first, connectors=connectors, issued_id=issued_id)

    def _stand_as_issued(self, *names: str) -> bool:
        return all(
            (issued := self._lock.devices.get(panel.name))
            and (issued.rack, issued.u) == (panel.rack, panel.u)
            and (self._lock.lacks_faces or issued.face == panel.face)
            for panel in map(self.panels.__getitem__, names)
        )

    def _connect(self, route: _Route, joint: Joint, trunk: Hop, connector: int) -> None:
        self._trunks[joint][route.number] = trunk, connector
        self._loads[trunk].add(connector)

    def _complete(self, joint: Joint, splitters: dict[object, Hop]) -> None:
        """Join a link's trunks to its devices with cords, and to each other with jumpers."""
        trunks = [found for _, found in sorted(self._trunks[joint].items())]
        spec = trunks[0][0].spec
        joint.positions = tuple(
            Position(first.panel, first.number + connector)
            for trunk, connector in trunks
            for first in trunk.first
        )
        stops = [joint.wire.a, *(position.panel for position in joint.positions), joint.wire.b]
        hops = []
        for place, ends in enumerate(pairwise(stops)):
            if place % 2:
                hops.append(trunks[place // 2][0])
                continue
            run = self._run(*ends)
            side = joint.sides[0] if place == 0 else joint.sides[1] if place == len(stops) - 2 else None
            hop = Hop("cord" if side else "jumper", spec, run, legs=2 if side and side.half else 1)
            if side and side.half:
                hop = splitters.setdefault((side.cage, side.port), hop)
                hop.run = max(hop.run, run, key=lambda run: run.length_m)
            hops.append(hop)
        joint.path = tuple(hops)
        for hop in hops:
            hop.joints.append(joint)

    def _run(self, a: str, b: str) -> Run:
        """A cord is measured from its device."""
        if b not in self.panels:
            a, b = b, a
        (a_spot, a_face), (b_spot, b_face) = self._stand(a), self._stand(b)
        return self._runs.between(a_spot, b_spot, a_face == b_face)

    def _stand(self, name: str) -> tuple[Spot, Face]:
        if panel := self.panels.get(name):
            return Spot(panel.rack, panel.u, panel.units), panel.face
        return self._placement.spots[name], self._placement.boxes[name].face


def _patched(fabric: FabricSpec, joints: Sequence[Joint]) -> list[Joint]:
    """A splitter's legs end side by side. So where one half of a port needs panels, both take them."""
    if not fabric.panels:
        return []
    patched = {j for j in joints if j.wire.tier in fabric.panels and j.racks[0] != j.racks[1]}
    halves = grouped(((side.cage, side.port), j) for j in joints for side in j.sides if side.half)
    for pair in halves.values():
        if patched.isdisjoint(pair):
            continue
        first = pair[0]
        if all(side.half for side in first.sides) or pair[-1].wire.tier != first.wire.tier:
            where = fabric.panels[next(j.wire.tier for j in pair if j in patched)].where
            message = f"{first.sides[0]} to {first.sides[1]} cannot pass through panels"
            raise refusal(where, message, "A splitter needs whole ports at its legs, and links of one tier.")
        patched.update(pair)
    return [joint for joint in joints if joint in patched]


def _loads(joints: Sequence[Joint], spec: PanelSpec) -> list[tuple[int, Sequence[Joint]]]:
    """The fewest trunks for these links, the last one as small as it can be."""
    sizes = sorted({trunk.connectors for trunk in spec.trunks})
    loads = [joints[first : first + sizes[-1]] for first in range(0, len(joints), sizes[-1])]
    return [(next(size for size in sizes if size >= len(load)), load) for load in loads]
