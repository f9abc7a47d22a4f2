"""What crews report from the floor."""

from dataclasses import dataclass
from typing import Literal, get_args

State = Literal["planned", "pulled", "plugged", "tested", "failed"]
STATES: tuple[State, ...] = get_args(State)


@dataclass(frozen=True, slots=True, kw_only=True)
class Mark:
    """What the field record says of one cable."""

    state: State = "planned"
    #: The part in place, where it is not the planned one.
    fitted: str = ""
    serial: str = ""
    by: str = ""
    #: ISO 8601, with or without a time.
    date: str = ""
    loss_db: float | None = None
    note: str = ""


UNMARKED = Mark()
