"""Diagnoses of single cables: crossed, misplaced, missing, slow and unplanned."""

from collections.abc import Iterator, Mapping, Sequence

from ibgen.asbuilt.findings import INACTIVE_FIX, LOST_CARD_FIX, Finding, Place, cables_of, inactive_cause
from ibgen.asbuilt.names import director_of
from ibgen.asbuilt.verify.comparison import Comparison, Extra
from ibgen.model.grouping import components, grouped
from ibgen.model.names import without_leg
from ibgen.model.wiring import Cable, Link, PortName
from ibgen.model.words import capitalized, counted, listed, natural, plural_of

#: The far end of each seen link that is not planned, in both directions.
_Wrong = Mapping[PortName, PortName]


def cable_words(links: Sequence[Link]) -> str:
    """`cable F1N-1E7`, or `cables A, B and C`."""
    cables = cables_of(links)
    return f"{plural_of('cable', len(cables))} {listed(cables, 6)}"


def misplaced(state: Comparison) -> Iterator[Finding]:
    """Missing and wrong links that share ports form chains and rings. Each has one cause."""
    wrong = {p: q for _, a, b in state.extra if a and b for p, q in ((a, b), (b, a))}

    def partners(key: PortName) -> list[PortName]:
        ports = (wrong[port] for port in (key, state.missing[key].b.name) if port in wrong)
        links = (state.expected.link_at.get(port) for port in ports)
        return [link.a.name for link in links if link]

    touched = [key for key, link in state.missing.items() if key in wrong or link.b.name in wrong]
    chains = [[state.missing[key] for key in keys] for keys in components(touched, partners)]
    used = {port for chain in chains for link in chain for port in _ports(link) if port in wrong}
    for hosts, alike in grouped((frozenset(x.a.device for x in chain), chain) for chain in chains).items():
        if _have_traded_places(state, hosts, alike, wrong):
            yield _traded(state, sorted(hosts, key=natural), state.take(x for chain in alike for x in chain))
    chains = [chain for chain in chains if chain[0].a.name in state.missing]
    # A twin-port cable carries two links, so one misplaced plug makes two alike chains.
    causes = grouped(
        ((_is_swap(chain, wrong), frozenset(c for x in chain for c in state.expected.own_cables(x))), chain)
        for chain in chains
    )
    for (is_swap, _), alike in causes.items():
        links = state.take(link for chain in alike for link in chain)
        yield _swapped(state, alike, wrong) if is_swap else _miswired(state, links, wrong)
    state.extra = [extra for extra in state.extra if not (extra.a and extra.b and used & {extra.a, extra.b})]
    yield from _both_ends_moved(state)


def _ports(link: Link) -> tuple[PortName, PortName]:
    return link.a.name, link.b.name


def _is_swap(chain: Sequence[Link], wrong: _Wrong) -> bool:
    return len(chain) == 2 and {wrong.get(port) for port in _ports(chain[0])} == set(_ports(chain[1]))


def _have_traded_places(
    state: Comparison, hosts: frozenset[str], chains: Sequence[Sequence[Link]], wrong: _Wrong
) -> bool:
    """Whether two hosts have all of each other's links in a fabric, and more than one twin cable's."""
    if len(hosts) != 2 or len(chains) < 3 or not all(_is_swap(chain, wrong) for chain in chains):
        return False
    fabrics = {link.fabric for chain in chains for link in chain}
    links = [link for host in hosts for link in state.plan.links_at[host] if link.fabric in fabrics]
    return hosts <= state.plan.hosts.keys() and len(links) == 2 * len(chains)


def _traded(state: Comparison, hosts: Sequence[str], links: Sequence[Link]) -> Finding:
    places = [state.expected.place(host) for host in hosts]
    cause = f"{listed(places)} each have all of the other's cables."
    fix = (
        "Check first that each stands in its place and has its own name. "
        "If so, exchange the ends at the hosts."
    )
    return state.expected.finding("swapped", cause, fix, places, links)


