"""A row of a work order, and the order in which rows are done."""

from dataclasses import dataclass
from typing import Literal, NamedTuple, get_args

from ibgen.change.sides import Snapshot
from ibgen.model.wiring import PortName
from ibgen.model.words import natural

#: In the order that a step does them.
Verb = Literal[
    "rename",
    "unplug",
    "remove",
    "remove module",
    "withdraw",
    "unmount",
    "mount",
    "insert",
    "configure",
    "record",
    "lay",
    "fit module",
    "load",
    "plug",
    "install",
    "relabel",
    "check",
]
_RANKS = {verb: rank for rank, verb in enumerate(get_args(Verb))}


class WorkPlace(NamedTuple):
    device: str = ""
    #: A port, several ports or a cage. Empty for the whole device.
    port: str = ""
    #: Empty for work that is tied to no rack.
    rack: str = ""
    u: int = 0

    @property
    def cells(self) -> tuple[str, str, str, int | str]:
        return self.device, self.port, self.rack, self.u if self.rack and self.device else ""

    def __str__(self) -> str:
        if not self.device:
            return self.rack
        name = f"{self.device}:{self.port}" if self.port else self.device
        return f"{name} ({self.rack} U{self.u})" if self.rack else name


@dataclass(frozen=True, slots=True, kw_only=True)
class Action:
    step: int
    verb: Verb
    at: WorkPlace
    far: WorkPlace | None = None
    cable: str = ""
    #: The customer's number for the cable: the issued one where it comes out, and else the plan's.
    number: str = ""
    leg: int = 0
    part: str = ""
    note: str = ""
    #: The fabric of a `load` or a `check`.
    fabric: str = ""
    #: 1 where it takes a part from stock, and -1 where it frees one.
    uses: int = 0
    #: Nothing is in its way while preparing, so it is done then if its part is at hand.
    early: bool = False
    #: It follows the cabling of its step.
    closing: bool = False


def place_of(side: Snapshot, device: str, port: str = "") -> WorkPlace:
    issued = side.devices[device]
    return WorkPlace(device, port, issued.rack, issued.u)


def port_place(side: Snapshot, port: PortName) -> WorkPlace:
    return place_of(side, port.device, port.label)


def walking_order(action: Action) -> tuple[object, ...]:
    """By step and verb, and then rack by rack. Managers stay in the order of their priority."""
    at = WorkPlace() if action.verb == "load" else action.at
    verb = _RANKS[action.verb]
    return action.step, action.closing, verb, natural(at.rack), at.u, at.device, natural(at.port)
