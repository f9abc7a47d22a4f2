"""The GUIDs that a dump teaches, and why the GUID sheet still lacks others."""

from collections import Counter
from collections.abc import Iterator, Mapping
from contextlib import suppress
from enum import StrEnum
from pathlib import Path

from ibgen.asbuilt.names import name_key
from ibgen.asbuilt.survey import Unit
from ibgen.asbuilt.verify.expected import GuidTable
from ibgen.asbuilt.verify.identity import Identity
from ibgen.asbuilt.verify.records import answers_to
from ibgen.diagnostics import InputError
from ibgen.inventory.guids import GuidKey, PlanNames, read_guids
from ibgen.model.grouping import grouped
from ibgen.model.plan import Plan
from ibgen.model.wiring import PortName
from ibgen.model.words import counted, listed


class NoGuid(StrEnum):
    """Why no GUID was learned, and what to do."""

    UNSEEN = "They were not found in the files. Save again from a dump that shows them."
    UNSTATED = "The dump gives no GUID for them. Add each host's saved `ibstat` output, or use another dump."
    UNSURE = "Only their cables say which they are. Correct the findings, or give --trust-position."
    REPEATED = "Each reports a GUID that another has too."
    PLANES = "The files show only some of their planes."


def learned_guids(identity: Identity, trust_position: bool) -> tuple[GuidTable, dict[PortName, NoGuid]]:
    """The GUIDs of the devices whose identity is sure, and the reason for each other that was seen."""
    plan = identity.expected.plan
    planned_names = {name_key(name) for name in plan.switches}
    has_planes = any(switch.model.planes > 1 for switch in plan.switches.values())
    seen: dict[GuidKey, int] = {}
    reasons: dict[PortName, NoGuid] = {}
    for unit, name in identity.switches.items():
        if not (trust_position or answers_to(unit, name)) and name_key(unit.name) in planned_names:
            reasons[PortName(name, "")] = NoGuid.UNSURE
        elif plan.switches[name].model.planes > 1:
            seen |= {(name, "", plane or _lone_plane(unit)): guid for plane, guid in unit.planes.items()}
        else:
            for plane, guid in unit.planes.items():
                if plane <= 1:
                    seen[name, "", 0] = guid
    for end, port in identity.ports.items():
        if port not in identity.expected.link_at:
            continue
        guids = end.unit.port_guids.get(end.port, [0])
        if not trust_position and (end in identity.presumed or end in identity.shifted):
            reasons[port] = NoGuid.UNSURE
        elif has_planes and len(set(guids)) > 1:
            seen |= {(*port, plane): guid for plane, guid in enumerate(guids, 1)}
        else:
            # The planes of an adapter's port mostly share one GUID.
            seen[*port, 0] = guids[0]
    uses = Counter(seen.values())
    learned = {}
    for (device, label, plane), guid in seen.items():
        if not guid:
            reasons[PortName(device, label)] = NoGuid.UNSTATED
        elif uses[guid] > 1:
            reasons[PortName(device, label)] = NoGuid.REPEATED
        else:
            learned[device, label, plane] = guid
    return learned, reasons


def _lone_plane(unit: Unit) -> int:
    return int(unit.part[1]) if unit.part in ("U2", "U3", "U4") else 1


def sheet_gaps(
    sheet: Path, plan: Plan, learned: GuidTable, reasons: Mapping[PortName, NoGuid]
) -> Iterator[str]:
    """For each reason, the planned switches and host ports that the saved sheet has no GUID for."""
    held = Counter(PortName(device, port) for device, port, _ in {*learned, *_keys_in(sheet, plan)})
    switches = {PortName(name, ""): switch.model.planes for name, switch in plan.switches.items()}
    ports = {end.name: 1 for link in plan.links for end in (link.a, link.b) if end.device in plan.hosts}
    for noun, before_names, wanted in (("switch", "", switches), ("host port", "on ", ports)):
        lacking = grouped(
            (reasons.get(port, NoGuid.PLANES if held[port] else NoGuid.UNSEEN), port.device)
            for port, planes in wanted.items()
            if held[port] < planes
        )
        for reason, devices in lacking.items():
            share = f"{len(devices):,} of {counted(len(wanted), noun)}"
            names = before_names + listed(dict.fromkeys(devices), 2)
            yield f"{sheet} lacks the GUIDs of {share} ({names}).\n  {reason}"


def _keys_in(sheet: Path, plan: Plan) -> list[GuidKey]:
    """A row that the plan cannot use counts for nothing here. It is refused once the inventory names it."""
    names, keys = PlanNames(plan), []
    with suppress(InputError):
        for written in read_guids(sheet).rows:
            with suppress(InputError):
                row = names.resolved(written)
                keys.append((row.device, row.port, row.plane))
    return keys
