"""Read a fabric's partitions and traffic classes."""

from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import replace
from itertools import chain

from ibgen.diagnostics import Problems, quoted, quoted_list, refusal, suggest_later
from ibgen.inventory.spec import Attached
from ibgen.model.grouping import grouped
from ibgen.model.subnet import DEFAULT_PKEY, STOCK_TOP_GBPS, Ipoib, Partition, TrafficClass, pkey_text
from ibgen.model.words import listed
from ibgen.reading.document import Value

#: A switch port's P_Key table can be as small as this, and the default partition takes one entry.
_MOST_PARTITIONS = 63
_DATA_LANES = 8
_USUAL_WEIGHT = 64


class Members:
    """The hosts of one fabric, to name by range or by group."""

    def __init__(self, attached: Sequence[Attached], flavor: str) -> None:
        self.flavor = flavor
        self.names = [item.host.name for item in attached]
        self.managers = {item.host.name for item in attached if item.host.role == "manager"}
        self.top_gbps = {item.host.name: min(port.speeds[0].gbps for port in item.ports) for item in attached}
        self._by_word: dict[str, list[str]] = {}
        for item in attached:
            self._by_word.setdefault(item.host.group.lower(), []).append(item.host.name)
        self._by_word |= {name.lower(): [name] for name in self.names}

    def named(self, value: Value) -> tuple[str, ...]:
        words = value.names()
        if unknown := [word for word, _ in words if word.lower() not in self._by_word]:
            message = f"this fabric has no host or group {quoted_list(unknown, last='or')}"
            where = next(where for word, where in words if word == unknown[0])
            raise refusal(where, message, suggest_later(unknown[0], self._by_word))
        keys = dict.fromkeys(word.lower() for word, _ in words)
        return tuple(dict.fromkeys(chain.from_iterable(map(self._by_word.__getitem__, keys))))


def read_ipoib(value: Value, usual: Ipoib, members: Members, names: Collection[str]) -> Ipoib | None:
    if value.data is False:
        return None
    ipoib = Ipoib(value.get("mtu", usual.mtu_bytes), value.get("rate_gbps", usual.rate_gbps))
    if value["rate_gbps"].given:
        where = value["rate_gbps"].where
        if ipoib.rate_gbps > STOCK_TOP_GBPS and members.flavor == "upstream":
            message = f"stock OpenSM cannot make a broadcast group of {ipoib.rate_gbps} Gb/s"
            raise refusal(where, message, f"Use {STOCK_TOP_GBPS} or less.")
        if slow := [name for name in names if 0 < members.top_gbps[name] < ipoib.rate_gbps]:
            message = f"{listed(slow, 4)} could not join a broadcast group of {ipoib.rate_gbps} Gb/s"
            raise refusal(where, message, f"Use {min(members.top_gbps[name] for name in slow)} or less.")
    return ipoib


def read_partitions(
    value: Value, ipoib: Ipoib, members: Members, problems: Problems
) -> tuple[Partition, ...]:
    found: list[Partition] = []
    by_pkey: dict[int, str] = {}
    counts: Counter[str] = Counter()
    for name, item in value.entries():
        with problems.collect():
            partition = _partition(name, item, ipoib, members)
            if (other := by_pkey.setdefault(partition.pkey, name)) != name:
                message = f"{name} and {other} both have the key {pkey_text(partition.pkey)}"
                raise refusal(item["pkey"].where, message, "OpenSM would merge them. Give each its own.")
            found.append(partition)
            counts.update(partition.members)
            if crowded := [host for host in partition.members if counts[host] > _MOST_PARTITIONS]:
                message = (
                    f"{listed(crowded, 4)} would be in more than the limit of {_MOST_PARTITIONS} partitions"
                )
                hint = "Give shared hosts one partition, with the clients as `limited`."
                problems.add(value.where, message, hint)
                return ()
    return _with_index0(found, value, members, problems)


