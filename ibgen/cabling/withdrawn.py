"""Issued parts that the catalog no longer has. They stay on their links, and no new link takes them.

A lock has a part's number and length. The rest is taken from the entry that is most like it.
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from os.path import commonprefix
from typing import TypeVar

from ibgen.cabling.joints import CageName, Joint, Side
from ibgen.cabling.modules import fits, mates
from ibgen.model.hardware import UNKNOWN, Catalog, Fiber, FixedCable, Module, Stocked
from ibgen.model.issued import Issued
from ibgen.model.wiring import PortName

NOTE = "It stays as issued. The catalog no longer has it, so it is described like its nearest entry."

_Family = TypeVar("_Family", Fiber, FixedCable)


class Withdrawn:
    def __init__(self, catalog: Catalog, lock: Issued) -> None:
        self._catalog, self._lock = catalog, lock
        known = {UNKNOWN, *(number for _, _, number in catalog.part_numbers())}
        self._cables = {name: cable for name, cable in lock.cables.items() if cable.part not in known}
        self._modules: dict[str, Module] = {}

    def carries(self, joint: Joint) -> bool:
        """Whether a direct link has such a cable."""
        return bool(self._cables) and joint.issued_cable(0) in self._cables

    def stock(
        self,
        families: Iterable[_Family],
        joints: Sequence[Joint],
        place: int,
        modules: Mapping[CageName, Module],
    ) -> Iterator[tuple[_Family, Stocked]]:
        """The withdrawn cable at this place of these links, as a length of each family, likeliest first."""
        if not self._cables:
            return
        joint = next((j for j in joints if j.issued_cable(place) in self._cables), None)
        if not (joint and joint.issued_link and self._is_alike(joint) and self._mates(joint, modules)):
            return
        cable = self._cables[joint.issued_cable(place)]
        is_splitter = cable.legs[0][0] > 0
        medium = joint.issued_link.medium
        like = {f.name: f for f in families if f.medium == medium and (f.legs > 1) == is_splitter}
        for family in sorted(like.values(), key=lambda f: -_likeness(f.lengths[0].part, cable.part)):
            nearest = sorted(family.lengths, key=lambda stocked: abs(stocked.length_m - cable.length_m))
            for grade in dict.fromkeys(stocked.grade for stocked in nearest):
                yield family, Stocked(cable.length_m, cable.part, grade=grade)

    def module(self, name: str, joint: Joint, side: Side) -> Module | None:
        """The module that was issued at this end of a link, if the catalog lacks it."""
        if not (name and joint.issued_link and self._is_alike(joint)):
            return None
        if name not in self._modules:
            issued_link = joint.issued_link
            part = self._lock.cables[issued_link.cable_ids[0]].part
            fibers = self._catalog.fibers.values()
            plugs = {(f.connector, f.polish) for f in fibers if any(s.part == part for s in f.lengths)}
            like = [
                module
                for module in self._catalog.modules.values()
                if module.medium == issued_link.medium and fits(module, side.cage_type, issued_link.speed)
                if not plugs or (module.connector, module.polish) in plugs
            ]
            if not like:
                return None
            best = max(like, key=lambda module: (max(module.reach_m.values()), _likeness(module.name, name)))
            self._modules[name] = replace(best, name=name, title="Issued module", assumed=True, note=NOTE)
        return self._modules[name]

    def _is_alike(self, joint: Joint) -> bool:
        """Whether a link has the speed and the kinds of cage that it was issued with."""
        issued_link = joint.issued_link
        assert issued_link is not None
        ends = zip((issued_link.a, issued_link.b), joint.sides, strict=True)
        return issued_link.speed == joint.wire.speed.name and all(
            self._cage_type(port) in ("", side.cage_type.name) for port, side in ends
        )

    def _cage_type(self, port: PortName) -> str:
        """Empty where the lock does not tell."""
        device = self._lock.devices[port.device]
        if model := self._catalog.switches.get(device.model.lower()):
            return model.cage_type.name
        return next((own.cage_type for own in device.ports if own.label == port.label), "")

    def _mates(self, joint: Joint, modules: Mapping[CageName, Module]) -> bool:
        assert joint.issued_link is not None
        issued, now = (
            self._catalog.modules.get(joint.issued_link.a_module.lower()),
            modules.get(joint.sides[0].cage),
        )
        return issued is None or now is None or mates(issued, now)


def _likeness(a: str, b: str) -> int:
    return len(commonprefix([a, b]))  # noqa: RUF071
