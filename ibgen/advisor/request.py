"""What `init` is asked for, checked against the catalog."""

from collections.abc import Mapping
from dataclasses import dataclass
from math import ceil
from pathlib import Path
from typing import NamedTuple, TypeVar

from ibgen.diagnostics import quoted, suggest
from ibgen.model.hardware import LID_LIMIT, Adapter, Catalog, NodeModel, Speed, SwitchModel

T = TypeVar("T")

STORAGE_PORTS = 2
STORAGE_UNITS = 2
MANAGERS = 2
_USUAL_GPUS = 8
_LEAST_GPU_UNITS = 2


class ChoiceError(Exception):
    """An option or argument cannot be used. It is in no file, so it has no line."""

    def __init__(self, option: str, message: str) -> None:
        super().__init__(message)
        self.option = option


@dataclass(frozen=True, kw_only=True)
class Server:
    """One of the nodes that compute."""

    model: NodeModel
    #: For a generic model.
    adapter: Adapter | None
    gpus: int
    ports: int
    units: int
    power_w: float
    #: Which of `units` and `power_w` neither the user nor the model's maker gave.
    assumed: tuple[str, ...] = ()

    @property
    def speed(self) -> Speed:
        """The best that its ports run."""
        return (self.adapter or self.model.compute[0]).speeds[0]

    @property
    def storage_speed(self) -> Speed:
        return self.speed if self.adapter else self.model.storage[0].speeds[0]

    @property
    def rack_nodes(self) -> int:
        """How many are sold together: a rack's worth where the model brings its own rack."""
        return len(self.model.own_rack.slots) if self.model.own_rack else 1

    @property
    def has_storage_ports(self) -> bool:
        return bool(self.adapter or self.model.storage)


class Size(NamedTuple):
    """So many GPUs or nodes."""

    amount: int
    in_gpus: bool

    def nodes(self, server: Server) -> int:
        """Rounded up to as many as are sold together."""
        in_rack = server.gpus * server.rack_nodes if self.in_gpus else server.rack_nodes
        return (self.amount + in_rack - 1) // in_rack * server.rack_nodes


@dataclass(frozen=True, kw_only=True)
class InitRequest:
    name: str
    #: Where the inventory will be saved, and the user's catalog files as it must name them.
    path: Path
    catalog_files: tuple[str, ...]
    catalog: Catalog
    server: Server
    size: Size
    #: The size to grow to, or `size` again.
    target: Size
    storage: int
    login: int
    storage_fabric: bool
    #: Empty where ibgen chooses.
    switches: tuple[SwitchModel, ...]
    oversubscription: str
    manager: NodeModel | None

    @property
    def nodes(self) -> int:
        return self.size.nodes(self.server)

    @property
    def final_nodes(self) -> int:
        return self.target.nodes(self.server)

    @property
    def grows(self) -> bool:
        return self.final_nodes > self.nodes

    @property
    def final_ports(self) -> int:
        return self.final_nodes * self.server.ports

    @property
    def service_ports(self) -> int:
        return self.storage * STORAGE_PORTS + self.login

    @property
    def ratio(self) -> float:
        down, _, up = (self.oversubscription or "1:1").partition(":")
        return float(down) / float(up)


class ServerChoice(NamedTuple):
    """The options that describe a server. None or empty where one is left out."""

    model: str
    adapter: str
    gpus: int | None
    ports: int | None
    units: int | None
    power_w: int | None


def chosen_server(catalog: Catalog, choice: ServerChoice, needs_gpus: bool) -> Server:
    model = _chosen_model(catalog, choice.model, needs_gpus)
    if model.own_rack and choice.units:
        raise ChoiceError("--units", f"{quoted(model.name)} has a slot in a rack of its own. Leave it out.")
    if model.generic:
        return _generic_server(catalog, model, choice, needs_gpus)
    fixed = {"--adapter": choice.adapter, "--gpus-per-node": choice.gpus, "--ports": choice.ports}
    for option, value in fixed.items():
        if value:
            message = f"the catalog gives the GPUs and adapters of {quoted(choice.model)}. Leave it out."
            raise ChoiceError(option, message)
    return Server(
        model=model,
        adapter=None,
        gpus=model.gpus,
        ports=len(model.compute),
        units=choice.units or model.units,
        power_w=choice.power_w or model.power_w,
    )


