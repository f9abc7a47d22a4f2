"""Which switches exist, and who joins whom how often.

A topology gives a `Structure`, and `expand` makes the switches and wires of any structure.
"""

from collections.abc import Iterable, Mapping
from dataclasses import replace

from ibgen.diagnostics import Problems, quoted
from ibgen.inventory.limits import check_size
from ibgen.inventory.spec import Inventory
from ibgen.model.issued import Issued
from ibgen.topology.advice import unused_tiers
from ibgen.topology.design import Design
from ibgen.topology.explicit import explicit
from ibgen.topology.generated import generated
from ibgen.topology.pins import doubtful_pins


def design_fabrics(inventory: Inventory, homes: Mapping[str, str], lock: Issued) -> list[Design]:
    """`homes` has the rack of each node whose leaves stand with it."""
    problems = Problems()
    designs = []
    for spec in inventory.fabrics.values():
        with problems.collect():
            design = explicit(spec, inventory) if spec.is_written else generated(spec, inventory, homes, lock)
            notices = [*design.notices, *doubtful_pins(design), *unused_tiers(design)]
            designs.append(replace(design, notices=notices))
        check_size(sum(len(design.wires) for design in designs), "links", spec.source.where)
    problems.raise_any()
    _check_names(inventory.hosts, designs)
    return designs


def _check_names(hosts: Iterable[str], designs: Iterable[Design]) -> None:
    problems = Problems()
    owners = {name.lower(): "a host" for name in hosts}
    for design in designs:
        chassis = {switch.chassis: switch for switch in design.switches.values()}
        for name, switch in (chassis | dict(design.switches)).items():
            if name.lower() in owners:
                message = f"{quoted(name)} is the name of {owners[name.lower()]} already"
                problems.add(switch.tier.names_where, message, "Each device needs its own name.")
                break
            owners[name.lower()] = f"a switch of `{design.spec.name}`"
    problems.raise_any()
