"""The compute fabric as Slurm should see it: a tree of logical switches, or blocks."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache, partial
from itertools import groupby
from math import ceil
from typing import NamedTuple

from ibgen.model.graph import plan_graphs
from ibgen.model.grouping import components, grouped
from ibgen.model.plan import Plan
from ibgen.model.words import natural
from ibgen.outputs.rails import compute_ports
from ibgen.reading.hostrange import fold
from ibgen.rendering.files import File
from ibgen.rendering.templates import render_template

_LEVELS = ("leaves", "spines", "cores")
# Slurm's names hold 64 characters, and the level and number follow the fabric's name.
_PREFIX_LENGTH = 48


@dataclass(frozen=True, slots=True)
class _Logical:
    """Real switches that serve the same nodes, as one switch of Slurm's tree."""

    name: str
    real: frozenset[str]
    nodes: tuple[str, ...] = ()
    children: tuple[str, ...] = ()


class _Block(NamedTuple):
    #: The logical switches over it.
    above: tuple[str, ...]
    nodes: list[str]


def files(plan: Plan) -> Iterator[File]:
    values = cache(partial(_values, plan))

    def render(name: str) -> str:
        return render_template(f"slurm/{name}.j2", plan.templates, **values())

    if any(compute_ports(plan, host) for host in plan.hosts.values()):
        for name in ("topology.conf", "topology-block.conf", "topology.yaml"):
            yield File(f"slurm/{name}", partial(render, name))


def switches_above(plan: Plan) -> dict[str, tuple[str, ...]]:
    """For each node of the tree, its logical switches from its leaf up to the root."""
    tree = _Tree(plan)
    paths = tree.paths()
    return {node: paths[leaf.name] for leaf in tree.leaves for node in leaf.nodes}


def _values(plan: Plan) -> dict[str, object]:
    tree = _Tree(plan)
    blocks = _blocks(plan, tree)
    sizes = _block_sizes(blocks)
    return {
        "name": plan.name,
        "switches": [
            (each.name, _hostlist(each.nodes), _hostlist(each.children), fold(sorted(each.real, key=natural)))
            for each in tree.switches
        ],
        "separate": [root.name for root in tree.roots] if len(tree.roots) > 1 else [],
        "unswitched": fold(tree.unswitched),
        "blocks": [(f"block{number:03}", _hostlist(each.nodes)) for number, each in enumerate(blocks, 1)],
        "block_sizes": sizes,
        "small_blocks": any(len(block.nodes) < sizes[0] for block in blocks),
    }


class _Tree:
    """`switches` has each logical switch after its children. Each connected fabric has one of `roots`."""

    def __init__(self, plan: Plan) -> None:
        cabled = {
            host.name: frozenset(far.device for _, _, far in ports if far.device in plan.switches)
            for host in plan.hosts.values()
            if (ports := compute_ports(plan, host))
        }
        switches_of = {node: real for node, real in cabled.items() if real}
        self.unswitched = [node for node in cabled if node not in switches_of]
        self._plan = plan
        self._counts: Counter[str] = Counter()
        self.switches: list[_Logical] = []
        self.leaves = [self._add("leaves", real, nodes=nodes) for real, nodes in _by_leaves(switches_of)]
        graphs = plan_graphs(plan).values()
        above = {
            switch: {other for other in graph.gbps[switch] if graph.levels[other] > level}
            for graph in graphs
            for switch, level in graph.levels.items()
        }
        islands = [frozenset(island) for graph in graphs for island in graph.islands]
        tops = self.leaves
        for level in _LEVELS[1:]:
            parents = [frozenset().union(*(above[switch] for switch in top.real)) for top in tops]
            raised = []
            for members in _overlapping(parents):
                real = frozenset().union(*(parents[index] for index in members))
                children = [tops[index] for index in members]
                raised.append(self._add(level, real, children=children) if real else children[0])
            tops = raised
        # Links within a tier, and nodes on several planes, join what has no common switch above it.
        links = [*(top.real for top in tops), *islands, *switches_of.values()]
        self.roots = []
        for members in _overlapping(links):
            if joined := [tops[index] for index in members if index < len(tops)]:
                self.roots.append(
                    joined[0] if len(joined) == 1 else self._add("root", frozenset(), (), joined)
                )

    def paths(self) -> dict[str, tuple[str, ...]]:
        """From each switch up to its root."""
        paths: dict[str, tuple[str, ...]] = {}
        for switch in reversed(self.switches):
            path = paths.setdefault(switch.name, (switch.name,))
            paths.update({child: (child, *path) for child in switch.children})
        return paths

    def _add(
        self, level: str, real: frozenset[str], nodes: Sequence[str] = (), children: Sequence[_Logical] = ()
    ) -> _Logical:
        fabric = self._plan.switches[min(real or children[0].real)].fabric
        stem = f"{fabric[:_PREFIX_LENGTH]}-{level}"
        self._counts[stem] += 1
        name = f"{stem}{self._counts[stem]:03}"
        self.switches.append(_Logical(name, real, tuple(nodes), tuple(child.name for child in children)))
        return self.switches[-1]


