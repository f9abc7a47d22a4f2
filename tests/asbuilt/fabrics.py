"""A plan as if it were built: cables to pull and move, and the dumps that the tools would print."""

import json
from dataclasses import dataclass, field, replace
from itertools import count

from ibgen.asbuilt.audit import audit
from ibgen.asbuilt.survey import survey_of
from ibgen.asbuilt.verify import verify
from ibgen.asbuilt.verify.guids import guid_rows
from ibgen.model.subnet import Guids
from tests.support import case_data, run

FACTORY_SWITCH = "Quantum-2 Mellanox Technologies"
FACTORY_ADAPTER = "MT4129 ConnectX7   Mellanox Technologies"
LANE_RATES = {
    "SDR": "2.5",
    "QDR": "10.0",
    "EDR": "25.78125",
    "HDR": "53.125",
    "NDR": "106.25",
    "XDR": "212.5",
}
SPEED_BITS = {"SDR": 1, "QDR": 4, "EDR": 516, "HDR": 1024, "NDR": 2052, "XDR": 1 << 24}


POD = "h100-1su"
THREE_TIERS = {
    "version": 1,
    "name": "three",
    "nodes": {"c": {"names": "c[01-90]", "model": "server", "adapters": {"model": "cx6-hdr"}}},
    "fabrics": {
        "compute": {"topology": "fat-tree", "leaf": {"model": "qm8700", "down": 2, "up": 2}, "core": {}}
    },
}
DRAGONFLY = {
    **THREE_TIERS,
    "fabrics": {
        "compute": {
            "topology": "dragonfly-plus",
            "leaf": {"model": "qm8790", "down": 10, "up": 9},
            "groups": {"nodes": 30, "leaves": 3, "spines": 3, "links_between": 6},
        }
    },
}


def case_with(case, names):
    """A case as data, with these hosts in place of its first group's."""
    inventory = case_data(case)
    next(iter(inventory["nodes"].values()))["names"] = names
    return inventory


def host_link(plan, host, rail):
    return next(link for link in plan.links_at[host] if link.rail == rail)


def uplinks(plan):
    return [link for link in plan.links if link.a.socket]


@dataclass(eq=False)
class Chip:
    guid: int
    description: str
    ports: int
    is_switch: bool
    system_guid: int = 0
    #: Port number to peer, its port, lanes and generation.
    wires: dict = field(default_factory=dict)

    @property
    def lid(self):
        return self.guid >> 4 & 0xFFFF

    def port_guid(self, port):
        return self.guid if self.is_switch else self.guid + (1 if self.ports == 4 else port)


def join(a, a_port, b, b_port, lanes=4, generation="NDR"):
    a.wires[a_port], b.wires[b_port] = (b, b_port, lanes, generation), (a, a_port, lanes, generation)


