"""A cause as a finding: where to stand, what was measured, and what to do."""

from collections.abc import Iterable, Mapping, Sequence

from ibgen.asbuilt.findings import Finding, Place, cables_of
from ibgen.asbuilt.health.causes import Cause, Suspect
from ibgen.asbuilt.health.symptoms import Symptom
from ibgen.asbuilt.health.wiring import Connection, Connections
from ibgen.model.hardware import UNKNOWN
from ibgen.model.wiring import Link, PortName
from ibgen.model.words import capitalized, listed, plural_of
from ibgen.outputs._racks import slot_of

_AGAIN = "If the errors come back,"


def finding_of(
    cause: Cause, symptoms: Mapping[Connection, Sequence[Symptom]], wiring: Connections
) -> Finding:
    links = sorted(cause.links, key=lambda link: -worst(symptoms[link]).excess)
    first = links[0]
    own = sorted(symptoms[first], key=lambda symptom: -symptom.excess)
    ends = [own[0].end, *(end for link in links for end in link.ends)]
    places = [wiring.place(end) for end in ends]
    planned = [each for link in links for each in _planned(link, wiring)]
    if cause.parts:
        shared, fix, stands = _shared(cause, wiring, planned)
        if cause.carried == 2:
            share = "Both"
        elif cause.carried > len(links):
            share = f"{len(links)} of the {cause.carried}"
        else:
            share = f"All {len(links)}"
        text = (
            f"{share} links {shared} are unhealthy{_cable_list(cause.parts[0], planned)}. "
            f"The worst is {_route(first, wiring)}. {_measured(own, wiring)}"
        )
        places = stands + places
        # Heat and a weak laser tell more than what the links share.
        if own[0].sign in ("hot", "laser", "glare", "stuck"):
            fix = _fix(first, own, wiring)
    else:
        text = f"{capitalized(_route(first, wiring))} is unhealthy. {_measured(own, wiring)}"
        fix = _fix(first, own, wiring)
    return Finding(
        kind="unhealthy",
        cause=text,
        fix=fix,
        places=tuple(dict.fromkeys(places)),
        cables=cables_of(planned),
        fabric=planned[0].fabric if planned else "",
    )


def worst(symptoms: Iterable[Symptom]) -> Symptom:
    return max(symptoms, key=lambda symptom: symptom.excess)


def _planned(link: Connection, wiring: Connections) -> list[Link]:
    """A link that is cabled otherwise than planned may use the cable of either end."""
    if link.planned:
        return [link.planned]
    return [found[0] for end in link.ends if (found := wiring.planned_at(end))]


def _route(link: Connection, wiring: Connections) -> str:
    places = [wiring.place(end) for end in link.ends]
    route = f"from {places[0]} to {places[1]}" if len(places) > 1 else f"at {places[0]}"
    if not link.planned or not link.planned.cables:
        return f"the link {route}"
    if len(link.planned.cables) == 1:
        return f"cable {link.planned.cables[0]} {route}"
    return f"the link {route} over cables {listed(link.planned.cables)}"


def _cable_list(part: Suspect, planned: Sequence[Link]) -> str:
    if part.kind in ("cable", "trunk"):
        return ""
    cables = cables_of(planned)
    return f" ({plural_of('cable', len(cables))} {listed(cables, 4)})" if cables else ""


def _measured(symptoms: Sequence[Symptom], wiring: Connections) -> str:
    """The planes of a port report alike, so only the worst of each counter is told."""
    sentences = []
    for end in dict.fromkeys(symptom.end for symptom in symptoms):
        texts: dict[str, str] = {}
        for symptom in symptoms:
            if symptom.end == end:
                texts.setdefault(symptom.title, symptom.text)
        sentences.append(f"At {wiring.place(end)._replace(rack='')}, {listed(texts.values())}.")
    return " ".join(sentences)


