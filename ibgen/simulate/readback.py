"""Ask the simulated ports and the running OpenSM what was set, and compare it with the inventory."""

import re
import struct
import sys
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from ibgen.model.subnet import (
    DEFAULT_PKEY,
    MTU_CODES,
    RATE_CODES,
    STOCK_TOP_GBPS,
    Subnet,
    guid_text,
    pkey_text,
)
from ibgen.model.words import counted, listed
from ibgen.outputs._ibsim import SimNode
from ibgen.outputs.opensm.conf import lane_map
from ibgen.outputs.opensm.setup import Setup
from ibgen.simulate.programs import Lab, Stopped, last_line
from ibgen.simulate.routes import Routes, SimPort, port_name

_PORT_INFO, _PKEY_TABLE, _SL_TO_VL, _VL_ARBITRATION = 0x15, 0x16, 0x17, 0x18
_LOW_BLOCK, _HIGH_BLOCK = 1 << 16, 3 << 16
_FULL = 0x8000
_KEYS_IN_A_BLOCK = 32


class _Check(NamedTuple):
    what: str
    place: SimPort
    #: The LID, attribute and modifier of each question. Their answers are joined.
    questions: Sequence[tuple[int, int, int]]
    describe: Callable[[bytes], str]
    planned: str


@dataclass(frozen=True)
class Reader:
    lab: Lab
    setup: Setup
    routes: Routes
    #: The port that OpenSM runs on.
    home: SimPort
    #: The host ports that it reaches, each with whether the folder knows its GUID.
    ports: dict[SimPort, bool]
    #: The switches that it reaches.
    switches: Collection[SimNode]
    #: What `dumps.read_groups` found.
    groups: Mapping[int, tuple[int, int]]

    def faults(self) -> list[str]:
        return [
            *self._compare([*self._port_checks(), *self._lane_checks()]),
            *self._groups(),
            *self._levels(),
        ]

    def _compare(self, checks: Sequence[_Check]) -> Iterator[str]:
        answers = iter(self._ask([question for check in checks for question in check.questions]))
        wrong: dict[str, list[tuple[_Check, str]]] = {}
        for check in checks:
            parts = [next(answers) for _ in check.questions]
            found = check.describe(b"".join(parts)) if all(parts) else "no answer"
            if found != check.planned:
                wrong.setdefault(check.what, []).append((check, found))
        for what, cases in wrong.items():
            check, found = cases[0]
            example = f"{port_name(check.place)} has {found} instead of {check.planned}"
            yield f"wrong {what} on {counted(len(cases), 'port')}: {example}"

    def _ask(self, questions: Sequence[tuple[int, int, int]]) -> list[bytes]:
        folder = self.lab.folder
        (folder / "probe.in").write_text("".join("{} {} {}\n".format(*question) for question in questions))
        script = Path(__file__).with_name("probe.py")
        command = [sys.executable, "-I", "-S", str(script), "probe.in", "probe.hex"]
        self.lab.output(command, self.home[0].id, "probe")
        if not (folder / "probe.hex").exists():
            raise Stopped(f"cannot read the ports' settings back: {last_line(folder / 'probe.out')}")
        return [bytes.fromhex(line) for line in (folder / "probe.hex").read_text().splitlines()]

    def _port_checks(self) -> Iterator[_Check]:
        subnet = self.setup.fabric.subnet
        keys, first = _planned_keys(subnet)
        managers = set(self.setup.managers)
        blocks = range(1 if len(subnet.partitions) < _KEYS_IN_A_BLOCK else 2)
        for place, known in self.ports.items():
            lid, host = self.routes.lid(place), place[0].device
            full = not subnet.partitions or place == self.home or (known and host in managers)
            default_key = DEFAULT_PKEY | _FULL if full else DEFAULT_PKEY
            tenant_keys = keys.get(host, []) if known else []
            planned = _key_list([default_key, *tenant_keys])
            yield _Check(
                "subnet prefix", place, [(lid, _PORT_INFO, place[1])], _prefix, guid_text(subnet.prefix)
            )
            yield _Check("P_Keys", place, [(lid, _PKEY_TABLE, block) for block in blocks], _keys, planned)
            if known and host in first:
                yield _Check(
                    "P_Key at index 0", place, [(lid, _PKEY_TABLE, 0)], _first_key, _key_list([first[host]])
                )
            switch, port, _ = place[0].peers[place[1]]
            if subnet.partitions and switch in self.switches:
                questions = [(self.routes.lid((switch, 0)), _PKEY_TABLE, port << 16 | n) for n in blocks]
                yield _Check("P_Keys facing a host", (switch, port), questions, _keys, planned)

    def _lane_checks(self) -> Iterator[_Check]:
        classes = self.setup.fabric.subnet.qos
        if not classes:
            return
        lanes = ",".join(map(str, lane_map(classes)))
        outlets = [(switch, port) for switch in self.switches for port in switch.peers]
        for place in (*self.ports, *outlets):
            node, port = place
            lid = self.routes.lid(place)
            # A switch has a table for each pair of ports; take the one from its first cabled port.
            modifier = min(node.peers) << 8 | port if node.is_switch else 0
            yield _Check("SL to VL map", place, [(lid, _SL_TO_VL, modifier)], _lanes, lanes)
            for block, high in ((_LOW_BLOCK, False), (_HIGH_BLOCK, True)):
                weights = _weight_list([(c.vl, c.weight) for c in classes if c.high_priority == high])
                what = f"{'high' if high else 'low'}-priority lane weights"
                yield _Check(what, place, [(lid, _VL_ARBITRATION, block | port)], _weights, weights)

    def _saquery(self, asker: SimPort, *arguments: str) -> dict[str, str]:
        """OpenSM tells a port only about the partitions that it is in."""
        command = [self.lab.programs.saquery, "-t", "10000", *arguments]
        text = self.lab.output(command, asker[0].id, "saquery")
        return {name.lower(): value for name, value in re.findall(r"(\w+)\.{2,}(\S+)", text)}

    @cached_property
    def _known_ports(self) -> dict[str, SimPort]:
        """For each host, a port that the folder knows by GUID and that ibsim can run a program on."""
        return {at[0].device: at for at, known in reversed(self.ports.items()) if known and at[1] == 1}

    def _one_of(self, hosts: Iterable[str]) -> SimPort | None:
        return next((self._known_ports[name] for name in hosts if name in self._known_ports), None)

    def _groups(self) -> Iterator[str]:
        """From OpenSM's dump, because under `allow_both_pkeys` its queries hide a group from full members."""
        subnet = self.setup.fabric.subnet
        # OpenSM drops a partition that has no member.
        planned = [(p.name, p.pkey, p.ipoib) for p in subnet.partitions if self._one_of(p.members)]
        for name, pkey, ipoib in [("Default", DEFAULT_PKEY, subnet.ipoib), *planned]:
            if ipoib:
                codes = MTU_CODES[ipoib.mtu_bytes], RATE_CODES[min(ipoib.rate_gbps, STOCK_TOP_GBPS)]
                if self.groups.get(pkey) != codes:
                    yield f"the partition {name} has no IPoIB broadcast group with {ipoib}"

    def _levels(self) -> Iterator[str]:
        """Ask for one path under each rule of the QoS policy.

        It leads from a port to itself, so that no other host's rule or partition has a say.
        """
        subnet = self.setup.fabric.subnet
        classed = {name for level in subnet.qos for name in level.nodes}
        for level in subnet.qos:
            paths: list[tuple[SimPort | None, list[str]]] = [(self._one_of(level.nodes), [])]
            for partition in subnet.partitions:
                if partition.name in level.partitions:
                    hosts = (name for name in (*partition.nodes, *partition.shared) if name not in classed)
                    paths.append((self._one_of(hosts), ["--pkey", hex(partition.pkey | _FULL)]))
            for place, partition_option in paths:
                if place:
                    lid = str(self.routes.lid(place))
                    record = self._saquery(place, "PR", "--slid", lid, "--dlid", lid, *partition_option)
                    found = record.get("sl")
                    if found is None or int(found, 16) != level.sl:
                        result = f"gets SL {int(found, 16)}" if found else "is refused"
                        planned = f"the class {level.name} has SL {level.sl}"
                        yield f"a path to {port_name(place)} {result}, but {planned}"


