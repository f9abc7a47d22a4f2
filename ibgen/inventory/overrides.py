"""Read the `devices` section."""

from collections.abc import Mapping

from ibgen.diagnostics import Problems, refusal
from ibgen.inventory.names import find_model
from ibgen.inventory.racks import check_rack_name
from ibgen.inventory.spec import HostSpec, Override
from ibgen.model.hardware import Catalog, SwitchModel
from ibgen.reading.document import Value


def read_overrides(
    devices: Value, hosts: Mapping[str, HostSpec], catalog: Catalog, problems: Problems
) -> dict[str, Override]:
    overrides = {}
    for name, value in devices.entries():
        if value["u"].given and not value["rack"].given and not value.has_error:
            problems.add(value["u"].where, "`u` needs `rack`", "Say which rack it stands in.")
        for key in ("dead", "reserved"):
            if name in hosts and value[key].given:
                hint = "Each is tied to its rail. Repair the adapter, or make the host `absent`."
                problems.add(value[key].where, f"{name} is a host, and has no spare port", hint)
        with problems.collect():
            overrides[name] = Override(
                rack=check_rack_name(value.get("rack"), value["rack"].where) if value["rack"].given else None,
                u=value.get("u"),
                face=value.get("face"),
                model=_model(name, value, name in hosts, catalog),
                renamed_from=value.get("renamed_from"),
                source=value,
            )
    return overrides


def _model(name: str, value: Value, is_host: bool, catalog: Catalog) -> SwitchModel | None:
    if not value["model"].given:
        return None
    if is_host:
        hint = "Give it a group of its own under `nodes`."
        raise refusal(value["model"].where, f"{name} is a host, and has the model of its group", hint)
    return find_model(value, catalog.switches, "InfiniBand switch", catalog)
