"""Change single values in the text of an inventory. Every other character stays, so comments do too."""

import json
import re
from collections.abc import Mapping, Sequence
from copy import deepcopy
from typing import Any

import yaml

from ibgen.diagnostics import Problems, refusal
from ibgen.model.notices import Where
from ibgen.reading import yamltree
from ibgen.reading.yamltree import KeyPath

_PLAIN = re.compile(r"(?!null$)[A-Za-z0-9][\w./-]*", re.IGNORECASE | re.ASCII)
_BEFORE_DASH = re.compile(r"^ *(?=-\s)", re.MULTILINE)
_ALIAS = "alias"


class _AsWritten(yaml.SafeLoader):
    """An alias becomes a scalar at its own place in the text, and not the node of its anchor."""

    def compose_node(self, parent: Any, index: Any) -> Any:
        if self.check_event(yaml.AliasEvent):
            event = self.get_event()  # type: ignore[no-untyped-call]
            return yaml.ScalarNode(_ALIAS, event.anchor, event.start_mark, event.end_mark)
        return super().compose_node(parent, index)


def plain_data(text: str, name: str) -> Any:
    return yamltree.parse(text, name, Problems())[0]


def with_value(text: str, name: str, path: KeyPath, value: Any, comment: str = "") -> str:
    """Set the value at a path. An index after a list's last item appends to it."""
    wanted = deepcopy(plain_data(text, name))
    _assign(wanted, path, _as_text(value))
    root = yaml.compose(text, Loader=_AsWritten)
    assert root
    changed = _spliced(text, root, path, value, comment)
    if plain_data(changed, name) != wanted:
        key = ".".join(map(str, path))
        hint = "Write it out in full, without `&`, `*` or `<<`."
        raise refusal(Where(name), f"cannot set `{key}`, since it is shared with another key", hint)
    return changed


def _assign(data: Any, path: KeyPath, value: Any) -> None:
    key = path[0]
    if len(path) > 1:
        if isinstance(data, dict) and data.get(key) is None:
            data[key] = {}
        _assign(data[key], path[1:], value)
    elif isinstance(data, list) and key == len(data):
        data.append(value)
    else:
        data[key] = value


def _as_text(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _as_text(item) for key, item in value.items()}
    return [_as_text(item) for item in value] if isinstance(value, list) else str(value)


def _flow(value: Any) -> str:
    if isinstance(value, dict):
        return "{" + ", ".join(f"{key}: {_flow(item)}" for key, item in value.items()) + "}"
    if isinstance(value, list):
        return "[" + ", ".join(map(_flow, value)) + "]"
    if isinstance(value, str) and not _PLAIN.fullmatch(value):
        return json.dumps(value, ensure_ascii=False)
    return str(value)


def _block(entries: Mapping[Any, Any], indent: str) -> list[str]:
    """Only a list of mappings, such as rows, is spread over lines."""
    lines = []
    for key, value in entries.items():
        if isinstance(value, dict) and not indent:
            lines += [f"{key}:", *_block(value, "  ")]
        elif isinstance(value, list) and isinstance(value[0], dict):
            lines += [f"{indent}{key}:", *(f"{indent}  - {_flow(item)}" for item in value)]
        else:
            lines.append(f"{indent}{key}: {_flow(value)}")
    return lines


def _nested(path: Sequence[str | int], value: Any) -> Any:
    return {path[0]: _nested(path[1:], value)} if path else value


def _spliced(text: str, node: yaml.Node, path: KeyPath, value: Any, comment: str) -> str:
    key, rest = path[0], path[1:]
    if isinstance(node, yaml.SequenceNode):
        assert isinstance(key, int)
        if key == len(node.value):
            indent = " " * _column(text, node)
            return _added(text, node, _flow(value), [f"{indent}- {_flow(value)}"], comment)
        child = node.value[key]
    else:
        found = next((pair for pair in node.value if pair[0].value == key), None)
        if found is None:
            entry = _nested(path, value)
            lines = _block(entry, " " * _column(text, node))
            return _added(text, node, _flow(entry)[1:-1], lines, comment)
        child = found[1]
    if rest and not isinstance(child, yaml.ScalarNode):
        return _spliced(text, child, rest, value, comment)
    start, end = child.start_mark.index, _end(text, child)
    new = _flow(_nested(rest, value))
    if rest and child.tag == _ALIAS:
        new = f"{{<<: {text[start:end]} , {new[1:]}"
    space = " " if text[start - 1] == ":" else ""
    return text[:start] + space + new + text[max(start, end) :]


def _column(text: str, node: yaml.Node) -> int:
    """The indentation of a block's keys or dashes."""
    if not node.value:
        return 0
    if isinstance(node, yaml.MappingNode):
        return int(node.value[0][0].start_mark.column)
    line_start = text.rfind("\n", 0, node.start_mark.index) + 1
    dash = _BEFORE_DASH.search(text, line_start)
    return len(dash[0]) if dash else 0


def _end(text: str, node: yaml.Node) -> int:
    """Where its last value ends. The parser's own mark for a block lies after the comments that follow."""
    if isinstance(node, yaml.ScalarNode) or getattr(node, "flow_style", False):
        return len(text[: node.end_mark.index].rstrip())
    return _end(text, _last_value(node))


def _last_value(node: yaml.Node) -> yaml.Node:
    last: yaml.Node = node.value[-1][1] if isinstance(node, yaml.MappingNode) else node.value[-1]
    return last


def _added(text: str, node: yaml.Node, inline: str, lines: Sequence[str], comment: str) -> str:
    if getattr(node, "flow_style", False):
        if not node.value:
            at = node.end_mark.index - 1
        else:
            at, inline = _end(text, _last_value(node)), f", {inline}"
        return text[:at] + inline + text[at:]
    text = text if text.endswith("\n") else text + "\n"
    at = text.index("\n", _end(text, node)) + 1
    if comment:
        lines = [f"{lines[0]}  # {comment}", *lines[1:]]
    return text[:at] + "".join(f"{line}\n" for line in lines) + text[at:]
