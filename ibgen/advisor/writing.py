"""A design as the text of an inventory."""

import re
from typing import NamedTuple

import yaml

from ibgen.advisor.request import (
    MANAGERS,
    STORAGE_PORTS,
    STORAGE_UNITS,
    InitRequest,
    generic_model,
    manager_models,
)
from ibgen.advisor.shapes import FEWEST_OPTICS, Candidate, same_generation, switches_for
from ibgen.model.hardware import Adapter, NodeModel, Speed, SwitchModel
from ibgen.reading.hostrange import expand, fold
from ibgen.rendering.templates import render_template


class _ManagerHost(NamedTuple):
    model: NodeModel
    adapter: Adapter | None


def inventory_text(request: InitRequest, design: Candidate) -> str:
    server = request.server
    group = "gpu" if server.gpus else "cpu"
    storage_switch = _storage_switch(request, design) if design.storage_fabric else None
    services = [name for name, count in (("storage", request.storage), ("login", request.login)) if count]
    if not (design.takes_services or design.storage_fabric):
        services = []
    service_speed = server.storage_speed if storage_switch else server.speed
    return render_template(
        "init/inventory.yaml.j2",
        None,
        request=request,
        server=server,
        design=design,
        has_layout=design.name == FEWEST_OPTICS,
        group=group,
        names=_names(request, group, 0, request.nodes),
        later_names=_names(request, group, request.nodes, request.final_nodes) if request.grows else "",
        node_groups=[group, "later"] if request.grows else [group],
        services=services,
        service_model=generic_model(request.catalog),
        service_adapter=server.adapter or _adapter(request, service_speed),
        storage_names=f"storage{_span(0, request.storage, request.storage)}",
        login_names=f"login{_span(0, request.login, request.login)}",
        storage_ports=STORAGE_PORTS,
        storage_units=STORAGE_UNITS,
        storage_switch=storage_switch,
        managers=MANAGERS,
        manager=manager_for(request, design.switch, design.plain_managers),
        storage_manager=manager_for(request, storage_switch, plain=False) if storage_switch else None,
        scalar=_scalar,
        expand=expand,
        fold=fold,
    )


def manager_for(request: InitRequest, switch: SwitchModel, plain: bool) -> _ManagerHost:
    """The manager asked for, or the usual one. A generic host stands in if the switch cannot serve it."""
    models = list(manager_models(request.catalog).values())
    model = request.manager or next(model for model in models if not model.generic)
    offered = {*switch.speeds, *switch.split_speeds} - {*switch.fallback_speeds}
    if switch.management_port and not plain:
        offered.update(switch.management_port.speeds)
    if not model.generic and offered.intersection(model.compute[0].speeds):
        return _ManagerHost(model, None)
    if adapter := _adapter(request, switch.speeds[0]):
        return _ManagerHost(model if model.generic else generic_model(request.catalog), adapter)
    return _ManagerHost(model, None)


def _adapter(request: InitRequest, speed: Speed) -> Adapter | None:
    return next((one for one in request.catalog.adapters.values() if one.speeds[0] == speed), None)


def _storage_switch(request: InitRequest, design: Candidate) -> SwitchModel:
    """The compute fabric's model, unless the storage ports are of an earlier generation."""
    speed = request.server.storage_speed
    models = (design.switch, *switches_for(request.catalog, speed))
    return next((model for model in models if same_generation(speed, model)), design.switch)


def _names(request: InitRequest, prefix: str, after: int, last: int) -> str:
    slots = request.server.rack_nodes
    if slots == 1:
        return f"{prefix}{_span(after, last, request.final_nodes, 3)}"
    return f"r{_span(after // slots, last // slots, request.final_nodes // slots)}c{_span(0, slots, slots)}"


def _span(after: int, last: int, final: int, least_digits: int = 2) -> str:
    """The numbers above `after`, padded as the final one will need."""
    digits = max(least_digits, len(str(final)))
    return f"[{after + 1:0{digits}}-{last:0{digits}}]" if last > after + 1 else f"{last:0{digits}}"


def _scalar(text: str) -> str:
    """Text that YAML reads back unchanged."""
    if re.fullmatch(r"[A-Za-z][A-Za-z0-9._/-]*", text) and yaml.safe_load(text) == text:
        return text
    return yaml.safe_dump(text, default_style='"', allow_unicode=True, width=1 << 16).strip()
