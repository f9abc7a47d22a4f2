"""A script that labels Kubernetes nodes with the switches above them, and Kueue's list of those labels."""

import re
import zlib
from collections.abc import Iterator, Mapping
from functools import cache, partial

from ibgen.model.grouping import grouped
from ibgen.model.names import rack_word
from ibgen.model.plan import Plan
from ibgen.outputs.rails import compute_ports
from ibgen.outputs.slurm import switches_above
from ibgen.rendering.files import File
from ibgen.rendering.templates import render_template

#: The keys that NVIDIA's Topograph set before its version 1.0, nearest the node first.
_OLD_KEYS = tuple(f"network.topology.nvidia.com/{level}" for level in ("leaf", "spine", "core"))
#: Its keys since. Tier 0 is the leaf.
_TIER_KEY = "fabric.topograph.run/tier-{}"
_DOMAIN_KEY = "accelerator.topograph.run/domain"
_HOST_KEY = "kubernetes.io/hostname"
_LABEL_LENGTH = 63

#: Each node's labels, by key.
_Labels = Mapping[str, Mapping[str, str]]


def files(plan: Plan) -> Iterator[File]:
    labels = cache(partial(_labels, plan))
    yield File("exports/kubernetes/label-nodes.sh", lambda: _label_script(plan, labels()))
    if any(compute_ports(plan, host) for host in plan.hosts.values()):
        yield File("exports/kubernetes/kueue-topology.yaml", lambda: _topologies(plan, labels()))


def _labels(plan: Plan) -> _Labels:
    above = switches_above(plan)
    depth = max(map(len, above.values()), default=0)
    labels = {}
    for node, switches in above.items():
        own = dict(zip(_OLD_KEYS, switches, strict=False))
        # Kueue ignores a node that lacks a level, so the root of a lower tree stands for the tiers above it.
        own |= {_TIER_KEY.format(tier): switches[min(tier, len(switches) - 1)] for tier in range(depth)}
        if plan.hosts[node].model.own_rack:
            own[_DOMAIN_KEY] = rack_word(plan.hosts[node].rack)
        labels[node] = {key: _label(name) for key, name in own.items()}
    return labels


def _label_script(plan: Plan, labels: _Labels) -> str:
    suffix = plan.exports.kubernetes_suffix
    alike = grouped(
        (tuple(own.items()), node.lower().removesuffix(suffix) + suffix) for node, own in labels.items()
    )
    groups = [(nodes, [f"{key}={value}" for key, value in own]) for own, nodes in alike.items()]
    return render_template("exports/label-nodes.sh.j2", plan.templates, name=plan.name, groups=groups)


def _topologies(plan: Plan, labels: _Labels) -> str:
    """Nodes in an NVLink domain have one more level, and so a Topology of their own."""
    keys = dict.fromkeys(key for own in labels.values() for key in own)
    tiers = [key for key in reversed(keys) if key.startswith(_TIER_KEY.format(""))]
    name = re.sub(r"[^a-z0-9]+", "-", plan.name.lower()).strip("-")
    topologies = [(name, [*tiers, _HOST_KEY])]
    if _DOMAIN_KEY in keys:
        topologies.append((f"{name}-nvlink", [*tiers, _DOMAIN_KEY, _HOST_KEY]))
    return render_template(
        "exports/kueue-topology.yaml.j2", plan.templates, name=plan.name, topologies=topologies
    )


def _label(name: str) -> str:
    """A label's value is short, and ends in a letter or digit."""
    if len(name) <= _LABEL_LENGTH and name[-1].isalnum():
        return name
    return f"{name[: _LABEL_LENGTH - 9]}-{zlib.crc32(name.encode()):08x}"
