"""Figures as people read them."""

from ibgen.model.words import figure


def rate(gbps: float) -> str:
    """`400 Gb/s`, `102.4 Tb/s`."""
    return f"{figure(gbps)} Gb/s" if gbps < 1000 else f"{_with_commas(gbps / 1000)} Tb/s"


def ratio(value: float) -> str:
    """`1:1`, `2.44:1`. Only an exact 1 is shown as `1:1`."""
    return f"{figure(value, 4 if figure(value) == '1' else 2)}:1"


def kilowatts(power_w: float) -> str:
    return f"{_with_commas(power_w / 1000)} kW"


def percent(share: float) -> str:
    return "under 0.1%" if 0 < share < 0.001 else f"{figure(100 * share, 1)}%"


def _with_commas(value: float) -> str:
    return f"{value:,.2f}".rstrip("0").rstrip(".")
