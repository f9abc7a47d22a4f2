"""Link health: which links are named, for which cause, and which counts are no fault."""

import random
from pathlib import Path

import openpyxl
import pytest

from ibgen.model.names import without_leg
from tests.asbuilt.counters import Counts
from tests.asbuilt.fabrics import Built, case_with, host_link, run_json, uplinks
from tests.asbuilt.sites import SavedSite, cables, notes, of
from tests.support import ROOT, run, servers, small

pytestmark = pytest.mark.usefixtures("scratch")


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
    site = SavedSite(case_with("hdr100-split", "c[01-10]"))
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
    site = SavedSite(small())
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
    site = SavedSite(servers(6))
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
    site = SavedSite(inventory)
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


def test_every_link_with_errors_is_in_exactly_one_finding(site):
    chance = random.Random(3)
    for count in (1, 5, 30, 60, len(site.plan.links)):
        links = chance.sample(site.plan.links, count)
        site.counts = Counts(site.built)
        for link in links:
            site.counts.set(*chance.choice([[link.a], [link.b], [link.a, link.b]]), PortRcvErrors=11)
        found = cables(site.verify())
        assert set().union(*found) == of(*links)
        assert all(sum(link.cables[0] in each for each in found) == 1 for link in links)
