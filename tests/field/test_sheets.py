"""Sheets as crews really hand them in: with columns of their own, saved as CSV, or out of date."""

import csv
from pathlib import Path

import openpyxl

from tests.field.crew import HALL, Job, fill_in
from tests.support import run


def save_tab(workbook, tab, name, encoding="utf-8"):
    with Path(name).open("w", encoding=encoding, errors="replace", newline="") as file:
        csv.writer(file).writerows(openpyxl.load_workbook(workbook)[tab].values)
    return name


def test_a_column_that_is_not_recorded_is_named(job):
    m1 = job.cable("m1")
    sheet = f"Cable,Rack,Part used,Remarks,Tester,Spare\n{m1},A2,MFP7E10-N020,long,Al,,stray\n"
    assert job.record(sheet)["warnings"] == [
        "sheet1.csv:2: the column `Tester` is not recorded, though cell E2 holds `Al`",
        "sheet1.csv:2: a column with no title is not recorded, though cell G2 holds `stray`",
    ]
    assert (job.mark(m1).fitted, job.mark(m1).note) == ("MFP7E10-N020", "long")
    (warning,) = job.record(f"cable,note,remarks\n{m1},long,and kinked\n")["warnings"]
    assert "`remarks` is not recorded" in warning


def test_no_column_of_ibgens_own_sheets_gets_that_warning():
    columns = ["number", "part", "length", "rail", "order", "bundle", "loom", "kit", "fabric", "tier", "kind"]
    columns += ["medium", "label", *(f"to_{name}" for name in ("hall", "rack", "u", "slot", "module"))]
    job = Job(
        HALL | {"labels": {"number": "N{sequence}"}, "sheets": {"columns": columns, "length_unit": "ft"}}
    )
    job.record(f"cable,state,part\n{job.cable('m1')},pulled,MFP7E10-N020\n")
    assert run("build", job.path, "--only", "cabling,handover").exit_code == 0
    names = ("cabling/cable-schedule.xlsx", "cabling/cables.csv", "handover/as-built.csv")
    warnings = job.record(*(Path("out/hall", name) for name in names))["warnings"]
    assert [warning for warning in warnings if "nothing is filled in" not in warning] == []


def test_a_kits_tabs_saved_as_csv(job):
    m1, m2, m4 = job.cable("m1"), job.cable("m2"), job.cable("m4")
    assert run("kit", job.path, "A2", "-o", "kits").exit_code == 0
    kit = next(Path("kits").rglob("kit-A2.xlsx"))
    fill_in(
        kit, "Cables", {m1: {"State": "pulled"}, m2: {"Plug": "\N{BALLOT BOX}x"}, m4: {"State": "pulled"}}
    )
    assert "save its Cables tab" in job.refused(save_tab(kit, "Receiving", "first.csv"))
    (warning,) = job.record(save_tab(kit, "Cables", "windows.csv", "cp1252"))["warnings"]
    assert "holds `?`, and every such box is read as empty" in warning
    assert {name: mark.state for name, mark in job.plan.marks.items()} == {
        m1: "pulled",
        m2: "plugged",
        m4: "pulled",
    }
    assert job.record(kit)["added"] == 0
    job.data["nodes"]["full"]["absent"] = "m4"
    job.issue()
    assert "does not say which issue it is of" in job.refused("windows.csv")


def test_a_former_number_names_its_own_cable_or_is_refused():
    job = Job(HALL | {"labels": {"number": "{sequence:03}"}})
    first = dict(job.plan.numbers)
    m1, m2 = job.cable("m1"), job.cable("m2")
    job.issue(labels={"number": "IB-{sequence}", "renumber": True})
    job.issue(labels={"number": "{sequence:05}", "first_number": 2, "renumber": True})
    job.record(f"Number,State\n{first[m1]},tested\n")
    assert list(job.plan.marks) == [m1]
    assert "is a former number" in run("trace", job.path, first[m1]).stdout
    # A spreadsheet has dropped the zeros, which alone told two cables apart.
    assert "which may be the number" in job.refused(f"Number,State\n{int(job.plan.numbers[m2])},tested\n")


def test_a_number_that_may_have_gone_to_another_cable_is_refused():
    job = Job(HALL | {"labels": {"number": "IB-{sequence}"}})
    m1, m2 = job.cable("m1"), job.cable("m2")
    number, other_port = job.plan.numbers[m1], job.plan.cables[m2].legs[0].b.port
    assert "a number from a draft" in job.refused(f"Number,State,Issue\n{number},tested,draft\n")
    assert "the ports or units of another" in job.refused(
        f"Number,State,To port\n{number},tested,{other_port}\n"
    )


def test_a_tick_that_is_further_than_the_state_is_not_lost_in_silence(job):
    m1, m2, m3 = (job.cable(name) for name in ("m1", "m2", "m3"))
    sheet = f"cable,state,plug,test\n{m1},planned,x,\n{m2},pulled,x,x\n{m3},failed,x,x\n"
    (warning,) = job.record(sheet)["warnings"]
    assert warning == "sheet1.csv:3: this row is ticked as tested, but is recorded with its state, pulled"
    assert [job.mark(name).state for name in (m1, m2, m3)] == ["plugged", "pulled", "failed"]
