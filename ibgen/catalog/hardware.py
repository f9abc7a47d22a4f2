"""Turn catalog entries into hardware models."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from ibgen.catalog.entries import Layers, look_up
from ibgen.diagnostics import quoted, refusal
from ibgen.model.hardware import (
    Adapter,
    CageType,
    Fiber,
    FixedCable,
    HostPort,
    ManagementPort,
    Module,
    NodeModel,
    OwnRack,
    PanelModel,
    Speed,
    Stocked,
    SwitchModel,
)
from ibgen.model.words import figure
from ibgen.reading.document import Value

#: The diameter in mm and the weight in g/m of one strand. The diameters are those of NDR copper and of a
#: fiber cord in NVIDIA's design guide. The weights are estimates.
_COPPER, _FIBER = (9.43, 150), (3.0, 10)


def _given(entry: Layers | Value, *keys: str) -> dict[str, Any]:
    """The keys that are given, so that the others keep the model's defaults."""
    return {key: entry[key].data for key in keys if entry[key].given}


def _size(entry: Layers) -> dict[str, Any]:
    """What is not given is estimated: a strand of its medium for each leg or connector."""
    strands = entry.get("legs", 1) * entry.get("connectors", 1)
    diameter_mm, weight_g_per_m = _COPPER if entry.get("medium") in ("dac", "acc") else _FIBER
    return {
        "diameter_mm": entry.get("diameter_mm", round(diameter_mm * strands**0.5, 2)),
        "weight_g_per_m": entry.get("weight_g_per_m", weight_g_per_m * strands),
    }


