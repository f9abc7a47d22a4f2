"""Where NetBox's cables lead from a port, also through the legs of a splitter and through panels."""

import re
from typing import NamedTuple

from ibgen.netbox.records import Record
from ibgen.netbox.site import CabledPorts, NetBoxSite

_POSITIONS = re.compile(r"[A-Za-z ]*([0-9]{1,4})(?: ?- ?[A-Za-z ]*([0-9]{1,4}))?")


class Path(NamedTuple):
    cables: tuple[CabledPorts, ...]
    #: The interfaces that it ends on. None stands for a place past which the exports cannot be followed.
    ends: tuple[Record | None, ...]


def path_from(site: NetBoxSite, port: Record) -> Path:
    """A panel's front port is taken to lead to the rear port of its number."""
    cables: list[CabledPorts] = []
    offset = 0
    while (cabled := site.cable_at.get(port)) and cabled not in cables:
        cables.append(cabled)
        near, far = (cabled.a, cabled.b) if port in cabled.a else (cabled.b, cabled.a)
        if len(near) == len(far):
            far = (far[near.index(port)],)
        if all(end is None or end.kind == "interfaces" for end in far):
            return Path(tuple(cables), far)
        behind = _behind(site, far[0], offset) if len(far) == 1 and far[0] else None
        if behind is None:
            return Path(tuple(cables), (None,))
        port, offset = behind
    return Path(tuple(cables), ())


def _behind(site: NetBoxSite, port: Record, offset: int) -> tuple[Record, int] | None:
    """The port on a panel's other face, and which of its positions the link takes, from 0."""
    own = _positions(port)
    if offset < len(own):
        for other in site.ports_of[site.device_of[port]]:
            if other.kind not in (port.kind, "interfaces") and own[offset] in _positions(other):
                return other, _positions(other).index(own[offset])
    return None


def _positions(port: Record) -> range:
    match = _POSITIONS.fullmatch(port["name"])
    return range(int(match[1]), int(match[2] or match[1]) + 1) if match else range(0)
