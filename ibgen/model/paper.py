"""How the customer wants the paperwork."""

from dataclasses import dataclass
from typing import Literal

from ibgen.model.notices import Where


@dataclass(frozen=True, kw_only=True)
class Project:
    """The job that the papers belong to. A field is empty where the inventory gives none."""

    name: str = ""
    customer: str = ""
    purchase_order: str = ""


@dataclass(frozen=True, kw_only=True)
class SheetSettings:
    length_unit: Literal["m", "ft"] = "m"
    #: The cable schedule's columns, each with the line that names it. Empty for the usual ones.
    columns: tuple[tuple[str, Where], ...] = ()
