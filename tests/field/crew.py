"""A job in the current folder, and the sheets that its crews hand in."""

import copy
import json
from pathlib import Path

import ibgen
from ibgen.model.field import UNMARKED
from tests.support import run, write_inventory

#: Splitters to the hosts, one with a spare leg, and uplinks through panels.
HALL = {
    "version": 1,
    "name": "hall",
    "site": {
        "rack": {"units": 24, "width_m": 0.6, "depth_m": 1.2, "power_kw": 20},
        "tray_height_m": 2.6,
        "rows": [{"racks": "A[1-4]", "y_m": 0}],
    },
    "nodes": {
        "half": {"names": "n[1-3]", "model": "server", "adapters": {"model": "cx7-ndr200"}, "racks": "A1"},
        "full": {"names": "m[1-4]", "model": "server", "adapters": {"model": "cx7-osfp"}, "racks": "A2"},
    },
    "fabrics": {
        "ib": {
            "topology": "fat-tree",
            "leaf": {"model": "qm9700", "names": "leaf1", "up": 4, "racks": "A1"},
            "spine": {"model": "qm9700", "names": "spine1", "count": 1, "racks": "A3"},
            "panels": ["leaf-spine"],
            "media": ["multimode"],
        }
    },
    "order": {"spares_percent": {"cable": 10}},
}


class Job:
    def __init__(self, inventory=HALL, issued=True):
        self.data = copy.deepcopy(inventory)
        self.path = write_inventory(Path(), self.data, "hall.yaml")
        self.file = Path("hall.field.csv")
        self._inputs = None
        if issued:
            self.issue()

    @property
    def plan(self):
        """Made again only when a file that it rests on has changed."""
        files = (self.path, self.file, Path("hall.lock"), *Path("hall.changes").rglob("*"))
        inputs = {path: path.read_bytes() for path in files if path.is_file()}
        if inputs != self._inputs:
            self._inputs, self._plan = inputs, ibgen.plan(ibgen.load(self.path))
        return self._plan

    def edit(self, **keys):
        write_inventory(Path(), self.data | keys, "hall.yaml")

    def issue(self, *options, **keys):
        self.edit(**keys)
        result = run("lock", self.path, "--allow-moves", *options)
        assert result.exit_code == 0, result.output
        return self.plan.stamp

    def cable(self, device, kind=None):
        """The id of a cable that ends at a device."""
        cables = (c for c in self.plan.cables.values() if kind in (None, c.kind))
        return next(c.id for c in cables for leg in c.legs if device in (leg.a.device, leg.b.device))

    def mark(self, cable):
        return self.plan.marks.get(cable, UNMARKED)

    def record(self, *arguments):
        """The JSON of a run that succeeds. An argument with a line break is the text of a sheet."""
        result = self.run(*arguments, "--json")
        assert result.exit_code == 0, result.output
        return json.loads(result.stdout)

    def refused(self, *arguments):
        before = self.file.exists() and self.file.read_bytes()
        result = self.run(*arguments)
        assert (result.exit_code, result.stdout) == (2, "")
        assert (self.file.exists() and self.file.read_bytes()) == before
        return result.stderr

    def run(self, *arguments):
        given = list(arguments)
        for index, argument in enumerate(arguments):
            if "\n" in str(argument):
                given[index] = Path(f"sheet{index + 1}.csv")
                given[index].write_text(argument, encoding="utf-8")
        return run("record", self.path, *given)

    def schedule(self, name="schedule.xlsx"):
        path = "cabling/cable-schedule.xlsx"
        Path(name).write_bytes(ibgen.render(self.plan, path)[path])
        return Path(name)


def fill_in(path, tab, entries):
    """Write cells by cable and column title. Return the cells' addresses."""
    import openpyxl

    book = openpyxl.load_workbook(path)
    rows = list(book[tab].iter_rows())
    titles = next([cell.value for cell in row] for row in rows if row[0].value == "Cable")
    written = []
    for cable, values in entries.items():
        row = next(row for row in rows if row[0].value == cable)
        for title, value in values.items():
            row[titles.index(title)].value = value
            written.append(f"{tab}!{row[titles.index(title)].coordinate}")
    book.save(path)
    return written
