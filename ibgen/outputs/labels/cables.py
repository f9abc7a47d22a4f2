"""What the labels on cables say."""

from collections.abc import Collection, Iterable, Iterator
from functools import cached_property, lru_cache
from typing import NamedTuple

from ibgen.model.names import leg_name
from ibgen.model.plan import Plan
from ibgen.model.wiring import Cable, End
from ibgen.model.words import counted
from ibgen.outputs._racks import place_text, slot_of
from ibgen.outputs.labels.custom import Conventions, CustomText, length_text
from ibgen.outputs.labels.label import AnyLabel, Label, Line, Lines, remark_line, status_word
from ibgen.rendering.files import Cell

CABLE_COLUMNS = (
    "cable",
    "leg",
    "near",
    "far",
    *(f"{side}_{column}" for side in ("near", "far") for column in ("rack", "u", "device", "port")),
    "bundle",
    "status",
    "near_slot",
    "far_slot",
    "number",
    "color",
    "text",
)


def cable_labels(plan: Plan, cable_ids: Collection[str] | None = None) -> list[AnyLabel]:
    """One label for each end of these cables, or of all, in pull order."""
    maker = _maker(plan)
    if cable_ids is None:
        return labels_in_order(plan, (name for bundle in plan.bundles for name in bundle.cables))
    known = {name for name in cable_ids if name in plan.cables}
    return labels_in_order(plan, sorted(known, key=maker.pull_order.__getitem__))


def labels_in_order(plan: Plan, cable_ids: Iterable[str]) -> list[AnyLabel]:
    """Every label of these cables, in the order given."""
    ends, cables = _maker(plan).ends, plan.cables
    return [label for name in cable_ids for label in ends(cables[name])]


def trunk_leg_labels(plan: Plan) -> list[AnyLabel]:
    """One label for each connector of each trunk that has several, end by end, in pull order."""
    maker = _maker(plan)
    cables = (plan.cables[name] for bundle in plan.bundles for name in bundle.cables)
    return [label for cable in cables if has_trunk_legs(cable) for label in maker.trunk_legs(cable)]


def has_trunk_legs(cable: Cable) -> bool:
    return cable.kind == "trunk" and len(cable.legs[0].a.ports) > 1


class _Stand(NamedTuple):
    """Where a device is."""

    place: str
    slot: int | None
    #: The place as a line of a label at this device, and of one at the other end.
    here: Line
    there: Line


class _LabelMaker:
    """What the cable labels of one plan share."""

    def __init__(self, plan: Plan) -> None:
        self.plan = plan
        self.status = status_word(plan.draft)
        conventions = Conventions(plan)
        self.conventions = conventions if conventions.apply else None
        self.stands = {}
        for name, device in plan.devices.items():
            slot = slot_of(plan, name)
            place = place_text(device.rack, device.u, slot)
            self.stands[name] = _Stand(place, slot or None, (place, True), (f"to {place}", False))
        self._remarks: dict[tuple[str, float, bool], Line] = {}

    @cached_property
    def pull_order(self) -> dict[str, int]:
        names = (name for bundle in self.plan.bundles for name in bundle.cables)
        return {name: index for index, name in enumerate(names)}

    def ends(self, cable: Cable) -> tuple[AnyLabel, ...]:
        if cable.head is None:
            _, a, b = cable.legs[0]
            remark = self._remark(cable)
            return _EndLabel(self, cable, 0, a, b, remark), _EndLabel(self, cable, 0, b, a, remark)
        head, first = cable.head, cable.legs[0].a
        head_is_a = first.device == head.device and first.ports[0] in head.ports
        legs = [(leg.number, *((leg.a, leg.b) if head_is_a else (leg.b, leg.a))) for leg in cable.legs]
        return (
            self._head(cable, head, [(number, tail) for number, _, tail in legs]),
            *(
                _EndLabel(self, cable, number, tail, at_head, remark_line(self.plan.draft, f"leg {number}"))
                for number, at_head, tail in legs
            ),
        )

    def trunk_legs(self, cable: Cable) -> Iterator[AnyLabel]:
        _, a, b = cable.legs[0]
        for near, far in ((a, b), (b, a)):
            for number, (here, there) in enumerate(zip(near.ports, far.ports, strict=True), 1):
                ends = near._replace(ports=(here,)), far._replace(ports=(there,))
                label = _EndLabel(self, cable, 0, *ends, remark_line(self.plan.draft, f"leg {number}"))
                label.row_leg = number
                yield label

    def custom_cells(self, cable: Cable, leg: int, title: str, lines: Lines) -> tuple[Cell, Cell, Cell]:
        """The columns `number`, `color` and `text`."""
        assert self.conventions
        text = " | ".join([title, *(text for text, _ in lines)])
        return self.plan.numbers.get(cable.id), self.conventions.color_name(cable, leg), text

    def _remark(self, cable: Cable) -> Line:
        key = (cable.kind, cable.length_m, bool(cable.run.assumed))
        if key not in self._remarks:
            text = f"jumper {length_text(cable)}".strip() if cable.kind == "jumper" else length_text(cable)
            self._remarks[key] = remark_line(self.plan.draft, text)
        return self._remarks[key]

    def _head(self, cable: Cable, head: End, tails: list[tuple[int, End]]) -> Label:
        stands = self.stands
        place = stands[head.device].place
        far_texts = [f"{stands[tail.device].place} {tail}" for _, tail in tails]
        far_slots = [stands[tail.device].slot for _, tail in tails]
        each_leg = tuple((f"/{n} {text}", False) for (n, _), text in zip(tails, far_texts, strict=True))
        # Two fiber heads can share a twin-port module, so only a head with its own plug is named by its cage.
        socket = f"cage {head.cage}" if head.cage and not head.module else head.port
        by_cage = ((f"{place} {socket}", True), (head.device, True))
        # Without their ports, which their own labels give, two legs fit on a line.
        short = [f"/{number} {stands[tail.device].place} {tail.device}" for number, tail in tails]
        in_pairs = tuple(("   ".join(short[start : start + 2]), False) for start in range(0, len(short), 2))
        wordings: tuple[Lines, ...] = (
            ((place, True), (str(head), True), *each_leg),
            (*by_cage, *each_leg),
            (*by_cage, *in_pairs),
        )
        brief: Lines = (*by_cage, (f"to {counted(len(tails), 'leg')}", False))
        title = cable.id
        colors: tuple[str, ...] = ()
        custom_cells: tuple[Cell, ...] = (None, None, None)
        if self.conventions:
            custom = self.conventions.text(cable, 0, None)
            title, wordings, brief = custom.title, tuple(map(custom.around, wordings)), custom.around(brief)
            colors = self.conventions.colors(cable, 0)
            custom_cells = self.custom_cells(cable, 0, title, wordings[0])
        far_columns = zip(*((end.rack, str(end.u), end.device, end.port) for _, end in tails), strict=True)
        row: tuple[Cell, ...] = (
            cable.id,
            None,
            f"{place} {head}",
            "; ".join(far_texts),
            head.rack,
            head.u,
            head.device,
            head.port,
            *("; ".join(column) for column in far_columns),
            cable.bundle,
            self.status,
            stands[head.device].slot,
            "; ".join(str(slot or "") for slot in far_slots) if any(far_slots) else None,
            *custom_cells,
        )
        remark = remark_line(self.plan.draft, "head")
        return Label(cable.id, title, remark, wordings, head.rack, row, brief, colors=colors)