class Built:
    """Switches are keyed by name, and adapters by host and port label. Each has one chip for each plane."""

    def __init__(self, plan, fabric=None, plane_ports=False):
        """With `plane_ports`, each half of a chassis numbers the four planes of every port."""
        self.plan = plan
        self._stepped = {n for n, s in plan.switches.items() if plane_ports and len(s.model.letters) > 1}
        self.links = [link for link in plan.links if fabric in (None, link.fabric)]
        self._guids = count(0xB83FD20300000010, 0x10)
        self.chips = {}
        for link in self.links:
            planes = max(plan.switches[p.device].model.planes for p in (link.a, link.b) if p.socket)
            if link.speed.generation == "XDR" and link.b.device in self._stepped:
                planes = 4
            for port in (link.a, link.b):
                if self.key(port) not in self.chips:
                    self.chips[self.key(port)] = self._make(port, planes)
            self.connect(link.a, link.b, link.speed.lanes, link.speed.generation)

    def _make(self, port, planes):
        if port.socket is None:
            hca = port.hca or f"mlx5_{link_index(self.plan, port)}"
            return [Chip(next(self._guids), f"{port.device} {hca}", 4 if planes > 1 else 1, False)]
        switch = self.plan.switches[port.device]
        if switch.name in self._stepped:
            chip = switch.model.letters.index(switch.letter) + 1
            return [
                Chip(next(self._guids), f"MF0;{switch.chassis}:{switch.model.system_type}/U{chip}", 149, True)
            ]
        ports = switch.model.ports * (2 if switch.split_mode else 1) + 1
        chips = [
            Chip(next(self._guids), f"MF0;{switch.name}:{switch.model.system_type}/U{n + 1}", ports, True)
            for n in range(switch.model.planes)
        ]
        for chip in chips:
            chip.system_guid = chips[0].guid
        return chips

    @staticmethod
    def key(port):
        return port.device if port.socket else (port.device, port.label)

    def chip(self, port):
        return self.chips[self.key(port)][0]

    def ends(self, port):
        chips = self.chips[self.key(port)]
        if not port.socket and chips[0].ports == 4:
            return [(chips[0], number) for number in (1, 2, 3, 4)]
        if port.device in self._stepped:
            return [(chips[0], 4 * port.ib_port - 3 + plane) for plane in range(4)]
        return [(chip, port.ib_port) for chip in chips]

    def connect(self, a, b, lanes=4, generation="NDR"):
        near, far = self.ends(a), self.ends(b)
        if len(near) != len(far) or (generation != "XDR" and self._stepped):
            near, far = near[:1], far[:1]
        for one, other in list(zip(near, far, strict=True))[:lanes]:
            join(*one, *other, 1 if len(near) > 1 else lanes, generation)

    def unplug(self, *ports):
        for port in ports:
            for chip, number in self.ends(port):
                if number in chip.wires:
                    peer, far, _, _ = chip.wires.pop(number)
                    del peer.wires[far]

    def swap(self, one, other):
        self.unplug(one.a, other.a)
        self.connect(one.a, other.b, one.speed.lanes, one.speed.generation)
        self.connect(other.a, one.b, one.speed.lanes, one.speed.generation)

    def slow(self, link, lanes=1, generation=None):
        self.unplug(link.a)
        self.connect(link.a, link.b, lanes, generation or link.speed.generation)

    def power_off(self, device):
        self.unplug(*(link.a for link in self.plan.links_at[device] if self.key(link.a) in self.chips))

    def replace(self, key):
        for chip in self.chips[key]:
            chip.guid = next(self._guids)

    def describe(self, switches=None, adapters=None):
        """Change descriptions with a function of the key and the present one."""
        for key, chips in self.chips.items():
            for chip in chips:
                if change := switches if chip.is_switch else adapters:
                    chip.description = change(key, chip.description)
        return self

    def unmanaged(self):
        return self.describe(switches=lambda *_: FACTORY_SWITCH)

    def dump(self, form="blocks"):
        return FORMS[form]([chip for chips in self.chips.values() for chip in chips if chip.wires])

    def verdict(self, form="blocks", plan=None, **options):
        return verify(plan or self.plan, survey_of([("fabric.txt", self.dump(form))]), **options)


def link_index(plan, port):
    return [p.label for p in plan.hosts[port.device].model.compute].index(port.label)


def blocks(chips, labels=False):
    def name(chip):
        return f'"{"S" if chip.is_switch else "H"}-{chip.guid:016x}"'

    def end(chip, port):
        label = f"(1/{port}/1)" if labels else ""
        return f"[{port}]{label}" + ("" if chip.is_switch else f"({chip.port_guid(port):x}) ")

    lines = ["#", "# Topology file: generated on Mon Jan  5 10:00:00 2026", "#"]
    for chip in sorted(chips, key=lambda chip: not chip.is_switch):
        kind = "Switch" if chip.is_switch else "Ca"
        lines += ["", "vendid=0x2c9", "devid=0x0", f"sysimgguid=0x{chip.system_guid or chip.guid:x}"]
        lines += [
            f"{kind.lower()}guid=0x{chip.guid:x}",
            f'{kind}\t{chip.ports} {name(chip)}\t\t# "{chip.description}"',
        ]
        for port, (peer, far, lanes, generation) in sorted(chip.wires.items()):
            comment = f'# "{peer.description}" lid {peer.lid} {lanes}x{generation}'
            lines.append(f"{end(chip, port)}\t{name(peer)}{end(peer, far)}\t\t{comment}")
    return "\n".join(lines) + "\n"


def ports(chips):
    def end(chip, port):
        return f"{'SW' if chip.is_switch else 'CA'} {chip.lid:5} {port:2} 0x{chip.port_guid(port):016x}"

    return "".join(
        f"{end(chip, port)} {lanes}x {generation} - {end(peer, far)} "
        f"( '{chip.description}' - '{peer.description}' )\n"
        for chip in chips
        for port, (peer, far, lanes, generation) in chip.wires.items()
    )


def linkinfo(chips, long=False):
    lines = []
    for chip in chips:
        if not long:
            lines.append(
                f"Switch: 0x{chip.guid:016x} {chip.description}:"
                if chip.is_switch
                else f"CA: {chip.description}:"
            )
        for port, (peer, far, lanes, generation) in sorted(chip.wires.items()):
            near = "" if chip.is_switch and not long else f"0x{chip.port_guid(port):016x}"
            if long:
                near += f' "{chip.description:>30}"'
            state = f"==( {lanes}X {LANE_RATES[generation]:>13} Gbps Active/  LinkUp)==>"
            guid = f"0x{peer.port_guid(far):016x}" if long else ""
            lines.append(
                f"{near} {chip.lid:6} {port:4}[  ] {state}  {guid} {peer.lid:6}"
                f' {far:4}[  ] "{peer.description}" ( )'
            )
    return "\n".join(lines) + "\n"


