"""Judge what each port reports: counts, their rise since an earlier reading, error rates and light."""

import math
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from ibgen.asbuilt.health.limits import EFFECTIVE_BER, LIGHT_MARGIN, LONE_DROPS, SYMBOL_BER, Limits
from ibgen.asbuilt.health.readings import (
    LINK_DOWNED,
    SYMBOL_ERRORS,
    TRAFFIC,
    Levels,
    Reading,
    SeenModule,
    is_saturated,
)
from ibgen.asbuilt.health.ties import Tied
from ibgen.asbuilt.health.wiring import Connection
from ibgen.asbuilt.rates import LANE_GBPS, planned_rate
from ibgen.model.wiring import PortName
from ibgen.model.words import figure

#: What a symptom points to. `lone-drops` may also be a host that restarts.
Sign = Literal["errors", "drops", "lone-drops", "stuck", "dim", "glare", "laser", "hot"]


class Symptom(NamedTuple):
    end: PortName
    sign: Sign
    text: str
    #: How many times its limit the value is.
    excess: float

    @property
    def title(self) -> str:
        """What was measured."""
        return " ".join(self.text.split()[:2])


class Count(NamedTuple):
    """A counter's total, or its rise."""

    end: PortName
    counter: str
    value: int
    is_rise: bool
    hours: float
    saturated: bool = False

    def __str__(self) -> str:
        if not self.is_rise:
            return f"{self.counter} is {self.value:,}"
        return f"{self.counter} rose by {self.value:,}" + (f" in {_span(self.hours)}" if self.hours else "")


@dataclass
class Baseline:
    """The readings that `--since` gave."""

    readings: Mapping[Tied, Reading]
    #: The counters that a sweep found at zero wherever it does not list them.
    swept: frozenset[str]
    hours: float


@dataclass
class CounterJudge:
    limits: Limits
    baseline: Baseline | None
    symptoms: dict[Connection, list[Symptom]] = field(default_factory=dict)
    #: The higher LinkDownedCounter of each link's ends. A restart may explain it, so it is judged apart.
    drops: dict[Connection, Count] = field(default_factory=dict)
    #: Error counts within their limits, and traffic counts beyond theirs.
    slight: dict[Connection, Count] = field(default_factory=dict)
    traffic: dict[str, list[Count]] = field(default_factory=dict)
    #: How many counters `fell` since the earlier reading, or were `unknown` to it.
    gaps: Counter[str] = field(default_factory=Counter)

    def port(self, tied: Tied, reading: Reading, link: Connection) -> None:
        earlier = self.baseline.readings.get(tied) if self.baseline else None
        symbols_rose = not self.baseline
        for count in self._counts(tied.end, reading, earlier):
            if count.counter == SYMBOL_ERRORS:
                symbols_rose = True
            # The rate is the same count over the time that it took, so it is the better judge of a total.
            if count.counter != SYMBOL_ERRORS or count.is_rise or count.saturated or not reading.symbol_ber:
                self._count(count, link)
        if symbols_rose or SYMBOL_ERRORS not in reading.counts:
            self._error_rate(tied.end, reading, link)

    def _counts(self, end: PortName, reading: Reading, earlier: Reading | None) -> Iterator[Count]:
        if reading.rises:
            for counter, value in reading.rises.items():
                yield Count(end, counter, value, is_rise=True, hours=0)
        for counter, value in reading.counts.items():
            saturated = is_saturated(counter, value)
            if not self.baseline:
                yield Count(end, counter, value, is_rise=False, hours=0, saturated=saturated)
            elif counter not in self.baseline.swept and not (earlier and counter in earlier.known):
                self.gaps["unknown"] += 1
                yield Count(end, counter, value, is_rise=False, hours=0, saturated=saturated)
            else:
                before = earlier.counts.get(counter, 0) if earlier else 0
                hours = self.baseline.hours
                if not hours and earlier and earlier.time_s and reading.time_s:
                    hours = (reading.time_s - earlier.time_s) / 3600
                if value < before:
                    self.gaps["fell"] += 1
                    yield Count(end, counter, value, is_rise=True, hours=hours, saturated=saturated)
                elif value > before or saturated:
                    yield Count(end, counter, value - before, is_rise=True, hours=hours, saturated=saturated)

    def _count(self, count: Count, link: Connection) -> None:
        limit = self.limits.of_count(count.counter, count.is_rise, count.hours)
        if count.counter in TRAFFIC:
            if count.value > limit:
                self.traffic.setdefault(count.counter, []).append(count)
        elif count.saturated and count.is_rise and count.value <= limit < math.inf:
            text = f"{count.counter} stands at its highest value, so its rise is not known"
            self.add(link, Symptom(count.end, "stuck", text, 1))
        elif count.counter == LINK_DOWNED:
            known = self.drops.get(link)
            if not known or (count.is_rise, count.value) > (known.is_rise, known.value):
                self.drops[link] = count
        else:
            self.weigh(count, link, "errors")

    def weigh(self, count: Count, link: Connection, sign: Sign, excused: int = 0) -> None:
        """`excused` of the count are put down to restarts."""
        name = LONE_DROPS if sign == "lone-drops" else count.counter
        limit = self.limits.of_count(name, count.is_rise, count.hours)
        if count.value - excused > limit:
            text = f"{count}{' or more' if count.saturated else ''}"
            beyond = f", beyond {excused:,} from restarts" if excused else ""
            text += f" (limit {limit:,.0f}{beyond})"
            self.add(link, Symptom(count.end, sign, text, (count.value - excused) / max(limit, 1)))
        elif count.value > excused and (link not in self.slight or count.value > self.slight[link].value):
            self.slight[link] = count

    def _error_rate(self, end: PortName, reading: Reading, link: Connection) -> None:
        """What counts is what error correction leaves: symbol errors from HDR on, effective ones before."""
        is_older = 0 < LANE_GBPS.get(link.rate.generation, 0) < LANE_GBPS["HDR"]
        rate, title, name = reading.symbol_ber, "symbol BER", SYMBOL_BER
        if rate is None or (is_older and reading.effective_ber):
            rate, title, name = reading.effective_ber, "effective BER", EFFECTIVE_BER
        limit = self.limits.values[name]
        if rate and rate > limit:
            text = f"{title} is {rate:.2g} (limit {limit:g})"
            self.add(link, Symptom(end, "errors", text, rate / max(limit, 1e-18)))

    def light(self, link: Connection, modules: Mapping[PortName, SeenModule]) -> None:
        lanes = planned_rate(link.planned.speed).lanes if link.planned else link.rate.lanes
        for end, far in zip(link.ends, reversed(link.ends), strict=True):
            if module := modules.get(end):
                received = _in_use(module.rx_dbm, lanes)
                found = [
                    *_out_of_range(end, "received light", received, "dim", "glare"),
                    *_out_of_range(end, "sent light", _in_use(module.tx_dbm, lanes), "laser", "laser"),
                    *_overheated(end, module.temperature_c),
                ]
                if not found and far != end and far in modules:
                    found += self._loss(link, end, _in_use(modules[far].tx_dbm, lanes), received)
                for symptom in found:
                    self.add(link, symptom)

    def _loss(self, link: Connection, end: PortName, sent: Levels, received: Levels) -> Iterator[Symptom]:
        budget = link.planned.budget if link.planned else None
        if budget and sent.values and received.values:
            loss_db = min(sent.values) - min(received.values)
            over_db = loss_db - budget.loss_budget_db - self.limits.values[LIGHT_MARGIN]
            if over_db > 0:
                text = (
                    f"the light arrives {figure(loss_db, 1)} dB weaker than it was sent (the plan expects "
                    f"{figure(budget.loss_db, 1)} dB, and allows {figure(budget.loss_budget_db, 1)})"
                )
                yield Symptom(end, "dim", text, _ratio(over_db))

    def add(self, link: Connection, symptom: Symptom) -> None:
        self.symptoms.setdefault(link, []).append(symptom)


