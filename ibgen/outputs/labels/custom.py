"""What the customer's conventions put on a cable's labels: numbers, colors, and lines of their own."""

from collections.abc import Iterable
from functools import cached_property
from typing import NamedTuple

from ibgen.model.marking import cable_rails, color_text, numbers_in_bundles
from ibgen.model.names import leg_name
from ibgen.model.patterns import END_FIELDS, TextPattern
from ibgen.model.plan import Plan
from ibgen.model.wiring import Cable, End
from ibgen.model.words import figure
from ibgen.outputs._racks import place_text, slot_of
from ibgen.outputs.labels.label import Lines

_Values = dict[str, str | int]

_MEDIA = {"dac": "DAC", "acc": "ACC", "aoc": "AOC", "multimode": "MM", "single-mode": "SM", "unknown": ""}
#: A line with one of these is bold.
_PROMINENT = frozenset({"id", "number", *(name for name in END_FIELDS if name.startswith("near"))})


class CustomText(NamedTuple):
    title: str
    before: Lines
    #: In place of the usual lines. None where those stand.
    instead: Lines | None
    after: Lines

    def around(self, usual: Lines) -> Lines:
        return (*self.before, *(usual if self.instead is None else self.instead), *self.after)


class Conventions:
    def __init__(self, plan: Plan) -> None:
        self._plan = plan
        self._wording = wording = plan.labels.wording
        self._colors = plan.labels.rail_colors
        self._rails = cable_rails(plan) if self._colors or "rail" in wording.fields else {}
        self._has_patterns = bool(wording.issued())
        #: Whether any label differs from the usual one.
        self.apply = bool(plan.numbers or self._colors or self._has_patterns)

    def colors(self, cable: Cable, leg: int) -> tuple[str, ...]:
        rails = self._rails.get(leg_name(cable.id, leg), ())
        return tuple(self._colors[rail].rgb for rail in rails if rail in self._colors)

    def color_name(self, cable: Cable, leg: int) -> str:
        return color_text(self._rails.get(leg_name(cable.id, leg), ()), self._colors)

    def text(self, cable: Cable, leg: int, ends: tuple[End, End] | None) -> CustomText:
        """`ends` are the near and the far one. A splitter's head has several, so it keeps its usual lines."""
        values: _Values = {
            "id": cable.id,
            "number": self._plan.numbers.get(cable.id, ""),
            "color": self.color_name(cable, leg),
        }
        title, lines, extra_lines = self._wording.title, self._wording.lines, self._wording.extra_lines
        if self._has_patterns:
            values |= self._cable_values(cable, leg)
        if ends is None:
            extra_lines = tuple(p for p in (*lines, *extra_lines) if p.fields.isdisjoint(END_FIELDS))
            lines = ()
        elif self._has_patterns:
            values |= self._end_values("near", ends[0]) | self._end_values("far", ends[1])
        if title and "id" not in title.fields and not values["number"]:
            title = None
        shown = set(title.fields if title else ["id"]).union(*(p.fields for p in (*lines, *extra_lines)))
        unshown = [
            str(values[name]) for name in ("id", "number", "color") if values[name] and name not in shown
        ]
        return CustomText(
            leg_name(title.text.format_map(values).strip() if title else cable.id, leg),
            (("  ".join(unshown), True),) if unshown else (),
            _filled(lines, values) if lines else None,
            _filled(extra_lines, values),
        )

    def _cable_values(self, cable: Cable, leg: int) -> _Values:
        form = "splitter" if cable.head else "" if cable.kind == "direct" else cable.kind
        fiber = "fiber" if cable.medium in ("multimode", "single-mode") else ""
        return {
            "type": f"{_MEDIA[cable.medium]} {form or fiber}".strip(),
            "part": cable.part,
            "length": length_text(cable),
            "fabric": cable.fabric,
            "bundle": cable.bundle,
            "in_bundle": self._in_bundles.get(cable.id, 0),
            "rail": "+".join(map(str, self._rails.get(leg_name(cable.id, leg), ()))),
        }

    def _end_values(self, side: str, end: End) -> _Values:
        place = place_text(end.rack, end.u, slot_of(self._plan, end.device))
        return {
            side: f"{place} {end}",
            f"{side}_place": place,
            f"{side}_rack": end.rack,
            f"{side}_u": end.u,
            f"{side}_device": end.device,
            f"{side}_port": end.port,
        }

    @cached_property
    def _in_bundles(self) -> dict[str, int]:
        return numbers_in_bundles(self._plan) if "in_bundle" in self._wording.fields else {}


def length_text(cable: Cable) -> str:
    """A length that rests on an assumed floor is not fit for a label that stays for years."""
    return f"{figure(cable.length_m)} m" if cable.length_m and not cable.run.assumed else ""


def _filled(patterns: Iterable[TextPattern], values: _Values) -> Lines:
    """A line whose fields are all empty is left out."""
    return tuple(
        (" ".join(pattern.text.format_map(values).split()), not _PROMINENT.isdisjoint(pattern.fields))
        for pattern in patterns
        if not pattern.fields or any(values[name] != "" for name in pattern.fields)
    )
