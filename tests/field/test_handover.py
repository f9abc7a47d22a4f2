"""The hand-over, and the whole way there from a crew's sheet and a technician's phone."""

from datetime import datetime
from pathlib import Path

import pypdfium2

import ibgen
from tests.field.crew import HALL, Job, fill_in
from tests.report.phone import SCREENS, chromium, export, mark
from tests.sheets.reading import book, convert, lines, table
from tests.support import csv_rows, run


def handover(job):
    files = ibgen.render(job.plan, "handover")
    tables = {Path(path).stem: csv_rows(content) for path, content in files.items() if path.endswith(".csv")}
    return tables, book(files["handover/handover.xlsx"])


def test_a_plan_without_a_record_has_no_handover(job):
    assert "no output `handover`" in run("build", job.path, "--only", "handover").stderr


def test_a_finished_job_is_complete(job):
    job.record("cable,state\n" + "".join(f"{cable},tested\n" for cable in job.plan.cables))
    tables, workbook = handover(job)
    assert workbook.sheetnames == ["Sign-off", "Racks", "As built"]
    assert "Complete: 15 cables tested, and no open fault." in lines(workbook["Sign-off"])
    assert {name: len(rows) for name, rows in tables.items() if rows} == {"as-built": 16}


def test_deviations_spares_serials_and_faults():
    job = Job(HALL | {"sheets": {"length_unit": "ft"}, "project": {"customer": "=Example"}})
    m1, m2, m3, m4, pair = map(job.cable, ("m1", "m2", "m3", "m4", "n1"))
    planned, length_m = job.plan.cables[m1].part, job.plan.cables[m1].length_m
    assert {job.plan.cables[name].part for name in (m2, m3, m4)} == {planned}
    job.record(
        f"cable,state,part,serial,date,loss_db,note,b_serial\n{m1},tested,MFP7E10-N020,S1,,,=long,M1\n"
        f"{m2},failed,,OLD,2026-03-01,,,M1\n{m2},tested,,NEW,2026-03-02,,,\n{m3},tested,,,,9,,\n"
        f"{pair}/2,failed,,,,,dark,\n"
    )
    tables, workbook = handover(job)
    (deviation,) = tables["deviations"]
    assert (deviation["cable"], deviation["fitted"], deviation["fitted_length_m"]) == (
        m1,
        "MFP7E10-N020",
        "20",
    )
    assert float(deviation["planned_length_m"]) == length_m
    spares = {row.pop("part"): list(map(int, row.values())) for row in tables["spares"]}
    count = job.plan.required[planned]
    assert spares == {planned: [count, count - 1, 1, 1, 1, 0, 0, 1], "MFP7E10-N020": [0, 1, 0, 0, 0, 1, 0, 0]}
    assert [(row["serial"], row["kind"], row["cable"]) for row in tables["serials"]] == [
        ("S1", "cable", m1),
        ("NEW", "cable", m2),
        ("M1", "module", f"{m1} {m2}"),
        ("OLD", "failed cable", m2),
    ]
    faults = {row["cable"]: row["fault"] for row in tables["open-faults"]}
    assert (faults.pop(f"{pair}/2"), list(faults)) == ("Failed: dark", [m3])
    first = "\n".join(lines(workbook["Sign-off"]))
    assert "NOT COMPLETE: 13 of 15 cables not tested and 2 open faults." in first
    assert "Customer: =Example" in first
    built = {row["Cable"]: row for row in table(workbook["As built"])}
    assert (built[m1]["Part"], built[m1]["Length (ft)"]) == ("MFP7E10-N020", 65.6)
    assert f"{m1} | tested | =long" in lines(workbook["Notes"])
    assert (built[f"{pair}/1"]["State"], built[f"{pair}/2"]["State"]) == ("planned", "failed")


def test_no_cable_that_came_out_is_left_over(job):
    m1, m2 = job.cable("m1"), job.cable("m2")
    planned = job.plan.cables[m1].part
    job.record(
        f"cable,state,part,date\n{m1},tested,MFP7E10-N020,\n"
        f"{m2},failed,,2026-03-01\n{m2},tested,MFP7E10-N020,2026-03-02\n"
    )
    line = next(row for row in handover(job)[0]["spares"] if row["part"] == planned)
    counts = [line[name] for name in ("spares_ordered", "spares_used", "left_over", "replaced", "set_aside")]
    assert counts == ["1", "0", "1", "1", "1"]