def _fix(link: Connection, symptoms: Sequence[Symptom], wiring: Connections) -> str:
    at = {symptom.sign: symptom.end for symptom in reversed(symptoms)}
    planned = link.planned
    cables = f"cable {listed(planned.cables, last='or')}" if planned and planned.cables else "the cable"
    has_modules = bool(planned and (planned.a.module or planned.b.module))
    is_fixed = bool(planned and not has_modules and planned.medium != UNKNOWN)
    if at.keys() == {"stuck"}:
        return "Clear the counters with `ibqueryerrors -k`, and save them again later."
    if "hot" in at:
        return f"Check the airflow and the blanks at {at['hot'].device}. If it stays hot, swap the module."
    if is_fixed and ("laser" in at or "glare" in at):
        return f"Swap {cables}."
    if "laser" in at:
        return f"Swap the module at {wiring.place(at['laser'])}."
    if "glare" in at:
        return "Check that the modules at both ends are of one kind, and swap the one that sends."
    if is_fixed:
        fix = f"Reseat both ends of {cables}. {_AGAIN} swap it."
    elif planned and has_modules:
        # Errors are counted where the light arrives, so the module that sends it is the likelier one.
        sender = next((end for end in link.ends if end != symptoms[0].end), link.ends[0])
        joints = [wiring.place(PortName(spot.panel, str(spot.number))) for spot in planned.positions]
        through = f", and the connectors at {listed(joints)}" if joints else ""
        fix = (
            f"Clean and reseat both ends{through}. {_AGAIN} swap {cables}, "
            f"then the module at {sender.device} port {sender.label}."
        )
    else:
        fix = f"Reseat both ends, and clean any optics. {_AGAIN} swap the cable, then the modules."
    if not planned and (labels := [cable for each in _planned(link, wiring) for cable in each.cables]):
        fix += f" It is not cabled as planned, so its label may read {listed(labels, last='or')}."
    if at.keys() == {"lone-drops"}:
        return f"If {link.ends[0].device} was restarted that often, clear the counter. Otherwise: {fix}"
    return fix


def _shared(cause: Cause, wiring: Connections, planned: Sequence[Link]) -> tuple[str, str, list[Place]]:
    """What the links have in common, what to do about it, and where."""
    part = cause.parts[0]
    if part.kind in ("cable", "trunk"):
        return _shared_cable(cause.parts, wiring, planned)
    stands = [_stand(each, wiring) for each in cause.parts]
    if part.kind == "module":
        cages = listed(f"{p.device} {p.port}{p.spot}" for p in stands)
        which = "one module, then the other" if len(stands) > 1 else "the module"
        if planned and all(link.a.module or link.b.module for link in planned):
            fix = f"They share a twin module: clean its connectors and reseat it. {_AGAIN} swap {which}."
        else:
            fix = f"They share a cable or module: reseat it, and clean any optics. {_AGAIN} swap it."
        return f"in {cages}", fix, stands
    if part.kind == "panel":
        fix = "Look for strain and dust at the panel, then clean and reseat its fronts and rears."
        return f"through {plural_of('panel', len(stands))} {listed(stands)}", fix, stands
    fix = f"Suspect the {part.kind} before its cables: check its temperature, fans, power and firmware."
    return f"of {listed(stands)}", fix, stands


def _shared_cable(
    parts: Sequence[Suspect], wiring: Connections, planned: Sequence[Link]
) -> tuple[str, str, list[Place]]:
    assert wiring.plan
    cables = [wiring.plan.cables[part.name] for part in parts]
    names = listed(cable.id for cable in cables)
    plugs = [end for c in cables for end in ([c.head] if c.head else [c.legs[0].a, c.legs[0].b])]
    stands = [Place(end.device, end.port, end.rack, end.u, slot_of(wiring.plan, end.device)) for end in plugs]
    noun = "splitter" if parts[0].kind == "cable" and cables[0].head else parts[0].kind
    is_fiber = any(link.a.module or link.b.module for link in planned)
    action = "Clean and reseat" if is_fiber else "Reseat"
    fix = f"{action} the {noun} at {listed(stands)}. {_AGAIN} swap it"
    uses_module = noun != "trunk" and any(end.module for end in plugs)
    fix += ", then its module." if uses_module else "."
    return f"of {plural_of(noun, len(cables))} {names}", fix, stands


def _stand(part: Suspect, wiring: Connections) -> Place:
    return wiring.place(PortName(part.name, ""))._replace(port=f"cage {part.cage}" if part.cage else "")
