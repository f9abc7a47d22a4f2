"""The entries of one catalog section, each laid over the entry that it overrides or is `like`."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, TypeVar

from ibgen.diagnostics import InputError, Problems, did_you_mean, quoted, refusal, suggest
from ibgen.reading.document import Value

T = TypeVar("T")


@dataclass(frozen=True)
class Layers:
    """One entry. A key is taken from the first layer that gives it."""

    name: str
    values: tuple[Value, ...]
    #: How many of the layers are this entry's own, rather than those of the one it is `like`.
    own: int
    #: For a new entry, the names in earlier files, one of which it may be meant to override.
    earlier: Collection[str] = ()

    def __getitem__(self, key: str) -> Value:
        return next((value for value in self.values if value.get(key) is not None), self.values[0])[key]

    def get(self, key: str, default: Any = None) -> Any:
        for value in self.values:
            if (data := value.get(key)) is not None:
                return data
        return default

    def need(self, *keys: str) -> None:
        if missing := [f"`{key}`" for key in keys if not self[key].given]:
            message = f"{quoted(self.name)} needs {', '.join(missing)}"
            raise refusal(self.values[0].where, message, self._how_to_complete)

    def _how_to_complete(self) -> str:
        guess = did_you_mean(self.name, self.earlier) if len(self.values) == 1 else ""
        return f"{guess} Give what is missing, or start from another entry with `like`.".strip()

    def since(self, key: str) -> "Layers":
        """The layers down to the first that gives `key`."""
        depth = next((depth for depth, value in enumerate(self.values, 1) if value[key].given), 1)
        return Layers(self.name, self.values[:depth], min(depth, self.own))

    @property
    def fallback(self) -> bool:
        """Whether the entry itself says `fallback`, which never comes through `like`."""
        return bool(self._own().get("fallback"))

    def _own(self) -> "Layers":
        return Layers(self.name, self.values[: self.own], self.own)

    def heading(self) -> dict[str, Any]:
        """The fields that every kind of entry has. A title and confidence never come through `like`."""
        own = self._own()
        return {
            "name": self.name,
            "title": own.get("title", self.name),
            "assumed": own.get("confidence") != "confirmed",
            "note": self.get("note", ""),
        }


def read_section(
    documents: Sequence[Value], section: str, read: Callable[[Layers], T], problems: Problems
) -> dict[str, T]:
    """A section's entries by lower-case name. A later file's new entries come before an earlier file's."""
    entries: dict[str, Layers] = {}
    for document in documents:
        added: dict[str, Layers] = {}
        seen: set[str] = set()
        for name, value in document[section].entries():
            key = name.lower()
            if key in seen:
                problems.add(value.where, f"{quoted(name)} appears twice", "Letter case makes no difference.")
            seen.add(key)
            with problems.collect():
                layers = _layered(name, value, entries.get(key), entries | added)
                if key in entries and entries[key].fallback and _is_whole(name, value, read):
                    # A file that is older than the built-in entry means its own hardware by this name.
                    layers = _layered(name, value, None, entries | added)
                    del entries[key]
                if key in entries:
                    entries[key] = layers
                else:
                    added[key] = replace(layers, earlier=entries)
        entries = added | entries
    found = {}
    for key, layers in entries.items():
        with problems.collect():
            if any(value.has_error for value in layers.values):
                raise InputError([])
            found[key] = read(layers)
    return found


def _is_whole(name: str, value: Value, read: Callable[[Layers], object]) -> bool:
    """Whether it makes an entry without the one of the same name."""
    if value["like"].given or value.has_error:
        return True
    try:
        read(Layers(name, (value,), 1))
    except InputError:
        return False
    return True


def _layered(name: str, value: Value, old: Layers | None, known: Mapping[str, Layers]) -> Layers:
    if value["like"].given:
        return Layers(name, (value, *look_up(value["like"], known, "earlier entry").values), 1)
    return Layers(old.name, (value, *old.values), old.own + 1) if old else Layers(name, (value,), 1)


def look_up(value: Value, known: Mapping[str, T], what: str) -> T:
    """What a name stands for, in any letter case."""
    name = str(value.data)
    if name.lower() not in known:
        raise refusal(value.where, f"the catalog has no {what} {quoted(name)}", suggest(name, known))
    return known[name.lower()]
