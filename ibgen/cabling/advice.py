"""Warnings about the chosen parts. They cover every phase, since all are ordered from one inventory."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from ibgen.cabling.joints import Choice, Joint
from ibgen.cabling.media import Chooser
from ibgen.cabling.modules import fits, written
from ibgen.inventory.spec import FabricSpec
from ibgen.model.grouping import grouped
from ibgen.model.hardware import FIXED_MEDIA, OPTICAL_MEDIA, UNKNOWN, Catalog, Module
from ibgen.model.issued import Issued
from ibgen.model.kinds import TIERS, Medium, Tier
from ibgen.model.notices import Notice
from ibgen.model.words import counted, listed, natural

#: A stray medium has at most this share of a tier's links, in too few cables to earn a spare at 2%.
_STRAY_SHARE = 0.1
_STRAY_CABLES = 50

_Media = Mapping[Tier, tuple[Medium, ...]]


def part_warnings(
    fabrics: Sequence[tuple[FabricSpec, Sequence[Joint]]],
    choices: Sequence[Choice],
    catalog: Catalog,
    lock: Issued,
) -> list[Notice]:
    chooser = Chooser(catalog, [spec for spec, _ in fabrics], lock)
    notices: list[Notice] = []
    for spec, joints in fabrics:
        own = set(joints)
        sets = [choice for choice in choices if choice.joints[0] in own]
        notices += _stray_parts(spec, sets, chooser)
        notices += _unused_modules(spec, sets)
    return notices


def _stray_parts(spec: FabricSpec, sets: Sequence[Choice], chooser: Chooser) -> Iterator[Notice]:
    if len({one.medium for one in sets}) == 1:
        return
    by_tier = grouped((tier, one) for one in sets for tier in {joint.wire.tier for joint in one.joints})
    media = dict(spec.media)
    findings = []
    for tier in TIERS:
        own = by_tier.get(tier, [])
        links = sum(len(one.joints) for one in own)
        by_medium = grouped((one.medium, one) for one in own)
        strays: list[Choice] = []
        for medium, few in by_medium.items():
            if medium != UNKNOWN and _is_stray(few, links):
                rest = tuple(m for m in media[tier] if m in by_medium and m != medium)
                trial = replace(spec, media=media | {tier: rest})
                if all(_does_as_well(chooser.choose(trial, one.joints), one) for one in strays + few):
                    media[tier] = rest
                    strays += few
        if strays:
            findings.append(_finding(strays, links, tier))
    if findings:
        source = spec.source["media"]
        hint = (
            "Each part needs a spare of its own. To give these links the parts of the others,"
            f" write `media: {_media_text({tier: media[tier] for tier in TIERS})}` in the fabric."
        )
        where = source.where if source.given else spec.source.where
        yield Notice("stray-parts", "; ".join(findings), hint, spec.name, where)


def _is_stray(few: Sequence[Choice], links: int) -> bool:
    """What is issued has been bought, so nothing is saved by replacing it."""
    return (
        sum(len(one.joints) for one in few) <= _STRAY_SHARE * links
        and sum(len(one.pieces) for one in few) < _STRAY_CABLES
        and not any(j.issued_link and j.issued_link.medium == one.medium for one in few for j in one.joints)
    )


def _does_as_well(other: Choice | None, chosen: Choice) -> bool:
    return other is not None and other.medium != UNKNOWN and _torn(other) <= _torn(chosen)


def _torn(choice: Choice) -> bool:
    """Whether the legs of a splitter end in different racks."""
    direct = (piece for piece in choice.pieces if piece.kind == "direct")
    return any(len({joint.racks for _, joint in piece.joints}) > 1 for piece in direct)


def _finding(strays: Sequence[Choice], links: int, tier: Tier) -> str:
    few = sum(len(one.joints) for one in strays)
    media = listed(dict.fromkeys(one.medium for one in strays), last="or")
    cables = grouped((piece.stocked.part, piece) for one in strays for piece in one.pieces)
    parts = listed((f"{len(cables[part])} x {part}" for part in sorted(cables, key=natural)), 4)
    verb = "is" if few == 1 else "are"
    return f"only {few} of {counted(links, f'{tier} link')} {verb} {media}, with {parts}"


def _media_text(media: _Media) -> str:
    """The value of `media` that gives these lists."""
    default = (*FIXED_MEDIA, *OPTICAL_MEDIA)
    lists = (f"{tier}: [{', '.join(own)}]" for tier, own in media.items() if own != default)
    return f"{{{', '.join(lists)}}}"


def _unused_modules(spec: FabricSpec, sets: Sequence[Choice]) -> Iterator[Notice]:
    for module, tiers, where in written(spec):
        own = [one for one in sets if any(joint.wire.tier in tiers for joint in one.joints)]
        if not any(other.name == module.name for one in own for other in one.modules.values()):
            link = f"{tiers[0]} link" if len(tiers) == 1 else "link"
            message = f"no {link} uses the module `{module.name}`"
            yield Notice("unused-module", message, _why_unused(module, own), spec.name, where)


def _why_unused(module: Module, sets: Sequence[Choice]) -> str:
    if not sets:
        return "The fabric has no such links. Remove the name."
    rivals = dict.fromkeys(
        one.modules[side.cage].name if side.cage in one.modules else ""
        for one in sets
        for joint in one.joints
        for side in joint.sides
        if fits(module, side.cage_type, joint.wire.speed.name)
    )
    if others := [f"`{name}`" for name in rivals if name]:
        return (
            f"Its cages take {listed(others)}. An issued module stays while `modules` names it."
            " After that the order of `media` decides, and then that of `modules`. Remove one of the names."
        )
    return f"Its links take no modules. Allow only `{module.medium}` in `media`, or remove the name."
