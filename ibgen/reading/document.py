"""A checked YAML document whose every value knows its line."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import repeat
from typing import Any

from ibgen.diagnostics import InputError, Problems, quoted, refusal
from ibgen.model.notices import Where
from ibgen.reading import hostrange, yamltree
from ibgen.reading.schema import Checker, line_of
from ibgen.reading.yamltree import KeyPath

#: In all the ranges of one file. A full subnet whose every host is in the most partitions stays below it.
_MAX_NAMES_IN_ALL = 4_000_000


@dataclass(eq=False)
class _Source:
    """What all values of one file share."""

    name: str
    lines: Mapping[KeyPath, int]
    #: The paths with an error, and those around them.
    with_error: frozenset[KeyPath]
    names_left: int = _MAX_NAMES_IN_ALL


# Nothing changes a Value, but a frozen dataclass is slow to make.
@dataclass(slots=True, unsafe_hash=True)
class Value:
    """A place in a document. `data` is None where the key is not given, or failed the schema."""

    data: Any
    path: KeyPath
    source: _Source

    def __getitem__(self, key: str) -> "Value":
        return Value(self.get(key), (*self.path, key), self.source)

    @property
    def given(self) -> bool:
        return self.data is not None

    @property
    def where(self) -> Where:
        return Where(self.source.name, line_of(self.source.lines, self.path))

    @property
    def has_error(self) -> bool:
        """An error in or below this value has been reported."""
        return self.path in self.source.with_error

    def get(self, key: str, default: Any = None) -> Any:
        data = self.data.get(key) if isinstance(self.data, dict) else None
        return default if data is None else data

    def need(self, key: str) -> Any:
        """A required key. If it is bad or missing, that is reported already: raise an error with no cause."""
        data = self.get(key)
        if data is None:
            raise InputError([])
        return data

    def entries(self) -> Iterator[tuple[str, "Value"]]:
        """The keys and values of a mapping."""
        if isinstance(self.data, dict):
            for key in self.data:
                yield key, self[key]

    def each(self) -> list["Value"]:
        """The items of a list. A single value counts as a list of one."""
        if not isinstance(self.data, list):
            return [self] if self.given else []
        items = enumerate(self.data)
        return [Value(item, (*self.path, index), self.source) for index, item in items if item is not None]

    def names(self) -> list[tuple[str, Where]]:
        """The names in a host range or a list of them, in order, each with its line."""
        names: list[tuple[str, Where]] = []
        for item in self.each():
            where = item.where
            names += zip(item.expanded(item.data), repeat(where))
            if len(names) > hostrange.MAX_NAMES:
                raise refusal(where, f"the list holds more than the limit of {hostrange.MAX_NAMES:,} names")
        return names

    def spans(self) -> list[str]:
        """The words of a text such as `1 - 4, 9`: `1-4` and `9`."""
        return re.sub(r"\s*-\s*", "-", str(self.data)).replace(",", " ").split()

    def expanded(self, ranges: str) -> list[str]:
        """The names in `ranges`, which this value holds. They count against the limit of the whole file."""
        if self.source.names_left < 0:
            message = f"the file's ranges hold more than the limit of {_MAX_NAMES_IN_ALL:,} names in all"
            raise refusal(Where(self.source.name), message, "Look for a mistyped range.")
        try:
            names = hostrange.expand(ranges)
        except hostrange.RangeError as error:
            hint = "A range looks like dgx[01-31,40] or r[1-4]c[01-18]."
            raise refusal(self.where, f"cannot expand {quoted(self.data)}: {error}", hint) from None
        self.source.names_left -= len(names)
        return names


def parse_document(text: str, name: str, schema: str, problems: Problems, check: bool = True) -> Value:
    """Read YAML text under `schemas/<schema>.schema.json`. Bad values go to `problems` and are left out."""
    data, lines = yamltree.parse(text, name, problems)
    if not isinstance(data, dict):
        found = "is empty" if data is None else "does not hold keys and values"
        raise refusal(Where(name), f"the file {found}", f"An ibgen {schema} file starts with `version: 1`.")
    version = data.get("version")
    if isinstance(version, str) and version.isascii() and version.isdigit() and version.lstrip("0") > "1":
        where = Where(name, lines["version",])
        raise refusal(where, f"this ibgen reads version 1, not {quoted(version)}", "Upgrade ibgen.")
    checker = Checker(schema, name, lines, problems)
    data = checker.typed(data)
    if check:
        checker.check(data)
    with_error = frozenset(path[:length] for path in checker.bad_paths for length in range(len(path) + 1))
    return Value(data, (), _Source(name, lines, with_error))
