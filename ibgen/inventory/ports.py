"""Find ports from the way that users spell them."""

import re
from collections.abc import Iterator, Mapping
from functools import cache

from ibgen.diagnostics import quoted, refusal, suggest
from ibgen.model.hardware import HostPort, NodeModel, Socket, SwitchModel
from ibgen.model.notices import Where
from ibgen.reading.document import Value

_NUMBER = re.compile(r"[0-9]{1,6}")


def host_port(model: NodeModel, text: str, device: str, where: Where) -> HostPort:
    """By label or HCA name. An IB number serves where only one port has it."""
    ports = model.all_ports
    word = text.lower()
    found = [port for port in ports if word == port.label.lower()]
    if not found:
        found = [port for port in ports if word in _other_spellings(port)]
    if len(found) == 1:
        return found[0]
    spellings = [port.label for port in found or ports] + [port.hca for port in found or ports if port.hca]
    problem = "has several ports that are" if found else "has no port"
    raise refusal(where, f"{device} {problem} {quoted(text)}", suggest(text, dict.fromkeys(spellings)))


def _other_spellings(port: HostPort) -> tuple[str, ...]:
    hca, number = port.hca.lower(), str(port.ib_port)
    return (number, hca, f"{hca}:{number}", f"{hca}/{number}") if hca else (number,)


def labeled_socket(model: SwitchModel, letter: str, label: str) -> Socket | None:
    """The port or half port that has this label."""
    if model.management_port and label.lower() == model.management_port.label.lower():
        return model.management_socket
    return _labels(model.port_pattern, model.cages, model.cage_type.ports, letter).get(label.lower())


@cache
def _labels(pattern: str, cages: int, ports: int, letter: str) -> Mapping[str, Socket]:
    sockets = (Socket(c + 1, p + 1, half) for c in range(cages) for p in range(ports) for half in (2, 1, 0))
    return {socket.spelled(pattern, letter).lower(): socket for socket in sockets}


def switch_socket(
    model: SwitchModel,
    letter: str,
    text: str,
    where: Where,
    split_mode: bool = False,
    split: bool | None = None,
) -> Socket:
    """By label, or else by IB number. `split` says whether half a port is wanted, where that is known."""
    socket = labeled_socket(model, letter, text)
    if (socket is None or (split and not socket.half)) and _NUMBER.fullmatch(text):
        socket = model.socket_at(int(text), split_mode)
        if socket and split_mode and split is not False:
            socket = socket._replace(half=socket.half or 1)
    if socket is None or (socket.half and not model.split_speeds):
        first, last = Socket(1, 1), Socket(model.cages, model.cage_type.ports)
        labels = f"{model.port_label(first, letter)} to {model.port_label(last, letter)}"
        hint = f"Its ports are {labels}, or IB numbers 1 to {2 * model.ports if split_mode else model.ports}."
        raise refusal(where, f"this {model.title} has no port {quoted(text)}", hint)
    return socket


def socket_list(model: SwitchModel, letter: str, value: Value, split_mode: bool = False) -> list[Socket]:
    """Ports, and spans such as `1-18` or `1/1-9/2`, in the order written."""
    return [
        socket
        for item in value.each()
        for text in item.spans()
        for socket in _span(model, letter, text, item.where, split_mode)
    ]


def _span(model: SwitchModel, letter: str, text: str, where: Where, split_mode: bool) -> Iterator[Socket]:
    ends = [text] if labeled_socket(model, letter, text) else text.split("-", 1)
    first, last = (switch_socket(model, letter, end, where, split_mode) for end in (ends[0], ends[-1]))
    if bool(first.half) != bool(last.half):
        raise refusal(where, f"{quoted(text)} spans whole and split ports", "Spell both ends alike.")
    low, high = sorted((first, last))
    sockets = [s for cage in range(low.cage, high.cage + 1) for s in model.sockets(cage, bool(first.half))]
    return (socket for socket in (sockets if first <= last else reversed(sockets)) if low <= socket <= high)
