"""Choose catalog models for a draft, and describe the hardware that the catalog lacks."""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field

from ibgen.asbuilt.adopt.draft import Draft, DraftDevice, DraftHost, DraftPort, DraftSwitch
from ibgen.asbuilt.rates import Rate, planned_rate
from ibgen.diagnostics import quoted
from ibgen.model.grouping import grouped
from ibgen.model.hardware import UNKNOWN, Catalog, Socket, Speed, SwitchModel
from ibgen.model.words import capitalized, listed, natural


@dataclass(frozen=True, slots=True)
class NewSwitch:
    """An entry of the side catalog. It is `like` a known model, or it has `cages`."""

    title: str
    like: str = ""
    #: It is the very model that it is like, with more speeds.
    same_model: bool = False
    cages: int = 0
    twin_pattern: str = ""
    planes: int = 1
    system_type: str = ""
    device_id: int = 0


@dataclass(frozen=True, slots=True)
class NewNode:
    """A host of the side catalog. Compute port n is rail n."""

    compute: tuple[DraftPort, ...]
    storage: tuple[DraftPort, ...] = ()
    #: The title of the known model that gave the ports their order and use.
    ordered_like: str = ""


@dataclass
class Models:
    """The model of each device, and the entries that the side catalog needs."""

    catalog: Catalog
    of: dict[DraftDevice, str] = field(default_factory=dict)
    #: The label of each switch port in use, by IB number.
    labels: dict[DraftDevice, dict[int, str]] = field(default_factory=dict)
    speeds: dict[Rate, Speed] = field(default_factory=dict)
    switches: dict[NewSwitch, tuple[str, set[Speed]]] = field(default_factory=dict)
    nodes: dict[NewNode, tuple[str, set[Speed]]] = field(default_factory=dict)
    #: What was assumed, and each named model that could not be kept.
    notes: list[str] = field(default_factory=list)

    def speed(self, rate: Rate) -> Speed:
        if rate not in self.speeds:
            known = (speed for speed in self.catalog.speeds.values() if planned_rate(speed) == rate)
            new = Speed(f"{rate.generation}-{rate.lanes}x", int(rate.gbps), rate.lanes, rate.generation)
            self.speeds[rate] = next(known, new) if rate.gbps else self.catalog.speeds[UNKNOWN]
        return self.speeds[rate]

    @property
    def new_speeds(self) -> list[Speed]:
        return best_first(s for s in self.speeds.values() if s.name.lower() not in self.catalog.speeds)


def best_first(speeds: Iterable[Speed]) -> list[Speed]:
    return sorted(set(speeds), key=lambda speed: (-speed.gbps, speed.name))


def choose_models(draft: Draft, catalog: Catalog) -> Models:
    models = Models(catalog)
    used = grouped((end.device, (end.port, models.speed(x.rate))) for x in draft.links for end in (x.a, x.b))
    for switch in draft.switches:
        _choose_switch(models, switch, {int(port): speed for port, speed in used.get(switch, ())})
    for host in draft.hosts:
        _choose_node(models, host, [speed for _, speed in used[host]])
    models.notes += _rail_notes(models)
    return models


def _choose_node(models: Models, host: DraftHost, speeds: Sequence[Speed]) -> None:
    entry = _node_entry(models.catalog, host.ports)
    name, known = models.nodes.setdefault(entry, (f"unknown-host-{len(models.nodes) + 1}", set()))
    known.update(speeds)
    models.of[host] = name


def _node_entry(catalog: Catalog, ports: Collection[DraftPort]) -> NewNode:
    """The ports follow the known models that have their labels and HCAs, if those agree."""
    by_label = {port.label.lower(): port for port in ports}
    titles: dict[tuple[tuple[DraftPort, ...], ...], str] = {}
    for model in catalog.nodes.values():
        hcas = {port.label.lower(): port.hca for port in model.all_ports}
        fits = all(label in hcas and port.hca in ("", hcas[label]) for label, port in by_label.items())
        # Labels such as `P1` say nothing of a model, and neither do a few of a GPU server's.
        if fits and model.gpus and 2 * len(ports) > len(model.compute) > 1:
            order = tuple(
                tuple(by_label[port.label.lower()] for port in own if port.label.lower() in by_label)
                for own in (model.compute, model.storage)
            )
            titles.setdefault(order, model.title)
    if len(titles) == 1:
        [((compute, storage), title)] = titles.items()
        return NewNode(compute, storage, title)
    if all(port.hca for port in ports):
        return NewNode(tuple(sorted(ports, key=lambda port: (natural(port.hca), port.ib_port, port.label))))
    return NewNode(tuple(sorted(ports, key=lambda port: natural(port.label))))


def _rail_notes(models: Models) -> Iterator[str]:
    several = grouped((e.ordered_like, name) for e, (name, _) in models.nodes.items() if len(e.compute) > 1)
    for title, names in several.items():
        if title:
            yield (
                f"The ports of {listed(names, 4)} are named as on a {title}, "
                "so they are taken to have its order of rails and its storage ports."
            )
        else:
            yield (
                f"The rails of {listed(names, 4)} are assumed: every port is one, in the order of the names. "
                "In the catalog file, correct the order and move storage ports under `storage`."
            )