def _swapped(state: Comparison, swaps: Sequence[Sequence[Link]], wrong: _Wrong) -> Finding:
    place = state.expected.place
    pairs = [(one.b.name, wrong[one.a.name]) for one, _ in swaps]
    others = [(one.a.name, wrong[one.b.name]) for one, _ in swaps]

    def effort(ends: Sequence[tuple[PortName, PortName]]) -> tuple[bool, bool, bool]:
        a, b = place(*ends[0][0]), place(*ends[0][1])
        return not _are_whole_plugs(state, ends), a.device != b.device, a.rack != b.rack

    # A dump cannot tell which ends were crossed, and exchanging either pair restores the links.
    if effort(others) < effort(pairs):
        pairs, others = others, pairs
    links = [link for swap in swaps for link in swap]
    one, two = swaps[0]
    on_one_host = one.a.device == two.a.device and one.a.socket is None
    on_rails = on_one_host and all(
        x.rail is not None and state.plan.switches[x.b.device].rail == x.rail for x in (one, two)
    )
    rails = f" Rails {one.rail} and {two.rail} of {one.a.device} are crossed." if on_rails else ""
    a, b = state.expected.ends(one)
    reached = place(*wrong[one.a.name])
    cause = f"{capitalized(cable_words(links))} are crossed: {a} reaches {reached}, not {b}."
    at = ", and at ".join(f"{place(*p)} and {place(*q)}" for p, q in pairs)
    far = "; if the labels there are right, exchange the far ends instead"
    fix = f"Exchange the ends at {at}{far if _are_whole_plugs(state, others) else ''}."
    if on_one_host:
        fix += " If all labels are right, the two adapters have traded names."
    if panels := _panel_places(state, links):
        hops = max(len(link.positions) for link in links)
        cords = "cords and jumpers" if hops > 2 else "cords"
        fix += f" Look at the {cords} on the panels first: {listed(panels, 2 * hops)}."
    places = [place(*port) for pair in (*pairs, *others) for port in pair]
    return state.expected.finding("swapped", cause + rails, fix, places, links)


def _are_whole_plugs(state: Comparison, pairs: Sequence[tuple[PortName, PortName]]) -> bool:
    """Whether hands can exchange these ends: a splitter's head or a twin cable's plug moves as one."""
    moved = {port for pair in pairs for port in pair}
    plugs = [(state.expected.plug(one), state.expected.plug(other)) for one, other in pairs]
    return all(one != other and moved >= one | other for one, other in plugs)


def _miswired(state: Comparison, links: Sequence[Link], wrong: _Wrong) -> Finding:
    """Each cable is taken to be right at its lower end, where that end is plugged in."""
    place = state.expected.place
    moves: dict[Link, tuple[PortName, PortName, PortName]] = {}
    claimed: set[PortName] = set()
    upward = [(link, link.a.name, link.b.name) for link in links]
    downward = [(link, link.b.name, link.a.name) for link in links]
    for link, stays, goal in upward + downward:
        if link not in moves and stays in wrong and stays not in claimed:
            moves[link] = stays, wrong[stays], goal
            claimed |= {stays, wrong[stays]}
    steps = [
        f"move cable {link.cables[-1 if goal == link.b.name else 0]} from {place(*now)} "
        f"to {_beside(place(*goal), now)}"
        + (f", which {state.peer[goal]} holds now" if goal in state.peer and goal not in wrong else "")
        for link, (_, now, goal) in moves.items()
    ]
    strays = [p for link in links for p in _ports(link) if p in wrong and p not in claimed]
    steps += [f"unplug the cable from {place(*port)} to {place(*wrong[port])}" for port in strays]
    steps += [
        f"connect {cable_words([link])} from {' to '.join(map(str, state.expected.ends(link)))}"
        for link in links
        if link not in moves
    ]
    places = [place(*port) for stays, now, goal in moves.values() for port in (now, goal, stays)]
    places += [end for link in links for end in state.expected.ends(link)]
    kind = "wrong-rail" if all(_off_rail(state, *move) for move in moves.values()) else "miswired"
    stays, now, goal = next(iter(moves.values()))
    cause = f"{place(*stays)} reaches {place(*now)}, not {_beside(place(*goal), now)}"
    cause += ", so it is on another rail." if kind == "wrong-rail" else "."
    if len(links) > 1:
        cause += f" That also displaces {counted(len(links) - 1, 'other link')}."
    return state.expected.finding(kind, cause, capitalized("; ".join(steps)) + ".", places, links)


def _beside(place: Place, mentioned: PortName) -> str:
    """A place, without what has just been said of its device."""
    return f"port {place.port}" if place.device == mentioned.device else str(place)


def _panel_places(state: Comparison, links: Sequence[Link]) -> list[Place]:
    positions = (position for link in links for position in link.positions)
    return list(dict.fromkeys(state.expected.place(at.panel, f"F{at.number}") for at in positions))


def _off_rail(state: Comparison, stays: PortName, now: PortName, goal: PortName) -> bool:
    actual, planned = state.plan.switches.get(now.device), state.plan.switches.get(goal.device)
    if stays.device not in state.plan.hosts or not actual or not planned:
        return False
    return (
        actual.fabric == planned.fabric
        and None not in (actual.rail, planned.rail)
        and actual.rail != planned.rail
    )


