"""A host's ports, from the port, slot and HCA cells of its rows."""

import re
from collections.abc import Mapping, Sequence

from ibgen.asbuilt.adopt.draft import DraftPort
from ibgen.asbuilt.adopt.rows import Mention
from ibgen.asbuilt.adopt.spellings import hca_port, numeric_port, port_text
from ibgen.diagnostics import Problems, quoted
from ibgen.outputs.rails import is_ipoib_name

_LABEL = re.compile(r"[A-Za-z0-9][A-Za-z0-9/._-]{0,31}")


def host_ports(
    host: str, uses: Sequence[Mention], hcas: Mapping[str, str], problems: Problems
) -> list[DraftPort]:
    """One for each use."""
    pairs = {(end.hca.lower(), end.port.lower()) for end, _ in uses if end.hca and end.hca != end.port}
    # Where an HCA or a number comes twice, the numbers count each card's ports and not the host's.
    by_card = any(len({pair[side] for pair in pairs}) < len(pairs) for side in (0, 1))
    ports = []
    for end, row in uses:
        text = port_text(end)
        spelling = numeric_port(text)
        number = spelling.numbers[0] if spelling and len(spelling.numbers) == 1 else None
        card = end.slot or (end.hca if by_card and number is not None else "")
        if card and not hca_port(text):
            text = _on_card(card, number, text)
        elif number is not None:
            if hcas and str(number) not in hcas:
                problems.add(row.where, f"the HCA map has no port {number}", "Add a row for it.")
            by_default = f"mlx5_{number - 1}" if row.numbered_hcas and number else f"P{number}"
            text = hcas.get(str(number), by_default)
        hca, ib_port = hca_port(text) or hca_port(end.hca) or ("", 1)
        label = (hca if ib_port == 1 else f"{hca}/{ib_port}") if hca_port(text) else text.replace(" ", "-")
        if not _LABEL.fullmatch(label) or not hca.isascii():
            hint = "Write its HCA name, such as `mlx5_0`, its label or its number."
            problems.add(
                row.where, f"{quoted(end.port)} in cell {end.cell} is not a port of host {host}", hint
            )
        netdev = ""
        if is_ipoib_name(hca):
            beside = None if is_ipoib_name(end.hca) else hca_port(end.hca)
            netdev, (hca, ib_port) = hca, beside or ("", ib_port)
        ports.append(DraftPort(label, hca, ib_port, netdev))
    return ports


def _on_card(card: str, number: int | None, text: str) -> str:
    """As the catalog spells such ports: `Slot2P1`."""
    if hca_port(card) and number is not None and 0 < number < 10:
        return f"{card}/{number}"
    name = re.sub(r"[^A-Za-z0-9._-]+", "", f"Slot{card}" if card.isdigit() else card)
    return f"{name}-{text}" if number is None else f"{name}P{number}"
