"""The customer's cable numbers."""

import random
import subprocess
from dataclasses import replace

import openpyxl
import pytest

from ibgen.diagnostics import InputError
from ibgen.inventory.lock import lock_text, parse_lock
from ibgen.model.names import typed_id
from ibgen.model.record import record
from tests.support import (
    csv_rows,
    output,
    plan_of,
    program,
    refused,
    replanned,
    run,
    servers,
    write_inventory,
)

PATTERN = "IB-{sequence:05}"
UPLINKS = 20


def pod(count=4, absent=None, **labels):
    data = servers(count, labels=labels or {"number": PATTERN})
    if absent:
        next(iter(data["nodes"].values()))["absent"] = absent
    return data


def at(plan, host):
    """The id of a host's cable."""
    return plan.links_at[host][0].cables[0].partition("/")[0]


def codes(plan):
    return [notice.code for notice in plan.warnings if "number" in notice.code]


def test_a_pattern_counts_in_pull_order(tmp_path):
    plan = plan_of(tmp_path, pod(number=PATTERN, first_number=99))
    pulled = [name for bundle in plan.bundles for name in bundle.cables]
    assert [plan.numbers[name] for name in pulled] == ["IB-00099", "IB-00100", "IB-00101", "IB-00102"]
    rows = csv_rows(output(plan, "labels/labels.csv"))
    assert [(row["cable"], row["number"]) for row in rows[::2]] == [(n, plan.numbers[n]) for n in pulled]


def test_each_rack_counts_for_itself(tmp_path):
    plan = plan_of(tmp_path, two_racks(2, 3, "{a_rack}.{sequence:02}"))
    expected = [
        f"{rack}.{n:02}" for rack, hosts in (("A01", 2), ("A02", 3)) for n in range(1, hosts + UPLINKS + 1)
    ]
    assert sorted(plan.numbers.values()) == expected


def test_a_splitter_has_one_number(tmp_path):
    plan = plan_of(tmp_path, servers(4, "cx6-hdr100", labels={"number": PATTERN}))
    rows = csv_rows(output(plan, "labels/labels.csv"))
    assert [(row["number"], row["leg"]) for row in rows] == [
        (number, leg) for number in ("IB-00001", "IB-00002") for leg in ("", "1", "2")
    ]


@pytest.mark.parametrize("seed", range(3))
def test_through_any_changes_a_number_belongs_to_one_cable_and_stays_with_it(tmp_path, seed):
    rng = random.Random(seed)
    plan, owners, numbers = plan_of(tmp_path, pod(12)), {}, {}
    for _ in range(6):
        assert plan.numbers.keys() == plan.cables.keys()
        for name, number in plan.numbers.items():
            assert owners.setdefault(number, name) == name
            assert numbers.setdefault(name, number) == number
        count = rng.randint(6, 30)
        absent = [f"n{n:03}" for n in rng.sample(range(1, count + 1), 3)]
        plan = replanned(tmp_path, pod(count, absent), plan)
    assert record(plan).retired_numbers


def test_a_later_phase_counts_on(tmp_path):
    data = two_racks(2, 2, PATTERN)
    data["nodes"]["left"]["phase"] = 2
    first = plan_of(tmp_path, data | {"phase": 1})
    assert (len(first.numbers), max(first.numbers.values())) == (22, "IB-00022")
    for second in (plan_of(tmp_path, data), replanned(tmp_path, data, first)):
        assert first.numbers.items() < second.numbers.items()
        assert max(second.numbers.values()) == "IB-00044"


def test_a_number_that_reads_as_an_id_is_passed_over(tmp_path):
    name = next(name for name in plan_of(tmp_path, pod(20)).cables if name[-1].isdigit())
    plan = plan_of(tmp_path, pod(20, number=f"{name[:-1].lower()}{{sequence}}", first_number=int(name[-1])))
    assert len(set(plan.numbers.values())) == 20
    assert name not in map(typed_id, plan.numbers.values())


def test_a_new_id_never_reads_as_an_issued_number(tmp_path):
    future = at(plan_of(tmp_path, pod(5)), "n005")
    (tmp_path / "list.csv").write_text(f"device,port,number\nn001,NIC1,{future.replace('-', '')}\n")
    issued = plan_of(tmp_path, pod(4, number=PATTERN, number_list="list.csv"))
    assert future not in replanned(tmp_path, pod(5), issued).cables


def test_another_pattern_renumbers_only_when_asked(tmp_path):
    issued = plan_of(tmp_path, pod())
    kept = replanned(tmp_path, pod(5, number="X{sequence}"), issued)
    assert sorted(kept.numbers.values()) == [*sorted(issued.numbers.values()), "X1"]
    assert codes(kept) == ["kept-numbers"]
    anew = replanned(tmp_path, pod(5, number="X{sequence}", renumber=True), kept)
    assert sorted(anew.numbers.values()) == ["X1", "X2", "X3", "X4", "X5"]
    assert (anew.numbers[at(anew, "n005")], codes(anew)) == ("X1", [])
    assert record(anew).retired_numbers == {number: name for name, number in issued.numbers.items()}


