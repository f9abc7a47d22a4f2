"""What mlxlink says of a module: its light, heat, part and serial."""

from pathlib import Path

import pytest

from tests.asbuilt.counters import mlxlink
from tests.asbuilt.fabrics import host_link
from tests.asbuilt.sites import DIM, SavedSite, cables, notes, of
from tests.support import csv_rows, servers

pytestmark = pytest.mark.usefixtures("scratch")


@pytest.mark.parametrize(
    ("name", "text", "options"),
    [
        ("dgx2-mlx5_3.txt", mlxlink(**DIM), ()),
        ("dgx2/mlxlink_mlx5_3.json", mlxlink(**DIM, as_json=True), ()),
        ("dgx2.hall.example_OSFP3P2.json", mlxlink(**DIM, as_json=True).replace("\n", ""), ()),
        ("o.txt", mlxlink(**DIM), ("--port", "dgx2:mlx5_3")),
        ("mlx5_3.txt", mlxlink(**DIM), ("--host", "dgx2")),
        ("dgx2.txt", f"== mlx5_0 ==\n{mlxlink()}== mlx5_3 ==\n{mlxlink(**DIM)}", ()),
        (
            "o.txt",
            f"me@dgx1:~$ mlxlink -d mlx5_3 -m{mlxlink()}[me@dgx2 ~]# mlxlink -c -d mlx5_3{mlxlink(**DIM)}",
            (),
        ),
        ("o.txt", "".join(f"dgx2: {line}\n" for line in f"mlx5_3{mlxlink(**DIM)}".split("\n")), ()),
        ("compute-leaf-u001-r1-1-2.txt", mlxlink(**DIM), ()),
        ("o.txt", f"# mlxlink -d lid-LID -p 1/2 -m\n{mlxlink(**DIM)}", ()),
    ],
    ids=range(10),
)
def test_mlxlink_is_tied_by_what_stands_around_it(site, name, text, options):
    link = host_link(site.plan, "dgx2", 1)
    data = site.optics(site.save(name, text.replace("LID", str(site.built.chip(link.b).lid))), *options)
    assert cables(data) == [of(link)]
    assert "received light is -14.2 dBm on lane 3" in data["findings"][0]["message"]


def test_mlxlink_that_cannot_be_tied_says_what_it_lacks(site):
    dump, _ = site.files()
    assert "which host or switch" in site.refused(dump, site.save("o.txt", mlxlink()))
    assert "which port of dgx2" in site.refused(dump, site.save("dgx2.txt", mlxlink()))
    assert "which port of dgx2" in site.refused(dump, site.save("dgx2-mlx5_0.txt", mlxlink() * 2))


@pytest.mark.parametrize(
    ("near", "far", "fix"),
    [
        ({}, {}, None),
        ({"rx": "0,0,0,0,-40,-40,-40,-40"}, {}, None),
        ({"rx": "-7,0,0,0"}, {}, "Clean and reseat"),
        ({"rx": "-7,-7,-7,-7"}, {"tx": "-6,-6,-6,-6"}, None),
        (DIM, {"tx": "1,1,-13,1"}, "Swap the module at compute-leaf-u001-r1 port 1/2"),
        ({"heat": 85}, {}, "Check the airflow"),
        ({"ber": "2E-10"}, {}, "Clean and reseat"),
    ],
)
def test_light_is_judged_by_the_modules_range_and_the_plans_budget(site, near, far, fix):
    files = (
        site.save("dgx2-mlx5_3.txt", mlxlink(**near)),
        site.save("compute-leaf-u001-r1-1-2.txt", mlxlink(**far)),
    )
    findings = site.optics(*files)["findings"]
    if fix:
        assert [finding["fix"][: len(fix)] for finding in findings] == [fix]
    else:
        assert findings == []


def test_a_hot_twin_module_is_one_finding_about_airflow(site):
    files = [site.save(f"compute-leaf-u001-r1-1-{port}.txt", mlxlink(heat=85)) for port in (1, 2)]
    data = site.optics(*files)
    (finding,) = data["findings"]
    assert (len(finding["cables"]), finding["fix"][:17]) == (2, "Check the airflow")
    assert "the ones that ibgen assumed" in notes(data)


def test_parts_are_compared_and_serials_offered(site):
    link = host_link(site.plan, "dgx2", 1)
    files = [
        site.save("dgx2-mlx5_3.txt", mlxlink(link.a.module, "MT1")),
        site.save("compute-leaf-u001-r1-1-2.txt", mlxlink("MMS4X00-NS", "MT2")),
    ]
    (finding,) = site.optics(*files, "--save-serials", "s.csv")["findings"]
    assert (finding["kind"], finding["severity"], finding["cables"]) == (
        "wrong-part",
        "warning",
        [*link.cables],
    )
    assert f"`MMS4X00-NS` is fitted where the plan has {link.b.module}" in finding["message"]
    (row,) = csv_rows(Path("s.csv").read_bytes())
    assert list(row.values()) == [link.cables[0], "", "", "MT1", "MT2"]
    site.save("record.csv", "cable,state\n")
    assert "is not a list of serials" in site.refused("dump.txt", *files, "--save-serials", "record.csv")
    assert "no file gives the serial" in site.refused("dump.txt", "--save-serials", "s.csv")


def test_a_copper_cables_serial_is_its_own():
    site = SavedSite(servers(2))
    cable = site.plan.cables[site.plan.links[0].cables[0]]
    data = site.optics(site.save("n001.txt", mlxlink(cable.part, "MT7")), "--save-serials", "s.csv")
    (row,) = csv_rows(Path("s.csv").read_bytes())
    assert (data["findings"], row["cable"], row["part"], row["serial"]) == ([], cable.id, cable.part, "MT7")