def _chosen_model(catalog: Catalog, name: str, needs_gpus: bool) -> NodeModel:
    if not name:
        return generic_model(catalog)
    usable = {
        key: model
        for key, model in catalog.nodes.items()
        if model.generic or (model.compute and (model.gpus or not needs_gpus))
    }
    if name.lower() in catalog.nodes and name.lower() not in usable:
        lacks = "GPUs with compute ports" if needs_gpus else "compute ports"
        raise ChoiceError("--model", f"{quoted(name)} has no {lacks}. {suggest('', usable)}")
    return chosen("--model", name, usable, "GPU system" if needs_gpus else "system", catalog)


def _generic_server(catalog: Catalog, model: NodeModel, choice: ServerChoice, needs_gpus: bool) -> Server:
    if not choice.adapter:
        message = f"{quoted(model.name)} needs --adapter. {suggest('', catalog.adapters)}"
        raise ChoiceError("--model" if choice.model else "--nodes", message)
    adapter = chosen("--adapter", choice.adapter, catalog.adapters, "adapter", catalog)
    gpus = choice.gpus or model.gpus or (_USUAL_GPUS if needs_gpus else 0)
    units, power_w = model.units, model.power_w
    if gpus and not model.gpus:
        peer = _gpu_peer(catalog, adapter.speeds[0])
        units = max(units, _LEAST_GPU_UNITS, ceil(peer.units * gpus / peer.gpus))
        power_w = max(power_w, ceil(peer.power_w * gpus / peer.gpus))
    left_out = [key for key, value in (("units", choice.units), ("power_w", choice.power_w)) if not value]
    return Server(
        model=model,
        adapter=adapter,
        gpus=gpus,
        ports=choice.ports or gpus or 1,
        units=choice.units or units,
        power_w=choice.power_w or power_w,
        assumed=tuple(left_out) if model.assumed or gpus != model.gpus else (),
    )


def _gpu_peer(catalog: Catalog, speed: Speed) -> NodeModel:
    """The catalog's first GPU server of this generation, whose height and power for each GPU are typical."""
    systems = [m for m in catalog.nodes.values() if m.gpus and m.compute and not m.own_rack]
    return next((m for m in systems if m.compute[0].speeds[0].generation == speed.generation), systems[0])


def generic_model(catalog: Catalog) -> NodeModel:
    return next(model for model in catalog.nodes.values() if model.generic and not model.gpus)


def manager_models(catalog: Catalog) -> dict[str, NodeModel]:
    return {
        key: model
        for key, model in catalog.nodes.items()
        if (model.compute or model.generic) and not model.gpus
    }


def chosen(option: str, name: str, known: Mapping[str, T], kind: str, catalog: Catalog) -> T:
    if name.lower() in known:
        return known[name.lower()]
    if name.lower() in catalog.refused:
        raise ChoiceError(option, f"{quoted(name)} is {catalog.refused[name.lower()]}. {suggest('', known)}")
    raise ChoiceError(option, f"the catalog has no {kind} {quoted(name)}. {suggest(name, known)}")


def check_request(request: InitRequest) -> None:
    size, target = request.size, request.target
    if target.amount < size.amount:
        counted_in = "GPUs" if size.in_gpus else "nodes"
        message = f"it counts the {counted_in} of the whole fabric, so it cannot be below {size.amount:,}."
        raise ChoiceError("--grow-to", message)
    if request.storage_fabric and not request.storage:
        raise ChoiceError("--storage-fabric", "it needs storage servers. Add --storage N.")
    if request.storage_fabric and not request.server.has_storage_ports:
        raise ChoiceError("--storage-fabric", f"{quoted(request.server.model.name)} has no storage ports.")
    if (ports := request.final_ports + request.service_ports) >= LID_LIMIT:
        option = "--gpus" if size.in_gpus else "--nodes"
        message = f"{ports:,} ports do not fit the {LID_LIMIT:,} LIDs of a subnet. Plan several fabrics."
        raise ChoiceError("--grow-to" if request.grows else option, message)
