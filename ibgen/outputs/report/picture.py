"""Lay out a fabric's groups in tiers, with a line for the links between each pair."""

from collections import Counter, defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from itertools import groupby
from statistics import fmean

from ibgen.model.grouping import grouped
from ibgen.model.labels import RailColor
from ibgen.model.words import counted, figure, plural_of
from ibgen.outputs.report.groups import Group, Grouping
from ibgen.outputs.report.tints import tint

WIDTH = 1120
_LEFT = 96
_BOX_WIDTH = 104
_BOX_HEIGHT = 38
_PITCH = 132
_ARC_ROOM = 84
_LEGEND_HEIGHT = 34
#: More lines than this between two tiers are drawn fainter.
_DENSE = 150
#: The room above a tier for the names of its pods or groups.
_BAND_HEIGHT = 18


@dataclass(frozen=True, slots=True)
class GroupBox:
    group: Group
    index: int
    x: float
    y: float
    width: float
    colors: Mapping[int, RailColor]
    height: float = _BOX_HEIGHT

    @property
    def tint(self) -> str:
        return tint(self.group.rails[0] if len(self.group.rails) == 1 else None, self.colors)

    @property
    def stripes(self) -> list[tuple[float, float, str]]:
        """The x, width and tint of a band for each rail, where it holds several."""
        rails = self.group.rails
        if len(rails) < 2:
            return []
        width = (self.width - 8) / len(rails)
        return [
            (self.x + 4 + place * width, width, tint(rail, self.colors)) for place, rail in enumerate(rails)
        ]

    def anchor(self, rail: int | None, rails: tuple[int, ...]) -> float:
        """Where a rail's line meets it. The lines of several rails fan out, so that none hides another."""
        rails = self.group.rails or (
            rails if self.group.tier == "host" or len(self.group.members) > 1 else ()
        )
        if rail not in rails or rail is None:
            return self.x + self.width / 2
        return self.x + 4 + (rails.index(rail) + 0.5) * (self.width - 8) / len(rails)


@dataclass(frozen=True, slots=True)
class GroupLine:
    path: str
    tint: str
    dense: bool
    #: The indexes of its two boxes.
    a: int
    b: int
    links: int


@dataclass(frozen=True, slots=True)
class Band:
    """The name over the boxes of one pod or group."""

    text: str
    x: float
    y: float
    width: float


@dataclass(frozen=True, slots=True)
class Picture:
    fabric: str
    height: int
    #: The y of each tier's caption, with its count and its noun.
    tiers: list[tuple[float, str, str]]
    boxes: list[GroupBox]
    lines: list[GroupLine]
    #: Each rail, with its tint.
    rails: list[tuple[int, str]]
    bands: list[Band]
    #: For each layer of lines: the y of a caption, and the links that a line stands for.
    weights: list[tuple[float, str]]

    @property
    def description(self) -> str:
        return f"{self.fabric}: " + ", ".join(f"{count} {noun}" for _, count, noun in self.tiers)


