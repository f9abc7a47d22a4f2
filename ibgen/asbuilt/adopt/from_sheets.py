"""A draft from point-to-point sheets."""

import re
from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import NamedTuple

from ibgen.asbuilt.adopt.cleaning import chassis_apart, namesakes_apart, ports_taken_out
from ibgen.asbuilt.adopt.draft import (
    Draft,
    DraftDevice,
    DraftEnd,
    DraftHost,
    DraftLink,
    DraftPort,
    DraftSwitch,
)
from ibgen.asbuilt.adopt.host_ports import host_ports
from ibgen.asbuilt.adopt.rows import Mention, SheetEnd, SheetRow
from ibgen.asbuilt.adopt.spellings import (
    Spelling,
    hca_port,
    ib_numbers,
    numeric_port,
    port_text,
    sheet_rate,
    sheet_unit,
)
from ibgen.asbuilt.names import chip_name, name_key, plain_name
from ibgen.asbuilt.rates import Rate
from ibgen.diagnostics import Problems, quoted
from ibgen.model.grouping import grouped
from ibgen.model.hardware import Catalog
from ibgen.model.notices import Where
from ibgen.model.words import counted, listed

_SWITCH_NAME = re.compile(r"leaf|spine|switch|(^|[^a-z])(ib)?(sw|core|tor)([^a-z]|$)")
#: No host has more InfiniBand ports.
_MOST_HOST_PORTS = 16
_SETTLE = "`--switches` and `--hosts` say which devices are which."

#: What the cells of an end stand for, by those cells and by their row's `numbered_hcas`.
_Ends = dict[tuple[SheetEnd, bool], DraftEnd]


class _Dropped(NamedTuple):
    """A cell that was read, and that the inventory does not keep."""

    reason: str
    value: str
    device: str
    where: Where


def draft_of_sheets(
    files: Sequence[tuple[str, str]],
    rows: Sequence[SheetRow],
    hcas: Mapping[str, str],
    said: Mapping[str, bool],
    catalog: Catalog,
    notes: list[str],
) -> Draft:
    """`hcas` names the hosts' numbered ports. `said` tells for some names whether they are switches."""
    problems = Problems()
    rows = namesakes_apart(chassis_apart(ports_taken_out(rows, notes), notes), notes)
    mentions = grouped((_name(end).lower(), (end, row)) for row in rows for end in (row.a, row.b))
    for (first, first_row), *others in mentions.values():
        if other := next((use for use in others if use[0].device.lower() != first.device.lower()), None):
            message = (
                f"{quoted(other[0].device)} and {quoted(first.device)} "
                f"at {first_row.where} would get one name"
            )
            hint = "Spell one device in one way, and tell two apart by letters, digits, `.`, `_` or `-`."
            problems.add(other[1].where, message, hint)
    switches = _switch_names(rows, mentions, said, notes, problems)
    problems.raise_any()
    ends: _Ends = {}
    devices: list[DraftDevice] = []
    dropped: list[_Dropped] = []
    for key, uses in mentions.items():
        device = _switch(uses, ends, problems) if key in switches else _host(uses, hcas, ends, problems)
        _place(device, uses, dropped)
        dropped += _unused_cards(device, uses, ends)
        devices.append(device)
    problems.raise_any()
    for reason, found in grouped((cell.reason, cell) for cell in dropped).items():
        cells = listed(dict.fromkeys(f"{quoted(cell.value)} of {cell.device}" for cell in found), 4)
        notes.append(f"{found[0].where}: {reason}: {cells}.")
    links = _distinct_links(rows, ends, catalog, notes)
    if changed := sorted({end.device for end, _ in ends if plain_name(end.device) != end.device}):
        notes.append(f"Characters that a name cannot hold became `-` in {listed(map(quoted, changed), 3)}.")
    hosts = [device for device in devices if isinstance(device, DraftHost)]
    if netdevs := sorted(
        {port.netdev for host in hosts for port in host.ports if port.netdev and not port.hca}
    ):
        notes.append(
            f"Taken as IPoIB interfaces, not HCAs: {listed(map(quoted, netdevs), 4)}. NCCL needs the HCAs: "
            "read their names with `ibdev2netdev`, and give them under `hcas`."
        )
    return Draft(
        files, [d for d in devices if isinstance(d, DraftSwitch)], hosts, links, notes, whole_subnets=False
    )


def _name(end: SheetEnd) -> str:
    spelling = numeric_port(end.port)
    name = plain_name(end.device)
    return chip_name(name[:56], spelling.chip) if spelling and spelling.chip else name


