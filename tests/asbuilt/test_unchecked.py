"""`No findings` is never said of what is down or was not checked."""

import pytest

from ibgen.asbuilt.audit import audit
from ibgen.asbuilt.survey import survey_of
from ibgen.asbuilt.verify import verify
from tests.asbuilt.fabrics import Built, Chip, blocks, kinds, run_json
from tests.asbuilt.hostoutput import FOUR_HOSTS, GOOD, RAILS, ibstat, topo
from tests.support import CASES, case_plan, run, shared


def of_host(text, *options):
    return run_json("verify", FOUR_HOSTS, "-", *options, input=text)


@pytest.mark.parametrize("command", [("audit",), ("verify", FOUR_HOSTS)])
def test_a_dump_without_a_link_is_refused(command):
    result = run(*command, "-", input=blocks([Chip(0x10, "dgx001 mlx5_0", 1, False)]))
    assert (result.exit_code, "Pick a port" in result.stderr) == (2, True)


def test_a_real_discovery_that_saw_only_its_own_card():
    assert run("audit", shared("real/ibnetdiscover/topograph-lone-adapter.txt")).exit_code == 2


def test_racks_that_no_dump_reaches_are_refused():
    plan = case_plan("site")
    racks = {
        fabric: {plan.devices[p.device].rack for x in links for p in (x.a, x.b)}
        for fabric, links in plan.links_in.items()
    }
    rack = min(racks["storage"] - racks["compute"])
    result = run("verify", CASES / "site.yaml", "-", "--rack", rack, input=Built(plan, "compute").dump())
    assert (result.exit_code, "nothing was checked" in result.stderr) == (2, True)


def changed(built, form, name, old, new):
    lines = built.dump(form).splitlines(keepends=True)
    return survey_of([("fabric.txt", "".join(x.replace(old, new) if name in x else x for x in lines))])


@pytest.mark.parametrize(
    ("form", "old", "new"),
    [
        ("linkinfo", "Active/", "Down/"),
        ("linkinfo-l", "Active/", "Initialize/"),
        ("lst", "LOG=ACT", "LOG=ARM"),
    ],
)
def test_a_link_with_light_that_is_not_active(built, form, old, new):
    survey = changed(built, form, "dgx004 mlx5_0", old, new)
    verdict = verify(built.plan, survey)
    assert kinds(verdict) == kinds(audit(survey)) == ["inactive"]
    assert verdict.total.planned - verdict.total.good == 1


def test_a_fabric_without_a_subnet_manager_is_a_note(built):
    survey = changed(built, "linkinfo", "", "Active/", "Initialize/")
    assert (verify(built.plan, survey).findings, "no subnet manager" in survey.notes[0]) == ((), True)


@pytest.mark.parametrize(("hint", "count"), [("212.5 Gbps", 1), ("12X ", 0), ("12X Could be 212.5 Gbps", 0)])
def test_links_that_could_be_faster(built, hint, count):
    survey = changed(built, "linkinfo", "", '" ( )', f'" ( Could be {hint})')
    assert kinds(audit(survey)) == ["degraded"] * count
    verdict = verify(built.plan, survey)
    assert (verdict.findings, sum("could run faster" in note for note in verdict.notes)) == ((), count)


@pytest.mark.parametrize("state", ["Down", "Initializing", "Armed"])
def test_a_host_port_with_light_that_is_not_active(state):
    (finding,) = of_host(ibstat(GOOD).replace("Active", state, 1), "--host", "dgx001")["findings"]
    assert (finding["kind"], "subnet manager" in finding["fix"]) == ("inactive", True)


def test_a_host_whose_ports_all_wait_for_a_manager_is_a_note():
    data = of_host(ibstat(GOOD).replace("Active", "Initializing"), "--host", "dgx001")
    assert (data["findings"], "no subnet manager" in data["notes"][-1]) == ([], True)


def test_a_lost_card_is_not_only_a_new_name():
    names = [f"mlx5_{number}" for number in (0, 3, 4, 5, 8, 9, 10)]
    findings = of_host(ibstat(dict.fromkeys(names, 400)), "--host", "dgx001")["findings"]
    assert [finding["kind"] for finding in findings] == ["missing", "renamed"]


def test_a_missing_gpu():
    data = of_host(topo(dict(list(RAILS.items())[:7])), "--host", "dgx001")
    (finding,) = data["findings"]
    assert "7 of its 8 GPUs, so 1 GPU is missing, and 7 of its 8 adapters" in finding["message"]
    assert "affinity cannot be judged" in data["notes"][1]


def test_a_matrix_of_sys_alone_says_nothing_of_affinity():
    data = of_host(topo(RAILS, "SYS"), "--host", "dgx001")
    assert (data["findings"], "affinity cannot be judged" in data["notes"][-1]) == ([], True)


@pytest.mark.parametrize(
    "prompt",
    [
        "(base) [pat@dgx002 ~]$ ibstat",
        "(venv) (base) pat@dgx002:~/src (main)$ sudo ibstat",
        "10:02 pat@dgx002.example.org % ibstat",
        "root@head:~# ssh root@dgx002 ibstat",
    ],
)
def test_prompts_name_the_host(prompt):
    assert of_host(f"{prompt}\n{ibstat(GOOD)}")["files"][0]["form"] == "ibstat of dgx002"


def test_a_containers_prompt_gives_way_to_the_option():
    text = f"root@7c1d09e4b2aa:/work# ibstat\n{ibstat(GOOD)}"
    assert of_host(text, "--host", "dgx003")["files"][0]["form"] == "ibstat of dgx003"
    assert "give `--host NAME`" in run("verify", FOUR_HOSTS, "-", input=text).stderr
    assert (
        "Checked: the ports of 1 host."
        in run("verify", FOUR_HOSTS, "-", "--host", "dgx003", input=text).stdout
    )
