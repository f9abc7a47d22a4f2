"""Warnings about new rows that overrule another report, or lose to one, where a crew may not expect it."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from itertools import pairwise

from ibgen.diagnostics import Problem, quoted
from ibgen.field.moves import planned_ends
from ibgen.field.precedence import by_date, is_before, winner
from ibgen.field.standing import Standing
from ibgen.field.wording import cable_title, report_text
from ibgen.inventory.field_file import rank_of
from ibgen.model.field import FieldRow
from ibgen.model.grouping import grouped
from ibgen.model.plan import Plan

_REDATE = "Record the right one with a later {}, or delete the other line from the field record."


def overruled(
    plan: Plan, standings: Mapping[str, Standing], rows: Sequence[FieldRow], fresh: Collection[FieldRow]
) -> Iterator[tuple[str, Problem]]:
    """Each warning with its kind. `standings` are those of the cables that have `fresh` rows."""
    for name, own in grouped((row.cable, row) for row in rows if row.cable in standings).items():
        standing, ends = standings[name], planned_ends(plan, name)
        yield from _disagreements(standing, own, fresh)
        yield from _setbacks(plan, standing, fresh)
        for row in own:
            if row not in fresh:
                continue
            if row.state == "failed" and standing.mark.state_of(row.leg) == "tested":
                tests = [other for other in own if other.leg in (0, row.leg) and other.state == "tested"]
                if not any(is_before(row, test) for test in tests):
                    message = f"{name} failed here, but stays tested: no date shows which came last"
                    yield "failed", Problem(row.where, message, _REDATE.format("date or time"))
            if (row.a, row.b) != ends.get(row.leg):
                message = f"the inventory moves {name}, so this row counts only for the plan as issued"
                yield "drafted", Problem(row.where, message, "Issue the change, and report on it again.")


def _disagreements(
    standing: Standing, rows: Sequence[FieldRow], fresh: Collection[FieldRow]
) -> Iterator[tuple[str, Problem]]:
    """A part or a serial that loses, although no date shows that it is out of date."""
    for row in rows:
        for field in ("part", "serial"):
            taken = standing.rows[field]
            value, other = getattr(row, field), getattr(taken, field)
            differs = value and other.upper() not in ("", value.upper())
            is_news = differs and (row in fresh or taken in fresh)
            if is_news and row.state != "failed" and not is_before(row, taken):
                message = (
                    f"{row.cable} has the {field} {quoted(value)} here, "
                    f"and {quoted(other)} at {taken.where}, which is taken"
                )
                yield "disagree", Problem(row.where, message, _REDATE.format("date"))


def _setbacks(plan: Plan, standing: Standing, fresh: Collection[FieldRow]) -> Iterator[tuple[str, Problem]]:
    """A later `pulled` or `plugged` that ends a failure, or takes back a further state."""
    for leg, own in standing.by_leg.items():
        state = standing.mark.state_of(leg)
        if state not in ("pulled", "plugged"):
            continue
        stated = [row for row in own if row.state]
        pairs = [pair for pair in pairwise(by_date(stated)) if is_before(*pair)]
        if (failure := standing.moved_failures.get(leg)) and all(row in fresh for row in stated):
            pairs.append((failure, winner(stated) or failure))
        for earlier, later in pairs:
            is_lost = earlier.state != state and rank_of(earlier) > rank_of(later)
            if not is_lost or later.state not in ("pulled", "plugged") or _is_replacement(later, own):
                continue
            title = cable_title(plan, later.cable, leg)
            old = report_text(earlier.state, earlier.by, earlier.date, earlier.note)
            if later in fresh:
                verb = "clears a failure" if earlier.state == "failed" else "is a step back"
                message = f"{title} is {later.state} here, which {verb}: it was reported {old}"
                where, other = later.where, earlier.where
            elif earlier in fresh:
                new = report_text(later.state, later.by, later.date)
                message = f"{title} is {earlier.state} here, but was later reported {new}"
                where, other = earlier.where, later.where
            else:
                continue
            hint = f"The later row wins; see also {other}. If it is still {earlier.state}, record that again."
            yield f"setback from {earlier.state}", Problem(where, message, hint)


def _is_replacement(row: FieldRow, rows: Sequence[FieldRow]) -> bool:
    """Whether it shows that another cable went in, by a new part or by a serial in place of another."""
    earlier = [other for other in rows if is_before(other, row)]
    serials = {other.serial.upper() for other in earlier if other.serial}
    if row.serial and serials and row.serial.upper() not in serials:
        return True
    return row.part not in ("", row.planned, *(other.part for other in earlier))
