"""The label of a splitter's head, which has the most to say."""

from ibgen.outputs.labels.cables import cable_labels
from ibgen.outputs.labels.layout import set_labels
from tests.support import plan_of


def heads(folder, medium):
    hosts = {"names": "n[1-4]", "model": "server", "adapters": {"model": "cx7-ndr200"}}
    fabric = {"topology": "fat-tree", "leaf": {"model": "qm9700"}, "media": [medium]}
    plan = plan_of(folder, {"version": 1, "name": "x", "nodes": {"all": hosts}, "fabrics": {"ib": fabric}})
    return plan, [label for label in cable_labels(plan) if "head" in label.remark[0]]


def test_four_legs_are_listed_in_large_text(tmp_path):
    plan, labels = heads(tmp_path, "acc")
    ((_, setting, texts),) = set_labels(plan, labels, plan.labels.stock)
    lines = setting.placed(texts)
    assert min(size for _, size, _, _ in lines) >= 7
    text = " ".join(text for *_, text in lines)
    assert all(word in text for word in ("cage 1", "n1", "n2", "n3", "n4"))


def test_two_fiber_heads_in_one_cage_always_name_their_ports(tmp_path):
    _, labels = heads(tmp_path, "multimode")
    for label, ports in zip(labels, ("1/1/1+1/1/2", "1/2/1+1/2/2"), strict=True):
        for wording in (*label.wordings, label.last_resort):
            assert any(ports in text for text, _ in wording)
