"""A review as tables of text, for the templates."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import product

from ibgen.analysis.units import kilowatts, rate, ratio
from ibgen.change.compare import LINK_KINDS, Change, DeviceChange, LinkChange, reconfigurations
from ibgen.change.effects import FigureValues, SettingChange
from ibgen.change.review import Review
from ibgen.change.steps import Step
from ibgen.change.traffic import CabledShare
from ibgen.change.work import step_title
from ibgen.model.grouping import grouped
from ibgen.model.kinds import TIERS
from ibgen.model.words import counted, listed, printable
from ibgen.rendering.columns import aligned

_Row = tuple[str, ...]
_NAMES_SHOWN = 4
_RACKS_SHOWN = 16
_PART_COUNTS = ("before", "after", "to_order", "reused", "left_over")
_FIGURES: Mapping[str, tuple[str, Callable[[float], str]]] = {
    "nodes": ("nodes", "{:,}".format),
    "aggregate_gbps": ("node bandwidth", rate),
    "bisection_gbps": ("bisection, one way", rate),
    "oversubscription": ("oversubscription", ratio),
    "network_w": ("network, typical", kilowatts),
    "hosts_w": ("hosts, rated", kilowatts),
}


@dataclass(frozen=True)
class Table:
    title: str
    columns: _Row
    rows: Sequence[_Row]
    #: How many rows are left out.
    more: int = 0

    def lines(self) -> list[str]:
        """The header and the rows, padded into columns."""
        return aligned([self.columns, *self.rows])


def review_tables(review: Review, limit: int | None) -> list[Table]:
    """The tables that have rows. Those that grow with the change are cut to `limit`."""
    change = review.change
    if not change:
        return []
    names = None if limit is None else _NAMES_SHOWN
    parts = [(row["part"], *(f"{row[key]:,}" for key in _PART_COUNTS)) for row in review.parts]
    rates = [(name, *row) for name, sides in review.bandwidth.items() for row in _figure_rows(*sides)]
    settings = setting_rows(review.settings, names)
    touched = [item for item in change.links if item.old]
    links = [*touched, *(item for item in change.links if not item.old)] if limit is None else touched
    moves = [(a, b, f"{count:,}") for a, b, count in review.moves_by_switch]
    racks = grouped((", ".join(map(str, steps)), rack) for rack, steps in review.racks.items())
    visits = [(listed(own, _RACKS_SHOWN if limit else len(own)), steps) for steps, own in racks.items()]
    tables = [
        _cut("Devices", ("Change", "Count", "Devices"), list(_device_rows(change, names)), limit),
        Table("Links", ("Fabric", "Tier", *map(str.title, LINK_KINDS), "Untouched"), _tier_rows(change)),
        _cut("Moves by switch", ("From", "To", "Links"), moves, limit),
        Table(
            "Links that change" if limit is None else "Issued links that change",
            ("Change", "Cables", "Lower end", "Upper end", "What changes"),
            [_link_row(change, item) for item in links[:limit]],
            len(links) - len(links[:limit]),
        ),
        Table("Parts", ("Part", "Before", "After", "To order", "Reused", "Left over"), parts),
        Table("Cost", ("To order, with spares", "Not priced"), _cost_rows(review)),
        Table("Bandwidth", ("Fabric", "Figure", "Before", "After"), rates),
        Table("Power", ("Figure", "Before", "After"), _figure_rows(*review.power)),
        _cut("Subnet manager settings", ("Fabric", "Setting", "Change"), settings, limit),
        _cut("IPoIB addresses", ("Fabric", "Port", "Change"), setting_rows(review.addresses, names), limit),
        _cut("Other changes", ("What", "Change"), [tuple(map(printable, r)) for r in review.others], limit),
        step_table(review, limit),
        _cut("Racks to visit", ("Racks", "In steps"), visits, limit),
    ]
    return [table for table in tables if table.rows]


def step_table(review: Review, limit: int | None = None) -> Table:
    rows = [
        (
            str(step.number),
            step_title(step),
            _promised(review, step),
            _cabled(step.bandwidth),
            _effect(review, step),
        )
        for step in review.work.steps
    ]
    return _cut("Work", ("Step", "Work", "Bandwidth left", "Cabled", "Effect on working hosts"), rows, limit)


def _cost_rows(review: Review) -> list[_Row]:
    if not (cost := review.cost):
        return []
    return [(printable(f"{cost.amount:,.2f} {cost.currency}".strip()), listed(cost.unpriced, 4) or "none")]


def setting_rows(settings: Sequence[SettingChange], names: int | None) -> list[_Row]:
    return [(item.fabric, printable(item.title), _setting(item, names)) for item in settings]


def _cut(title: str, columns: _Row, rows: Sequence[_Row], limit: int | None) -> Table:
    return Table(title, columns, rows[:limit], len(rows) - len(rows[:limit]))


def _promised(review: Review, step: Step) -> str:
    percent = review.promises.percents.get(step.number)
    return "not known" if percent is None else f"{percent}%"


def _cabled(left: CabledShare) -> str:
    least = f" (least: {left.worst_percent}%)" if left.worst_percent < left.percent else ""
    return f"{left.percent}%{least}"


def _effect(review: Review, step: Step) -> str:
    effects = []
    if step.offline:
        effects.append(f"{listed(step.offline, 3)} cut off")
    if step.degraded:
        effects.append(f"{counted(len(step.degraded), 'host')} short of a link")
    if neighbors := review.work.neighbors(step):
        effects.append(f"{counted(len(neighbors), 'twin-cage neighbor')} dropped")
    return "; ".join(effects) or "none cut off"


def _device_rows(change: Change, names: int | None) -> Iterator[_Row]:
    groups = defaultdict(list)
    for item in change.devices.values():
        if not (item.old and item.new) and (device := item.old or item.new):
            groups[item.kinds[0], device.role, device.model].append(item.name)
    for (kind, role, model), members in groups.items():
        yield kind, f"{counted(len(members), role)} ({model})", listed(members, names or len(members))
    for item in change.devices.values():
        if item.old and item.new:
            yield from ((kind, "1", device_detail(change, item, kind)) for kind in item.kinds)


def device_detail(change: Change, item: DeviceChange, kind: str) -> str:
    """`dgx07: A02 U17 to A09 U1`."""
    old, new = item.old, item.new
    if old is None or new is None:
        return f"{item.name} is {kind}"
    if kind == "renamed":
        return f"{change.renamed[item.name]} to {item.name}"
    if kind == "port-mode":
        return f"{item.name}: split mode {'on' if item.name in change.new.split_switches else 'off'}"
    facts = reconfigurations(old, new)
    if kind == "re-racked":
        facts = [
            ("", f"{old.rack} U{old.u}", f"{new.rack} U{new.u}"),
            ("turned from", str(old.face), str(new.face)),
            ("slot", str(old.slot or ""), str(new.slot or "")),
        ]
    elif kind == "replaced":
        facts = [("", old.model, new.model), ("", old.part, new.part), ("airflow", old.airflow, new.airflow)]
    texts = (f"{name} {a or 'none'} to {b or 'none'}".lstrip() for name, a, b in facts if a != b)
    return printable(f"{item.name}: {', '.join(texts)}")


def _tier_rows(change: Change) -> list[_Row]:
    if not change.links:
        return []
    counts = Counter((item.link.fabric, item.link.tier, item.kind) for item in change.links)
    counts.update((link.fabric, link.tier, "untouched") for link in change.untouched)
    fabrics = dict.fromkeys((*change.plan.fabrics, *(fabric for fabric, _, _ in counts)))
    rows = []
    for fabric, tier in product(fabrics, TIERS):
        own = [counts[fabric, tier, kind] for kind in (*LINK_KINDS, "untouched")]
        if any(own):
            rows.append((fabric, tier, *(f"{count:,}" for count in own)))
    return rows


def _link_row(change: Change, item: LinkChange) -> _Row:
    link = item.old or item.link
    return item.kind, " ".join(link.cables), str(link.a), str(link.b), link_detail(change, item)


def link_detail(change: Change, item: LinkChange) -> str:
    """What changes about a link that stays in service."""
    old, new = item.old, item.new
    if old is None or new is None:
        return ""
    details = [f"now at {port}" for port in (new.a, new.b) if port not in (old.a, old.b)]
    was = [change.old.cables[name].part for name in old.cable_ids]
    now = [change.new.cables[name].part for name in new.cable_ids]
    details += [f"{a} to {b}" for a, b in ((old.speed, new.speed), (old.medium, new.medium)) if a != b]
    details += [f"{port.label} is {why}" for port in old.ports if (why := change.new.barred(port))]
    if was != now:
        details.append(f"needs {' + '.join(now)}")
    elif fresh := [name for name in new.cable_ids if name not in change.old.cables]:
        details.append(f"new cable {' + '.join(fresh)}")
    devices = (change.devices.get(name) for name in new.devices)
    details += [f"{d.name} {listed(d.kinds)}" for d in devices if d and d.interrupts]
    if not details:
        modules = (old.a_module, old.b_module) != (new.a_module, new.b_module)
        details.append("new modules" if modules else f"now on {' '.join(new.cables)}")
    return ", ".join(details)


def _figure_rows(before: FigureValues, after: FigureValues) -> list[_Row]:
    if before == after:
        return []
    return [
        (title, *("-" if (value := side.get(key)) is None else spell(value) for side in (before, after)))
        for key, (title, spell) in _FIGURES.items()
        if key in before or key in after
    ]


def _setting(item: SettingChange, names: int | None) -> str:
    lists = (("joined", item.joined), ("left", item.left))
    members = [f"{verb}: {listed(hosts, names or len(hosts))}" for verb, hosts in lists if hosts]
    return printable("; ".join(members) or f"{item.before or 'not set'} to {item.after or 'not set'}")
