"""`ibgen record`: what it reads, what wins, and what it refuses."""

import random
import subprocess
from dataclasses import replace
from datetime import datetime
from pathlib import Path

import pytest

import ibgen
from ibgen.field.precedence import is_before, latest
from ibgen.field.recording import record_sheets
from ibgen.inventory import field_file
from ibgen.model.field import STATES, FieldRow
from tests.field.crew import Job, fill_in
from tests.support import csv_rows, output, program, run

DATES = ("", "2026-03-01", "2026-03-02", "2026-03-02T08:00:00", "2026-03-02T09:30:00+02:00")
DATES += ("2026-03-02T07:45:00+00:00", "2026-03-01T23:30:00-05:00")


def test_progress_by_state_rack_and_bundle(job, snapshot):
    lock = Path("hall.lock").read_bytes()
    m1, m2, m3, m4 = (job.cable(f"m{n}") for n in range(1, 5))
    assert job.record()["states"] == dict.fromkeys(STATES, 0) | {"planned": 15}
    assert not job.file.exists()
    data = job.record(f"cable,state\n{m1},tested\n{m2},Plugged\n{m3},pulled\n{m4},FAILED\n")
    assert data["states"] == {"planned": 11, "pulled": 1, "plugged": 1, "tested": 1, "failed": 1}
    assert data["racks"]["A2"]["percent"] == {"pulled": 75, "plugged": 50, "tested": 25}
    assert data["percent"]["tested"] == 6.6
    assert sum(bundle["cables"] for bundle in data["bundles"].values()) == 15
    assert (data["failed"], data["added"], data["warnings"]) == ([m4], 4, [])
    assert job.run().stdout.replace(job.plan.stamp, "STAMP") == snapshot
    assert Path("hall.lock").read_bytes() == lock
    assert run("diff", job.path).exit_code == 0


@pytest.mark.parametrize(
    ("first", "second", "state"),
    [
        ("tested,2026-03-01", "failed,2026-03-02", "failed"),
        ("failed,2026-03-02 08:00", "plugged,2026-03-02 09:00", "plugged"),
        ("tested,2026-03-02T09:00:00+02:00", "failed,2026-03-02T08:00:00Z", "failed"),
        ("tested,2026-03-01", "planned,2026-03-02", "planned"),
        ("tested,2026-03-02", "failed,2026-03-02 18:00", "tested"),
        ("failed,", "plugged,2026-03-02", "failed"),
        ("pulled,2026-03-02", "plugged,", "plugged"),
    ],
)
def test_the_later_row_wins_and_otherwise_the_further_state(job, first, second, state):
    cable = job.cable("m1")
    data = job.record(*(f"cable,state,date\n{cable},{row}\n" for row in (second, first)))
    assert job.mark(cable).state == state
    assert any("stays tested" in text for text in data["warnings"]) == (state == "tested")


@pytest.mark.parametrize(
    ("earlier", "later", "said"),
    [
        (
            "failed,S1",
            "pulled,",
            "is pulled here, which clears a failure: it was reported failed by Al on 2026-03-01",
        ),
        ("failed,S1", "plugged,S1", "clears a failure"),
        ("tested,", "pulled,", "is a step back"),
        ("failed,S1", "plugged,S2", ""),
        ("failed,", "tested,", ""),
        ("pulled,", "plugged,", ""),
    ],
)
def test_a_later_row_that_undoes_a_report_wins_with_a_warning(job, earlier, later, said):
    cable, head = job.cable("m1"), "cable,state,serial,by,date\n"
    sheets = [f"{head}{cable},{earlier},Al,2026-03-01\n", f"{head}{cable},{later},Bo,2026-03-02T08:00Z\n"]
    for first, second, expected in ((*sheets, said), (*sheets[::-1], "but was later reported")):
        job.file.unlink(missing_ok=True)
        job.record(first)
        data = job.record(second)
        assert data["states"][later.partition(",")[0]] == 1
        assert [expected in text for text in data["warnings"]] == ([True] if said else [])
    assert job.record(*sheets)["warnings"] == []


