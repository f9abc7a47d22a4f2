"""Switches that are absent as a whole. All their peers lose alike, so only the gap that they leave shows."""

import re
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple, TypeVar

from ibgen.asbuilt.audit.pods import Pod
from ibgen.asbuilt.findings import Finding, Place
from ibgen.asbuilt.layout import SeenBox, SeenLayout
from ibgen.asbuilt.tiers import usual
from ibgen.model.grouping import grouped
from ibgen.model.words import counted, listed

T = TypeVar("T")

#: Sites keep this many of a switch's last ports free for managers.
_KEPT_FREE = 2
ABSENT_FIX = "If one belongs there, check its power, then its cables."


class _Free(NamedTuple):
    """A switch's unused ports around the run of ports that lead to one tier."""

    before: tuple[int, ...]
    inside: tuple[int, ...]
    after: tuple[int, ...]
    #: How many ports the run uses, and how many the switch has.
    used: int
    ports: int
    #: From one whole port's number to the next.
    step: int
    #: Nothing else is plugged in before the run, and after it.
    is_first: bool
    is_last: bool


def absent_uppers(layout: SeenLayout, pods: Sequence[Pod], notes: list[str]) -> list[Finding]:
    doubts: list[str] = []
    found = [each for pod in pods for each in _absent_upper(layout, pod, len(pods) == 1, doubts)]
    notes += _unless_everywhere(doubts, pods)
    return _unless_everywhere(found, pods)


def absent_leaves(layout: SeenLayout, pods: Sequence[Pod]) -> list[Finding]:
    return _unless_everywhere([each for pod in pods for each in _absent_leaf(layout, pod)], pods)


def dark_between(layout: SeenLayout, one: SeenBox, other: SeenBox) -> Iterator[Finding]:
    """Two switches alone have no peers, but a dead cable leaves a gap in the ports of both."""
    near, far = _free_ports(layout, one, {other}), _free_ports(layout, other, {one})
    if near and far and 0 < 4 * len(near.inside) <= near.used and len(near.inside) == len(far.inside):
        cause = (
            f"Among the links between {one} and {other}, "
            f"port {listed(near.inside)} of the one and port {listed(far.inside)} of the other are dark."
        )
        places = (Place(one.device, str(near.inside[0])), Place(other.device, str(far.inside[0])))
        yield Finding("uneven-uplinks", cause, "Look for unplugged or dead cables there.", places)


def _unless_everywhere(gaps: list[T], pods: Sequence[Pod]) -> list[T]:
    """A gap that most of several pods have is room to grow."""
    return [] if len(gaps) > 1 and 2 * len(gaps) > len(pods) else gaps


def _absent_upper(layout: SeenLayout, pod: Pod, is_only: bool, notes: list[str]) -> Iterator[Finding]:
    """The same ports are dark on all lower switches, as many as each has to one upper switch."""
    # Leaves of several designs use other ports, so the most common design speaks for the pod.
    designs = grouped((usual(uppers.values()), lower) for lower, uppers in pod.lowers.items())
    share, lowers = max(designs.items(), key=lambda item: (len(item[1]), item[0]))
    free = _common_gap(layout, lowers, set(pod.uppers))
    if not free:
        return
    role = layout.role(pod.uppers[0])
    name = _skipped_name(pod.uppers, is_only)
    would_be_half = 2 * (free.used + share) == free.ports
    is_lone = len(pod.uppers) == 1 and is_only and share > 1
    dark: Sequence[int] = ()
    if len(free.inside) == share or (name and free.inside and len(free.inside) % share == 0):
        dark = free.inside
    elif free.inside:
        return
    elif (name or (is_lone and would_be_half)) and len(free.before) >= share:
        dark = free.before[-share:]
    elif free.is_last and len(free.after) == share and (would_be_half or is_lone or share > _KEPT_FREE):
        dark = free.after
    if dark:
        yield _absent(role, name, dark, lowers)
    elif (would_be_half or is_lone) and len(free.before) >= share:
        notes.append(_doubt(role, free.before[-share:], lowers))
    elif free.is_last and len(free.after) == share:
        notes.append(_doubt(role, free.after, lowers))