def _by_leaves(switches_of: Mapping[str, frozenset[str]]) -> Iterable[tuple[frozenset[str], list[str]]]:
    """Nodes by their set of leaves. A node that lacks a rail stays with the one set that holds its others."""
    sets = dict.fromkeys(switches_of.values())
    holding = grouped((switch, real) for real in sets for switch in real)
    home = {}
    for real in sets:
        larger = [other for other in holding[min(real)] if real < other]
        widest = max(larger, key=len, default=real)
        home[real] = widest if all(other <= widest for other in larger) else real
    return grouped((home[real], node) for node, real in switches_of.items()).items()


def _overlapping(sets: Sequence[frozenset[str]]) -> list[list[int]]:
    """The indexes of the sets, grouped where a chain of common members joins them, in order."""
    holders = grouped((member, index) for index, members in enumerate(sets) for member in members)

    def neighbors(index: int) -> list[int]:
        return [other for member in sets[index] for other in holders.pop(member, ())]

    return [sorted(group) for group in components(range(len(sets)), neighbors)]


def _blocks(plan: Plan, tree: _Tree) -> list[_Block]:
    """A block is a logical leaf, or a rack for nodes that come in their own, which is one NVLink domain.

    Slurm pairs blocks in their order, so those under one switch come together.
    """
    paths = tree.paths()
    numbers = {switch.name: number for number, switch in enumerate(tree.switches)}
    blocks: dict[tuple[str, str], _Block] = {}
    for leaf in sorted(tree.leaves, key=lambda leaf: [numbers[name] for name in reversed(paths[leaf.name])]):
        for node in leaf.nodes:
            host = plan.hosts[node]
            key = ("rack", host.rack) if host.model.own_rack else ("leaf", leaf.name)
            blocks.setdefault(key, _Block(paths[leaf.name][1:] or (leaf.name,), [])).nodes.append(node)
    return list(blocks.values())


def _block_sizes(blocks: Sequence[_Block]) -> list[int]:
    """The commonest size, doubled until it covers every node: Slurm rejects a job above the last size."""
    counts = Counter(len(block.nodes) for block in blocks)
    base = max(counts, key=lambda size: (counts[size], size), default=1)
    needed = max(len(blocks), ceil(sum(len(block.nodes) for block in blocks) / base), 1)
    runs = [1 << power for power in range((needed - 1).bit_length() + 1)]
    return [base * run for run in runs if run == 1 or run >= len(blocks) or not _straddles(blocks, run)]


def _straddles(blocks: Sequence[_Block], run: int) -> bool:
    """Whether some run of this many blocks takes a part of one pod or group along with another."""
    spans: dict[str, tuple[int, int]] = {}
    for index, block in enumerate(blocks):
        for switch in block.above:
            spans[switch] = spans.get(switch, (index, 0))[0], index + 1
    return any(
        first // run != (end - 1) // run and (first % run or (end % run and end < len(blocks)))
        for first, end in spans.values()
    )


def _hostlist(names: Sequence[str]) -> str:
    """Slurm 22.05 reads no text after a bracket, so only names that end in a number are folded."""
    runs = groupby(names, lambda name: name[-1].isdigit())
    return ",".join(fold(run) if numbered else ",".join(run) for numbered, run in runs)
