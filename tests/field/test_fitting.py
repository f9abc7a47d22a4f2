"""Fitted parts, by the planner's own rules."""

from dataclasses import replace

import pytest

from ibgen.field.fitting import Fitter
from tests.field.crew import HALL, Job
from tests.support import case_plan, plan_of, servers


@pytest.mark.parametrize(
    "case", ["ndr-copper", "cross-connect", "hdr100-split", "two-switches-ndr200", "xdr-128", "h100-1su"]
)
def test_every_part_that_the_planner_chooses_passes(case):
    plan = case_plan(case)
    fitter = Fitter(plan)
    for cable in plan.cables.values():
        assert fitter.fault(replace(cable, part="another"), cable.part, {}) == ""
    same = {name: cable.part for name, cable in plan.cables.items()}
    assert all(fitter.budget(link, same) == link.budget for link in plan.links)


@pytest.mark.parametrize(
    ("device", "kind", "part", "fault"),
    [
        ("m1", None, "MFP7E10-N030", ""),
        ("m1", None, "MFP7E10-N003", "it is 3 m long, and the run is"),
        ("m1", None, "MFP7E30-N010", "it is single-mode"),
        ("m1", None, "MFP7E20-N010", "it is a splitter"),
        ("m1", None, "MCP4Y10-N002", "it has plugs of its own"),
        ("m1", None, "MMA4Z00-NS", "it is a module"),
        ("m1", None, "ACME-1", "cannot be checked"),
        ("n1", None, "MFP7E20-N010", ""),
        ("n1", None, "MFP7E10-N010", "it does not split in 2"),
        ("spine1", "cord", "MFP7E10-N030", "m of cable exceed the reach of 30 m on OM3"),
    ],
)
def test_a_fiber(tmp_path, device, kind, part, fault):
    job = Job(issued=False)
    found = Fitter(job.plan).fault(job.plan.cables[job.cable(device, kind)], part, {})
    assert fault in found and bool(found) == bool(fault)


@pytest.mark.parametrize(
    ("part", "fault"),
    [
        ("MFS1S00-H010V", ""),
        ("MCP7H50-H002R26", "it carries HDR100, and the link is HDR"),
        ("MFP7E10-N010", "it is a fiber, and the link has no modules"),
        ("MCP1650-H00AE30", "it is 0.5 m long"),
    ],
)
def test_a_cable_with_its_own_plugs(tmp_path, part, fault):
    plan = plan_of(tmp_path, servers(2))
    found = Fitter(plan).fault(next(iter(plan.cables.values())), part, {})
    assert fault in found and bool(found) == bool(fault)


def test_a_plug_must_fit_its_cage():
    plan = case_plan("ndr-copper")
    cable = next(cable for cable in plan.cables.values() if cable.part.startswith("MCP7Y00"))
    assert "which does not fit" in Fitter(plan).fault(cable, "MCP7Y10-N003", {})


def test_the_cables_of_a_link_through_panels_share_its_reach(job):
    near, trunk, far = job.plan.links[-1].cables
    job.record(f"cable,part\n{near},MFP7E10-N015\n")
    assert "15 + " in job.refused(f"cable,part\n{far},MFP7E10-N015\n")
    assert "connectors an end" in job.refused(f"cable,part\n{trunk},MFP7E10-N015\n")
    job.record(f"cable,part\n{far},MFP7E10-N005\n")


def test_a_box_may_carry_another_number():
    parts = {"MFP7E10-N020": {"internal": "STK-20"}, "MFP7E20-N003": {"substitute": "Acme-Y3"}}
    job = Job(HALL | {"order": {"parts": parts}})
    m1, n1 = job.cable("m1"), job.cable("n1")
    assert job.record(f"cable,part\n{m1},stk-20\n{n1},ACME-Y3\n")["fitted"] == {
        m1: "MFP7E10-N020",
        n1: "Acme-Y3",
    }


def test_a_measured_loss_over_the_budget_is_kept_as_a_fault(job):
    cable = job.cable("m1")
    (warning,) = job.record(f"cable,state,loss_db\n{cable},tested,4.5\n")["warnings"]
    assert f"cable {cable} loses 4.5 dB" in warning
    assert len(job.mark(cable).faults) == 1
