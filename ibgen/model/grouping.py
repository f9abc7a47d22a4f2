"""Put things into groups, keeping their order."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable
from typing import TypeVar

K = TypeVar("K", bound=Hashable)
V = TypeVar("V")


def grouped(pairs: Iterable[tuple[K, V]]) -> dict[K, list[V]]:
    """The values of each key."""
    groups: dict[K, list[V]] = defaultdict(list)
    for key, value in pairs:
        groups[key].append(value)
    return dict(groups)


def components(members: Iterable[K], neighbors: Callable[[K], Iterable[K]]) -> list[list[K]]:
    """The connected groups among `members`, in their order, each outward from its first member.

    Every plan's warnings need this, and importing networkx for it would slow the link table by a tenth.
    """
    left = dict.fromkeys(members)
    groups = []
    for start in list(left):
        if start in left:
            del left[start]
            group = [start]
            for member in group:
                for peer in neighbors(member):
                    if peer in left:
                        del left[peer]
                        group.append(peer)
            groups.append(group)
    return groups
