"""Compare a plan with NetBox's own exports, and write only what is to be added, changed and deleted."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from ibgen.model.plan import Plan
from ibgen.model.words import listed, printable
from ibgen.netbox.cabling import Cabling
from ibgen.netbox.fates import NetBoxFates
from ibgen.netbox.matching import find_site, match_devices, match_racks
from ibgen.netbox.ports import match_ports
from ibgen.netbox.racking import RackUpdate
from ibgen.netbox.records import read_records
from ibgen.netbox.site import made_by_ibgen
from ibgen.netbox.steps import Edits, ImportStep
from ibgen.outputs.exports.netbox import table_text
from ibgen.outputs.exports.netbox.objects import Objects
from ibgen.rendering.files import json_text
from ibgen.rendering.templates import render_template


@dataclass(frozen=True)
class Update:
    plan: Plan
    site: str
    steps: Sequence[ImportStep]
    notes: Sequence[str]

    def counts(self) -> dict[str, dict[str, int]]:
        """How many objects are added, changed and deleted, by kind."""
        counts: dict[str, Counter[str]] = {"add": Counter(), "change": Counter(), "delete": Counter()}
        for step in self.steps:
            if step.action in counts:
                counts[step.action][step.kind] += len(step.edits)
        return {action: dict(kinds) for action, kinds in counts.items()}

    def files(self) -> dict[str, bytes]:
        texts = {"README.md": self._readme()}
        for step in self.steps:
            rows = [edit.fields for edit in step.edits]
            texts[step.path] = json_text(rows) if step.action == "delete" else table_text(rows)
        return {path: text.encode() for path, text in texts.items()}

    def _readme(self) -> str:
        return render_template(
            "netbox/README.md.j2",
            self.plan.templates,
            name=self.plan.name,
            draft=self.plan.draft,
            site=printable(self.site),
            steps=self.steps,
            notes=self.notes,
            told={step.path: [printable(e.about) for e in step.edits if e.about] for step in self.steps},
        )


def netbox_update(plan: Plan, exports: Sequence[Path]) -> Update:
    site = find_site(plan, read_records(exports))
    racks, devices = match_racks(plan, site), match_devices(plan, site)
    site.check_whole(list(devices.values()), list(racks.values()))
    objects = Objects(plan, [name for name, device in devices.items() if not made_by_ibgen(device)])
    ports = match_ports(plan, objects.wiring, site, devices)
    fates = NetBoxFates(plan, objects, site, devices, ports)
    racking = RackUpdate(plan, objects, site, racks, devices)
    edits = Edits()
    racking.edit(edits, fates.deleted_devices)
    if racking.waiting:
        edits.notes.append(
            f"The ports and cables of {listed(racking.waiting, 4)} wait until NetBox has the devices."
            " Import the files, export again, and run this once more."
        )
    Cabling(objects, site, devices, ports, fates).edit(edits, racking.names, set(racking.waiting))
    return Update(plan, site.name, list(edits.steps()), [printable(note) for note in edits.notes])
