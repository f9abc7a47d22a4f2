"""Which of several reports on one cable stands. The answer depends on the set, and never on its order."""

from collections.abc import Sequence
from datetime import UTC, datetime
from functools import lru_cache

from ibgen.inventory.field_file import REPORTED, rank_of
from ibgen.model.field import FieldRow

_DAY_LENGTH = len("2026-03-09")


def is_before(one: FieldRow, other: FieldRow) -> bool:
    """A date with no time is neither before nor after a time of that day, and no date is before nothing."""
    if not (one.date and other.date):
        return False
    if _DAY_LENGTH in (len(one.date), len(other.date)):
        return one.date[:_DAY_LENGTH] < other.date[:_DAY_LENGTH]
    first, second = _moment(one.date), _moment(other.date)
    if first.tzinfo and second.tzinfo:
        return first < second
    return first.replace(tzinfo=None) < second.replace(tzinfo=None)


def latest(rows: Sequence[FieldRow]) -> list[FieldRow]:
    """The rows that no other is later than."""
    timed = [row for row in rows if len(row.date) > _DAY_LENGTH]
    zoned = [row for row in timed if _moment(row.date).tzinfo]
    local = [row for row in timed if not _moment(row.date).tzinfo]
    # Whatever is before any row is before one of these, so the work stays linear.
    last = [max(rows, key=lambda row: row.date[:_DAY_LENGTH])]
    if zoned:
        last.append(max(zoned, key=lambda row: _moment(row.date)))
        last.append(max(zoned, key=lambda row: _moment(row.date).replace(tzinfo=None)))
    if local:
        last.append(max(local, key=lambda row: _moment(row.date)))
    if whole_days := [row for row in rows if len(row.date) == _DAY_LENGTH]:
        last.append(max(whole_days, key=lambda row: row.date))
    # Times with and without an offset can outdate each other in a ring.
    return [row for row in rows if not any(is_before(row, other) for other in last)] or list(rows)


def winner(rows: Sequence[FieldRow]) -> FieldRow | None:
    if len(rows) < 2:
        return rows[0] if rows else None
    return max(
        latest(rows), key=lambda r: (rank_of(r), r.date, *(str(getattr(r, c) or "") for c in REPORTED))
    )


def by_date(rows: Sequence[FieldRow]) -> list[FieldRow]:
    """The dated rows, earliest first. On one day, a whole day goes before a time."""

    def order(row: FieldRow) -> tuple[datetime, int]:
        moment = _moment(row.date)
        return moment if moment.tzinfo else moment.replace(tzinfo=UTC), rank_of(row)

    return sorted((row for row in rows if row.date), key=order)


@lru_cache(maxsize=4096)
def _moment(date: str) -> datetime:
    return datetime.fromisoformat(date)
