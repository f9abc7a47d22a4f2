"""The columns to fill in, and the customer's columns, unit, project, numbers and colors."""

import re
from dataclasses import replace

import pytest
import yaml

import ibgen
from ibgen.model.field import Mark
from ibgen.model.labels import RailColor
from ibgen.model.paper import SCHEDULE_COLUMNS, Project, SheetSettings
from ibgen.outputs.cabling.kits import chosen_kits, kit_files
from ibgen.outputs.cabling.rack_pack import rack_files
from tests.sheets.conftest import SMALL
from tests.sheets.reading import book, dump, lines, table
from tests.support import case_plan, csv_rows, output, plan_of, run, write_inventory

SCHEDULE = "cabling/cable-schedule.xlsx"
FILL_IN = ["State", "Fitted part", "Serial", "By", "Date", "Loss (dB)", "Note"]


def workbooks(plan, rack="A1"):
    files = [*rack_files(plan, [rack]), *kit_files(plan, chosen_kits(plan, [rack]))]
    found = {file.path: file.content() for file in files if file.path.endswith(".xlsx")}
    return found | {
        p: c for p, c in ibgen.render(plan, only=["cabling", "order"]).items() if p.endswith(".xlsx")
    }


def test_every_list_has_empty_columns_to_fill_in_beside_what_is_recorded(small):
    cable = small.bundles[0].cables[0]
    plan = replace(small, marks={cable: Mark(state="plugged", fitted="OTHER-20", serial="007")})
    tabs = [tab for content in workbooks(plan).values() for tab in book(content)]
    lists = [tab for tab in tabs if tab.data_validations.dataValidation]
    assert sorted(tab.title for tab in lists) == ["Cables", "Pull list", "Rack A1", "Rack A1", "Rack A3"]
    for tab in lists:
        rows = table(tab)
        titles = list(rows[0])
        assert titles[-7:] == FILL_IN
        assert {row[title] for row in rows for title in FILL_IN} == {None}
        assert [
            (r["Cable"], r["Recorded"], r["Recorded part"]) for r in rows if r["Recorded"] != "planned"
        ] == [(cable, "plugged", "OTHER-20")]
        state, _, serial = (chr(ord("A") + titles.index(title)) for title in FILL_IN[:3])
        (choice,) = tab.data_validations.dataValidation
        assert choice.formula1 == '"planned,pulled,plugged,tested,failed"'
        assert str(choice.sqref) == f"{state}{tab.max_row - len(rows) + 1}:{state}{tab.max_row}"
        assert tab.column_dimensions[serial].number_format == "@"
    rows = csv_rows(output(plan, "cabling/cables.csv"))
    assert [(r["cable"], r["state"], r["fitted"]) for r in rows if r["state"] != "planned"] == [
        (cable, "plugged", "OTHER-20")
    ]


def test_the_inventory_chooses_the_columns_by_name_or_title(tmp_path):
    plan = plan_of(tmp_path, SMALL + "sheets: {columns: [To device, from_port, 'Length (m)', tier, kit]}\n")
    tabs = book(output(plan, SCHEDULE))
    assert lines(tabs["Pull list"])[3:6] == [
        "Cable | To device | From port | Length (m) | Tier | Kit | " + " | ".join(FILL_IN),
        "Q5Z-X4X | ib-panel-A3-01 | R1-R8 | 10 | leaf-spine | A1",
        "K02-4TB/1 | leaf1 | NIC1 | 2 | node-leaf | A1",
    ]
    assert list(table(tabs["Rack A3"])[0])[:3] == ["Cable", "Far device", "This port"]
    assert tabs["Pull list"].print_area.endswith("$A$1:$L$13")  # there is room for all but the note


def test_every_column_that_can_be_chosen_is_filled(small):
    plan = replace(small, sheets=SheetSettings(columns=SCHEDULE_COLUMNS))
    row = table(book(output(plan, SCHEDULE))["Pull list"])[1]
    assert len(row) == len(SCHEDULE_COLUMNS) + len(FILL_IN)
    assert [row[title] for title in ("Rail", "Fabric", "Kind", "Medium")] == ["0", "ib", "direct", "dac"]


def test_bad_columns_are_refused_together_by_line(tmp_path):
    names = ["bundel", "rack", "part", "Part", "Serial", "?"]
    text = SMALL + yaml.safe_dump({"sheets": {"columns": names}})
    result = run("validate", write_inventory(tmp_path, text))
    first = SMALL.count("\n") + 3
    assert result.exit_code == 2
    assert [int(line) - first for line in re.findall(r"pod.yaml:(\d+)", result.stderr)] == [0, 1, 3, 4, 5]
    for words in (
        "mean `bundle`",
        "`from_rack` and `to_rack`",
        "named twice",
        "always come last",
        "Choose from",
    ):
        assert words in result.stderr


