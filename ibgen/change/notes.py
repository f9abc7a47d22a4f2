"""What the link counts hide: the fate of the issued cables, and signs of a mistaken edit."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

from ibgen.change.compare import Change, LinkChange
from ibgen.change.work import Work
from ibgen.field.changes import CHANGE_CODE
from ibgen.model.graph import LEAF
from ibgen.model.notices import Notice
from ibgen.model.words import capitalized, counted, listed


@dataclass(frozen=True, kw_only=True)
class CableFates:
    """Ids of issued cables."""

    replugged: tuple[str, ...]
    #: It comes out, and a link that it carried stays in service.
    replaced: tuple[str, ...]
    removed: tuple[str, ...]


def cable_fates(work: Work) -> CableFates:
    unplugged, plugged, out = (
        {action.cable for action in work.actions if action.verb == verb}
        for verb in ("unplug", "plug", "remove")
    )
    serving = {name for item in work.change.links if item.old and item.new for name in item.old.cable_ids}
    return CableFates(
        replugged=tuple(sorted(unplugged & plugged)),
        replaced=tuple(sorted(out & serving)),
        removed=tuple(sorted(out - serving)),
    )


def review_notes(work: Work, cables: CableFates) -> Iterator[str]:
    change = work.change
    fates = [f"{len(ids):,} {fate}" for fate, ids in vars(cables).items() if ids]
    if change.moves_cables and fates:
        yield f"Issued cables: {', '.join(fates)}."
    if outgrown := _outgrown(change):
        yield (
            f"The run of {counted(outgrown, 'link')} is now longer than the issued cable, though neither end"
            " moves. If the cables are in place and reach, undo the edit of `site` or measure `site.runs`."
        )
    if any(step.stranded for step in work.steps) and _changes_two_tiers(change):
        yield (
            "Leaves and the switches above them both change, so the fabric is in two parts for some steps."
            " To keep it whole, issue the change of each tier by itself, with cables that suit in between."
        )
    if change.from_format_1:
        unseen = "The lock is of format 1, so edits of a host's face, HCA names, gateways and substitutes"
        if change:
            yield f"{unseen} are not seen. If you made any, issue the rest first, and then those."
        else:
            yield (
                f"{unseen} are not seen. To have them seen, undo any that you made, run"
                " `ibgen lock --upgrade` on the inventory, and make them again."
            )
    if change.forgotten:
        yield (
            f"The lock no longer retires {listed(change.forgotten, 4)}, so two cables may get one label."
            " It was reverted, deleted or is behind. Take the issued lock, and run `ibgen lock` again."
        )


def _changes_two_tiers(change: Change) -> bool:
    """Whether leaves and switches above them are handled. One whose rack may only have a new name is not."""
    old_racks = likely_rack_renames(change)
    levels = set()
    for item in change.devices.values():
        if item.interrupts and item.old and item.new:
            rack = old_racks.get(item.new.rack)
            stays = (item.old.rack, item.old.u, item.old.face) == (rack, item.new.u, item.new.face)
            if not stays or "replaced" in item.kinds or "port-mode" in item.kinds:
                levels.add(change.new.level(item.name))
    return LEAF in levels and max(levels) > LEAF


def field_warnings(change: Change) -> list[Notice]:
    """What the field record has against the work. The record grows, so these belong in no kept file."""
    return [notice for notice in change.plan.warnings if notice.code == CHANGE_CODE]


def warning_text(notice: Notice) -> str:
    return f"{capitalized(notice.message)}. {notice.hint}"


def likely_renames(change: Change) -> dict[str, str]:
    """A device that takes the very place of its like may only have a new name. Gives the old by the new."""
    gone = defaultdict(list)
    for item in change.devices_that("removed"):
        if item.old and item.old.role != "panel":
            gone[item.old.rack, item.old.u, item.old.model].append(item.name)
    return {
        item.name: old_names.pop(0)
        for item in change.devices_that("added")
        if item.new and (old_names := gone.get((item.new.rack, item.new.u, item.new.model)))
    }


def likely_rack_renames(change: Change) -> dict[str, str]:
    """A rack that is gone, with most of its devices in a new one, may only have a new name. Old by new."""
    issued = Counter(device.rack for device in change.old.devices.values() if device.role != "panel")
    moves = Counter(
        (item.old.rack, item.new.rack) for item in change.devices_that("re-racked") if item.old and item.new
    )
    found: dict[str, str] = {}
    for (old, new), count in moves.most_common():
        takes_over = old not in change.plan.racks and new not in issued and 2 * count >= issued[old]
        if takes_over and old not in found.values():
            found.setdefault(new, old)
    return {name: found[name] for name in change.plan.racks if name in found}


def _outgrown(change: Change) -> int:
    """How many links need a longer cable for no other work on them or on their cables."""
    others = [item for item in change.links if not change.stays_put(item)]
    handled = {name for item in others for name in item.cable_ids}
    alone = (item for item in change.links if change.stays_put(item) and handled.isdisjoint(item.cable_ids))
    return len([item for item in alone if _is_longer(change, item)])


def _is_longer(change: Change, item: LinkChange) -> bool:
    old, new = item.old, item.new
    assert old is not None and new is not None
    alike = (old.medium, old.speed, len(old.cables)) == (new.medium, new.speed, len(new.cables))
    cables = zip(old.cable_ids, new.cable_ids, strict=False)
    return alike and any(
        change.plan.cables[now].run.length_m > change.old.cables[was].length_m for was, now in cables
    )
