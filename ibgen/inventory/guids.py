"""The GUID sheet: read it, and check it against a plan."""

import os
import re
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

from ibgen.diagnostics import Problems, quoted, refusal, suggest_later
from ibgen.inventory.ports import host_port
from ibgen.model.notices import Where
from ibgen.model.plan import Plan
from ibgen.model.subnet import GuidRow, Guids, guid_text
from ibgen.model.words import counted
from ibgen.reading.tables import Row, read_rows, records

COLUMNS = ("device", "port", "guid")
_GROUPED = re.compile(r"[0-9a-f]{4}([:. -][0-9a-f]{4}){3}|[0-9a-f]{2}([:. -][0-9a-f]{2}){7}")
_SCIENTIFIC = re.compile(r"[0-9]+([.,][0-9]+)?e\+[0-9]+|[0-9]+[.,][0-9]+e[0-9]+|[0-9]{9,}[.,]0+")
_AS_TEXT = "Type it again starting with 0x, which a spreadsheet leaves alone."

GuidKey = tuple[str, str, int]


def read_guids(path: Path, named_at: Where | None = None) -> Guids:
    """The rows that hold a GUID, spelled as in the sheet. A sheet that does not exist yet holds none."""
    if not os.path.lexists(path):
        return Guids(absent_at=named_at)
    problems = Problems()
    found = []
    rows = read_rows(path, named_at)
    if not rows:
        return Guids()
    for row, columns in records(rows, str(path), COLUMNS, ["plane"], _adapter_guid):
        if row.cell(columns["guid"]):
            with problems.collect():
                found.append(_guid_row(row, columns))
    problems.raise_any()
    return Guids(tuple(found))


def _adapter_guid(row: Row) -> int | None:
    """The GUID of a row that names an HCA. A list of spares names none."""
    if not any(cell.lower().startswith("mlx5_") for cell in row.cells):
        return None
    return next(filter(None, (parsed_guid(row, column) for column in range(len(row.cells)))), None)


def checked_guids(plan: Plan) -> Guids:
    """The plan's rows under the plan's own names. Unknown devices and ports, and repeats, are refused."""
    problems = Problems()
    names = PlanNames(plan)
    by_key: dict[GuidKey, GuidRow] = {}
    by_guid: dict[int, GuidRow] = {}
    for written in plan.guids.rows:
        with problems.collect():
            row = names.resolved(written)
            first = by_key.setdefault((row.device, row.port, row.plane), row)
            if first.guid != row.guid:
                hint = f"The first is in cell {first.cell}. Keep the one that is installed."
                raise refusal(row.where, f"cell {row.cell} gives {_title(row)} a second GUID", hint)
            owner = by_guid.setdefault(row.guid, row)
            # The planes of an adapter's port may share a GUID; those of a switch never do.
            if (owner.device, owner.port) != (row.device, row.port) or (not row.port and owner != row):
                message = f"cell {row.cell} gives {_title(row)} the GUID {guid_text(row.guid)}"
                hint = "No two share a GUID. Look for a cell that was copied, or an adapter that has moved."
                raise refusal(row.where, f"{message}, which cell {owner.cell} gives {_title(owner)}", hint)
    problems.raise_any()
    return replace(plan.guids, rows=tuple(by_key.values()))


def _guid_row(row: Row, columns: Mapping[str, int]) -> GuidRow:
    device, cell = row.cell(columns["device"]), row.cell_name(columns["guid"])
    if not device:
        raise refusal(row.where, f"the GUID in cell {cell} has no device", "Name it on every row.")
    plane = plane_of(row, columns)
    if plane is None:
        message = f"cell {row.cell_name(columns['plane'])} holds {quoted(row.cell(columns['plane']))}"
        raise refusal(
            row.where, f"{message}, which is not a plane", "Number planes from 1, or leave it empty."
        )
    return GuidRow(device, row.cell(columns["port"]), _guid(row, columns["guid"]), plane, row.where, cell)


