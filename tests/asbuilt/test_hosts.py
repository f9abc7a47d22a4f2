import pytest

import ibgen
from tests.asbuilt.fabrics import FACTORY_ADAPTER, Built, run_json
from tests.asbuilt.hostoutput import FOUR_HOSTS, GOOD, RAILS, ibstat, topo
from tests.support import run, shared


def findings(text, *options):
    return run_json("verify", FOUR_HOSTS, "-", *options, input=text)["findings"]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (ibstat(GOOD) + topo(RAILS), []),
        (topo(RAILS, "PIX", separator=""), []),
        (topo(RAILS, "NODE"), []),
        (ibstat({**GOOD, "mlx5_1": 0}, ethernet=["mlx5_1"]), []),
        (ibstat({**GOOD, "mlx5_3": 200}), [("degraded", 1)]),
        (ibstat({**GOOD, "mlx5_3": 0}), [("missing", 1)]),
        (ibstat(GOOD, ethernet=["mlx5_4", "mlx5_5"]), [("link-layer", 2)]),
        (ibstat({hca.replace("_11", "_12"): rate for hca, rate in GOOD.items()}), [("renamed", 1)]),
        (topo({**RAILS, 0: "mlx5_11", 7: "mlx5_0"}), [("affinity", 2)]),
    ],
    ids=[
        "good",
        "fused",
        "no-pci-switch",
        "ethernet-elsewhere",
        "slow",
        "down",
        "ethernet",
        "renamed",
        "far",
    ],
)
def test_a_host_against_the_rail_map(text, expected):
    assert [(f["kind"], len(f["cables"])) for f in findings(text, "--host", "dgx002")] == expected


@pytest.mark.parametrize(
    ("name", "expected"),
    [("ibstat.47.0.h100.some.down.0", []), ("ibstat.47.0.h100.all.active.0", ["link-layer"])],
)
def test_real_ibstat(name, expected):
    data = run_json("verify", FOUR_HOSTS, shared(f"real/ibstat/{name}"), "--host", "dgx001")
    assert [finding["kind"] for finding in data["findings"]] == expected


def test_an_ibstat_that_failed_halfway_says_so():
    path = shared("real/ibstat/ibstat.39.0.a100.failed.ibpanic.exit-255.0")
    assert "ibpanic" in " ".join(run_json("verify", FOUR_HOSTS, path, "--host", "dgx001")["notes"])


def test_the_host_is_told_by_prefix_prompt_or_file_name(tmp_path):
    bad = ibstat({**GOOD, "mlx5_3": 0})
    pdsh = "".join(
        f"{h}: {line}\n"
        for pair in zip(ibstat(GOOD).split("\n"), bad.split("\n"), strict=True)
        for h, line in zip(("dgx001", "dgx002"), pair, strict=True)
    )
    assert [finding["devices"][0] for finding in findings(pdsh)] == ["dgx002"]
    assert findings(f"root@dgx003:~# ibstat\n{bad}")[0]["devices"][0] == "dgx003"
    (tmp_path / "ibstat-DGX004.txt").write_text(bad)
    assert (
        run_json("verify", FOUR_HOSTS, tmp_path / "ibstat-DGX004.txt")["findings"][0]["devices"][0]
        == "dgx004"
    )


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (ibstat(GOOD), "nothing tells which host"),
        (ibstat(GOOD) * 2, "several hosts"),
        (ibstat(GOOD)[:100], "cut off"),
        (topo(RAILS).partition("NIC Legend")[0], "no `NIC Legend` names NIC0"),
    ],
    ids=["no-host", "twice", "cut", "no-legend"],
)
def test_unclear_host_output_is_refused(text, message):
    result = run("verify", FOUR_HOSTS, "-", input=text)
    assert (result.exit_code, message in result.stderr) == (2, True)


def test_ibstat_identifies_unnamed_adapters_and_repeats_no_finding(tmp_path):
    built = Built(ibgen.plan(ibgen.load(FOUR_HOSTS)))
    links = built.plan.links_at["dgx002"]
    guids = {link.a.hca: built.chip(link.a).port_guid(1) for link in links}
    built.describe(adapters=lambda key, text: FACTORY_ADAPTER if key[0] == "dgx002" else text)
    built.unplug(links[0].a)
    (tmp_path / "dgx002.ibstat").write_text(ibstat({**GOOD, links[0].a.hca: 0}, guids=guids))
    assert [finding["kind"] for finding in findings(built.dump(), tmp_path / "dgx002.ibstat")] == ["missing"]
