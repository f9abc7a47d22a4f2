"""The lines of opensm.conf."""

from collections.abc import Collection, Sequence
from typing import NamedTuple

from ibgen.model.subnet import LANE_ENGINES, Subnet, TrafficClass, guid_text
from ibgen.outputs.opensm.setup import Setup

#: The file of the folder that each key names.
FILES = {
    "root_guid_file": "root-guids.conf",
    "cn_guid_file": "cn-guids.conf",
    "guid_routing_order_file": "routing-order.conf",
    "partition_config_file": "partitions.conf",
    "qos_policy_file": "qos-policy.conf",
    "node_name_map_name": "node-name-map",
}
#: In units of 4 KiB: what high-priority lanes may send before a low one has a turn.
_HIGH_LIMIT = 16
#: The value of `max_op_vls` for each number of data lanes.
_LANE_CODES = {2: 2, 4: 3, 8: 4}


class Option(NamedTuple):
    key: str
    value: str
    note: str = ""


def uses_qos(setup: Setup) -> bool:
    subnet = setup.fabric.subnet
    lanes = LANE_ENGINES.intersection(setup.routing.engines)
    return bool(subnet.qos or subnet.adaptive_routing or subnet.sharp or lanes)


def scatters(setup: Setup) -> bool:
    """Whether chance decides among equal ports."""
    three_tiers = any(switch.role == "core" for switch in setup.island.switches)
    if written := setup.fabric.subnet.options.get("scatter_ports"):
        return int(written, 0) != 0
    return three_tiers and setup.routing.engines[0] in ("ar_updn", "updn", "dnup")


def lane_map(classes: Sequence[TrafficClass]) -> list[int]:
    """The virtual lane of each service level."""
    lanes = {level.sl: level.vl for level in classes}
    return [lanes.get(sl, 0) for sl in range(16)]


def sections(setup: Setup, present: Collection[str]) -> dict[str, list[Option]]:
    """The options by heading. `present` holds the keys of FILES whose file is written."""
    subnet = setup.fabric.subnet

    def files(*keys: str) -> list[Option]:
        return [Option(key, f"{setup.directory}/{FILES[key]}") for key in keys if key in present]

    note = setup.routing.reason
    if "minhop" not in setup.routing.engines:
        note += " no_fallback stops OpenSM from taking minhop when these fail."
    found = {
        "This manager": _manager(setup),
        "The subnet": [
            Option("subnet_prefix", guid_text(subnet.prefix)),
            Option("lmc", str(subnet.lmc)),
            *files("partition_config_file", "node_name_map_name"),
        ],
        "Routing": [
            Option("routing_engine", ",".join((*setup.routing.engines, "no_fallback")), note),
            *files("root_guid_file", "cn_guid_file", "guid_routing_order_file"),
            *_tuning(setup),
        ],
        "Quality of service": [*_qos(setup), *files("qos_policy_file")],
        "NVIDIA's OpenSM only (unverified: compare with `opensm -c` on the manager)": _nvidia(subnet),
    }
    own = {title: [o for o in options if o.key not in subnet.options] for title, options in found.items()}
    own["From the inventory's `options`"] = [Option(*item) for item in subnet.options.items()]
    return {title: options for title, options in own.items() if options}


def _manager(setup: Setup) -> list[Option]:
    options = []
    if setup.port and setup.guid:
        options.append(Option("guid", guid_text(setup.guid), f"{setup.port} {setup.port.hca}".strip()))
    options.append(Option("sm_priority", str(setup.priority)))
    if setup.shares_host:
        options.append(Option("log_file", setup.log_file))
    return [*options, Option("force_log_flush", "TRUE", "Otherwise SUBNET UP can take minutes to show.")]


def _tuning(setup: Setup) -> list[Option]:
    options = [Option("use_ucast_cache", "TRUE", "A host that reboots does not cause new routes.")]
    if scatters(setup):
        options.append(Option("scatter_ports", "8", "Spreads routes over equal paths; the number is a seed."))
    return options


def _qos(setup: Setup) -> list[Option]:
    if not uses_qos(setup):
        return []
    classes = setup.fabric.subnet.qos
    options = [Option("qos", "TRUE")]
    if LANE_ENGINES.intersection(setup.routing.engines):
        return options
    lanes = next(count for count in _LANE_CODES if count >= len(classes))
    options.append(
        Option(
            "max_op_vls",
            str(_LANE_CODES[lanes]),
            f"The code for {lanes} lanes. Fewer lanes get larger buffers.",
        )
    )
    if classes:
        high, low = (
            ",".join(f"{level.vl}:{level.weight}" for level in classes if level.high_priority == wanted)
            for wanted in (True, False)
        )
        options += [
            Option("qos_max_vls", str(lanes)),
            Option("qos_sl2vl", ",".join(map(str, lane_map(classes)))),
            Option("qos_high_limit", str(_HIGH_LIMIT if high else 0)),
            Option("qos_vlarb_high", high or "0:0"),
            Option("qos_vlarb_low", low or "0:0"),
        ]
    return options


def _nvidia(subnet: Subnet) -> list[Option]:
    if subnet.flavor != "nvidia" or subnet.embedded:
        return []
    options = [
        Option("sharp_enabled", "2" if subnet.sharp else "0", "2 enables a feature; 0 leaves it alone."),
        Option("mlnx_congestion_control", "2" if subnet.congestion_control else "0"),
    ]
    if subnet.adaptive_routing:
        options.append(Option("ar_sl_mask", "0xFFFF", "Adaptive routing on every service level."))
    return options