def test_sheets_merge_in_any_order_and_any_number_of_runs(job):
    inventory, chance = ibgen.load(job.path), random.Random(15)
    plan = ibgen.plan(inventory)
    splitter = job.cable("n1")
    names = [job.cable("m1"), job.cable("m2"), splitter, f"{splitter}/1", f"{splitter}/2"]

    def row():
        name = chance.choice(names)
        part = (
            "MFP7E20-N010" if name.startswith(splitter) else chance.choice(["MFP7E10-N010", "MFP7E10-N020"])
        )
        details = [part, f"{name[:3]}{chance.randrange(3)}", chance.choice("AB"), "0.4", chance.choice("xy")]
        cells = [chance.choice(("", *STATES)), chance.choice(DATES)]
        return ",".join([name, *cells, *(chance.choice(("", detail)) for detail in details)])

    for _ in range(12):
        sheets = [Path(f"{number}.csv") for number in range(4)]
        for sheet in sheets:
            sheet.write_text(
                "\n".join(["cable,state,date,part,serial,by,loss_db,note", *(row() for _ in "abcde")])
            )
        results = []
        for cut in (4, 1, 2):
            job.file.unlink(missing_ok=True)
            chance.shuffle(sheets)
            record_sheets(plan, inventory, sheets[:cut])
            marks = record_sheets(plan, inventory, [*sheets[cut:], sheets[0]]).plan.marks
            results.append((job.file.read_bytes(), marks))
        assert results[0] == results[1] == results[2]
        assert job.plan.marks == marks


def test_the_latest_rows_are_those_that_no_other_outdates():
    chance = random.Random(1)
    for _ in range(500):
        rows = [FieldRow(cable="", date=date) for date in chance.sample(DATES, chance.randint(1, 5))]
        assert latest(rows) == ([r for r in rows if not any(is_before(r, other) for other in rows)] or rows)


def test_each_field_is_kept_until_a_later_row_gives_another(job):
    cable, head = job.cable("m1"), "cable,state,part,serial,date,note\n"
    job.record(f"{head}{cable},pulled,,S1,2026-03-01,\n{cable},plugged,mfp7e10-n020,,2026-03-02,=A1\n")
    assert (job.mark(cable).serial, job.mark(cable).fitted, job.mark(cable).note) == (
        "S1",
        "MFP7E10-N020",
        "=A1",
    )
    job.record(f"{head}{cable},failed,,,2026-03-03,dark\n{cable},tested,MFP7E10-N015,,2026-03-04,\n")
    mark = job.mark(cable)
    assert (mark.fitted, mark.serial, mark.replaced, mark.note) == ("MFP7E10-N015", "", ("S1",), "=A1")
    job.record(f"{head}{cable},,{job.plan.cables[cable].part},,2026-03-05,\n")
    assert (job.mark(cable).fitted, job.mark(cable).state) == ("", "tested")


def test_two_crews_that_disagree_are_told(job):
    cable = job.cable("m1")
    (warning,) = job.record(f"cable,serial\n{cable},S1\n", f"cable,serial\n{cable},S2\n")["warnings"]
    assert (
        warning == f"sheet1.csv:2: {cable} has the serial `S1` here, and `S2` at sheet2.csv:2, which is taken"
    )


def test_a_warning_names_the_line_that_a_row_has_after_the_run(job):
    *others, last = sorted(name for name, cable in job.plan.cables.items() if len(cable.legs) == 1)
    job.record(f"cable,serial\n{last},S1\n")
    rows = "".join(f"{cable},pulled,\n" for cable in others)
    (warning,) = job.record(f"cable,state,serial\n{rows}{last},,S2\n")["warnings"]
    line = int(warning.split(":")[1])
    assert ",S1," in job.file.read_text().splitlines()[line - 1]


def test_a_splitter_is_as_far_as_its_slowest_leg(job):
    pair, lone = job.cable("n1"), job.cable("n3")
    data = job.record(f"cable,state,serial\n{pair}/1,tested,S\n{lone}/1,tested,\n{lone}/2,tested,\n")
    assert (job.mark(pair).state, job.mark(pair).legs) == ("pulled", ((1, "tested"), (2, "planned")))
    assert (job.mark(lone).state, len(data["warnings"])) == ("tested", 1)
    job.record(f"cable,leg,state,serial\n{pair},2,failed,S\n")
    assert job.mark(pair).state == "failed"
    job.record(f"cable,state\n{pair},tested\n")
    assert (job.mark(pair).state, job.mark(pair).legs) == ("tested", ())
    assert "has no leg 3" in job.refused(f"cable,state\n{pair}/3,tested\n")