def _switch_names(
    rows: Sequence[SheetRow],
    mentions: Mapping[str, list[Mention]],
    said: Mapping[str, bool],
    notes: list[str],
    problems: Problems,
) -> set[str]:
    kinds = {
        key: said.get(name_key(uses[0][0].device), _is_switch(key, uses)) for key, uses in mentions.items()
    }
    pairs = [(_name(row.a).lower(), _name(row.b).lower()) for row in rows]
    # Where hosts give their HCA names, a device with plain numbers is not a host.
    spelled = any(not kinds[key] and numeric_port(uses[0][0].port) is None for key, uses in mentions.items())
    for a, b in (*pairs, *(pair[::-1] for pair in pairs)):
        if kinds[a] is None and (
            spelled or kinds[b] is False or (kinds[b] is None and len(mentions[a]) > len(mentions[b]))
        ):
            kinds[a] = True
    for (a, b), row in zip(pairs, rows, strict=True):
        if kinds[a] is None and kinds[b] is None:
            message = f"nothing tells whether {quoted(row.a.device)} or {quoted(row.b.device)} is the switch"
            problems.add(row.where, message, _SETTLE)
    if open_names := [uses[0][0].device for key, uses in mentions.items() if kinds[key] is None]:
        notes.append(f"Taken as hosts, since they have few ports: {listed(open_names, 4)}. {_SETTLE}")
    return {key for key, is_switch in kinds.items() if is_switch}


def _is_switch(key: str, uses: Sequence[Mention]) -> bool | None:
    if kind := next((end.kind for end, _ in uses if end.kind), ""):
        return bool(_SWITCH_NAME.search(kind))
    spellings = [numeric_port(port_text(end)) for end, _ in uses]
    if any(row.numbered_hcas and end is row.b for end, row in uses):
        return True
    if any(s and (s.chip or s.pattern or s.numbers[0] > _MOST_HOST_PORTS) for s in spellings):
        return True
    if any(port_text(end) != end.port or end.hca or hca_port(end.port) for end, _ in uses):
        return False
    if _SWITCH_NAME.search(key) or len(set(spellings)) > _MOST_HOST_PORTS:
        return True
    if all(spelling and len(spelling.numbers) > 1 for spelling in spellings):
        return True
    return False if None in spellings or uses[0][1].numbered_hcas else None


def _switch(uses: Sequence[Mention], ends: _Ends, problems: Problems) -> DraftSwitch:
    first = uses[0][0]
    switch = DraftSwitch(name=_name(first))
    spellings = [numeric_port(port_text(end)) or Spelling((0,)) for end, _ in uses]
    numbers, switch.twin_pattern = ib_numbers(set(spellings))
    switch.ports = max(numbers.values())
    switch.port_fields = max(len(s.numbers) - 1 if s.from_cli else len(s.numbers) for s in spellings)
    switch.director = plain_name(first.device) if spellings[0].chip else ""
    for (end, row), spelling in zip(uses, spellings, strict=True):
        if not numbers[spelling]:
            hint = f"Write all its ports in one way: `21`, `16/2`, `sw1p1` or `Blade 1_Port 1/3`. {_SETTLE}"
            if re.fullmatch(r"[0-9]+ ?[-,&+] ?[0-9]+", end.port):
                hint = "Give each cable a row of its own. Write one port of a twin cage as `16/2`."
            problems.add(
                row.where,
                f"{quoted(end.port)} in cell {end.cell} is not a port of switch {switch.name}",
                hint,
            )
        ends[end, row.numbered_hcas] = DraftEnd(switch, numbers[spelling])
        switch.written.setdefault(numbers[spelling], (end.port, row.where))
    return switch


def _host(
    uses: Sequence[Mention],
    hcas: Mapping[str, str],
    ends: _Ends,
    problems: Problems,
) -> DraftHost:
    host = DraftHost(name=_name(uses[0][0]))
    ports: dict[str, DraftPort] = {}
    for (end, row), spelled in zip(uses, host_ports(host.name, uses, hcas, problems), strict=True):
        port = ports.setdefault(spelled.label.lower(), spelled)
        host.ports[port] = 0
        ends[end, row.numbered_hcas] = DraftEnd(host, port.label)
    return host


