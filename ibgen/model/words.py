"""Small pieces of wording and ordering that every layer shares."""

import re
from collections.abc import Iterable
from functools import lru_cache

_DIGITS = re.compile(r"([0-9]+)")


@lru_cache(maxsize=4096)
def natural(text: str) -> tuple[str | int, ...]:
    """A sort key that puts `leaf2` before `leaf10`."""
    parts = _DIGITS.split(text)
    return (*(int(part[-40:]) if index % 2 else part for index, part in enumerate(parts)), -1, text)


def plural_of(noun: str, count: int = 2) -> str:
    """`leaves`, `switches`. For a count of 1, the noun as it is."""
    if count == 1:
        return noun
    if noun.endswith("leaf"):
        return noun[:-1] + "ves"
    return noun + ("es" if noun.endswith(("ch", "ss", "x")) else "s")


def counted(count: int, noun: str, plural: str = "") -> str:
    """`1 leaf`, `2,048 links`."""
    return f"1 {noun}" if count == 1 else f"{count:,} {plural or plural_of(noun)}"


def capitalized(text: str) -> str:
    """With a capital first letter. `str.capitalize` would also lower the names that follow."""
    return text[:1].upper() + text[1:]


def listed(items: Iterable[object], limit: int = 8, last: str = "and") -> str:
    """`a, b and c`, cut to `limit` items and a count of the rest."""
    words = [str(item) for item in items]
    if len(words) > limit + 1:
        words = [*words[:limit], f"{len(words) - limit:,} more"]
    return f" {last} ".join(filter(None, (", ".join(words[:-1]), *words[-1:])))


def figure(value: float, places: int = 2) -> str:
    """A number without trailing zeros: `3`, `2.5`."""
    text = f"{value:.{places}f}"
    return text.rstrip("0").rstrip(".") if "." in text else text


def printable(text: str, stand_in: str = "?") -> str:
    """A user's text on one line, without the characters that a terminal would obey."""
    return "".join(char if char.isprintable() else stand_in for char in text)
