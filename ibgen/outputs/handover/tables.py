"""The hand-over's tables. Each row type's fields are the columns of its CSV file."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from ibgen.field.fitting import Fitter
from ibgen.model.field import UNMARKED, Mark
from ibgen.model.hardware import UNKNOWN
from ibgen.model.names import leg_name, without_leg
from ibgen.model.plan import Plan
from ibgen.model.wiring import Cable, End, Leg
from ibgen.model.words import listed, natural
from ibgen.outputs._racks import place_text, slot_of
from ibgen.outputs.order import order_lines
from ibgen.rendering.files import Cell, csv_text


class BuiltLeg(NamedTuple):
    cable: str
    leg: int | None
    number: str
    a_device: str
    a_rack: str
    a_u: int
    a_port: str
    b_device: str
    b_rack: str
    b_u: int
    b_port: str
    #: The one in place, and its length.
    part: str
    length_m: float | None
    planned_part: str
    state: str
    serial: str
    by: str
    date: str
    loss_db: float | None
    note: str


class Deviation(NamedTuple):
    cable: str
    number: str
    a: str
    b: str
    planned_part: str
    planned_length_m: float | None
    fitted: str
    fitted_length_m: float | None
    check: str
    note: str


class SerialLine(NamedTuple):
    serial: str
    kind: str
    part: str
    #: For a module, the cables that end in it.
    cable: str
    place: str


class SpareLine(NamedTuple):
    part: str
    planned: int
    as_built: int
    replaced: int
    spares_ordered: int
    spares_used: int
    from_other_stock: int
    left_over: int


class OpenFault(NamedTuple):
    cable: str
    number: str
    a: str
    b: str
    fault: str
    by: str
    date: str


def built_legs(plan: Plan) -> Iterator[BuiltLeg]:
    fitter = Fitter(plan)
    for name, cable in plan.cables.items():
        mark = plan.marks.get(name, UNMARKED)
        length_m = fitter.length_m(mark.fitted) if mark.fitted else cable.length_m
        for number, a, b in cable.legs:
            state = mark.state_of(number)
            # The mark is signed for the legs that hold the splitter back.
            is_signed = state == mark.state
            yield BuiltLeg(
                cable=name,
                leg=number or None,
                number=plan.numbers.get(name, ""),
                a_device=a.device,
                a_rack=a.rack,
                a_u=a.u,
                a_port=a.port,
                b_device=b.device,
                b_rack=b.rack,
                b_u=b.u,
                b_port=b.port,
                part=mark.fitted or cable.part,
                length_m=length_m or None,
                planned_part=cable.part,
                state=state,
                serial=mark.serial,
                by=mark.by if is_signed else "",
                date=mark.date if is_signed else "",
                loss_db=mark.loss_db,
                note=mark.note,
            )


def deviations(plan: Plan) -> Iterator[Deviation]:
    fitter = Fitter(plan)
    fitted = {name: mark.fitted for name, mark in plan.marks.items() if mark.fitted}
    for name, part in fitted.items():
        cable = plan.cables[name]
        if not fitter.is_checked(cable, part):
            why = "the plan knows no part" if cable.part == UNKNOWN else "it is the order's substitute"
            check = f"Not checked: {why}."
        elif fault := fitter.fault(cable, part, fitted):
            check = f"FAILS: {fault}."
        elif fitter.links_of[name][0].budget:
            check = "Fits, covers the run, and is within reach and loss."
        else:
            check = "Fits, and covers the run."
        yield Deviation(
            *(name, plan.numbers.get(name, ""), *_ends(plan, cable.legs)),
            *(cable.part, cable.length_m or None, part, fitter.length_m(part) or None),
            *(check, plan.marks[name].note),
        )


def serials(plan: Plan) -> Iterator[SerialLine]:
    """Cables, then modules, then the cables that failed and came out."""
    modules: dict[tuple[str, str, str], tuple[End, list[str]]] = {}
    for name, mark in plan.marks.items():
        cable = plan.cables[name]
        if mark.serial:
            yield SerialLine(mark.serial, "cable", mark.fitted or cable.part, name, _route(plan, cable))
        for device, cage, serial in mark.modules:
            end = next(
                e for leg in cable.legs for e in (leg.a, leg.b) if (e.device, e.cage) == (device, cage)
            )
            modules.setdefault((device, cage, serial), (end, []))[1].append(name)
    for (device, cage, serial), (end, names) in modules.items():
        place = f"{place_text(end.rack, end.u, slot_of(plan, device))} {device} cage {cage}"
        part = plan.order.terms(end.module).substitute or end.module
        yield SerialLine(serial, "module", part, " ".join(names), place)
    for name, mark in plan.marks.items():
        for serial in mark.replaced:
            yield SerialLine(serial, "failed cable", "", name, "taken out")


def spares(plan: Plan) -> Iterator[SpareLine]:
    """The parts whose count is not the plan's. Two cables that trade parts use no spare."""
    more: Counter[str] = Counter()
    replaced: Counter[str] = Counter()
    for name, mark in plan.marks.items():
        planned = plan.cables[name].part
        if mark.fitted and mark.fitted != plan.order.terms(planned).substitute and planned != UNKNOWN:
            more.update({mark.fitted: 1, planned: -1})
        if mark.replaced and planned != UNKNOWN:
            replaced[planned] += len(mark.replaced)
    ordered = {line.planned.number: line.spares for line in order_lines(plan, plan.required)}
    for part in sorted({*more, *replaced}, key=natural):
        if more[part] or replaced[part]:
            required, stock = plan.required.get(part, 0), ordered.get(part, 0)
            needed = more[part] + replaced[part]
            yield SpareLine(
                part=part,
                planned=required,
                as_built=required + more[part],
                replaced=replaced[part],
                spares_ordered=stock,
                spares_used=max(0, min(needed, stock)),
                from_other_stock=max(0, needed - stock),
                left_over=max(0, stock - needed),
            )


