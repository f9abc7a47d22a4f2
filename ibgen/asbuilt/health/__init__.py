"""Name the links that have errors, from counter, error-rate and optics files."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import TypeVar

from ibgen.asbuilt.audit import Audit
from ibgen.asbuilt.findings import Finding, assumed_places_note
from ibgen.asbuilt.health import remarks
from ibgen.asbuilt.health.advice import finding_of, worst
from ibgen.asbuilt.health.causes import causes_of
from ibgen.asbuilt.health.limits import DEFAULTS, Limits
from ibgen.asbuilt.health.modules import serial_rows, wrong_parts
from ibgen.asbuilt.health.readings import ERRORS, LINK_DOWNED, CounterFile, Reading, SeenModule
from ibgen.asbuilt.health.restarts import judge_drops
from ibgen.asbuilt.health.sweeps import Swept
from ibgen.asbuilt.health.symptoms import Baseline, CounterJudge, merged
from ibgen.asbuilt.health.ties import Tied, Ties
from ibgen.asbuilt.health.wiring import Connection, Connections
from ibgen.asbuilt.rates import Rate
from ibgen.asbuilt.sources import Source
from ibgen.asbuilt.survey import Survey
from ibgen.asbuilt.verify import Progress, Scope, Verdict
from ibgen.asbuilt.verify.guids import recorded_guids
from ibgen.diagnostics import Problems, refusal
from ibgen.model.field import FieldRow
from ibgen.model.notices import Where
from ibgen.model.plan import Plan
from ibgen.model.subnet import guid_text
from ibgen.model.wiring import PortName
from ibgen.model.words import counted

_Result = TypeVar("_Result", Verdict, Audit)


@dataclass(frozen=True, kw_only=True)
class Counters:
    """The files to judge, and what the user says about them."""

    files: Sequence[CounterFile]
    earlier: Sequence[CounterFile] = ()
    #: The time between the two, or 0.
    hours: float = 0
    limits: Limits = field(default_factory=lambda: Limits(DEFAULTS))
    #: The dumps, which tell whose a LID is.
    dumps: Sequence[Source] = ()
    #: Where mlxlink's output is from: a host, or `DEVICE:PORT`.
    host: str = ""
    port: str = ""


@dataclass(frozen=True, slots=True)
class Health:
    #: Each file's name and form.
    files: tuple[tuple[str, str], ...]
    notes: tuple[str, ...]
    #: Worst first.
    findings: tuple[Finding, ...]
    #: How many links there are, and how many of them had their errors read.
    links: int
    checked: int
    wiring: Connections
    modules: Mapping[PortName, SeenModule]

    def added_to(self, result: _Result) -> _Result:
        """Its findings follow the result's errors, whose fixes may clear them."""
        findings = sorted((*result.findings, *self.findings), key=lambda finding: finding.severity != "error")
        checked = (*result.checked, f"the errors of {self.checked:,} of {counted(self.links, 'link')}")
        notes = tuple(dict.fromkeys((*result.notes, *self.notes)))
        return replace(result, findings=tuple(findings), notes=notes, checked=checked)

    def serials(self) -> list[FieldRow]:
        return serial_rows(self.modules, self.wiring)


def without_dump(plan: Plan, survey: Survey, scope: Scope) -> Verdict:
    """The verdict on the cabling where only counters were given."""
    return Verdict(
        plan=plan,
        survey=survey,
        hosts=(),
        scope=scope,
        notes=("No dump was given, so no cabling was checked, and links are taken to be as planned.",),
        findings=(),
        total=Progress(0, 0),
        by_fabric={},
        by_rack={},
        learned={},
    )


