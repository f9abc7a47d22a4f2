import re
import subprocess

import pytest

import ibgen
from tests.opensm.fabrics import QOS, SERVER, TENANTS, explicit, ring, tree, with_guids
from tests.support import case_data, case_plan, plan_of, program

WIDE = {"model": "qm8700", "down": 5, "up": 4}
#: The files that OpenSM itself does not read.
RUNNING = {"README.md", "manage.sh", "opensm-ib.service"}


def folder_of(plan, name):
    files = ibgen.render(plan, only=[f"opensm/{name}"])
    return {path.rpartition("/")[2]: content.decode() for path, content in files.items()}


def options(folder):
    return dict(line.split(" ", 1) for line in folder["opensm.conf"].splitlines() if line[:1].isalpha())


def guids(text):
    return [int(word, 16) for word in re.findall(r"0x[0-9a-f]{16}", text) if not word.startswith("0xfe80")]


def test_a_complete_folder(tmp_path, snapshot):
    inventory = tree(leaf=WIDE, partitions=TENANTS, manager={"qos": QOS})
    plan = plan_of(tmp_path, with_guids(tmp_path, inventory, leave_out=["sm2"]))
    assert {name: text for name, text in folder_of(plan, "ib/sm1").items() if name != "manage.sh"} == snapshot


def test_a_folder_before_any_guid(tmp_path, snapshot):
    plan = plan_of(tmp_path, tree(leaf=WIDE, partitions=TENANTS, manager={"flavor": "nvidia"}))
    folder = folder_of(plan, "ib/sm2")
    assert {name: folder[name] for name in folder.keys() - RUNNING | {"README.md"}} == snapshot


@pytest.mark.parametrize("case", ["site", "xdr-128", "hdr-sr4"])
def test_no_guid_is_made_up_and_no_named_file_is_absent(case):
    files = ibgen.render(case_plan(case), only=["opensm"])
    assert not any(guids(content.decode()) for content in files.values())
    for path in (path for path in files if path.endswith("/opensm.conf")):
        folder = folder_of(case_plan(case), path.split("/", 1)[1].rpartition("/")[0])
        named = {value.removeprefix("/etc/opensm/") for value in options(folder).values() if "/" in value}
        assert named == {name for name in folder if not name.startswith(("opensm", "README", "manage"))}
        assert options(folder)["routing_engine"].endswith(",no_fallback")


def test_masters_and_standbys_differ_only_in_guid_and_priority(tmp_path):
    plan = plan_of(tmp_path, with_guids(tmp_path, tree(leaf=WIDE)))
    master, standby = (options(folder_of(plan, f"ib/{name}")) for name in ("sm1", "sm2"))
    assert (master.pop("sm_priority"), standby.pop("sm_priority")) == ("15", "14")
    assert [int(conf.pop("guid"), 16) for conf in (master, standby)] == [
        *plan.guids.of("sm1", "NIC1"),
        *plan.guids.of("sm2", "NIC1"),
    ]
    assert master == standby


def test_a_partial_list_is_never_written(tmp_path):
    plan = plan_of(tmp_path, with_guids(tmp_path, tree(managers=""), leave_out=["ib-spine-p01-02", "n3"]))
    folder = folder_of(plan, "ib/default")
    assert folder.keys() - RUNNING == {"node-name-map", "opensm.conf", "partitions.conf"}
    assert "**The root list** needs `ib-spine-p01-02`" in folder["README.md"]
    assert "routing order** needs `n3`" in folder["README.md"]


def test_the_root_list_needs_every_plane(tmp_path):
    inventory = with_guids(tmp_path, case_data("xdr-128"))
    assert len(guids(folder_of(plan_of(tmp_path, inventory), "compute/default")["root-guids.conf"])) == 8
    sheet = tmp_path / "guids.csv"
    sheet.write_text(re.sub(r".*,4\n", "", sheet.read_text(), count=1))
    assert "root-guids.conf" not in folder_of(plan_of(tmp_path, inventory), "compute/default")


