"""The files of ibdiagnet and OpenSM: link lists (`.lst`) and `ibdiagnet2.db_csv`."""

import re
from collections.abc import Iterator

from ibgen.asbuilt.dumps.capture import ARMED, DOWN, INITIALIZE, Capture, Node, numbered_lines
from ibgen.asbuilt.rates import Rate, rate_of
from ibgen.diagnostics import refusal
from ibgen.model.notices import Where
from ibgen.model.words import listed

_HEX = "([0-9a-fA-F]{1,16})"
_END = (
    rf"\{{\s*(SW|CA|RT|Rt)\S*\s+Ports:{_HEX}\s+SystemGUID:{_HEX}\s+NodeGUID:{_HEX}\s+PortGUID:{_HEX}"
    rf"\s+VenID:\S+\s+DevID:{_HEX}\s+Rev:\S+\s+\{{(.{{0,80}}?)\}}\s+LID:\S+\s+PN:([0-9a-fA-F]{{1,2}})\s*\}}"
)
_LINK = re.compile(rf"{_END}\s*{_END}\s*PHY=(\S+)\s+LOG=(\w{{3,}})(?:\s+SPD=(\S+))?.*")
_CELL = re.compile(r'\s*(?:"(.*?)"\s*|([^,]*))(?:,|$)')

LST = re.compile(r"^[ \t]*\{ ?(SW|CA|RT)\S{0,4}[ \t]+Ports:", re.MULTILINE)
DB_CSV = re.compile(r"^[ \t]*START_(NODES|PORTS|LINKS|RUN_INFO),*[ \t]*$", re.MULTILINE)

#: Only these columns are kept. PORTS also holds management keys, which must never reach an output.
_COLUMNS = {
    "NODES": ("NodeDesc", "NumPorts", "NodeType", "NodeGUID", "SystemImageGUID", "DeviceID"),
    "PORTS": ("NodeGuid", "PortNum", "PortGuid", "LinkWidthActv", "LinkSpeedActv", "PortState"),
    "LINKS": ("NodeGuid1", "PortNum1", "NodeGuid2", "PortNum2"),
}
_OPTIONAL = ("SystemImageGUID", "DeviceID", "PortState")
#: As a link list and as db_csv spell them.
_INACTIVE = {
    "DWN": DOWN,
    "DOW": DOWN,
    "INI": INITIALIZE,
    "ARM": ARMED,
    "1": DOWN,
    "2": INITIALIZE,
    "3": ARMED,
}
_LANES = {1: 1, 2: 4, 4: 8, 8: 12, 16: 2}
#: The first byte is the base speed, the second the extended one, and the third Mellanox's FDR10.
#: Any of three bits marks XDR. The fastest comes first.
_SPEED_BITS = {
    0x3001000: "XDR",
    0x800: "NDR",
    0x400: "HDR",
    0x200: "EDR",
    0x100: "FDR",
    0x10000: "FDR10",
    0x4: "QDR",
    0x2: "DDR",
    0x1: "SDR",
}


def read_lst(text: str, name: str) -> Capture:
    capture = Capture(name, "link list (.lst)")
    for number, line in numbered_lines(text):
        if match := _LINK.fullmatch(line):
            fields = match.groups()
            a, b = _lst_end(capture, fields[:8], number), _lst_end(capture, fields[8:16], number)
            capture.join(*a, *b, rate_of(fields[16], fields[18] or ""), number)
            if state := _INACTIVE.get(fields[17][:3]):
                capture.inactive[a] = state
        elif line.startswith("{"):
            capture.odd_lines.append(number)
    return capture


def _lst_end(capture: Capture, fields: tuple[str, ...], number: int) -> tuple[Node, int]:
    kind, ports, system_guid, guid, port_guid, device_id, description, port = fields
    # A simulator types its switches CA, but no adapter has this many ports.
    node = capture.node(
        int(guid, 16), kind == "SW" or (kind == "CA" and int(ports, 16) > 4), number, description
    )
    node.ports, node.system_guid, node.listed = min(int(ports, 16), 255), int(system_guid, 16), True
    node.device_id = node.device_id or int(device_id[:4] if len(device_id) == 8 else device_id, 16)
    if not node.is_switch:
        node.port_guids[int(port, 16)] = int(port_guid, 16)
    return node, int(port, 16)


