"""Find the one part that several unhealthy links have in common."""

from collections import Counter
from collections.abc import Collection, Iterator
from typing import Literal, NamedTuple

from ibgen.asbuilt.health.wiring import Connection, Connections
from ibgen.model.grouping import grouped
from ibgen.model.names import without_leg

CauseKind = Literal["cable", "module", "trunk", "panel", "host", "switch"]

#: How many bad links it takes to blame each kind of part. Of two that fit equally well, the earlier wins.
_FEWEST: dict[CauseKind, int] = {"cable": 2, "module": 2, "trunk": 2, "panel": 3, "host": 3, "switch": 4}


class Suspect(NamedTuple):
    kind: CauseKind
    #: A cable's id, or a device's name.
    name: str
    cage: str = ""


class Cause(NamedTuple):
    links: list[Connection]
    #: What the links share: nothing for one link, and two where both ends of a path fit equally well.
    parts: tuple[Suspect, ...] = ()
    #: How many links pass through the first part.
    carried: int = 1


def causes_of(bad: Collection[Connection], wiring: Connections) -> list[Cause]:
    """Every bad link is in one cause. The part that explains the most links takes them first."""
    sharing = grouped((part, link) for link in bad for part in _parts(link, wiring))
    sharing = {part: links for part, links in sharing.items() if len(links) >= _FEWEST[part.kind]}
    carried = _carried(sharing, wiring)
    kinds = list(_FEWEST)
    alike = grouped(((part.kind, carried[part], *links), part) for part, links in sharing.items())
    left = dict.fromkeys(bad)
    causes = []

    def rank(parts: list[Suspect]) -> tuple[int, ...]:
        return -len(sharing[parts[0]]), carried[parts[0]], kinds.index(parts[0].kind)

    for parts in sorted(alike.values(), key=rank):
        links = [link for link in sharing[parts[0]] if link in left]
        if _is_to_blame(parts[0].kind, len(links), carried[parts[0]]):
            causes.append(Cause(links, tuple(parts), carried[parts[0]]))
            for link in links:
                del left[link]
    return causes + [Cause([link]) for link in left]


def _is_to_blame(kind: CauseKind, bad: int, carried: int) -> bool:
    """Half is enough of many links, as with a leaf's uplinks. Two of four may be chance."""
    return bad >= _FEWEST[kind] and (2 * bad > carried or (2 * bad == carried and bad > 2))


def _carried(parts: Collection[Suspect], wiring: Connections) -> Counter[Suspect]:
    """How many links pass through each of these parts."""
    counts: Counter[Suspect] = Counter()
    devices = {part.name for part in parts if part.kind in ("module", "host", "switch")}
    near = {link for device in devices for link in wiring.of_device.get(device, ())}
    counts.update(part for link in near for part in _at_ends(link, wiring))
    if any(part.kind in ("cable", "trunk", "panel") for part in parts):
        counts.update(part for link in wiring.connections for part in _on_the_way(link, wiring))
    return counts


def _parts(link: Connection, wiring: Connections) -> list[Suspect]:
    return [*_on_the_way(link, wiring), *_at_ends(link, wiring)]


def _at_ends(link: Connection, wiring: Connections) -> list[Suspect]:
    parts = []
    for end in link.ends:
        parts.append(Suspect("switch" if end.device in wiring.switches else "host", end.device))
        if cage := wiring.cage(end):
            parts.append(Suspect("module", end.device, cage))
    return list(dict.fromkeys(parts))


def _on_the_way(link: Connection, wiring: Connections) -> Iterator[Suspect]:
    if link.planned and wiring.plan:
        for cable in dict.fromkeys(map(without_leg, link.planned.cables)):
            yield Suspect("trunk" if wiring.plan.cables[cable].kind == "trunk" else "cable", cable)
        for panel in dict.fromkeys(position.panel for position in link.planned.positions):
            yield Suspect("panel", panel)
