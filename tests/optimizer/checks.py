"""What must hold of every design, worked out from its written files and without the optimizer's help."""

from collections import Counter

import ibgen
from ibgen.analysis.figures import Figures


def written(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content)
    return folder / next(iter(files))


def rank(plan):
    modules = sum(count for part, count in plan.required.items() if plan.parts[part].kind == "module")
    cable_m = round(sum(cable.length_m for cable in plan.cables.values()), 2)
    return modules, Figures(plan).power.total.typical_w, cable_m


def places(devices):
    return {name: (device.rack, device.u) for name, device in devices.items()}


def check_designs(folder, given, result):
    """Returns the plan of each design."""
    plans = []
    for number, design in enumerate(result.designs):
        plan = ibgen.plan(ibgen.load(written(folder / f"design{number}", design.files)))
        plans.append(plan)
        assert rank(plan) <= rank(given) or result.objective == "cost"
        assert places(plan.hosts) == places(given.hosts)
        for host in given.hosts.values():
            assert plan.racks[host.rack].assumed == given.racks[host.rack].assumed
        for name, before in Figures(given).bandwidth.items():
            now = Figures(plan).bandwidth[name]
            assert now.ratio <= before.ratio
            assert not before.bisection or now.bisection.gbps >= before.bisection.gbps
        added = Counter(w.code for w in plan.warnings).keys() - {w.code for w in given.warnings}
        assert added <= {"near-reach", "stray-parts", "unused-run"}
        if plan.phase == plan.last_phase:
            assert rank(plan) == (design.figures.modules, design.figures.power_w, design.figures.cable_m)
        assert result.least_modules <= design.figures.modules
    return plans
