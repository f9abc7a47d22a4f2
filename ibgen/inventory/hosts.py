"""Read the `nodes` section."""

from collections import Counter
from collections.abc import Collection, Mapping
from dataclasses import replace
from math import ceil

from ibgen.catalog.entries import look_up
from ibgen.diagnostics import InputError, Problems, quoted, quoted_list, refusal, suggest, suggest_later
from ibgen.inventory.limits import check_size
from ibgen.inventory.names import check_name, find_model
from ibgen.inventory.racks import GroupRacks
from ibgen.inventory.spec import HostSpec
from ibgen.model.hardware import Adapter, Catalog, HostPort, NodeModel
from ibgen.model.notices import Where
from ibgen.model.words import counted, listed
from ibgen.reading.document import Value
from ibgen.reading.hostrange import MAX_NAMES


def read_hosts(
    root: Value, catalog: Catalog, spaced: Collection[str], problems: Problems
) -> dict[str, HostSpec]:
    """The hosts in inventory order. A group that has an error is left out."""
    hosts: dict[str, HostSpec] = {}
    first_at: dict[str, Where] = {}
    written = 0
    racks = GroupRacks(spaced)
    for group, value in root["nodes"].entries():
        names: list[tuple[str, Where]] = []
        with problems.collect():
            listed_names = value["names"].names()
            written += len(listed_names)
            _claim_names(listed_names, first_at)
            names = listed_names
        if len(first_at) > MAX_NAMES:
            problems.add(value.where, f"the inventory holds more than the limit of {MAX_NAMES:,} hosts")
        if written > MAX_NAMES:
            # There are too many hosts, or many are listed twice. Either is reported by now.
            problems.raise_any()
        with problems.collect():
            model = _model(value, catalog)
            if value["speed"].given:
                model = _slowed(model, value["speed"], catalog)
            racking = racks.racking(value)
            if value["chassis"].given:
                model = _enclosed(model, value)
            absent = _absent(value, names)
            devices, enclosure = root["devices"], value["chassis"].get("nodes", 0)
            for name, where in names:
                own = devices[name]
                hosts[name] = HostSpec(
                    name=name,
                    group=group,
                    role=value.get("role", "node"),
                    model=_with_hcas(model, own["hcas"]),
                    phase=value.get("phase", 1),
                    absent=name in absent,
                    face=own.get("face", value.get("face", model.face)),
                    racking=racking,
                    enclosure=enclosure,
                    where=where,
                )
        check_size(racks.count, "racks", value["racks"].where)
    return hosts


def _claim_names(names: list[tuple[str, Where]], first_at: dict[str, Where]) -> None:
    twice = []
    for name, where in names:
        if name.lower() in first_at:
            twice.append((name, where))
        else:
            first_at[check_name(name, where).lower()] = where
    if twice:
        name, where = twice[0]
        verb = "is" if len(twice) == 1 else "are"
        message = f"{quoted_list([name for name, _ in twice])} {verb} listed twice"
        hint = f"{quoted(name)} is first on line {first_at[name.lower()].line}. Each host needs its own name."
        raise refusal(where, message, hint)


def _slowed(model: NodeModel, value: Value, catalog: Catalog) -> NodeModel:
    """Storage ports that lack the speed run at their best below it."""
    speed = look_up(value, catalog.speeds, "speed")

    def slowed(port: HostPort) -> HostPort:
        slower = tuple(own for own in port.speeds if own.gbps <= speed.gbps)
        if speed not in port.speeds and (port in (model.compute or model.storage) or not slower):
            hint = f"It runs {listed((own.name for own in port.speeds), last='or')}."
            raise refusal(value.where, f"port {port.label} of a {model.title} cannot run {speed.name}", hint)
        return replace(port, speeds=(speed,) if speed in port.speeds else slower)

    return replace(
        model, compute=tuple(map(slowed, model.compute)), storage=tuple(map(slowed, model.storage))
    )


def _enclosed(model: NodeModel, value: Value) -> NodeModel:
    chassis = value["chassis"]
    units, nodes = chassis.need("units"), chassis.need("nodes")
    if model.own_rack:
        raise refusal(chassis.where, f"a {model.title} has a slot in its own rack", "Remove `chassis`.")
    if value.get("units", units) != units:
        raise refusal(value["units"].where, "a host in an enclosure has that one's height", "Remove `units`.")
    if (per_rack := value.get("per_rack", nodes)) % nodes:
        fewer = per_rack // nodes * nodes
        near = f"{fewer} or {fewer + nodes}" if fewer else nodes
        message = f"`per_rack` counts hosts, and {per_rack} are no whole enclosures of {nodes}"
        raise refusal(value["per_rack"].where, message, f"Make it {near}.")
    return replace(model, units=units)


def _absent(value: Value, names: list[tuple[str, Where]]) -> set[str]:
    known = {name for name, _ in names}
    if not known:
        raise InputError([])
    absent = value["absent"].names()
    for name, where in absent:
        if name not in known:
            hint = suggest_later(name, dict(names), "An absent host stays in `names`. {}")
            raise refusal(where, f"{quoted(name)} is not in this group's `names`", hint)
    return {name for name, _ in absent}


def _model(value: Value, catalog: Catalog) -> NodeModel:
    model = find_model(value, catalog.nodes, "system", catalog)
    if model.generic:
        model = _with_adapters(model, value, catalog)
    else:
        fixed = ["gpus"] if model.slotted else ["adapters", "storage_adapters", "gpus"]
        for key in fixed:
            if value[key].given:
                hint = f"Remove `{key}`, or use a generic model such as `server`."
                raise refusal(value[key].where, f"the catalog gives the {key} of a {model.title}", hint)
        model = _with_cards(model, value, catalog)
    sized = replace(model, units=value.get("units", model.units), power_w=value.get("power_w", model.power_w))
    return _with_hcas(sized, value["hcas"])


