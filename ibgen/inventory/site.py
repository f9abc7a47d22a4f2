"""Read the `site` section."""

from collections.abc import Collection, Mapping
from math import dist
from pathlib import Path
from typing import Any

from ibgen.diagnostics import Problems, quoted, refusal, suggest
from ibgen.inventory.limits import check_size
from ibgen.inventory.positions import read_positions
from ibgen.inventory.racks import old_names, rack_keys, rack_names
from ibgen.inventory.spec import RackPlace, RackSize, Site
from ibgen.model.floor import Hall, MeasuredRun, TraySize
from ibgen.model.names import rack_word
from ibgen.model.notices import Notice, Where
from ibgen.model.words import figure, listed
from ibgen.reading.document import Value

ROW_PITCH_M = 3.0
_TRAY_HEIGHT_M = 2.6
_LOOM_CABLES = 24
#: The entries of `site.assumed`, as phrases of the floor's assumptions.
ASSUMED_ROWS = "the rows and their racks"
ASSUMED_HOST_RACKS = "the racks of hosts in the rack list"

#: By rack, the fields of `RackSize` that it overrides.
_Sizes = Mapping[str, Mapping[str, Any]]


def read_site(value: Value, folder: Path, problems: Problems) -> Site:
    rack = RackSize()
    with problems.collect():
        rack = RackSize(**rack_keys(value["rack"]))
    notices: list[Notice] = []
    rows, listed_racks = read_positions(value["positions"], folder, problems, notices)
    spaced = frozenset(name for name in (*listed_racks, *(row.rack for row in rows)) if " " in name)
    sizes = {name: dict(keys) for name, keys in listed_racks.items()}
    mentioned: dict[str, Where] = {}
    renamed: dict[str, tuple[str, Where]] = {}
    for names, item in value["racks"].entries():
        with problems.collect():
            racks = rack_names(Value(names, item.path, item.source), spaced)
            renamed |= old_names(racks, item["renamed_from"], spaced)
            keys, where = rack_keys(item), item.where
            for name in racks:
                sizes.setdefault(name, {}).update(keys)
                mentioned.setdefault(name, where)
        check_size(len(sizes), "racks", item.where)
    rooms = dict(value["halls"].entries()) or {"": value}
    if value["halls"].given and value["rows"].given:
        problems.add(
            value["rows"].where, "a site with `halls` has its rows in them", "Move these into a hall."
        )
    places: dict[str, RackPlace] = {}
    for name, room in rooms.items():
        _add_places(places, name, room["rows"], rack, sizes, spaced, problems)
    halls = {name: _hall(name, room, value, places, problems) for name, room in rooms.items()}
    surveyed = {name for name, room in rooms.items() if _rows_are_placed(room)}
    runs: dict[frozenset[str], MeasuredRun] = {}
    for item in value["runs"].each():
        with problems.collect():
            run = _run(item, runs, halls, spaced)
            runs[frozenset(run.ends)] = run
            if not run.is_duct:
                _check_long_enough(run, places, rack, surveyed)
                mentioned |= dict.fromkeys(run.ends, item.where)
    assumed, usual = _assumed(value, rooms, rack, places, sizes)
    managers, bundles = value["cable_managers"], value["bundles"]
    return Site(
        rack=rack,
        sizes=sizes,
        places=places,
        halls=halls,
        runs=tuple(runs.values()),
        positions=tuple(rows),
        listed_racks=listed_racks.keys(),
        spaced_racks=spaced,
        dressing_m=value.get("dressing_m", 0.5),
        slack_percent=value.get("slack_percent", 10),
        cable_managers=(managers.get("every", 1) if managers.given else 0, managers.get("units", 1)),
        loom_cables=bundles.get("max_cables", _LOOM_CABLES),
        one_length=bundles.get("one_length", False),
        assumed=assumed,
        usual=usual,
        power_assumed=not value["rack"]["power_kw"].given,
        mentioned=mentioned,
        renamed_racks=renamed,
        notices=tuple(notices),
        where=value.where,
    )


def _hall(name: str, value: Value, site: Value, places: Mapping[str, RackPlace], problems: Problems) -> Hall:
    """A hall has the site's tray settings unless it gives its own."""

    def setting(key: str) -> Value:
        return value[key] if value[key].given else site[key]

    height = setting("tray_height_m")
    height_m = height.data if height.given else _TRAY_HEIGHT_M
    if not height_m:
        problems.add(height.where, "no tray lies on the floor", "Under it, write a height below 0.")
    if name in places:
        problems.add(value.where, f"{quoted(name)} is the name of a hall and of a rack", "Rename one.")
    own = [rack for rack, place in places.items() if place.hall == name]
    if value["exit"].given and value.get("exit") not in own and not value.has_error:
        message = f"the hall `{name}` has no rack {quoted(value.get('exit'))}"
        problems.add(value["exit"].where, message, suggest(value.get("exit"), own))
    return Hall(
        name=name,
        tray_height_m=height_m,
        cross_trays_m=tuple(item.data for item in setting("cross_trays_m").each()),
        exit=value.get("exit", ""),
        tray=_tray(setting("tray")),
        where=setting("tray").where,
    )


def _tray(value: Value) -> TraySize:
    sized = value["width_mm"].given and value["depth_mm"].given
    return TraySize(
        value.get("width_mm") * value.get("depth_mm") if sized else None, value.get("load_kg_per_m")
    )


