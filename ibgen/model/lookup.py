"""Work a thing out once for each value, where values repeat by the thousand."""

from collections.abc import Callable, Hashable
from typing import TypeVar

_Key = TypeVar("_Key", bound=Hashable)
_Result = TypeVar("_Result")


class Lookup(dict[_Key, _Result]):
    """A function's results by its one argument. A look-up costs a fraction of a cached call."""

    def __init__(self, function: Callable[[_Key], _Result]) -> None:
        self._function = function

    def __missing__(self, key: _Key) -> _Result:
        result = self[key] = self._function(key)
        return result