def _both_ends_moved(state: Comparison) -> Iterator[Finding]:
    """A cable that joins the right two devices, but by other ports on both."""
    wanted = grouped((frozenset((link.a.device, link.b.device)), link) for link in state.missing.values())
    rest = []
    for extra in state.extra:
        links = wanted.get(frozenset((extra.a.device, extra.b.device))) if extra.a and extra.b else None
        if not links:
            rest.append(extra)
            continue
        link = state.take([links.pop(0)])[0]
        now, goal = [state.place(end) for end in extra.seen.ends], state.expected.ends(link)
        cause = f"A cable joins {listed(now)}, where the plan has {listed(goal)}."
        fix = f"Move both ends of {cable_words([link])} to the planned ports."
        yield state.expected.finding("miswired", cause, fix, (*now, *goal), [link])
    state.extra = rest


def missing(state: Comparison) -> Iterator[Finding]:
    yield from _silent_peers(state)
    yield from _lost_cards(state)
    for what, groups in _shared_parts(state):
        for links in groups:
            if all(link.a.name in state.missing for link in links):
                yield _missing(state, state.take(links), what)
    for link in state.take(list(state.missing.values())):
        yield _missing(state, [link], "cable")


def _lost_cards(state: Comparison) -> Iterator[Finding]:
    identity, expected = state.identity, state.expected
    guessed = {identity.ports[end].device for end in identity.shifted}
    for host, ports in grouped((port.device, port) for port in sorted(identity.lost)).items():
        if links := state.take(expected.link_at[port] for port in ports):
            ends = [expected.ends(link) for link in links]
            cause = (
                f"There is no link {listed(f'from {a} to {b}' for a, b in ends)}. "
                f"The later adapters of {host} have lower names than planned, so it has lost that card."
            )
            fix = LOST_CARD_FIX
            if host in guessed:
                fix += " If all cards show, check by the labels whether each later cable is one port off."
            yield expected.finding("missing", cause, fix, (end for pair in ends for end in pair), links)


def _silent_peers(state: Comparison) -> Iterator[Finding]:
    for end in state.identity.survey.blind:
        port = state.identity.port(end)
        link = state.expected.link_at.get(port) if port else None
        if link and (links := state.take([link])):
            cause = f"The link at {state.place(end)} is up, but its peer does not answer."
            fix = f"Restart the peer or reseat {cable_words(links)}, then save the dump again."
            places = (state.place(end), *state.expected.ends(links[0]))
            yield state.expected.finding("unidentified", cause, fix, places, links)


def _shared_parts(state: Comparison) -> Iterator[tuple[str, list[list[Link]]]]:
    """The links that one trunk, one cable or one cage would take down together."""
    if not state.missing:
        return
    by_cable = grouped((without_leg(cable), link) for link in state.links for cable in link.cables)
    shared = [(state.plan.cables[cable].kind, links) for cable, links in by_cable.items() if len(links) > 1]
    # Beyond a cross-connect, one trunk may carry all the links of a smaller one.
    yield "trunk", sorted((links for kind, links in shared if kind == "trunk"), key=len, reverse=True)
    yield "cable", [links for kind, links in shared if kind != "trunk"]
    by_cage = grouped(
        ((p.device, p.cage), link) for link in state.links for p in (link.a, link.b) if p.module
    )
    yield "module", [links for links in by_cage.values() if len(links) > 1]


def _dark_trunks(state: Comparison, links: Sequence[Link]) -> list[Cable]:
    """Of the trunks that all these links pass, those that carry the fewest others."""
    shared = [
        state.plan.cables[name]
        for name in links[0].cables
        if state.plan.cables[without_leg(name)].kind == "trunk" and all(name in x.cables for x in links)
    ]
    carried = {trunk.id: sum(trunk.id in link.cables for link in state.plan.links) for trunk in shared}
    return [trunk for trunk in shared if carried[trunk.id] == min(carried.values())]


