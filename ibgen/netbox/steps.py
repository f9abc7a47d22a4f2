"""The edits that bring NetBox up to a plan, in an order that NetBox accepts."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from ibgen.model.grouping import grouped
from ibgen.netbox.records import Record
from ibgen.outputs.exports.netbox.wiring import Fields

#: `unrack` takes a device out of its units, where another is to move in before it has moved itself.
ImportAction = Literal["delete", "add", "unrack", "change"]

_ORDER: tuple[tuple[ImportAction, str], ...] = (
    ("delete", "cables"),
    ("delete", "interfaces"),
    ("delete", "rear-ports"),
    ("delete", "devices"),
    ("add", "sites"),
    ("add", "locations"),
    ("add", "manufacturers"),
    ("add", "device-roles"),
    ("add", "racks"),
    ("add", "device-types"),
    ("unrack", "devices"),
    ("change", "devices"),
    ("add", "devices"),
    ("change", "interfaces"),
    ("add", "interfaces"),
    ("change", "rear-ports"),
    ("add", "rear-ports"),
    ("change", "front-ports"),
    ("add", "front-ports"),
    ("add", "cable-bundles"),
    ("change", "cables"),
    ("add", "cables"),
)


class Edit(NamedTuple):
    action: ImportAction
    kind: str
    fields: Fields
    #: For a person: what it is, and what happens to it. Empty where the row says enough.
    about: str = ""


class ImportStep(NamedTuple):
    """One import or one request. Its edits have the same columns."""

    path: str
    action: ImportAction
    kind: str
    edits: list[Edit]


@dataclass
class Edits:
    made: list[Edit] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)

    def add(self, kind: str, fields: Fields) -> None:
        self.made.append(Edit("add", kind, fields))

    def change(
        self, record: Record, fields: Fields, about: str = "", action: ImportAction = "change"
    ) -> None:
        self.made.append(Edit(action, record.kind, {"id": int(record["id"]), **fields}, about))

    def delete(self, record: Record, about: str) -> None:
        self.change(record, {}, about, "delete")

    def steps(self) -> Iterator[ImportStep]:
        ordered = sorted(self.made, key=lambda edit: _ORDER.index((edit.action, edit.kind)))
        alike = grouped(((edit.action, edit.kind, tuple(edit.fields)), edit) for edit in ordered)
        for number, ((action, kind, _), edits) in enumerate(alike.items(), 1):
            suffix = "json" if action == "delete" else "csv"
            yield ImportStep(f"{number:02}-{action}-{kind}.{suffix}", action, kind, edits)
