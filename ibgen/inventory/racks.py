"""Rack names, and the keys that describe a rack."""

import re
from collections.abc import Collection, Iterator, Sequence
from typing import Any

from ibgen.diagnostics import quoted, refusal
from ibgen.inventory.limits import check_size
from ibgen.inventory.spec import Racking
from ibgen.model.names import NAME, NAME_RULE, rack_word
from ibgen.model.notices import Where
from ibgen.model.words import counted
from ibgen.reading import hostrange
from ibgen.reading.document import Value

#: A name in quotes, or the text up to the next comma that is outside brackets.
_PIECE = re.compile(r"""\s*(?:'([^']*)'|"([^"]*)"|((?:\[[^\]]*\]|[^,])+))""")
_NUMBERS = r"(?:[0-9]+|\[[^\]]*\])+"
_WORDS_AND_NUMBER = re.compile(rf"(?:.* )?(?!{_NUMBERS} )\S+ {_NUMBERS}")
_SPAN = re.compile(r"U?([0-9]{1,3})(?:-U?([0-9]{1,3}))?", re.IGNORECASE)
#: Stands for a space while a range is expanded.
_SPACE = "\0"


def check_rack_name(name: str, where: Where, cell: str = "") -> str:
    if not NAME.fullmatch(rack_word(name)):
        message = f"{quoted(name)} cannot be a name"
        raise refusal(
            where, f"{cell}: {message}" if cell else message, f"A name {NAME_RULE}. A rack's may hold spaces."
        )
    return name


def rack_names(value: Value, spaced: Collection[str] = ()) -> tuple[str, ...]:
    """The racks in a range, none of them twice.

    A space parts two names, as in any range, unless the name is in quotes, is among the `spaced` ones of
    `site.positions`, or is words and then a number, as `Net 1` and `Row A [1-4]` are.
    """
    seen: dict[str, str] = {}
    for item in value.each():
        where = item.where
        for name in _expanded(item, spaced):
            if (key := rack_word(name).lower()) in seen:
                raise refusal(where, f"{quoted(name)} is listed twice", "Letter case makes no difference.")
            seen[key] = check_rack_name(name, where)
        if len(seen) > hostrange.MAX_NAMES:
            check_size(len(seen), "racks", item.where)
    return tuple(seen.values())


def _expanded(item: Value, spaced: Collection[str]) -> Iterator[str]:
    def kept(match: re.Match[str]) -> str:
        piece = (match[1] or match[2] or match[3] or "").strip()
        if not match[3] or piece in spaced or _WORDS_AND_NUMBER.fullmatch(piece):
            return re.sub(r" (?![^\[]*\])", _SPACE, piece)
        return piece

    names = item.expanded(",".join(map(kept, _PIECE.finditer(str(item.data)))))
    return (name.replace(_SPACE, " ") for name in names)


def read_racking(value: Value, spaced: Collection[str]) -> Racking:
    racks = rack_names(value["racks"], spaced)
    check_size(len(racks), "racks", value["racks"].where)
    return Racking(racks, value.get("per_rack"), value)


class GroupRacks:
    """Reads the `racks` of node groups. Groups that share a hall repeat one range, which is read once."""

    def __init__(self, spaced: Collection[str]) -> None:
        self._spaced = spaced
        self._by_text: dict[str, tuple[str, ...]] = {}
        self._in_lower_case: set[str] = set()

    @property
    def count(self) -> int:
        """How many racks the groups name in all."""
        return len(self._in_lower_case)

    def racking(self, group: Value) -> Racking:
        text = repr(group["racks"].data)
        if text not in self._by_text:
            self._by_text[text] = read_racking(group, self._spaced).racks
            self._in_lower_case.update(map(str.lower, self._by_text[text]))
        return Racking(self._by_text[text], group.get("per_rack"), group)


def rack_keys(value: Value) -> dict[str, Any]:
    """The fields of `RackSize` that `site.rack`, or an entry of `site.racks`, gives."""
    keys = {key: item.data for key, item in value.entries() if key != "renamed_from"}
    if "reserved" in keys:
        keys["reserved"] = _units(value["reserved"])
    return keys


def old_names(names: Sequence[str], value: Value, spaced: Collection[str]) -> dict[str, tuple[str, Where]]:
    """The `renamed_from` of these racks, which names as many."""
    if not value.given:
        return {}
    olds = rack_names(value, spaced)
    if len(olds) != len(names):
        message = f"`renamed_from` names {counted(len(olds), 'rack')}, for {counted(len(names), 'rack')}"
        raise refusal(value.where, message, "Give each its old name, in the same order.")
    return {name: (old, value.where) for name, old in zip(names, olds, strict=True)}


def _units(value: Value) -> tuple[range, ...]:
    units: set[int] = set()
    for item in value.each():
        for text in item.spans():
            if not (match := _SPAN.fullmatch(text)) or not int(match[1]):
                raise refusal(item.where, f"{quoted(text)} is no unit or span of units", "Write `1-2,45-48`.")
            low, high = sorted((int(match[1]), int(match[2] or match[1])))
            units.update(range(max(low, 1), high + 1))
    starts = sorted(u for u in units if u - 1 not in units)
    stops = sorted(u for u in units if u + 1 not in units)
    return tuple(range(start, stop + 1) for start, stop in zip(starts, stops, strict=True))
