"""Later issues: which reports still count, and what becomes of older sheets."""

import copy
import shutil
from pathlib import Path

import pytest

from tests.field.crew import HALL, Job, fill_in
from tests.support import run

LIFTED = {"m1": {"rack": "A2", "u": 9}}


def mark_all_tested(job):
    job.record("cable,state\n" + "".join(f"{cable},tested\n" for cable in job.plan.cables))


def test_a_moved_cable_starts_again_and_keeps_its_part_and_serial(job):
    cable = job.cable("m1")
    sheet = f"cable,state,part,serial,date,loss_db\n{cable},tested,MFP7E10-N020,S1,2026-03-01,0.3\n"
    job.record(sheet, f"cable,state\n{job.cable('m2')},tested\n")
    job.issue(devices=LIFTED)
    mark = job.mark(cable)
    assert (mark.state, mark.loss_db, mark.fitted, mark.serial) == ("planned", None, "MFP7E10-N020", "S1")
    data = job.record(sheet)
    assert (data["restarted"], data["states"]["tested"]) == ([cable], 1)
    assert data["warnings"] == [
        f"sheet1.csv:2: this row was recorded before {cable} was moved, so it is left out"
    ]
    assert job.record(f"cable,state\n{cable},pulled\n")["restarted"] == []
    assert job.mark(cable).state == "pulled"


def test_a_cable_that_moves_there_and_back_is_not_tested(job):
    cable, u = job.cable("m1"), job.plan.devices["m1"].u
    mark_all_tested(job)
    job.issue(devices=LIFTED)
    job.issue(devices={"m1": {"rack": "A2", "u": u}})
    assert job.record()["restarted"] == [cable]


@pytest.mark.parametrize("lost", ["*", "0001-*", "0002-*", "0003-*"])
def test_reports_from_before_a_change_that_is_not_kept_get_a_fault_until_they_are_made_again(job, lost):
    def faults():
        plan = job.plan
        warned = [notice for notice in plan.warnings if "hall.changes lacks changes" in notice.message]
        return sum(bool(mark.faults) for mark in plan.marks.values()), len(warned)

    mark_all_tested(job)
    job.issue(devices=LIFTED)
    job.issue(devices={"m1": {"rack": "A2", "u": 11}})
    assert faults() == (0, 0)
    for folder in Path("hall.changes").glob(lost):
        shutil.rmtree(folder)
    assert faults() == (len(job.plan.cables) - 1, 1)
    job.record("cable,state,date\n" + "".join(f"{cable},tested,2026-03-01\n" for cable in job.plan.cables))
    assert faults() == (0, 0)


def replace_spine(job):
    """Its cords are plugged in anew at the same place. Returns the folder that keeps the change."""
    mark_all_tested(job)
    return Path("hall.changes", job.issue(devices={"spine1": {"model": "qm9790"}}))


def counts_as_sound(job, cable):
    return job.mark(cable).state == "tested" and not job.mark(cable).faults


def test_no_loss_from_a_kept_work_order_revives_a_replugged_cable(job):
    order = replace_spine(job) / "work-order.csv"
    cords = [name for name, mark in job.plan.marks.items() if mark.restarted]
    assert len(cords) == 4
    whole = order.read_bytes()
    first, last = whole.index(b",plug,"), whole.rindex(b",plug,")
    header, rows = whole.index(b"\n") + 1, whole.rindex(b"\n", 0, first) + 1
    for left in (b"", b"\0" * 99, whole[:9], whole[:header], whole[:rows], whole[: last + 9], None):
        order.unlink() if left is None else order.write_bytes(left)
        assert not any(counts_as_sound(job, cord) for cord in cords)
        assert any(f"{order} is missing, cut short" in notice.message for notice in job.plan.warnings)
    order.write_bytes(whole.replace(b",", b";").replace(b"\n", b"\r\n"))
    assert [name for name in job.plan.cables if not counts_as_sound(job, name)] == cords


@pytest.mark.parametrize("review", ["emptied", "cut short", "without its plugs"])
def test_a_lost_work_order_shows_whatever_is_left_of_its_review(job, review):
    folder = replace_spine(job)
    text = (folder / "review.md").read_text()
    left = {"emptied": "", "cut short": text[:60], "without its plugs": text.partition("\n")[2]}
    (folder / "review.md").write_text(left[review])
    assert counts_as_sound(job, job.cable("m1")) == (review != "emptied")
    (folder / "work-order.csv").unlink()
    assert not counts_as_sound(job, job.cable("spine1"))


