"""The color of each rail: the report's own palette, or the colors that the labels carry."""

from collections.abc import Mapping
from typing import NamedTuple

from ibgen.model.labels import RailColor

#: Rails beyond the palette share its colors, and are told apart by their numbers.
_PALETTE_SIZE = 8
#: Above this luminance, black text has more contrast than white.
_LIGHT = 0.18
#: A thin line outside these luminances is lost on a dark or on a white page.
_DARKEST_LINE, _LIGHTEST_LINE = 0.04, 0.5


class RailStyle(NamedTuple):
    """A class of the style sheet, with its colors as six hex digits."""

    tint: str
    fill: str
    text: str
    line: str


def tint(rail: int | None, colors: Mapping[int, RailColor]) -> str:
    """The class for a rail. Where labels have colors, the page shows no others."""
    if rail is None or (colors and rail not in colors):
        return "plain"
    return f"own{rail}" if colors else f"r{rail % _PALETTE_SIZE}"


def rail_styles(colors: Mapping[int, RailColor]) -> list[RailStyle]:
    styles = []
    for rail, color in colors.items():
        channels = bytes.fromhex(color.rgb)
        light = _luminance(channels)
        grayer = bytes((channel + 112) // 2 for channel in channels).hex().upper()
        line = color.rgb if _DARKEST_LINE <= light <= _LIGHTEST_LINE else grayer
        styles.append(
            RailStyle(tint(rail, colors), color.rgb, "000000" if light > _LIGHT else "FFFFFF", line)
        )
    return styles


def _luminance(channels: bytes) -> float:
    red, green, blue = (float((channel / 255) ** 2.2) for channel in channels)
    return 0.2126 * red + 0.7152 * green + 0.0722 * blue
