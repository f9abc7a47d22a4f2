"""Revise a change that is ordered but not built. Two locks count: the ordered one, and the cabled one."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import replace

from ibgen.change.compare import Change, compare
from ibgen.change.issuing import kept_start
from ibgen.change.notes import likely_rack_renames, likely_renames
from ibgen.diagnostics import InputError
from ibgen.inventory.lock import lock_path, read_lock
from ibgen.inventory.lock.renames import follow_renames
from ibgen.inventory.lock.stamps import changes_folder, kept_stamps
from ibgen.inventory.spec import Inventory
from ibgen.model.issued import Issued, IssuedCable
from ibgen.model.notices import Notice, Where
from ibgen.model.record import record
from ibgen.planner import make_plan


def cabled_lock(inventory: Inventory) -> Issued | None:
    """The lock that the work of the last issue starts from, if that issue keeps one."""
    if not inventory.lock:
        return None
    path = kept_start(inventory.path, inventory.lock.stamp)
    return read_lock(path) if path else None


def unkept_issue(inventory: Inventory) -> Iterator[Notice]:
    """It is no error, since a lock that git merged never had a folder."""
    lock = lock_path(inventory.path)
    if inventory.lock and inventory.lock.stamp not in map(str, kept_stamps(lock)):
        folder = changes_folder(lock).name
        yield Notice(
            "lost-change",
            f"{folder} lacks the issue that this revises, so ibgen takes it that nothing is cabled yet",
            f"If an earlier plan is cabled, get {folder} from git, and revise the lock that it belongs to.",
            where=Where(str(lock)),
        )


def revise(inventory: Inventory, cabled: Issued) -> Change:
    """The change from the ordered plan. That plan is followed, unless the cabled one leaves more alone."""
    assert inventory.lock is not None
    ordered = follow_renames(inventory, inventory.lock)
    standing = follow_renames(inventory, cabled, own=False)

    def following(lock: Issued) -> Change:
        plan = make_plan(replace(inventory, lock=lock))
        change = replace(compare(plan, *ordered), from_cabled=compare(plan, *standing))
        return replace(change, plan=replace(plan, draft=True, stamp="")) if change else change

    def from_cabled() -> Change:
        return following(_replanned(inventory, standing.issued, ordered.issued))

    try:
        change = following(inventory.lock)
    except InputError:
        # The ordered plan itself may be in the way, as when it retired a number that the inventory lists.
        with suppress(InputError):
            return from_cabled()
        raise
    assert change.from_cabled is not None
    if not (change and any(_disturbance(change))):
        return change
    if likely_renames(change.from_cabled) or likely_rack_renames(change.from_cabled):
        return change  # Without their `renamed_from`, the cabled lock would plan these devices as new.
    try:
        return min(change, from_cabled(), key=_disturbance)
    except InputError:
        return change


def _disturbance(change: Change) -> tuple[int, int, int]:
    """How many of the cabled links, devices and addresses the work would touch."""
    work = change.from_cabled
    assert work is not None
    links = [item for item in work.links if item.old]
    devices = [item for item in work.devices.values() if item.old]
    return len(links), len(devices), len(work.readdressed_hosts)


def _replanned(inventory: Inventory, cabled: Issued, ordered: Issued) -> Issued:
    """The lock of a plan that follows the cabled one. Both locks have the inventory's present names.

    A cable that is just as it was ordered keeps its id and number. No other cable gets those.
    """
    ids = cabled.retired | ordered.retired | {*cabled.cables, *ordered.cables}
    numbers = {**cabled.numbers, **ordered.numbers}
    unnumbered = replace(
        inventory,
        lock=replace(cabled, retired=ids.difference(cabled.cables), retired_numbers=numbers),
        labels=replace(inventory.labels, numbering=None),
        site=replace(inventory.site, renamed_racks={}),
        overrides={name: replace(own, renamed_from=None) for name, own in inventory.overrides.items()},
    )
    planned = record(make_plan(unnumbered))
    on_order = {_identity(c): name for name, c in ordered.cables.items() if name not in cabled.cables}
    names = {
        name: name if name in cabled.cables else on_order.get(_identity(cable), name)
        for name, cable in planned.cables.items()
    }
    issued = {**cabled.cables, **ordered.cables}
    cables = {
        names[name]: replace(cable, number=issued.get(names[name], cable).number)
        for name, cable in planned.cables.items()
    }

    def renamed(legs: Iterable[str]) -> tuple[str, ...]:
        return tuple(names[name] + slash + leg for name, slash, leg in (text.partition("/") for text in legs))

    return replace(
        planned,
        links={a: replace(link, cables=renamed(link.cables)) for a, link in planned.links.items()},
        cables=cables,
        retired=ids.difference(cables),
        retired_numbers=numbers,
        stamp=ordered.stamp,
    )


def _identity(cable: IssuedCable) -> tuple[object, ...]:
    return cable.kind, cable.part, cable.legs
