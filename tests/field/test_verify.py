"""`verify --record`, and `verify` and `audit` as functions."""

import json
import os
from pathlib import Path

import pytest

from ibgen.asbuilt.checks import HealthOptions, audit_files, verify_files
from tests.asbuilt.counters import Counts, mlxlink
from tests.asbuilt.fabrics import Built
from tests.field.crew import Job
from tests.support import run, servers


def saved(name, text):
    Path(name).write_text(text)
    return name


def verify(job, built, *arguments):
    return run("verify", job.path, saved("dump.txt", built.dump()), "--record", *arguments)


def untested(job):
    plan = job.plan
    return {name for name in plan.cables if name not in plan.marks or plan.marks[name].state != "tested"}


def test_only_what_is_found_right_is_marked(job):
    plan = job.plan
    built, (m1, m2, m3, n1) = Built(plan), (plan.links_at[name][0] for name in ("m1", "m2", "m3", "n1"))
    uplink = plan.links[-1]
    built.unplug(uplink.a, n1.a)
    built.swap(m1, m2)
    errors = saved("errors.txt", Counts(built).set(m3.a, SymbolErrorCounter=900).ibqueryerrors())
    assert verify(job, built, errors).exit_code == 1
    assert untested(job) == {*uplink.cables, *m1.cables, *m2.cables, *m3.cables, job.cable("n1")}
    assert job.mark(job.cable("n1")).legs == ((1, "planned"), (2, "tested"))
    assert "Marked 7 more cables" in verify(job, Built(plan)).stderr
    before = job.file.read_bytes()
    assert "Tested before, and now in a finding" in verify(job, built).stderr
    assert (untested(job), job.file.read_bytes()) == (set(), before)


def test_a_choice_of_racks_marks_no_other_cable(job):
    verify(job, Built(job.plan), "--rack", "A2")
    assert set(job.plan.marks) == {job.cable(f"m{n}") for n in range(1, 5)}


def test_an_old_dump_does_not_clear_a_later_failure(job):
    cable = job.cable("m1")
    job.record(f"cable,state,date\n{cable},failed,2021-03-02\n")
    os.utime(saved("old.txt", Built(job.plan).dump()), (0, 0))
    assert f"later report than the dump: {cable}" in run("verify", job.path, "old.txt", "--record").stderr
    verify(job, Built(job.plan))
    assert untested(job) == set()


def test_two_fibers_share_the_serial_of_a_twin_module(job):
    links = [job.plan.links_at[name][0] for name in ("m1", "m2")]
    assert links[0].b.cage == links[1].b.cage
    files = [saved(f"leaf1-{x.b.label.replace('/', '-')}.txt", mlxlink(x.b.module, "MT2")) for x in links]
    result = verify(job, Built(job.plan), *files, "--save-serials", "s.csv")
    assert (result.exit_code, "Not recorded" in result.stderr) == (0, False)
    assert [job.mark(x.cables[0]).modules for x in links] == [(("leaf1", links[0].b.cage, "MT2"),)] * 2
    assert job.record("s.csv")["warnings"] == []
    assert "2 links" in run("trace", job.path, "mt2").stdout
    assert "the module in" in job.refused(f"cable,a_serial\n{job.cable('m3')},MT2\n")


def test_a_fitted_part_is_no_wrong_part():
    job = Job(servers(2))
    built, cable = Built(job.plan), job.cable("n001")

    def kinds(part, *options):
        files = saved("dump.txt", built.dump()), saved("n001.txt", mlxlink(part, "MT7"))
        data = json.loads(run("verify", job.path, *files, "--json", *options).stdout)
        return [finding["kind"] for finding in data["findings"]]

    assert kinds("ACME-1", "--record") == ["wrong-part"]
    assert untested(job) == {cable}
    assert kinds("MFS1S00-H010V", "--record") == ["wrong-part"]
    mark = job.mark(cable)
    assert (mark.state, mark.fitted, mark.serial) == ("tested", "MFS1S00-H010V", "MT7")
    assert kinds("MFS1S00-H010V") == []
    assert kinds(job.plan.cables[cable].part) == ["wrong-part"]


def test_the_functions_give_what_the_commands_print(job):
    built = Built(job.plan)
    built.unplug(job.plan.links[-1].a)
    dump = saved("dump.txt", built.dump())
    result = verify_files(job.plan, dump, racks="A[1-3]")
    assert ([f.kind for f in result.findings], result.good_links, result.links) == (["missing"], 10, 11)
    assert result.json() == run("verify", job.path, dump, "--json", "--rack", "A[1-3]").stdout
    assert audit_files([Path(dump)]).text() == run("audit", dump).stdout
    with pytest.raises(ValueError, match="needs counters"):
        audit_files(dump, health=HealthOptions(limit=["PortRcvErrors=0"]))
