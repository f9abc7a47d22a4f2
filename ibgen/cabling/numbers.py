"""The customer's cable numbers: from their list first, then the lock, then their pattern."""

import re
from collections.abc import Collection, Iterator, Mapping
from functools import cached_property
from string import Formatter

from ibgen.diagnostics import Problems, did_you_mean, quoted, refusal, suggest
from ibgen.model.issued import Issued
from ibgen.model.kinds import TIERS
from ibgen.model.labels import ListedNumber, Numbering
from ibgen.model.names import rack_word, typed_id, without_leg
from ibgen.model.notices import Notice
from ibgen.model.patterns import CABLE_NUMBER, CABLE_NUMBER_RULE, TextPattern
from ibgen.model.plan import Plan
from ibgen.model.words import counted, listed

_HINTED = 10


def assign_numbers(
    plan: Plan, numbering: Numbering, phases: Mapping[str, int]
) -> tuple[dict[str, str], list[Notice]]:
    """The numbers by cable id. `phases` has every id of the final design, with the phase that builds it."""
    lock = plan.lock or Issued()
    ids = {*phases, *lock.cables, *lock.retired}
    numbers = _List(plan, lock, phases.keys(), ids).numbers(numbering.listed)
    series = _Series(plan, numbering.pattern) if numbering.pattern else None
    odd = []
    for name, cable in lock.cables.items():
        if cable.number and name in plan.cables and name not in numbers:
            fits = series is None or series.gives(cable.number)
            if fits or not numbering.renumber:
                numbers[name] = cable.number
            if not fits and not numbering.renumber:
                odd.append(cable.number)
    if series:
        # A cable that gave up its number may take it back, since no other has had it.
        for number, name in sorted(lock.retired_numbers.items()):
            if name in plan.cables and name not in numbers and series.gives(number):
                numbers[name] = number
    in_order = sorted((name for bundle in plan.bundles for name in bundle.cables), key=phases.__getitem__)
    lacking = [name for name in in_order if name not in numbers]
    if series:
        taken = {number.upper() for number in (*lock.numbers, *(row.number for row in numbering.listed))}
        numbers.update(series.new_numbers(lacking, numbering, taken, ids))
    notices = list(_notices(numbering, sorted(odd), [] if series else lacking))
    return {name: numbers[name] for name in plan.cables if name in numbers}, notices


def _notices(numbering: Numbering, odd: list[str], lacking: list[str]) -> Iterator[Notice]:
    if odd:
        message = f"`labels.number` does not give the number of {counted(len(odd), 'issued cable')}"
        hint = "They keep their numbers. To give them new ones, and new labels, add `renumber: true`."
        yield Notice("kept-numbers", f"{message}: {listed(odd, 4)}", hint, where=numbering.where)
    if lacking:
        message = f"`labels.number_list` has no number for {counted(len(lacking), 'cable')}"
        hint = "Add a row for each, or a pattern under `labels.number` for the rest."
        yield Notice("unnumbered", f"{message}: {listed(lacking, 4)}", hint, where=numbering.where)


class _Series:
    """The numbers that a pattern gives."""

    def __init__(self, plan: Plan, pattern: TextPattern) -> None:
        self._plan = plan
        self._pattern = pattern

    def gives(self, number: str) -> bool:
        """Whether it could give this to some cable: one that moves to another rack keeps its number."""
        return self._shape.fullmatch(number) is not None

    @cached_property
    def _shape(self) -> re.Pattern[str]:
        racks = [rack_word(rack) for rack in self._plan.racks]
        values: dict[str, Collection[str]] = {
            "fabric": self._plan.fabrics,
            "tier": TIERS,
            "a_rack": racks,
            "b_rack": racks,
        }
        shape = ""
        for text, name, width, _ in Formatter().parse(self._pattern.text):
            shape += re.escape(text)
            if name == "sequence":
                digits = int(width or 1)
                shape += f"(?:[0-9]{{{digits}}}|[1-9][0-9]{{{digits},}})"
            elif name:
                shape += f"(?:{'|'.join(map(re.escape, values[name]))})"
        return re.compile(shape)

    def new_numbers(
        self, names: list[str], numbering: Numbering, taken: set[str], ids: Collection[str]
    ) -> Iterator[tuple[str, str]]:
        """Cables that agree in the pattern's other fields count together. `taken` is in capitals."""
        fill = self._pattern.text.format
        following: dict[str, int] = {}
        for name in names:
            cable = self._plan.cables[name]
            _, a, b = cable.legs[0]
            values = {
                "fabric": cable.fabric,
                "tier": cable.tier,
                "a_rack": rack_word(a.rack),
                "b_rack": rack_word(b.rack),
            }
            group = fill(sequence=0, **values)
            sequence = following.get(group, numbering.first)
            while (number := fill(sequence=sequence, **values)).upper() in taken or typed_id(number) in ids:
                sequence += 1
            if not CABLE_NUMBER.fullmatch(number):
                raise refusal(numbering.where, f"{quoted(number)} is too long", CABLE_NUMBER_RULE)
            following[group] = sequence + 1
            taken.add(number.upper())
            yield name, number


