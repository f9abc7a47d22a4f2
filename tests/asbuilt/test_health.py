"""Link health: which links are named, for which cause, and which counts are no fault."""

import random
from pathlib import Path

import openpyxl
import pytest

from ibgen.model.names import without_leg
from tests.asbuilt.counters import Counts, mlxlink
from tests.asbuilt.fabrics import FACTORY_ADAPTER, Built, host_link, join, mutated, run_json, uplinks
from tests.support import ROOT, case_data, csv_rows, plan_of, run, servers, shared, small

PANELS = small(fabric={"panels": ["leaf-spine"], "leaf": {"model": "qm9700"}})
PANELS["nodes"]["gpu"]["names"] = "dgx[1-6]"


class Site:
    """A built fabric in the current folder, with its dump."""

    def __init__(self, inventory):
        self.plan = plan_of(Path(), inventory)
        self.built = Built(self.plan)
        self.counts = Counts(self.built)

    def save(self, name, text):
        Path(name).parent.mkdir(exist_ok=True)
        Path(name).write_text(text)
        return name

    def files(self, form="ibqueryerrors", dump="blocks"):
        return self.save("dump.txt", self.built.dump(dump)), self.save(
            "now.txt", getattr(self.counts, form)()
        )

    def verify(self, *options, **forms):
        return run_json("verify", "pod.yaml", *self.files(**forms), *options)

    def optics(self, *arguments):
        return run_json("verify", "pod.yaml", self.files()[0], *arguments)

    def since(self, form="ibqueryerrors"):
        return "--since", self.save("before.txt", getattr(self.counts, form)())

    def refused(self, *arguments):
        result = run("verify", "pod.yaml", *arguments)
        assert (result.exit_code, result.stdout) == (2, "")
        return result.stderr


