"""A verdict or an audit as text, JSON, a workbook or a page."""

from collections.abc import Sequence

from ibgen.asbuilt.audit import Audit
from ibgen.asbuilt.findings import Finding
from ibgen.asbuilt.health import Health
from ibgen.asbuilt.layout import role_of
from ibgen.asbuilt.survey import Survey
from ibgen.asbuilt.verify import Progress, Verdict
from ibgen.model.grouping import grouped
from ibgen.model.words import counted, figure, listed
from ibgen.rendering.files import json_text
from ibgen.rendering.templates import render_template
from ibgen.rendering.workbook import (
    CENTERED,
    COUNT,
    NUMBER,
    TICK_BOX,
    WRAPPED,
    Column,
    Sheet,
    SheetCell,
    workbook_bytes,
)


def verdict_text(verdict: Verdict, health: Health | None = None) -> str:
    return render_template(
        "asbuilt/verify.txt.j2",
        verdict.plan.templates,
        verdict=verdict,
        read=_read(verdict.survey),
        files=_files(verdict, health),
        notes=_notes(verdict),
        findings=verdict.findings,
        open_racks={rack: done for rack, done in verdict.by_rack.items() if done.good < done.planned},
    )


def audit_text(audit: Audit, health: Health | None = None) -> str:
    return render_template(
        "asbuilt/audit.txt.j2",
        None,
        audit=audit,
        read=_read(audit.survey),
        files=_files(audit, health),
        notes=_notes(audit),
        findings=audit.findings,
        tiers=[
            counted(size, role_of(tier)) if tier < 4 else f"{counted(size, 'switch')} in tier {tier}"
            for tier, size in enumerate(audit.tiers, 1)
        ],
    )


def verdict_json(verdict: Verdict, health: Health | None = None) -> str:
    return json_text(
        {
            "read": _read(verdict.survey),
            "files": [{"name": name, "form": form} for name, form in _files(verdict, health)],
            "notes": _notes(verdict),
            "complete": {
                **_progress(verdict.total),
                "fabrics": {name: _progress(done) for name, done in verdict.by_fabric.items()},
                "racks": {name: _progress(done) for name, done in verdict.by_rack.items()},
            },
            "checked": verdict.checked,
            **_health(health),
            "findings": _findings(verdict.findings),
        }
    )


def audit_json(audit: Audit, health: Health | None = None) -> str:
    return json_text(
        {
            "read": _read(audit.survey),
            "files": [{"name": name, "form": form} for name, form in _files(audit, health)],
            "notes": _notes(audit),
            "inferred": {"tiers": audit.tiers, "rails": audit.rails, "subnets": audit.subnets},
            "checked": audit.checked,
            **_health(health),
            "findings": _findings(audit.findings),
        }
    )


def verdict_workbook(verdict: Verdict, health: Health | None = None) -> bytes:
    plan, total = verdict.plan, verdict.total
    state = (
        f"{counted(len(verdict.findings), 'finding')}; "
        f"{total.good:,} of {counted(total.planned, 'link')} as planned."
    )
    remarks = _notes(verdict)
    heading = [state]
    if remarks:
        heading.append("The sheet Read has notes that bear on this list.")
    rows: list[list[SheetCell]] = []
    for number, finding in enumerate(verdict.findings, 1):
        device, port, rack, u, slot = finding.places[0]
        if slot:
            device += f" (slot {slot})"
        cables = (
            " ".join(finding.cables) if len(finding.cables) <= 6 else counted(len(finding.cables), "cable")
        )
        rows.append(
            [TICK_BOX, number, finding.kind, rack, u or "", device, port, cables, finding.cause, finding.fix]
        )
    punch_list = Sheet(
        "Punch list",
        [
            Column("Done", 7, CENTERED),
            Column("No.", 6, NUMBER),
            Column("Kind"),
            Column("Rack"),
            Column("U", 5, NUMBER),
            Column("Device"),
            Column("Port", 11, WRAPPED),
            Column("Cables", 11, WRAPPED),
            Column("What is wrong", 52, WRAPPED),
            Column("Fix", 52, WRAPPED),
        ],
        rows,
        title=f"{plan.name}: punch list",
        notes=heading,
        footer=plan.name,
    )
    progress = Sheet(
        "Racks",
        [
            Column("Rack", 14),
            Column("Links", 13, COUNT),
            Column("As planned", 13, COUNT),
            Column("Percent", 11, NUMBER),
        ],
        [[rack, done.planned, done.good, done.percent] for rack, done in verdict.by_rack.items()],
        title=f"{plan.name}: links with an end in each rack",
        footer=plan.name,
        landscape=False,
    )
    read = [f"{name}: {form}" for name, form in _files(verdict, health)]
    if verdict.checked:
        read.append(_checked(verdict))
    notes = Sheet(
        "Read",
        [Column("What was read", 120, WRAPPED)],
        [[line] for line in (*read, *remarks)],
        footer=plan.name,
        filters=False,
    )
    return workbook_bytes([punch_list, progress, notes])


def verdict_page(verdict: Verdict) -> str:
    from ibgen.outputs.report import Highlight, marked_page

    marks = [Highlight(f.kind, f.severity, f.message, f.devices, f.cables) for f in verdict.findings]
    marks += [Highlight("note", "info", note) for note in _notes(verdict)]
    if verdict.checked and verdict.total.planned < len(verdict.plan.links):
        marks.append(Highlight("note", "info", _checked(verdict)))
    title = f"As built: {figure(verdict.total.percent)}% complete" if verdict.total.planned else "As built"
    return marked_page(verdict.plan, title, marks)


def _checked(verdict: Verdict) -> str:
    return f"Checked: {'; '.join(verdict.checked)}."


def _read(survey: Survey) -> dict[str, int]:
    return {"switches": len(survey.switches), "adapters": len(survey.adapters), "links": len(survey.links)}


def _files(result: Verdict | Audit, health: Health | None) -> list[tuple[str, str]]:
    files = list(result.survey.files)
    if isinstance(result, Verdict):
        hosts = grouped(((report.where.file, report.form), host) for host, report in result.hosts)
        files += [(name, f"{form} of {listed(names, 3)}") for (name, form), names in hosts.items()]
    if health:
        files += health.files
    return files


def _notes(result: Verdict | Audit) -> tuple[str, ...]:
    return (*result.survey.notes, *result.notes)


def _health(health: Health | None) -> dict[str, object]:
    return {"health": {"links": health.links, "checked": health.checked}} if health else {}


def _progress(progress: Progress) -> dict[str, float]:
    return {"planned": progress.planned, "good": progress.good, "percent": progress.percent}


def _findings(findings: Sequence[Finding]) -> list[dict[str, object]]:
    return [
        {
            "kind": finding.kind,
            "severity": finding.severity,
            "devices": finding.devices,
            "cables": finding.cables,
            "message": finding.message,
            "fix": finding.fix,
            "places": [place._asdict() for place in finding.places],
        }
        for finding in findings
    ]
