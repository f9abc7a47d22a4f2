"""Switches that are built alike have the same links to each switch above them."""

from collections import Counter
from collections.abc import Iterator, Mapping

from ibgen.asbuilt.audit.pods import Uplinks
from ibgen.asbuilt.audit.speeds import ONE_CAUSE
from ibgen.asbuilt.findings import Finding, Place
from ibgen.asbuilt.layout import SeenBox, SeenLayout, seen_place
from ibgen.asbuilt.survey import SeenEnd
from ibgen.asbuilt.tiers import usual
from ibgen.model.grouping import grouped
from ibgen.model.words import counted, listed


def uneven_totals(lowers: Uplinks, fix: str) -> Iterator[Finding]:
    normal = usual(counts.total() for counts in lowers.values())
    for lower, counts in lowers.items():
        if counts.total() != normal:
            cause = f"{lower} has {counted(counts.total(), 'uplink')}, where its peers have {normal}."
            yield Finding("uneven-uplinks", cause, fix, (Place(lower.device),))


def uneven(layout: SeenLayout, lowers: Uplinks, fix: str) -> Iterator[Finding]:
    if not lowers:
        return
    uppers = grouped((upper, lower) for lower, above in lowers.items() for upper in above)
    expected = {upper: usual(lowers[lower][upper] for lower in below) for upper, below in uppers.items()}
    normal = usual(expected.values())
    if 3 * sum(count == normal for count in expected.values()) >= 2 * len(expected):
        expected = dict.fromkeys(expected, normal)
    even = [
        counts for counts in lowers.values() if len(counts) == len(uppers) and len(set(counts.values())) == 1
    ]
    if 2 * len(even) >= len(lowers):
        expected = dict.fromkeys(expected, usual(max(counts.values()) for counts in even))
    wanted, totals = sum(expected.values()), Counter(counts.total() for counts in lowers.values())
    patterns = Counter(frozenset(counts.items()) for counts in lowers.values())
    is_sparse = 2 * sum(map(len, lowers.values())) <= len(lowers) * len(uppers)
    # Uplinks that do not divide by the spines are dealt out in turn, so that no switch has the full pattern.
    is_dealt = wanted not in totals and 2 * max(totals.values()) > len(lowers) >= 2 * max(patterns.values())
    if is_sparse or is_dealt:
        yield from uneven_totals(lowers, fix)
        return
    swaps = list(_crossed(lowers, expected))
    yield from (_swap(layout, lowers, *swap) for swap in swaps)
    rest = {box: lowers[box] for box in lowers if not any(box in swap for swap in swaps)}
    odd = [(low, up) for low, counts in rest.items() for up in uppers if counts[up] != expected[up]]
    at = Counter(box for pair in odd for box in pair)
    causes = grouped(
        ((up, low) if at[up] >= ONE_CAUSE and at[up] > at[low] else (low, up)) for low, up in odd
    )
    for box, peers in causes.items():
        pairs = [(peer, box) if box in uppers else (box, peer) for peer in peers]
        counts = [(lowers[low][up], expected[up], peer) for peer, (low, up) in zip(peers, pairs, strict=True)]
        details = listed((f"{own} of {usually} to {peer}" for own, usually, peer in counts), 4)
        advice = fix
        if box in uppers:
            cause = f"{box} lacks its usual links to {counted(len(peers), 'switch')} below it: {details}."
        elif lowers[box].total() < wanted:
            full = f"its peers have {wanted}" if wanted in totals else f"the usual links add up to {wanted}"
            cause = f"{box} has {counted(lowers[box].total(), 'uplink')}, where {full}: {details}."
        else:
            details = listed((f"{own} to {peer} (not {usually})" for own, usually, peer in counts), 4)
            total = counted(lowers[box].total(), "uplink")
            cause = f"The {total} of {box} are spread differently from those of its peers: {details}."
            advice = "Unless that is meant, move cables until each switch above has its usual share."
        affected = tuple(peer.device for peer in peers)
        yield Finding("uneven-uplinks", cause, advice, (Place(box.device),), affected=affected)


def _crossed(
    lowers: Uplinks, expected: Mapping[SeenBox, int]
) -> Iterator[tuple[SeenBox, SeenBox, SeenBox, SeenBox]]:
    """Two switches, each followed by the upper one to which it has the link that the other lacks."""
    normal = Counter(expected)
    waiting: dict[tuple[SeenBox, ...], SeenBox] = {}
    for lower, counts in lowers.items():
        more, fewer = list((counts - normal).elements()), list((normal - counts).elements())
        if 0 < len(more) == len(fewer) and len({*more, *fewer}) == 2:
            if partner := waiting.pop((*fewer, *more), None):
                yield partner, fewer[0], lower, more[0]
            else:
                waiting[*more, *fewer] = lower


def _swap(
    layout: SeenLayout,
    lowers: Uplinks,
    one: SeenBox,
    one_upper: SeenBox,
    other: SeenBox,
    other_upper: SeenBox,
) -> Finding:
    cause = f"Uplinks are crossed: {one} has too many to {one_upper}, and {other} too many to {other_upper}."
    first = _odd_ends(layout, lowers, one, one_upper, other_upper)
    second = _odd_ends(layout, lowers, other, other_upper, one_upper)
    if first and len(first) == len(second):
        pairs = ", and at ".join(f"{a} and {b}" for a, b in zip(first, second, strict=True))
        places = tuple(map(seen_place, (*first, *second)))
        return Finding(
            "swapped", cause, f"Exchange the ends at {pairs}.", places, affected=(one.device, other.device)
        )
    fix = f"Find them by their labels, and exchange their ends at {one_upper} and {other_upper}."
    return Finding(
        "swapped", cause, fix, tuple(Place(x.device) for x in (one_upper, other_upper, one, other))
    )


def _odd_ends(
    layout: SeenLayout, lowers: Uplinks, lower: SeenBox, upper: SeenBox, goal: SeenBox
) -> list[SeenEnd]:
    """The far ends of its links to `upper` from ports that lead to `goal` on most of its peers."""
    ports = Counter(near.port for peer in lowers if peer != lower for near, _ in layout.ends(peer, goal))
    return [far for near, far in layout.ends(lower, upper) if 2 * ports[near.port] >= len(lowers)]
