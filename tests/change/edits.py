"""Random small inventories, and random edits of the kinds that users make."""

import copy

from tests.change.support import edited, pod, servers

_MEDIA = (["multimode"], ["dac", "acc", "aoc", "multimode"], ["dac", "multimode"], ["single-mode"])


def start(random):
    """Leaves are narrow, so that a few nodes reach many leaves."""
    width = random.choice((2, 4, 8))
    leaf = {"down": width, "up": random.choice((2, 4, width))}
    model, adapter = random.choice(
        [
            ("qm8700", "cx6-hdr"),
            ("qm8700", "cx6-hdr100"),
            ("qm9700", "cx7-osfp"),
            ("qm9700", "cx7-ndr200"),
            ("q3200", "cx8-osfp"),
        ]
    )
    data = servers(1, adapter, random.choice((1, 2)), leaf={"model": model, **leaf})
    fabric, count = data["fabrics"]["compute"], random.randint(3, 20)
    shape = random.choice(("tree", "spread", "rails", "dgx", "dragonfly", "tall"))
    if shape == "spread":
        fabric["spread"] = True
    elif shape == "rails":
        fabric["topology"] = "rail-optimized"
    elif shape == "dgx":
        data, count = edited(pod(), fabrics__compute__leaf={"model": "qm9700", **leaf}), random.randint(2, 5)
    elif shape == "dragonfly":
        fabric["topology"] = "dragonfly-plus"
        fabric["groups"] = {"nodes": width, "leaves": 2, "spines": 2, "links_between": 2}
    elif shape == "tall":
        data, count = servers(1, leaf={"model": "qm8700", "down": 1, "up": 2}), random.randint(37, 43)
    _group(data)["names"] = [f"n{number}" for number in range(count)]
    data["site"] = {"rows": [{"racks": "A[1-9]", "y_m": 0}]} if random.random() < 0.3 else {}
    if random.random() < 0.3:
        _fabric(data)["leaf"]["racks"] = ["A1", "A2"]
        _fabric(data)["spine"] = {"racks": ["A2", "A3"]}
    if random.random() < 0.2:
        _panels(random, data, None)
    if shape != "dgx" and random.random() < 0.3:
        _group(data)["chassis"] = {"units": _group(data).pop("units") + 1, "nodes": 4}
    return data


def edit(random, data, lock):
    """A copy with one to three edits."""
    data = copy.deepcopy(data)
    for value in data.setdefault("devices", {}).values():
        value.pop("renamed_from", None)
    for change in random.sample(_EDITS, random.choice((1, 1, 2, 3))):
        change(random, data, lock)
    if not _group(data).get("absent"):
        _group(data).pop("absent", None)
    return data


def _group(data):
    return next(iter(data["nodes"].values()))


def _fabric(data):
    return data["fabrics"]["compute"]


def _new_name(random):
    return f"m{random.randrange(10**6)}"


def _grow(random, data, lock):
    _group(data)["names"] += [_new_name(random) for _ in range(random.choice((1, 2, 6)))]


def _retire(random, data, lock):
    group = _group(data)
    for name in random.sample(group["names"], min(random.choice((1, 5)), len(group["names"]) - 1)):
        group["names"].remove(name)
        group["absent"] = [other for other in group.get("absent", []) if other != name]
        data["devices"].pop(name, None)


def _absent(random, data, lock):
    _group(data)["absent"] = random.sample(_group(data)["names"], random.randint(0, 1))


def _rename(random, data, lock):
    group = _group(data)
    index, name = random.choice(list(enumerate(group["names"])))
    if name in lock.devices and name not in group.get("absent", []):
        group["names"][index] = new = _new_name(random)
        data["devices"][new] = {**data["devices"].pop(name, {}), "renamed_from": name}


def _re_rack(random, data, lock):
    name = random.choice(sorted(name for name, device in lock.devices.items() if device.role != "panel"))
    data["devices"].setdefault(name, {}).update(rack=random.choice(("A8", "A9")), u=random.randint(1, 40))


def _spines(random, data, lock):
    _fabric(data).setdefault("spine", {})["count"] = random.choice((1, 2, 4))


def _medium(random, data, lock):
    _fabric(data)["media"] = random.choice(_MEDIA)


def _dead_port(random, data, lock):
    link = lock.links[random.choice(sorted(lock.links))]
    device, port = link.b if link.tier == "node-leaf" else random.choice((link.a, link.b))
    data["devices"].setdefault(device, {}).setdefault("dead", []).append(port)


