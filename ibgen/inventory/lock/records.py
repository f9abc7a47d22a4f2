"""The records of a lock file: how each kind is spelled, and read back."""

import json
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import cached_property
from ipaddress import IPv4Interface
from typing import Any, NamedTuple, cast, get_args
from urllib.parse import quote, unquote

from ibgen.diagnostics import did_you_mean, quoted
from ibgen.model.addresses import interface_of
from ibgen.model.issued import Issued, IssuedCable, IssuedDevice, IssuedLink, IssuedPort, Seat, Spot
from ibgen.model.kinds import TIERS, CableKind, Face, Medium, Role, Tier
from ibgen.model.patterns import CABLE_NUMBER
from ibgen.model.wiring import PortName, Position
from ibgen.model.words import natural

#: In place of a rack, for a record that belongs to none.
_NO_RACK = "*"
#: Opens a rack's records. Git merges two changes only if a line that neither touches lies between them.
RULE = "-----"
#: Settings with these endings list hosts. Each host gets a record under its own rack.
MEMBER_LISTS = (".nodes", ".shared", ".limited", ".not_index0")
_EMPTY = "-"

_NAME = r"[A-Za-z0-9][A-Za-z0-9._-]{0,199}"
_RACK = r"[A-Za-z0-9](?:[A-Za-z0-9._-]|%20){0,199}"
_ID = r"[0-9A-HJKMNP-TV-Z]{3}-[0-9A-HJKMNP-TV-Z]{3}"
_PORT = rf"{_NAME}:[A-Za-z0-9/._:-]{{1,200}}"
_END = rf"{_NAME}:[A-Za-z0-9/._:+-]{{1,400}}"
_COUNT = r"[0-9]{1,6}"
_HEIGHT = r"[0-9]{1,3}"
_UNIT = rf"-?{_COUNT}"
_NUMBER = r"[0-9]{1,9}(?:\.[0-9]{1,20})?(?:e-[0-9]{1,3})?"
# Free text is percent-encoded. Control characters have no spelling.
_TEXT = r"(?:[A-Za-z0-9/._~+-]|%(?!7F)[2-9A-F][0-9A-F]){1,600}"

_is_name = re.compile(_NAME).fullmatch


def _optional(pattern: str) -> str:
    return f"-|{pattern}"


def _list(pattern: str) -> str:
    return f"-|{pattern}(?:,{pattern})*"


class _Kind:
    """A kind of record: the field of `Issued` that it fills, and its words after the rack and the kind."""

    def __init__(
        self, field: str, read: Callable[..., tuple[Any, Any]], /, *, needs_rack: bool = False, **words: str
    ) -> None:
        self.field = field
        self.read = read
        self.words = {"rack": _RACK if needs_rack else rf"\*|{_RACK}", "kind": "[a-z]+", **words}

    @cached_property
    def pattern(self) -> re.Pattern[str]:
        return re.compile(" ".join(f"({pattern})" for pattern in self.words.values()))


class LockRecord(NamedTuple):
    field: str
    key: Any
    value: Any


class BadRecordError(Exception):
    """A line is no record."""

    def __init__(self, message: str, hint: str = "") -> None:
        super().__init__(message)
        self.message = message
        self.hint = hint


def _text(word: str) -> str:
    if "%" not in word:
        return "" if word == _EMPTY else word
    text = unquote(word)
    if not text.isprintable():
        raise BadRecordError(f"{quoted(word)} spells a character that cannot be printed")
    return text


def _items(word: str) -> list[str]:
    return [] if word == _EMPTY else word.split(",")


def _port(word: str) -> PortName:
    device, _, port = word.partition(":")
    return PortName(device, port)