def _place(device: DraftDevice, uses: Sequence[Mention], dropped: list[_Dropped]) -> None:
    racks = {name_key(end.rack): plain_name(end.rack) for end, _ in uses if name_key(end.rack)}
    units = {unit for end, _ in uses if (unit := sheet_unit(end.u))}
    if len(racks) == 1:
        device.rack, device.u = next(iter(racks.values())), min(units) if len(units) == 1 else 0
    disagree = "the rows disagree on where a device stands, so that is left open"
    for end, row in uses:
        if end.rack and (len(racks) > 1 or not name_key(end.rack)):
            reason = disagree if name_key(end.rack) else "not the name of a rack, and not kept"
            dropped.append(_Dropped(reason, end.rack, device.name, row.where))
        if end.u and not sheet_unit(end.u):
            dropped.append(_Dropped("not one rack unit, and not kept", end.u, device.name, row.where))
        elif end.u and not device.u:
            reason = disagree if racks else "a unit is not kept without its rack"
            dropped.append(_Dropped(reason, end.u, device.name, row.where))


def _unused_cards(
    device: DraftDevice,
    uses: Sequence[Mention],
    ends: _Ends,
) -> Iterator[_Dropped]:
    for end, row in uses:
        label = str(ends[end, row.numbered_hcas].port).lower()
        if isinstance(device, DraftSwitch):
            # A slot that both ends were given is the host's.
            if end.slot and row.a.slot != row.b.slot:
                yield _Dropped("a switch's slot is not kept", end.slot, device.name, row.where)
            continue
        if end.slot and hca_port(port_text(end)):
            yield _Dropped("a slot is not kept beside an HCA's name", end.slot, device.name, row.where)
        if end.hca not in ("", end.port) and not hca_port(end.hca) and name_key(end.hca) not in label:
            yield _Dropped("not the name of an HCA, and not kept", end.hca, device.name, row.where)


def _distinct_links(
    rows: Collection[SheetRow],
    ends: _Ends,
    catalog: Catalog,
    notes: list[str],
) -> list[DraftLink]:
    problems = Problems()
    links: list[DraftLink] = []
    #: The index of each port's link, and the row that gave it.
    first: dict[DraftEnd, tuple[int, SheetRow]] = {}
    rates = {text: sheet_rate(text, catalog) for text in {row.speed for row in rows}}
    other_speeds = []
    for row in rows:
        a, b = ends[row.a, row.numbered_hcas], ends[row.b, row.numbered_hcas]
        if a in first and set(links[first[a][0]].ends) == {a, b}:
            index, rate = first[a][0], rates[row.speed]
            if rate and not links[index].rate.gbps:
                links[index] = links[index]._replace(rate=rate)
            elif rate and rate != links[index].rate:
                other_speeds.append(row.where)
            continue
        for end, cells, side in ((a, row.a, "a"), (b, row.b, "b")):
            if end in first or a == b:
                earlier = first[end][1] if end in first else row
                port = f"port {quoted(cells.port)} of {quoted(cells.device)}"
                hint = _two_cables(earlier, row, side, isinstance(end.device, DraftSwitch))
                problems.add(row.where, f"{port} already has a cable, at {earlier.where}", hint)
        if a not in first and b not in first:
            first[a] = first[b] = len(links), row
            links.append(DraftLink(a, b, rates[row.speed] or Rate()))
    problems.raise_any()
    if len(rows) > len(links):
        notes.append(f"{counted(len(rows) - len(links), 'row')} repeat a cable, which is kept once.")
    if other_speeds:
        notes.append(f"A cable keeps the speed of its first row, not that at {listed(other_speeds, 3)}.")
    bare = {text for text, rate in rates.items() if rate == Rate(4, "SDR") and "sdr" not in text.lower()}
    if slow := [row.where for row in rows if row.speed in bare]:
        notes.append(f"10 Gb/s is read as SDR at {listed(slow, 3)}. Delete the rows that are Ethernet.")
    if odd := Counter(row.speed for row in rows if row.speed and not rates[row.speed]):
        notes.append(f"Not understood as a speed, and left unknown: {listed(map(quoted, odd), 3)}.")
    return links


def _two_cables(earlier: SheetRow, row: SheetRow, side: str, is_switch: bool) -> str:
    """Both rows may be right, if a cell that is not used tells their ports apart."""
    slot, far_slot = (row.a.slot, row.b.slot) if side == "a" else (row.b.slot, row.a.slot)
    if is_switch and slot not in ("", far_slot, earlier.a.slot, earlier.b.slot):
        return "Write a director's slot into its port, as in `Blade 6_Port 2/20`, or a cage's as in `16/2`."
    if differing := [column for column, cell in row.unread if cell and (column, cell) not in earlier.unread]:
        roles = f"`--column {side}-rack=LETTER`" + ("" if is_switch else f" or `--column {side}-slot=LETTER`")
        return (
            f"If column {listed(differing, 4, 'or')} tells the two ports apart, name it with {roles}. "
            "Otherwise correct one of the rows."
        )
    return "A port takes one cable. Correct or delete one of the rows."