def open_faults(plan: Plan) -> Iterator[OpenFault]:
    for name, mark in plan.marks.items():
        cable, number = plan.cables[name], plan.numbers.get(name, "")
        if mark.state == "failed":
            yield _failure(plan, cable, mark)
        for fault in mark.faults:
            yield OpenFault(name, number, *_ends(plan, cable.legs), fault, "", "")
    for link in plan.links:
        if not link.in_service:
            name = link.cables[0]
            a, b = (_place(plan, port.device, port.label) for port in (link.a, link.b))
            fault = f"Out of service: {listed(link.dead_at)} is dead, and has no spare."
            yield OpenFault(name, plan.numbers.get(without_leg(name), ""), a, b, fault, "", "")


def _failure(plan: Plan, cable: Cable, mark: Mark) -> OpenFault:
    legs = [leg for leg in cable.legs if mark.state_of(leg.number) == "failed"]
    name = leg_name(cable.id, legs[0].number) if len(legs) == 1 else cable.id
    fault = f"Failed: {mark.note}" if mark.note else "Failed."
    return OpenFault(name, plan.numbers.get(cable.id, ""), *_ends(plan, legs), fault, mark.by, mark.date)


def _ends(plan: Plan, legs: Sequence[Leg]) -> tuple[str, str]:
    a, b = (
        ", ".join(dict.fromkeys(_place(plan, end.device, end.port) for end in ends))
        for ends in ([leg.a for leg in legs], [leg.b for leg in legs])
    )
    return a, b


def _route(plan: Plan, cable: Cable) -> str:
    a, b = (place_text(e.rack, e.u, slot_of(plan, e.device)) for e in (cable.legs[0].a, cable.legs[0].b))
    return f"{a} to {b}"


def _place(plan: Plan, name: str, port: str) -> str:
    device = plan.devices[name]
    return f"{place_text(device.rack, device.u, slot_of(plan, name))} {name}:{port}"


#: By the name of its file: a table's columns and its rows.
TABLES: Mapping[str, tuple[Sequence[str], Callable[[Plan], Iterable[Sequence[Cell]]]]] = {
    "as-built": (BuiltLeg._fields, built_legs),
    "deviations": (Deviation._fields, deviations),
    "serials": (SerialLine._fields, serials),
    "spares": (SpareLine._fields, spares),
    "open-faults": (OpenFault._fields, open_faults),
}


def table_csv(plan: Plan, name: str) -> str:
    columns, rows = TABLES[name]
    return csv_text(columns, rows(plan))