@lru_cache(maxsize=1)
def _maker(plan: Plan) -> _LabelMaker:
    """Kept for the next call, since each rack and each kit asks for its own labels."""
    return _LabelMaker(plan)


class _EndLabel:
    """The label of one plug. A large fabric has too many for each to keep its text."""

    __slots__ = (
        "_cable",
        "_custom",
        "_far",
        "_maker",
        "_near",
        "code",
        "colors",
        "leg",
        "remark",
        "row_leg",
        "title",
    )
    last_resort: Lines = ()
    short_title = ""

    def __init__(self, maker: _LabelMaker, cable: Cable, leg: int, near: End, far: End, remark: Line) -> None:
        self._maker = maker
        self._cable = cable
        self._near = near
        self._far = far
        self.code = cable.id
        self.remark = remark
        self.leg = leg
        #: A trunk's legs have a number here too.
        self.row_leg = leg or None
        self._custom: CustomText | None = None
        self.colors: tuple[str, ...] = ()
        if maker.conventions:
            self._custom = maker.conventions.text(cable, leg, (near, far))
            self.title = self._custom.title
            self.colors = maker.conventions.colors(cable, leg)
        else:
            self.title = leg_name(cable.id, leg)

    @property
    def rack(self) -> str:
        return self._near.rack

    @property
    def lines(self) -> Lines:
        near, far, stands = self._near, self._far, self._maker.stands
        usual = (
            stands[near.device].here,
            (f"{near.device}:{near.port}", True),
            stands[far.device].there,
            (f"{far.device}:{far.port}", False),
        )
        return self._custom.around(usual) if self._custom else usual

    @property
    def wordings(self) -> tuple[Lines, ...]:
        near, far, stands = self._near, self._far, self._maker.stands
        here, there = stands[near.device].place, stands[far.device].place
        others: tuple[Lines, ...] = (
            ((f"{here} {near}", True), (f"to {there} {far}", False)),
            (
                (f"{here} {near.port}", True),
                (near.device, True),
                (f"to {there} {far.port}", False),
                (far.device, False),
            ),
        )
        return (self.lines, *(map(self._custom.around, others) if self._custom else others))

    @property
    def row(self) -> tuple[Cell, ...]:
        near, far, maker = self._near, self._far, self._maker
        here, there = maker.stands[near.device], maker.stands[far.device]
        near_port, far_port = near.port, far.port
        row = (
            self.code,
            self.row_leg,
            f"{here.place} {near.device}:{near_port}",
            f"{there.place} {far.device}:{far_port}",
            near.rack,
            near.u,
            near.device,
            near_port,
            far.rack,
            far.u,
            far.device,
            far_port,
            self._cable.bundle,
            maker.status,
            here.slot,
            there.slot,
        )
        if self._custom:
            return row + maker.custom_cells(self._cable, self.leg, self.title, self.lines)
        return (*row, None, None, None)
