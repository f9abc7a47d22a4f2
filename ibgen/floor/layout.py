"""Give each rack its place on the floor."""

from collections.abc import Mapping
from itertools import count
from math import ceil, sqrt

from ibgen.floor.room import Room
from ibgen.inventory.site import ROW_PITCH_M
from ibgen.inventory.spec import RackPlace
from ibgen.model.floor import Point, Rack


def lay_out(room: Room, locked: Mapping[str, Point]) -> dict[str, Rack]:
    """Racks outside the site's rows keep their locked place, or take a free one on a grid near square."""
    given, last_row_m = room.site.places, room.site.last_row_m
    names = [name for name in room.order if name not in given]
    places = {name: locked[name] for name in names if name in locked}
    if waiting := [name for name in names if name not in places]:
        pitch_m = max(room.spaces[name].size.width_m for name in names)
        first_y_m = 0 if last_row_m is None else last_row_m + ROW_PITCH_M
        cells = _free_cells(len(names), len(waiting), pitch_m, first_y_m, places)
        used = [*cells, *places.values()]
        x_m, y_m = ((min(axis) + max(axis)) / 2 for axis in zip(*used, strict=True))
        central = [
            n for n in waiting if n not in room.claimed and not room.spaces[n].roles & {"node", "leaf"}
        ]
        middle = sorted(cells, key=lambda cell: round(abs(cell[0] - x_m) + abs(cell[1] - y_m), 3))
        places |= dict(zip(central, middle, strict=False))
        taken = set(middle[: len(central)])
        others = [name for name in waiting if name not in places]
        places |= dict(zip(others, (cell for cell in cells if cell not in taken), strict=True))
    halls = list(room.site.halls)
    every = {name: RackPlace(halls[0], *place) for name, place in places.items()} | dict(given)
    racks = {}
    for name, place in sorted(every.items(), key=lambda i: (halls.index(i[1].hall), i[1].y_m, i[1].x_m)):
        size = room.spaces[name].size._asdict()
        del size["reserved"]
        racks[name] = Rack(
            name=name, assumed=name not in given, where=room.claimed.get(name), **place._asdict(), **size
        )
    return racks


def _free_cells(
    racks: int, wanted: int, pitch_m: float, first_y_m: float, taken: Mapping[str, Point]
) -> list[Point]:
    """Row by row, turning at each end so that neighbors in the order stay neighbors on the floor."""
    columns = ceil(sqrt(racks * ROW_PITCH_M / pitch_m))
    xs = [round((column + 0.5) * pitch_m, 4) for column in range(columns)]
    cells: list[Point] = []
    for row in count():
        y_m = first_y_m + row * ROW_PITCH_M
        in_row = [x for x, y in taken.values() if abs(y - y_m) < ROW_PITCH_M / 2]
        free = [x_m for x_m in xs if all(abs(x_m - other) > pitch_m - 1e-3 for other in in_row)]
        if row % 2:
            free.reverse()
        cells += [(x_m, y_m) for x_m in free]
        if len(cells) >= wanted:
            break
    return cells[:wanted]
