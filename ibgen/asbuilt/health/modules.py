"""The parts and serials that cages report, against the plan."""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from ibgen.asbuilt.findings import Finding
from ibgen.asbuilt.health.readings import SeenModule
from ibgen.asbuilt.health.wiring import Connections
from ibgen.diagnostics import quoted, refusal
from ibgen.field.fitting import Fitter
from ibgen.inventory.field_cells import is_recordable
from ibgen.model.field import UNMARKED, FieldRow
from ibgen.model.grouping import grouped
from ibgen.model.hardware import UNKNOWN
from ibgen.model.names import leg_name, without_leg
from ibgen.model.notices import Where
from ibgen.model.wiring import Link, Port, PortName
from ibgen.model.words import counted, listed, printable
from ibgen.reading.text import read_bytes
from ibgen.rendering.files import csv_text

_HEADER = b"cable,part,serial,a_serial,b_serial"
#: A module's memory holds this many characters of its part number.
_PART_LENGTH = 16


def wrong_parts(modules: Mapping[PortName, SeenModule], wiring: Connections) -> Iterator[Finding]:
    """One finding for each part that stands in for another, since that is mostly one delivery."""
    plan = wiring.plan
    if not plan:
        return
    wrong = []
    for end, link, port, cable in _fitted(modules, wiring):
        recorded = "" if port.module else plan.marks.get(without_leg(cable), UNMARKED).fitted
        planned = port.module or recorded or plan.cables[without_leg(cable)].part
        fitted, allowed = modules[end].part, (planned, plan.order.terms(planned).substitute)
        if fitted and planned != UNKNOWN and _plain(fitted) not in map(_plain, allowed):
            source = "field record" if recorded else "plan"
            wrong.append(((link.fabric, source, planned, fitted, bool(port.module)), (end, port, cable)))
    for (fabric, source, planned, fitted, is_module), found in grouped(wrong).items():
        cages = {(port.device, port.cage): wiring.place(end) for end, port, _ in reversed(found)}
        places = tuple(reversed(cages.values()))
        cables = tuple(dict.fromkeys(cable for _, _, cable in found))
        count = len(places) if is_module else len(set(map(without_leg, cables)))
        part = plan.parts.get(planned)
        cause = (
            f"{quoted(fitted)} is fitted where the {source} has {planned}"
            f"{' (an assumed part)' if part and part.assumed else ''}: "
            f"{counted(count, 'module' if is_module else 'cable')}, at {listed(places, 3)}."
        )
        fix = "Check that it has the same reach, fiber and shell. If it has not, fit the planned part."
        yield Finding(kind="wrong-part", cause=cause, fix=fix, places=places, cables=cables, fabric=fabric)


def serial_rows(modules: Mapping[PortName, SeenModule], wiring: Connections) -> list[FieldRow]:
    """A row for each cable or leg. A fiber has no serial of its own, so it has those of its modules."""
    plan = wiring.plan
    if not plan:
        return []
    fitter = Fitter(plan)
    # A module's memory may have cut the number short.
    parts = {_plain(part): fitter.spelled(part) for part in fitter.stock}
    found: dict[str, dict[str, str]] = {}
    for end, link, port, cable in _fitted(modules, wiring):
        part, serial = (
            " ".join(printable(text, " ").split()) for text in (modules[end].part, modules[end].serial)
        )
        if not is_recordable(serial):
            continue
        if port.module:
            found.setdefault(cable, {})["a_serial" if port == link.a else "b_serial"] = serial
            continue
        own = plan.marks.get(without_leg(cable), UNMARKED).fitted or plan.cables[without_leg(cable)].part
        part = own if _plain(part) == _plain(own) else parts.get(_plain(part), part)
        found.setdefault(cable, {"part": part if is_recordable(part) else "", "serial": serial})
    return [
        FieldRow(
            cable=without_leg(name),
            leg=int(name.partition("/")[2] or 0),
            part=read.get("part", ""),
            serial=read.get("serial", ""),
            a_serial=read.get("a_serial", ""),
            b_serial=read.get("b_serial", ""),
        )
        for name, read in found.items()
    ]


def serials_csv(rows: Sequence[FieldRow]) -> str:
    """A sheet that `ibgen record` reads."""
    cells = ((leg_name(r.cable, r.leg), r.part, r.serial, r.a_serial, r.b_serial) for r in rows)
    return csv_text(_HEADER.decode().split(","), cells)


def refuse_to_replace(path: Path, cables: int) -> None:
    """Only an earlier list of serials is replaced, and only by one that holds some."""
    if not cables:
        hint = "Give `mlxlink -m` output or ibdiagnet2.db_csv among the files."
        raise refusal(Where(str(path)), "no file gives the serial of a planned cable or module", hint)
    if path.is_file() and read_bytes(path).strip()[:99].splitlines()[:1] not in ([], [_HEADER]):
        raise refusal(Where(str(path)), "this exists, and is not a list of serials", "Choose another name.")


def _fitted(
    modules: Mapping[PortName, SeenModule], wiring: Connections
) -> Iterator[tuple[PortName, Link, Port, str]]:
    """Each port with a reading, and the cable in it. A link that is not as planned may be another cable."""
    for connection in wiring.connections:
        link = connection.planned
        if link and link.cables:
            for port, cable in ((link.a, link.cables[0]), (link.b, link.cables[-1])):
                if port.name in modules:
                    yield port.name, link, port, cable


def _plain(part: str) -> str:
    return part[:_PART_LENGTH].replace(" ", "").upper()
