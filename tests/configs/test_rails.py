"""The rail map and NCCL's adapter list."""

import ibgen
from tests.support import case_data, case_plan, csv_rows, output, plan_of, run

H100 = "NCCL_IB_HCA==mlx5_0:1,mlx5_3:1,mlx5_4:1,mlx5_5:1,mlx5_6:1,mlx5_9:1,mlx5_10:1,mlx5_11:1"


def settings(plan):
    """The lines that are not comments, by file."""
    return {
        path.removeprefix("rails/nccl/"): [line for line in text.decode().splitlines() if line[0] != "#"]
        for path, text in ibgen.render(plan, only=["rails/nccl"]).items()
    }


def test_snapshot(snapshot):
    plan = case_plan("site")
    assert output(plan, "rails/rail-map.csv").decode().splitlines()[:10] == snapshot
    assert output(plan, "rails/nccl/gpu.conf").decode() == snapshot


def test_the_map_has_each_gpu_once_on_its_rail_and_no_storage_or_manager():
    plan = case_plan("site")
    rows = csv_rows(output(plan, "rails/rail-map.csv"))
    assert [(row["node"], row["gpu"]) for row in rows] == [
        (f"dgx{node:02}", str(gpu)) for node in range(1, 64) for gpu in range(8)
    ]
    links = {(link.a.device, link.a.label, link.a.hca, link.b.device, link.b.label) for link in plan.links}
    for row in rows:
        assert row["rail"] == row["gpu"] == str(plan.switches[row["leaf"]].rail)
        assert (row["node"], row["port"], row["hca"], row["leaf"], row["leaf_port"]) in links
    assert settings(plan) == {"gpu.conf": [H100]}


def test_a_host_with_other_names_gets_its_own_file(tmp_path):
    hcas = [f"ib{n}" for n in range(7)] + ["ib6:2"]
    plan = plan_of(tmp_path, case_data("site") | {"devices": {"dgx01": {"hcas": hcas}}})
    assert settings(plan) == {
        "gpu.conf": [H100],
        "hosts/dgx01.conf": ["NCCL_IB_HCA==ib0:1,ib1:1,ib2:1,ib3:1,ib4:1,ib5:1,ib6:1,ib6:2"],
    }
    assert b"Not for dgx01" in output(plan, "rails/nccl/gpu.conf")


def test_unknown_names_are_never_guessed(tmp_path):
    data = case_data("xdr-128")
    data["nodes"]["gpu"]["hcas"] = {"OSFP1": "mlx5_0"}
    plan = plan_of(tmp_path, data)
    assert settings(plan) == {"gpu.conf": []}
    assert b"not known for OSFP2, OSFP3" in output(plan, "rails/nccl/gpu.conf")


def test_a_number_from_a_node_description_is_no_name(tmp_path):
    data = case_data("xdr-128")
    data["nodes"]["gpu"]["hcas"] = [f"HCA-{n}" for n in range(1, 9)]
    assert settings(plan_of(tmp_path, data)) == {"gpu.conf": []}


def test_gpus_keep_their_map_on_a_fabric_that_also_carries_storage(tmp_path):
    plan = plan_of(
        tmp_path,
        {
            "version": 1,
            "name": "one",
            "nodes": {"gpu": {"names": "dgx[1-2]", "model": "dgx-h100"}},
            "fabrics": {
                "all": {"topology": "fat-tree", "attach": ["gpu", "gpu.storage"], "leaf": {"model": "qm9700"}}
            },
        },
    )
    assert len(csv_rows(output(plan, "rails/rail-map.csv"))) == 16
    assert settings(plan) == {"gpu.conf": [H100]}


def test_the_map_marks_the_rails_of_an_adopted_host_as_assumed(tmp_path):
    sheet = "From Device,From Port,To Device,To Port\nn1,A1,ibsw1,1\nn1,B1,ibsw1,2\nn2,A1,ibsw1,3\n"
    (tmp_path / "cables.csv").write_text(sheet)
    run("adopt", tmp_path / "cables.csv", "-o", tmp_path / "site.yaml")
    rows = csv_rows(output(ibgen.plan(ibgen.load(tmp_path / "site.yaml")), "rails/rail-map.csv"))
    assert [(row["node"], row["rail_assumed"]) for row in rows] == [
        ("n1", "yes"),
        ("n1", "yes"),
        ("n2", "no"),
    ]