def test_a_change_that_never_had_a_work_order_is_not_taken_for_lost(job):
    mark_all_tested(job)
    review = Path("hall.changes", job.issue("--not-built", devices=LIFTED), "review.md")
    assert counts_as_sound(job, job.cable("m2"))
    review.write_text(review.read_text().partition("\n")[2])
    assert counts_as_sound(job, job.cable("m2"))


def test_a_revision_restarts_the_cables_that_its_work_replugs(job):
    mark_all_tested(job)
    job.issue(devices=LIFTED)
    job.issue("--not-built", devices=LIFTED | {"spine1": {"model": "qm9790"}})
    assert job.mark(job.cable("spine1")).restarted
    assert len(job.record()["restarted"]) == 5
    assert counts_as_sound(job, job.cable("m2"))


@pytest.mark.parametrize("saved_as", ["utf-8-sig", "utf-16"])
def test_a_review_that_was_saved_again_still_shows_a_cut_work_order(job, saved_as):
    folder = replace_spine(job)
    review, order = folder / "review.md", folder / "work-order.csv"
    review.write_text(review.read_text(), saved_as, newline="\r\n")
    assert counts_as_sound(job, job.cable("m1"))
    order.write_bytes(order.read_bytes().partition(b",plug,")[0])
    assert not counts_as_sound(job, job.cable("m1"))


def lost_changes(job):
    return [notice.message for notice in job.plan.warnings if notice.code == "lost-change"]


@pytest.mark.parametrize(
    ("lost", "said"),
    [("0003-*", "has the change 0002-"), ("*", "lacks issue 0001-"), ("0003-*/review.md", "")],
)
def test_the_loss_of_a_change_that_restored_the_lock_shows(job, lost, said):
    mark_all_tested(job)
    first, u = Path("hall.lock").read_text(), job.plan.devices["m1"].u
    job.issue(devices=LIFTED)
    job.issue(devices={"m1": {"rack": "A2", "u": u}})
    assert (Path("hall.lock").read_text(), lost_changes(job)) == (first, [])
    for path in Path("hall.changes").glob(lost):
        shutil.rmtree(path) if path.is_dir() else path.unlink()
    if said:
        (message,) = lost_changes(job)
        assert said in message
    else:
        assert not counts_as_sound(job, job.cable("m1"))
        assert any("review.md is missing" in notice.message for notice in job.plan.warnings)


@pytest.mark.parametrize("begun", [False, True])
def test_a_revised_change_restarts_only_the_cables_that_were_reported_on_under_it(job, begun):
    mark_all_tested(job)
    cable, u = job.cable("m1"), job.plan.devices["m1"].u
    job.issue(devices=LIFTED)
    if begun:
        job.record(f"cable,state\n{cable},plugged\n")
    job.issue("--not-built", devices={"m1": {"rack": "A2", "u": u}})
    assert job.record()["restarted"] == ([cable] if begun else [])
    assert job.record(f"Cable,From U,State\n{cable},{LIFTED['m1']['u']},tested\n")["added"] == 0


def test_a_lock_that_is_put_back_gets_a_warning_without_a_record_too(job):
    first = Path("hall.lock").read_text()
    second = job.issue(devices=LIFTED)
    job.edit()
    Path("hall.lock").write_text(first)
    (message,) = lost_changes(job)
    assert second in message


def test_a_revision_of_a_lost_change_says_that_it_takes_nothing_as_cabled(job):
    folder = Path("hall.changes", job.issue(devices=LIFTED))
    job.edit(devices={"m1": {"rack": "A2", "u": 11}})
    said = "takes it that nothing is cabled"
    assert said not in run("diff", job.path, "--not-built").output
    shutil.rmtree(folder)
    assert said in run("diff", job.path, "--not-built").output
    assert said in run("lock", job.path, "--not-built").stderr


@pytest.mark.parametrize("lost", ["work-order.csv", ""], ids=["rows", "folder"])
def test_an_older_sheet_is_refused_where_a_change_since_is_lost(job, lost):
    m1, first = job.cable("m1"), job.plan.stamp
    unstamped = f"Cable,From U,State\n{m1},{job.plan.devices['m1'].u},tested\n"
    path = Path("hall.changes", job.issue(devices=LIFTED), lost)
    job.issue(devices=LIFTED | {"m2": {"rack": "A2", "u": 11}})
    path.write_text("step,action,cable,leg\n") if lost else shutil.rmtree(path)
    assert "Get the changes from git" in job.refused(f"cable,state,issue\n{m1},tested,{first}\n")
    assert "is not where the row shows it" in job.refused(unstamped)


