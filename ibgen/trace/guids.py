"""Find a port by a GUID and a port number, as the fabric's tools print them."""

import re
from dataclasses import replace
from typing import NamedTuple

from ibgen.diagnostics import refusal
from ibgen.model.devices import Switch
from ibgen.model.plan import Plan
from ibgen.model.subnet import guid_text
from ibgen.outputs.cabling.occupancy import cabled_ports
from ibgen.trace.devices import find_port, find_switch_port, find_whole
from ibgen.trace.found import Found

_HEX = "([0-9a-f]{1,16})"
_NUMBER = "([0-9]{1,3})"
#: Leading zeros are often left out, so without `0x` only a long run of digits is a GUID.
_GUID = "(?:0x([0-9a-f]{1,16})|([0-9a-f]{13,16}|(?:[0-9a-f]{2,4}:){3,7}[0-9a-f]{2,4}))"
#: By hand, and in ibqueryerrors, whose line goes on with counters.
_TYPED = re.compile(rf"(?:guid[ =])?{_GUID}(?:[ :/,\[]+(?:port[ =]?|p)?(?:{_NUMBER}|all)\]?(?::.*)?)?")
_PM = re.compile(rf"port={_NUMBER} lid=\w+ guid=0x{_HEX}(?: .*)?")
_NET_DUMP = re.compile(rf"(?:sw|ca) ?:[^:]*: ?{_NUMBER} ?: ?0x{_HEX}(?: ?:.*)?")
_DISCOVERED = re.compile(rf'"?[sh]-{_HEX}"?(?:\[{_NUMBER}\](?:\({_HEX}\))?)?')


class _GuidPort(NamedTuple):
    guid: int
    #: An IB port number. 0 stands for the whole device.
    number: int


def _guid_port(text: str) -> _GuidPort | None:
    text = text.lower()
    if match := _TYPED.fullmatch(text):
        after_0x, bare, number = match.groups()
        digits = after_0x or bare.replace(":", "")
        return _GuidPort(int(digits, 16), int(number or 0)) if after_0x or 12 < len(digits) <= 16 else None
    if match := _PM.fullmatch(text) or _NET_DUMP.fullmatch(text):
        return _GuidPort(int(match[2], 16), int(match[1]))
    if match := _DISCOVERED.fullmatch(text):
        digits = match[3] or match[1]
        return _GuidPort(int(digits, 16), int(match[2] or 0)) if len(digits) > 12 else None
    return None


def find_guid(plan: Plan, text: str) -> Found | None:
    asked = _guid_port(text)
    if not asked:
        return None
    rows = {row.guid: row for row in plan.guids.rows if row.device in plan.devices}
    row = rows.get(asked.guid)
    if row and row.port:
        return find_port(plan, (plan.devices[row.device],), row.port)
    if row and asked.number:
        return _numbered_port(plan, plan.switches[row.device], asked.number)
    if row:
        return find_whole(plan, (plan.devices[row.device],))
    # The sheet holds port GUIDs, which on older cards count up from the node's.
    row = rows.get(asked.guid + asked.number)
    if row and row.port:
        found = find_port(plan, (plan.devices[row.device],), row.port)
        remark = f"Taken as the node GUID of the adapter whose port has {guid_text(row.guid)}."
        return replace(found, remarks=(remark, *found.remarks))
    hint = "`ibgen verify --save-guids` records GUIDs, and the inventory's `guids` names the file."
    raise refusal(plan.where, f"no device of this plan has the GUID {guid_text(asked.guid)}", hint)


def _numbered_port(plan: Plan, switch: Switch, number: int) -> Found:
    """A tool's number is never a label, even where a label looks the same."""
    socket = switch.model.socket_at(number, switch.split_mode)
    cabled = [use.near.label for use in cabled_ports(plan, switch.name) if use.near.ib_port == number]
    if socket:
        label = cabled[0] if cabled else switch.model.port_label(socket, switch.letter)
        found = find_switch_port(plan, switch, label)
        if len(switch.model.letters) == 1:
            return found
        remark = f"If the tools number each of a port's four planes on this switch, give {(number + 3) // 4}."
        return replace(found, remarks=(*found.remarks, remark))
    if switch.management_cabled:
        starts = tuple(use for use in cabled_ports(plan, switch.name) if use.near.ib_port == switch.ib_ports)
        remark = "Any number above the data ports is taken for the management port, whose own is not known."
        return Found(f"IB port {number} of {switch.name}", starts, (remark,))
    if switch.model.sharp and number == switch.ib_ports + 1:
        remark = "This port leads to the switch's own aggregation node, and takes no cable."
        return Found(f"IB port {number} of {switch.name}", remarks=(remark,))
    hint = f"Its IB numbers are 1 to {switch.ib_ports}."
    raise refusal(plan.where, f"{switch.name} has no IB port {number}", hint)