def test_numbers_that_are_dropped_come_back_to_their_cables(tmp_path):
    issued = plan_of(tmp_path, pod())
    without = replanned(tmp_path, servers(4), issued)
    assert not without.numbers
    again = replanned(tmp_path, pod(), without)
    assert (again.numbers, record(again).retired_numbers) == (issued.numbers, {})


@pytest.mark.parametrize(
    "labels",
    [
        {"number": PATTERN},
        {"rail_colors": {"0": "blue"}},
        {"extra_lines": ["{type}"]},
        {"lines": ["{near}", "{far}"]},
        {"title": "C {id}"},
    ],
)
def test_diff_sees_whatever_is_written_on_a_label(tmp_path, labels):
    path = write_inventory(tmp_path, servers(2))
    run("lock", path)
    write_inventory(tmp_path, servers(2, labels={"stock": "a4-flag", "dpi": 300}))
    assert run("diff", path).exit_code == 0
    write_inventory(tmp_path, servers(2, labels=labels))
    assert run("diff", path).exit_code == 1
    assert run("lock", path).exit_code == 0
    assert run("diff", path).exit_code == 0


def two_racks(left, right, pattern):
    """Hosts and a leaf in each of two racks."""
    groups = {"left": (left, "A01"), "right": (right, "A02")}
    return {
        "version": 1,
        "name": "two",
        "site": {"rows": [{"racks": "A[01-02]", "y_m": 0}]},
        "nodes": {
            name: {
                "names": f"{name}[1-{n}]",
                "model": "server",
                "adapters": {"model": "cx6-hdr"},
                "racks": rack,
            }
            for name, (n, rack) in groups.items()
        },
        "fabrics": {
            "ib": {"topology": "fat-tree", "leaf": {"model": "qm8700", "per": "rack"}, "spine": {"count": 1}}
        },
        "labels": {"number": pattern},
    }


def merged(folder, pattern):
    """The text of the lock after two branches that each add a host in another rack."""
    base = plan_of(folder, two_racks(2, 2, pattern))
    plans = [replanned(folder, two_racks(*counts, pattern), base) for counts in ((3, 2), (2, 2), (2, 3))]
    for name, plan in zip(("ours", "base", "theirs"), plans, strict=True):
        (folder / name).write_text(lock_text(record(plan), plan.racks))
    subprocess.run([program("git"), "merge-file", "ours", "base", "theirs"], cwd=folder, check=True)
    return (folder / "ours").read_text()


def test_branches_merge_where_each_rack_counts_for_itself(tmp_path):
    assert {"A01-23", "A02-23"} <= parse_lock(merged(tmp_path, "{a_rack}-{sequence}"), "a").numbers.keys()


def test_branches_that_took_the_same_number_are_refused(tmp_path):
    with pytest.raises(InputError, match=r"(?s)a:\d+: the number IB-000\d\d is used twice.*ibgen lock"):
        parse_lock(merged(tmp_path, PATTERN), "a")


def test_a_lock_whose_number_reads_as_another_id_or_lacks_its_cable_is_refused(tmp_path):
    plan = plan_of(tmp_path, pod())
    first, second = list(plan.cables)[:2]
    text = lock_text(record(replace(plan, numbers={first: second.lower()})))
    with pytest.raises(InputError, match=f"{second}, as an id and as a number, is used twice"):
        parse_lock(text, "a")
    with pytest.raises(InputError, match="this label needs cable 000-AAA"):
        parse_lock(text.replace(f"label {first}", "label 000-AAA"), "a")


def listing(folder, text, count=3, **labels):
    (folder / "list.csv").write_text(text)
    return pod(count, number_list="list.csv", **labels)


def test_a_list_names_cables_by_id_or_by_either_port(tmp_path):
    plain = plan_of(tmp_path, servers(4))
    far = plain.links_at["n003"][0].b
    rows = f"Number,Cable,Device,Port\nk1,{at(plain, 'n001').lower()}\nk2,,N002,nic1\n"
    rows += f"k3,,{far.device},{far.label}\n"
    plan = plan_of(tmp_path, listing(tmp_path, rows, 4))
    assert plan.numbers == {at(plan, f"n00{n}"): f"k{n}" for n in (1, 2, 3)}
    assert codes(plan) == ["unnumbered"]
    filled = plan_of(tmp_path, listing(tmp_path, rows, 4, number="K{sequence}"))
    assert (filled.numbers[at(plan, "n004")], codes(filled)) == ("K4", [])