def test_a_tested_cable_with_a_loss_over_budget_is_not_shown_as_working(job):
    m1, m2 = job.cable("m1"), job.cable("m2")
    job.record(f"cable,state,by,date,loss_db\n{m1},tested,Al,2026-03-01,4.2\n{m2},tested,Al,2026-03-01,0.2\n")
    tables, workbook = handover(job)
    assert [(row["cable"], row["by"], row["date"]) for row in tables["open-faults"]] == [
        (m1, "Al", "2026-03-01")
    ]
    assert [row["cable"] for row in tables["as-built"] if row["open_fault"]] == [m1]
    counts = {row[0]: row[1] for row in workbook["Sign-off"].values}
    assert (counts["tested"], counts["failed"]) == (1, 1)
    rack = next(row for row in table(workbook["Racks"]) if row["Rack"] == "A2")
    assert (rack["Tested (%)"], rack["Failed"]) == (25, 1)
    fills = {row[0].value: row[0].fill.fgColor.rgb for row in workbook["As built"].iter_rows()}
    assert fills[m1] == fills[job.cable("m3")] != fills[m2]


def test_from_a_schedule_and_a_phone_to_trace_the_report_and_the_printed_handover(tmp_path):
    job = Job(HALL | {"labels": {"number": "IB-{sequence:05}"}})
    m1, m2, m3, m4 = (job.cable(f"m{n}") for n in range(1, 5))
    assert run("build", job.path, "--only", "cabling,report").exit_code == 0
    pack, first = Path("out/hall").resolve(), job.plan.stamp
    typed = {"State": "tested", "Fitted part": "MFP7E10-N020", "Serial": "00123", "By": "Équipe 1"}
    schedule = pack / "cabling/cable-schedule.xlsx"
    fill_in(schedule, "Rack A2", {m1: typed | {"Date": datetime(2026, 3, 1, 9, 30)}, m4: {"State": "pulled"}})
    (saved,) = convert(tmp_path, "xlsx", schedule)

    with chromium() as browser:
        page = browser.new_page(viewport=SCREENS["phone"], offline=True)
        page.goto((pack / "report/index.html").as_uri())
        mark(page, job.plan.numbers[m2], "plugged", by="crew 2", serial="PH-1")
        mark(page, m3, "failed", note="crushed, at the door", serial="")
        marks = export(page, tmp_path / "marks.csv")

        # Both come in after the next issue, which has moved one of the cables.
        job.issue(devices={"m4": {"rack": "A2", "u": 9}})
        data = job.record(saved, marks)
        assert data["states"] == {"planned": 12, "pulled": 0, "plugged": 1, "tested": 1, "failed": 1}
        assert sum(first[-8:] in warning for warning in data["warnings"]) == 2
        assert sum(f"has moved {m4}" in warning for warning in data["warnings"]) == 1

        assert run("build", job.path, "--only", "handover,report").exit_code == 0
        page = browser.new_page(viewport=SCREENS["phone"], offline=True)
        page.goto((pack / "report/index.html").as_uri())
        for cable, words in ((m1, ("tested", "MFP7E10-N020", "00123")), (m3, ("failed", "crushed"))):
            page.fill("#search", cable)
            page.press("#search", "Enter")
            page.wait_for_selector(f"#view :text('{words[-1]}')")
            assert all(word in page.inner_text("#view") for word in words)

    text = "tested by Équipe 1 on 2026-03-01 09:30:00, fitted MFP7E10-N020 (20 m), serial 00123"
    assert text in run("trace", job.path, m1).stdout
    assert "As fitted: 20 m of 30 m" in run("trace", job.path, job.plan.numbers[m1]).stdout
    assert "plugged by crew 2" in run("trace", job.path, "PH-1").stdout
    (pdf,) = convert(tmp_path, "pdf", pack / "handover/handover.xlsx")
    pages = [page.get_textpage().get_text_range() for page in pypdfium2.PdfDocument(pdf)]
    assert len(pages) == 8
    assert all(job.plan.stamp in page and "##" not in page for page in pages)
    assert "NOT COMPLETE" in pages[0] and "Accepted by" in pages[0]
    assert m3 in pages[1] and "crushed, at the door" in pages[1]
    assert m1 in pages[2] and "MFP7E10-N020" in pages[2]
    assert "00123" in pages[7] and "PH-1" in pages[7]