def test_feet_stand_beside_the_meters_that_a_part_is_sold_by(small):
    plan = replace(small, sheets=SheetSettings(length_unit="ft"))
    files = workbooks(plan)
    tabs = book(files[SCHEDULE])
    trunk, in_meters = table(tabs["Lengths"])[0], table(book(output(small, SCHEDULE))["Lengths"])[0]
    assert (trunk["Length (m)"], trunk["Length (ft)"]) == (10, 32.8)
    assert trunk["Run (ft)"] == pytest.approx(in_meters["Run (m)"] / 0.3048, abs=0.07)
    assert trunk["How the run was reached"].endswith(f"= {trunk['Run (ft)']:g} ft")
    assert table(tabs["Pull list"])[0]["Length (ft)"] == 32.8
    assert table(tabs["Bundles"])[0]["Take from stock"].endswith("-10M (10 m, 32.8 ft)")
    assert table(tabs["Pathways"])[0]["Length (ft)"] == 3.9
    assert "x 4.9 ft, y 0 ft" in dump(files["cabling/rack-elevations.xlsx"])
    assert table(book(files["cabling/patch-panels.xlsx"])["Paths"])[0]["Length (ft)"] == 52.5
    for name in ("order/order.xlsx", "A1/kit-A1.xlsx", "A1/rack-A1.xlsx"):
        assert "Fiber, 3 m (9.8 ft), OM3" in dump(files[name])
    for name in ("cabling/cables.csv", "cabling/pathways.csv", "order/order.csv"):
        assert output(plan, name) == output(small, name)


def test_routes_and_places_in_feet():
    text = "Hall 2 m > cross tray at x -3.048 m, y 0 to 6.096 m > duct a-b (120 m)"
    assert SheetSettings(length_unit="ft").reworded(text) == (
        "Hall 2 m > cross tray at x -10 ft, y 0 to 20 ft > duct a-b (393.7 ft)"
    )


def test_the_project_is_on_every_page_of_every_sheet(small):
    plan = replace(small, project=Project(name="=Orion *2*", purchase_order="0045"))
    for content in workbooks(plan).values():
        for tab in book(content):
            assert tab["A3"].value == "Project: =Orion *2*     Purchase order: 0045"
            assert int(tab.print_title_rows.split("$")[-1]) >= 3
    assert {row["purchase_order"] for row in csv_rows(output(plan, "order/order.csv"))} == {"0045"}
    assert "- Project: =Orion \\*2\\*\n- Purchase order: 0045\n" in output(plan, "summary.md").decode()


def test_the_customers_number_stands_beside_every_id(small):
    numbers = {name: f"IB-{index:03}" for index, name in enumerate(small.cables)}
    plan = replace(small, numbers=numbers)
    seen = 0
    for content in workbooks(plan).values():
        for name, after in re.findall(rf"({'|'.join(numbers)})(?:/\d)?(.{{0,9}})", dump(content)):
            seen += 1
            assert after[3:] == numbers[name] or not after.startswith((" | ", " / ")), (name, after)
    assert seen > 50
    assert {row["cable"]: row["number"] for row in csv_rows(output(plan, "cabling/cables.csv"))} == numbers


def test_a_rail_has_its_color_in_words_and_as_a_fill(small):
    plan = replace(small, labels=replace(small.labels, rail_colors={0: RailColor("navy", "000080")}))
    tab = book(output(plan, SCHEDULE))["Pull list"]
    assert {row["From device"] for row in table(tab) if row["Rail"] == "0 navy"} == {"n1", "n2", "n3"}
    cell = next(cell for row in tab for cell in row if cell.value == "0 navy")
    assert (cell.fill.fgColor.rgb, cell.font.color.rgb) == ("FF000080", "FFFFFFFF")


def test_a_rack_pack_draws_the_hosts_that_the_catalog_knows(small):
    plan = case_plan("site")
    content = next(iter(rack_files(plan, ["A01"]))).content()
    rows = list(book(content)["A01 dgx-h100"].values)
    top = next(index for index, row in enumerate(rows) if row[0].startswith("dgx01,"))
    assert rows[top + 1] == ("OSFP1", "OSFP2", "OSFP3", "OSFP4", "Slot1P1", "Slot2P1")
    drawn = {tuple(cell.split("\n")) for row in rows[top + 2 : top + 4] for cell in row if cell}
    assert drawn == {(k.a.label, k.b.device, k.b.label, k.cables[0]) for k in plan.links_at["dgx01"]}
    assert "A1 server" not in book(workbooks(small)["A1/rack-A1.xlsx"]).sheetnames


def test_a_qm9700_has_the_ports_of_its_even_cages_reversed(small):
    rows = book(output(small, "cabling/patch-panels.xlsx"))["A3 qm9700"].values
    assert [row[0].split("\n")[0] for row in rows][-6:] == ["cage 1", "1/1", "1/2", "cage 2", "2/2", "2/1"]
