"""Counter, error-rate and optics files, as the tools would print them for a built fabric.

Counts are given by chip and port number, under the names that ibqueryerrors uses.
"""

import json
from collections import defaultdict

#: Each counter's name in ibdiagnet2.pm and in UFM's telemetry.
NAMES = {
    "SymbolErrorCounter": ("symbol_error_counter", "SymbolErrors_u_Errors"),
    "LinkErrorRecoveryCounter": ("link_error_recovery_counter", "LinkRecovers_u_Errors"),
    "LinkDownedCounter": ("link_down_counter", "LinkDowned_u_Errors"),
    "PortRcvErrors": ("port_rcv_errors", "RcvErrors_u_Errors"),
    "PortRcvRemotePhysicalErrors": ("port_rcv_remote_physical_errors", "RcvRemotePhysErrors_u_Errors"),
    "PortRcvSwitchRelayErrors": ("port_rcv_switch_relay_errors", "RcvSwRelayErrors_u_Errors"),
    "PortXmitDiscards": ("port_xmit_discard", "XmtDiscards_u_Errors"),
    "PortXmitConstraintErrors": ("port_xmit_constraint_errors", "XmtConstraintErrors_u_Errors"),
    "PortRcvConstraintErrors": ("port_rcv_constraint_errors", "RcvConstraintErrors_u_Errors"),
    "LocalLinkIntegrityErrors": ("local_link_integrity_errors", "LinkIntegrityErrors_u_Errors"),
    "ExcessiveBufferOverrunErrors": ("excessive_buffer_errors", "ExcBufOverrunErrors_u_Errors"),
    "VL15Dropped": ("vl15_dropped", "VL15Dropped_u_Drops"),
    "PortXmitWait": ("port_xmit_wait", "XmitWait_u_Ticks"),
}


class Counts:
    def __init__(self, built):
        self.built = built
        self.at = defaultdict(dict)
        self.chips = [chip for chips in built.chips.values() for chip in chips if chip.wires]

    def set(self, *ports, plane=0, **counts):
        for port in ports:
            self.at[self.built.ends(port)[plane]].update(counts)
        return self

    def ports(self):
        return [(chip, port, self.at.get((chip, port), {})) for chip in self.chips for port in chip.wires]

    def ibqueryerrors(self):
        lines = []
        for chip in self.chips:
            ports = [(port, self.at[chip, port]) for port in range(chip.ports + 1) if (chip, port) in self.at]
            if not ports:
                continue
            if chip.is_switch:
                lines.append(f'Errors for {chip.guid:#x} "{chip.description}"')
                ports.insert(0, ("ALL", ports[0][1]))
            else:
                lines.append(f'Errors for "{chip.description}"')
            for port, counts in ports:
                cells = "".join(f" [{name} == {count}]" for name, count in counts.items())
                lines.append(f"   GUID {chip.port_guid(port):#x} port {port}:{cells}")
        return "\n".join([*lines, "", f"## Summary: {len(self.chips)} nodes checked, 1 bad nodes found", ""])

    def perfquery(self):
        return "".join(
            f"# Port extended counters: Lid {chip.lid} port {port} (CapMask: 0x5300)\n"
            + "".join(f"{name + ':':.<33}{counts.get(name, 0)}\n" for name in NAMES)
            for chip, port, counts in self.ports()
        )

    def pm(self):
        rule = "-" * 55
        return "".join(
            f"{rule}\nPort={port} Lid=0x{chip.lid:04x} GUID=0x{chip.port_guid(port):016x} Device=4129 "
            f"Port Name=S{chip.guid:x}/U1/P{port}\n{rule}\n"
            + "".join(f"{own}=0x{counts.get(name, 0):08x}\n" for name, (own, _) in NAMES.items())
            + "port_xmit_data=0xffffffff\n"
            for chip, port, counts in self.ports()
        )

    def section(self, name="PM_INFO"):
        rows = [
            f"0x{chip.guid:016x},0x{chip.port_guid(port):016x},{port},"
            + ",".join(str(counts.get(counter, 0)) for counter in NAMES)
            + ",0xfffffffffffffffe"
            for chip, port, counts in self.ports()
        ]
        titles = f"NodeGUID,PortGUID,PortNumber,{','.join(NAMES)},PortRcvErrorsExt"
        return "\n".join([f"START_{name}", titles, *rows, f"END_{name}", ""])

    def ufm(self, time_s=1_700_000_000):
        values = [
            {"timestamp": time_s * 10**6, "node_guid": f"0x{chip.guid:016x}", "port_num": port}
            | {f"Infiniband_{own}": counts.get(name, 0) for name, (_, own) in NAMES.items()}
            for chip, port, counts in self.ports()
        ]
        return json.dumps({"type": "full", "values": values}, indent=2)

    def net_dump_ext(self):
        titles = (
            "Ty : # : #IB : GUID : LID : Sta : PhysSta : LWA : LSA : Conn LID (#) : FEC mode : RTR : "
            "Raw BER : Effective BER : Symbol BER : Symbol Err : Effective Err : Node Desc"
        )
        rows = [
            f"{'SW' if chip.is_switch else 'CA'} : 1/{port}/1 : {port} : 0x{chip.guid:016x} : "
            f"{chip.lid} : ACT : LINK UP : 4x : 100 : 9 (1) : RS : NO-RTR : {counts.get('raw', '4E-9')} : "
            f"{counts.get('effective', '1.5E-254')} : {counts.get('symbol', '1.5E-254')} : "
            f'{counts.get("SymbolErrorCounter", 0)} : 0 : "{chip.description}"'
            for chip, port, counts in self.ports()
        ]
        return "\n".join(["# This database file was automatically generated by IBDIAG", titles, *rows, ""])


def mlxlink(part="", serial="MT1", rx="0.4,0.1,0.3,0.2", tx="1,1,1,1", ber="15E-255", heat=50, as_json=False):
    sections = {
        "Operational Info": {"State": "Active", "Physical state": "LinkUp", "Speed": "IB-NDR"},
        "Module Info": {
            "Vendor Part Number": part or "N/A",
            "Vendor Serial Number": serial,
            "Temperature [C]": f"{heat} [-10..80]",
            "Rx Power Current [dBm]": f"{rx} [-10.4..5]",
            "Tx Power Current [dBm]": f"{tx} [-8.5..5]",
        },
        "Physical Counters and BER Info": {
            "Symbol BER": ber,
            "Effective Physical BER": "15E-255",
            "Raw Physical BER": "5E-4",
            "Link Down Counter": "0",
        },
    }
    if as_json:
        return json.dumps({"result": {"output": sections}, "status": {"code": 0}}, indent=4)
    return "".join(
        f"\n{title}\n{'-' * len(title)}\n" + "".join(f"{key:32}: {value}\n" for key, value in fields.items())
        for title, fields in sections.items()
    )