class _List:
    """Finds the cable of each row of the customer's list."""

    def __init__(self, plan: Plan, lock: Issued, designed: Collection[str], ids: Collection[str]) -> None:
        self._plan = plan
        self._lock = lock
        self._designed = designed
        self._ids = ids
        self._problems = Problems()

    def numbers(self, rows: Collection[ListedNumber]) -> dict[str, str]:
        by_cable: dict[str, ListedNumber] = {}
        by_number: dict[str, tuple[str, ListedNumber]] = {}
        for row in rows:
            with self._problems.collect():
                if not (name := self._cable(row)):
                    continue
                self._check(row, name)
                if (first := by_cable.setdefault(name, row)).number != row.number:
                    message = f"cable {name} is {row.number} here, but {first.number} at {first.where}"
                    raise refusal(row.where, message, "One number serves both its ends and all its legs.")
                other, first = by_number.setdefault(row.number.upper(), (name, row))
                if other != name:
                    message = f"{row.number} is given to two cables: {name}, and {other} at {first.where}"
                    raise refusal(row.where, message, "Give each a number of its own.")
        self._problems.raise_any()
        return {name: row.number for name, row in by_cable.items() if name in self._plan.cables}

    def _check(self, row: ListedNumber, name: str) -> None:
        if (owner := self._owners.get(row.number.upper(), name)) != name:
            message = f"{row.number} was issued for cable {owner}, so cable {name} cannot have it"
            hint = "A number is never used again, even if its cable is replaced. Give this one a new number."
            raise refusal(row.where, message, hint)
        if (mistaken := typed_id(row.number)) != name and mistaken in self._ids:
            message = f"{row.number} could be taken for the id of another cable, {mistaken}"
            raise refusal(row.where, message, "Give it another number.")

    def _cable(self, row: ListedNumber) -> str:
        """The id. Empty for a row that a change has outdated, or that waits for a later phase."""
        by_port = self._at_port.get((row.device.lower(), row.port.lower()), "")
        if not row.cable:
            if by_port or row.number.upper() in self._owners or self._is_later(row):
                return by_port
            raise refusal(row.where, *self._no_port(row))
        name = typed_id(without_leg(row.cable))
        if name not in self._ids:
            typo = did_you_mean(row.cable, self._plan.cables) if len(self._problems) < _HINTED else ""
            hint = typo or "The ids are in cabling/cables.csv."
            raise refusal(row.where, f"this plan has no cable {quoted(row.cable)}", hint)
        if name in self._plan.cables and by_port not in ("", name) and row.number.upper() not in self._owners:
            message = f"the cable at {row.device}:{row.port} is {by_port}, not {name}"
            raise refusal(row.where, message, "Correct the row, or leave out its `cable` or its `port`.")
        if name not in self._designed and row.number.upper() not in self._owners:
            raise refusal(
                row.where, f"cable {name} is retired", "Remove the row, or name the cable in its place."
            )
        return name if name in self._designed else ""

    def _is_later(self, row: ListedNumber) -> bool:
        device = row.device.lower()
        return device in self._later_devices or (device, row.port.lower()) in self._later_ports

    def _no_port(self, row: ListedNumber) -> tuple[str, str]:
        hinted = len(self._problems) < _HINTED
        if row.device.lower() not in self._devices:
            hint = suggest(row.device, self._plan.devices) if hinted else ""
            return f"this plan has no device {quoted(row.device)}", hint
        ports = [port for device, port in self._at_port if device == row.device.lower()] if hinted else []
        hint = f"Its cabled ports are {listed(ports, 16)}." if ports else ""
        return f"no cable ends at port {quoted(row.port)} of {row.device}", hint

    @cached_property
    def _owners(self) -> Mapping[str, str]:
        return {number.upper(): name for number, name in self._lock.numbers.items()}

    @cached_property
    def _devices(self) -> set[str]:
        return {name.lower() for name in self._plan.devices}

    @cached_property
    def _later_devices(self) -> set[str]:
        """Those that are not built, and panels, to which a later phase may add cables."""
        names = list(self._plan.spots)
        if self._plan.later:
            names += self._plan.panels
        return {name.lower() for name in names}

    @cached_property
    def _later_ports(self) -> set[tuple[str, str]]:
        return {(end.device.lower(), end.label.lower()) for pair in self._plan.later.items() for end in pair}

    @cached_property
    def _at_port(self) -> Mapping[tuple[str, str], str]:
        """By device and port as the schedule spells it, or by a host's HCA name."""
        found = {}
        for link in self._plan.links:
            if link.a.hca and link.cables:
                found[link.a.device.lower(), link.a.hca.lower()] = without_leg(link.cables[0])
        for cable in self._plan.cables.values():
            for end in (end for _, *ends in cable.legs for end in ends):
                found.update(
                    {(end.device.lower(), port.lower()): cable.id for port in (*end.ports, end.port)}
                )
        return found
