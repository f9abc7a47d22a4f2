"""A repair as a change: one switch, cable or module is swapped for its like."""

from collections.abc import Iterator
from dataclasses import replace

from ibgen.change.compare import compare
from ibgen.change.review import Review
from ibgen.diagnostics import did_you_mean, quoted, refusal
from ibgen.model.issued import Issued
from ibgen.model.names import typed_id, without_leg
from ibgen.model.plan import Plan
from ibgen.model.record import record
from ibgen.model.wiring import Plug, PortName
from ibgen.model.words import counted, listed

_FAULTY = "{} (faulty)"


def review_swap(plan: Plan, word: str) -> Review:
    """The change from a fabric in which this part is marked as faulty, to the plan."""
    what, faulty = _with_faulty(plan, record(plan), word)
    change = replace(compare(plan, faulty, {}, {}), is_repair=True)
    ports = listed((str(item.link.a) for item in change.links), 4)
    title = f"Swap {what}, which takes down {counted(len(change.links), 'link')}: {ports}"
    return Review(change, against="", title=title)


def _with_faulty(plan: Plan, issued: Issued, word: str) -> tuple[str, Issued]:
    chassis = {name.lower(): s.chassis for s in plan.switches.values() for name in (s.name, s.chassis)}
    if box := chassis.get(word.lower()):
        devices = {
            name: replace(device, part=_FAULTY.format(device.part)) if device.chassis == box else device
            for name, device in issued.devices.items()
        }
        return f"the switch {box}", replace(issued, devices=devices)
    if cable := issued.cables.get(name := typed_id(without_leg(word))):
        cables = {**issued.cables, name: replace(cable, part=_FAULTY.format(cable.part))}
        return f"cable {name}", replace(issued, cables=cables)
    spellings = {text.lower(): plug for text, plug in _cages(plan)}
    if not (plug := spellings.get(word.lower())):
        usage = "Name a switch, a cable's id, or a module as DEVICE:PORT."
        hint = did_you_mean(word, [*plan.switches, *plan.cables]) or usage
        raise refusal(plan.where, f"no part is called {quoted(word)}", hint)
    if not plug.module:
        hint = "The plug there is part of its cable. `ibgen trace` gives the cable's id."
        raise refusal(plan.where, f"there is no module at {word}", hint)
    links = dict(issued.links)
    for link in plan.links_at[plug.device]:
        a_module, b_module = (
            _FAULTY.format(end.module) if (end.device, end.cage) == (plug.device, plug.cage) else end.module
            for end in (link.a, link.b)
        )
        links[link.a.name] = replace(links[link.a.name], a_module=a_module, b_module=b_module)
    return f"the module in {PortName(plug.device, plug.cage)}", replace(issued, links=links)


def _cages(plan: Plan) -> Iterator[tuple[str, Plug]]:
    """What is in each cage, by the cage's name and by those of its ports."""
    plugs = {(plug.device, plug.cage): plug for plug in plan.plugs}
    for end in (end for link in plan.links for end in (link.a, link.b)):
        if plug := plugs.get((end.device, end.cage)):
            yield from ((f"{end.device}:{label}", plug) for label in (end.cage, end.label, end.adapter))
