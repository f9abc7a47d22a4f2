"""A change that handles a cable which has failed, or is not the planned part."""

import json
from pathlib import Path

import pytest

import ibgen
from tests.change.support import edited
from tests.field.crew import HALL, Job
from tests.sheets.reading import book, lines
from tests.support import csv_rows, run

LIFTED = {"m1": {"rack": "A2", "u": 9}}
FAR = {"m1": {"rack": "A4", "u": 1}}


def about_the_change(job):
    return [notice.message for notice in job.plan.warnings if notice.code == "field-change"]


def handover_rows(job, name):
    path = f"handover/{name}.csv"
    return csv_rows(ibgen.render(job.plan, path)[path])


def test_a_failure_stays_in_sight_after_a_move_until_the_next_report():
    job = Job(HALL | {"labels": {"number": "IB-{sequence:03}"}})
    m1, m2 = job.cable("m1"), job.cable("m2")
    title = f"{m1} ({job.plan.numbers[m1]})"
    sheet = f"cable,state,by,date,note\n{m1},failed,Al,2026-03-01,crushed\n{m2},failed,Al,2026-03-01,\n"
    assert f"Failed: {title} and " in job.run(sheet).stdout
    job.edit(devices=LIFTED)
    said = f"the change reuses cable {title}, which is reported failed by Al on 2026-03-01 (crushed)"
    assert about_the_change(job) == [said]
    assert said in run("diff", job.path).stderr
    assert said in run("lock", job.path, "--allow-moves", "-o", "change").stderr
    steps = book(Path("change/work-order.xlsx").read_bytes())["Steps"]
    assert any("Before you start" in line and "(crushed)" in line for line in lines(steps))

    job.issue(devices={"m1": {"rack": "A2", "u": 10}})
    assert (about_the_change(job), job.mark(m1).state, job.mark(m1).note) == ([], "planned", "crushed")
    fault = handover_rows(job, "open-faults")[0]
    assert (fault["cable"], fault["by"], fault["date"]) == (m1, "Al", "2026-03-01")
    assert f"FAULT: Cable {title} failed before it was moved: crushed." in run("trace", job.path, m1).stdout
    assert job.record()["failed_before_move"] == [m1]

    (warning,) = job.record(f"cable,state\n{m1},pulled\n")["warnings"]
    assert "clears a failure" in warning
    assert (job.mark(m1).faults, job.mark(m1).note) == ((), "")
    job.issue(devices=LIFTED)
    assert job.mark(m1).faults == ()


@pytest.mark.parametrize(("devices", "verb"), [(LIFTED, "reuses"), (FAR, "takes out")])
def test_the_reviewer_reads_of_a_failed_cable_before_and_after_the_change_is_issued(job, devices, verb):
    m1 = job.cable("m1")
    job.record(f"cable,state\n{m1},failed\n")
    said = f"change {verb} cable {m1}, which is reported failed"

    def warnings(*options):
        found = json.loads(run("diff", job.path, "--json", *options).stdout)["warnings"]
        is_shown = f"(`field-change`): The {said}." in run("diff", job.path, "--markdown", *options).stdout
        return [(item["code"], item["message"], item["waived"]) for item in found], is_shown

    job.edit(devices=devices)
    assert warnings() == ([("field-change", f"the {said}", False)], True)
    folder = Path("hall.changes", job.issue(devices=devices))
    assert said not in (folder / "review.md").read_text()
    assert warnings() == ([], False)
    against = ("--against", folder / "earlier-lock.txt")
    assert warnings(*against) == ([("field-change", f"the {said}", False)], True)
    job.edit(devices=devices, waive=["field-change"])
    assert warnings(*against) == ([("field-change", f"the {said}", True)], False)


def test_a_failed_cable_on_a_switch_that_is_exchanged_for_another_airflow_is_named(job):
    cable = job.cable("spine1")
    job.record(f"cable,state\n{cable},failed\n")
    job.edit(fabrics=edited(HALL["fabrics"], ib__spine__airflow="c2p"))
    assert about_the_change(job) == [f"the change reuses cable {cable}, which is reported failed"]


def test_a_failure_that_was_cleared_does_not_come_back_with_a_move(job):
    m1 = job.cable("m1")
    job.record(f"cable,state,date\n{m1},failed,2026-03-01\n{m1},tested,2026-03-02\n")
    job.edit(devices=LIFTED)
    assert (about_the_change(job), job.mark(m1).faults) == ([], ())


def test_a_failed_cable_that_comes_out_is_named(job):
    m1 = job.cable("m1")
    job.record(f"cable,state\n{m1},failed\n")
    job.edit(devices=FAR)
    assert about_the_change(job) == [f"the change takes out cable {m1}, which is reported failed"]


def test_a_fitted_part_that_moves_is_checked_against_its_new_run(job):
    m1 = job.cable("m1")
    job.record(f"cable,part\n{m1},MFP7E10-N020\n{job.cable('m2')},MFP7E10-N020\n")
    job.edit(devices=LIFTED)
    (message,) = about_the_change(job)
    assert message.startswith(f"the change replugs cable {m1}, which is fitted as MFP7E10-N020")
    assert message.endswith("it would serve there")


def test_a_spare_that_a_change_takes_out_is_named_counted_and_traced(job):
    m1 = job.cable("m1")
    job.record(f"cable,state,part,serial\n{m1},plugged,MFP7E10-N020,SP2\n")
    job.edit(devices=FAR)
    new = job.cable("m1")
    (message,) = about_the_change(job)
    assert f"takes out cable {m1}, which is fitted as MFP7E10-N020 (serial SP2)" in message
    assert f"it would serve as the new cable {new}" in message
    assert message in run("lock", job.path, "--allow-moves").stderr
    kept = [path.read_text() for path in Path("hall.changes").rglob("*.*") if path.is_file()]
    assert not any("N020" in text for text in kept)

    def used():
        spares = handover_rows(job, "spares")
        return [row["from_other_stock"] for row in spares if row["part"] == "MFP7E10-N020"]

    assert used() == ["1"]
    assert "fitted MFP7E10-N020 in place of" in run("trace", job.path, "sp2").stdout
    job.record(f"cable,state,part,serial\n{new},plugged,MFP7E10-N020,SP2\n")
    assert used() == ["1"]
    assert [row["cable"] for row in handover_rows(job, "serials")] == [new]
    assert run("trace", job.path, "SP2").stdout.startswith(f"cable {new}: 1 link")