def read_db_csv(text: str, name: str) -> Capture:
    capture = Capture(name, "ibdiagnet2.db_csv")
    rows: dict[str, list[tuple[int, list[str]]]] = {section: [] for section in _COLUMNS}
    for section, number, cells in _db_rows(capture, text):
        rows[section].append((number, cells))
    for number, (description, ports, kind, guid, system_guid, device_id) in rows["NODES"]:
        if not _number(guid):
            capture.odd_lines.append(number)
            continue
        node = capture.node(_number(guid), kind == "2", number, description)
        node.ports, node.listed = min(_number(ports), 255), True
        node.system_guid, node.device_id = _number(system_guid), _number(device_id)
    rates = {}
    up = []
    for _, (guid, port, port_guid, width, speed, state) in rows["PORTS"]:
        if (owner := capture.nodes.get((_number(guid), False))) and 0 < _number(port) < 256:
            generation = next((name for bits, name in _SPEED_BITS.items() if _number(speed) & bits), "")
            rates[owner, _number(port)] = Rate(_LANES.get(_number(width), 0), generation)
            if _number(state) > 1:
                up.append((owner, _number(port)))
            if state in _INACTIVE:
                capture.inactive[owner, _number(port)] = _INACTIVE[state]
            if not owner.is_switch and _number(port_guid):
                owner.port_guids[_number(port)] = _number(port_guid)
    for number, cells in rows["LINKS"]:
        a_guid, a_port, b_guid, b_port = map(_number, cells)
        a, b = capture.nodes.get((a_guid, False)), capture.nodes.get((b_guid, False))
        if a and b and max(a_port, b_port) < 256:
            rate = rates.get((a, a_port)) or rates.get((b, b_port), Rate())
            capture.join(a, a_port, b, b_port, rate, number)
        else:
            capture.odd_lines.append(number)
    capture.blind.extend(up)
    return capture


def _db_rows(capture: Capture, text: str) -> Iterator[tuple[str, int, list[str]]]:
    """The wanted cells of each row of the wanted sections."""
    section, width = "", 0
    columns: list[int] = []
    ended = set()
    number = 0
    for number, line in enumerate(map(str.strip, text.split("\n")), 1):
        if line.startswith("START_"):
            section, columns = line[6:].rstrip(","), []
        elif line.startswith("END_"):
            ended.add(section)
            section = ""
        elif section in _COLUMNS and line.strip(",") and not line.startswith("#"):
            cells = _cells(line[:8000])
            if not columns:
                columns, width = _columns(section, cells, Where(capture.name, number), text), len(cells)
            elif len(cells) < width and len(cells) <= max(columns):
                capture.odd_lines.append(number)
            elif max(columns) < len(cells):
                yield section, number, [cells[column] if column >= 0 else "" for column in columns]
    if lacking := [wanted for wanted in _COLUMNS if wanted not in ended]:
        capture.cut = (number, f"it has no whole {listed(lacking, last='or')} section")


def _cells(line: str) -> list[str]:
    if '"' not in line:
        return [cell.strip() for cell in line.split(",")]
    return [match[2] if match[1] is None else match[1] for match in _CELL.finditer(line) if match[0]]


def _columns(section: str, cells: list[str], where: Where, text: str) -> list[int]:
    titles = [cell.lower() for cell in cells]
    wanted = _COLUMNS[section]
    lacking = [title for title in wanted if title.lower() not in titles and title not in _OPTIONAL]
    if lacking and f"END_{section}" in text:
        raise refusal(
            where,
            f"the {section} section has no column {listed(map('`{}`'.format, lacking), last='or')}",
            "Use the file as ibdiagnet wrote it, or its ibdiagnet2.lst.",
        )
    return [titles.index(title.lower()) if title.lower() in titles else -1 for title in wanted]


def _number(text: str) -> int:
    """A decimal or 0x number. `N/A` and the like are 0."""
    if re.fullmatch(r"0[xX][0-9a-fA-F]{1,16}", text):
        return int(text, 16)
    return int(text) if re.fullmatch(r"[0-9]{1,19}", text) else 0