def health_of(result: Verdict | Audit, counters: Counters) -> Health:
    if isinstance(result, Verdict):
        guids = {**recorded_guids(result.plan), **result.learned}
        wiring, scope = Connections(result.survey, result.plan, guids), result.scope
    else:
        wiring, scope = Connections(result.survey), Scope()
    ties = Ties(wiring, counters.dumps, counters.host, counters.port)
    ports, strangers, swept = _tied(counters.files, ties, wiring)
    judge = CounterJudge(counters.limits, _baseline(counters, ties, wiring, ports))
    modules = {port.end: reading.module for port, reading in ports.items() if reading.module}
    checked, with_drops = set(swept.both_ends), swept.both_ends | swept.one_end
    idle = CounterJudge(judge.limits, judge.baseline)
    for port, reading in ports.items():
        link = wiring.at.get(port.end)
        if link is None:
            idle.port(port, reading, Connection((port.end,), Rate()))
            continue
        if not reading.known.isdisjoint(ERRORS) or reading.symbol_ber is not None:
            checked.add(link)
        if LINK_DOWNED in reading.known:
            with_drops.add(link)
        if reading.counts or reading.rises or reading.symbol_ber or reading.effective_ber:
            judge.port(port, reading, link)
    for port, reading in strangers.items():
        judge.port(port, reading, Connection((port.end,), Rate()))
    for link in dict.fromkeys(wiring.at[end] for end in modules if end in wiring.at):
        judge.light(link, modules)
    restarted = judge_drops(judge, wiring, with_drops)
    findings = [*_unhealthy(judge, wiring), *wrong_parts(modules, wiring)]
    notes = [
        *(note for file in (*counters.files, *counters.earlier) for note in file.notes),
        *remarks.coverage(counters.files, wiring, len(checked), judge.baseline is not None),
        *remarks.left_out(strangers, idle, wiring),
        *remarks.no_faults(judge, restarted, wiring),
    ]
    files = [(file.name, file.form) for file in counters.files]
    files += [(file.name, f"earlier {file.form}") for file in counters.earlier]
    kept = tuple(finding for finding in findings if scope.covers(finding))
    if wiring.plan:
        notes += assumed_places_note(wiring.plan, kept)
    return Health(tuple(files), tuple(notes), kept, len(wiring.connections), len(checked), wiring, modules)


def _tied(
    files: Sequence[CounterFile], ties: Ties, wiring: Connections
) -> tuple[dict[Tied, Reading], dict[Tied, Reading], Swept]:
    """The readings of known ports, those of unknown devices, and the links that a sweep has covered."""
    known, unknown = [], []
    swept = Swept()
    problems = Problems()
    for file in files:
        with problems.collect():
            tied, strangers = ties.of_file(file)
            known += tied
            unknown += [(Tied(_stranger(reading)), reading) for reading in strangers]
            if file.swept:
                swept.add(file.nodes_swept, [port.end for port, _ in tied], wiring)
    problems.raise_any()
    return merged(known), merged(unknown), swept


def _stranger(reading: Reading) -> PortName:
    guid = guid_text(reading.port_guid or reading.node_guid)
    return PortName(f"{reading.description} ({guid})" if reading.description else guid, str(reading.port))


def _baseline(
    counters: Counters, ties: Ties, wiring: Connections, now: Mapping[Tied, Reading]
) -> Baseline | None:
    if not counters.earlier:
        return None
    ports, strangers, _ = _tied(counters.earlier, ties, wiring)
    if any(0 < now[port].time_s < reading.time_s for port, reading in ports.items() if port in now):
        message = "these counters are later than the ones that they are to be compared with"
        raise refusal(Where(counters.earlier[0].name), message, "Give the earlier file to `--since`.")
    swept = frozenset(counter for file in counters.earlier for counter in file.swept)
    return Baseline(ports | strangers, swept, counters.hours)


def _unhealthy(judge: CounterJudge, wiring: Connections) -> Iterator[Finding]:
    causes = causes_of(judge.symptoms, wiring)
    causes.sort(key=lambda cause: cause.links[0].ends)
    causes.sort(key=lambda cause: -max(worst(judge.symptoms[link]).excess for link in cause.links))
    return (finding_of(cause, judge.symptoms, wiring) for cause in causes)
