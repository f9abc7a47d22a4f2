"""A link as the stops and cables that a technician would walk along."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache, partial
from itertools import cycle

from ibgen.field.fitting import Fitter
from ibgen.field.marks import fitted_parts
from ibgen.model.field import UNMARKED, State
from ibgen.model.names import without_leg
from ibgen.model.plan import Plan
from ibgen.model.wiring import Budget, Link, Port, Position
from ibgen.model.words import natural
from ibgen.outputs._racks import slot_of
from ibgen.outputs.cabling.occupancy import Cabled, cabled_ports


@dataclass(frozen=True, slots=True, kw_only=True)
class Stop:
    """A port, or a panel position with the side that the path enters by first."""

    device: str
    role: str
    port: str
    rack: str
    u: int
    face: str
    hca: str = ""
    ib_port: int | None = None
    module: str = ""
    #: In a shared enclosure, from 1. Else 0.
    slot: int = 0
    hall: str = ""
    #: From the field record.
    module_serial: str = ""


@dataclass(frozen=True, slots=True, kw_only=True)
class SpanRecord:
    state: State
    #: The part in place where it is not the planned one, and its length where the catalog has it.
    fitted: str
    fitted_length_m: float
    serial: str
    by: str
    date: str
    loss_db: float | None
    note: str
    restarted: bool
    faults: tuple[str, ...]


@dataclass(frozen=True, slots=True, kw_only=True)
class Span:
    """The cable between two stops."""

    cable: str
    kind: str
    part: str
    part_assumed: bool
    length_m: float
    run: str
    bundle: str
    order: int
    #: Its bundle's name, unless that is divided.
    loom: str = ""
    #: The customer's own.
    number: str = ""
    #: What the field record says of this cable or leg. None where the plan has no record.
    record: SpanRecord | None = None


@dataclass(frozen=True, slots=True, kw_only=True)
class Neighbor:
    """Another link in the same cage: pulling the plug takes it down too."""

    device: str
    cage: str
    port: str
    far: str
    cable: str


@dataclass(frozen=True, slots=True, kw_only=True)
class LinkPath:
    fabric: str
    tier: str
    rail: int | None
    speed: str
    medium: str
    #: One more than `spans`.
    stops: tuple[Stop, ...]
    spans: tuple[Span, ...]
    budget: Budget | None
    neighbors: tuple[Neighbor, ...]
    #: That of the parts in place, where some are not the planned ones.
    fitted_budget: Budget | None = None


def link_paths(plan: Plan, starts: Iterable[Cabled]) -> tuple[LinkPath, ...]:
    """Each link, from its near port."""
    pulled = {name: (b.order, loom.name) for b in plan.bundles for loom in b.looms for name in loom.cables}
    ports_of = cache(partial(cabled_ports, plan))
    fitter, fitted = Fitter(plan), fitted_parts(plan.marks)
    paths = []
    for link, near, far, _, _ in starts:
        step = 1 if near == link.a else -1
        panels = map(partial(_panel_stop, plan), link.positions[::step], cycle(("FR", "RF")))
        budget = fitter.budget(link, fitted)
        path = LinkPath(
            fabric=link.fabric,
            tier=link.tier,
            rail=link.rail,
            speed=link.speed.name,
            medium=link.medium,
            stops=(_port_stop(plan, link, near), *panels, _port_stop(plan, link, far)),
            spans=tuple(
                _span(plan, fitter, name, *pulled[without_leg(name)]) for name in link.cables[::step]
            ),
            budget=link.budget,
            neighbors=tuple(n for port in (near, far) for n in _neighbors(port, ports_of(port.device))),
            fitted_budget=None if budget == link.budget else budget,
        )
        paths.append(path)
    return tuple(paths)


def _port_stop(plan: Plan, link: Link, port: Port) -> Stop:
    device = plan.devices[port.device]
    mark = plan.marks.get(without_leg(link.cables[0 if port == link.a else -1]), UNMARKED)
    serials = {(name, cage): serial for name, cage, serial in mark.modules}
    return Stop(
        device=device.name,
        role=device.role,
        port=port.label,
        rack=device.rack,
        u=device.u,
        face=device.face,
        hca=port.hca,
        ib_port=port.ib_port,
        module=port.module,
        slot=slot_of(plan, device.name),
        hall=plan.racks[device.rack].hall,
        module_serial=serials.get((port.device, port.cage), ""),
    )


def _panel_stop(plan: Plan, position: Position, sides: str) -> Stop:
    panel = plan.panels[position.panel]
    port = ">".join(f"{side}{position.number}" for side in sides)
    return Stop(
        device=panel.name,
        role=panel.role,
        port=port,
        rack=panel.rack,
        u=panel.u,
        face=panel.face,
        hall=plan.racks[panel.rack].hall,
    )


def _span(plan: Plan, fitter: Fitter, name: str, order: int, loom: str) -> Span:
    cable = plan.cables[without_leg(name)]
    part = plan.parts.get(cable.part)
    kind = "cable" if cable.kind == "direct" else cable.kind
    return Span(
        cable=name,
        kind="splitter" if cable.head else kind,
        part=cable.part,
        part_assumed=bool(part and part.assumed),
        length_m=cable.length_m,
        run=cable.run.explain(),
        bundle=cable.bundle,
        order=order,
        loom=loom,
        number=plan.numbers.get(cable.id, ""),
        record=_span_record(plan, fitter, name) if plan.marks else None,
    )


def _span_record(plan: Plan, fitter: Fitter, name: str) -> SpanRecord:
    cable, _, leg = name.partition("/")
    mark = plan.marks.get(cable, UNMARKED)
    by, date = mark.signature_of(int(leg or 0))
    return SpanRecord(
        state=mark.state_of(int(leg or 0)),
        fitted=mark.fitted,
        fitted_length_m=fitter.length_m(mark.fitted),
        serial=mark.serial,
        by=by,
        date=date,
        loss_db=mark.loss_db,
        note=mark.note,
        restarted=mark.restarted,
        faults=mark.faults,
    )


def _neighbors(port: Port, uses: Sequence[Cabled]) -> Iterator[Neighbor]:
    sharing = [use for use in uses if use.near.cage == port.cage and use.near != port]
    for use in sorted(sharing, key=lambda use: natural(use.near.label)):
        yield Neighbor(
            device=port.device, cage=port.cage, port=use.near.label, far=str(use.far), cable=use.cable
        )