def test_a_host_without_a_guid_is_in_no_tenant(tmp_path):
    plan = plan_of(tmp_path, with_guids(tmp_path, tree(managers="", partitions=TENANTS), leave_out=["n2"]))
    folder = folder_of(plan, "ib/default")
    default, *tenants = re.sub(r"#.*", "", folder["partitions.conf"]).split(";")
    assert "ALL=limited" in default
    assert not any("ALL" in rule for rule in tenants)
    assert guids(tenants[0]) == [*plan.guids.of("n1", "NIC1"), *plan.guids.of("n3", "NIC1")]
    assert "**The partition `red`** needs `n2`" in folder["README.md"]
    assert "reach only the managers: `n7`" in folder["README.md"]


@pytest.mark.parametrize(
    ("inventory", "early", "final"),
    [
        (tree(managers=""), "ftree,dnup", "ftree,updn,dnup"),
        (tree(managers="", manager={"lmc": 1}), "dnup", "updn,dnup"),
        (tree(managers="", leaf={**WIDE, "count": 4}), "dnup", "ftree,updn,dnup"),
        (tree(managers="", manager={"flavor": "nvidia"}), "ar_updn,updn,dnup", "ar_updn,updn,dnup"),
        (
            tree(managers="", manager={"flavor": "nvidia", "adaptive_routing": False}),
            "ftree,dnup",
            "ftree,updn,dnup",
        ),
        (
            tree(managers="", leaf={**WIDE, "count": 4}, manager={"flavor": "nvidia"}),
            "dnup",
            "ar_updn,updn,dnup",
        ),
        (tree(managers="", manager={"embedded": True}), "minhop", "ftree,minhop"),
        (tree(managers="", manager={"routing": "updn, nue"}), "updn,nue", "updn,nue"),
        (tree(managers="", leaf={"model": "qm8700"}, spine=None), "minhop", "minhop"),
        (explicit("n1-a1 n2-a2 a1-b1 a1-b2 a2-b1", "a[1-2]", "b[1-2]"), "dnup", "ftree,updn,dnup"),
        (explicit("n1-a1 n2-a2 n3-b1 a1-b1 a2-b1", "a[1-2]", "b1"), "nue", "updn,dnup"),
        (ring(flavor="nvidia"), "dfsssp", "ar_updn,updn"),
    ],
)
def test_the_engines_fit_the_shape(tmp_path, inventory, early, final):
    plans = plan_of(tmp_path, inventory), plan_of(tmp_path, with_guids(tmp_path, inventory))
    found = [options(folder_of(plan, "ib/default"))["routing_engine"] for plan in plans]
    assert found == [f"{early},no_fallback", f"{final},no_fallback"]


def commands(folder, block):
    return re.findall(r"```sh\n(.*?)```", folder["README.md"], re.DOTALL)[block]


def two_fabrics():
    inventory = tree("n[1-3]", "sm1", attach=["cpu", "sm"], leaf={"model": "qm8700"}, spine=None)
    for group in inventory["nodes"].values():
        group["storage_adapters"] = dict(SERVER["adapters"])
    inventory["fabrics"]["io"] = {**inventory["fabrics"]["ib"], "attach": ["cpu.storage", "sm.storage"]}
    return inventory


def test_a_host_that_manages_two_fabrics_keeps_them_apart(tmp_path):
    plan = plan_of(tmp_path, two_fabrics())
    for name in ("ib", "io"):
        conf = options(folder_of(plan, f"{name}/sm1"))
        assert conf["partition_config_file"] == f"/etc/opensm/{name}/partitions.conf"
        assert conf["log_file"] == f"/var/log/opensm-{name}.log"


def install(folder, place, **stubs):
    """Follow the README's first step, with stand-ins for the programs that would ask this machine."""
    for name in ("bin", "source"):
        (place / name).mkdir(exist_ok=True)
    for name, text in {"systemctl": "exit 3", "sminfo": "exit 1", "ibstat": "exit 1", **stubs}.items():
        (place / "bin" / name).write_text(f"#!/bin/sh\n{text}\n")
        (place / "bin" / name).chmod(0o755)
    for name, text in folder.items():
        (place / "source" / name).write_text(text, newline="\r\n")
    environment = {"PATH": f"{place}/bin:/usr/bin:/bin"}
    command = ["sh", "-c", commands(folder, 0)]
    return subprocess.run(command, cwd=place / "source", env=environment, capture_output=True, text=True)


