"""Check what only the finished plan can show of a subnet's settings."""

from ibgen.diagnostics import Problems
from ibgen.inventory.subnet.tenants import index0_candidates
from ibgen.model.hardware import LID_LIMIT
from ibgen.model.notices import Notice
from ibgen.model.plan import Fabric, Plan
from ibgen.model.subnet import guid_text, needs_nvidia
from ibgen.model.words import counted, listed


def check_subnets(plan: Plan) -> list[Notice]:
    """Refuse settings that the planned fabrics cannot have, and return the warnings."""
    problems = Problems()
    notices = []
    if plan.guids.absent_at:
        hint = "Check its name, or create it from opensm/guids.csv or with `ibgen verify --save-guids`."
        message = "the GUID sheet does not exist, so no GUID is known"
        notices.append(Notice("no-guid-sheet", message, hint, where=plan.guids.absent_at))
    by_prefix: dict[int, str] = {}
    by_directory: dict[tuple[str, str], str] = {}
    for fabric in plan.fabrics.values():
        subnet = fabric.subnet
        if (other := by_prefix.setdefault(subnet.prefix, fabric.name)) != fabric.name:
            message = (
                f"{fabric.name} and {other} would both have the subnet prefix {guid_text(subnet.prefix)}"
            )
            problems.add(fabric.where, message, "MPI tells fabrics apart by it. Give each a `subnet_prefix`.")
        for manager in fabric.managers:
            other = by_directory.setdefault((manager, subnet.directory), fabric.name)
            if subnet.directory and other != fabric.name:
                message = f"{manager} would keep the files of {fabric.name} and {other} in one directory"
                problems.add(fabric.where, message, "Give each its own `directory`, or remove the key.")
        if subnet.lmc or subnet.embedded:
            _check_size(plan, fabric, problems)
        notices += _notices(fabric, any(needs_nvidia(link.speed) for link in plan.links_in[fabric.name]))
    problems.raise_any()
    return notices


def _check_size(plan: Plan, fabric: Fabric, problems: Problems) -> None:
    models = [switch.model for switch in plan.switches_in[fabric.name]]
    ends = (end for link in plan.links_in[fabric.name] for end in (link.a, link.b))
    ports = sum(end.device in plan.hosts for end in ends)
    lmc = fabric.subnet.lmc
    # A port's block of LIDs is aligned, so in the worst order each switch wastes a block too.
    lids = (ports + sum(2 * model.planes if model.sharp else model.planes for model in models)) << lmc
    if lmc and lids > LID_LIMIT:
        message = f"with `lmc: {lmc}`, {fabric.name} can need {lids:,} LIDs, and a subnet has {LID_LIMIT:,}"
        problems.add(fabric.where, message, "Lower `lmc`.")
    limit = min(filter(None, (model.embedded_sm_nodes for model in models)), default=0)
    if fabric.subnet.embedded and ports + len(models) > limit:
        size = f"{counted(ports, 'host port')} and {counted(len(models), 'switch')}"
        message = f"{fabric.name} has {size}, and the embedded subnet manager serves {limit:,} nodes at most"
        if not limit:
            message = f"no switch of {fabric.name} has an embedded subnet manager"
        problems.add(fabric.where, message, "Remove `embedded`, and attach a group that has `role: manager`.")


def _notices(fabric: Fabric, from_ndr: bool) -> list[Notice]:
    subnet = fabric.subnet
    notices = []
    if subnet.flavor == "upstream" and not subnet.embedded and (from_ndr or fabric.structure.is_dragonfly):
        lack = "has no adaptive routing, and is reported to fail on links from NDR on"
        if not from_ndr:
            lack = "uses only the shortest paths between Dragonfly+ groups"
        message = f"{fabric.name} is to run on stock OpenSM, which {lack}"
        hint = "Use `flavor: nvidia` with NVIDIA's OpenSM or UFM."
        notices.append(Notice("upstream-opensm", message, hint, fabric.name, fabric.where))
    settled = set(fabric.managers).union(*(partition.first_for for partition in subnet.partitions))
    homes = index0_candidates(subnet.partitions)
    if undecided := [name for name, found in homes.items() if len(found) > 1 and name not in settled]:
        verb = "is" if len(undecided) == 1 else "are"
        message = (
            f"{listed(undecided, 4)} {verb} in several partitions, such as {listed(homes[undecided[0]])}"
        )
        hint = "List hosts that serve several tenants under `shared`, or set `index0` on one partition."
        notices.append(
            Notice("shared-node", f"{message}, so none has index 0", hint, fabric.name, fabric.where)
        )
    return notices