@pytest.fixture(autouse=True)
def scratch(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def site():
    return Site(PANELS)


def cables(data):
    return [set(finding["cables"]) for finding in data["findings"] if finding["kind"] == "unhealthy"]


def of(*links):
    return {cable for link in links for cable in link.cables}


def notes(data):
    return " ".join(data["notes"])


@pytest.mark.parametrize("form", ["ibqueryerrors", "perfquery", "pm", "ufm", "net_dump_ext", "section"])
def test_every_form_names_the_same_links_worst_first(site, form):
    mild, bad, fine = (host_link(site.plan, f"dgx{n}", n) for n in (1, 3, 5))
    site.counts.set(mild.a, SymbolErrorCounter=14).set(bad.a, bad.b, SymbolErrorCounter=900)
    site.counts.set(fine.a, fine.b, SymbolErrorCounter=2, PortXmitWait=2**32 - 1, PortXmitDiscards=65535)
    data = site.verify(form=form)
    assert (cables(data), len(data["findings"])) == ([of(bad), of(mild)], 2)
    assert data["health"] == {"links": len(site.plan.links), "checked": len(site.plan.links)}
    dgx1 = site.plan.devices["dgx1"]
    place = {"device": "dgx1", "port": f"{mild.a.label} [{mild.a.hca}]", "rack": dgx1.rack, "u": dgx1.u}
    assert data["findings"][1]["places"][0] == place | {"slot": 0}
    assert ("Congestion, not a bad cable, on 2 ports" in notes(data)) == (form != "net_dump_ext")
    assert "within their limits on 1 link" in notes(data)
    audited = run_json("audit", *site.files(form))["findings"]
    assert [set(finding["devices"]) for finding in audited] == [{x.a.device, x.b.device} for x in (bad, mild)]


@pytest.mark.parametrize("dump", ["ports", "linkinfo", "linkinfo-l", "lst"])
def test_lids_come_from_other_forms_of_dump(site, dump):
    near, far = host_link(site.plan, "dgx2", 0), uplinks(site.plan)[5]
    site.counts.set(near.a, PortRcvErrors=90).set(far.b, PortRcvErrors=50)
    assert cables(site.verify(form="perfquery", dump=dump)) == [of(near), of(far)]


def test_the_text_the_punch_list_and_the_page(site, snapshot):
    near, far = host_link(site.plan, "dgx2", 0), uplinks(site.plan)[5]
    site.counts.set(near.b, SymbolErrorCounter=65535, PortXmitWait=9000).set(far.a, LinkDownedCounter=7)
    result = run("verify", "pod.yaml", *site.files(), "--xlsx", "p.xlsx", "--html", "p.html")
    assert result.exit_code == 1
    assert result.stdout[result.stdout.index("\n1. ") : result.stdout.index("2 findings")] == snapshot
    rows = [row for row in openpyxl.load_workbook("p.xlsx")["Punch list"].values if row[2] == "unhealthy"]
    assert [row[7] for row in rows] == [near.cables[0], " ".join(far.cables)]
    assert "SymbolErrorCounter is 65,535 or more" in Path("p.html").read_text()
    assert cables(site.verify("--rack", site.plan.devices["dgx6"].rack)) == []


def sharing(plan, what):
    up = uplinks(plan)[0]
    if what == "module":
        return [x for x in plan.links_at[up.a.device] if x.a.device == up.a.device and x.a.cage == up.a.cage]
    if what == "trunk":
        return [link for link in plan.links if up.cables[1] in link.cables]
    if what == "panel":
        return [
            link
            for link in plan.links
            if link.positions[:1] and link.positions[0].panel == up.positions[0].panel
        ]
    return plan.links_at["dgx2" if what == "host" else up.a.device]


@pytest.mark.parametrize(
    ("what", "words"),
    [
        ("module", "Both links in compute-leaf-u001-r0 cage "),
        ("trunk", "links of trunk "),
        ("panel", "links through panel"),
        ("switch", "links of compute-leaf-u001-r0 (rack"),
        ("host", "All 8 links of dgx2 (rack"),
    ],
)
def test_a_shared_cause_is_one_finding(site, what, words):
    links = sharing(site.plan, what)
    alone = host_link(site.plan, "dgx5", 7)
    site.counts.set(*(link.b for link in links), PortRcvErrors=500).set(alone.a, PortRcvErrors=20)
    data = site.verify()
    assert cables(data) == [of(*links), of(alone)]
    assert words in data["findings"][0]["message"]


def test_both_legs_blame_a_splitter_and_one_leg_only_itself():
    site = Site(case_data("hdr100-split"))
    first, second = (
        x for x in site.plan.links if without_leg(x.cables[0]) == site.plan.links[0].cables[0][:7]
    )
    site.counts.set(first.b, SymbolErrorCounter=99)
    (finding,) = site.verify()["findings"]
    assert (finding["cables"], "lean" in finding["fix"]) == ([first.cables[0]], False)
    site.counts.set(second.a, SymbolErrorCounter=99)
    (finding,) = site.verify()["findings"]
    assert f"Both links of splitter {without_leg(first.cables[0])}" in finding["message"]


def test_audit_knows_a_twin_cage_from_the_switchs_model(site):
    site.counts.set(*(link.a for link in sharing(site.plan, "module")), PortRcvErrors=500)
    (finding,) = run_json("audit", *site.files())["findings"]
    assert "Both links in compute-leaf-u001-r0 cage " in finding["message"]


def test_a_restart_is_no_fault_but_a_link_that_drops_more_is(site):
    site.counts.set(*(link.b for link in site.plan.links_at["dgx2"]), LinkDownedCounter=30)
    leaf = site.plan.links_at["compute-leaf-u001-r3"]
    site.counts.set(*(x.b if x.a.socket else x.a for x in leaf), LinkDownedCounter=5)
    site.counts.set(host_link(site.plan, "dgx2", 3).b, LinkDownedCounter=35)
    data = site.verify()
    assert data["findings"] == []
    assert "A restart, not a bad cable: the links of compute-leaf-u001-r3 and dgx2" in notes(data)
    flapping = host_link(site.plan, "dgx2", 6)
    site.counts.set(flapping.b, LinkDownedCounter=39)
    assert cables(site.verify()) == [of(flapping)]


@pytest.mark.parametrize("side", ["a", "b"])
def test_a_sweep_of_adapters_or_of_switches_alone_finds_a_link_that_drops(side):
    site = Site(small())
    link = host_link(site.plan, "dgx2", 1)
    text = site.counts.set(getattr(link, side), LinkDownedCounter=9).ibqueryerrors()
    switches = len(site.plan.switches)
    nodes = switches if side == "b" else len(site.counts.chips) - switches
    text = text.replace(f"{len(site.counts.chips)} nodes checked", f"{nodes} nodes checked")
    data = site.optics(site.save("side.txt", text))
    assert cables(data) == [of(link)]
    assert data["health"]["checked"] == 1
    assert "without `--ca` or `--switch`" in notes(data)


def test_a_host_with_one_link_is_allowed_its_restarts():
    site = Site(servers(6))
    few, many = site.plan.links[:2]
    site.counts.set(few.b, LinkDownedCounter=6).set(many.b, LinkDownedCounter=60)
    data = site.verify()
    assert cables(data) == [of(many)]
    assert data["findings"][0]["fix"].startswith("If n002 was restarted that often")


def test_a_restart_is_told_from_the_fabric_that_was_read_alone():
    inventory = small()
    inventory["fabrics"]["storage"] = {
        "topology": "fat-tree",
        "attach": "gpu.storage",
        "leaf": {"model": "qm9700"},
    }
    site = Site(inventory)
    site.counts = Counts(Built(site.plan, "compute"))
    site.counts.set(*(x.b for x in site.plan.links_at["dgx1"] if x.fabric == "compute"), LinkDownedCounter=9)
    data = site.verify()
    assert (data["findings"], data["health"]["checked"]) == ([], len(site.plan.links_in["compute"]))


@pytest.mark.parametrize(("before", "now"), [("ibqueryerrors",) * 2, ("pm", "ibqueryerrors"), ("ufm", "pm")])
def test_since_judges_the_rise(site, before, now):
    old, rising, cleared, dropped, stuck = (host_link(site.plan, f"dgx{n}", n) for n in range(1, 6))
    site.counts.set(old.a, rising.a, cleared.a, SymbolErrorCounter=5000).set(stuck.b, PortRcvErrors=65535)
    since = site.since(before)
    site.counts.set(rising.a, SymbolErrorCounter=5300).set(cleared.a, SymbolErrorCounter=40)
    site.counts.set(dropped.b, LinkDownedCounter=2)
    data = site.verify(*since, form=now)
    assert cables(data) == [of(rising), of(cleared), of(dropped), of(stuck)]
    assert "SymbolErrorCounter rose by 300 (limit 10)" in data["findings"][0]["message"]
    assert data["findings"][3]["fix"].startswith("Clear the counters")
    assert cables(site.verify(*since, "--hours", "24", form=now)) == [of(dropped), of(stuck)]


def test_telemetry_tells_the_time_itself(site):
    link = host_link(site.plan, "dgx1", 0)
    before = site.save("before.json", site.counts.ufm(1_700_000_000 - 7200))
    site.counts.set(link.a, SymbolErrorCounter=240)
    assert site.verify("--since", before, form="ufm")["findings"] == []
    site.counts.set(link.a, SymbolErrorCounter=241)
    (finding,) = site.verify("--since", before, form="ufm")["findings"]
    assert "rose by 241 in 2 h (limit 240)" in finding["message"]
    assert "are later than" in site.refused("dump.txt", before, "--since", "now.txt")


def test_raw_ber_is_no_fault_and_effective_ber_only_before_hdr(site):
    raw, effective, symbol, slight = (host_link(site.plan, f"dgx{n}", n) for n in range(1, 5))
    site.counts.set(raw.a, raw="5E-4").set(effective.b, effective="1E-9").set(symbol.b, symbol="6E-12")
    site.counts.set(slight.a, symbol="1E-16", SymbolErrorCounter=400)
    assert cables(site.verify(form="net_dump_ext")) == [of(symbol)]
    site.built.slow(effective, 4, "EDR")
    data = site.verify(form="net_dump_ext")
    assert (data["findings"][0]["kind"], cables(data)) == ("degraded", [of(effective), of(symbol)])


def test_limits_from_a_file_and_the_command_line(site):
    one, other = host_link(site.plan, "dgx1", 0), host_link(site.plan, "dgx3", 3)
    site.counts.set(one.a, SymbolErrorCounter=40).set(other.a, PortRcvErrors=3)
    stored = ROOT / "tests" / "compatibility" / "health" / "limits.conf"
    assert cables(site.verify()) == [of(one)]
    assert cables(site.verify("--limits", stored)) == [of(other)]
    assert cables(site.verify("--limits", stored, "--limit", "portrcverrors=off")) == []
    site.save("bad.conf", "SymbolErorCounter=1\nPortRcvErrors=-1\n")
    message = site.refused(*site.files(), "--limits", "bad.conf")
    assert (
        "bad.conf:1: there is no limit `SymbolErorCounter`\n  Did you mean `SymbolErrorCounter`?" in message
    )
    assert "bad.conf:2: `-1` is not a value" in message


def test_db_csv_is_a_dump_with_counters_rises_and_serials(site):
    total, rising = host_link(site.plan, "dgx1", 0), host_link(site.plan, "dgx3", 3)
    delta = Counts(site.built).set(rising.b, LocalLinkIntegrityErrors=1).section("PM_DELTA")
    guid = site.built.chip(total.a).guid
    modules = (
        f'START_CABLE_INFO\nNodeGuid,PortNum,PN,SN\n{guid:#x},1,"{total.a.module} ","=S,1"\nEND_CABLE_INFO\n'
    )
    text = site.built.dump("db_csv") + site.counts.set(total.a, PortRcvErrors=77).section() + delta + modules
    data = run_json("verify", "pod.yaml", site.save("i.db_csv", text), "--save-serials", "s.csv")
    assert (cables(data), len(data["findings"])) == ([of(total), of(rising)], 2)
    assert [(row["cable"], row["a_serial"]) for row in csv_rows(Path("s.csv").read_bytes())] == [
        (total.cables[0], "'=S,1")
    ]


@pytest.mark.parametrize("model", ["q3400", "q3200"])
def test_the_planes_of_a_port_make_one_link(model):
    site = Site(small({"model": "dgx-b300"}, {"leaf": {"model": model}}))
    site.built = Built(site.plan, plane_ports=True)
    site.counts = Counts(site.built)
    link = host_link(site.plan, "dgx3", 1)
    site.counts.set(link.b, SymbolErrorCounter=900).set(link.a, SymbolErrorCounter=900)
    since = site.since()
    site.counts.set(link.b, link.a, plane=2, SymbolErrorCounter=70)
    for form in ("ibqueryerrors", "ufm"):
        (finding,) = site.verify(*since, form=form)["findings"]
        assert (set(finding["cables"]), finding["message"].count("rose by 70 ")) == (of(link), 2)


def test_a_management_port_is_known_by_the_number_that_the_dump_gives_it():
    inventory = small({"model": "dgx-b300"}, {"leaf": {"model": "q3400"}})
    inventory["nodes"]["ufm"] = {"names": "ufm1", "model": "ufm-appliance", "role": "manager"}
    site = Site(inventory)
    link = next(link for link in site.plan.links if link.b.label == "fnm1")
    (host, own), (switch, assumed) = site.built.ends(link.a)[0], site.built.ends(link.b)[0]
    site.built.unplug(link.a)
    join(host, own, switch, assumed + 2, link.speed.lanes, link.speed.generation)
    switch.ports = assumed + 4
    site.counts.at[switch, assumed] = {"PortRcvErrors": 99}
    assert site.verify()["findings"] == []
    site.counts.at[switch, assumed + 2] = {"PortRcvErrors": 99}
    assert cables(site.verify()) == [of(link)]


def test_unnamed_miswired_and_unplugged_links_keep_their_cables(site):
    unnamed, one, other, down = (host_link(site.plan, f"dgx{n}", 2 * n - 1) for n in range(1, 5))
    site.built.chip(unnamed.a).description = FACTORY_ADAPTER
    site.built.swap(one, other)
    site.built.unplug(down.a)
    site.counts.set(unnamed.a, PortRcvErrors=90).set(one.a, PortRcvErrors=80).set(down.b, PortRcvErrors=70)
    assert cables(site.verify()) == [of(unnamed), of(one, other), of(down)]


def test_without_a_dump_names_or_the_guid_sheet_tell_the_ports(site):
    near, far = host_link(site.plan, "dgx2", 5), uplinks(site.plan)[9]
    site.counts.set(near.a, PortRcvErrors=90).set(far.b, PortRcvErrors=50)
    assert cables(run_json("verify", "pod.yaml", site.files()[1])) == [of(near), of(far)]
    dump, pm = site.files("pm")
    assert "nothing tells whose they are\n  Give a dump" in site.refused(pm)
    assert "there is no dump" in run("audit", pm).stderr
    run("verify", "pod.yaml", dump, "--save-guids", "g.csv")
    plan_of(Path(), PANELS | {"guids": "g.csv"})
    assert cables(run_json("verify", "pod.yaml", pm)) == [of(near), of(far)]


def test_what_was_not_checked_is_said(site):
    dump, _ = site.files()
    link = host_link(site.plan, "dgx2", 5)
    text = site.counts.set(link.a, PortXmitWait=1).ibqueryerrors()
    stranger = 'Errors for "x mlx5_0"\n GUID 0x99 port 1: [PortRcvErrors == 99]\n'
    for edited, words in (
        (text.partition("## Sum")[0], "may be cut off"),
        (text + "##          3 PMA query failures\n", "3 queries failed"),
        (text + "## Suppressed: SymbolErrorCounter\n", "leave out SymbolErrorCounter"),
        (text.replace(f"{len(site.counts.chips)} nodes", "1 nodes"), "ibqueryerrors checked 1 node of about"),
        (stranger + text, "1 device that cannot be tied to a link"),
    ):
        data = run_json("verify", "pod.yaml", dump, site.save("e.txt", edited))
        assert words in notes(data)
    assert data["findings"][0]["devices"] == ["x mlx5_0 (0x0000000000000099)"]
    assert "needs counters among the files" in site.refused(dump, "--since", "e.txt")
    assert "dump.txt:1: this file holds no counters" in site.refused("e.txt", "--since", dump)


@pytest.mark.parametrize(
    ("name", "lack"),
    [
        ("perfquery-switch.txt", "only by LID 1719, and no dump has"),
        ("ufm-telemetry.json", "any of its GUIDs"),
    ],
)
def test_real_counters_of_another_fabric_say_what_they_lack(site, name, lack):
    assert lack in site.refused(site.files()[0], shared(f"real/counters/{name}"))


def test_real_counters_on_their_own_switch():
    site = Site(servers(3))
    site.built.chip(site.plan.links[0].b).guid = 0x248A070300EF19A0
    dump = site.save("dump.txt", site.built.dump().replace(f"lid {0xF19A} ", "lid 1719 "))
    data = run_json("audit", dump, shared("real/counters/perfquery-switch.txt"))
    assert (data["findings"], data["health"]["checked"]) == ([], 2)
    assert "PortXmitWait is 36,510,964" in notes(data)
    data = run_json("audit", dump, shared("real/counters/ufm-telemetry.json"), "--limit", "LoneLinkDowned=0")
    assert "port 1, LinkDownedCounter is 1 " in data["findings"][0]["message"]


DIM = {"rx": "0.4,0.1,-14.2,0.2"}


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
    assert [finding["fix"][: len(fix or "")] for finding in site.optics(*files)["findings"]] == (
        [fix] if fix else []
    )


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
    site = Site(servers(2))
    cable = site.plan.cables[site.plan.links[0].cables[0]]
    data = site.optics(site.save("n001.txt", mlxlink(cable.part, "MT7")), "--save-serials", "s.csv")
    (row,) = csv_rows(Path("s.csv").read_bytes())
    assert (data["findings"], row["cable"], row["part"], row["serial"]) == ([], cable.id, cable.part, "MT7")


def test_every_link_with_errors_is_in_exactly_one_finding(site):
    chance = random.Random(3)
    for count in (1, 5, 30, 150, len(site.plan.links)):
        links = chance.sample(site.plan.links, count)
        site.counts = Counts(site.built)
        for link in links:
            site.counts.set(*chance.choice([[link.a], [link.b], [link.a, link.b]]), PortRcvErrors=11)
        found = cables(site.verify())
        assert set().union(*found) == of(*links)
        assert all(sum(link.cables[0] in each for each in found) == 1 for link in links)


@pytest.mark.parametrize("form", ["ibqueryerrors", "perfquery", "pm", "ufm", "net_dump_ext", "section", ""])
def test_damaged_counters_are_read_or_refused(form, rounds=8):
    site = Site(servers(2))
    site.counts.set(site.plan.links[0].a, site.plan.links[1].b, SymbolErrorCounter=50)
    dump, _ = site.files()
    text, chance = getattr(site.counts, form)() if form else mlxlink(**DIM), random.Random(5)
    for _ in range(rounds):
        result = run("audit", dump, site.save("n001.txt", mutated(text, chance)))
        assert result.exit_code < 2 or result.stderr.startswith("n001.txt:")