def _choose_switch(models: Models, switch: DraftSwitch, used: Mapping[int, Speed]) -> None:
    model, is_exact = _catalog_match(models.catalog, switch)
    sockets = _fitted(models, model, switch, used) if model else None
    if model and sockets is not None:
        letter = model.letters[0]
        models.labels[switch] = {port: model.port_label(socket, letter) for port, socket in sockets.items()}
        speeds = {*model.speeds, *(speed for port, speed in used.items() if not sockets[port].half)}
        if is_exact and speeds == set(model.speeds):
            models.of[switch] = model.name
            return
        title = model.title if is_exact else switch.system_type or f"Unknown switch like {model.title}"
        entry = NewSwitch(title, model.name, is_exact, system_type=switch.system_type)
    else:
        twins = bool(switch.twin_pattern)
        pattern = switch.twin_pattern or "{cage}"
        places = {port: Socket((port + 1) // 2, 2 - port % 2) if twins else Socket(port, 1) for port in used}
        models.labels[switch] = {port: socket.spelled(pattern, "") for port, socket in places.items()}
        speeds = set(used.values()) or {models.speed(Rate())}
        entry = NewSwitch(
            f"{switch.system_type or 'Unknown'} {'director chip' if switch.director else 'switch'}",
            cages=(switch.ports + 1) // 2 if twins else switch.ports,
            twin_pattern=switch.twin_pattern,
            planes=max(switch.guids, default=0) or 1,
            system_type=switch.system_type,
            device_id=switch.device_id,
        )
    if entry not in models.switches:
        stem = (
            f"{entry.like}-more-speeds"
            if entry.same_model
            else (entry.system_type or "unknown-switch").lower()
        )
        taken = {*models.catalog.switches, *(name for name, _ in models.switches.values())}
        names = (stem if n == 1 else f"{stem}-{n}" for n in range(1, len(taken) + 2))
        models.switches[entry] = next(name for name in names if name not in taken), set()
    models.of[switch], known = models.switches[entry]
    known.update(speeds)


def _catalog_match(catalog: Catalog, switch: DraftSwitch) -> tuple[SwitchModel | None, bool]:
    """The model that the user or the switch names, or else one with the same chip; and which it was."""
    if switch.model:
        return catalog.switches[switch.model], True
    planes = max(switch.guids, default=0) or 1
    # A dump does not tell which switches share a chassis.
    models = [m for m in catalog.switches.values() if len(m.letters) == 1 and m.planes == planes]
    if switch.director:
        return None, False
    if named := [m for m in models if m.system_type and m.system_type.lower() == switch.system_type.lower()]:
        return named[0], True
    same_chip = (m for m in models if m.device_id and m.device_id == switch.device_id)
    return next((m for m in same_chip if m.managed == switch.managed), None), False


def _fitted(
    models: Models, model: SwitchModel, switch: DraftSwitch, used: Mapping[int, Speed]
) -> dict[int, Socket] | None:
    """Where each IB number is on this model, or None if the links do not fit it."""
    halves = [port for port, speed in used.items() if speed in model.split_speeds]
    has_high_ports = switch.ports > model.ports
    split_mode = has_high_ports or bool(switch.model and halves)
    sockets, misfits = _sockets(model, used, split_mode)
    # A plan is in split mode only while some port is split.
    fits = not misfits and split_mode == any(socket.half for socket in sockets.values())
    if not switch.model:
        return sockets if fits else None

    def link_at(port: int) -> str:
        text, where = switch.written.get(port, (str(port), None))
        link = f"the {used[port].name} link on port {quoted(text)} of {switch.name}"
        return f"{where}: {link}" if where else capitalized(link)

    may_be_whole = split_mode and not has_high_ports and switch.port_fields <= model.cage_type.ports
    if fits:
        if may_be_whole:
            label = model.port_label(sockets[halves[0]], model.letters[0])
            models.notes.append(
                f"{link_at(halves[0])} is taken to use a splitter, so the switch's ports are read as the "
                f"numbers of split mode, and this one is {label}."
            )
        return sockets
    if may_be_whole:
        models.notes.append(
            f"{link_at(halves[0])} is taken to use a whole port, since the switch's other ports rule out "
            f"split mode. So the catalog file has a {model.title} that runs this speed unsplit."
        )
        return _sockets(model, used, False)[0]
    if has_high_ports and not halves:
        misfits = [port for port in used if port > model.ports]
    cause = link_at(misfits[0]) if misfits else f"The number of ports of {switch.name}"
    models.notes.append(
        f"{cause} does not fit a {model.title}, so the switch is adopted with an unknown model. "
        "Correct the port, the speed or `--switch-model`."
    )
    return None


def _sockets(
    model: SwitchModel, used: Mapping[int, Speed], split_mode: bool
) -> tuple[dict[int, Socket], list[int]]:
    """The place of each IB number, and the numbers that have none."""
    sockets, misfits = {}, []
    for port, speed in used.items():
        socket = model.socket_at(port, split_mode)
        if socket and split_mode and (port + 1 in used or speed in model.split_speeds):
            socket = socket._replace(half=socket.half or 1)
        if socket is None or (socket.half and speed not in model.split_speeds):
            misfits.append(port)
        else:
            sockets[port] = socket
    return sockets, misfits
