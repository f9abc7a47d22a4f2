"""A work order can be followed from the top. `changed` replays it row by row."""

import io
from dataclasses import replace

import openpyxl
import pypdfium2
import pytest

from ibgen.change.documents import change_files
from ibgen.change.stages import stages
from ibgen.change.work_order import work_order_csv, work_order_workbook
from tests.asbuilt.fabrics import Built
from tests.change.replay import replay
from tests.change.support import changed, edited, issued, servers
from tests.sheets.reading import convert
from tests.support import csv_rows, run

ROWS = {"rows": [{"racks": "A[1-6]", "y_m": 0}, {"racks": "B[1-4]", "y_m": 4}]}


def hall(count, adapter="cx7-osfp", spines=2, **fabric):
    leaf = {"model": "qm9700", "down": 4, "up": 4, "racks": "A6"}
    spine = {"count": spines, "racks": ["B1", "B2"], "per_rack": 2}
    data = servers(count, adapter, **{"leaf": leaf, "spine": spine, "media": ["multimode"], **fabric})
    return edited(data, site=ROWS, nodes__cpu__racks="A[1-5]")


def rows(review, *verbs):
    return [row for row in review.work.actions if row.verb in verbs]


@pytest.fixture(scope="module")
def growth():
    return changed(hall(8, panels=["leaf-spine"]), hall(12, spines=4, panels=["leaf-spine"]))


def test_all_that_needs_no_outage_comes_before_the_first_plug_is_pulled(growth):
    first = growth.work.actions.index(rows(growth, "unplug", "remove")[0])
    before = growth.work.actions[:first]
    new_switches = {"compute-leaf-003", "compute-spine-p01-03", "compute-spine-p01-04"}
    assert {row.at.device for row in before if row.verb == "configure"} == new_switches
    trunks = {name for name, cable in growth.change.new.cables.items() if cable.kind == "trunk"}
    assert trunks - growth.change.old.cables.keys() <= {row.cable for row in before if row.verb == "install"}
    verbs = ["mount", "configure", "record", "lay", "fit module", "load", "install", "check"]
    assert list(dict.fromkeys(row.verb for row in before)) == verbs
    assert rows(growth, "check")[-1].note.endswith("Expect: 24 of 24 links as planned.")


@pytest.mark.parametrize(
    ("verb", "fault"),
    [
        ("configure", "not configured"),
        ("lay", "not laid"),
        ("load", "not loaded"),
        ("check", "without a check"),
    ],
)
def test_the_replay_fails_an_order_that_does_this_last(growth, verb, fault):
    late = [replace(row, step=99) for row in rows(growth, verb)]
    with pytest.raises(AssertionError, match=fault):
        replay(growth.change, [row for row in growth.work.actions if row.verb != verb] + late)


def test_new_switches_panels_and_bundles_get_labels_and_each_step_a_page(growth):
    files = {file.path: file for file in change_files(growth)}

    def labeled(kind, column):
        return {row[column] for row in csv_rows(files[f"labels/{kind}.csv"].content())}

    added = {item.name for item in growth.change.devices_that("added") if item.new.role != "node"}
    assert labeled("switches", "device") | labeled("panels", "device") == added
    assert labeled("hosts", "device") == {"c009", "c010", "c011", "c012"}
    trunks = {name for name in growth.change.labeled if growth.change.new.cables[name].kind == "trunk"}
    assert labeled("panel-ports", "trunk") == labeled("trunk-legs", "cable") == trunks != set()
    assert any(name.startswith("A6+B2") for name in labeled("bundles", "bundle"))
    sheet = openpyxl.load_workbook(io.BytesIO(files["work-order.xlsx"].content()))["Work"]
    assert len(sheet.row_breaks.brk) == len(growth.work.steps) - 1


def test_a_host_in_a_new_rack_gets_both_labels():
    review = changed(hall(2), edited(hall(2), devices={"c001": {"rack": "B4", "u": 5}}))
    files = {file.path: file for file in change_files(review)}
    assert [row["device"] for row in csv_rows(files["labels/hosts.csv"].content())] == ["c001"]
    assert [row["rack"] for row in csv_rows(files["labels/racks.csv"].content())] == ["B4", "B4"]


