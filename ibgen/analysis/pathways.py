"""How full each stretch of tray, each duct and each rack's entry is, and what it carries."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise
from math import pi
from typing import Any, Literal, NamedTuple

from ibgen.model.floor import MeasuredRun, Point, TrayPath, TraySize, Way
from ibgen.model.notices import Where
from ibgen.model.plan import Plan
from ibgen.model.wiring import Bundle, Cable
from ibgen.model.words import figure

#: The share of a tray's cross-section that cables may take.
MOST_FILL = 0.5

#: A straight tray: its hall, the axis that it runs along (0 for x), and its place on the other axis.
_Line = tuple[str, int, float]


class Load(NamedTuple):
    cables: int = 0
    area_mm2: float = 0
    kg_per_m: float = 0

    def plus(self, other: "Load", times: int = 1) -> "Load":
        return Load(
            self.cables + times * other.cables,
            self.area_mm2 + times * other.area_mm2,
            self.kg_per_m + times * other.kg_per_m,
        )


@dataclass(frozen=True, slots=True, kw_only=True)
class Section:
    """A stretch that the same cables lie in from end to end."""

    kind: Literal["row tray", "cross tray", "duct", "measured run", "rack entry"]
    hall: str
    #: Its two ends in words, or its rack.
    name: str
    #: A tray's two ends on the floor of its hall.
    points: tuple[Point, ...] = ()
    #: None for a rack's entry.
    length_m: float | None = None
    #: It lies in a hall whose racks' places or cross trays ibgen assumed.
    assumed: bool = False
    cables: int
    #: The cables' cross-sections, added up.
    area_mm2: float
    kg_per_m: float
    size: TraySize
    #: The line that gives its size.
    where: Where | None

    @property
    def fill(self) -> float | None:
        return self.area_mm2 / self.size.area_mm2 if self.size.area_mm2 else None

    @property
    def weight_kg(self) -> float | None:
        return None if self.length_m is None else round(self.length_m * self.kg_per_m, 2)

    @property
    def title(self) -> str:
        title = f"{self.kind} {self.name}"
        return f"{title} in {self.hall}" if self.hall and self.kind != "rack entry" else title


def bundle_way(plan: Plan, bundle: Bundle) -> Way:
    """The way that its cables were measured along, from their a end to their b end."""
    a, b = _bundle_ends(plan, bundle)
    return plan.floor.way(plan.racks[a], plan.racks[b], plan.racks) or ()


def route_text(plan: Plan, bundle: Bundle) -> str:
    """`A01 > cross tray at x 5.7 m > C02`."""
    way = bundle_way(plan, bundle)
    if not way:
        return "within the rack"
    words = [word for part in way for word in _way_words(plan, part)]
    # A rack that is its hall's exit has no tray to be named by.
    a, b = _bundle_ends(plan, bundle)
    if isinstance(way[0], MeasuredRun) and way[0].is_duct:
        words.insert(0, a)
    if isinstance(way[-1], MeasuredRun) and way[-1].is_duct:
        words.append(b)
    return " > ".join(words)


def _way_words(plan: Plan, part: TrayPath | MeasuredRun) -> list[str]:
    if isinstance(part, MeasuredRun):
        return [f"{_kind(part)} {'-'.join(part.ends)} ({figure(part.length_m)} m)"]
    hall, tray = plan.floor.halls[part.hall], "row tray"
    if len(part.corners) > 2:
        assumed = "" if hall.cross_trays_m else " (assumed)"
        tray = f"cross tray at x {figure(part.corners[1][0])} m{assumed}"
    return [part.ends[0], f"underfloor {tray}" if hall.tray_height_m < 0 else tray, part.ends[1]]


def _kind(run: MeasuredRun) -> Literal["duct", "measured run"]:
    return "duct" if run.is_duct else "measured run"


@lru_cache(maxsize=1)
def sections(plan: Plan) -> list[Section]:
    """Trays hall by hall, then ducts and measured runs, then rack entries. An unknown part has no size."""
    entries: defaultdict[str, Load] = defaultdict(Load)
    measured: defaultdict[MeasuredRun, Load] = defaultdict(Load)
    lines: defaultdict[_Line, defaultdict[float, Load]] = defaultdict(lambda: defaultdict(Load))
    each = _part_loads(plan)
    for end, load in _nearer_legs(plan, each):
        entries[end] = entries[end].plus(load)
    for (a, b), load in _loads(plan, each).items():
        for end in (a, b):
            entries[end] = entries[end].plus(load)
        for part in plan.floor.way(plan.racks[a], plan.racks[b], plan.racks) or ():
            if isinstance(part, MeasuredRun):
                measured[part] = measured[part].plus(load)
                continue
            for axis, line, low, high in _straights(part):
                changes = lines[part.hall, axis, line]
                changes[low], changes[high] = changes[low].plus(load), changes[high].plus(load, -1)
    return [*_trays(plan, lines), *_measured_runs(plan, measured), *_rack_entries(plan, entries)]


def fullest(plan: Plan, count: int) -> list[Section]:
    """Those with a size come first, by their fill, and then the others by their cables' area."""
    return sorted(sections(plan), key=lambda section: (-(section.fill or 0), -section.area_mm2))[:count]


