"""Changes and faults to show on the page."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

#: Worst first.
_SEVERITIES = ("error", "warning", "info")


@dataclass(frozen=True, slots=True)
class Highlight:
    """One change or fault. Devices and cables that the plan lacks are shown as plain text."""

    #: A short word: `added`, `swapped`.
    kind: str
    #: `error`, `warning` or `info`. Anything else counts as `info`.
    severity: str
    message: str
    #: Each a name, or `name:port`.
    devices: Sequence[str] = ()
    #: Each an id, or `id/leg`.
    cables: Sequence[str] = ()
    #: Racks to visit besides those of the devices and cables, such as the one that a device leaves.
    racks: Sequence[str] = ()


def level(mark: Highlight) -> str:
    return mark.severity if mark.severity in _SEVERITIES else "info"


def tally(marks: Sequence[Highlight]) -> list[tuple[str, str, int]]:
    """Each kind with its worst severity and its count, in order of first appearance."""
    worst: dict[str, str] = {}
    for mark in marks:
        worst[mark.kind] = min(worst.get(mark.kind, "info"), level(mark), key=_SEVERITIES.index)
    return [(kind, worst[kind], count) for kind, count in Counter(mark.kind for mark in marks).items()]
