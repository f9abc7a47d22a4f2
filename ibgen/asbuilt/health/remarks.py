"""Notes on what was checked, and on counts that are no fault of a cable."""

from collections.abc import Iterator, Mapping, Sequence

from ibgen.asbuilt.health.readings import CounterFile, Reading
from ibgen.asbuilt.health.symptoms import CounterJudge
from ibgen.asbuilt.health.ties import Tied
from ibgen.asbuilt.health.wiring import Connections
from ibgen.model.words import counted, listed, natural

_MEANINGS = {
    "PortXmitWait": "Congestion",
    "PortXmitDiscards": "Congestion or routing",
    "PortRcvSwitchRelayErrors": "Routing",
    "PortRcvRemotePhysicalErrors": "Damage on an earlier link",
    "PortXmitConstraintErrors": "Partitions",
    "PortRcvConstraintErrors": "Partitions",
    "VL15Dropped": "Management traffic",
}


def coverage(
    files: Sequence[CounterFile], wiring: Connections, checked: int, has_baseline: bool
) -> Iterator[str]:
    links = len(wiring.connections)
    if checked and not has_baseline:
        yield "Counts are totals since the counters were cleared. `--since` tells old errors from new."
    if checked < links:
        yield f"No file gives the errors of {links - checked:,} of {counted(links, 'link')}."
    nodes = sum(file.nodes_swept for file in files)
    if nodes and checked < links:
        yield (
            f"ibqueryerrors checked {counted(nodes, 'node')} of about "
            f"{sum(map(wiring.nodes_in, wiring.subnets)):,}. "
            "Run it on each subnet, without `--ca` or `--switch`."
        )


def left_out(strangers: Mapping[Tied, Reading], idle: CounterJudge, wiring: Connections) -> Iterator[str]:
    if strangers:
        devices = dict.fromkeys(port.end.device for port in strangers)
        yield (
            f"The counters name {counted(len(devices), 'device')} that cannot be tied to a link: "
            f"{listed(devices, 2)}. A dump from the same time would tell, unless they are aggregation nodes."
        )
    if ends := [link.ends[0] for link in idle.symptoms]:
        places = listed(map(wiring.place, ends), 3)
        yield f"There are errors on {counted(len(ends), 'port')} without a link: {places}."


def no_faults(judge: CounterJudge, restarted: Sequence[str], wiring: Connections) -> Iterator[str]:
    if restarted:
        names = listed(sorted(restarted, key=natural), 4)
        yield f"A restart, not a bad cable: the links of {names} went down together."
    for counter, meaning in _MEANINGS.items():
        if counts := judge.traffic.get(counter):
            most = max(counts, key=lambda count: count.value)
            ports = counted(len({count.end for count in counts}), "port")
            yield f"{meaning}, not a bad cable, on {ports}. At {wiring.place(most.end)}, {most}."
    if slight := [count for link, count in judge.slight.items() if link not in judge.symptoms]:
        most = max(slight, key=lambda count: count.value)
        yield (
            f"Errors are within their limits on {counted(len(slight), 'link')}. "
            f"At {wiring.place(most.end)}, {most}."
        )
    if fell := judge.gaps["fell"]:
        yield (
            f"The earlier file is higher on {counted(fell, 'counter')}. Such a counter was cleared, "
            "so all of its count is new; or else the files are in the wrong order."
        )
    if unknown := judge.gaps["unknown"]:
        yield f"The earlier files lack {counted(unknown, 'counter')}; there the total was judged."
