"""The review of a change: its verdict, and its facts as plain data."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from functools import cached_property
from typing import Any

from ibgen.change.compare import LINK_KINDS, Change, DeviceChange, LinkChange
from ibgen.change.effects import (
    FigureValues,
    SettingChange,
    address_changes,
    bandwidth_figures,
    other_changes,
    power_figures,
    setting_changes,
)
from ibgen.change.notes import (
    CableFates,
    cable_fates,
    field_warnings,
    likely_rack_renames,
    likely_renames,
    review_notes,
)
from ibgen.change.promise import Promises, promises
from ibgen.change.work import Work, by_role, plan_work, step_title
from ibgen.model.graph import HOST
from ibgen.model.issued import IssuedLink
from ibgen.model.words import capitalized, counted, listed, natural
from ibgen.outputs.order import order_lines

#: What `--fail-on` can name.
CONCERNS = ("any", "disruptive", "moves", "removals", "settings", "outage", "ids")
_SERVICE_STATES = ("out of service", "back in service")
_REMOTE_VERBS = ("configure", "record", "load", "check")


@dataclass(frozen=True)
class Cost:
    """Of the parts to order, with their spares."""

    amount: float
    currency: str
    #: The parts that it leaves out.
    unpriced: tuple[str, ...]


@dataclass(frozen=True, eq=False)
class Review:
    change: Change
    #: What the plan is compared with, such as `pod.lock`. Empty where nothing is issued.
    against: str
    #: False where the issued plan is ordered, but nothing is cabled yet.
    built: bool = True
    #: In place of the headline that the change gives.
    title: str = ""
    #: Where it revises a change of a cabled fabric: how to get the work order that replaces that one's.
    work_order_hint: str = ""

    @cached_property
    def work(self) -> Work:
        return plan_work(self.change, self.built)

    @cached_property
    def promises(self) -> Promises:
        return promises(self.work)

    @cached_property
    def settings(self) -> Sequence[SettingChange]:
        return list(setting_changes(self.change))

    @cached_property
    def addresses(self) -> Sequence[SettingChange]:
        return list(address_changes(self.change))

    @cached_property
    def others(self) -> Sequence[tuple[str, str]]:
        return list(other_changes(self.change))

    @cached_property
    def bandwidth(self) -> Mapping[str, tuple[FigureValues, FigureValues]]:
        """Before and after, by fabric. A side that lacks the fabric has no figures."""
        change = self.change
        after = bandwidth_figures(change.new, change.plan.catalog)
        same = not change.links and not change.devices
        before = after if same else bandwidth_figures(change.old, change.plan.catalog)
        names = (*change.plan.fabrics, *sorted(before))
        return {name: (before.get(name, {}), after.get(name, {})) for name in names}

    @cached_property
    def power(self) -> tuple[FigureValues, FigureValues]:
        catalog = self.change.plan.catalog
        return power_figures(self.change.old, catalog), power_figures(self.change.new, catalog)

    @cached_property
    def parts(self) -> Sequence[Mapping[str, Any]]:
        """Each part whose count changes, or that the work frees or needs."""
        old, new, supplies = self.change.old.required, self.change.new.required, self.work.supplies
        counts = {"before": old, "after": new, **vars(supplies)}
        numbers = {*supplies.to_order, *supplies.reused, *supplies.left_over, *(old - new), *(new - old)}
        return [
            {"part": part, **{column: by_part.get(part, 0) for column, by_part in counts.items()}}
            for part in sorted(numbers)
        ]

    @cached_property
    def cost(self) -> Cost | None:
        """None unless something to order has a price."""
        plan = self.change.plan
        lines = order_lines(plan, self.work.supplies.to_order)
        amounts = [line.amount for line in lines if line.amount is not None]
        unpriced = tuple(line.number for line in lines if line.amount is None)
        return Cost(round(float(sum(amounts)), 2), plan.order.currency, unpriced) if amounts else None

    @cached_property
    def racks(self) -> Mapping[str, Sequence[int]]:
        """The racks that a crew has to go to, each with its steps."""
        steps = defaultdict(set)
        for action in self.work.actions:
            if action.verb not in _REMOTE_VERBS:
                far = None if action.verb in ("plug", "unplug") else action.far
                for place in filter(None, (action.at, far)):
                    steps[place.rack].add(action.step)
        return {rack: sorted(steps[rack]) for rack in sorted(steps, key=natural)}

    @cached_property
    def moves_by_switch(self) -> Sequence[tuple[str, str, int]]:
        """How many link ends leave one switch for another, or for another of its own ports."""
        moves: Counter[tuple[str, str]] = Counter()
        for item in self.change.of_kind("moved"):
            assert item.old and item.new
            ends = ((item.old.a, item.new.a), (item.old.b, item.new.b))
            moves.update(
                (was.device, now.device)
                for was, now in ends
                if was != now and self.change.old.level(was.device) != HOST
            )
        return [(*pair, moves[pair]) for pair in sorted(moves, key=lambda pair: tuple(map(natural, pair)))]

    @cached_property
    def concerns(self) -> Mapping[str, str]:
        """Why the change falls under each of `CONCERNS` that it does."""
        change, counts = self.change, self.change.counts
        gone = change.devices_that("removed")
        removed = [counted(counts["removed"], "link")] if counts["removed"] else []
        if gone:
            removed.append(by_role(gone))
        settings = [item.name for item in self.settings if item.disruptive and self.built]
        if self.built and (ports := [item.title for item in self.addresses if item.disruptive]):
            settings = [*settings[:3], f"the IPoIB address of {listed(ports, 4)}"]
        found = {}
        if touched := counts["moved"] + counts["reworked"]:
            found["moves"] = f"it moves or reworks {counted(touched, 'issued link')}"
        if removed:
            found["removals"] = f"it removes {listed(removed)}"
        if settings:
            found["settings"] = f"it changes {listed(settings, 4)} for working hosts"
        if change.old.links and self.work.offline:
            found["outage"] = f"it takes {listed(self.work.offline, 4)} off the fabric"
        if change.forgotten:
            found["ids"] = f"it forgets {counted(len(change.forgotten), 'used cable id')}"
        # Where nothing is cabled, only a lost id can do harm.
        if reasons := [reason for concern, reason in found.items() if self.built or concern == "ids"]:
            found["disruptive"] = "; ".join(reasons)
        if change:
            found["any"] = "the plan is not the issued one"
        return {concern: found[concern] for concern in CONCERNS if concern in found}

    @cached_property
    def headline(self) -> str:
        """`512 links added, no issued cable touched`."""
        change, counts = self.change, self.change.counts
        if self.title:
            return self.title
        if not change:
            return f"No change: {counted(counts['kept'], 'link')} as issued"
        clauses = [f"{counted(counts[kind], 'link')} {kind}" for kind in LINK_KINDS if counts[kind]]
        if clauses:
            causes = {"subnet manager settings": self.settings, "IPoIB addresses": self.addresses}
            clauses += [f"{what} changed" for what, own in causes.items() if any(i.disruptive for i in own)]
        else:
            clauses = self._clauses_without_links()
        for state in _SERVICE_STATES:
            if count := self._other_counts[state]:
                clauses.append(f"{counted(count, 'link')} {state}")
        if change.moves_cables:
            clauses.append(f"{len(change.untouched):,} untouched")
        elif not self.against:
            clauses.append("nothing issued yet")
        else:
            clauses.append("none moved" if counts["removed"] else "no issued cable touched")
        return capitalized(", ".join(clauses))

    @cached_property
    def cables(self) -> CableFates:
        return cable_fates(self.work)

    @cached_property
    def notes(self) -> Sequence[str]:
        """What a reviewer should know before the tables."""
        notes = []
        if self.from_cabled:
            notes.append("The issued change is not built yet, so this is compared with what was ordered.")
            notes.append(f"From the plan that is cabled: {self.from_cabled.headline}.")
        elif not self.built:
            notes.append("Nothing is cabled yet, so there is no outage and no work order.")
        if self.work_order_hint:
            notes.append(self.work_order_hint)
        return [*notes, *review_notes(self.work, self.cables)]

    @cached_property
    def from_cabled(self) -> "Review | None":
        """Where it revises a change that is not built: the review of the work that is then to do."""
        change = self.change.from_cabled
        return Review(change, self.against) if change is not None and self.change and not self.built else None

    @cached_property
    def likely_renames(self) -> Mapping[str, str]:
        return likely_renames(self.change)

    @cached_property
    def likely_rack_renames(self) -> Mapping[str, str]:
        return likely_rack_renames(self.change)

    @cached_property
    def _other_counts(self) -> Counter[str]:
        return Counter(what for what, _ in self.others)

    def _clauses_without_links(self) -> list[str]:
        kinds = dict.fromkeys(kind for item in self.change.devices.values() for kind in item.kinds)
        clauses = [f"{by_role(self.change.devices_that(kind))} {kind}" for kind in kinds]
        if self.settings:
            clauses.append(f"{counted(len(self.settings), 'subnet manager setting')} changed")
        fates = Counter(item.fate for item in self.addresses)
        clauses += [f"{counted(count, 'IPoIB address')} {fate}" for fate, count in fates.items()]
        clauses += [
            f"{counted(n, what)} changed"
            for what, n in self._other_counts.items()
            if what not in _SERVICE_STATES
        ]
        return clauses or ["only records changed"]


def review_data(review: Review) -> dict[str, Any]:
    """Everything in the review, for JSON."""
    change, work = review.change, review.work
    return {
        "summary": review.headline,
        **change.counts,
        "changed": bool(change),
        "concerns": review.concerns,
        "against": review.against or None,
        "notes": review.notes,
        "warnings": [
            {key: getattr(notice, key) for key in ("code", "message", "hint", "waived", "reason")}
            for notice in field_warnings(change)
        ],
        "cables": asdict(review.cables),
        "likely_renames": review.likely_renames,
        "likely_rack_renames": review.likely_rack_renames,
        "built": review.built,
        "devices": [_device_data(change, item) for item in change.devices.values()],
        "links": [_link_change_data(item) for item in change.links],
        "parts": review.parts,
        "cost": asdict(review.cost) if review.cost else None,
        "racks": review.racks,
        "moves_by_switch": [{"from": a, "to": b, "links": links} for a, b, links in review.moves_by_switch],
        "stamp": change.plan.stamp or None,
        "bandwidth": {name: {"before": old, "after": new} for name, (old, new) in review.bandwidth.items()},
        "power": {"before": review.power[0], "after": review.power[1]},
        "settings": [asdict(item) for item in (*review.settings, *review.addresses)],
        "other": [{"what": what, "change": text} for what, text in review.others],
        "labels": change.labeled,
        "steps": [
            {
                "step": step.number,
                "title": step_title(step),
                "promised_percent": review.promises.percents.get(step.number),
                "cabled_percent": step.bandwidth.percent,
                "bandwidth_left_percent": step.bandwidth.percent,  # its released name
                "least_bandwidth_percent": step.bandwidth.worst_percent,
                "down": [_ends(item.old) for item in step.links if item.old],
                "up": [_ends(item.new) for item in step.links if item.new],
                "neighbors": [_ends(link) for link in work.neighbors(step)],
                "offline": step.offline,
                "degraded": step.degraded,
            }
            for step in work.steps
        ],
    }


def _ends(link: IssuedLink) -> list[str]:
    return [str(link.a), str(link.b)]


def _device_data(change: Change, item: DeviceChange) -> dict[str, Any]:
    return {
        "device": item.name,
        "changes": item.kinds,
        "renamed_from": change.renamed.get(item.name),
        "before": asdict(item.old) if item.old else None,
        "after": asdict(item.new) if item.new else None,
    }


def _link_change_data(item: LinkChange) -> dict[str, Any]:
    def facts(link: IssuedLink | None) -> dict[str, Any] | None:
        if link is None:
            return None
        a, b = _ends(link)
        return {"a": a, "b": b, "speed": link.speed, "medium": link.medium, "cables": link.cables}

    link = item.link
    return {
        "change": item.kind,
        "fabric": link.fabric,
        "tier": link.tier,
        "before": facts(item.old),
        "after": facts(item.new),
    }
