"""Source positions and warnings."""

from collections.abc import Mapping
from dataclasses import dataclass

#: Every warning an inventory can waive. A code never changes its meaning.
WARNING_CODES: Mapping[str, str] = {
    "airflow": "A switch faces so that it draws air from the hot aisle.",
    "assumed-row": "The site's rows lack room for devices that name no rack, so racks were added.",
    "disjoint-rails": "Some nodes or rails of one fabric cannot reach each other.",
    "empty-leaves": "`leaf.count` asks for leaves that no node uses.",
    "field-change": "The change handles a cable that is reported failed, or is not the planned part.",
    "field-record": "The field record holds something that the plan cannot accept.",
    "fragile-routing": "The loss of one switch leaves hosts that are still cabled together without a route.",
    "hostless-leaves": "Some leaves have uplinks but no node.",
    "ib-number": "A pin's bare number is read as the IB number of a split port, and is also a cage's label.",
    "kept-numbers": "Issued cables keep numbers that `labels.number` does not give.",
    "lone-spine": "One switch above the leaves carries all traffic between them.",
    "loopback": "A written link has both ends on one switch.",
    "lost-change": "The kept changes do not end with the issue that the lock has.",
    "managers-on-one-leaf": "Every subnet manager of a fabric hangs on the same leaf.",
    "many-spines": "`leaf.up` forces over twice the spines that the ports need.",
    "near-name": "A row of `site.positions` nearly names a device that has no row.",
    "near-reach": "An optical link uses nearly all of its reach or loss budget.",
    "no-guid-sheet": "The file that `guids` names does not exist yet.",
    "no-manager": "A fabric has neither a host nor a managed switch to run its subnet manager.",
    "out-of-service": "A link is on a dead port or panel position, and has no spare to move to.",
    "oversubscribed": "The leaves are oversubscribed although `oversubscription` does not say so.",
    "rack-height": "A rack holds more than its height.",
    "rack-name": "A host is named after a rack that it does not stand in.",
    "rack-power": "A rack's devices can draw more than its power.",
    "ratio-not-kept": "The issued leaves exceed the written `oversubscription`.",
    "shared-node": "A host is in the `nodes` of several partitions, and none has index 0.",
    "slow-link": "An adapter runs below its own speed because the switch is slower.",
    "small-pods": "`spine.ports.up` makes the pods smaller, and blocks nothing.",
    "splitter-racks": "The legs of a splitter end in different racks.",
    "stray-parts": "A few links of a tier take another medium than the rest, and need not.",
    "three-tiers": "The fabric needs cores, and the inventory does not mention them.",
    "tray-fill": "A tray, duct or rack entry is over half full.",
    "tray-load": "A tray or duct carries more than its load.",
    "uncabled": "A host, or a compute port of a host in an `explicit` fabric, has no link.",
    "uneven-uplinks": "A leaf has more links to some spines than to others.",
    "unfit-substitute": "An issued plan orders a substitute that cannot do its part's work.",
    "unit-cuts-rack": "A unit ends inside a rack that is one NVLink domain.",
    "unknown-height": "An export does not give the height of some equipment.",
    "unknown-part": "A price or other terms are given for a part that the catalog lacks.",
    "unlisted": "Some hosts of a group have a place in `site.positions`, and others have none.",
    "unneeded-core": "`core` is given, but two tiers are enough.",
    "unnumbered": "Some cables are not in `labels.number_list`.",
    "unread-list": "A tab or column of `site.positions` that may matter is not read.",
    "unused-key": "A key has no effect on this fabric.",
    "unused-module": "A module that `modules` names is in no link.",
    "unused-run": "No cable uses a run of `site.runs`.",
    "unused-template": "A template of your own is not used: it is a link, or seems misnamed.",
    "upstream-opensm": "Stock OpenSM is to manage NDR or faster links, or a Dragonfly+ fabric.",
    "wrong-rail": "A written link joins a port to a leaf of another rail.",
}


@dataclass(frozen=True, slots=True, order=True)
class Where:
    """A place in a user's file. Line 0 stands for the whole file."""

    file: str
    line: int = 0

    def __str__(self) -> str:
        return f"{self.file}:{self.line or 1}"


@dataclass(frozen=True, slots=True)
class Notice:
    """A warning. `message` and `hint` hold no file path, since outputs print them."""

    code: str
    message: str
    hint: str = ""
    fabric: str = ""
    where: Where | None = None
    waived: bool = False
    #: Why the inventory waives it, where it says.
    reason: str = ""