def _rounded(load: Load) -> dict[str, Any]:
    return {"cables": load.cables, "area_mm2": round(load.area_mm2, 1), "kg_per_m": round(load.kg_per_m, 3)}


def _part_loads(plan: Plan) -> dict[str, Load]:
    return {
        stocked.part: Load(1, pi * family.diameter_mm**2 / 4, family.weight_g_per_m / 1000)
        for family in plan.catalog.cable_families
        for stocked in family.lengths
    }


def _nearer_legs(plan: Plan, each: Mapping[str, Load]) -> Iterator[tuple[str, Load]]:
    """A splitter lies whole along the way of its longest leg. Other legs may end in other racks."""
    splitters = {name: cable for name, cable in plan.cables.items() if cable.head}
    if not splitters:
        return
    for bundle in plan.bundles:
        for cable in (splitters[name] for name in bundle.cables if name in splitters):
            whole, legs = each.get(cable.part, Load(1)), len(cable.legs) + len(cable.spare_legs)
            for rack, count in Counter(end.rack for leg in cable.legs for end in (leg.a, leg.b)).items():
                if rack not in bundle.racks:
                    yield rack, Load(1, whole.area_mm2 * count / legs, whole.kg_per_m * count / legs)


def _loads(plan: Plan, each: Mapping[str, Load]) -> dict[tuple[str, str], Load]:
    """By the racks at the a and b ends."""
    counts: defaultdict[tuple[tuple[str, str], str], int] = defaultdict(int)
    for bundle in plan.bundles:
        if bundle.racks[0] != bundle.racks[1]:
            for name in bundle.cables:
                cable = plan.cables[name]
                counts[_ends(cable, bundle), cable.part] += 1
    loads: defaultdict[tuple[str, str], Load] = defaultdict(Load)
    for (ends, part), count in counts.items():
        loads[ends] = loads[ends].plus(each.get(part, Load(1)), count)
    return loads


def _bundle_ends(plan: Plan, bundle: Bundle) -> tuple[str, str]:
    return _ends(plan.cables[bundle.looms[0].cables[0]], bundle)


def _ends(cable: Cable, bundle: Bundle) -> tuple[str, str]:
    """The bundle's racks, with that of the cable's a end first."""
    first, second = bundle.racks
    for leg in cable.legs:
        if leg.a.rack == first and leg.b.rack != first:
            return first, second
    return second, first


def _straights(path: TrayPath) -> Iterator[tuple[int, float, float, float]]:
    """The axis that each piece runs along, its place on the other axis, and its two ends."""
    for p, q in pairwise(path.corners):
        if p != q:
            axis = 1 if p[0] == q[0] else 0
            yield axis, p[1 - axis], min(p[axis], q[axis]), max(p[axis], q[axis])


def _trays(plan: Plan, lines: Mapping[_Line, Mapping[float, Load]]) -> Iterator[Section]:
    """`lines` has the load that each line gains or loses at each place along it."""
    halls = plan.floor.halls
    order = list(halls)
    racks_at = {(rack.hall, rack.x_m, rack.y_m): name for name, rack in plan.racks.items()}
    assumed = {rack.hall for rack in plan.racks.values() if rack.assumed}
    assumed |= {hall for hall, axis, _ in lines if axis and not halls[hall].cross_trays_m}
    for hall, axis, line in sorted(lines, key=lambda key: (order.index(key[0]), key)):
        changes, load = lines[hall, axis, line], Load()
        for start, end in pairwise(sorted(changes)):
            load = load.plus(changes[start])
            if not load.cables:
                continue
            if axis:
                points = (line, start), (line, end)
                name = f"at x {figure(line)} m, y {figure(start)} to {figure(end)} m"
            else:
                points = (start, line), (end, line)
                name = " to ".join(racks_at.get((hall, x, y), f"x {figure(x)} m") for x, y in points)
            yield Section(
                kind="cross tray" if axis else "row tray",
                hall=hall,
                name=name,
                points=points,
                length_m=round(end - start, 3),
                assumed=hall in assumed,
                size=halls[hall].tray,
                where=halls[hall].where,
                **_rounded(load),
            )


def _measured_runs(plan: Plan, loads: Mapping[MeasuredRun, Load]) -> Iterator[Section]:
    for run in plan.floor.runs:
        if run in loads:
            yield Section(
                kind=_kind(run),
                hall="",
                name=" to ".join(run.ends),
                length_m=run.length_m,
                size=run.tray,
                where=run.where,
                **_rounded(loads[run]),
            )


def _rack_entries(plan: Plan, loads: Mapping[str, Load]) -> Iterator[Section]:
    for name, rack in plan.racks.items():
        if name in loads:
            size, load = TraySize(rack.entry_mm2), _rounded(loads[name])
            yield Section(kind="rack entry", hall=rack.hall, name=name, size=size, where=rack.where, **load)
