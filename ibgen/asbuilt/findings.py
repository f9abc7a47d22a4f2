"""A finding: one cause, where it is, and what to do."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from ibgen.model.plan import Plan
from ibgen.model.wiring import Link
from ibgen.model.words import listed, natural

#: Every kind with its usual severity, in the order to work through them: a fix higher up may clear others.
_KINDS = {
    "missing-device": "error",
    "split-mode": "error",
    "swapped": "error",
    "wrong-rail": "error",
    "miswired": "error",
    "missing": "error",
    "inactive": "error",
    "loopback": "error",
    "link-layer": "error",
    "degraded": "error",
    "affinity": "error",
    "unhealthy": "error",
    "same-tier": "warning",
    "host-on-spine": "warning",
    "uneven-uplinks": "warning",
    "disjoint-rails": "warning",
    "unplanned": "warning",
    "wrong-part": "warning",
    "replaced": "warning",
    "renamed": "warning",
    "unidentified": "warning",
}
LOST_CARD_FIX = "Check with `lspci` that the card is seated, and with `dmesg` that its driver loaded."
INACTIVE_FIX = (
    "Leave the cable. Check that a subnet manager runs and what its log says of this port, "
    "then the mode and firmware of the card."
)


class Place(NamedTuple):
    """Where to stand. Rack and unit are empty and 0 without a plan."""

    device: str
    port: str = ""
    rack: str = ""
    u: int = 0
    #: Of a host in a shared enclosure, from 1.
    slot: int = 0

    @property
    def spot(self) -> str:
        """` (rack B01, U3, slot 2)`, or nothing."""
        slot = f", slot {self.slot}" if self.slot else ""
        return f" (rack {self.rack}, U{self.u}{slot})" if self.rack else ""

    def __str__(self) -> str:
        text = f"{self.device} port {self.port}" if self.port else self.device
        return text + self.spot


@dataclass(frozen=True, slots=True)
class Finding:
    kind: str
    cause: str
    fix: str
    #: Where to go first comes first.
    places: tuple[Place, ...]
    #: The ids of the planned cables, a leg as `id/leg`.
    cables: tuple[str, ...] = ()
    #: Further devices that it affects.
    affected: tuple[str, ...] = ()
    #: The fabric that it lies in, where there is a plan.
    fabric: str = ""

    @property
    def severity(self) -> str:
        return _KINDS[self.kind]

    @property
    def devices(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys([*(place.device for place in self.places), *self.affected]))

    @property
    def message(self) -> str:
        return f"{self.cause} {self.fix}"


def inactive_cause(routes: Sequence[str], state: str) -> str:
    """Each route reads `from A to B`."""
    if len(routes) == 1:
        return f"The link {routes[0]} has light, but its state is {state}, so it carries no traffic."
    return (
        f"{len(routes)} links have light, but their state is {state}, so they carry no traffic: "
        f"{listed(routes, 2)}."
    )


def assumed_places_note(plan: Plan, findings: Iterable[Finding]) -> Iterator[str]:
    if any(plan.racks[place.rack].assumed for finding in findings for place in finding.places if place.rack):
        yield "Where the inventory names no rack or unit, findings give the ones that ibgen assumed."


def cables_of(links: Iterable[Link]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(cable for link in links for cable in link.cables))


def in_work_order(findings: Iterable[Finding]) -> tuple[Finding, ...]:
    """By kind, and within a kind along the racks and down each one."""
    rank = {kind: index for index, kind in enumerate(_KINDS)}

    def key(finding: Finding) -> tuple[object, ...]:
        device, port, rack, u, slot = finding.places[0]
        return rank[finding.kind], natural(rack), -u, slot, natural(device), natural(port), finding.cause

    return tuple(sorted(findings, key=key))
