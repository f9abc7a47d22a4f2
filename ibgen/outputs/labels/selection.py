"""Choose labels by rack, kit, bundle, cable or device, as a technician types them."""

from collections.abc import Iterable, Sequence

from ibgen.diagnostics import Problems, closest, quoted, refusal, suggest
from ibgen.model.kits import kits as plan_kits
from ibgen.model.names import leg_name, typed_id, without_leg
from ibgen.model.plan import Plan
from ibgen.model.words import listed
from ibgen.outputs._racks import typed_racks
from ibgen.outputs.labels import all_labels
from ibgen.outputs.labels.cables import cable_labels
from ibgen.outputs.labels.label import AnyLabel
from ibgen.reading import hostrange


def select_labels(
    plan: Plan,
    kind: str,
    racks: Sequence[str] = (),
    bundles: Sequence[str] = (),
    cables: Sequence[str] = (),
    near_only: bool = False,
    devices: Sequence[str] = (),
    kits: Sequence[str] = (),
) -> list[AnyLabel]:
    """The labels that any of the choices names, in pull order. With no choice, all of the kind.

    Kits come first, one by one, each in the order of its list.
    """
    problems = Problems()
    in_kits = _kit_cables(plan, kits, problems)
    in_racks = {rack for choice in racks for rack in typed_racks(plan, choice, problems, plan.racks)}
    looms = {loom.name: (bundle, loom) for bundle in plan.bundles for loom in bundle.looms}
    names = dict.fromkeys([*(bundle.name for bundle in plan.bundles), *looms])
    in_bundles = _known(plan, _words(plan, bundles, problems), names, "bundle", problems)
    ids, legs = _cables(plan, _words(plan, cables, problems), problems)
    named = _known(plan, _words(plan, devices, problems), plan.devices, "device", problems)
    problems.raise_any()
    ids.update(in_kits)
    if named:
        for cable in plan.cables.values():
            own = [leg for leg in cable.legs if leg.a.device in named or leg.b.device in named]
            if len(own) == len(cable.legs):
                ids.add(cable.id)
            else:
                legs.update(leg_name(cable.id, leg.number) for leg in own)
    chosen = {name for name, (bundle, _) in looms.items() if name in in_bundles or bundle.name in in_bundles}
    if not (racks or bundles or cables or devices or kits):
        labels = all_labels(plan, kind)
    elif kind in ("cables", "trunk-legs"):
        ids.update(cable for name in chosen for cable in looms[name][1].cables)
        touching = {
            cable.id
            for cable in plan.cables.values()
            if any(leg.a.rack in in_racks or leg.b.rack in in_racks for leg in cable.legs)
        }
        wanted = ids | touching | {without_leg(leg) for leg in legs}
        labels = cable_labels(plan, wanted) if kind == "cables" else all_labels(plan, kind)
        whole = ids if near_only else ids | touching
        labels = [
            label
            for label in labels
            if label.code in whole or label.rack in in_racks or leg_name(label.code, label.leg) in legs
        ]
        if in_kits:
            labels.sort(key=lambda label: in_kits.get(label.code, len(in_kits)))
    else:
        ids.update(map(without_leg, legs))
        for name, (bundle, loom) in looms.items():
            if not ids.isdisjoint(loom.cables) or (not near_only and in_racks.intersection(bundle.racks)):
                chosen.add(name)
        codes = {looms[name][0].name for name in chosen} if kind == "bundles" else chosen | named
        labels = [
            label
            for label in all_labels(plan, kind)
            # The code of a panel's port is `panel:port`.
            if label.code.partition(":")[0] in codes or label.rack in in_racks
        ]
    if not labels:
        place = f"in {listed(sorted(in_racks), last='or')}" if in_racks else "in this plan"
        place = f"in the kit of {listed(kits, last='or')}" if kits else place
        place = f"for {listed(sorted(named), last='or')}" if named else place
        raise refusal(plan.where, f"there are no {kind.replace('-', ' ')} {place}", "Nothing was written.")
    return labels


def _kit_cables(plan: Plan, choices: Sequence[str], problems: Problems) -> dict[str, int]:
    """The place of each cable in these kits, from 0."""
    if not choices:
        return {}
    known = plan_kits(plan)
    racks = {rack for choice in choices for rack in typed_racks(plan, choice, problems, known)}
    for rack in sorted(racks - known.keys()):
        problems.add(plan.where, f"rack {rack} is empty, so it has no kit", suggest("", known))
    names = (name for rack, kit in known.items() if rack in racks for name in kit.cables)
    return {name: place for place, name in enumerate(names)}


def _words(plan: Plan, choices: Iterable[str], problems: Problems) -> list[str]:
    words = []
    for choice in choices:
        try:
            words += hostrange.expand(choice)
        except hostrange.RangeError as error:
            problems.add(
                plan.where, f"cannot read {quoted(choice)}: {error}", "Write A01, A01,B02 or A[01-04]."
            )
    return words


def _known(plan: Plan, words: Iterable[str], names: Iterable[str], what: str, problems: Problems) -> set[str]:
    known = {name.lower(): name for name in names}
    found = set()
    for word in words:
        if word.lower() in known:
            found.add(known[word.lower()])
        else:
            hint = suggest(word, known.values()) if len(problems) < 10 else ""
            problems.add(plan.where, f"this plan has no {what} {quoted(word)}", hint)
    return found


def _cables(plan: Plan, words: Sequence[str], problems: Problems) -> tuple[set[str], set[str]]:
    """Whole cables by id, and single legs as `id/leg`. The customer's number stands for an id."""
    ids, legs = set(), set()
    by_number = {number.upper(): name for name, number in plan.numbers.items()} if words else {}
    for word in words:
        typed, slash, leg = word.upper().partition("/")
        cable = plan.cables.get(by_number.get(typed) or typed_id(typed))
        if cable is None:
            hint = _unknown_cable_hint(plan, typed) if len(problems) < 10 else ""
            problems.add(plan.where, f"this plan has no cable {quoted(word)}", hint)
        elif not slash:
            ids.add(cable.id)
        elif leg in (used := [str(each.number) for each in cable.legs if each.number]):
            legs.add(f"{cable.id}/{leg}")
        else:
            hint = f"The legs in use are {listed(used)}." if used else "It is not a splitter."
            problems.add(plan.where, f"cable {cable.id} has no leg {quoted(leg)} in use", hint)
    return ids, legs


def _unknown_cable_hint(plan: Plan, typed: str) -> str:
    if plan.lock and (typed in map(str.upper, plan.lock.numbers) or typed_id(typed) in plan.lock.retired):
        return "It is retired: a change took the cable out, or gave it another number."
    near = closest(typed, [*plan.cables, *plan.numbers.values()])
    return f"Did you mean `{near}`?" if near else "The ids are in cabling/cables.csv."
