"""Read a pattern such as `IB-{sequence:05}`."""

import re
from collections.abc import Sequence
from string import Formatter

from ibgen.diagnostics import quoted, refusal, suggest
from ibgen.model.patterns import COUNTING_FIELDS, TextPattern
from ibgen.reading.document import Value

_WIDTH = re.compile("0[1-9]")


def read_pattern(value: Value, known: Sequence[str]) -> TextPattern:
    try:
        pieces = list(Formatter().parse(value.data))
    except ValueError:
        hint = "A field looks like `{name}`. Write `{{` and `}}` for the braces themselves."
        raise refusal(value.where, f"the braces of {quoted(value.data)} do not pair up", hint) from None
    fields = set()
    for _, name, width, conversion in pieces:
        if name is None:
            continue
        if name not in known:
            raise refusal(value.where, f"this pattern has no field {quoted(name)}", suggest(name, known))
        if conversion or (width and not (name in COUNTING_FIELDS and _WIDTH.fullmatch(width))):
            padded = f", or `{{{name}:03}}` for at least three digits" if name in COUNTING_FIELDS else ""
            message = f"cannot read what follows `{name}` in {quoted(value.data)}"
            raise refusal(value.where, message, f"Write `{{{name}}}`{padded}.")
        fields.add(name)
    return TextPattern(value.data, frozenset(fields))
