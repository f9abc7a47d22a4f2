"""The distance that a cable must cover between two boxes."""

from functools import partial
from math import ceil
from typing import NamedTuple

from ibgen.diagnostics import refusal
from ibgen.floor.placement import Placement
from ibgen.model.floor import UNIT_M, MeasuredRun, Rack, Run, TrayPath
from ibgen.model.issued import Spot
from ibgen.model.lookup import Lookup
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


class _Passage(NamedTuple):
    """All that a run takes from its two racks."""

    #: The heights at which it leaves the one and enters the other. None within one rack.
    levels_m: tuple[float, float] | None
    along: _Steps
    measured: tuple[MeasuredRun, ...]
    depth_m: float
    assumed: bool


#: The heights of a run's two ends, and whether they face the same way.
_Ends = tuple[float, float, bool]


class Runs:
    """Most links take the same steps as many others, and share one Run with them."""

    def __init__(self, placement: Placement, site: Where) -> None:
        self._placement = placement
        self._floor = placement.floor
        self._racks = placement.racks
        self._site = site
        self._dressing: _Steps = (("dressing", 2 * self._floor.dressing_m),)
        self._stands = Lookup(self._stand)
        self._by_passage = Lookup(self._runs_through)
        self._by_racks = Lookup(self._runs_between)

    def direct(self, a: str, b: str) -> Run:
        """From one host or switch to another."""
        (a_rack, a_m, a_face), (b_rack, b_m, b_face) = self._stands[a], self._stands[b]
        return self._by_racks[a_rack, b_rack][a_m, b_m, a_face == b_face]

    def between(self, a: Spot, b: Spot, same_face: bool) -> Run:
        """From the middle of one box to the middle of the other, rounded up to the centimeter."""
        return self._by_racks[a.rack, b.rack][self._height_m(a), self._height_m(b), same_face]

    def _stand(self, device: str) -> tuple[str, float, str]:
        spot = self._placement.spots[device]
        return spot.rack, self._height_m(spot), self._placement.boxes[device].face

    def _height_m(self, spot: Spot) -> float:
        return self._racks[spot.rack].height_m(spot.u, spot.units)

    def _runs_between(self, racks: tuple[str, str]) -> Lookup[_Ends, Run]:
        return self._by_passage[self._passage(self._racks[racks[0]], self._racks[racks[1]])]

    def _runs_through(self, passage: _Passage) -> Lookup[_Ends, Run]:
        return Lookup(partial(self._run, passage))

    def _run(self, passage: _Passage, ends: _Ends) -> Run:
        a_m, b_m, same_face = ends
        floor = self._floor
        steps: _Steps = (("vertical", abs(a_m - b_m)),)
        if passage.levels_m:
            out_m, in_m = passage.levels_m
            steps = (
                ("up" if out_m > 0 else "down", abs(out_m - a_m)),
                *passage.along,
                ("down" if in_m > 0 else "up", abs(in_m - b_m)),
            )
        if not same_face:
            steps += (("front to rear", passage.depth_m),)
        steps += self._dressing
        length_cm = sum([length_m for _, length_m in steps]) * (100 + floor.slack_percent)
        for run in passage.measured:
            if run.exact:
                length_cm += 100 * run.length_m
        length_m = ceil(length_cm - 1e-6) / 100
        return Run(length_m, steps, floor.slack_percent, passage.assumed, passage.measured)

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

    def _passage(self, a: Rack, b: Rack) -> _Passage:
        way = self._floor.way(a, b, self._racks)
        if way is None:
            message = f"no run joins the halls `{a.hall}` and `{b.hall}`, as {a.name} and {b.name} need"
            hint = f"Add `{{between: [{a.hall}, {b.hall}], length_m: ...}}` to `site.runs`."
            raise refusal(self._site, message, hint)
        along = []
        for part in way:
            if isinstance(part, TrayPath):
                along.append(("tray", part.length_m))
            elif not part.exact:
                along.append(("duct" if part.is_duct else "measured", part.length_m))
        measured = tuple(part for part in way if isinstance(part, MeasuredRun))
        return _Passage(
            levels_m=(self._level_m(a, way[0]), self._level_m(b, way[-1])) if way else None,
            along=tuple(along),
            measured=measured,
            depth_m=(a.depth_m + b.depth_m) / 2,
            assumed=bool(self._floor.assumed) and not (way and len(measured) == len(way)),
        )
