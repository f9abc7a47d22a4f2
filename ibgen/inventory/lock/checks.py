"""Faults between a lock's records, as a merge leaves them when git sees no conflict."""

from collections.abc import Hashable, Iterator, Mapping
from typing import Any

from ibgen.model.addresses import interface_of
from ibgen.model.issued import Issued
from ibgen.model.names import typed_id
from ibgen.model.wiring import PortName

#: Each record's line, by the field of `Issued` and the record's key there.
_Lines = Mapping[str, Mapping[Any, int]]
_Fault = tuple[int, str]
_Claim = tuple[tuple[Any, ...], Hashable, int]


def find_faults(issued: Issued, lines: _Lines) -> Iterator[_Fault]:
    yield from _twice(_claims(issued, lines))
    yield from _twice(_number_claims(issued, lines))
    yield from _missing(issued, lines)


def _twice(claims: Iterator[_Claim]) -> Iterator[_Fault]:
    owners: dict[Any, tuple[Hashable, int]] = {}
    clashes = set()
    for thing, owner, line in claims:
        first_owner, first_line = owners.setdefault(thing, (owner, line))
        if first_owner != owner and (first_line, line) not in clashes:
            clashes.add((first_line, line))
            early, late = sorted((first_line, line))
            wording, *words = thing
            yield late, f"{wording.format(*words)} is used twice: here and on line {early}"


def _claims(issued: Issued, lines: _Lines) -> Iterator[_Claim]:
    """Each thing that can have one owner, as a wording and its values, with that owner and its line."""
    for name, device in issued.devices.items():
        line = lines["devices"][name]
        yield ("the name {}", name.lower()), name, line
        for u in range(device.u, device.u + device.units):
            yield ("unit {} of rack {}", u, device.rack), device.chassis, line
        if device.slot:
            yield ("slot {} of {}", device.slot, device.chassis), name, line
        if device.address:
            yield ("the address {} of {}", device.address, device.fabric), device.chassis, line
    for key, text in issued.settings.items():
        if interface_of(key[1]):
            yield ("the address {}", text.partition("/")[0]), key, lines["settings"][key]
    for key, seat in issued.seats.items():
        if seat.position and seat.leaves:
            thing = ("seat {} on leaf {} of {}", seat.position, seat.leaves[0], key[0])
            yield thing, key, lines["seats"][key]
    for a, link in issued.links.items():
        line = lines["links"][a]
        yield ("port {}:{}", *a), (a, "a"), line
        yield ("port {}:{}", *link.b), (a, "b"), line
    for name, cable in issued.cables.items():
        line = lines["cables"][name]
        if name in issued.retired:
            yield ("the id {}", name), "cable", line
            yield ("the id {}", name), "retired", lines["retired"][name]
        if cable.kind == "direct":
            continue
        for _, *ends in cable.legs:
            for device_name, port in ends:
                owner = issued.devices.get(device_name)
                if owner and owner.role == "panel":
                    yield ("panel position {}:{}", device_name, port), name, line


def _number_claims(issued: Issued, lines: _Lines) -> Iterator[_Claim]:
    """A number is one cable's, and cannot be read as the id of another."""
    claims = [
        (number, name, lines["retired_numbers"][number]) for number, name in issued.retired_numbers.items()
    ]
    claims += [(c.number, name, lines["markings"][name]) for name, c in issued.cables.items() if c.number]
    for number, name, line in claims:
        yield ("the number {}", number.upper()), name, line
        if (mistaken := typed_id(number)) != name and mistaken in issued.cables:
            thing = ("{}, as an id and as a number,", mistaken)
            yield thing, mistaken, lines["cables"][mistaken]
            yield thing, name, line


def _missing(issued: Issued, lines: _Lines) -> Iterator[_Fault]:
    unused = set(issued.cables)
    for a, link in issued.links.items():
        line = lines["links"][a]
        for device in (a[0], link.b.device, *(position.panel for position in link.positions)):
            if device not in issued.devices:
                yield line, f"this link needs {device}, which has no `device` record"
        names = link.cable_ids
        unused.difference_update(names)
        if absent := [name for name in names if name not in issued.cables]:
            yield line, f"this link needs cable {absent[0]}, which has no `cable` record"
        elif names:
            for name, port in ((names[0], a), (names[-1], link.b)):
                if not _ends_at(issued, name, port):
                    other = lines["cables"][name]
                    yield line, f"cable {name} of line {other} does not end at {':'.join(port)}"
    for name, cable in issued.cables.items():
        if name in unused:
            yield lines["cables"][name], f"no link uses cable {name}"
        for device in {end[0] for _, *ends in cable.legs for end in ends}.difference(issued.devices):
            yield lines["cables"][name], f"this cable needs {device}, which has no `device` record"


def _ends_at(issued: Issued, cable: str, port: PortName) -> bool:
    ends = (end for _, a, b in issued.cables[cable].legs for end in (a, b))
    return any(port == end or port in end.ports for end in ends)
