"""The files of a design: the inventory, its positions sheet, and copies of all that it names."""

import os
from collections.abc import Collection, Iterator, Mapping, Sequence
from itertools import count
from pathlib import Path, PurePosixPath
from typing import Any

from ibgen.inventory.field_file import field_path
from ibgen.inventory.lock import MAX_LOCK_BYTES, lock_path
from ibgen.inventory.lock.stamps import changes_folder
from ibgen.inventory.mapping import MAPPING_PATH
from ibgen.inventory.site import ROW_PITCH_M
from ibgen.inventory.spec import Inventory
from ibgen.model.floor import Rack
from ibgen.model.issued import Spot
from ibgen.optimizer.editing import plain_data, with_value
from ibgen.reading.text import read_bytes
from ibgen.reading.yamltree import KeyPath
from ibgen.rendering.files import csv_text
from ibgen.resources import resource_folder

#: The keys of an inventory that name files. `*` is every key.
FILE_KEYS = (
    ("catalog",),
    ("guids",),
    ("labels", "number_list"),
    ("templates",),
    ("site", "positions"),
    ("fabrics", "*", "links"),
)
_ROWS_NOTE = "ASSUMED by ibgen. Replace these with the real rows."
_ASSUMED_NOTE = "The pack marks these as assumed. Delete each once it is real."


def history_files(inventory_file: str) -> tuple[str, str]:
    """The lock and the field record, which go by the inventory's name."""
    path = Path(inventory_file)
    return lock_path(path).name, field_path(path).name


class DesignFiles:
    """A file keeps its path from the inventory. One from outside the inventory's folder goes beside it."""

    def __init__(self, inventory: Inventory) -> None:
        path = inventory.path
        self.inventory_file = "inventory.yaml" if path == MAPPING_PATH else f"{path.stem}.yaml"
        self._name = str(path)
        self._copies: dict[str, bytes] = {}
        self._moved: dict[KeyPath, str] = {}
        lock, record = history_files(self.inventory_file)
        if inventory.lock:
            self._copy(path.with_name(lock), lock)
            changes = changes_folder(path)
            for file in _files_under(changes):
                self._copy(changes / file, f"{changes.name}/{file}")
        self._copy(path.with_name(record), record)
        data = plain_data(inventory.text, self._name)
        named = [found for keys in FILE_KEYS for found in _named(data, keys, ())]
        taken = {self.inventory_file, lock, record}
        taken |= {PurePosixPath(name).parts[0] for _, name in named if _is_inside(name)}
        for key, name in named:
            source, target = path.parent / name, PurePosixPath(name).as_posix()
            if not _is_inside(name):
                target = self._moved[key] = _unused(str(key[0]) if source.is_dir() else source.name, taken)
                taken.add(target)
            if source.is_dir():
                self._copy_templates(source, target)
            else:
                self._copy(source, target)
        self._sheet = _unused(f"{Path(self.inventory_file).stem}.positions.csv", taken)

    def contents(
        self, text: str, spots: Mapping[str, Spot], racks: Sequence[Rack] = (), guesses_hosts: bool = False
    ) -> dict[str, bytes]:
        """`racks` become the rows of a site that has none. `guesses_hosts`: ibgen chose some hosts' racks."""
        for key, target in self._moved.items():
            text = with_value(text, self._name, key, target)
        sheet = {}
        if spots:
            rows = ((name, spot.rack, spot.u) for name, spot in spots.items())
            sheet[self._sheet] = csv_text(("device", "rack", "u"), rows).encode()
            text = self._with_sheet(text)
        if racks:
            text = with_value(text, self._name, ("site", "rows"), _rows(racks), _ROWS_NOTE)
            text = self._with_guess(text, "rows")
        if guesses_hosts:
            text = self._with_guess(text, "host-racks")
        return {self.inventory_file: text.encode(), **sheet, **self._copies}

    def _with_sheet(self, text: str) -> str:
        key: KeyPath = ("site", "positions")
        given = (plain_data(text, self._name).get("site") or {}).get("positions")
        if isinstance(given, list):
            return with_value(text, self._name, (*key, len(given)), self._sheet)
        return with_value(text, self._name, key, [given, self._sheet] if given else self._sheet)

    def _with_guess(self, text: str, guess: str) -> str:
        key: KeyPath = ("site", "assumed")
        given = plain_data(text, self._name)["site"].get("assumed")
        if not given:
            return with_value(text, self._name, key, [guess], _ASSUMED_NOTE)
        return text if guess in given else with_value(text, self._name, (*key, len(given)), guess)

    def _copy(self, source: Path, target: str) -> None:
        """A GUID sheet or a field record may not exist yet."""
        if source.exists():
            self._copies[target] = read_bytes(source, MAX_LOCK_BYTES)

    def _copy_templates(self, folder: Path, target: str) -> None:
        """The folder may be a whole checkout, so only what a template can read is taken."""
        built_in = resource_folder("templates")
        files = [f for f in _files_under(folder) if f.endswith(".j2") or (built_in / f).is_file()]
        for file in files:
            self._copy(folder / file, f"{target}/{file}")
        if not files:
            self._copies[f"{target}/.keep"] = b""


def _named(data: Any, keys: Sequence[str], path: KeyPath) -> Iterator[tuple[KeyPath, str]]:
    if not keys and isinstance(data, str):
        yield path, data
    elif not keys and isinstance(data, list):
        yield from (((*path, index), item) for index, item in enumerate(data) if isinstance(item, str))
    elif keys and isinstance(data, dict):
        for key, item in data.items():
            if keys[0] in ("*", key):
                yield from _named(item, keys[1:], (*path, key))


def _is_inside(name: str) -> bool:
    path = Path(name)
    return bool(path.parts) and not path.anchor and ".." not in path.parts


def _unused(name: str, taken: Collection[str]) -> str:
    path = PurePosixPath(name)
    names = (path.name if number == 1 else f"{path.stem}-{number}{path.suffix}" for number in count(1))
    return next(name for name in names if name.lower() not in map(str.lower, taken))


def _files_under(folder: Path) -> list[str]:
    """Without hidden folders and links."""
    found = []
    for parent, folders, files in os.walk(folder):
        folders[:] = [name for name in folders if not name.startswith(".")]
        found += [Path(parent, name) for name in files]
    return sorted(path.relative_to(folder).as_posix() for path in found if not path.is_symlink())


def _rows(racks: Sequence[Rack]) -> list[dict[str, Any]]:
    """A place is written only where it is not the default, so that the sheets still call it assumed."""
    rows: list[dict[str, Any]] = []
    right_m, y_m = 0.0, -ROW_PITCH_M
    for rack in sorted(racks, key=lambda rack: (rack.y_m, rack.x_m)):
        left_m = round(rack.x_m - rack.width_m / 2, 4)
        if not rows or rack.y_m != y_m or abs(left_m - right_m) > 1e-6:
            rows.append({"racks": []})
            if left_m:
                rows[-1]["x_m"] = left_m
            if abs(rack.y_m - y_m - ROW_PITCH_M) > 1e-6:
                rows[-1]["y_m"] = rack.y_m
        rows[-1]["racks"].append(f"'{rack.name}'" if " " in rack.name else rack.name)
        right_m, y_m = left_m + rack.width_m, rack.y_m
    return rows