def merged(tied: Iterable[tuple[Tied, Reading]]) -> dict[Tied, Reading]:
    """One reading for each port, with the highest of what several files say."""
    ports: dict[Tied, Reading] = {}
    for port, reading in tied:
        first = ports.setdefault(port, reading)
        if first is reading:
            continue
        for counter, count in reading.counts.items():
            first.counts[counter] = max(count, first.counts.get(counter, 0))
        if not reading.known <= first.known:
            first.known |= reading.known
        first.rises = first.rises or reading.rises
        first.time_s = max(first.time_s, reading.time_s)
        first.symbol_ber = _higher(first.symbol_ber, reading.symbol_ber)
        first.effective_ber = _higher(first.effective_ber, reading.effective_ber)
        if reading.module and not (first.module and first.module.rx_dbm.values):
            first.module = reading.module
    return ports


def _higher(one: float | None, other: float | None) -> float | None:
    return other if one is None else max(one, other or 0)


def _in_use(levels: Levels, lanes: int) -> Levels:
    """A module may list the lanes of its other port, which are dark if that has no cable."""
    if 0 < lanes < len(levels.values):
        parts = [levels.values[start : start + lanes] for start in range(0, len(levels.values), lanes)]
        return levels._replace(values=max(parts, key=min))
    return levels


def _out_of_range(
    end: PortName, title: str, levels: Levels, if_low: Sign, if_high: Sign
) -> Iterator[Symptom]:
    if not levels.values:
        return
    low, high = min(levels.values), max(levels.values)
    if low < levels.low:
        lane = f" on lane {levels.values.index(low) + 1}" if len(levels.values) > 1 else ""
        text = f"{title} is {figure(low)} dBm{lane} (the module needs {figure(levels.low)})"
        yield Symptom(end, if_low, text, _ratio(levels.low - low))
    elif high > levels.high:
        text = f"{title} is {figure(high)} dBm (the module allows {figure(levels.high)})"
        yield Symptom(end, if_high, text, _ratio(high - levels.high))


def _overheated(end: PortName, levels: Levels) -> Iterator[Symptom]:
    if levels.values and levels.values[0] > levels.high:
        text = f"the module is at {figure(levels.values[0])} C (it allows {figure(levels.high)})"
        yield Symptom(end, "hot", text, 1)


def _ratio(db: float) -> float:
    return math.pow(10, min(db, 60) / 10)


def _span(hours: float) -> str:
    return f"{figure(hours, 1)} h" if hours >= 1 else f"{figure(hours * 60, 1)} min"
