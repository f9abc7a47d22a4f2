"""What `verify` and `audit` do, from files to findings."""

import os
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, fields
from pathlib import Path

from ibgen.asbuilt import punchlist
from ibgen.asbuilt.audit import Audit, audit
from ibgen.asbuilt.evidence import read_evidence
from ibgen.asbuilt.findings import Finding
from ibgen.asbuilt.health import Counters, Health, health_of, without_dump
from ibgen.asbuilt.health.forms import earlier_counters, sort_sources
from ibgen.asbuilt.health.limits import read_limits
from ibgen.asbuilt.sources import Source, read_sources
from ibgen.asbuilt.verify import Scope, Verdict, verify
from ibgen.diagnostics import Problems, quoted, refusal, suggest
from ibgen.model.notices import Where
from ibgen.model.plan import Plan
from ibgen.outputs._racks import typed_racks

_File = str | os.PathLike[str]


class OptionError(ValueError):
    """An option does not suit the files that it came with."""


@dataclass(frozen=True, kw_only=True)
class HealthOptions:
    """How to judge counter files. Each field is the command's option of that name."""

    since: _File | Iterable[_File] = ()
    hours: float | None = None
    limits: _File | None = None
    limit: Sequence[str] = ()
    port: str | None = None


@dataclass(frozen=True, kw_only=True)
class Verification:
    """A built fabric against its plan."""

    #: In the order to work through them.
    findings: tuple[Finding, ...]
    #: What was compared, and what was not, in words.
    checked: tuple[str, ...]
    notes: tuple[str, ...]
    #: The planned links that were looked for, and how many of them are in place and at their rate.
    links: int
    good_links: int
    #: These two are for ibgen's own use, and may change.
    verdict: Verdict = field(repr=False, compare=False)
    health: Health | None = field(repr=False, compare=False)

    def text(self) -> str:
        return punchlist.verdict_text(self.verdict, self.health)

    def json(self) -> str:
        return punchlist.verdict_json(self.verdict, self.health)


@dataclass(frozen=True, kw_only=True)
class Inspection:
    """A fabric that has no plan, against itself."""

    findings: tuple[Finding, ...]
    checked: tuple[str, ...]
    notes: tuple[str, ...]
    #: The number of switches on each level, from the leaves up.
    tiers: tuple[int, ...]
    #: These two are for ibgen's own use, and may change.
    audit: Audit = field(repr=False, compare=False)
    health: Health | None = field(repr=False, compare=False)

    def text(self) -> str:
        return punchlist.audit_text(self.audit, self.health)

    def json(self) -> str:
        return punchlist.audit_json(self.audit, self.health)


def verify_files(
    plan: Plan,
    files: _File | Iterable[_File],
    *,
    racks: str | Iterable[str] = (),
    fabrics: str | Iterable[str] = (),
    host: str = "",
    trust_position: bool = False,
    partial: bool = False,
    health: HealthOptions | None = None,
) -> Verification:
    """Compare saved dumps, host output and counters with a plan. `racks` may be ranges."""
    scope = Scope(_racks(plan, _texts(racks)), _fabrics(plan, _texts(fabrics)))
    counters, sources = read_counters(_paths(files), health or HealthOptions(), host)
    survey, reports = read_evidence(sources, partial, with_hosts=True)
    if sources:
        verdict = verify(plan, survey, reports, scope, host, trust_position)
    else:
        verdict = without_dump(plan, survey, scope)
    found = health_of(verdict, counters) if counters else None
    verdict = found.added_to(verdict) if found else verdict
    return Verification(
        findings=verdict.findings,
        checked=verdict.checked,
        notes=(*survey.notes, *verdict.notes),
        links=verdict.total.planned,
        good_links=verdict.total.good,
        verdict=verdict,
        health=found,
    )


def audit_files(
    files: _File | Iterable[_File], *, partial: bool = False, health: HealthOptions | None = None
) -> Inspection:
    """Find the faults that saved dumps and counters show without a plan."""
    counters, sources = read_counters(_paths(files), health or HealthOptions())
    if counters and not sources:
        message = "counters do not tell which ports a link joins, and there is no dump"
        hint = "Give one from the same time with them: `ibnetdiscover > fabric.txt`."
        raise refusal(Where(counters.files[0].name), message, hint)
    result = audit(read_evidence(sources, partial, with_hosts=False)[0])
    found = health_of(result, counters) if counters else None
    result = found.added_to(result) if found else result
    return Inspection(
        findings=result.findings,
        checked=result.checked,
        notes=(*result.survey.notes, *result.notes),
        tiers=tuple(result.tiers),
        audit=result,
        health=found,
    )


def read_counters(
    paths: Sequence[Path], options: HealthOptions, host: str = ""
) -> tuple[Counters | None, list[Source]]:
    """The counter files among `paths`, if there are any, and the files that hold anything else."""
    since = _paths(options.since)
    if not paths:
        raise OptionError("Give at least one file.")
    if {path.resolve() for path in paths} & {path.resolve() for path in since}:
        raise OptionError("For `--since`, give an earlier file than the one that is judged.")
    if options.hours and not since:
        raise OptionError("`--hours` needs the earlier counters: give them with `--since`.")
    files, others = sort_sources(read_sources(paths))
    if not files:
        if given := [option.name for option in fields(options) if getattr(options, option.name)]:
            raise OptionError(f"`--{given[0]}` needs counters among the files, such as ibqueryerrors'.")
        return None, others
    if options.port and [len(file.readings) for file in files if file.form == "mlxlink"] != [1]:
        raise OptionError("`--port` is for mlxlink's output of a single port.")
    counters = Counters(
        files=files,
        earlier=earlier_counters(read_sources(since)),
        hours=options.hours or 0,
        limits=read_limits(Path(options.limits) if options.limits else None, _texts(options.limit)),
        dumps=others,
        host=host,
        port=options.port or "",
    )
    return counters, others


def _paths(files: _File | Iterable[_File]) -> list[Path]:
    return [Path(files)] if isinstance(files, str | os.PathLike) else [Path(file) for file in files]


def _texts(texts: str | Iterable[str]) -> list[str]:
    return [texts] if isinstance(texts, str) else list(texts)


def _racks(plan: Plan, choices: Sequence[str]) -> frozenset[str]:
    problems = Problems()
    racks = frozenset(rack for choice in choices for rack in typed_racks(plan, choice, problems, plan.racks))
    problems.raise_any()
    return racks


def _fabrics(plan: Plan, names: Sequence[str]) -> frozenset[str]:
    by_lower = {fabric.lower(): fabric for fabric in plan.fabrics}
    for name in names:
        if name.lower() not in by_lower:
            raise refusal(plan.where, f"the plan has no fabric {quoted(name)}", suggest(name, plan.fabrics))
    return frozenset(by_lower[name.lower()] for name in names)
