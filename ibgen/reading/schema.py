"""Give YAML text the types that a JSON Schema asks for, and word its complaints for users."""

import json
import math
import re
from collections.abc import Mapping
from functools import cache
from typing import Any

from jsonschema_rs import Draft202012Validator, ValidationErrorKind

from ibgen.diagnostics import Hint, Problems, closest, quoted, suggest, suggest_later
from ibgen.model.notices import Where
from ibgen.model.words import listed
from ibgen.reading.yamltree import KeyPath
from ibgen.resources import resource_folder

Schema = dict[str, Any]

_INTEGER = re.compile(r"[-+]?[0-9][0-9_]{0,30}(?<!_)")
_HEX = re.compile(r"0[xX][0-9a-fA-F]{1,32}")
_NUMBER = re.compile(r"[-+]?([0-9]+\.?[0-9]*|\.[0-9]+)([eE][-+]?[0-9]{1,3})?")
_THOUSANDS = re.compile(r"[1-9][0-9]{0,2}\.[0-9]{3}")
_BOOLEANS = {"true": True, "yes": True, "on": True, "false": False, "no": False, "off": False}
_TYPE_WORDS = {
    "object": "a mapping of keys",
    "array": "a list",
    "string": "text",
    "integer": "a whole number",
    "number": "a number",
    "boolean": "true or false",
}


@cache
def load_schema(name: str) -> Schema:
    schema: Schema = json.loads((resource_folder("schemas") / f"{name}.schema.json").read_text("utf-8"))
    return schema


@cache
def _validator(name: str) -> Draft202012Validator:
    return Draft202012Validator(load_schema(name))


class Checker:
    """Checks one document. Whatever is wrong is reported once and left out, so later checks can go on."""

    def __init__(self, schema_name: str, name: str, lines: dict[KeyPath, int], problems: Problems) -> None:
        self._schema_name = schema_name
        self._root = load_schema(schema_name)
        self._name = name
        self._lines = lines
        self._problems = problems
        #: Paths that hold a bad value or lack a required key.
        self.bad_paths: set[KeyPath] = set()

    def typed(self, data: Any, schema: Schema | None = None, path: KeyPath = ()) -> Any:
        """The data with its scalars converted, and the case of fixed words corrected."""
        schema = self._resolved(self._root if schema is None else schema)
        if isinstance(data, dict):
            return self._typed_mapping(data, schema, path)
        if isinstance(data, list):
            return [self.typed(item, schema.get("items", {}), (*path, i)) for i, item in enumerate(data)]
        if data is None:
            return None
        text = data.strip()
        types = _types(schema)
        if schema.get("format") == "price" and _THOUSANDS.fullmatch(text):
            hint = f"Write {text.replace('.', '')}, or {text}0 if the point is a decimal point."
            self._report(path, f"the price {quoted(text)} can be read in two ways", hint)
        if schema.get("format") == "hex" and re.fullmatch(r"0[0-9]+", text):
            self._report(
                path, f"{_title(path)} {quoted(text)} can be read in two ways", f"For hex, write 0x{text}."
            )
        if types & {"integer", "number"}:
            if _INTEGER.fullmatch(text):
                return int(text.replace("_", ""))
            if _HEX.fullmatch(text):
                return int(text, 16)
            if _NUMBER.fullmatch(text) and math.isfinite(number := float(text)):
                return int(number) if number.is_integer() else number
        if "boolean" in types and text.lower() in _BOOLEANS:
            return _BOOLEANS[text.lower()]
        text = " ".join(text.split())
        # Some scripts and emoji need the two joiners.
        if not text.replace("\u200c", "").replace("\u200d", "").isprintable():
            self._report(
                path, f"{_title(path)} holds an invisible character: {quoted(text)}", "Type it again."
            )
            return None
        return next((word for word in schema.get("enum", ()) if str(word).lower() == text.lower()), text)

    def check(self, data: Any) -> None:
        """Validate typed data, and delete from it each value that fails."""
        for error in _validator(self._schema_name).iter_errors(data):
            path = tuple(error.instance_path)
            *to_schema, keyword = error.schema_path
            schema: Any = self._root
            for key in to_schema:
                schema = schema[key]
            if isinstance(error.kind, ValidationErrorKind.Required):
                self._report_missing(error.kind.property, schema, path)
            elif isinstance(error.kind, ValidationErrorKind.PropertyNames):
                name = str(error.kind.error.instance)
                self._report((*path, name), *_wording(schema, str(keyword), name, "a name"))
            elif path not in self.bad_paths:
                self._report(path, *_wording(schema, str(keyword), error.instance, _title(path)))
        _prune(data, (), self.bad_paths)

    def _typed_mapping(self, data: dict[str, Any], schema: Schema, path: KeyPath) -> dict[str, Any]:
        known = schema.get("properties", {})
        others = schema.get("additionalProperties", {})
        typed = {}
        for key, value in data.items():
            if key not in known and others is False:
                message = f"{quoted(key)} is not a key of {_title(path)}"
                self._report((*path, key), message, suggest_later(key, known))
                if (meant := closest(key, known)) and meant not in data:
                    self.bad_paths.add((*path, meant))
            elif not key.isprintable():
                self._report((*path, key), f"{quoted(key)} holds an invisible character", "Type it again.")
            else:
                typed[key] = self.typed(value, known.get(key, others), (*path, key))
        return typed

    def _resolved(self, schema: Schema) -> Schema:
        while "$ref" in schema:
            target = self._root["$defs"][schema["$ref"].rpartition("/")[2]]
            schema = {**target, **{key: value for key, value in schema.items() if key != "$ref"}}
        return schema

    def _report_missing(self, key: str, schema: Schema, path: KeyPath) -> None:
        if (*path, key) not in self.bad_paths:
            meaning = self._resolved(schema.get("properties", {}).get(key, {})).get("description", "")
            self._report((*path, key), f"{_title(path)} needs `{key}`", meaning)

    def _report(self, path: KeyPath, message: str, hint: Hint) -> None:
        self.bad_paths.add(path)
        self._problems.add(Where(self._name, line_of(self._lines, path)), message, hint)


