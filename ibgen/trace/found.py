"""What a search finds."""

from dataclasses import dataclass

from ibgen.outputs.cabling.occupancy import Cabled


@dataclass(frozen=True, slots=True)
class Found:
    subject: str
    starts: tuple[Cabled, ...] = ()
    remarks: tuple[str, ...] = ()
