"""The functions of `import ibgen` agree with the commands."""

from types import MappingProxyType

import pytest

import ibgen
from tests.support import output, plan_of, small


def test_a_mapping_gives_the_plan_of_the_same_file(tmp_path, monkeypatch):
    data = small(project={"name": "Hall “7” \U0001f600", "purchase_order": "0010"})
    from_file = plan_of(tmp_path, data)
    (tmp_path / "guids.csv").write_text("device,port,guid\n")
    monkeypatch.chdir(tmp_path)
    plan = ibgen.plan(ibgen.load(MappingProxyType(data | {"guids": tmp_path / "guids.csv"})))
    assert output(plan, "cabling/links.csv") == output(from_file, "cabling/links.csv")
    assert plan.project == from_file.project


@pytest.mark.parametrize(
    ("data", "words"),
    [
        (small({"model": "dgx-h10"}), "Did you mean `dgx-h100`"),
        (small({"names": {"dgx1"}}), "it holds a set"),
        (small(phase=float("nan")), "not plain data"),
        (small(project={"name": "\ud800"}), "<mapping>"),
        ({}, "version"),
    ],
)
def test_a_bad_mapping_is_refused(data, words):
    with pytest.raises(ibgen.InputError, match=words):
        ibgen.load(data)
