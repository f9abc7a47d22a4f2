"""YAML to plain data with a side table of lines.

Every scalar stays text, so that `3:1`, `010`, `no` and hex GUIDs mean what they say. The schema decides
later which of them are numbers.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import yaml

from ibgen.diagnostics import Problems, quoted, refusal
from ibgen.model.notices import Where

MAX_YAML_BYTES = 16 * 2**20
_MAX_DEPTH = 32
#: Keys and values, with every alias counted at its full size.
_MAX_VALUES = 1_000_000

KeyPath = tuple[str | int, ...]

_LOADER = getattr(yaml, "CSafeLoader", yaml.SafeLoader)
_TOO_DEEP = f"the YAML nests deeper than the limit of {_MAX_DEPTH} levels"
_NULLS = ("", "~", "null", "Null", "NULL")


@dataclass(slots=True)
class _Node:
    """A YAML value, with its line and its extent once aliases are expanded."""

    value: str | list["_Node"] | dict[str, "_Node"] | None
    line: int
    size: int = 1
    height: int = 1


def parse(text: str, name: str, problems: Problems) -> tuple[Any, dict[KeyPath, int]]:
    """The data, and the line of each key and item. Keys that start with `x-` are notes, and dropped."""
    if indent := re.search(r"^ *\xa0", text, re.MULTILINE):
        where = Where(name, text.count("\n", 0, indent.start()) + 1)
        raise refusal(where, "this line is indented with non-breaking spaces", "Use plain spaces.")
    try:
        root = _Composer(iter(yaml.parse(text, Loader=_LOADER)), name, problems).document()
    except yaml.YAMLError as error:
        raise refusal(*_syntax_error(error, text, name)) from None
    lines: dict[KeyPath, int] = {}
    return _plain(root, (), lines), lines


class _Composer:
    def __init__(self, events: Iterator[Any], name: str, problems: Problems) -> None:
        self._events = events
        self._name = name
        self._problems = problems
        self._anchors: dict[str, _Node] = {}
        self._size = 0

    def document(self) -> _Node:
        root = _Node(None, 1)
        for event in self._events:
            if isinstance(event, yaml.DocumentStartEvent):
                node = self._node(next(self._events), 1)
                if root.value is not None and node.value is not None:
                    raise refusal(
                        self._at(node.line),
                        "a second YAML document starts here",
                        "Remove the `---` above it.",
                    )
                if node.value is not None:
                    root = node
        return root

    def _node(self, event: Any, depth: int) -> _Node:
        line = event.start_mark.line + 1
        if isinstance(event, yaml.AliasEvent):
            if event.anchor not in self._anchors:
                raise refusal(
                    self._at(line), f"no anchor {quoted(event.anchor)} is complete above this alias"
                )
            target = self._anchors[event.anchor]
            self._count(target.size, depth + target.height - 1, line)
            return _Node(target.value, line, target.size, target.height)
        self._count(1, depth, line)
        if event.tag and not re.fullmatch(r"!|tag:yaml.org,2002:(str|int|float|bool|map|seq)", event.tag):
            raise refusal(
                self._at(line), f"the YAML tag {quoted(event.tag)} has no meaning here", "Remove it."
            )
        if isinstance(event, yaml.ScalarEvent):
            node = _Node(None if not event.style and event.value in _NULLS else event.value, line)
        else:
            children = []
            while not isinstance(child := next(self._events), yaml.CollectionEndEvent):
                children.append(self._node(child, depth + 1))
            value = children if isinstance(event, yaml.SequenceStartEvent) else self._mapping(children)
            height = 1 + max((child.height for child in children), default=0)
            node = _Node(value, line, 1 + sum(child.size for child in children), height)
        if event.anchor:
            self._anchors[event.anchor] = node
        return node

    def _mapping(self, children: list[_Node]) -> dict[str, _Node]:
        merged: dict[str, _Node] = {}
        own: dict[str, _Node] = {}
        for key, node in zip(children[::2], children[1::2], strict=True):
            if not isinstance(key.value, str):
                self._problems.add(
                    self._at(key.line), "a key must be a word", "Put quotes around text that holds {} or []."
                )
            elif key.value == "<<":
                for source in node.value if isinstance(node.value, list) else [node]:
                    if isinstance(source.value, dict):
                        merged = source.value | merged
                    else:
                        self._problems.add(self._at(key.line), "`<<` merges only mappings")
            elif key.value in own:
                first = f"The first is on line {own[key.value].line}. Keep one, or join them."
                self._problems.add(self._at(key.line), f"{quoted(key.value)} is given twice", first)
            else:
                own[key.value] = _Node(node.value, key.line, node.size, node.height)
        return merged | own

    def _at(self, line: int) -> Where:
        return Where(self._name, line)

    def _count(self, size: int, depth: int, line: int) -> None:
        self._size += size
        if depth > _MAX_DEPTH:
            raise refusal(self._at(line), _TOO_DEEP)
        if self._size > _MAX_VALUES:
            raise refusal(
                self._at(line),
                f"with its aliases expanded, the YAML holds more than the limit of {_MAX_VALUES:,} values",
                "Use host ranges, and keep long lists of links in a CSV file.",
            )


def _plain(node: _Node, path: KeyPath, lines: dict[KeyPath, int]) -> Any:
    lines[path] = node.line
    if isinstance(node.value, list):
        return [_plain(item, (*path, index), lines) for index, item in enumerate(node.value)]
    if isinstance(node.value, dict):
        items = node.value.items()
        return {key: _plain(item, (*path, key), lines) for key, item in items if not key.startswith("x-")}
    return node.value


def _syntax_error(error: yaml.YAMLError, text: str, name: str) -> tuple[Where, str, str]:
    mark = getattr(error, "problem_mark", None)
    if mark is None:
        found = re.search(r"[^\t\n\x20-\x7e\x85\xa0-\ud7ff\ue000-\ufffd\U00010000-\U0010ffff]", text)
        line = text.count("\n", 0, found.start() if found else 0) + 1
        return Where(name, line), "this line holds a control character", "Delete it."
    lines = text.rstrip("\n").split("\n")
    line = min(mark.line + 1, len(lines))
    source = lines[line - 1]
    # libyaml scans ahead within a line, and so may reach its own limit before the composer sees a bracket.
    scanned = source[: mark.column + 1]
    depth = sum(map(scanned.count, "[{")) - sum(map(scanned.count, "]}"))
    if scanned.endswith(("[", "{")) and depth > _MAX_DEPTH:
        return Where(name, line), _TOO_DEEP, ""
    context = getattr(error, "context_mark", None)
    if re.search(r"^(<{7}|={7}|>{7})", text, re.MULTILINE):
        hint = "The file holds the conflict marks of an unfinished merge. Resolve them."
    elif re.match(r" *\t", source):
        hint = "Indent with spaces, not tabs."
    elif re.search(r"[{\[].*\w\[", source):
        hint = 'Inside {} or [], put quotes around a range: "dgx[01-04]".'
    elif re.search(r": +\{\w+(:\w+)?\}\S|[{,] *\w+: +\S+\{", source):
        hint = 'Put quotes around a name pattern: "leaf{index:02}".'
    elif context and context.line + 1 < line:
        hint = f"Check the indentation, quotes and brackets from line {context.line + 1} to here."
    else:
        hint = "Check the indentation, quotes and brackets."
    return Where(name, line), f"this is not valid YAML: {getattr(error, 'problem', '')}", hint
