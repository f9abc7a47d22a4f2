"""Choose the routing engines, and the GUID lists that steer them."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain

from ibgen.model.devices import Switch
from ibgen.model.plan import Fabric, Plan
from ibgen.model.subnet import ROOTED_ENGINES
from ibgen.model.wiring import Port
from ibgen.outputs.opensm.shape import Island

#: Empty where stock OpenSM has nothing like it.
_STAND_INS = {"ar_updn": "updn", "ar_ftree": "ftree", "ar_minhop": "minhop", "dfp": "", "dfp2": ""}


@dataclass(frozen=True, kw_only=True)
class Routing:
    #: In the order that OpenSM tries them.
    engines: tuple[str, ...]
    #: What they become once the roots are known.
    final_engines: tuple[str, ...]
    reason: str
    roots: tuple[Switch, ...]
    #: The nodes' ports, leaf by leaf. Empty for an embedded subnet manager, which is given no such list.
    ports: tuple[Port, ...]
    #: While any is missing, no list of its kind is written: a partial one skews the load in silence.
    missing_roots: tuple[Switch, ...]
    missing_ports: tuple[Port, ...]

    @property
    def has_roots(self) -> bool:
        return bool(self.roots) and not self.missing_roots

    @property
    def has_order(self) -> bool:
        return bool(self.ports) and not self.missing_ports

    @property
    def has_compute_nodes(self) -> bool:
        return self.has_order and self.has_roots and any(e.endswith("ftree") for e in self.engines)


def stock_engines(engines: Sequence[str]) -> tuple[str, ...]:
    """The engines of stock OpenSM that stand in for NVIDIA's."""
    found = [stock for engine in engines if (stock := _STAND_INS.get(engine, engine))]
    if set(found) <= {"no_fallback"}:
        found.insert(0, "updn")
    return tuple(dict.fromkeys(found))


def plane_numbers(planes: int) -> range:
    """As the GUID sheet counts them: from 1, or just 0 where there is one."""
    return range(1, planes + 1) if planes > 1 else range(1)


def has_guids(plan: Plan, switch: Switch) -> bool:
    return len(plan.guids.planes(switch.name)) >= switch.model.planes


def choose_routing(plan: Plan, fabric: Fabric, island: Island) -> Routing:
    final, without_roots, reason = _by_shape(fabric, island)
    if fabric.subnet.routing:
        final = without_roots = list(fabric.subnet.routing)
        reason = "The inventory chooses the engines."
    if fabric.subnet.embedded:
        # A switch is given one engine and its roots. Without them, or if it fails, it takes minhop.
        final, without_roots = list(dict.fromkeys((final[0], "minhop"))), ["minhop"]
        reason = "These are the engines of the switches' own subnet manager."
    roots = []
    if ROOTED_ENGINES.intersection(final):
        roots = [plan.switches[name] for name in island.ranking.roots]
    missing = tuple(switch for switch in roots if not has_guids(plan, switch))
    ports = []
    if not fabric.subnet.embedded:
        cabled = chain.from_iterable(island.ports.values())
        ports = [port for port in cabled if plan.hosts[port.device].role == "node"]
    return Routing(
        engines=tuple(without_roots if missing else final),
        final_engines=tuple(final),
        reason=reason,
        roots=tuple(roots),
        ports=tuple(ports),
        missing_roots=missing,
        missing_ports=tuple(port for port in ports if not plan.guids.planes(port.device, port.label)),
    )


def _by_shape(fabric: Fabric, island: Island) -> tuple[list[str], list[str], str]:
    """The engines with and without a root list, and the reason."""
    subnet, ranking = fabric.subnet, island.ranking
    adaptive = ["ar_updn"] if subnet.adaptive_routing else []
    rooted = ["updn", ranking.fallback] if ranking.fallback else ["updn"]
    if ranking.shape == "switch":
        return ["minhop"], ["minhop"], "With one switch there is one path, and it cannot deadlock."
    if ranking.shape == "tree":
        ftree = ["ftree"] if len(ranking.graph.nodes_at) > 1 and not subnet.lmc else []
        # On an irregular tree the other engines guess wrong roots, and updn then leaves hosts without a
        # route in silence. dnup ranks switches from the hosts up, so it needs no roots.
        guessing = [*adaptive, "updn"] if adaptive else ftree
        without_roots = [*guessing, "dnup"] if island.is_regular else ["dnup"]
        # dnup also keeps the subnet up when a change loads the GUIDs of a new top tier before it is cabled.
        final = dict.fromkeys((*(adaptive or ftree), *rooted, "dnup"))
        return list(final), without_roots, "The fabric is a tree."
    if ranking.shape == "dragonfly":
        own = ["dfp2"] if adaptive else []
        return [*own, *rooted], [*own, "dnup"], "The fabric is a Dragonfly+."
    if subnet.flavor == "upstream":
        without_roots = ["nue"]
    else:
        without_roots = ["dnup" if ranking.model.dnup_routes(ranking.model.sets.everything) else "dfsssp"]
    if ranking.shape == "flat":
        reason = "The fabric has no spines, so it is ranked from two linked switches."
    else:
        reason = "The fabric is not a full tree, so it is ranked from one switch."
    return [*adaptive, *rooted], without_roots, reason
