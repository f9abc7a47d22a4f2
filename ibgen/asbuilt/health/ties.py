"""Tie each reading to a port: by GUID, by LID, by name, or by what stands around mlxlink's output."""

import re
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from pathlib import PurePath
from typing import NamedTuple

from ibgen.asbuilt.health.lids import guids_by_lid
from ibgen.asbuilt.health.readings import Command, CounterFile, Reading
from ibgen.asbuilt.health.wiring import Connections
from ibgen.asbuilt.names import adapter_naming, chip_name, is_internal, short_name, switch_naming
from ibgen.asbuilt.sources import Source
from ibgen.asbuilt.survey import Unit
from ibgen.diagnostics import InputError, Problems, quoted, refusal
from ibgen.inventory.ports import switch_socket
from ibgen.model.notices import Where
from ibgen.model.subnet import guid_text
from ibgen.model.wiring import PortName

_NAME_THE_PORT = (
    "Name the file after it, as in `dgx01-mlx5_0.txt` or `leaf1-17-2.txt`, "
    "keep the prompt and the command in the file, or give `--port DEVICE:PORT`."
)


class Tied(NamedTuple):
    end: PortName
    #: Tells apart the planes of one port, which count on their own.
    plane: int = 0


class Ties:
    def __init__(self, wiring: Connections, dumps: Sequence[Source], host: str, port: str) -> None:
        """`host` and `port` are what the user says of mlxlink output that names neither."""
        self._wiring, self._dumps, self._host, self._port = wiring, dumps, host, port
        #: A switch's name, and its plane, by node GUID.
        self._switches: dict[int, tuple[str, int]] = {}
        self._by_port_guid: dict[int, PortName] = {}
        for guid, (device, label, plane) in wiring.owners.items():
            if label:
                self._by_port_guid[guid] = PortName(device, label)
            else:
                self._switches[guid] = device, plane
        for unit, name in wiring.switch_names.items():
            self._switches.update({guid: (name, plane) for plane, guid in unit.planes.items()})
        self._by_node_guid: dict[tuple[int, int], PortName] = {}
        self._planar = {name for name, plane in self._switches.values() if plane}
        #: The switches that give each plane of a port a number of its own.
        self._stepped = {name: unit for unit, name in wiring.switch_names.items() if unit.port_step > 1}
        self._planar.update(self._stepped)
        for (unit, number), end in wiring.adapter_ends.items():
            guids = unit.port_guids.get(number, [])
            for guid in guids:
                self._by_port_guid[guid] = end
            planes = max(len(guids), 1)
            for own in range((number - 1) * planes + 1, number * planes + 1):
                self._by_node_guid[unit.guid, own] = end

    def of_file(self, file: CounterFile) -> tuple[list[tuple[Tied, Reading]], list[Reading]]:
        """The readings with their ports, and those of devices that nothing knows."""
        tied, strangers = [], []
        problems = Problems()
        for reading in file.readings:
            if reading.command or reading.lid:
                with problems.collect():
                    tied.append((self._addressed(reading, file), reading))
            elif not reading.port:
                continue
            elif port := self._by_guid(reading) or self._by_description(reading):
                tied.append((port, reading))
            elif not is_internal(reading.description, 0):
                strangers.append(reading)
        problems.raise_any()
        if strangers and not tied:
            raise self._of_another_fabric(file, strangers[0])
        return tied, strangers

    def _by_guid(self, reading: Reading) -> Tied | None:
        node, port = reading.node_guid, reading.port
        if switch := self._switches.get(node or reading.port_guid):
            name, plane = switch
            if name in self._stepped:
                port, plane = self._stepped[name].port_of(port), port
            return Tied(self._wiring.switch_end(name, port), plane)
        # Some forms of dump, and the GUID sheet, know an adapter only by its port's GUID.
        end = (
            self._by_port_guid.get(reading.port_guid)
            or self._by_node_guid.get((node or reading.port_guid, port))
            or self._by_port_guid.get(node)
            or self._by_port_guid.get(node + port)
        )
        if end is None:
            return None
        if self._planar and (link := self._wiring.at.get(end)) and link.ends[-1].device in self._planar:
            return Tied(end, port)
        return Tied(end)

    def _by_description(self, reading: Reading) -> Tied | None:
        """Only without a dump. With one, a GUID that it lacks is another device, whatever its name."""
        if self._wiring.survey.links or not reading.description:
            return None
        name, chip, _ = switch_naming(reading.description)
        switch = self._devices.get((chip_name(name, chip) or name).lower())
        if switch and switch in self._wiring.switches:
            return Tied(self._wiring.switch_end(switch, reading.port), self._plane_of(switch, chip))
        host, adapter, _ = adapter_naming(reading.description)
        device = self._device(host)
        end = self._adapter(device, adapter, str(reading.port)) if device else None
        return Tied(end) if end else None

    def _plane_of(self, switch: str, chip: str) -> int:
        plan = self._wiring.plan
        has_planes = plan and plan.switches[switch].model.planes > 1
        return int(chip[1]) if has_planes and re.fullmatch("U[1-9]", chip) else 0

    def _of_another_fabric(self, file: CounterFile, first: Reading) -> InputError:
        guid = guid_text(first.port_guid or first.node_guid)
        if self._wiring.survey.links:
            lack = f"no dump has a device with any of its GUIDs, such as {guid}"
        else:
            lack = f"it knows ports by GUIDs such as {guid}, and nothing tells whose they are"
        hint = "Give a dump of the same fabric with it: `ibnetdiscover > fabric.txt`."
        return refusal(Where(file.name, first.line), f"this file cannot be tied to a port: {lack}", hint)

    def _addressed(self, reading: Reading, file: CounterFile) -> Tied:
        where = Where(file.name, reading.line)
        if reading.command:
            return Tied(self._commanded(reading.command, where, len(file.readings) == 1))
        tied = self._by_guid(Reading(reading.port, self._guid_at(reading.lid, where)))
        if tied is None:
            raise refusal(where, f"LID {reading.lid} is no cabled device", "Leave this port out.")
        return tied

    def _guid_at(self, lid: int, where: Where) -> int:
        guids = self._lids.get(lid, set())
        if len(guids) == 1:
            return next(iter(guids))
        if guids:
            message = f"LID {lid} is in {len(guids)} subnets of the dumps"
            raise refusal(where, message, "Give only the dump of the subnet that this was read on.")
        lack = "no dump has that LID" if self._lids else "there is no dump with LIDs to tell whose it is"
        hint = "Give a dump from the same time, since LIDs can change: `ibnetdiscover > fabric.txt`."
        raise refusal(where, f"this port is known only by LID {lid}, and {lack}", hint)

    @cached_property
    def _lids(self) -> Mapping[int, set[int]]:
        return guids_by_lid((dump.name, dump.text) for dump in self._dumps)

    def _commanded(self, command: Command, where: Where, is_alone: bool) -> PortName:
        if self._port and is_alone:
            name, _, port = self._port.partition(":")
            if (device := self._device(name)) and (end := self._end(device, port, "", where)):
                return end
            message = f"`--port` names {quoted(self._port)}, which is no port of this fabric"
            raise refusal(where, message, "Write it as `dgx01:mlx5_0` or `leaf1:17/2`.")
        if lid := re.search(r"\blid-(0x[0-9a-fA-F]{1,4}|[1-9][0-9]{0,4})", command.device):
            guid = self._guid_at(int(lid[1], 0), where)
            if guid in self._by_port_guid:
                return self._by_port_guid[guid]
            command = Command(self._switches.get(guid, ("", 0))[0], "", command.port)
        in_name = list(self._in_file_name(where.file))
        name = command.host or self._host or (in_name[0][0] if in_name else "")
        if not name:
            raise refusal(where, "mlxlink does not say which host or switch this port is on", _NAME_THE_PORT)
        device = self._device(name)
        if device is None:
            raise refusal(where, f"this is from {quoted(name)}, which is not in this fabric", _NAME_THE_PORT)
        words = [command.port if device in self._wiring.switches else command.device]
        # A device file such as /dev/mst/mt4129_pciconf0 does not tell the adapter.
        if is_alone and (not words[0] or words[0].startswith("/")):
            words = [rest for other, rest in in_name if other == device]
            if device not in self._wiring.switches:
                words.append(PurePath(where.file).name)
        for word in filter(None, words):
            if end := self._end(device, word, command.port, where):
                return end
        links = self._wiring.of_device.get(device, [])
        if is_alone and len(links) == 1 and not command.device and device not in self._wiring.switches:
            return next(end for end in links[0].ends if end.device == device)
        asked = f"; {quoted(command.device)} is none of them" if command.device else ""
        raise refusal(where, f"mlxlink does not say which port of {device} this is{asked}", _NAME_THE_PORT)

    def _in_file_name(self, file: str) -> Iterator[tuple[str, str]]:
        """The devices that a file or its folder is named after, the longest first, each with what follows."""
        path = PurePath(file)
        text = f"{path.parent.name}/{re.sub(r'([.](txt|json|log|out|gz))+$', '', path.name)}"
        cuts = [mark.start() for mark in re.finditer(r"[-_. :/]", text)]
        spans = [(start + 1, end) for start in (-1, *cuts) for end in (*cuts, len(text)) if end > start + 1]
        for start, end in sorted(spans, key=lambda span: (span[0] - span[1], -span[0])):
            if device := self._devices.get(text[start:end].lower()):
                yield device, text[end + 1 :]

    def _end(self, device: str, text: str, port: str, where: Where) -> PortName | None:
        if device in self._wiring.switches:
            return self._switch_port(device, text, where)
        words = [text, *re.findall(r"mlx[0-9]_[0-9]+|[0-9a-f]{2}:[0-9a-f]{2}\.[0-7]", text)]
        words += re.split(r"[-_. /]", text)
        return next(filter(None, (self._adapter(device, word, port) for word in words)), None)

    def _switch_port(self, switch: str, text: str, where: Where) -> PortName | None:
        """mlxlink takes a port's label, which is not its IB number on a twin or split cage."""
        numbers = re.findall("[0-9]{1,3}", text)
        plan = self._wiring.plan
        if not numbers:
            return None
        if plan and switch in plan.switches:
            planned = plan.switches[switch]
            model, letter, split_mode = planned.model, planned.letter, planned.split_mode
        elif seen := self._wiring.model_of(self._units[switch]):
            model, letter, split_mode = seen, seen.letters[0], self._units[switch].ports > seen.ports + 1
        else:
            return PortName(switch, str(int(numbers[0]))) if len(numbers) == 1 else None
        label = "/".join(numbers)
        if model.cage_type.ports > 1 and len(numbers) > 1:
            whole = model.port_pattern.format(cage=numbers[0], port=numbers[1], letter=letter)
            label = "/".join([whole, *numbers[2:]])
        socket = switch_socket(model, letter, label, where, split_mode)
        return self._wiring.switch_end(switch, model.ib_port(socket, split_mode))

    def _adapter(self, host: str, word: str, port: str) -> PortName | None:
        word = word.lower()
        found = self._adapters.get((host, word.removeprefix("0000:")), {})
        return next(iter(found.values())) if len(found) == 1 else found.get(port or "1")

    @cached_property
    def _adapters(self) -> Mapping[tuple[str, str], dict[str, PortName]]:
        """A host's ports by each name of their adapter, and by number. What the dump shows wins."""
        found: dict[tuple[str, str], dict[str, PortName]] = {}
        if plan := self._wiring.plan:
            for host in plan.hosts.values():
                for port in host.model.all_ports:
                    words = (port.label, port.hca, port.netdev, port.pci.removeprefix("0000:"))
                    for word in filter(None, words):
                        ends = found.setdefault((host.name, word.lower()), {})
                        ends[str(port.ib_port)] = PortName(host.name, port.label)
        for (unit, number), end in self._wiring.adapter_ends.items():
            if unit.part:
                found.setdefault((end.device, unit.part.lower()), {})[str(number)] = end
        return found

    @cached_property
    def _units(self) -> Mapping[str, Unit]:
        return {name: unit for unit, name in self._wiring.switch_names.items()}

    @cached_property
    def _devices(self) -> Mapping[str, str]:
        names = [*self._wiring.of_device, *self._wiring.switches]
        return {short_name(name): name for name in names} | {name.lower(): name for name in names}

    def _device(self, name: str) -> str | None:
        return self._devices.get(name.lower()) or self._devices.get(short_name(name))