@pytest.fixture(scope="module")
def next_generation():
    before = servers(8, leaf={"model": "qm8700", "down": 4, "up": 4}, spine={"count": 2})
    manager = {"names": "sm[1-2]", "model": "server", "role": "manager", "adapters": {"model": "cx6-hdr"}}
    before = edited(before, nodes__sm=manager)
    return changed(before, edited(before, fabrics__compute__leaf__model="qm9700"))


def test_a_manager_gets_its_new_program_before_its_files(next_generation):
    loads = rows(next_generation, "load")
    told = [row for row in loads if row.note.startswith("First install NVIDIA's OpenSM, which")]
    assert told == loads[:2] and {row.at.device for row in told} == {"sm1", "sm2"}


def test_hosts_to_drain_head_their_step_in_the_workbook_and_the_csv(next_generation):
    steps = [step for step in next_generation.work.steps if step.offline]
    table = csv_rows(work_order_csv(next_generation.work).encode())
    sheet = openpyxl.load_workbook(io.BytesIO(work_order_workbook(next_generation)))["Work"]
    tops = {sheet.cell(top.id + 1, 1).value: sheet.cell(top.id + 1, 3).value for top in sheet.row_breaks.brk}
    assert len(steps) > 1
    for step in steps:
        first = [row for row in table if row["step"] == str(step.number)][: len(step.offline)]
        assert [(row["action"], row["device"]) for row in first] == [("drain", h) for h in step.offline]
        assert tops[step.number].startswith("Drain first") and step.offline[0] in tops[step.number]


def test_a_check_names_the_port_to_start_from_on_a_host_with_several():
    before = edited(hall(2), nodes__cpu__adapters__count=2)
    check = rows(changed(before, edited(before, nodes__cpu__names="c[001-003]")), "check")[-1]
    assert "`ibnetdiscover -C mlx5_0 -P 1 > now.txt` on c001" in check.note


def test_a_cable_that_changes_racks_is_laid_again():
    review = changed(hall(8), hall(8, spines=4))
    moved = review.change.of_kind("moved")[0].new.cables[0]
    assert moved in review.change.old.cables
    assert [row.verb for row in review.work.actions if row.cable == moved] == [
        "unplug",
        "lay",
        "plug",
        "relabel",
    ]


def test_leaves_and_spines_are_replaced_one_at_a_time():
    before = edited(hall(4, spread=True), nodes__cpu__adapters__count=2)
    review = changed(before, edited(before, fabrics__compute__leaf__model="qm9790"))
    assert not review.work.offline
    assert [len(step.devices) for step in review.work.steps] == [0, 1, 1, 1, 1]
    assert review.work.supplies.to_order == {"MQM9790-NS2F": 4}


@pytest.mark.parametrize("edit", ["generation", "racks"])
def test_switches_that_also_change_cables_or_racks_go_one_at_a_time(edit):
    before = servers(12, leaf={"model": "qm8700", "down": 4, "up": 4}, spine={"count": 2})
    switches = [*(f"compute-leaf-00{n}" for n in "123"), "compute-spine-p01-01", "compute-spine-p01-02"]
    if edit == "racks":
        after = edited(before, devices={name: {"rack": "X1", "u": u} for u, name in enumerate(switches, 1)})
    else:
        after = edited(before, fabrics__compute__leaf__model="qm9700", nodes__cpu__adapters__model="cx7-osfp")
    review = changed(before, after)
    handled = [[item.name for item in step.devices] for step in review.work.steps[1:]]
    assert handled == [[switches[n]] for n in (3, 0, 1, 2, 4)]
    assert [len(step.offline) for step in review.work.steps] == [0, 0, 4, 12, 4, 0]
    assert any("the fabric is in two parts" in note for note in review.notes)