def _missing(state: Comparison, links: Sequence[Link], what: str) -> Finding:
    ends = [state.expected.ends(link) for link in links]
    routes = listed((f"from {a} to {b}" for a, b in ends), 2)
    cause = f"There is no link {routes}."
    fix = f"Connect {cable_words(links)}, or clean and reseat both ends."
    places = [end for pair in ends for end in pair]
    if what == "trunk":
        trunks = _dark_trunks(state, links)
        rears = [state.expected.place(e.device, e.port) for t in trunks for e in (t.legs[0].a, t.legs[0].b)]
        names = f"{plural_of('trunk', len(trunks))} {listed(trunk.id for trunk in trunks)}"
        cause = f"All {len(links)} links through {names} are down: {routes}."
        which = "it is" if len(trunks) == 1 else "they are"
        fix, places = f"Check that {which} plugged in at {listed(rears)}.", rears + places
    elif what == "module":
        fix = f"These links share a module: reseat or replace it, then check {cable_words(links)}."
    elif _is_inside_director(links[0]):
        fix = "This link is inside a director: reseat the two blades."
    elif panels := _panel_places(state, links):
        fix += f" The path leads through {listed(panels, max(4, len(links[0].positions)))}."
    if held := [
        f"{port.device} port {port.label} leads to {state.peer[port]}"
        for x in links
        for port in _ports(x)
        if port in state.peer
    ]:
        cause += f" Instead, {listed(held, 2)}."
    elif off := sorted({x.a.device for x in links if not x.a.socket} - state.present, key=natural):
        verb, pronoun = ("is", "it") if len(off) == 1 else ("are", "they")
        fix += f" {listed(off, 4)} {verb} not seen at all, so {pronoun} may be off."
    return state.expected.finding("missing", cause, fix, places, links)


def _is_inside_director(link: Link) -> bool:
    director = director_of(link.a.device)
    return bool(director) and director == director_of(link.b.device)


def degraded(state: Comparison) -> Iterator[Finding]:
    slow = ((state.expected.link_at[key], rate) for key, rate in state.slow.items())
    for (_, rate), links in grouped(((state.expected.own_cables(x), rate), x) for x, rate in slow).items():
        wanted = state.wanted(links[0])
        ends = [state.expected.ends(link) for link in links]
        routes = listed(f"from {a} to {b}" for a, b in ends)
        subject = f"The link {routes} runs" if len(links) == 1 else f"The links {routes} run"
        switch = state.plan.switches.get(links[0].b.device)
        lost = "A plane or lane is down: clean" if switch and switch.model.planes > 1 else "Clean"
        fix = (
            f"{lost} and reseat both ends of {cable_words(links)}; "
            "if it stays so, replace the cable or module."
        )
        if rate.generation != wanted.generation:
            fix += " Check the speed settings of both ports too."
        places = (end for pair in ends for end in pair)
        yield state.expected.finding("degraded", f"{subject} at {rate}, not {wanted}.", fix, places, links)


def inactive(state: Comparison) -> Iterator[Finding]:
    """The links of one switch in one state are one finding."""
    planned = ((seen, state.planned(seen), how) for seen, how in state.identity.survey.inactive.items())
    for (_, how), links in grouped(((x.b.device, how), x) for _, x, how in planned if x).items():
        ends = [state.expected.ends(link) for link in links]
        routes = [f"from {a} to {b}" for a, b in ends]
        places = (end for pair in ends for end in pair)
        yield state.expected.finding("inactive", inactive_cause(routes, how), INACTIVE_FIX, places, links)


def unplanned(state: Comparison) -> Iterator[Finding]:
    """What is left of the seen links. Those of one unknown host make one finding."""
    identity = state.identity
    # An adapter that cannot be told may be the one that is missing from the same switch or host.
    gaps = {port.device for link in state.missing.values() if not link.a.socket for port in (link.a, link.b)}

    def owner(extra: Extra) -> object:
        return extra if extra.a else identity.hosts.get(extra.seen.a.unit) or extra.seen.a.unit.device

    for extras in grouped((owner(extra), extra) for extra in state.extra).values():
        ends: list[tuple[Place, Place]] = [(state.place(x.seen.a), state.place(x.seen.b)) for x in extras]
        first = extras[0]
        unit = first.seen.a.unit
        places = [end for a, b in ends for end in (b, a)]
        at = listed((b for _, b in ends), 4)
        if not first.a and (
            identity.hosts.get(unit) in gaps or (not unit.name and ends[0][1].device in gaps)
        ):
            cause = f"At {at} is {first.seen.a}, which may be a planned adapter on the wrong port."
            fix = "Read the cable's label, or put the adapter's port GUID in the GUID sheet."
            yield state.expected.finding("unidentified", cause, fix, places)
            continue
        if first.a or unit in identity.hosts:
            cause = f"The plan has no link {listed((f'from {a} to {b}' for a, b in ends), 4)}."
        else:
            what = unit.name or f"An unnamed adapter, {unit.device},"
            cause = f"{what} is not in the plan, but is cabled to {at}."
        yield state.expected.finding("unplanned", cause, "Unplug it, or add it to the inventory.", places)
    state.extra = []