def test_any_tab_of_the_schedule_is_read_and_its_planned_part_is_not(job):
    m1, m2, m3 = (job.cable(f"m{n}") for n in range(1, 4))
    path = job.schedule()
    assert "nothing is filled in" in job.record(path)["warnings"][0]
    fill_in(path, "Pull list", {m1: {"State": "pulled", "Date": datetime(2026, 3, 1)}, m3: {"Plug": "x"}})
    later = {"State": "tested", "Date": datetime(2026, 3, 1, 9, 30), "Loss (dB)": 0.25, "Serial": 4711}
    fill_in(path, "Rack A2", {m1: later, m2: {"State": "pulled", "Part": "MFP7E10-N020"}})
    (warning,) = job.record(path)["warnings"]
    assert "has MFP7E10-N020, and the plan has" in warning
    mark = job.mark(m1)
    assert (mark.state, mark.date, mark.loss_db, mark.serial) == (
        "tested",
        "2026-03-01T09:30:00",
        0.25,
        "4711",
    )
    assert (job.mark(m2).fitted, job.mark(m3).state) == ("", "plugged")
    cells = fill_in(path, "Rack A2", {m2: {"Fitted part": "MFP7E10-N003", "Serial": 1.234567890123e17}})
    assert f"cell {cells[1]} holds" in job.refused(path)
    fill_in(path, "Rack A2", {m2: {"Serial": None}})
    assert f"cell {cells[0]}: cable {m2} cannot be the part MFP7E10-N003: it is 3 m long" in job.refused(path)


def test_cables_csv_can_be_filled_in_and_what_it_repeats_is_not_recorded_again(job):
    m1, m2 = job.cable("m1"), job.cable("m2")
    job.record(f"cable,state,part,date\n{m1},tested,MFP7E10-N020,2026-03-01\n")
    text = output(job.plan, "cabling/cables.csv").decode()
    row = next(line for line in text.splitlines() if line.startswith(m2))
    assert job.record(text.replace(row, row.replace("planned", "pulled")))["added"] == 1
    found = {
        row["cable"]: (row["state"], row["fitted"])
        for row in csv_rows(output(job.plan, "cabling/cables.csv"))
    }
    assert (found[m1], found[m2]) == (("tested", "MFP7E10-N020"), ("pulled", ""))
    job.record(f"cable,state,date\n{m1},failed,2026-03-02\n")
    assert "was tested once and is failed now" in job.record(text)["warnings"][0]
    assert job.mark(m1).state == "failed"


@pytest.mark.parametrize(
    ("written", "meant"),
    [
        (["25/03/2026 2:30 PM", "01/03/2026"], ["2026-03-25T14:30:00", "2026-03-01"]),
        (["3/25/26", "1/3/26 7:05"], ["2026-03-25", "2026-01-03T07:05:00"]),
        (["21 Mar 2026 09:30:00", "46102,5"], ["2026-03-21T09:30:00", "2026-03-21T12:00:00"]),
        (["1.3.2026", "2026/03/01 00:00"], ["2026-03-01", "2026-03-01"]),
        (["1-Mar-26", "2026-03-01T10:00:00.250+01:00"], ["2026-03-01", "2026-03-01T10:00:00.250000+01:00"]),
    ],
)
def test_dates_as_spreadsheets_write_them(job, written, meant):
    cables = [job.cable("m1"), job.cable("m2")]
    rows = (
        f"{c.lower().replace('-', ' ')};pulled;{d};0,5 dB\n" for c, d in zip(cables, written, strict=True)
    )
    job.record("Hall 1;;;\n\nCable ID;Status;Date;Loss\n" + "".join(rows))
    assert [(job.mark(cable).date, job.mark(cable).loss_db) for cable in cables] == [(d, 0.5) for d in meant]


def test_every_bad_cell_is_named_at_once_and_the_rest_can_be_taken(job):
    m1, m2, m3, m4 = (job.cable(f"m{n}") for n in range(1, 5))
    sheet = (
        f"cable,state,serial,date,loss_db\n{m1},tested,,,\n{m2},testd,,1/3/26,-1\nZZZ-999,pulled,,,\n"
        f",pulled,,,\n{m3},pulled,s1,,\n{m4},pulled,S1,,\n"
    )
    message = job.refused(sheet)
    for text in (
        "sheet1.csv:3: cell B3 holds `testd`, which is not a state\n  Did you mean `tested`?",
        "sheet1.csv:3: cell D3 holds `1/3/26`, which may be 2026-01-03 or 2026-03-01",
        "sheet1.csv:3: cell E3 holds `-1`, which is not a loss",
        "sheet1.csv:4: cell A4 holds `ZZZ-999`, which is no cable of `hall`",
        "sheet1.csv:5: this row is filled in, but cell A5 names no cable",
        f"sheet1.csv:7: cell C7: the serial s1 is on cable {m3} and cable {m4}",
    ):
        assert text in message
    assert job.run(sheet, "--skip-refused").exit_code == 1
    assert list(job.plan.marks) == [m1]
    job.record(f"cable,serial\n{m3},S1\n")
    assert "See also hall.field.csv:" in job.refused(f"cable,serial\n{m4},S1\n")


