"""What a work order promises. The figures here are those of real OpenSM, from `bench/change.py`."""

from ibgen.change.work_order import work_order_markdown
from tests.change.support import edited, issue, pod, review_of, servers

TREE = servers(8, leaf={"model": "qm8700", "down": 4, "up": 4}, spine={"count": 2})


def review_between(before, after):
    return review_of(after, issue(review_of(before)))


def test_a_full_leaf_that_loses_any_uplink_is_promised_half():
    review = review_between(pod(64), pod(96))
    figures = [(review.promises.percents[step.number], step.bandwidth.percent) for step in review.work.steps]
    assert figures == [(100, 100), *[(50, 93)] * 8, (100, 100), (100, 100)]
    assert "Bandwidth left: 50% on fixed routes. 93% is cabled." in work_order_markdown(review)


def test_nothing_is_promised_for_an_engine_whose_routes_are_not_worked_out():
    before = edited(TREE, fabrics__compute__subnet_manager={"routing": "nue"})
    review = review_between(before, edited(before, fabrics__compute__spine__count=4))
    assert not review.promises.percents
    assert "not known, as the routes of `nue`" in work_order_markdown(review).replace("\\", "")
