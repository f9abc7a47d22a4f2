"""From an Inventory to a Plan. Every stage plans the final fabric; the last keeps what is built now."""

from dataclasses import replace

from ibgen.analysis.floor_rules import floor_warnings
from ibgen.analysis.rules import design_warnings
from ibgen.cabling.advice import part_warnings
from ibgen.cabling.assembly import assemble
from ibgen.cabling.backlog import Backlog
from ibgen.cabling.bundles import even_lengths
from ibgen.cabling.invariants import check_invariants
from ibgen.cabling.joints import make_joints
from ibgen.cabling.media import choose_parts
from ibgen.cabling.panels import Patcher
from ibgen.cabling.ports import assign_ports
from ibgen.cabling.service import dead_positions, service_warnings
from ibgen.cabling.substitutes import check_substitutes
from ibgen.field.marks import read_marks
from ibgen.floor.placement import home_racks, place
from ibgen.floor.runs import Runs
from ibgen.inventory.guids import checked_guids
from ibgen.inventory.lock.renames import Renamed, follow_renames
from ibgen.inventory.spec import Inventory
from ibgen.inventory.subnet.checks import check_subnets
from ibgen.model.issued import Issued
from ibgen.model.plan import Plan
from ibgen.model.record import record
from ibgen.topology import design_fabrics


def make_plan(inventory: Inventory) -> Plan:
    renamed = follow_renames(inventory, inventory.lock) if inventory.lock else Renamed(Issued(), {}, {})
    lock = renamed.issued

    homes = home_racks(inventory, lock)
    designs = design_fabrics(inventory, homes, lock)
    placement = place(inventory, designs, homes, lock)
    runs = Runs(placement, inventory.site.where)
    fabrics = assign_ports(inventory, designs, placement.spots, runs, lock)
    joints = [(fabric.design.spec, make_joints(fabric, placement, runs, lock)) for fabric in fabrics]
    patcher = Patcher(placement, runs, lock, dead_positions(inventory, placement.named_panels))
    patcher.patch(joints)
    choices = choose_parts(joints, inventory.catalog, lock)
    if inventory.site.one_length:
        even_lengths(choices, inventory.catalog, lock)
    about_parts = part_warnings(joints, choices, inventory.catalog, lock)
    backlog = Backlog(joints, choices, lock)
    del joints, choices  # the backlog frees them link by link
    plan = assemble(inventory, renamed, placement, fabrics, patcher, backlog)

    plan = replace(plan, guids=checked_guids(plan))
    check_invariants(plan, inventory)
    marks, removed, about_marks = read_marks(plan, inventory)
    warnings = tuple(
        inventory.with_waiver(notice)
        for notice in (
            *plan.warnings,
            *about_parts,
            *check_substitutes(plan),
            *service_warnings(plan, inventory),
            *design_warnings(plan),
            *floor_warnings(plan),
            *check_subnets(plan),
            *about_marks,
        )
    )
    is_issued = _is_issued(plan, inventory.lock)
    stamp = lock.stamp if is_issued else ""
    return replace(
        plan, marks=marks, removed_cables=removed, warnings=warnings, draft=not is_issued, stamp=stamp
    )


def _is_issued(plan: Plan, lock: Issued | None) -> bool:
    return lock is not None and (now := record(plan)) == lock.completed(now)
