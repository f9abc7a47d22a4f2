"""What crews report from the floor."""

from dataclasses import dataclass, field
from typing import Literal, NamedTuple, get_args

from ibgen.model.notices import Where

State = Literal["planned", "pulled", "plugged", "tested", "failed"]
STATES: tuple[State, ...] = get_args(State)


class ReportedFault(NamedTuple):
    """A sentence, with the signature of the row that it is about."""

    text: str
    by: str
    date: str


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
    #: Each leg's number and state, where the legs of a splitter differ.
    legs: tuple[tuple[int, State], ...] = ()
    #: The device, the cage and the serial of each module at its ends.
    modules: tuple[tuple[str, str, str], ...] = ()
    #: The serials of cables that failed in this place.
    replaced: tuple[str, ...] = ()
    #: The planned cable failed before another part was fitted.
    planned_one_failed: bool = False
    #: It has moved since the last report of its state.
    restarted: bool = False
    #: Its last report before that was a failure.
    failed_before_move: bool = False
    #: What the plan cannot accept of this.
    reported_faults: tuple[ReportedFault, ...] = ()

    @property
    def faults(self) -> tuple[str, ...]:
        return tuple(fault.text for fault in self.reported_faults)

    def state_of(self, leg: int) -> State:
        return dict(self.legs).get(leg, self.state)

    def signature_of(self, leg: int) -> tuple[str, str]:
        """`by` and `date`. The mark of a splitter is signed for the legs that hold it back."""
        return (self.by, self.date) if self.state_of(leg) == self.state else ("", "")


UNMARKED = Mark()


class RemovedCable(NamedTuple):
    """The last that was reported of a cable that a change takes out, or took out."""

    planned: str
    mark: Mark
    #: A line of the record that is about it.
    where: Where


@dataclass(frozen=True, slots=True, kw_only=True)
class FieldRow:
    """One report on a cable, or on one leg of a splitter. Text that it does not give is empty."""

    cable: str
    leg: int = 0
    state: State | Literal[""] = ""
    part: str = ""
    serial: str = ""
    by: str = ""
    date: str = ""
    loss_db: float | None = None
    note: str = ""
    #: Those of the modules at its ends.
    a_serial: str = ""
    b_serial: str = ""
    #: What was planned when it was recorded: the part, both ends as `A01 U9 OSFP4P2`, and the issue's stamp.
    planned: str = ""
    a: str = ""
    b: str = ""
    issue: str = ""
    where: Where = field(default=Where(""), compare=False)


@dataclass(frozen=True, slots=True)
class FieldRecord:
    """The rows of `<stem>.field.csv`. Their order means nothing."""

    rows: tuple[FieldRow, ...] = ()
    #: Where git left a merge conflict. The rows of both sides count.
    conflict: Where | None = None
