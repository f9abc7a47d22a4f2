"""Where a drafted change handles a cable that is not as the lock has it.

The lock and the work order never depend on the record, so these are warnings, and no kept file holds them.
"""

from collections.abc import Iterator, Mapping
from functools import cached_property

from ibgen.field.fitting import Fitter
from ibgen.field.moves import issued_ends, planned_ends
from ibgen.field.precedence import winner
from ibgen.field.standing import Standing
from ibgen.field.wording import cable_title, report_text
from ibgen.model.field import Mark, RemovedCable
from ibgen.model.issued import Issued
from ibgen.model.notices import Notice
from ibgen.model.plan import Plan
from ibgen.model.wiring import Cable, PortName

CHANGE_CODE = "field-change"


def change_warnings(
    plan: Plan,
    fitter: Fitter,
    standings: Mapping[str, Standing],
    fitted: Mapping[str, str],
    removed: Mapping[str, RemovedCable],
) -> Iterator[Notice]:
    if not plan.lock:
        return
    draft = _DraftedChange(plan, plan.lock, fitter, fitted)
    for name, standing in standings.items():
        mark = standing.mark
        if (mark.fitted or mark.failed_before_move or mark.state == "failed") and draft.replugs(name):
            yield from draft.about_replugged(name, standing)
    for name, cable in removed.items():
        if name in plan.lock.cables:
            yield from draft.about_removed(name, cable)


class _DraftedChange:
    def __init__(self, plan: Plan, lock: Issued, fitter: Fitter, fitted: Mapping[str, str]) -> None:
        self._plan, self._lock, self._fitter, self._fitted = plan, lock, fitter, fitted

    def replugs(self, name: str) -> bool:
        """Whether an end of an issued cable moves or is turned, or gets another device or module."""
        plan, lock = self._plan, self._lock
        if name not in lock.cables:
            return False
        if issued_ends(plan, name) != planned_ends(plan, name):
            return True
        for link in self._fitter.links_of[name]:
            issued = lock.links.get(link.a.name)
            if issued and (issued.a_module, issued.b_module) != (link.a.module, link.b.module):
                return True
        return any(self._is_remounted(end.device) for leg in plan.cables[name].legs for end in (leg.a, leg.b))

    def _is_remounted(self, name: str) -> bool:
        issued, device = self._lock.devices.get(name), self._plan.devices[name]
        if issued is None or (issued.model, issued.part) != (device.model.name, device.part):
            return True
        # A lock of format 1 has no faces.
        return issued.face not in (None, device.face)

    def about_replugged(self, name: str, standing: Standing) -> Iterator[Notice]:
        mark, cable, title = standing.mark, self._plan.cables[name], cable_title(self._plan, name)
        row = standing.rows["state"] if mark.state == "failed" else winner(standing.open_failures)
        if row:
            report = report_text("failed", row.by, row.date, row.note)
            message = f"the change reuses cable {title}, which is reported {report}"
            hint = "The work order takes it to be sound. Repair or replace it, and report on it again."
            yield Notice(CHANGE_CODE, message, hint, where=row.where)
        if mark.fitted:
            verdict = self._verdict(cable, mark.fitted, "there")
            message = (
                f"the change replugs cable {title}, which is {_fitted_text(mark, cable.part)}; {verdict}"
            )
            hint = "The work order names the planned part."
            yield Notice(CHANGE_CODE, message, hint, where=standing.rows["part"].where)

    def about_removed(self, name: str, cable: RemovedCable) -> Iterator[Notice]:
        mark = cable.mark
        start = f"the change takes out cable {cable_title(self._plan, name)}, which is"
        if mark.state == "failed":
            message = f"{start} reported {report_text('failed', mark.by, mark.date, mark.note)}"
            hint = (
                "The work order takes it to be sound. If it reuses this cable for a new one, order another."
            )
            yield Notice(CHANGE_CODE, message, hint, where=cable.where)
        if mark.fitted:
            message = f"{start} {_fitted_text(mark, cable.planned)}"
            hint = "The work order and its order go by the planned part."
            if mark.state != "failed" and (new := self._successor(name)):
                role = f"as the new cable {cable_title(self._plan, new.id)}, planned as {new.part}"
                message += f"; {self._verdict(new, mark.fitted, role)}"
                hint += f" If you use it again, record its part and serial for {new.id}."
            yield Notice(CHANGE_CODE, message, hint, where=cable.where)

    def _verdict(self, cable: Cable, part: str, role: str) -> str:
        if not self._fitter.is_checked(cable, part):
            return f"it cannot be checked whether it would serve {role}"
        fault = self._fitter.fault(cable, part, self._fitted)
        return f"it would not serve {role}: {fault}" if fault else f"it would serve {role}"

    def _successor(self, name: str) -> Cable | None:
        """The new cable at one of its ports."""
        ends = (end for _, a, b in self._lock.cables[name].legs for end in (a, b))
        return next((self._new_cables[end] for end in ends if end in self._new_cables), None)

    @cached_property
    def _new_cables(self) -> Mapping[PortName, Cable]:
        new = (cable for name, cable in self._plan.cables.items() if name not in self._lock.cables)
        return {PortName(end.device, end.port): c for c in new for leg in c.legs for end in (leg.a, leg.b)}


def _fitted_text(mark: Mark, planned: str) -> str:
    serial = f" (serial {mark.serial})" if mark.serial else ""
    return f"fitted as {mark.fitted}{serial} and not as {planned}"