def _planned_keys(subnet: Subnet) -> tuple[dict[str, list[int]], dict[str, int]]:
    """Each host's tenant keys, and the one at its index 0."""
    keys: dict[str, list[int]] = {}
    first: dict[str, int] = {}
    for partition in subnet.partitions:
        for name in (*partition.nodes, *partition.shared):
            keys.setdefault(name, []).append(partition.pkey | _FULL)
        for name in partition.limited:
            keys.setdefault(name, []).append(partition.pkey)
        first |= dict.fromkeys(partition.first_for, partition.pkey | _FULL)
    return keys, first


def _key_list(keys: Sequence[int]) -> str:
    return listed((pkey_text(key) for key in sorted(keys) if key & DEFAULT_PKEY), 64) or "none"


def _keys(data: bytes) -> str:
    return _key_list([key for key in struct.unpack(f">{len(data) // 2}H", data) if key])


def _first_key(data: bytes) -> str:
    return _keys(data[:2])


def _prefix(data: bytes) -> str:
    return guid_text(int.from_bytes(data[8:16]))


def _lanes(data: bytes) -> str:
    return ",".join(str(int(digit, 16)) for digit in data[:8].hex())


def _weight_list(weights: Sequence[tuple[int, int]]) -> str:
    return ",".join(f"{lane}:{weight}" for lane, weight in sorted(weights) if weight) or "none"


def _weights(data: bytes) -> str:
    return _weight_list([(lane & 0xF, weight) for lane, weight in struct.iter_unpack("BB", data)])
