"""Names of devices, racks and models, as users write them."""

from collections.abc import Mapping
from typing import TypeVar

from ibgen.diagnostics import quoted, refusal, suggest, suggest_later
from ibgen.model.hardware import Catalog
from ibgen.model.names import NAME, NAME_RULE
from ibgen.model.notices import Where
from ibgen.reading.document import Value

T = TypeVar("T")


def check_name(name: str, where: Where) -> str:
    if not NAME.fullmatch(name):
        raise refusal(where, f"{quoted(name)} cannot be a name", f"A name {NAME_RULE}.")
    return name


def distinct_names(value: Value) -> tuple[str, ...]:
    """The names in a range, none of them twice."""
    seen: dict[str, str] = {}
    for name, where in value.names():
        if name.lower() in seen:
            raise refusal(where, f"{quoted(name)} is listed twice", "Letter case makes no difference.")
        seen[name.lower()] = check_name(name, where)
    return tuple(seen.values())


def find_model(value: Value, known: Mapping[str, T], kind: str, catalog: Catalog) -> T:
    """The catalog entry that `value.model` names."""
    name = value.need("model")
    key = name.lower()
    where = value["model"].where
    if key in known:
        return known[key]
    if key in catalog.refused:
        raise refusal(where, f"{quoted(name)} is {catalog.refused[key]}", suggest("", known))
    hint = suggest_later(name, known, "{} A `catalog` file of your own can add one.")
    raise refusal(where, f"the catalog has no {kind} {quoted(name)}", hint)
