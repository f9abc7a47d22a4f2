"""Describe each part well enough to order it."""

from ibgen.cabling import withdrawn
from ibgen.model.devices import Panel, Switch
from ibgen.model.hardware import Catalog, Fiber, FixedCable, Module, Stocked
from ibgen.model.wiring import Part
from ibgen.model.words import counted, figure

_AIRFLOW = {"p2c": "P2C airflow (in at the power supplies)", "c2p": "C2P airflow (in at the ports)"}
_PINS = {"female": "female (no pins)", "male": "male (pinned)"}


def switch_part(switch: Switch) -> Part:
    model = switch.model
    ports = f"{model.ports} {model.speeds[0].name} ports"
    if len(model.letters) > 1:
        ports = f"{len(model.letters)} switches of {ports}"
    managed = "managed" if model.managed else "unmanaged"
    return Part(
        number=switch.part,
        kind="switch",
        description=f"{model.title} switch, {ports}, {managed}, {model.units}U, {_AIRFLOW[switch.airflow]}",
        specs={"airflow": switch.airflow.upper()},
        assumed=model.assumed,
        note=model.note,
    )


def panel_part(panel: Panel) -> Part:
    model = panel.model
    keys = "key up to key down" if model.keys == "opposed" else "key up to key up"
    return Part(
        number=panel.part,
        kind="panel",
        description=f"{model.title}, {model.units}U, {model.positions} {model.connector} adapters, {keys},"
        f" at most {figure(model.loss_db)} dB a pair",
        specs={"connector": model.connector},
        assumed=model.assumed,
        note=model.note,
    )


def module_part(module: Module, catalog: Catalog) -> Part:
    shell = catalog.shells[module.shell]
    plug = f"{module.connector} {module.polish}"
    reach_m = figure(max(module.reach_m.values()))
    return Part(
        number=module.name,
        kind="module",
        description=f"{module.title}, {shell}, {module.medium}, {plug}, {reach_m} m",
        specs={
            "shell": shell,
            "medium": module.medium,
            "connector": module.connector,
            "polish": module.polish,
        },
        assumed=module.assumed,
        note=module.note,
    )


def cable_part(entry: FixedCable | Fiber, stocked: Stocked, catalog: Catalog) -> Part:
    specs = {"medium": entry.medium, "length_m": figure(stocked.length_m)}
    words = [entry.title, f"{figure(stocked.length_m)} m"]
    if isinstance(entry, FixedCable):
        legs = f"{entry.legs} x " if entry.legs > 1 else ""
        specs["shell"] = f"{catalog.shells[entry.head]} to {legs}{catalog.shells[entry.tail]}"
        words.append(specs["shell"])
    else:
        specs |= {"grade": stocked.grade, "connector": entry.connector, "polarity": entry.polarity}
        specs |= {"polish": entry.polish} | ({"gender": entry.gender} if entry.gender in _PINS else {})
        plug = f"{entry.connector} {entry.polish}"
        words += [f"{stocked.grade} {entry.medium}", f"Type {entry.polarity}"]
        words.append(
            f"{counted(entry.connectors, f'{plug} connector')} an end" if entry.connectors > 1 else plug
        )
        if entry.gender in _PINS:
            words.append(_PINS[entry.gender])
        if entry.legs > 1:
            words.append(f"1 to {entry.legs}")
    notes = [entry.note]
    if stocked not in entry.lengths:
        notes = [withdrawn.NOTE]
    elif stocked.assumed:
        notes.append("This length is unconfirmed.")
    return Part(
        number=stocked.part,
        kind="cable",
        description=", ".join(words),
        specs=specs,
        assumed=entry.assumed or stocked.assumed or stocked not in entry.lengths,
        note=" ".join(filter(None, notes)),
    )
