"""Seeded fuzzing of whole files: a damaged one is read or refused, and never ends in a traceback."""

import json
import random
import re
from dataclasses import replace

import pytest

import ibgen
from ibgen.asbuilt.adopt import Choices, adopt
from ibgen.asbuilt.health.forms import sort_sources
from ibgen.asbuilt.health.limits import read_limits
from ibgen.asbuilt.sources import Source
from ibgen.inventory.lock import lock_text, parse_lock
from ibgen.model.record import record
from ibgen.netbox import netbox_update
from tests.asbuilt.counters import Counts, mlxlink
from tests.asbuilt.fabrics import Built
from tests.exports.standin import StandIn
from tests.support import ROOT, output, plan_of, servers, write_inventory

ROUNDS = 12
ODD_WORDS = [
    "",
    "0",
    "-1",
    "1.5",
    "1e999",
    "nan",
    "9" * 40,
    "9" * 5000,
    "0x",
    "²",
    "٣",
    "é",
    "#N/A",
    "1-",
    "[",
    '"',
]
ODD_VALUES = [None, True, -1, 1.5, 10**30, "", "x", [], [1], [[]], {}, {"name": []}, [{"id": None}]]
HALL = servers(3, fabric={"leaf": {"model": "qm8700", "down": 2, "up": 2}, "panels": ["leaf-spine"]})


def damaged_text(text, chance):
    """Words replaced by odd ones or by others of the file, a line lost or repeated, or the end cut off."""
    pieces, lines = re.split(r"([\s,;:=/\"\[\]()]+)", text), text.splitlines(keepends=True)
    kind = chance.random()
    if kind < 0.7:
        for _ in range(chance.randint(1, 3)):
            pieces[chance.randrange(len(pieces))] = chance.choice(chance.choice([ODD_WORDS, pieces]))
        return "".join(pieces)
    if kind < 0.9:
        lines[chance.randrange(len(lines))] = chance.choice(["", chance.choice(lines)])
        return "".join(lines)
    return text[: chance.randrange(len(text))]


def damaged_json(value, chance):
    """Valid JSON, with one value of another type or missing."""
    if not value or not isinstance(value, dict | list) or chance.random() < 0.1:
        return chance.choice(ODD_VALUES)
    key = chance.choice(list(value) if isinstance(value, dict) else range(len(value)))
    if chance.random() < 0.1:
        del value[key]
    else:
        value[key] = damaged_json(value[key], chance)
    return value


def fuzz(text, read, rounds=1):
    read(text)
    chance = random.Random(1)
    for _ in range(ROUNDS * rounds):
        if text.startswith(("{", "[")) and chance.random() < 0.8:
            damaged = json.dumps(damaged_json(json.loads(text), chance))
        else:
            damaged = damaged_text(text, chance)
        try:
            read(damaged)
        except ibgen.InputError as error:
            assert error.problems, damaged
            assert all(problem.where.file and problem.message for problem in error.problems), damaged
            assert len(str(error)) < 1000 * len(error.problems), damaged


@pytest.fixture(scope="module")
def plan(tmp_path_factory):
    return plan_of(tmp_path_factory.mktemp("hall"), HALL)


DEVICE = {
    "name": "n001",
    "rack": {"name": "A1"},
    "position": 3.0,
    "face": {"value": "front"},
    "site": {"name": "S"},
}
DEVICE |= {"url": "/api/dcim/devices/1/", "device_type": {"model": "T", "u_height": 1}, "parent_device": None}
RACK = {
    "url": "/api/dcim/racks/1/",
    "name": "A1",
    "u_height": 42,
    "outer_width": 600,
    "outer_unit": {"value": "mm"},
}
LISTS = {
    "devices": "device,rack,u,face,units,power_w\nn001,A1,3,front,1,500\nn002,A1,U5-6,,2,1 kW\nx,A2,1\n",
    "racks": "name,u_height,outer_width,outer_depth\nA1,42,600 mm,1200 mm\nA2,48,80 cm,1.2 m\n",
    "devices-json": json.dumps({"count": 1, "results": [DEVICE]}),
    "racks-json": json.dumps([RACK]),
}


@pytest.mark.parametrize("form", LISTS)
def test_a_list_of_positions_or_racks(tmp_path, form):
    path = write_inventory(tmp_path, servers(3, site={"positions": "list.txt"}))

    def read(text):
        (tmp_path / "list.txt").write_text(text, encoding="utf-8")
        ibgen.plan(ibgen.load(path))

    fuzz(LISTS[form], read)


def test_netboxs_exports(tmp_path, plan):
    netbox = StandIn()
    netbox.load(ibgen.render(plan, only=["exports/netbox"]))
    exports = netbox.export(tmp_path)
    for path in exports:
        whole = path.read_text(encoding="utf-8")

        def read(text, path=path):
            path.write_text(text, encoding="utf-8")
            netbox_update(plan, exports)

        fuzz(whole, read)
        read(whole)


@pytest.mark.parametrize("form", ["ibqueryerrors", "perfquery", "pm", "section", "ufm", "net_dump_ext"])
def test_counters(plan, form):
    counts = Counts(Built(plan)).set(plan.links[0].a, plan.links[0].b, SymbolErrorCounter=50)
    fuzz(getattr(counts, form)(), lambda text: sort_sources([Source("f", text.encode())]), rounds=8)


@pytest.mark.parametrize("as_json", [False, True])
def test_mlxlink(as_json):
    fuzz(
        mlxlink("MMA4Z00-NS", as_json=as_json),
        lambda text: sort_sources([Source("f", text.encode())]),
        rounds=12,
    )


def test_limits(tmp_path):
    def read(text):
        (tmp_path / "limits.conf").write_text(text, encoding="utf-8")
        assert all(value >= 0 for value in read_limits(tmp_path / "limits.conf", ()).values.values())

    fuzz((ROOT / "tests/compatibility/health/limits.conf").read_text(), read, rounds=12)


@pytest.mark.parametrize("sheet", ["cabling/links.csv", "cabling/cables.csv"])
def test_a_sheet_to_adopt(plan, sheet):
    text = output(plan, sheet).decode("utf-8-sig")
    fuzz(text, lambda text: adopt([Source("sheet.csv", text.encode())], "hall.yaml", Choices()))


def test_a_plan_under_a_lock(tmp_path, plan):
    inventory = ibgen.load(write_inventory(tmp_path, HALL))
    text = lock_text(record(plan))
    fuzz(text, lambda text: ibgen.plan(replace(inventory, lock=parse_lock(text, "pod.lock"))), rounds=12)