def _device(rack: str, name: str, u: str, units: str, *words: str) -> tuple[str, IssuedDevice]:
    *texts, dead, reserved, ports = words
    role, model, fabric, chassis, part, power_w, address, face, slot, airflow, gateway = map(_text, texts)
    return name, IssuedDevice(
        role=cast(Role, role),
        fabric=fabric,
        model=model,
        chassis=chassis or name,
        rack=rack,
        u=int(u),
        units=int(units),
        power_w=float(power_w),
        part=part,
        address=address,
        face=cast(Face, face) or None,
        slot=int(slot),
        airflow=airflow,
        gateway=gateway,
        dead=tuple(map(_text, _items(dead))),
        reserved=tuple(map(_text, _items(reserved))),
        ports=tuple(IssuedPort(*map(_text, port.split("="))) for port in _items(ports)),
    )


def _link(_: str, *words: str) -> tuple[PortName, IssuedLink]:
    a, b, fabric, tier, speed, medium, a_module, b_module, cables, positions = words
    link = IssuedLink(
        fabric=fabric,
        tier=cast(Tier, tier),
        a=_port(a),
        b=_port(b),
        speed=_text(speed),
        medium=cast(Medium, medium),
        a_module=_text(a_module),
        b_module=_text(b_module),
        cables=tuple(_items(cables)),
        positions=tuple(Position(panel, int(number)) for panel, number in map(_port, _items(positions))),
    )
    return link.a, link


def _cable(_: str, name: str, kind: str, part: str, length: str, legs: str) -> tuple[str, IssuedCable]:
    ends = (leg.split("=") for leg in legs.split(","))
    return name, IssuedCable(
        kind=cast(CableKind, kind),
        part=_text(part),
        length_m=float(length),
        legs=tuple((int(number), _port(a), _port(b)) for number, a, b in ends),
    )


def _seat(_: str, node: str, fabric: str, position: str, leaves: str) -> tuple[tuple[str, str], Seat]:
    return (fabric, node), Seat(tuple(map(int, _items(leaves))), int(position))


def _setting(_: str, fabric: str, name: str, text: str) -> tuple[tuple[str, str], str]:
    try:
        value: str = json.loads(text)
        value.encode()
        if interface_of(_text(name)):
            IPv4Interface(value)
    except ValueError:
        raise BadRecordError(f"{quoted(text)} cannot be the value of this setting") from None
    return (fabric, _text(name)), value


def _wording(_: str, key: str, text: str) -> tuple[str, str]:
    try:
        value: str = json.loads(text)
        value.encode()
    except ValueError:
        raise BadRecordError(f"{quoted(text)} cannot be the wording of a label") from None
    return key, value


_LEG = f"{_COUNT}={_END}={_END}"
_KINDS = {
    "at": _Kind(
        "racks",
        lambda rack, x, y: (rack, (float(x), float(y))),
        needs_rack=True,
        x=f"-?{_NUMBER}",
        y=f"-?{_NUMBER}",
    ),
    "cable": _Kind(
        "cables",
        _cable,
        id=_ID,
        use="|".join(get_args(CableKind)),
        part=_TEXT,
        length=_NUMBER,
        legs=f"{_LEG}(?:,{_LEG})*",
    ),
    "device": _Kind(
        "devices",
        _device,
        needs_rack=True,
        name=_NAME,
        unit=_UNIT,
        height=_HEIGHT,
        role="|".join(get_args(Role)),
        model=_TEXT,
        fabric=_optional(_NAME),
        chassis=_optional(_NAME),
        part=_TEXT,
        power=_NUMBER,
        address=_optional(r"(?:[0-9]{1,3}\.){3}[0-9]{1,3}/[0-9]{1,2}"),
        face=_optional("|".join(get_args(Face))),
        slot=_HEIGHT,
        airflow=_TEXT,
        gateway=_TEXT,
        dead_ports=_list(_TEXT),
        reserved_ports=_list(_TEXT),
        ports=_list("=".join([_TEXT] * len(IssuedPort._fields))),
    ),
    "former": _Kind(
        "retired_numbers", lambda _, name, number: (number, name), id=_ID, number=CABLE_NUMBER.pattern
    ),
    "label": _Kind(
        "markings",
        lambda _, name, number, in_bundle, color: (name, (_text(number), int(in_bundle), _text(color))),
        id=_ID,
        number=_optional(CABLE_NUMBER.pattern),
        number_in_bundle=_COUNT,
        color=_TEXT,
    ),
    "later": _Kind("later", lambda _, a, b: (_port(a), _port(b)), lower_port=_PORT, upper_port=_PORT),
    "link": _Kind(
        "links",
        _link,
        lower_port=_PORT,
        upper_port=_PORT,
        fabric=_NAME,
        tier="|".join(TIERS),
        speed=_TEXT,
        medium="|".join(get_args(Medium)),
        lower_module=_TEXT,
        upper_module=_TEXT,
        cables=_list(f"{_ID}(?:/{_COUNT})?"),
        positions=_list(f"{_NAME}:{_COUNT}"),
    ),
    "member": _Kind(
        "members",
        lambda _, host, fabric, name: ((fabric, _text(name), host), None),
        host=_NAME,
        fabric=_NAME,
        setting=_TEXT,
    ),
    "retired": _Kind("retired", lambda rack, name: (name, rack), id=_ID),
    "seat": _Kind("seats", _seat, node=_NAME, fabric=_NAME, position=_COUNT, leaves=_list(_COUNT)),
    "setting": _Kind("settings", _setting, fabric=_NAME, name=_TEXT, value='".*"'),
    "spot": _Kind(
        "spots",
        lambda rack, name, u, units, box, slot: (name, Spot(rack, int(u), int(units), _text(box), int(slot))),
        needs_rack=True,
        name=_NAME,
        unit=_UNIT,
        height=_HEIGHT,
        chassis=_optional(_NAME),
        slot=_HEIGHT,
    ),
    "substitute": _Kind(
        "substitutes", lambda _, part, other: (_text(part), _text(other)), part=_TEXT, substitute=_TEXT
    ),
    "wording": _Kind("label_wording", _wording, key="title|lines|extra_lines", value='".*"'),
}
FIELDS = tuple(kind.field for kind in _KINDS.values())