def plane_of(row: Row, columns: Mapping[str, int]) -> int | None:
    match = re.fullmatch(r"[Uu]?([0-9]{1,2})|", row.cell(columns.get("plane", -1)))
    return int(match[1] or 0) if match else None


def _guid(row: Row, column: int) -> int:
    guid = parsed_guid(row, column)
    if guid is not None:
        return guid
    text = row.cell(column).lower()
    shown = f"cell {row.cell_name(column)} holds {quoted(row.cell(column))}"
    if column in row.numeric or _SCIENTIFIC.fullmatch(text):
        raise refusal(row.where, f"{shown}: a spreadsheet has rounded this GUID to a number", _AS_TEXT)
    if re.fullmatch(r"[0-9]{9,20}", text):
        raise refusal(row.where, f"{shown}, which a spreadsheet may have rounded or shortened", _AS_TEXT)
    hint = "A GUID has 16 hex digits, as `ibstat` prints it. Leave the cell empty until it is known."
    raise refusal(row.where, f"{shown}, which is not a GUID", hint)


def parsed_guid(row: Row, column: int) -> int | None:
    text = row.cell(column).lower().lstrip("'=").strip('"')
    text = text.removeprefix("fe80:0000:0000:0000:")
    if _GROUPED.fullmatch(text):
        text = "0x" + re.sub(r"\W", "", text)
    if text.isdigit():
        # Spreadsheets keep 15 digits of a number, and drop its leading zeros.
        sound = text.isascii() and len(text) == 16 and (text[0] == "0" or text[-1] != "0")
    else:
        # Dumps leave out the leading zeros of a vendor's prefix. Twelve bare digits are a MAC address.
        sound = bool(re.fullmatch(r"0x[0-9a-f]{1,16}|[0-9a-f]{13,16}", text))
    if not sound or column in row.numeric or int(text, 16) in (0, 2**64 - 1):
        return None
    return int(text, 16)


def _title(row: GuidRow) -> str:
    name = f"{row.device}:{row.port}" if row.port else row.device
    return f"{name} plane {row.plane}" if row.plane else name


class PlanNames:
    """Finds the plan's device and port from a row's spelling."""

    def __init__(self, plan: Plan) -> None:
        self._plan = plan
        later = (device for device, _ in (*plan.later, *plan.later.values()))
        self._known = dict.fromkeys([*plan.hosts, *plan.switches, *plan.spots, *later])
        self._by_lower = {old.lower(): new for new, old in plan.renamed.items()}
        self._by_lower |= {name.lower(): name for name in self._known}
        self._most_planes = max((switch.model.planes for switch in plan.switches.values()), default=1)

    def resolved(self, row: GuidRow) -> GuidRow:
        plan = self._plan
        device = self._by_lower.get(row.device.lower())
        if device is None:
            hint = suggest_later(row.device, self._known, "{} To keep a row for a spare, start it with #.")
            raise refusal(row.where, f"the plan has no host or switch {quoted(row.device)}", hint)
        port, planes = row.port, self._most_planes
        if device in plan.switches:
            port, planes = "", plan.switches[device].model.planes
            if row.port not in ("", "0"):
                raise refusal(row.where, f"{device} is a switch, so its row has no port", "Empty that cell.")
        elif device in plan.hosts:
            model = plan.hosts[device].model
            ports = model.all_ports
            if not port and len(ports) > 1:
                hint = f"Say which of its ports has this GUID, such as {ports[0].label}."
                raise refusal(row.where, f"{device} is a host, so its row needs a port", hint)
            port = host_port(model, port or ports[0].label, device, row.where).label
        else:
            return replace(row, device=device, port=port)
        if row.plane > planes:
            message = f"{device} has no plane {row.plane}"
            raise refusal(row.where, message, f"It has {counted(planes, 'plane')}.")
        plane = row.plane
        if planes == 1:
            plane = 0
        elif not port and not plane:
            # A switch's row with no plane is its first.
            plane = 1
        return replace(row, device=device, port=port, plane=plane)