def _partition(name: str, value: Value, ipoib: Ipoib, members: Members) -> Partition:
    if name.lower() == "default":
        hint = "Rename it. `subnet_manager.ipoib` sets the default partition's IPoIB."
        raise refusal(value.where, "`Default` is the partition that ibgen keeps for management", hint)
    # Hosts show a key with the bit for full membership set.
    pkey = value.need("pkey") & DEFAULT_PKEY
    if pkey in (0, DEFAULT_PKEY):
        message = f"{pkey_text(value.need('pkey'))} cannot be a tenant's key"
        raise refusal(value["pkey"].where, message, "Choose from 0x0001 to 0x7ffe.")
    nodes, shared, limited = (members.named(value[key]) for key in ("nodes", "shared", "limited"))
    if twice := [host for host, count in Counter((*nodes, *shared, *limited)).items() if count > 1]:
        message = f"{name} lists {listed(twice, 4)} under two of `nodes`, `shared` and `limited`"
        raise refusal(value.where, message, "Keep one.")
    return Partition(
        name=name,
        pkey=pkey,
        nodes=nodes,
        shared=shared,
        limited=limited,
        index0=value.get("index0", True),
        ipoib=read_ipoib(value["ipoib"], ipoib, members, (*nodes, *shared, *limited)),
    )


def index0_candidates(partitions: Sequence[Partition]) -> dict[str, list[str]]:
    """For each host, the partitions that may take its index 0."""
    return grouped((host, each.name) for each in partitions if each.index0 for host in each.nodes)


def _with_index0(
    partitions: list[Partition], value: Value, members: Members, problems: Problems
) -> tuple[Partition, ...]:
    """A host's index 0 goes to the partition that asks for it, or else to its only candidate."""
    asking = {name for name, item in value.entries() if item.get("index0")}
    first_for: dict[str, set[str]] = {partition.name: set() for partition in partitions}
    clashes: dict[tuple[str, str], list[str]] = {}
    for host, names in index0_candidates(partitions).items():
        asked = [name for name in names if name in asking]
        if len(asked) > 1:
            clashes.setdefault((asked[0], asked[1]), []).append(host)
        elif len(asked or names) == 1 and host not in members.managers:
            first_for[(asked or names)[0]].add(host)
    for (first, second), hosts in clashes.items():
        message = f"{first} and {second} both ask for index 0 on {listed(hosts, 4)}"
        hint = "A port has one index 0. List these hosts under `shared` in one of the two."
        problems.add(value[second]["index0"].where, message, hint)
    return tuple(replace(p, first_for=frozenset(first_for[p.name])) for p in partitions)


def read_qos(
    value: Value, partitions: Sequence[str], members: Members, problems: Problems
) -> tuple[TrafficClass, ...]:
    """Lanes follow the order of the service levels, so that SL 0 always has lane 0."""
    levels = sorted({0, *(item.need("sl") for _, item in value.entries())})
    if len(levels) > _DATA_LANES:
        hint = f"A link has {_DATA_LANES} lanes, and SL 0 takes one."
        problems.add(value.where, f"`qos` needs {len(levels)} virtual lanes", hint)
    classes: list[TrafficClass] = []
    owners: dict[tuple[str, str], str] = {}
    for name, item in value.entries():
        with problems.collect():
            for word in item["partitions"].each():
                if word.data not in partitions:
                    message = f"this fabric has no partition {quoted(word.data)}"
                    raise refusal(word.where, message, suggest_later(word.data, partitions))
            level = TrafficClass(
                name=name,
                sl=item.need("sl"),
                vl=levels.index(item.need("sl")),
                weight=item.get("weight", _USUAL_WEIGHT),
                high_priority=item.get("priority") == "high",
                nodes=members.named(item["nodes"]),
                partitions=tuple(dict.fromkeys(word.data for word in item["partitions"].each())),
            )
            claims = {"SL": [str(level.sl)], "host": level.nodes, "partition": level.partitions}
            for kind, words in claims.items():
                for claim in words:
                    if (other := owners.setdefault((kind, claim), name)) != name:
                        raise refusal(item.where, f"{name} and {other} both have {kind} {claim}", "Keep one.")
            if name.lower() == "default" and level.sl:
                raise refusal(item["sl"].where, "the default class has SL 0", "Give this class another name.")
            classes.append(level)
    if classes and all(level.sl for level in classes):
        classes.insert(0, TrafficClass(name="default", sl=0, vl=0, weight=_USUAL_WEIGHT))
    return tuple(classes)
