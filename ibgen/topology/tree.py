"""Trees of one to three tiers."""

from collections.abc import Sequence

from ibgen.inventory.limits import check_size
from ibgen.inventory.spec import FabricSpec
from ibgen.model.notices import Notice
from ibgen.model.words import counted
from ibgen.topology.design import link_speed
from ibgen.topology.fat_tree import fat_tree_layout, one_switch_holds
from ibgen.topology.layout import Layout, Request
from ibgen.topology.pods import in_pods
from ibgen.topology.rail import rail_layout
from ibgen.topology.ratio import seat_at_ratio
from ibgen.topology.seated import Leaves, leaf_switches, seat, seat_in_turn, uplinks_of
from ibgen.topology.shape import LeafShape, lone_leaf
from ibgen.topology.spines import Upper, outnumber_a_spine, two_tiers

_LAYOUTS = {"fat-tree": fat_tree_layout, "rail-optimized": rail_layout}


def tree_layout(request: Request, shape: LeafShape) -> Layout:
    return _LAYOUTS[request.own.topology](request, shape)


def tree(spec: FabricSpec, requests: Sequence[Request]) -> tuple[Sequence[Leaves], Upper]:
    spine, core = spec.tiers["spine"], spec.tiers["core"]
    pods_given = any(request.own.pods.source.given for request in requests)
    may_stand_alone = len(requests) == 1 and not (spine.count or core.count or pods_given)

    def seated(request: Request) -> Leaves:
        if may_stand_alone and request.own.topology == "fat-tree" and one_switch_holds(request):
            return seat(request, lone_leaf(request.own, request.used_speeds), tree_layout)
        return seat_at_ratio(request, tree_layout, link_speed(request.own.tier, spine).gbps, may_stand_alone)

    sets = seat_in_turn(requests, seated)
    leaves = sum(own.count for own in sets)
    check_size(uplinks_of(sets), "links", spec.source["leaf"].where)
    if may_stand_alone and leaves == 1:
        upper = Upper(list(leaf_switches(sets, one_pod=True)), [], [])
    elif core.count or pods_given or outnumber_a_spine(spine, sets):
        upper = in_pods(spec, sets)
    else:
        upper = two_tiers(spec, sets, seated)
    if upper.groups[-1].role != "core":
        until = "there is a second pod" if pods_given else "the leaves outnumber a spine's ports"
        hint = f"None are built until {until}. Give `core.count` to build them now."
        if core.source.given:
            message = f"`core` is given, but {counted(leaves, 'leaf')} can do without cores"
            upper.notices.append(Notice("unneeded-core", message, hint, spec.name, core.source.where))
        elif spec.spine_up:
            message = "`spine.up` has no effect, since there are no cores"
            upper.notices.append(Notice("unused-key", message, hint, spec.name, spine.source["up"].where))
    return sets, upper
