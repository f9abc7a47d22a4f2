"""Whether a cable is still where it was when someone reported on it."""

from collections.abc import Iterator, Mapping
from functools import cache, cached_property, partial

from ibgen.field.replugged import read_replugged
from ibgen.inventory.lock import lock_path
from ibgen.inventory.lock.stamps import Stamp, changes_folder, kept_stamps, kept_work_order
from ibgen.inventory.spec import Inventory
from ibgen.model.devices import Host
from ibgen.model.field import FieldRow
from ibgen.model.notices import Notice, Where
from ibgen.model.plan import Plan
from ibgen.model.wiring import End, PortName

#: Both ends of each leg, by its number.
LegEnds = Mapping[int, tuple[str, str]]


def planned_ends(plan: Plan, cable: str) -> LegEnds:
    """By place and not by device, since a device that gets another name moves no cable."""

    def text(end: End) -> str:
        device = plan.devices[end.device]
        return _end_text(end.rack, end.u, device.slot if isinstance(device, Host) else 0, end.port)

    return {leg.number: (text(leg.a), text(leg.b)) for leg in plan.cables[cable].legs}


def issued_ends(plan: Plan, cable: str) -> LegEnds:
    lock = plan.lock
    assert lock is not None

    def text(end: PortName) -> str:
        device = lock.devices[end.device]
        return _end_text(device.rack, device.u, device.slot, end.label)

    return {number: (text(a), text(b)) for number, a, b in lock.cables[cable].legs}


def _end_text(rack: str, u: int, slot: int, port: str) -> str:
    return f"{rack} U{u} slot {slot} {port}" if slot else f"{rack} U{u} {port}"


class Moves:
    """A row's own ends show most moves. The kept work orders show the rest, such as there and back."""

    def __init__(self, plan: Plan, inventory: Inventory) -> None:
        self._racks = plan.racks
        self._old_names = {name: old for name, (old, _) in inventory.site.renamed_racks.items()}
        self._lock = lock_path(inventory.path)
        self._stamp = inventory.lock.stamp if inventory.lock else ""
        self._replugged = cache(partial(read_replugged, self._lock))
        self._later: dict[str, list[Stamp]] = {}
        self._rows = inventory.field_record.rows

    @cached_property
    def kept(self) -> list[Stamp]:
        return kept_stamps(self._lock)

    def has_moved(self, row: FieldRow, ends: tuple[str, str]) -> bool:
        """A row that was written by hand may have no ends."""
        then = (row.a, row.b)
        if row.a and then != ends:
            orders = (ends, ends[::-1])
            if not any(all(map(self._is_same_end, then, now)) for now in orders):
                return True
        changes = self._replugging(row.issue, row.cable, row.leg)
        return any(self._is_built(stamp, row.cable) for stamp in changes)

    def _is_same_end(self, then: str, now: str) -> bool:
        (old_rack, _, old_rest), (rack, _, rest) = then.rpartition(" U"), now.rpartition(" U")
        is_renamed = old_rack not in self._racks or self._old_names.get(rack) == old_rack
        return old_rest == rest and (old_rack == rack or is_renamed)

    def moved_by(self, issue: str, cable: str, leg: int) -> Stamp | None:
        """The first change after this issue whose work order plugs the leg in anew."""
        return next(self._replugging(issue, cable, leg), None)

    def _replugging(self, issue: str, cable: str, leg: int) -> Iterator[Stamp]:
        own = (cable, 0), (cable, leg)
        return (stamp for stamp in self.after(issue) if not self._replugged(stamp).plugs.isdisjoint(own))

    def _is_built(self, stamp: Stamp, cable: str) -> bool:
        """A revised change was never built, unless a crew reported on the cable while it was issued."""
        return str(stamp) not in self._revised or (str(stamp), cable) in self._reported

    @cached_property
    def _revised(self) -> set[str]:
        return {self._replugged(stamp).revises for stamp in self.kept}

    @cached_property
    def _reported(self) -> set[tuple[str, str]]:
        return {(row.issue, row.cable) for row in self._rows}

    def find(self, issue: str) -> Stamp | None:
        """A stamp may come without its number."""
        return next((s for s in reversed(self.kept) if issue in (str(s), s.digest)), None)

    def after(self, issue: str) -> list[Stamp]:
        if issue not in self._later:
            own = self.find(issue) if issue not in ("", self._stamp) else None
            self._later[issue] = [stamp for stamp in self.kept if stamp.number > own.number] if own else []
        return self._later[issue]

    def can_follow(self, issue: str) -> bool:
        """Whether every change from this issue to the present one is kept whole. A draft has none."""
        # The present stamp has no number where its change is not kept.
        if not (issue and self._stamp) or issue.endswith(self._stamp):
            return True
        then, now = self.find(issue), self.find(self._stamp)
        if then is None or now is None or self.damaged_after(issue):
            return False
        return {stamp.number for stamp in self.kept}.issuperset(range(then.number, now.number))

    def damaged_after(self, issue: str) -> Stamp | None:
        """The first change after this issue that is partly lost."""
        return next((stamp for stamp in self.after(issue) if self._replugged(stamp).lost_file), None)

    def lost_text(self, issue: str) -> str:
        """Why the changes after this issue cannot be followed."""
        folder = changes_folder(self._lock).name
        if stamp := self.damaged_after(issue):
            return f"{folder}/{stamp}/{self._replugged(stamp).lost_file} is missing, cut short or altered"
        return f"the folder {folder} lacks changes from issue {issue} on"

    def undone_warnings(self) -> Iterator[Notice]:
        """A change and its undoing leave the lock as it was, so only their folders show them."""
        if not self._stamp:
            return
        folder, now = changes_folder(self._lock).name, self.find(self._stamp)
        if now and now.number < self.kept[-1].number:
            yield Notice(
                "lost-change",
                f"{folder} has the change {self.kept[-1]}, but the lock is that of the earlier issue {now}",
                "Get the latest lock and changes from git. If that change was never ordered or cabled, delete"
                " its folder.",
                where=Where(str(self._lock)),
            )
        elif not now:
            issues = {row.issue for row in self._rows if row.issue.endswith(f"-{self._stamp}")}
            for issue in sorted(issues):
                yield Notice(
                    "lost-change",
                    f"{folder} lacks issue {issue}, so a change that was undone since would not show",
                    f"Get {folder} from git.",
                    where=Where(str(self._lock)),
                )

    def has_work_order(self, stamp: Stamp) -> bool:
        return kept_work_order(self._lock, str(stamp)).is_file()
