"""Which port a count belongs to, and what a counter file leaves unknown."""

import random
from pathlib import Path

import pytest

from tests.asbuilt.counters import Counts, mlxlink
from tests.asbuilt.fabrics import FACTORY_ADAPTER, Built, host_link, join, mutated, run_json, uplinks
from tests.asbuilt.sites import DIM, PANELS, SavedSite, cables, notes, of
from tests.support import csv_rows, plan_of, run, servers, shared, small

pytestmark = pytest.mark.usefixtures("scratch")


@pytest.mark.parametrize("dump", ["ports", "linkinfo", "linkinfo-l", "lst"])
def test_lids_come_from_other_forms_of_dump(site, dump):
    near, far = host_link(site.plan, "dgx2", 0), uplinks(site.plan)[5]
    site.counts.set(near.a, PortRcvErrors=90).set(far.b, PortRcvErrors=50)
    assert cables(site.verify(form="perfquery", dump=dump)) == [of(near), of(far)]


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


@pytest.mark.parametrize("line", ["{} ", "{}\t", "  {}", "{},,,"])
def test_a_db_csv_with_padded_lines_keeps_its_counters(site, line):
    link = host_link(site.plan, "dgx1", 0)
    text = site.built.dump("db_csv") + site.counts.set(link.a, PortRcvErrors=77).section()
    padded = "".join(line.format(own) + "\n" for own in text.replace("END_PM", "\nEND_PM").splitlines())
    clean = run_json("verify", "pod.yaml", site.save("i.db_csv", text))
    assert cables(clean) == [of(link)]
    assert run_json("verify", "pod.yaml", site.save("i.db_csv", padded)) == clean


@pytest.mark.parametrize("model", ["q3400", "q3200"])
def test_the_planes_of_a_port_make_one_link(model):
    site = SavedSite(small({"model": "dgx-b300"}, {"leaf": {"model": model}}))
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
    site = SavedSite(inventory)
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
    site = SavedSite(servers(3))
    site.built.chip(site.plan.links[0].b).guid = 0x248A070300EF19A0
    dump = site.save("dump.txt", site.built.dump().replace(f"lid {0xF19A} ", "lid 1719 "))
    data = run_json("audit", dump, shared("real/counters/perfquery-switch.txt"))
    assert (data["findings"], data["health"]["checked"]) == ([], 2)
    assert "PortXmitWait is 36,510,964" in notes(data)
    data = run_json("audit", dump, shared("real/counters/ufm-telemetry.json"), "--limit", "LoneLinkDowned=0")
    assert "port 1, LinkDownedCounter is 1 " in data["findings"][0]["message"]


@pytest.mark.parametrize("form", ["ibqueryerrors", "perfquery", "pm", "ufm", "net_dump_ext", "section", ""])
def test_damaged_counters_are_read_or_refused(form, rounds=8):
    site = SavedSite(servers(2))
    site.counts.set(site.plan.links[0].a, site.plan.links[1].b, SymbolErrorCounter=50)
    dump, _ = site.files()
    text, chance = getattr(site.counts, form)() if form else mlxlink(**DIM), random.Random(5)
    for _ in range(rounds):
        result = run("audit", dump, site.save("n001.txt", mutated(text, chance)))
        assert result.exit_code < 2 or result.stderr.startswith("n001.txt:")