def test_what_is_not_read_is_said(job):
    cable = job.cable("m1")
    assert "no row holds the column titles" in job.refused(f"wire,progress\n{cable},pulled\n")
    warnings = job.record(f"cable,progress,by\n{cable},pulled,A\n")["warnings"]
    assert "cell B2 holds `pulled`, but is not read" in warnings[0]
    assert "the column `progress` is not recorded" in warnings[1]
    assert "gives no state" in warnings[2]
    assert "in the future" in job.record(f"cable,state,date\n{cable},pulled,2096-01-01\n")["warnings"][0]


def test_the_customers_numbers_name_cables(job):
    inventory, (m1, m2, pair) = ibgen.load(job.path), map(job.cable, ("m1", "m2", "n1"))
    plan = replace(job.plan, numbers={m1: "00042", m2: "#7/A", pair: "IB-9"})
    Path("s.csv").write_text("Number,State\n42,pulled\n#7/A,plugged\n# a comment,tested\nib-9/2,failed\n")
    marks = record_sheets(plan, inventory, [Path("s.csv")]).plan.marks
    assert [marks[name].state for name in (m1, m2, pair)] == ["pulled", "plugged", "failed"]


def test_limits(job, monkeypatch):
    cable = job.cable("m1")
    assert "over the limit of 1,000 characters" in job.refused(f"cable,note\n{cable},{'x' * 1001}\n")
    monkeypatch.setattr(field_file, "MAX_FIELD_ROWS", 1)
    assert "the limit of 1 rows" in job.refused(f"cable,state\n{cable},pulled\n{cable},tested\n")


def test_two_branches_of_the_record_merge_even_where_git_sees_a_conflict(job):
    def git(*arguments):
        identity = ("-c", "user.name=test", "-c", "user.email=test@example.org")
        return subprocess.run([program("git"), *identity, *arguments], capture_output=True).returncode

    m1, m2, m3 = (job.cable(f"m{n}") for n in range(1, 4))
    git("init", "-b", "main")
    git("add", ".")
    git("commit", "-m", "Issue")
    for branch, rows in (("a", f"{m1},pulled,\n{m2},pulled,S"), ("b", f"{m1},tested,\n{m3},pulled,S")):
        git("checkout", "-b", branch, "main")
        job.record(f"cable,state,serial\n{rows}\n")
        git("add", job.file)
        git("commit", "-m", branch)
    assert git("merge", "a") == 1
    warnings = [notice.message for notice in job.plan.warnings if notice.code == "field-record"]
    assert warnings == [
        f"the serial S is on cable {m2} and cable {m3}",
        "git left a merge conflict in the field record",
    ]
    assert job.record()["states"] == {"planned": 12, "pulled": 2, "plugged": 0, "tested": 1, "failed": 0}
    assert len(csv_rows(job.file.read_bytes())) == 4


def test_a_damaged_record_is_refused_by_line(job):
    job.file.write_text(f"cable,state\n{job.cable('m1')},done\nwire 7,pulled\n")
    message = job.refused()
    assert "hall.field.csv:2: cell B2" in message and "hall.field.csv:3: cell A3" in message
    job.file.write_text("cable,state,color\n")
    assert "`color`, which is no column" in job.refused()


def test_a_draft_can_be_recorded_and_stays_so_once_issued():
    job = Job(issued=False)
    cable, path = job.cable("m1"), job.schedule()
    fill_in(path, "Pull list", {cable: {"State": "pulled"}})
    assert "Run `ibgen lock`" in job.run(path).stderr
    job.issue()
    assert job.mark(cable).state == "pulled"
    data = job.record(path)
    assert (data["added"], "older issue (a draft)" in data["warnings"][0]) == (0, True)


def test_kits_and_rack_packs_are_sheets_too(job):
    m1, m2 = job.cable("m1"), job.cable("m2")
    assert run("kit", job.path, "A2", "-o", "kits").exit_code == 0
    assert run("rack", job.path, "A2", "-o", "racks").exit_code == 0
    kit, pack = next(Path("kits").rglob("kit-A2.xlsx")), next(Path("racks").rglob("rack-A2.xlsx"))
    fill_in(kit, "Cables", {m1: {"State": "pulled"}})
    fill_in(pack, "Rack A2", {m2: {"State": "plugged"}})
    assert job.record(kit, pack)["warnings"] == []
    assert {name: mark.state for name, mark in job.plan.marks.items()} == {m1: "pulled", m2: "plugged"}