def from_format_1(line: str) -> str:
    """Format 2 adds a device's words from its face on, and a spot's enclosure and slot."""
    kind = "".join(line.split(None, 2)[1:2])
    return line + {"device": " - 0 - - - - -", "spot": " - 0"}.get(kind, "")


def rack_text(rack: str) -> str:
    return rack.replace(" ", "%20")


def read_record(line: str) -> LockRecord:
    """The record on one line, or BadRecordError."""
    words = line.split(" ", 2)
    kind = _KINDS.get(words[1]) if len(words) > 1 else None
    if kind and (match := kind.pattern.fullmatch(line)):
        rack, _, *rest = match.groups()
        return LockRecord(kind.field, *kind.read(unquote(rack), *rest))
    return _read_loosely(line)


def _read_loosely(line: str) -> LockRecord:
    """Read a line whose spacing an editor changed, or say which word is wrong."""
    words = line.split()
    if len(words) < 2 or words[1] not in _KINDS:
        hint = did_you_mean(words[1], _KINDS) if len(words) > 1 else ""
        raise BadRecordError(f"{quoted(line)} is not a record", hint)
    name, kind = words[1], _KINDS[words[1]]
    if name in ("setting", "wording"):
        words = line.split(None, len(kind.words) - 1)
    if len(words) != len(kind.words):
        raise BadRecordError(f"this `{name}` record has {len(words)} words, and needs {len(kind.words)}")
    for word, (meaning, pattern) in zip(words, kind.words.items(), strict=True):
        if not re.fullmatch(pattern, word):
            raise BadRecordError(f"{quoted(word)} cannot be the {meaning.replace('_', ' ')} of `{name}`")
    return LockRecord(kind.field, *kind.read(unquote(words[0]), *words[2:]))


def _word(text: str) -> str:
    return "%2D" if text == _EMPTY else quote(text, safe="/+") or _EMPTY


def _joined(items: Iterable[str]) -> str:
    return ",".join(items) or _EMPTY