def _panels(random, data, lock):
    crossed = {"leaf-spine": {"via": "A7"}}
    _fabric(data)["panels"] = random.choice(([], ["leaf-spine"], ["node-leaf", "leaf-spine"], crossed))


def _switch_model(random, data, lock):
    tier = _fabric(data).setdefault(random.choice(("leaf", "spine")), {})
    tier["model"] = _fabric(data)["leaf"]["model"].replace("700", "790")


def _switch_models(random, data, lock):
    _fabric(data)["leaf"]["model"] = _fabric(data)["leaf"]["model"].replace("700", "790")
    _fabric(data).get("spine", {}).pop("model", None)


def _uplinks(random, data, lock):
    _fabric(data)["leaf"]["up"] = random.choice((2, 4, 8))


def _adapters(random, data, lock):
    swap = {"cx6-hdr": "cx6-hdr100", "cx6-hdr100": "cx6-hdr", "cx7-osfp": "cx7-ndr200"}
    if adapters := _group(data).get("adapters"):
        adapters["model"] = swap.get(adapters["model"], adapters["model"])


def _switch(random, lock):
    return random.choice(sorted(name for name, device in lock.devices.items() if device.airflow))


def _gateway(random, data, lock):
    _fabric(data)["management"]["gateway"] = f"10.0.0.{random.randint(200, 254)}"


def _pool(random, data, lock):
    _fabric(data)["management"]["pool"] = f"10.{random.randint(1, 9)}.0.10/24"


def _hca(random, data, lock):
    data["devices"][random.choice(_group(data)["names"])] = {"hcas": [f"mlx5_{random.randint(1, 9)}"]}


def _turn(random, data, lock):
    data["devices"].setdefault(_switch(random, lock), {})["face"] = "front"


def _reserve(random, data, lock):
    data["devices"][_switch(random, lock)] = {"reserved": [random.randint(8, 12)]}


def _airflow(random, data, lock):
    _fabric(data)["spine"]["airflow"] = "c2p"


def _rating(random, data, lock):
    _group(data)["power_w"] += random.randint(1, 99)


def _routing(random, data, lock):
    _fabric(data)["subnet_manager"] = {"routing": random.choice(("minhop", "updn"))}


def _partition(random, data, lock):
    _fabric(data)["partitions"] = {"red": {"pkey": "0x10", "nodes": random.choice(_group(data)["names"])}}


def _substitute(random, data, lock):
    part = random.choice(sorted(cable.part for cable in lock.cables.values()))
    data["order"] = {"parts": {part: {"substitute": "OTHER-MAKE"}}}


def _price(random, data, lock):
    data["order"] = {"spares_percent": 9, "parts": {lock.devices[_switch(random, lock)].part: {"price": 1}}}


def _printing(random, data, lock):
    data["labels"] = {"dpi": 300}
    data["site"]["bundles"] = {"max_cables": random.randint(30, 40)}


def _numbers(random, data, lock):
    data["labels"] = {"number": f"N{random.randint(1, 99)}-{{sequence:04}}"}


def _wording(random, data, lock):
    data["labels"] = {"extra_lines": [f"Job {random.randint(1, 99)}"]}


def _addresses(random, data, lock):
    _fabric(data)["addresses"] = {"pool": "10.200.0.0/16"}


_COMMON_EDITS = (_grow, _retire, _dead_port)
_EDITS = (
    *_COMMON_EDITS,
    *_COMMON_EDITS,
    _absent,
    _rename,
    _re_rack,
    _spines,
    _medium,
    _panels,
    _switch_model,
    _uplinks,
    _adapters,
    _switch_models,
    _turn,
)
#: Each with words that the review has to show if the edit changes anything. Empty where it must not.
SINGLE_EDITS = (
    (_grow, "added"),
    (_retire, "removed"),
    (_rename, "renamed"),
    (_re_rack, "re-racked"),
    (_dead_port, "is dead"),
    (_switch_model, "replaced"),
    (_medium, "reworked"),
    (_gateway, "gateway none to 10.0.0."),
    (_pool, "address 10.0.0."),
    (_hca, "NIC1 HCA mlx5_0 to"),
    (_turn, "turned from rear to front"),
    (_reserve, "reserved ports none to"),
    (_airflow, "airflow p2c to c2p"),
    (_rating, "power rating"),
    (_routing, "routing"),
    (_partition, "partitions.red"),
    (_substitute, "is ordered as OTHER-MAKE"),
    (_numbers, "cable number"),
    (_wording, "label pattern"),
    (_addresses, "IPoIB address"),
    (_price, ""),
    (_printing, ""),
)