def _run(
    item: Value, earlier: Collection[frozenset[str]], halls: Mapping[str, Hall], spaced: Collection[str]
) -> MeasuredRun:
    item.need("between")
    ends = rack_names(item["between"], spaced)
    if len(ends) != 2 or (ends[0] in halls) != (ends[1] in halls):
        hint = "For example `between: [A01, C01]`."
        if any(halls):
            hint += f" The halls are {listed(halls)}."
        raise refusal(item.where, "`between` takes two racks, or two halls", hint)
    if frozenset(ends) in earlier:
        raise refusal(item.where, f"the run between {ends[0]} and {ends[1]} is given twice")
    for end in ends:
        if end in halls and not halls[end].exit:
            hint = "Give it the rack at which the duct leaves, as `exit`."
            raise refusal(item.where, f"the hall `{end}` has no exit", hint)
    return MeasuredRun(
        (ends[0], ends[1]),
        item.need("length_m"),
        item.get("exact", False),
        ends[0] in halls,
        _tray(item["tray"]),
        item.where,
    )


def _check_long_enough(
    run: MeasuredRun, places: Mapping[str, RackPlace], rack: RackSize, surveyed: Collection[str]
) -> None:
    """Only in the `surveyed` halls, whose rows each have a place, is the distance known."""
    a, b = map(places.get, run.ends)
    if a and b and a.hall == b.hall and a.hall in surveyed:
        gap_m = dist((a.x_m, a.y_m), (b.x_m, b.y_m)) - rack.depth_m
        if run.length_m < gap_m:
            message = (
                f"{' and '.join(run.ends)} stand at least {figure(gap_m)} m apart, so this run is too short"
            )
            raise refusal(run.where, message, "Correct `length_m`, or the rows.")


def _rows_are_placed(room: Value) -> bool:
    return all(row["y_m"].given for row in room["rows"].each()[1:])


def _add_places(
    places: dict[str, RackPlace],
    hall: str,
    rows: Value,
    rack: RackSize,
    sizes: _Sizes,
    spaced: Collection[str],
    problems: Problems,
) -> None:
    seen = {rack_word(name).lower() for name in places}
    spans: list[tuple[float, float, float, float, Where]] = []
    y_m = -ROW_PITCH_M
    for row in rows.each():
        y_m = row.get("y_m", y_m + ROW_PITCH_M)
        left_m = x_m = row.get("x_m", 0)
        with problems.collect():
            names = rack_names(row["racks"], spaced)
            for name in names:
                if rack_word(name).lower() in seen:
                    raise refusal(row.where, f"rack {quoted(name)} is in two rows")
                seen.add(rack_word(name).lower())
                width_m = sizes.get(name, {}).get("width_m", rack.width_m)
                places[name] = RackPlace(hall, round(x_m + width_m / 2, 4), y_m)
                x_m += width_m
            depth_m = max((sizes.get(name, {}).get("depth_m", rack.depth_m) for name in names), default=0)
            for other_left_m, other_right_m, other_y_m, other_depth_m, where in spans:
                along_m = min(x_m, other_right_m) - max(left_m, other_left_m)
                if along_m > 1e-6 and abs(y_m - other_y_m) < (depth_m + other_depth_m) / 2 - 1e-6:
                    message = f"this row stands on the row of line {where.line}"
                    raise refusal(row.where, message, "Give it another `y_m` or `x_m`.")
            spans.append((left_m, x_m, y_m, depth_m, row.where))
        check_size(len(places), "racks", row.where)


def _assumed(
    value: Value, rooms: Mapping[str, Value], rack: RackSize, places: Mapping[str, RackPlace], sizes: _Sizes
) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """What the inventory leaves out or calls a guess, as phrases, and those that are only a rack's size."""

    def sized(key: str) -> bool:
        return value["rack"][key].given or (
            bool(places) and all(key in sizes.get(name, {}) for name in places)
        )

    def given(key: str, room: Value) -> bool:
        return room[key].given or value[key].given

    lines = {(place.hall, place.y_m) for place in places.values()}
    crossed = (room for name, room in rooms.items() if sum(hall == name for hall, _ in lines) > 1)
    usual = {
        f"racks {figure(rack.width_m)} m wide": sized("width_m"),
        f"racks {figure(rack.depth_m)} m deep": sized("depth_m"),
    }
    guesses = {item.data for item in value["assumed"].each()}
    phrases = {
        ASSUMED_ROWS: "rows" not in guesses or not places,
        ASSUMED_HOST_RACKS: "host-racks" not in guesses or not value["positions"].given,
        "the height and power of some hosts": "host-sizes" not in guesses,
        f"racks of {rack.units}U": sized("units"),
        **usual,
        f"trays at {figure(_TRAY_HEIGHT_M)} m": all(given("tray_height_m", room) for room in rooms.values()),
        f"rows {figure(ROW_PITCH_M)} m apart": bool(places) and all(map(_rows_are_placed, rooms.values())),
        "trays that cross the aisles anywhere": all(given("cross_trays_m", room) for room in crossed),
    }
    assumed = tuple(phrase for phrase, known in phrases.items() if not known)
    return assumed, tuple(phrase for phrase in assumed if phrase in usual)
