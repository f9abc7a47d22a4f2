"""A draft from dumps."""

import re
from collections import Counter
from collections.abc import Mapping

from ibgen.asbuilt.adopt.draft import Draft, DraftEnd, DraftHost, DraftLink, DraftPort, DraftSwitch
from ibgen.asbuilt.names import name_key, plain_name, sounds_like_switch
from ibgen.asbuilt.survey import SeenEnd, Survey, Unit
from ibgen.model.words import counted


def draft_of_survey(survey: Survey) -> Draft:
    names = _names(survey)
    switches = {unit: _switch(unit, names[unit], survey) for unit in survey.switches}
    hosts: dict[str, DraftHost] = {}
    ends: dict[SeenEnd, DraftEnd] = {}
    for unit in survey.adapters:
        for port in sorted(survey.peers[unit]):
            host = hosts.setdefault(names[unit].lower(), DraftHost(name=names[unit], named=bool(unit.name)))
            found = _host_port(host, unit, port)
            host.ports[found] = unit.port_guids.get(port, [0])[0]
            ends[SeenEnd(unit, port)] = DraftEnd(host, found.label)

    def end(seen: SeenEnd) -> DraftEnd:
        return ends.get(seen) or DraftEnd(switches[seen.unit], seen.port)

    notes = list(survey.notes)
    if unnamed := sum(not unit.name for unit in names):
        notes.append(f"Named after the GUID, for want of a name: {counted(unnamed, 'device')}.")
    if inside := sum(link.internal for link in survey.links):
        notes.append(
            f"{counted(inside, 'link')} lie inside directors. The cabling sheets list them like cables."
        )
    links = [DraftLink(end(link.a), end(link.b), link.rate) for link in survey.links]
    return Draft(
        survey.files, list(switches.values()), list(hosts.values()), links, notes, whole_subnets=True
    )


def _names(survey: Survey) -> Mapping[Unit, str]:
    """Devices that share a name get their chip after it, or else their GUID."""
    switch_names = Counter(name_key(unit.name) for unit in survey.switches)
    chips = Counter((name_key(unit.name), unit.part) for unit in survey.switches)
    adapters = Counter((name_key(unit.name), unit.part) for unit in survey.adapters if unit.part)
    names = {}
    for number, unit in enumerate((*survey.switches, *survey.adapters), 1):
        name, key = plain_name(unit.name), name_key(unit.name)
        if unit.is_switch and switch_names[key] > 1:
            by_chip = 0 < len(name) < 60 and unit.part.isalnum() and chips[key, unit.part] == 1
            shared = not by_chip
            if by_chip:
                name = f"{name}-{unit.part}"
        else:
            shared = not unit.is_switch and (key in switch_names or adapters[key, unit.part] > 1)
        if shared or not name:
            name = f"{name[:47] or ('switch' if unit.is_switch else 'unnamed')}-{unit.guid or number:016x}"
        names[unit] = name
    return names


def _switch(unit: Unit, name: str, survey: Survey) -> DraftSwitch:
    return DraftSwitch(
        name=name,
        system_type=plain_name(unit.system_type)[:24],
        device_id=unit.device_id,
        managed=bool(unit.system_type) or not sounds_like_switch(unit.description),
        # An odd count includes the port of the aggregation node.
        ports=max(unit.ports - unit.ports % 2, *survey.peers[unit], 1),
        director=plain_name(unit.director),
        on_spine_blade=bool(unit.director) and unit.part.upper().startswith("S"),
        guids={plane: guid for plane, guid in unit.planes.items() if guid},
    )


def _host_port(host: DraftHost, unit: Unit, port: int) -> DraftPort:
    hca = unit.part if re.fullmatch(r"[A-Za-z][A-Za-z0-9_.-]{0,27}", unit.part) and port < 10 else ""
    label = hca if port == 1 or not hca else f"{hca}/{port}"
    taken = {known.label.lower() for known in host.ports}
    if not label or label.lower() in taken:
        hca, label = "", next(f"P{n}" for n in range(port, port + len(taken) + 1) if f"p{n}" not in taken)
    return DraftPort(label, hca, min(port, 9))