def test_a_list_may_hold_cables_that_are_gone_or_to_come(tmp_path):
    rows = "device,port,number\nn001,NIC1,K1\nn002,NIC1,K2\nn003,NIC1,K3\n"
    issued = plan_of(tmp_path, listing(tmp_path, rows, absent="n002"))
    assert sorted(issued.numbers.values()) == ["K1", "K3"]
    later = replanned(tmp_path, listing(tmp_path, rows, 2), issued)
    assert (sorted(later.numbers.values()), list(record(later).retired_numbers)) == (["K1", "K2"], ["K3"])
    with pytest.raises(InputError, match=r"list.csv:4: K3 was issued for cable .*\n.*never used again"):
        replanned(tmp_path, listing(tmp_path, rows), later)


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ("n001,NIC1,K1\nn002,NIC1,k1", "list.csv:3: k1 is given to two cables"),
        ("n001,NIC1,K1\nn001,NIC1,K2", "is K2 here, but K1 at"),
        ("n01,NIC1,K1", "list.csv:2: this plan has no device `n01`"),
        ("n001,NIC2,K1", "no cable ends at port `NIC2` of n001"),
        ("n001,,K1", "the row of K1 names no cable"),
        ("n001,NIC1,K/1", "`K/1` cannot be a cable number"),
        ("n001,NIC1,=A1", "cannot be a cable number"),
        ("n001,NIC1,{other}", "could be taken for the id of another cable"),
        ("n001,NIC1,", "the list holds no number"),
    ],
)
def test_bad_lists(tmp_path, rows, message):
    rows = rows.format(other=at(plan_of(tmp_path, servers(3)), "n002"))
    assert message in refused(tmp_path, listing(tmp_path, f"device,port,number\n{rows}\n"))


def test_a_row_for_a_retired_cable_may_hold_only_its_own_number(tmp_path):
    gone = at(plan_of(tmp_path, servers(3)), "n003")
    issued = plan_of(tmp_path, listing(tmp_path, f"cable,number\n{gone},K3\n"))
    assert not replanned(tmp_path, listing(tmp_path, f"cable,number\n{gone},K3\n", 2), issued).numbers
    with pytest.raises(InputError, match=f"list.csv:2: cable {gone} is retired"):
        replanned(tmp_path, listing(tmp_path, f"cable,number\n{gone},K4\n", 2), issued)


def test_a_tab_with_another_title_for_its_numbers_is_refused(tmp_path):
    book = openpyxl.Workbook()
    for sheet, title in ((book.active, "number"), (book.create_sheet("Hall 2"), "tag")):
        sheet.append(["device", "port", title])
        sheet.append(["n001", "NIC1", "K1"])
    book.save(tmp_path / "list.xlsx")
    assert "the tab `Hall 2` lacks the column `number`" in refused(tmp_path, pod(1, number_list="list.xlsx"))


def test_a_workbook_must_hold_its_numbers_as_text(tmp_path):
    def saved(number):
        book = openpyxl.Workbook()
        for row in (["device", "port", "number"], ["n001", "NIC1", number]):
            book.active.append(row)
        book.save(tmp_path / "list.xlsx")
        return pod(1, number_list="list.xlsx")

    assert list(plan_of(tmp_path, saved("0012")).numbers.values()) == ["0012"]
    assert "C2 is stored as a number" in refused(tmp_path, saved(12))


@pytest.mark.parametrize(
    ("labels", "message"),
    [
        ({"number": "IB-{fabric}"}, "would give two cables the same number"),
        ({"number": "IB-{sequense}"}, "Did you mean `sequence`?"),
        ({"number": "IB-{sequence"}, "do not pair up"),
        ({"number": "{sequence:>9}"}, "cannot read what follows `sequence`"),
        ({"number": "{sequence.real}"}, "has no field"),
        ({"number": "IB/{sequence}"}, "cannot give a cable number"),
        ({"number": "list.csv"}, "number_list"),
        ({"renumber": True}, "`renumber` needs `number`"),
        ({"number_list": "absent.csv"}, "cannot read"),
    ],
)
def test_bad_settings(tmp_path, labels, message):
    assert message in refused(tmp_path, pod(**labels))


def test_labels_are_chosen_by_number(tmp_path):
    path = write_inventory(tmp_path, servers(4, "cx6-hdr100", labels={"number": PATTERN}))
    assert run("labels", path, "--cable", "ib-0000[2],IB-00001/2", "-o", tmp_path / "a.csv").exit_code == 0
    rows = csv_rows((tmp_path / "a.csv").read_bytes())
    assert [(row["number"][-1], row["leg"]) for row in rows] == [
        ("1", "2"),
        ("2", ""),
        ("2", "1"),
        ("2", "2"),
    ]
    assert "no cable `IB-00003`" in run("labels", path, "--cable", "IB-00003", "-o", tmp_path).stderr