def test_growth_through_a_cross_connect():
    panels = {"leaf-spine": {"via": "B4"}}
    review = changed(*(hall(n, spines=n // 2, panels=panels, media=["single-mode"]) for n in (4, 8)))
    assert {len(item.link.cables) for item in review.change.of_kind("moved")} == {5}
    assert not review.work.offline


def test_a_splitter_cord_to_a_panel_gains_and_loses_a_leg():
    four = hall(4, "cx7-ndr200", panels=["node-leaf"])
    three = edited(four, nodes__cpu__absent="c002")
    assert "spare leg" in rows(changed(three, four), "plug")[0].note
    assert "Cap this leg" in rows(changed(four, three), "unplug")[0].note


def test_an_enclosure_is_mounted_once_and_a_host_goes_into_its_slot():
    def enclosed(names):
        data = edited(hall(1), nodes__cpu__chassis={"units": 2, "nodes": 4}, nodes__cpu__names=names)
        del data["nodes"]["cpu"]["units"]
        return data

    review = changed(enclosed("c[1-3]"), enclosed("c[2-7]"))
    racking = rows(review, "mount", "unmount", "insert", "withdraw")
    assert [(row.verb, row.at.device) for row in racking if "leaf" not in row.at.device] == [
        ("withdraw", "c1"),
        ("mount", "cpu-chassis002"),
        *(("insert", f"c{number}") for number in range(4, 8)),
    ]
    assert racking[-1].note.startswith("Into slot 2 of cpu-chassis002")
    absent = edited(enclosed("c[2-7]"), nodes__cpu__absent="c7")
    assert changed(edited(absent, nodes__cpu__names="c[1-7]"), absent).change.plan.spots["c7"].slot == 3


def test_a_turned_switch_is_unmounted_and_mounted():
    review = changed(hall(8), edited(hall(8), devices={"compute-spine-p01-01": {"face": "front"}}))
    assert [row.note[:19] for row in rows(review, "unmount", "mount")] == [
        "It is turned round.",
        "Ports to the front.",
    ]
    assert not review.work.offline


def test_a_fabric_without_spines_gains_a_leaf():
    leaf = {"model": "qm9700", "down": 4, "between": 2, "racks": "A6"}
    review = changed(hall(8, leaf=leaf, spine="none"), hall(12, leaf=leaf, spine="none"))
    assert review.headline == "8 links added, no issued cable touched"


def test_a_new_leaf_group_and_more_spines():
    more = {"names": "s[1-2]", "model": "server", "adapters": {"model": "cx6-hdr"}, "racks": "A5"}
    group = {"slow": {"attach": "slow", "model": "qm8700", "down": 4, "up": 4, "racks": "A5"}}
    after = edited(hall(8, spines=4, leaf_groups=group, media=["multimode", "aoc"]), nodes__slow=more)
    assert not changed(hall(8), after).work.offline


def test_a_port_is_split_before_its_splitter_is_plugged_in():
    review = changed(hall(2, "cx7-ndr200"), hall(3, "cx7-ndr200"))
    assert "only the split and speed of 1/2/1" in rows(review, "configure")[0].note


def test_new_settings_alone_are_a_load():
    review = changed(hall(2), hall(2, partitions={"red": {"pkey": "0x10", "nodes": "c001"}}))
    assert [row.verb for row in review.work.actions] == ["load"]


def test_verify_gives_the_answer_that_each_check_expects(tmp_path):
    before, after = hall(8), hall(12, spines=4)
    review = changed(before, after)
    issued(tmp_path, before)
    path = issued(tmp_path, after, "--allow-moves")
    ends = {stage.step: stage for stage in stages(review.work, "compute")}
    for row in rows(review, "check"):
        cabled = ends[row.step].cabled
        (tmp_path / "now.txt").write_text(Built(cabled).dump("blocks"))
        result = run("verify", path, tmp_path / "now.txt", "--fabric", "compute")
        total = next(line for line in result.stdout.splitlines() if line.startswith("pod, compute: "))
        assert total.endswith(f", {row.note.partition('Expect: ')[2]}")


def test_every_sheet_prints_at_8_points_or_more(growth, next_generation, tmp_path):
    plain = servers(2)
    long = edited(plain, devices={"c001": {"rack": "HALL-WEST-ROW-17-CABINET-0042", "u": 5}})
    reviews = (next_generation, changed(plain, long), growth)
    paths = [tmp_path / f"{number}.xlsx" for number in range(len(reviews))]
    for path, review in zip(paths, reviews, strict=True):
        path.write_bytes(work_order_workbook(review))
    documents = map(pypdfium2.PdfDocument, convert(tmp_path, "pdf", *paths))
    pages = [page.get_textpage() for document in documents for page in document]
    assert "New cables" in pages[-1].get_text_range()
    sizes = {
        pypdfium2.raw.FPDFText_GetFontSize(page, index)
        for page in pages
        for index, letter in enumerate(page.get_text_range())
        if letter.isalnum()
    }
    assert min(sizes) >= 8
