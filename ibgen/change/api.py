"""`ibgen diff` as a function."""

import json
import os
from collections.abc import Mapping
from dataclasses import dataclass, field
from types import MappingProxyType
from typing import Any

from ibgen.change.baseline import review_inventory
from ibgen.change.review import Review, review_data
from ibgen.change.work import step_title
from ibgen.inventory.spec import Inventory


@dataclass(frozen=True, kw_only=True)
class DiffStep:
    """One step of the work order."""

    number: int
    title: str
    #: What the routes carry, as a share of the usual. None where that is not worked out.
    promised_percent: int | None
    #: The share of the line rate that is up in its middle.
    cabled_percent: int
    #: The working hosts that it cuts off.
    offline: tuple[str, ...]


@dataclass(frozen=True, kw_only=True)
class Diff:
    """What an inventory changes against the issued plan."""

    summary: str
    changed: bool
    #: What the plan is compared with, such as `pod.lock`. None where nothing is issued.
    against: str | None
    #: Counts of links. The reworked ones are among the kept.
    added: int
    removed: int
    moved: int
    kept: int
    reworked: int
    #: Each word of `--fail-on` that applies, with its reason.
    concerns: Mapping[str, str]
    notes: tuple[str, ...]
    #: Counts by part number, without spares.
    to_order: Mapping[str, int]
    steps: tuple[DiffStep, ...]
    _review: Review = field(repr=False, compare=False)

    def as_dict(self) -> dict[str, Any]:
        """All that `ibgen diff --json` prints."""
        data: dict[str, Any] = json.loads(json.dumps(review_data(self._review)))
        return data


def diff(inventory: Inventory, against: str | os.PathLike[str] | None = None, *, built: bool = True) -> Diff:
    """Compare an inventory's plan with its lock, or with the lock file or git revision `against`.

    `built=False` says that the issued plan is not cabled yet. Nothing is written. Raises InputError where the
    inventory cannot be built or `against` cannot be read.
    """
    review = review_inventory(inventory, None if against is None else os.fspath(against), built)
    steps = (
        DiffStep(
            number=step.number,
            title=step_title(step),
            promised_percent=review.promises.percents.get(step.number),
            cabled_percent=step.bandwidth.percent,
            offline=step.offline,
        )
        for step in review.work.steps
    )
    return Diff(
        summary=review.headline,
        changed=bool(review.change),
        against=review.against or None,
        **review.change.counts,
        concerns=MappingProxyType(dict(review.concerns)),
        notes=tuple(review.notes),
        to_order=MappingProxyType(dict(sorted(review.work.supplies.to_order.items()))),
        steps=tuple(steps),
        _review=review,
    )


def review_behind(result: Diff) -> Review:
    """For the command, which also prints the review and writes its files."""
    return result._review
