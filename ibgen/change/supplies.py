"""Where each new part comes from: an earlier step that freed one, or the order."""

from collections import Counter, defaultdict, deque
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace

from ibgen.change.compare import Change
from ibgen.change.rows import Action, walking_order
from ibgen.change.steps import Step
from ibgen.model.hardware import UNKNOWN, Stocked
from ibgen.model.names import without_leg
from ibgen.model.plan import Plan
from ibgen.model.wiring import Link
from ibgen.model.words import figure


@dataclass(frozen=True, kw_only=True)
class Supplies:
    """Counts by part number."""

    to_order: Mapping[str, int]
    reused: Mapping[str, int]
    #: Freed, and not used again.
    left_over: Mapping[str, int]


def supply(change: Change, steps: Sequence[Step], actions: Sequence[Action]) -> tuple[list[Action], Supplies]:
    """Hand freed parts to later actions, and bring forward the early ones whose parts are at hand.

    An outage is not made longer to save a part: what a move needs, and can be prepared, is prepared.
    """
    prepared = next((step.number for step in steps if step.prepares), 0)
    outages = {step.number for step in steps[prepared:] if any(item.old for item in step.links)}
    actions = [replace(a, step=prepared) if a.early and a.step in outages else a for a in actions]
    freed: dict[str, dict[int, deque[Action]]] = defaultdict(lambda: defaultdict(deque))
    needs = []
    damaged: Counter[str] = Counter()
    for index, action in enumerate(actions):
        if action.uses and action.part not in ("", UNKNOWN):
            if action.verb == "unmount" and action.at.device in change.old.damaged_boxes:
                damaged[action.part] += 1  # In another place, the plan would use its dead ports.
            elif action.uses < 0:
                freed[action.part][action.step].append(action)
            else:
                needs.append(index)
    #: The action that frees its part, by the index of each action that reuses one.
    sources: dict[int, Action] = {}

    def take(index: int, part: str) -> bool:
        """From the latest step that will do, whose parts are still at hand."""
        found = [step for step, rest in freed.get(part, {}).items() if rest and step <= actions[index].step]
        if found:
            sources[index] = freed[part][max(found)].popleft()
        return bool(found)

    needs.sort(key=lambda index: actions[index].step)
    # The same part first, so that a long cable is not spent where a short one would have done.
    unmet = [index for index in needs if not take(index, actions[index].part)]
    if freed and (cables := {index: actions[index].cable for index in unmet if actions[index].cable}):
        longer = _LongerCables(change.plan)
        for index, name in cables.items():
            for stocked in longer.choices(name):
                if take(index, stocked.part):
                    longer.lengthen(name, stocked)
                    break
    awaited = {index for index, source in sources.items() if source.step > prepared}
    late_cables = {actions[index].cable for index in awaited} - {""}
    rows = []
    for index, action in enumerate(actions):
        row = _noted(change, action, sources[index]) if index in sources else action
        is_at_hand = index not in awaited and action.cable not in late_cables
        rows.append(replace(row, step=prepared) if row.early and is_at_hand else row)
    return sorted(rows, key=walking_order), Supplies(
        to_order=Counter(actions[index].part for index in needs if index not in sources),
        reused=Counter(source.part for source in sources.values()),
        left_over=damaged + Counter({part: sum(map(len, rest.values())) for part, rest in freed.items()}),
    )


def _noted(change: Change, action: Action, source: Action) -> Action:
    origin = f"cable {source.cable}" if source.cable else f"the one from {source.at}"
    if source.part != action.part:
        origin += f" ({source.part}, {figure(change.old.cables[source.cable].length_m)} m)"
    return replace(action, note=f"Reuse {origin}, freed in step {source.step}. {action.note}".strip())


class _LongerCables:
    """Which longer cables of the same catalog entry could stand in for a planned one."""

    def __init__(self, plan: Plan) -> None:
        self._plan = plan
        self._longer = {
            own.part: [s for s in entry.lengths if s.length_m > own.length_m and s.grade == own.grade]
            for entry in plan.catalog.cable_families
            for own in entry.lengths
        }
        self._links: dict[str, list[Link]] = defaultdict(list)
        for link in plan.links:
            if link.budget:
                for name in link.cables:
                    self._links[without_leg(name)].append(link)
        self._extra_m: dict[tuple[str, ...], float] = defaultdict(float)

    def choices(self, name: str) -> Iterable[Stocked]:
        """Shortest first, and only those that keep each link within its optics' reach and loss budget."""
        cable = self._plan.cables[name]
        for stocked in self._longer.get(cable.part, ()):
            if all(self._bears(link, stocked.length_m - cable.length_m) for link in self._links[name]):
                yield stocked

    def lengthen(self, name: str, stocked: Stocked) -> None:
        for cables in {link.cables for link in self._links[name]}:
            self._extra_m[cables] += stocked.length_m - self._plan.cables[name].length_m

    def _bears(self, link: Link, more_m: float) -> bool:
        budget = link.budget
        assert budget is not None
        extra_m = self._extra_m[link.cables] + more_m
        extra_db = extra_m / 1000 * max(self._plan.catalog.grades.values())
        return (
            budget.length_m + extra_m <= budget.reach_m and budget.loss_db + extra_db <= budget.loss_budget_db
        )
