"""Read a fabric's `links`, from a list or a sheet."""

import re
from pathlib import Path

from ibgen.diagnostics import Problems, quoted, refusal, suggest
from ibgen.inventory.spec import Pin
from ibgen.model.hardware import Catalog
from ibgen.model.notices import Where
from ibgen.model.wiring import PortName
from ibgen.reading.document import Value
from ibgen.reading.tables import Row, read_rows, records

_END = re.compile(r"[a-z][\w.-]*:[\w/]+")


def read_pins(value: Value, folder: Path, catalog: Catalog, problems: Problems) -> tuple[Pin, ...]:
    if isinstance(value.data, str):
        path = folder / value.data
        table = records(read_rows(path, value.where), str(path), ("a", "b"), ("speed",), _ends)
        rows = [
            (row.cell(at["a"]), row.cell(at["b"]), row.cell(at.get("speed", -1)), row.where)
            for row, at in table
        ]
    else:
        items = [item for item in value.each() if item["a"].given and item["b"].given]
        rows = [(item.get("a"), item.get("b"), item.get("speed", ""), item.where) for item in items]
    pins = []
    for a, b, speed, where in rows:
        with problems.collect():
            if speed and speed.lower() not in catalog.speeds:
                hint = suggest(speed, (known.name for known in catalog.speeds.values()))
                raise refusal(where, f"the catalog has no speed {quoted(speed)}", hint)
            pins.append(Pin(_end(a, where), _end(b, where), catalog.speeds.get(speed.lower()), where))
    return tuple(pins)


def _ends(row: Row) -> frozenset[str] | None:
    """The two ends of a row that reads like a link."""
    cells = (cell.lower().replace(" ", "") for cell in row.cells)
    ends = frozenset(filter(_END.fullmatch, cells))
    return ends if len(ends) == 2 else None


def _end(text: str, where: Where) -> PortName:
    device, _, port = (part.strip() for part in text.partition(":"))
    if not device or not port:
        message = f"{quoted(text)} is not a device and a port" if text else "the link lacks an end"
        raise refusal(where, message, "Write each end as `dgx17:OSFP2P1` or `leaf07:16/2`.")
    return PortName(device, port)
