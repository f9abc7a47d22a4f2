"""The hand-over's tables. Each row type's fields are the columns of its CSV file."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from ibgen.field.fitting import Fitter
from ibgen.field.marks import fitted_parts
from ibgen.model.field import UNMARKED, Mark, RemovedCable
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
    #: `yes` where it is among the open faults.
    open_fault: str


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
    #: Planned cables that gave way to another part. Nobody has said that they are sound.
    set_aside: int


class OpenFault(NamedTuple):
    cable: str
    number: str
    a: str
    b: str
    fault: str
    by: str
    date: str


def built_legs(plan: Plan) -> Iterator[BuiltLeg]:
    fitter, at_fault = Fitter(plan), {fault.cable for fault in open_faults(plan)}
    for name, cable in plan.cables.items():
        mark = plan.marks.get(name, UNMARKED)
        length_m = fitter.length_m(mark.fitted) if mark.fitted else cable.length_m
        for number, a, b in cable.legs:
            by, date = mark.signature_of(number)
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
                state=mark.state_of(number),
                serial=mark.serial,
                by=by,
                date=date,
                loss_db=mark.loss_db,
                note=mark.note,
                open_fault="" if at_fault.isdisjoint((name, leg_name(name, number))) else "yes",
            )


def deviations(plan: Plan) -> Iterator[Deviation]:
    fitter = Fitter(plan)
    fitted = fitted_parts(plan.marks)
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
        a, b = _ends(plan, cable.legs)
        yield Deviation(
            cable=name,
            number=plan.numbers.get(name, ""),
            a=a,
            b=b,
            planned_part=cable.part,
            planned_length_m=cable.length_m or None,
            fitted=part,
            fitted_length_m=fitter.length_m(part) or None,
            check=check,
            note=plan.marks[name].note,
        )


def serials(plan: Plan) -> Iterator[SerialLine]:
    """Cables, then modules, then the cables that came out."""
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
    removed = _removed_for_good(plan)
    for name, mark in (*plan.marks.items(), *((name, cable.mark) for name, cable in removed.items())):
        for serial in mark.replaced:
            yield SerialLine(serial, "failed cable", "", name, "taken out")
    for name, (planned, mark, _) in removed.items():
        if mark.serial:
            kind = "failed cable" if mark.state == "failed" else "removed cable"
            yield SerialLine(mark.serial, kind, mark.fitted or planned, name, "taken out by a change")


def _removed_for_good(plan: Plan) -> dict[str, RemovedCable]:
    """Without those that were used again, as their serials show."""
    in_place = {mark.serial.upper() for mark in plan.marks.values() if mark.serial}
    removed = plan.removed_cables.items()
    return {name: cable for name, cable in removed if cable.mark.serial.upper() not in in_place}


def spares(plan: Plan) -> Iterator[SpareLine]:
    """The parts whose use is not the plan's. Two cables that trade parts use no spare."""
    beyond_plan: Counter[str] = Counter()  # in place, less planned
    fitted: Counter[str] = Counter()  # put where another part was planned
    freed: Counter[str] = Counter()  # gave way to another part, and did not fail
    failed: Counter[str] = Counter()
    renewed: Counter[str] = Counter()  # failed, and replaced by its like
    # A spare that was used again under another id counts there.
    fitted_again = {mark.serial.upper() for mark in plan.marks.values() if mark.serial and mark.fitted}
    cables = [(name, plan.cables[name].part, mark) for name, mark in plan.marks.items()]
    cables += [(name, planned, mark) for name, (planned, mark, _) in plan.removed_cables.items()]
    for name, planned, mark in cables:
        if planned in ("", UNKNOWN):
            continue
        failures = max(len(mark.replaced), 1 if mark.planned_one_failed else 0)
        failed[planned] += failures
        if mark.fitted in ("", plan.order.terms(planned).substitute):
            renewed[planned] += failures
            continue
        if name in plan.cables:
            beyond_plan.update({mark.fitted: 1, planned: -1})
        if name in plan.cables or mark.serial.upper() not in fitted_again:
            fitted[mark.fitted] += 1
        if failures:
            renewed[planned] += failures - 1
        else:
            freed[planned] += 1
    ordered = {line.planned.number: line.spares for line in order_lines(plan, plan.required)}
    for part in sorted({*fitted, *freed, *failed}, key=natural):
        traded = min(fitted[part], freed[part])
        needed, set_aside = fitted[part] - traded + renewed[part], freed[part] - traded
        if needed or set_aside or beyond_plan[part] or failed[part]:
            required, stock = plan.required.get(part, 0), ordered.get(part, 0)
            yield SpareLine(
                part=part,
                planned=required,
                as_built=required + beyond_plan[part],
                replaced=failed[part],
                spares_ordered=stock,
                spares_used=min(needed, stock),
                from_other_stock=max(0, needed - stock),
                left_over=max(0, stock - needed),
                set_aside=set_aside,
            )


def open_faults(plan: Plan) -> Iterator[OpenFault]:
    for name, mark in plan.marks.items():
        cable, number = plan.cables[name], plan.numbers.get(name, "")
        if mark.state == "failed":
            yield _failure(plan, cable, mark)
        for fault in mark.reported_faults:
            yield OpenFault(name, number, *_ends(plan, cable.legs), fault.text, fault.by, fault.date)
    for link in plan.links:
        if not link.in_service:
            name = link.cables[0]
            a, b = (_place(plan, port.device, port.label) for port in (link.a, link.b))
            text = f"Out of service: {listed(link.dead_at)} is dead, and has no spare."
            yield OpenFault(name, plan.numbers.get(without_leg(name), ""), a, b, text, "", "")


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
