"""Turn a manager's folder into a copy that stock OpenSM can boot inside a scratch folder."""

import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

from ibgen.inventory.subnet.options import UPSTREAM_KEYS
from ibgen.model.subnet import RATE_CODES, STOCK_TOP_GBPS
from ibgen.model.words import listed
from ibgen.outputs.opensm.conf import FILES
from ibgen.outputs.opensm.routing import stock_engines
from ibgen.outputs.opensm.setup import Setup

#: These keys default to files of this host's own OpenSM.
_DEFAULT_FILES = (
    "partition_config_file",
    "qos_policy_file",
    "torus_config",
    "prefix_routes_file",
    "per_module_logging_file",
)
#: Every key of stock OpenSM that names a file to read.
_FILE_KEYS = {
    *FILES,
    *_DEFAULT_FILES,
    "io_guid_file",
    "ids_guid_file",
    "port_prof_ignore_file",
    "hop_weights_file",
    "lid_matrix_dump_file",
    "port_search_ordering_file",
    "lfts_file",
    "sa_db_file",
}
_PLAIN_KEYS = {
    "guid",
    "subnet_prefix",
    "lmc",
    "routing_engine",
    "sm_priority",
    "qos",
    "no_partition_enforcement",
}
_SECRET_KEYS = {"sm_key", "sa_key", "m_key", "cc_key"}
#: They keep OpenSM in the foreground, inside its folder, off the network, and make it dump its routes once.
_FORCED = {
    "log_file": "opensm.log",
    "log_flags": "0x43",
    "log_max_size": "0",
    "log_prefix": "(null)",
    "accum_log_file": "FALSE",
    "force_log_flush": "TRUE",
    "dump_files_dir": ".",
    "sa_db_dump": "TRUE",
    "fsync_high_avail_files": "FALSE",
    "daemon": "FALSE",
    "console": "off",
    "perfmgr": "FALSE",
    "event_db_dump_file": "(null)",
    "event_plugin_name": "(null)",
    "sweep_interval": "0",
    # A busy machine must not look like a lost packet.
    "transaction_timeout": "5000",
    "long_transaction_timeout": "10000",
}
_NULL = "(null)"
_TOO_FAST = b"rate=%d" % RATE_CODES[800]


@dataclass(frozen=True)
class Staged:
    folder: Path
    #: The options as written, before anything was replaced.
    options: Mapping[str, str]
    #: The files that they name.
    files: Mapping[str, bytes]
    #: The planned engines as stock OpenSM knows them.
    engines: tuple[str, ...]
    replaced: tuple[str, ...]
    faults: tuple[str, ...]


def stage(setup: Setup, files: Mapping[str, bytes], folder: Path, other_planes: Collection[int]) -> Staged:
    """`other_planes` holds the GUIDs of planes that are not simulated; the lists of GUIDs lose them."""
    folder.mkdir()
    nvidia = setup.fabric.subnet.flavor == "nvidia"
    known = {*UPSTREAM_KEYS, *_FILE_KEYS, *_PLAIN_KEYS, *_SECRET_KEYS, *_FORCED}
    lines = [f"{key} absent" for key in _DEFAULT_FILES]
    options: dict[str, str] = {}
    named: dict[str, bytes] = {}
    dropped, replaced, faults = [], [], []
    for line in files["opensm.conf"].decode("utf-8", "replace").splitlines():
        words = line.partition("#")[0].strip().split(None, 1)
        if not words:
            continue
        key = words[0]
        value = words[1] if len(words) > 1 else ""
        options[key] = value
        if key not in known and nvidia:
            dropped.append(key)
        elif key not in known:
            faults.append(f"stock OpenSM does not know `{key}` in the opensm.conf of {setup.folder}")
        elif key in _FILE_KEYS and value != _NULL:
            path = PurePosixPath(value)
            if path.name in files and str(path.parent) == setup.directory:
                named[key] = files[path.name]
                is_list = key.endswith(("guid_file", "order_file"))
                content = _without(named[key], other_planes) if is_list else named[key]
                if key == "partition_config_file" and nvidia and _TOO_FAST in content:
                    content = content.replace(_TOO_FAST, b"rate=%d" % RATE_CODES[STOCK_TOP_GBPS])
                    replaced.append(f"faster IPoIB groups ran at {STOCK_TOP_GBPS} Gb/s")
                (folder / key).write_bytes(content)
            else:
                faults.append(f"`{key}` names {value}, which the folder of {setup.folder} does not put there")
            lines.append(f"{key} {key}")
        elif key == "routing_engine" and nvidia:
            lines.append(f"{key} {','.join(stock_engines(re.split('[, ]+', value)))}")
        elif key not in _FORCED:
            lines.append(f"{key} {value}"[:1000])
    lines += [f"{key} {value}" for key, value in _FORCED.items()]
    (folder / "opensm.conf").write_text("".join(f"{line}\n" for line in lines), "utf-8")
    planned = setup.routing.engines
    engines = stock_engines(planned)
    if engines[0] != planned[0]:
        replaced.append(f"NVIDIA's engine {planned[0]} ran as {engines[0]}")
    if dropped:
        replaced.append(f"NVIDIA's settings {listed(dropped, 40)} were left out")
    return Staged(folder, options, named, engines, tuple(replaced), tuple(faults))


def _without(content: bytes, guids: Collection[int]) -> bytes:
    def kept(line: bytes) -> bool:
        match = re.match(rb"0x[0-9a-fA-F]+", line)
        return not match or int(match[0], 16) not in guids

    return b"".join(line for line in content.splitlines(keepends=True) if kept(line))