@pytest.mark.parametrize("hca", ["mlx5_1", "mlx5_9"])
def test_without_its_guid_opensm_is_bound_to_its_own_port_or_not_installed(tmp_path, hca):
    inventory = two_fabrics()
    inventory["fabrics"]["io"]["subnet_manager"] = {"directory": str(tmp_path / "etc")}
    listing = f"CA '{hca}'\\n\\tPort 1:\\n\\t\\tPort GUID: 0x77\\n"
    ibstat = f'case "$*" in "" | "{hca} 1") printf "{listing}" ;; esac'
    result = install(folder_of(plan_of(tmp_path, inventory), "io/sm1"), tmp_path, ibstat=ibstat)
    if hca == "mlx5_1":
        assert (tmp_path / "etc/opensm.conf").read_text().endswith("\nguid 0x77\n")
    else:
        assert "this host has no port mlx5_1" in result.stderr
        assert not (tmp_path / "etc").exists()


@pytest.mark.parametrize(("inventory", "name"), [(tree(leaf=WIDE), "ib"), (two_fabrics(), "io")])
def test_systemd_accepts_the_unit(tmp_path, inventory, name):
    program("opensm")
    path = tmp_path / f"opensm-{name}.service"
    path.write_text(folder_of(plan_of(tmp_path, inventory), f"{name}/sm1")[path.name])
    result = subprocess.run([program("systemd-analyze"), "verify", path], capture_output=True, text=True)
    assert (result.returncode, path.name in result.stderr) == (0, False)
    # OpenSM writes its keys to both of these.
    assert {"StandardOutput=null", "InaccessiblePaths=-/dev/log -/run/systemd/journal/dev-log"} <= set(
        path.read_text().splitlines()
    )


def test_tenants_without_a_manager_are_warned(tmp_path):
    folder = folder_of(plan_of(tmp_path, tree(managers="", partitions=TENANTS)), "ib/default")
    assert "That host reaches every tenant" in folder["README.md"]


@pytest.fixture
def whole(tmp_path):
    """A folder with every file. It installs to `etc`."""
    manager = {"directory": str(tmp_path / "etc"), "qos": QOS}
    inventory = with_guids(tmp_path, tree(managers="", partitions=TENANTS, manager=manager))
    (tmp_path / "etc").mkdir()
    return folder_of(plan_of(tmp_path, inventory), "ib/default")


def test_the_install_steps_mend_line_ends_and_add_the_hosts_own_keys(tmp_path, whole):
    (tmp_path / "etc/keys.conf").write_text("sm_key 0x1234\n")
    assert install(whole, tmp_path).returncode == 0
    del whole["README.md"]
    whole["opensm.conf"] += "sm_key 0x1234\n"
    installed = {path.name: path.read_bytes().decode() for path in (tmp_path / "etc").iterdir()}
    assert installed == {**whole, "keys.conf": "sm_key 0x1234\n"}
    assert (tmp_path / "etc/opensm.conf").stat().st_mode & 0o777 == 0o600


@pytest.mark.parametrize("absent", ["partitions.conf", "opensm.conf"])
def test_the_install_steps_replace_nothing_if_a_file_is_absent(tmp_path, whole, absent):
    for name in whole:
        (tmp_path / "etc" / name).write_text("live")
    del whole[absent]
    assert install(whole, tmp_path).returncode
    assert {path.read_text() for path in (tmp_path / "etc").iterdir()} == {"live"}


def test_traffic_classes_are_said_to_wait_while_the_engine_assigns_the_lanes(tmp_path):
    inventory = ring(flavor="nvidia", qos={"bulk": {"sl": 3, "nodes": "n1"}})
    for data, waits in ((inventory, True), (with_guids(tmp_path, inventory), False)):
        folder = folder_of(plan_of(tmp_path, data), "ib/default")
        assert ("qos_sl2vl" not in folder["opensm.conf"]) == waits
        assert ("no traffic class has its own" in " ".join(folder["README.md"].split())) == waits
