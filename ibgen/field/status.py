"""Progress, for the terminal and as data."""

from collections import Counter
from collections.abc import Mapping

from ibgen.analysis.progress import STEPS, StateCounts, counts_by_bundle, counts_by_rack, state_counts
from ibgen.field.recording import Recorded
from ibgen.field.wording import cable_title
from ibgen.model.field import STATES
from ibgen.model.plan import Plan
from ibgen.rendering.columns import aligned
from ibgen.rendering.templates import render_template

_ROWS_SHOWN = 24


def progress_data(recorded: Recorded) -> dict[str, object]:
    plan = recorded.plan
    marks = plan.marks.items()
    return {
        "name": plan.name,
        "issue": plan.stamp,
        **_counts_data(state_counts(plan)),
        "racks": {name: _counts_data(counts) for name, counts in counts_by_rack(plan).items()},
        "bundles": {name: _counts_data(counts) for name, counts in counts_by_bundle(plan).items()},
        "failed": [name for name, mark in marks if mark.state == "failed"],
        "failed_before_move": [name for name, mark in marks if mark.failed_before_move],
        "restarted": [name for name, mark in marks if mark.restarted],
        "fitted": {name: mark.fitted for name, mark in marks if mark.fitted},
        "added": recorded.added,
        "warnings": [f"{p.where}: {p.message}" for p in recorded.warnings],
        "refused": [f"{p.where}: {p.message}" for p in recorded.refused],
    }


def _counts_data(counts: StateCounts) -> dict[str, object]:
    percent = {step: counts.percent(step) for step in STEPS}
    return {"cables": counts.cables, "states": dict(counts.states), "percent": percent}


def progress_text(plan: Plan, everything: bool = False) -> str:
    total = state_counts(plan)
    states = [(state, f"{total.states[state]:,}", f"{total.share(state):.1f}%") for state in STATES]
    marks = plan.marks.items()
    return render_template(
        "field/progress.txt.j2",
        plan.templates,
        name=plan.name,
        standing="draft" if plan.draft else f"issued {plan.stamp}",
        cables=total.cables,
        percent={step: total.percent(step) for step in STEPS},
        tables=[
            aligned([("State", "Cables", "Share"), *states], right=(1, 2)),
            _table("Rack", counts_by_rack(plan), everything),
            _table("Bundle", counts_by_bundle(plan), everything),
        ],
        failed=[cable_title(plan, name) for name, mark in marks if mark.state == "failed"],
        failed_before_move=[cable_title(plan, name) for name, mark in marks if mark.failed_before_move],
        restarted=[cable_title(plan, name) for name, mark in marks if mark.restarted],
        fitted=[cable_title(plan, name) for name, mark in marks if mark.fitted],
    )


def _how_far(counts: StateCounts) -> str:
    if counts.states["tested"] == counts.cables:
        return "done"
    return "not begun" if counts.states["planned"] == counts.cables else "under way"


def _table(title: str, groups: Mapping[str, StateCounts], everything: bool) -> list[str]:
    """A long table shows where the work is: what has failed, then what is begun and not done."""
    shown = list(groups)
    if not everything and len(shown) > _ROWS_SHOWN:
        begun = [name for name, counts in groups.items() if _how_far(counts) == "under way"]
        chosen = set(sorted(begun, key=lambda name: not groups[name].states["failed"])[:_ROWS_SHOWN])
        shown = [name for name in groups if name in chosen]
    rows = [(title, "Cables", *map(str.title, STEPS), "Failed")]
    for name in shown:
        counts = groups[name]
        percents = (f"{counts.percent(step):.1f}%" for step in STEPS)
        rows.append((name, f"{counts.cables:,}", *percents, f"{counts.states['failed']:,}"))
    lines = aligned(rows, right=range(1, len(rows[0]))) if shown else []
    if rest := Counter(_how_far(groups[name]) for name in groups.keys() - shown):
        words = ", ".join(
            f"{rest[kind]:,} {kind}" for kind in ("done", "under way", "not begun") if rest[kind]
        )
        subject = f"Other {title.lower()}s" if shown else f"{title}s"
        lines.append(f"{subject}: {words}. `--all` lists them.")
    return lines