def _once(chips):
    return [
        (chip, port, *wire)
        for chip in chips
        for port, wire in chip.wires.items()
        if (chip.guid, port) < (wire[0].guid, wire[1])
    ]


def lst(chips):
    def end(chip, port):
        guids = f"SystemGUID:{chip.system_guid or chip.guid:016x} NodeGUID:{chip.guid:016x}"
        return (
            f"{{ {'SW' if chip.is_switch else 'CA'} Ports:{chip.ports:02x} {guids}"
            f" PortGUID:{chip.port_guid(port):016x}"
            f" VenID:000002C9 DevID:0000 Rev:000000A0 {{{chip.description}}} "
            f"LID:{chip.lid:04x} PN:{port:02x} }}"
        )

    return "# ibdiagnet\n" + "".join(
        f"{end(chip, port)} {end(peer, far)} PHY={lanes}x LOG=ACT SPD={LANE_RATES[generation]}\n"
        for chip, port, peer, far, lanes, generation in _once(chips)
    )


def db_csv(chips):
    lines = ["# ibdiagnet", "START_RUN_INFO", "Version", '"2.10"', "END_RUN_INFO", "", "START_NODES"]
    lines.append("NodeDesc,NumPorts,NodeType,SystemImageGUID,NodeGUID,PortGUID,DeviceID")
    lines += [
        f'"{c.description}",{c.ports},{2 if c.is_switch else 1},'
        f"0x{c.system_guid or c.guid:016x},0x{c.guid:016x},0x0,N/A"
        for c in chips
    ]
    lines += [
        "END_NODES",
        "START_PORTS",
        "NodeGuid,PortGuid,PortNum,MKey,LinkWidthActv,LinkSpeedActv,PortState",
    ]
    lines += [
        f"0x{chip.guid:016x},0x{chip.port_guid(port):016x},{port},0x5ec2e7,{ {1: 1, 2: 16, 4: 2}[lanes] },"
        f"{SPEED_BITS[generation]},4"
        for chip in chips
        for port, (_, _, lanes, generation) in chip.wires.items()
    ]
    lines += ["END_PORTS", "START_LINKS", "NodeGuid1,PortNum1,NodeGuid2,PortNum2"]
    lines += [
        f"0x{chip.guid:016x},{port},0x{peer.guid:016x},{far}" for chip, port, peer, far, *_ in _once(chips)
    ]
    return "\n".join([*lines, "END_LINKS", ""])


FORMS = {
    "blocks": blocks,
    "dialect": lambda chips: blocks(chips, labels=True),
    "ports": ports,
    "linkinfo": linkinfo,
    "linkinfo-l": lambda chips: linkinfo(chips, long=True),
    "lst": lst,
    "db_csv": db_csv,
}


def small_chips():
    """Two switches with three hosts, one of them on a slow link."""
    one = Chip(0xA0010, "MF0;one:MQM9700/U1", 65, True)
    two = Chip(0xA0020, FACTORY_SWITCH, 65, True)
    hosts = [Chip(0xB0010 + 16 * n, f"h{n} mlx5_0", 1, False) for n in range(3)]
    join(one, 41, two, 12)
    join(hosts[0], 1, one, 1)
    join(hosts[1], 1, one, 2)
    join(hosts[2], 1, two, 1, 1, "HDR")
    return [one, two, *hosts]


def kinds(result):
    return [finding.kind for finding in result.findings]


def run_json(*arguments, **options):
    result = run(*arguments, "--json", **options)
    assert result.exit_code in (0, 1), result.stderr
    data = json.loads(result.stdout)
    assert result.exit_code == bool(data["findings"])
    return data


def mutated(text, chance):
    lines = text.split("\n")
    for _ in range(chance.randint(1, 4)):
        index = chance.randrange(len(lines))
        line, at = lines[index], chance.randrange(len(lines[index]) + 1)
        junk = chance.choice([*"\"'[](){},:/#019 \t٣²\x1b", "9" * 30, "0x", "", "-1", "SW", "CA"])
        lines[index] = chance.choice(
            ["", line[:at], chance.choice(lines), *[line[:at] + junk + line[at + chance.randint(0, 2) :]] * 4]
        )
    return "\n".join(lines)


def audited(built):
    return audit(survey_of([("fabric.txt", built.dump())]))


def with_guids(built):
    """The plan, with the GUIDs that the fabric has now on record."""
    return replace(built.plan, guids=Guids(tuple(guid_rows(built.plan, built.verdict().learned))))
