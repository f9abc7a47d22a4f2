from collections import Counter
from dataclasses import replace

import pytest

from ibgen.model.order import PartTerms
from ibgen.outputs.order import order_csv, order_lines, order_workbook
from ibgen.outputs.order.lines import spare_count
from tests import support
from tests.sheets.reading import book, dump, lines, table
from tests.support import case_plan, csv_rows, output, plan_of


def test_snapshot(small, snapshot):
    assert output(small, "order/order.csv").decode() == snapshot
    assert dump(output(small, "order/order.xlsx")) == snapshot


@pytest.mark.parametrize(
    ("required", "percent", "spares"), [(100, 7, 7), (101, 7, 8), (1, 0.1, 1), (1000, 1.1, 11), (9, 0, 0)]
)
def test_spares_round_up_exactly(required, percent, spares):
    assert spare_count(required, percent) == spares


@pytest.mark.parametrize("case", ["site", "xdr-128", "hdr100-split", "ndr-copper", "phases"])
def test_the_order_equals_the_schedule(case):
    plan = case_plan(case)
    cables = {row["cable"]: row["part"] for row in csv_rows(output(plan, "cabling/cables.csv"))}
    links = csv_rows(output(plan, "cabling/links.csv"))
    cages = {(row[f"{e}_device"], row[f"{e}_cage"]): row[f"{e}_module"] for row in links for e in "ab"}
    order = csv_rows(output(plan, "order/order.csv"))

    def ordered(kind):
        return {row["part"]: int(row["required"]) for row in order if row["kind"] == kind}

    assert ordered("cable") == Counter(cables.values())
    assert ordered("module") == Counter(filter(None, cages.values()))
    assert sum(ordered("switch").values()) == len({switch.chassis for switch in plan.switches.values()})
    assert sum(ordered("panel").values()) == len(plan.panels)
    sheet = table(book(output(plan, "order/order.xlsx"))["Order"])[:-1]
    assert [(row["Part"], row["Total"]) for row in sheet] == [(r["part"], int(r["total"])) for r in order]


def test_a_family_of_cables_is_listed_by_length():
    rows = [row for row in csv_rows(output(case_plan("ndr-copper"), "order/order.csv")) if row["length_m"]]
    family = [float(row["length_m"]) for row in rows if row["part"][:7] == rows[0]["part"][:7]]
    assert len(family) > 1
    assert family == sorted(family)


def test_every_fiber_line_says_grade_polarity_polish_and_gender():
    rows = csv_rows(output(case_plan("site"), "order/order.csv"))
    fibers = [row for row in rows if row["kind"] == "cable" and row["medium"] == "multimode"]
    assert {(row["grade"], row["polarity"], row["polish"], row["gender"]) for row in fibers} == {
        ("OM3", "B", "APC", "female"),
        ("OM4", "B", "APC", "male"),
    }


def test_a_subset_has_its_own_spares(small):
    required = {"MFP7E10-N003": 11, "MMA4Z00-NS": 0}
    (row,) = csv_rows(order_csv(small, required).encode())
    assert (row["part"], row["required"], row["spares"], row["total"]) == ("MFP7E10-N003", "11", "2", "13")
    assert table(book(order_workbook(small, required, "More"))["Order"])[0]["Total"] == 13


def test_an_empty_order_says_so(small):
    assert lines(book(order_workbook(small, {}))["Order"])[-1].endswith("Nothing to order.")


def with_terms(plan, terms):
    return replace(plan, order=replace(plan.order, parts=terms))


@pytest.mark.parametrize(
    ("beside", "own", "price"),
    [({}, {}, None), ({}, {"ACME": {"price": 7}}, 7), ({"price": 900}, {"ACME": {"price": 7}}, 900)],
)
def test_a_substitute_has_its_own_price_and_never_the_catalogs_for_the_part_it_replaces(
    tmp_path, beside, own, price
):
    (tmp_path / "prices.yaml").write_text("version: 1\nprices: {MMA4Z00-NS: 900}\n")
    parts = {"MMA4Z00-NS": {"substitute": "ACME", **beside}, **own}
    plan = plan_of(tmp_path, support.small(catalog=["prices.yaml"], order={"parts": parts}))
    (line,) = order_lines(plan, {"MMA4Z00-NS": 2})
    assert (line.number, line.replaces, line.price) == ("ACME", "MMA4Z00-NS", price)


def test_terms_for_a_part_that_is_not_used_are_pointed_out(small):
    plan = with_terms(small, {"mma4z0-ns": PartTerms(price=1)})
    assert "terms for MMA4Z0-NS, which this plan does not use" in dump(output(plan, "order/order.xlsx"))


def test_the_ordering_number_is_that_of_the_part_to_order(small):
    small = with_terms(small, {})
    required = {"MMA4Z00-NS": 1, "MFP7E10-N003": 1}
    rows = csv_rows(order_csv(small, required).encode())
    assert [row["ordering_number"] for row in rows] == ["980-9I510-00NS00", ""]
    assert table(book(order_workbook(small, required))["Order"])[0]["Ordering number"] == "980-9I510-00NS00"
    other = with_terms(small, {"mma4z00-ns": PartTerms(substitute="ACME")})
    assert order_lines(other, required)[0].ordering_number == ""