def _absent_leaf(layout: SeenLayout, pod: Pod) -> Iterator[Finding]:
    shares = {usual(uppers.values()) for uppers in pod.lowers.values()}
    free = _common_gap(layout, pod.uppers, pod.lowers.keys())
    if free and len(pod.lowers) > 1:
        if len(free.inside) in shares and free.inside[-1] - free.inside[0] < free.step * len(free.inside):
            yield _absent("leaf", "", free.inside, pod.uppers)
        elif not free.inside and free.is_first and len(free.before) in shares:
            yield _absent("leaf", "", free.before, pod.uppers)


def _absent(role: str, name: str, ports: Sequence[int], boxes: Sequence[SeenBox]) -> Finding:
    cause = f"A {role} seems to be absent: {_dark(ports, boxes)}, beside those of the other {role} links."
    if name:
        cause += f" The names skip {name}."
    return Finding(
        "missing-device", cause, ABSENT_FIX, tuple(Place(box.device, str(ports[0])) for box in boxes)
    )


def _doubt(role: str, ports: Sequence[int], boxes: Sequence[SeenBox]) -> str:
    return f"There is room for one more {role}: {_dark(ports, boxes)}. If it was built, it is down."


def _dark(ports: Sequence[int], boxes: Sequence[SeenBox]) -> str:
    numbers = f"ports {listed(ports)} are" if len(ports) > 1 else f"port {ports[0]} is"
    if len(ports) > 2 and ports[-1] - ports[0] < len(ports):
        numbers = f"ports {ports[0]} to {ports[-1]} are"
    return f"{numbers} dark on {counted(len(boxes), 'switch')} ({listed(boxes, 3)})"


def _common_gap(layout: SeenLayout, boxes: Sequence[SeenBox], peers: Collection[SeenBox]) -> _Free | None:
    """The free ports that most of these switches agree on. One switch alone shows no pattern."""
    found = [free for box in boxes if (free := _free_ports(layout, box, peers))]
    if len(found) < 2:
        return None
    (inside, after), count = Counter((free.inside, free.after) for free in found).most_common(1)[0]
    if 4 * count < 3 * len(boxes):
        return None
    alike = (free for free in found if (free.inside, free.after) == (inside, after))
    return min(alike, key=lambda free: len(free.before))


def _free_ports(layout: SeenLayout, box: SeenBox, peers: Collection[SeenBox]) -> _Free | None:
    if box.unit is None:
        return None
    linked = layout.survey.peers[box.unit]
    run = sorted(port for port, end in linked.items() if SeenBox.of(end.unit) in peers)
    if not run:
        return None
    # An odd count includes the aggregation node's port. In split mode, whole ports have the odd numbers.
    last = box.unit.ports - box.unit.ports % 2
    step = 2 if last >= 80 and len(box.unit.planes) < 2 and all(port % 2 for port in run) else 1
    start = max((port for port in linked if port < run[0]), default=0)
    end = min((port for port in linked if run[-1] < port <= last), default=last + 1)
    return _Free(
        before=tuple(range(run[0] - step, start, -step))[::-1],
        inside=tuple(port for port in range(run[0], run[-1], step) if port not in linked),
        after=tuple(range(run[-1] + step, end, step)),
        used=len(run),
        ports=last // step,
        step=step,
        is_first=start == 0,
        is_last=end > last,
    )


def _skipped_name(boxes: Sequence[SeenBox], from_one: bool) -> str:
    """The one name that the numbers of these switches leave out, if they are otherwise named alike."""
    parts = [re.fullmatch(r"(.*?)([0-9]{1,4})", box.device) for box in boxes if box.unit and box.unit.name]
    matches = [match for match in parts if match]
    if len(matches) < len(boxes) or len({match[1] for match in matches}) > 1:
        return ""
    numbers = {int(match[2]) for match in matches}
    first = 1 if from_one and min(numbers) == 2 else min(numbers)
    skipped = set(range(first, max(numbers))) - numbers
    if len(skipped) != 1 or (len(numbers) == 2 and min(skipped) > 1 and not from_one):
        return ""
    return f"{matches[0][1]}{skipped.pop():0{min(len(match[2]) for match in matches)}}"