def line_of(lines: Mapping[KeyPath, int], path: KeyPath) -> int:
    """The line of a key, or of the nearest key around it that is written down."""
    while path and path not in lines:
        path = path[:-1]
    return lines.get(path, 1)


def _prune(data: Any, path: KeyPath, bad_paths: set[KeyPath]) -> None:
    """A bad item of a list becomes None, so that the others keep their index."""
    if isinstance(data, dict):
        for key in list(data):
            if (*path, key) in bad_paths:
                del data[key]
            else:
                _prune(data[key], (*path, key), bad_paths)
    elif isinstance(data, list):
        for index, item in enumerate(data):
            if (*path, index) in bad_paths:
                data[index] = None
            else:
                _prune(item, (*path, index), bad_paths)


def _types(schema: Schema) -> set[str]:
    types = schema.get("type", ())
    return {types} if isinstance(types, str) else set(types)


def _title(path: KeyPath) -> str:
    keys = ".".join(key for key in path if isinstance(key, str))
    if not keys:
        return "the file"
    return f"an item of {quoted(keys)}" if isinstance(path[-1], int) else quoted(keys)


def _shown(value: object) -> str:
    if isinstance(value, list):
        return "a list"
    return "a mapping" if isinstance(value, dict) else quoted(value)


def _wording(schema: Schema, keyword: str, value: object, title: str) -> tuple[str, str]:
    rule = schema[keyword]
    meaning: str = schema.get("description", "")
    shown = _shown(value)
    if value is None:
        return f"{title} has no value", f"Give it one, or remove it. {meaning}".strip()
    if schema.get("format") == "hex" and keyword in ("minimum", "maximum"):
        rule = hex(rule)
        value = hex(value) if isinstance(value, int) else value
    match keyword:
        case "type":
            words = [_TYPE_WORDS[kind] for kind in ([rule] if isinstance(rule, str) else rule)]
            return f"{title} must be {listed(words, last='or')}, not {shown}", meaning
        case "enum":
            return f"{title} cannot be {shown}", suggest(str(value), map(str, rule))
        case "pattern":
            return f"{title} cannot be {shown}", schema.get("patternErrorMessage") or meaning
        case "minimum":
            return f"{title} must be at least {rule}, not {value}", meaning
        case "exclusiveMinimum":
            return f"{title} must be above {rule}, not {value}", meaning
        case "maximum":
            return f"{title} must be at most {rule}, not {value}", meaning
        case "maxItems" | "maxProperties":
            return f"{title} has more than the limit of {rule:,} items", ""
        case "maxLength":
            return f"{title} is longer than {rule} characters", "Shorten it."
        case "minItems" | "minProperties" | "minLength" if rule == 1:
            return f"{title} is empty", meaning
    return f"{title} cannot be {shown}", meaning
