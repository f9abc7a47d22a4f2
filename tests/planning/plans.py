"""Inventories and views of a plan that several test files share."""

from collections import Counter

import yaml

from tests.support import ROOT, case_data, servers


def example(name):
    return yaml.load((ROOT / "inventories" / f"{name}.yaml").read_text(), yaml.BaseLoader)


def roles(plan):
    return dict(Counter(switch.role for switch in plan.switches.values()))


def notice(plan, code):
    return next((found for found in plan.warnings if found.code == code), None)


def changed(name, **keys):
    inventory = case_data(name)
    inventory["fabrics"]["compute"] |= keys
    return inventory


def with_list(folder, rows, titles="device,rack,u,face,units,power_w", **fabric):
    (folder / "racks.csv").write_text(f"{titles}\n{rows}")
    site = {"rows": [{"racks": "A1, Net 1"}], "positions": "racks.csv"}
    inventory = servers(3, "cx7-osfp", leaf={"model": "qm9700", "racks": "Net 1"}, fabric=fabric, site=site)
    inventory["nodes"]["gpu"]["racks"] = "A1"
    return inventory


def gb200(units):
    inventory = example("gb200-superpod")
    inventory["nodes"]["gpu"]["names"] = f"r[001-{8 * units:03}]c[01-18]"
    return inventory


def place(plan, name):
    device = plan.devices[name]
    return device.rack, device.u
