"""The distance that a cable must cover between two boxes."""

from math import ceil
from typing import NamedTuple

from ibgen.diagnostics import refusal
from ibgen.floor.placement import Placement
from ibgen.model.floor import UNIT_M, MeasuredRun, Rack, Run, TrayPath, Way
from ibgen.model.issued import Spot
from ibgen.model.notices import Where

_Steps = tuple[tuple[str, float], ...]


class Crossing(NamedTuple):
    """What all runs between two racks share."""

    #: The heights at which they leave the first rack and enter the second.
    out_m: float
    in_m: float
    #: The lengths between those two points that get slack, and that get none.
    along_m: float
    exact_m: float


class Runs:
    def __init__(self, placement: Placement, site: Where) -> None:
        self._placement = placement
        self._floor = placement.floor
        self._racks = placement.racks
        self._site = site
        self._known: dict[tuple[str, str], Run] = {}
        self._ways: dict[tuple[str, str], tuple[Way, _Steps, tuple[MeasuredRun, ...]]] = {}

    def direct(self, a: str, b: str) -> Run:
        """From one host or switch to another."""
        if (a, b) not in self._known:
            spots, boxes = self._placement.spots, self._placement.boxes
            self._known[a, b] = self.between(spots[a], spots[b], boxes[a].face == boxes[b].face)
        return self._known[a, b]

    def between(self, a: Spot, b: Spot, same_face: bool) -> Run:
        """From the middle of one box to the middle of the other, rounded up to the centimeter."""
        floor = self._floor
        rack_a, rack_b = self._racks[a.rack], self._racks[b.rack]
        a_m, b_m = rack_a.height_m(a.u, a.units), rack_b.height_m(b.u, b.units)
        way, along, measured = self._ways.get((a.rack, b.rack)) or self._find_way(rack_a, rack_b)
        steps: _Steps = (("vertical", abs(a_m - b_m)),)
        if way:
            out_m, in_m = self._level_m(rack_a, way[0]), self._level_m(rack_b, way[-1])
            steps = (
                ("up" if out_m > 0 else "down", abs(out_m - a_m)),
                *along,
                ("down" if in_m > 0 else "up", abs(in_m - b_m)),
            )
        if not same_face:
            steps += (("front to rear", (rack_a.depth_m + rack_b.depth_m) / 2),)
        steps += (("dressing", 2 * floor.dressing_m),)
        length_cm = sum([length_m for _, length_m in steps]) * (100 + floor.slack_percent)
        for run in measured:
            length_cm += 100 * run.length_m if run.exact else 0
        assumed = bool(floor.assumed) and not (way and len(measured) == len(way))
        return Run(ceil(length_cm - 1e-6) / 100, steps, floor.slack_percent, assumed, measured)

    def crossing(self, a: Rack, b: Rack) -> Crossing | None:
        """None within one rack, and where no duct joins the halls."""
        if not (way := self._floor.way(a, b, self._racks)):
            return None
        exact_m = sum(part.length_m for part in way if isinstance(part, MeasuredRun) and part.exact)
        along_m = sum(part.length_m for part in way) - exact_m
        return Crossing(self._level_m(a, way[0]), self._level_m(b, way[-1]), along_m, exact_m)

    def _level_m(self, rack: Rack, stretch: TrayPath | MeasuredRun) -> float:
        """The height at which a way starts. A measured one starts at the rack's end that faces the trays."""
        tray_m = self._floor.halls[rack.hall].tray_height_m
        if isinstance(stretch, TrayPath):
            return tray_m
        return rack.units * UNIT_M if tray_m > 0 else 0

    def _find_way(self, a: Rack, b: Rack) -> tuple[Way, _Steps, tuple[MeasuredRun, ...]]:
        way = self._floor.way(a, b, self._racks)
        if way is None:
            message = f"no run joins the halls `{a.hall}` and `{b.hall}`, as {a.name} and {b.name} need"
            hint = f"Add `{{between: [{a.hall}, {b.hall}], length_m: ...}}` to `site.runs`."
            raise refusal(self._site, message, hint)
        along = tuple(
            ("tray" if isinstance(part, TrayPath) else "duct" if part.is_duct else "measured", part.length_m)
            for part in way
            if isinstance(part, TrayPath) or not part.exact
        )
        found = self._ways[a.name, b.name] = way, along, tuple(p for p in way if isinstance(p, MeasuredRun))
        return found