def record_lines(issued: Issued, homes: Mapping[str, str]) -> Iterator[str]:
    """A line for each record, in no order. `homes` gives the rack that a retired id is listed under."""
    racks = {name: rack_text(spot.rack) for name, spot in issued.spots.items()}
    racks.update((name, rack_text(device.rack)) for name, device in issued.devices.items())
    for rack, (x_m, y_m) in issued.racks.items():
        yield f"{rack_text(rack)} at {float(x_m)!r} {float(y_m)!r}"
    for name, d in issued.devices.items():
        texts = (d.role, d.model, d.fabric, "" if d.chassis == name else d.chassis, d.part)
        words = " ".join(map(_word, texts))
        rest = f"{float(d.power_w)!r} {_word(d.address)} {d.face or _EMPTY} {d.slot}"
        unusable = " ".join(_joined(map(_word, labels)) for labels in (d.dead, d.reserved))
        ports = _joined("=".join(map(_word, port)) for port in d.ports)
        rest += f" {_word(d.airflow)} {_word(d.gateway)} {unusable} {ports}"
        yield f"{racks[name]} device {name} {d.u} {d.units} {words} {rest}"
    for part, substitute in issued.substitutes.items():
        yield f"{_NO_RACK} substitute {_word(part)} {_word(substitute)}"
    for name, spot in issued.spots.items():
        yield f"{rack_text(spot.rack)} spot {name} {spot.u} {spot.units} {_word(spot.chassis)} {spot.slot}"
    for (fabric, node), seat in issued.seats.items():
        leaves = _joined(map(str, seat.leaves))
        yield f"{racks.get(node, _NO_RACK)} seat {node} {fabric} {seat.position} {leaves}"
    for link in issued.links.values():
        yield (
            f"{racks.get(link.a.device, _NO_RACK)} link {':'.join(link.a)} {':'.join(link.b)} {link.fabric}"
            f" {link.tier} {_word(link.speed)} {link.medium} {_word(link.a_module)} {_word(link.b_module)}"
            f" {_joined(link.cables)} {_joined(f'{p.panel}:{p.number}' for p in link.positions)}"
        )
    for a, b in issued.later.items():
        yield f"{racks.get(a[0], _NO_RACK)} later {':'.join(a)} {':'.join(b)}"
    for name, cable in issued.cables.items():
        legs = _joined(f"{number}={':'.join(a)}={':'.join(b)}" for number, a, b in cable.legs)
        rack = racks.get(cable.legs[0][1][0], _NO_RACK)
        yield f"{rack} cable {name} {cable.kind} {_word(cable.part)} {float(cable.length_m)!r} {legs}"
        if any(cable.marking):
            yield f"{rack} label {name} {cable.number or _EMPTY} {cable.in_bundle} {_word(cable.color)}"
    for name in issued.retired:
        yield f"{homes.get(name, _NO_RACK)} retired {name}"
    for number, name in issued.retired_numbers.items():
        yield f"{homes.get(name, _NO_RACK)} former {name} {number}"
    for key, text in issued.label_wording.items():
        yield f"{_NO_RACK} wording {key} {json.dumps(text)}"
    for (fabric, key), text in issued.settings.items():
        hosts = text.split(" ")
        if key.endswith(MEMBER_LISTS) and all(map(_is_name, hosts)) and text == _member_list(hosts):
            yield from (f"{racks.get(host, _NO_RACK)} member {host} {fabric} {_word(key)}" for host in hosts)
        else:
            interface = interface_of(key)
            rack = racks.get(interface.host, _NO_RACK) if interface else _NO_RACK
            yield f"{rack} setting {fabric} {_word(key)} {json.dumps(text)}"


def member_settings(members: Iterable[tuple[str, str, str]]) -> dict[tuple[str, str], str]:
    """The settings that `member` records make up."""
    hosts = defaultdict(list)
    for fabric, name, host in members:
        hosts[fabric, name].append(host)
    return {key: _member_list(names) for key, names in hosts.items()}


def _member_list(hosts: Iterable[str]) -> str:
    return " ".join(sorted(set(hosts), key=natural))


def cable_homes(text: str) -> dict[str, str]:
    """The rack that each cable id of a lock's text, in use or retired, is listed under."""
    return {name: rack for rack, name in re.findall(rf"(?m)^({_RACK}) (?:cable|retired) ({_ID})", text)}