def test_a_change_is_not_revised_without_the_lock_that_it_starts_from(job):
    Path("hall.changes", job.issue(devices=LIFTED), "earlier-lock.txt").unlink()
    job.edit(devices={"m1": {"rack": "A2", "u": 11}})
    result = run("lock", job.path, "--not-built")
    assert result.exit_code == 2
    assert "earlier-lock.txt:1: this file is missing" in result.stderr


def test_new_names_move_no_cable(job):
    mark_all_tested(job)
    data = job.data
    data["site"] |= {
        "rows": [{"racks": ["A1", "B7", "A3", "A4"], "y_m": 0}],
        "racks": {"B7": {"renamed_from": "A2"}},
    }
    data["nodes"]["full"] |= {"racks": "B7", "names": ["x1", "m[2-4]"]}
    job.issue(devices={"x1": {"renamed_from": "m1"}})
    del data["site"]["racks"]
    job.edit()
    assert job.record()["percent"]["tested"] == 100


def test_a_later_phase_adds_cables_and_a_leg():
    data = copy.deepcopy(HALL) | {"phase": 1}
    data["nodes"]["later"] = data["nodes"]["half"] | {"names": "n[4-5]", "phase": 2}
    data["nodes"] = {name: data["nodes"][name] for name in ("full", "half", "later")}
    job = Job(data)
    assert "up to phase 1" in job.refused("cable,state\nZZZ-999,pulled\n")
    mark_all_tested(job)
    job.issue(phase=2)
    assert (job.mark(job.cable("n4")).legs, job.mark(job.cable("n5")).state) == (
        ((1, "tested"), (2, "planned")),
        "planned",
    )


def test_an_older_sheet_counts_for_the_cables_that_have_not_moved(job):
    m1, m2, m4 = job.cable("m1"), job.cable("m2"), job.cable("m4")
    path, first = job.schedule(), job.plan.stamp
    cells = fill_in(path, "Pull list", {cable: {"State": "tested"} for cable in (m1, m2, m4)})
    job.data["nodes"]["full"]["absent"] = "m4"
    second = job.issue(devices=LIFTED)
    older, moved, retired = job.record(path)["warnings"]
    place = f"schedule.xlsx:Pull list:{''.join(filter(str.isdigit, cells[0]))}"
    assert older.startswith(f"{place}: this row is from a sheet of an older issue (issue {first})")
    assert moved == f"{place}: issue {second} has moved {m1} since, so this row is left out"
    assert f"`{m4}`, a cable that a later issue has retired" in retired
    assert list(job.plan.marks) == [m2]
    assert "retired" in job.refused(f"cable,state\n{m4},pulled\n")
    export = f"cable,state,issue\n{m1},plugged,{{}}\n"
    assert job.record(export.format(first[-8:]))["added"] == 0
    assert "not a kept issue" in job.refused(export.format("0badcafe"))
    assert job.record(export.format(second[-8:]))["warnings"] == []
    assert job.mark(m1).state == "plugged"


def test_a_tab_saved_as_csv_is_dated_by_its_places(job):
    m1 = job.cable("m1")
    leg = job.plan.cables[m1].legs[0]
    sheet = f"Cable,From U,From port,To port,State\n{m1},{{}},{leg.a.port},{leg.b.port},tested\n"
    job.issue(devices=LIFTED)
    assert "has moved" in job.record(sheet.format(leg.a.u))["warnings"][0]
    assert job.record(sheet.format(9))["added"] == 1


def test_an_issue_without_a_work_order_leaves_it_to_the_user(job):
    m1, m2 = job.cable("m1"), job.cable("m2")
    job.record(f"cable,state\n{m1},pulled\n")
    path = job.schedule()
    fill_in(path, "Pull list", {m2: {"State": "pulled"}})
    job.issue("--not-built", devices=LIFTED)
    assert "has no work order to tell what moved" in job.refused(path)
    data = job.record(path, "--any-issue")
    assert (data["restarted"], job.mark(m2).state) == ([m1], "pulled")


def test_a_drafted_change_loses_no_report_on_the_issued_plan(job):
    m1, m4 = job.cable("m1"), job.cable("m4")
    nodes = copy.deepcopy(job.data["nodes"])
    nodes["full"]["absent"] = "m4"
    job.edit(devices=LIFTED, nodes=nodes)
    data = job.record(f"cable,state\n{m1},tested\n{m4},tested\n")
    assert (data["states"]["tested"], len(data["warnings"])) == (0, 1)
    job.edit()
    assert job.record()["states"]["tested"] == 2