def draw(grouping: Grouping, colors: Mapping[int, RailColor]) -> Picture:
    groups = grouping.groups
    order = [tier for tier in ("core", "spine", "leaf", "host") if any(g.tier == tier for g in groups)]
    arcs = any(groups[a].tier == groups[b].tier == order[0] for a, b, _ in grouping.ties)
    top = _ARC_ROOM if arcs else 8
    if any(group.within and group.tier == order[0] for group in groups):
        top += _BAND_HEIGHT
    boxes: dict[int, GroupBox] = {}
    tiers = []
    for row, tier in enumerate(order):
        indexes = [index for index, group in enumerate(groups) if group.tier == tier]
        slot = (WIDTH - _LEFT - 4) / len(indexes)
        width = min(slot - min(8, slot / 8), _BOX_WIDTH)
        y = top + row * _PITCH
        middles = {index: _LEFT + (place + 0.5) * slot for place, index in enumerate(indexes)}
        if tier == "host":
            middles = _under_their_leaves(grouping, boxes, middles, min(slot, width + 8))
        for index, x in middles.items():
            boxes[index] = GroupBox(groups[index], index, x - width / 2, y, width, colors)
        count = sum(len(groups[index].members) for index in indexes)
        tiers.append((y + _BOX_HEIGHT / 2, f"{count:,}", plural_of(tier, count)))
    rails = tuple(sorted({rail for group in groups for rail in group.rails}))
    ties = [(boxes[a], boxes[b], rail, links) for (a, b, rail), links in grouping.ties.items() if a != b]
    crowd = Counter((a.y, b.y) for a, b, *_ in ties)
    lines = [
        GroupLine(
            _path(a, b, rail, rails), tint(rail, colors), crowd[a.y, b.y] > _DENSE, a.index, b.index, links
        )
        for a, b, rail, links in ties
    ]
    height = top + max(0, len(order) - 1) * _PITCH + _BOX_HEIGHT + (_LEGEND_HEIGHT if rails else 8)
    legend = [(rail, tint(rail, colors)) for rail in rails]
    bands, weights = _bands(list(boxes.values())), _weights(boxes, lines)
    return Picture(grouping.fabric, height, tiers, list(boxes.values()), lines, legend, bands, weights)


def _bands(boxes: list[GroupBox]) -> list[Band]:
    """A box that says `pod 2` itself needs none."""
    bands = []
    for (y, within), run in groupby(boxes, lambda box: (box.y, box.group.within)):
        own = list(run)
        if within and within != f"{own[0].group.over} {own[0].group.label}":
            width = own[-1].x + own[-1].width - own[0].x
            word, number = within.split()
            text = within if width > 7 * len(within) else word[0] + number
            bands.append(Band(text, own[0].x, y - _BAND_HEIGHT, width))
    return bands


def _weights(boxes: Mapping[int, GroupBox], lines: list[GroupLine]) -> list[tuple[float, str]]:
    def caption_y(line: GroupLine) -> float:
        """Above the lower of its two tiers. A line within a tier arches over it."""
        return max(boxes[line.a].y, boxes[line.b].y) - (_PITCH - _BOX_HEIGHT) / 2

    weights = []
    for y, counts in grouped((caption_y(line), line.links) for line in lines).items():
        least, most = min(counts), max(counts)
        weights.append((y, counted(most, "link") if least == most else f"{least:,}-{most:,} links"))
    return weights


def _under_their_leaves(
    grouping: Grouping, boxes: Mapping[int, GroupBox], middles: Mapping[int, float], pitch: float
) -> dict[int, float]:
    """Move each box of hosts toward the boxes that it links to, keeping them `pitch` apart."""
    above = defaultdict(list)
    for a, b, _ in grouping.ties:
        if b in boxes:
            above[a].append(boxes[b].x + boxes[b].width / 2)
    wanted = sorted((round(fmean(above[index] or [x]), 1), index) for index, x in middles.items())
    placed, edge = {}, _LEFT - pitch / 2
    for place, (x, index) in enumerate(wanted):
        placed[index] = edge = min(max(x, edge + pitch), WIDTH - 4 - (len(wanted) - place - 0.5) * pitch)
    return placed


def _path(a: GroupBox, b: GroupBox, rail: int | None, rails: tuple[int, ...]) -> str:
    upper, lower = (a, b) if a.y <= b.y else (b, a)
    x1, x2 = figure(upper.anchor(rail, rails), 1), figure(lower.anchor(rail, rails), 1)
    if upper.y == lower.y:
        peak = round(upper.y - 20 - _ARC_ROOM * abs(upper.x - lower.x) / WIDTH)
        return f"M{x1} {upper.y}C{x1} {peak} {x2} {peak} {x2} {lower.y}"
    return f"M{x1} {upper.y + upper.height}L{x2} {lower.y}"