def _with_adapters(model: NodeModel, value: Value, catalog: Catalog) -> NodeModel:
    if not (value["adapters"].given or value["storage_adapters"].given):
        if value.has_error:
            raise InputError([])
        hint = f"Add `adapters: {{model: M, count: 1}}`. {suggest('', catalog.adapters)}"
        raise refusal(value["model"].where, f"a {model.name} needs `adapters`", hint)
    gpus = value.get("gpus", model.gpus)
    ports: dict[str, list[HostPort]] = {"adapters": [], "storage_adapters": []}
    cards = hcas = 0
    for key, found in ports.items():
        if value[key].given:
            adapter = find_model(value[key], catalog.adapters, "adapter", catalog)
            count = value[key].get("count", 1)
            for rail in range(count):
                card, port = divmod(rail, adapter.ports)
                label = _label(f"NIC{cards + card + 1}", port + 1, adapter)
                found.append(
                    HostPort(
                        label=label,
                        cage=label,
                        cage_type=adapter.cage_type,
                        speeds=adapter.speeds,
                        hca=f"mlx5_{hcas + rail}",
                        gpu=rail if key == "adapters" and gpus == count else None,
                    )
                )
            # A port without a cable still has its RDMA device.
            fitted = ceil(count / adapter.ports)
            cards += fitted
            hcas += fitted * adapter.ports
            model = _noting(model, adapter)
    return replace(
        model, gpus=gpus, compute=tuple(ports["adapters"]), storage=tuple(ports["storage_adapters"])
    )


def _with_cards(model: NodeModel, value: Value, catalog: Catalog) -> NodeModel:
    """Put the inventory's adapters in a model's slots."""
    sides = {"adapters": model.compute, "storage_adapters": model.storage}
    for key, slots in sides.items():
        if value[key].given:
            adapter = find_model(value[key], catalog.adapters, "adapter", catalog)
            count = value[key].get("count", len(slots))
            # With fewer compute ports than slots, nothing would say which GPUs go without.
            least = len(slots) if key == "adapters" else 1
            most = len(slots) if key == "adapters" else len(slots) * adapter.ports
            if not least <= count <= most:
                message = f"a {model.title} has {counted(len(slots), 'slot')} for `{key}`"
                hint = "Remove `count`, or use the model `server`."
                raise refusal(value[key]["count"].where, f"{message}, so `count` cannot be {count}", hint)
            places = [(slot, port) for port in range(1, adapter.ports + 1) for slot in slots]
            sides[key] = tuple(_in_slot(slot, port, adapter) for slot, port in places[:count])
            model = _noting(model, adapter)
    return replace(model, compute=sides["adapters"], storage=sides["storage_adapters"])


def _in_slot(slot: HostPort, port: int, adapter: Adapter) -> HostPort:
    """The system's names for a port depend on the cards, so those of the catalog no longer hold."""
    label = _label(slot.label, port, adapter)
    return HostPort(
        label=label,
        cage=label,
        cage_type=adapter.cage_type,
        speeds=adapter.speeds,
        numa=slot.numa,
        gpu=slot.gpu,
    )


def _label(card: str, port: int, adapter: Adapter) -> str:
    return f"{card}P{port}" if adapter.ports > 1 else card


def _noting(model: NodeModel, adapter: Adapter) -> NodeModel:
    """What is assumed of a card is assumed of its host."""
    note = f"{adapter.title}: {adapter.note}"
    if not (adapter.assumed and adapter.note) or note in model.note:
        return model
    return replace(model, assumed=True, note=f"{model.note} {note}".strip())


def _with_hcas(model: NodeModel, value: Value) -> NodeModel:
    if not value.given or value.has_error:
        return model
    labels = {port.label.lower(): port.label for port in model.all_ports}
    if isinstance(value.data, list):
        if len(value.data) != len(model.compute):
            message = f"`hcas` has {counted(len(value.data), 'name')}"
            hint = "List one for each port in rail order, or write a mapping by port label."
            raise refusal(value.where, f"{message} for {counted(len(model.compute), 'compute port')}", hint)
        names = dict(zip(labels, value.data, strict=False))
    else:
        for label, item in value.entries():
            if label.lower() not in labels:
                message = f"a {model.title} has no port {quoted(label)}"
                raise refusal(item.where, message, suggest(label, labels.values()))
        names = {label.lower(): item.data for label, item in value.entries()}
    compute, storage = _renamed(model.compute, names), _renamed(model.storage, names)
    # A name that the user gave to one port cannot also be the catalog's name for another.
    given = {(port.hca, port.ib_port) for port in (*compute, *storage) if port.label.lower() in names}
    storage = tuple(
        replace(port, hca="")
        if port.label.lower() not in names and (port.hca, port.ib_port) in given
        else port
        for port in storage
    )
    used = Counter((port.hca, port.ib_port) for port in (*compute, *storage) if port.hca)
    if twice := [hca for (hca, _), count in used.items() if count > 1]:
        raise refusal(value.where, f"two ports would be {quoted(twice[0])}", "Give each its own name.")
    return replace(model, compute=compute, storage=storage)


def _renamed(ports: tuple[HostPort, ...], names: Mapping[str, str]) -> tuple[HostPort, ...]:
    def renamed(port: HostPort) -> HostPort:
        hca, _, number = names[port.label.lower()].partition(":")
        return replace(port, hca=hca, ib_port=int(number or 1))

    return tuple(renamed(port) if port.label.lower() in names else port for port in ports)
