"""Whether a cable is still where it was when someone reported on it."""

from collections.abc import Mapping
from functools import cache, cached_property, partial

from ibgen.field.replugged import read_replugged
from ibgen.inventory.lock import lock_path
from ibgen.inventory.lock.stamps import Stamp, changes_folder, kept_stamps, kept_work_order
from ibgen.inventory.spec import Inventory
from ibgen.model.devices import Host
from ibgen.model.field import FieldRow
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
        return self.moved_by(row.issue, row.cable, row.leg) is not None

    def _is_same_end(self, then: str, now: str) -> bool:
        (old_rack, _, old_rest), (rack, _, rest) = then.rpartition(" U"), now.rpartition(" U")
        is_renamed = old_rack not in self._racks or self._old_names.get(rack) == old_rack
        return old_rest == rest and (old_rack == rack or is_renamed)

    def moved_by(self, issue: str, cable: str, leg: int) -> Stamp | None:
        """The first change after this issue whose work order plugs the leg in anew."""
        for stamp in self.after(issue):
            if not self._replugged(stamp).plugs.isdisjoint([(cable, 0), (cable, leg)]):
                return stamp
        return None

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
        """The first change after this issue whose work order is lost, wholly or in part."""
        return next((stamp for stamp in self.after(issue) if not self._replugged(stamp).is_whole), None)

    def lost_text(self, issue: str) -> str:
        """Why the changes after this issue cannot be followed."""
        folder = changes_folder(self._lock).name
        if stamp := self.damaged_after(issue):
            return f"{folder}/{stamp}/work-order.csv is missing, cut short or altered"
        return f"the folder {folder} lacks changes from issue {issue} on"

    def has_work_order(self, stamp: Stamp) -> bool:
        return kept_work_order(self._lock, str(stamp)).is_file()