@dataclass(frozen=True)
class HardwareReader:
    """Reads entries in the words of the catalog's basic sections. Every key is in lower case."""

    speeds: Mapping[str, Speed]
    shells: Mapping[str, str]
    cage_types: Mapping[str, CageType]
    grades: Mapping[str, float]

    def switch(self, entry: Layers) -> SwitchModel:
        entry.need("units", "cage_type", "cages", "speeds", "parts", "power_typical_w", "power_max_w")
        cage_type = look_up(entry["cage_type"], self.cage_types, "cage type")
        letters = tuple(entry.get("letters", [""]))
        cage = "{letter}{cage}" if len(letters) > 1 else "{cage}"
        port = cage + ("/{port}" if cage_type.ports > 1 else "")
        model = SwitchModel(
            **entry.heading(),
            **_given(entry, "units", "cages", "planes", "sharp", "system", "split_command", "face_rows"),
            **_given(entry, "embedded_sm_nodes", "system_type", "device_id", "parts"),
            **_given(entry, "even_cages_reversed", "power_typical_w", "power_max_w"),
            fallback=entry.fallback,
            cage_type=cage_type,
            **self._all_speeds(entry),
            split_speeds=self._speeds(entry["split_speeds"]),
            management_port=self._management_port(entry["management_port"]),
            letters=letters,
            cage_pattern=entry.get("cage_pattern", cage),
            port_pattern=entry.get("port_pattern", port),
            cli_pattern=entry.get("cli_pattern", f"1/{port}"),
        )
        cages = range(1, model.cages + 1)
        labels = {model.port_label(socket).lower() for cage in cages for socket in model.sockets(cage)}
        if len(labels) < model.ports or len(set(map(model.cage_label, cages))) < model.cages:
            hint = "Use {cage} in each pattern, and {port} in that of a twin cage's ports."
            raise refusal(entry["port_pattern"].where, f"{quoted(entry.name)} labels two ports alike", hint)
        if model.management_port and (model.management_port.label.lower() in labels or len(letters) > 1):
            hint = "It needs a label of its own, and a chassis of one switch."
            raise refusal(entry["management_port"].where, f"{quoted(entry.name)} cannot have this port", hint)
        return model

    def _management_port(self, value: Value) -> ManagementPort | None:
        return ManagementPort(value.need("label"), self._speeds(value["speeds"])) if value.given else None

    def node(self, entry: Layers) -> NodeModel:
        if entry.get("generic"):
            entry.need("units", "power_w")
        else:
            entry.need("units", "power_w", "compute")
        compute = self._ports(entry["compute"], entry.get("gpus", 0))
        storage = self._ports(entry["storage"], 0)
        ports = (*compute, *storage)
        for places in ([p.label.lower() for p in ports], [f"{p.cage} port {p.cage_port}" for p in ports]):
            if twice := [place for place, count in Counter(places).items() if count > 1]:
                raise refusal(entry["compute"].where, f"{quoted(entry.name)} has {quoted(twice[0])} twice")
        rack = entry.get("own_rack")
        return NodeModel(
            **entry.heading(),
            **_given(entry, "units", "power_w", "gpus", "face", "generic", "slotted"),
            fallback=entry.fallback,
            compute=compute,
            storage=storage,
            own_rack=OwnRack(rack["units"], rack["power_kw"], tuple(rack["slots"])) if rack else None,
        )

    def adapter(self, entry: Layers) -> Adapter:
        entry.need("cage_type", "speeds")
        return Adapter(
            **entry.heading(),
            **_given(entry, "ports"),
            fallback=entry.fallback,
            part=entry.get("part", ""),
            cage_type=look_up(entry["cage_type"], self.cage_types, "cage type"),
            speeds=self._speeds(entry["speeds"]),
        )

    def cable(self, entry: Layers) -> FixedCable:
        entry.need("medium", "head", "speeds", "stock")
        head_power_w = entry.get("head_power_w", 0)
        return FixedCable(
            **entry.heading(),
            **_size(entry),
            medium=entry.get("medium"),
            head=self._shell(entry["head"]),
            tail=self._shell(entry["tail" if entry["tail"].given else "head"]),
            legs=entry.get("legs", 1),
            links_per_leg=entry.get("links_per_leg", 1),
            head_ports=entry.get("head_ports"),
            **self._all_speeds(entry),
            fallback=entry.fallback,
            head_power_w=head_power_w,
            tail_power_w=entry.get("tail_power_w", head_power_w),
            lengths=self._stock(entry, graded=False),
        )

    def module(self, entry: Layers) -> Module:
        entry.need(
            "medium", "shell", "speeds", "connector", "polish", "reach_m", "loss_budget_db", "power_max_w"
        )
        reach_m = {}
        for grade, value in entry["reach_m"].entries():
            look_up(Value(grade, value.path, value.source), self.grades, "fiber grade")
            reach_m[grade.upper()] = value.data
        return Module(
            **entry.heading(),
            **_given(entry, "medium", "polish", "loss_budget_db", "power_max_w"),
            connector=entry.get("connector").upper(),
            shell=self._shell(entry["shell"]),
            ports=entry.get("ports", 1),
            speeds=self._speeds(entry["speeds"]),
            fallback=entry.fallback,
            reach_m=reach_m,
            power_typical_w=entry.get("power_typical_w", entry.get("power_max_w")),
        )

    def fiber(self, entry: Layers) -> Fiber:
        entry.need("medium", "connector", "polish", "polarity", "gender", "stock")
        return Fiber(
            **entry.heading(),
            **_given(entry, "medium", "polish", "polarity", "gender", "legs", "connectors", "path_max_m"),
            **_size(entry),
            connector=entry.get("connector").upper(),
            lengths=self._stock(entry, graded=True),
        )

    def panel(self, entry: Layers) -> PanelModel:
        entry.need("part", "units", "positions", "connector", "keys", "loss_db")
        return PanelModel(
            **entry.heading(),
            **_given(entry, "part", "units", "positions", "keys", "loss_db"),
            connector=entry.get("connector").upper(),
            face_rows=entry.get("face_rows", 1),
        )

    def _speeds(self, value: Value) -> tuple[Speed, ...]:
        return tuple(look_up(item, self.speeds, "speed") for item in value.each())

    def _all_speeds(self, entry: Layers) -> dict[str, Any]:
        """New `speeds` replace the fallback speeds of the entry below them too."""
        usual = self._speeds(entry["speeds"])
        added = self._speeds(entry.since("speeds")["fallback_speeds"])
        fallback = tuple(speed for speed in added if speed not in usual)
        return {"speeds": usual + fallback, "fallback_speeds": fallback}

    def _shell(self, value: Value) -> str:
        look_up(value, self.shells, "shell")
        return str(value.data).lower()

    def _ports(self, value: Value, gpus: int) -> tuple[HostPort, ...]:
        if not value.given:
            return ()
        cage_type = look_up(value["cage_type"], self.cage_types, "cage type")
        items = value["ports"].each()
        for item in items:
            if item.get("cage_port", 1) > cage_type.ports:
                raise refusal(item.where, f"a {cage_type.title} cage has one port", "Remove `cage_port`.")
        return tuple(
            HostPort(
                **_given(item, "label", "cage_port", "hca", "ib_port", "pci", "netdev", "numa"),
                cage=item.get("cage", item.get("label")),
                cage_type=cage_type,
                speeds=self._speeds(value["speeds"]),
                gpu=rail if gpus == len(items) else None,
            )
            for rail, item in enumerate(items)
        )

    def _stock(self, entry: Layers, graded: bool) -> tuple[Stocked, ...]:
        stock: dict[str, Stocked] = {}
        for item in entry["stock"].each():
            if graded and not item["grade"].given:
                raise refusal(item.where, "a fiber's stock needs `grade`", "Its reach depends on the grade.")
            if graded:
                look_up(item["grade"], self.grades, "fiber grade")
            assumed = item.get("confidence") == "assumed"
            for length_m in item.get("lengths_m"):
                part = item.get("part").replace("{length}", figure(length_m))
                if "{code}" in part:
                    part = part.replace("{code}", _length_code(length_m, item))
                if part in stock:
                    hint = "Put {code} or {length} in `part`, or list each length by itself."
                    raise refusal(item.where, f"two lengths have the part number {quoted(part)}", hint)
                stock[part] = Stocked(length_m, part, assumed, item.get("grade", "").upper())
        return tuple(sorted(stock.values(), key=lambda stocked: stocked.length_m))


def _length_code(length_m: float, item: Value) -> str:
    """LinkX writes 3 m as 003 and 1.5 m as 01A."""
    if length_m % 1 not in (0, 0.5):
        raise refusal(item.where, f"{figure(length_m)} m has no length code", "Write its part number out.")
    return f"{int(length_m):02}A" if length_m % 1 else f"{int(length_m):03}"
