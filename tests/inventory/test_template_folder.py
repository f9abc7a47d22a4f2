"""A file that is meant to replace a template and does not gets a warning."""

import pytest

from tests.support import plan_of, run, servers, write_inventory


def warnings(folder, files):
    for name, text in files.items():
        (folder / "own" / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / "own" / name).write_text(text)
    plan = plan_of(folder, servers(2, templates="own"))
    return [
        f"{notice.message}. {notice.hint}" for notice in plan.warnings if notice.code == "unused-template"
    ]


@pytest.mark.parametrize(
    ("name", "meant"),
    [
        ("topology.conf.j2", "slurm/topology.conf.j2"),
        ("slurm/topolgy.conf.j2", "slurm/topology.conf.j2"),
        ("summary.md", "summary.md.j2"),
        ("summary.md.j2.txt", "summary.md.j2"),
    ],
)
def test_a_misnamed_template_is_pointed_out(tmp_path, name, meant):
    assert warnings(tmp_path, {name: ""}) == [f"the template `{name}` replaces none. Did you mean `{meant}`?"]


def test_a_template_that_is_used_or_included_is_not(tmp_path):
    files = {"summary.md.j2": '{% include "summary2.md.j2" %}', "summary2.md.j2": "", "notes.txt": ""}
    assert warnings(tmp_path, files) == []


@pytest.mark.parametrize("linked", ["slurm/topology.conf.j2", "slurm"])
def test_a_template_that_becomes_a_link_is_pointed_out_and_the_pack_is_stale(tmp_path, linked):
    assert warnings(tmp_path, {"slurm/topology.conf.j2": "mine"}) == []
    build = ("build", tmp_path / "pod.yaml", "-o", tmp_path / "out")
    assert run(*build).exit_code == 0
    (tmp_path / "own" / linked).rename(tmp_path / "shared")
    (tmp_path / "own" / linked).symlink_to(tmp_path / "shared")
    result = run(*build, "--check")
    assert result.exit_code == 1
    assert "`slurm/topology.conf.j2` is behind a link" in result.stderr


def test_an_include_without_the_suffix_is_told_the_rule(tmp_path):
    warnings(tmp_path, {"summary.md.j2": '{% include "foot.txt" %}', "foot.txt": ""})
    inventory = write_inventory(tmp_path, servers(2, templates="own"))
    result = run("build", inventory, "-o", tmp_path / "out", "--only", "summary.md")
    assert "there is no template foot.txt: the name of one of your own must end in .j2" in result.stderr
