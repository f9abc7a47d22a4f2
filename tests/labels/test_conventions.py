"""The customer's own lines and colors."""

import pypdfium2
import pytest

from ibgen.diagnostics import InputError
from ibgen.model.record import record
from ibgen.outputs.labels import all_labels, check_fit
from ibgen.outputs.labels.face import PT_PER_MM, color_bar
from tests.labels.test_print import picture, scanned, stray_ink
from tests.support import csv_rows, output, plan_of, refused, replanned, servers, small


def texts(label):
    return [label.title, *(text for text, _ in label.lines)]


def test_lines_take_the_place_of_the_usual_ones(tmp_path):
    labels = {
        "number": "K{sequence:03}",
        "title": "{number}",
        "lines": ["{near_rack}.{near_u:02}:{near_port}", "für {far_device} (100%) {{x}}", "{length}"],
        "extra_lines": ["{type} {in_bundle:02}/{bundle}"],
    }
    plan = plan_of(tmp_path, servers(1, labels=labels))
    (cable,) = plan.cables.values()
    near = cable.legs[0].a
    expected = [
        "K001",
        cable.id,
        f"{near.rack}.01:NIC1",
        "für compute-leaf-001 (100%) {x}",
        f"{cable.medium.upper()} 01/{cable.bundle}",
    ]
    assert csv_rows(output(plan, "labels/labels.csv"))[0]["text"] == " | ".join(expected)
    page = pypdfium2.PdfDocument(output(plan, "labels/labels.pdf"))[0].get_textpage().get_text_bounded()
    assert all(line in page for line in expected)
    assert r"^FH\^FDf\C3\BCr compute-leaf-001 (100%) {x}^FS" in output(plan, "labels/labels.zpl").decode()


def test_a_head_keeps_its_legs_and_its_number(tmp_path):
    labels = {"number": "K{sequence}", "lines": ["{number} {near_device}", "{type}"]}
    head, leg, _ = all_labels(plan_of(tmp_path, servers(2, "cx6-hdr100", labels=labels)), "cables")
    kind = texts(leg)[-1]
    assert kind.endswith(" splitter")
    assert texts(leg) == [f"{leg.code}/1", "K1 n001", kind]
    assert (texts(head)[1], texts(head)[-1]) == ("K1", kind)
    assert [text[:2] for text in texts(head)[-3:-1]] == ["/1", "/2"]


def test_growth_keeps_the_numbers_within_a_bundle(tmp_path):
    def hosts(absent):
        data = servers(4, labels={"extra_lines": ["no. {in_bundle}"]})
        next(iter(data["nodes"].values()))["absent"] = absent
        return data

    def shown(plan):
        rows = csv_rows(output(plan, "labels/labels.csv"))[::2]
        return {row["near_device"]: row["text"].rpartition(" ")[2] for row in rows}

    issued = plan_of(tmp_path, hosts("n001"))
    assert shown(issued) == {"n002": "1", "n003": "2", "n004": "3"}
    grown = replanned(tmp_path, hosts("n003"), issued)
    assert shown(grown) == {"n001": "4", "n002": "1", "n004": "3"}
    assert sorted(cable.in_bundle for cable in record(grown).cables.values()) == [1, 3, 4]


def test_a_rails_color_is_printed_and_named(tmp_path):
    colors = {str(rail): "teal #008080" for rail in range(8)} | {"0": "red"}
    plan = plan_of(tmp_path, small(labels={"rail_colors": colors}))
    rails = {link.cables[0]: link.rail for link in plan.links}
    rows, stock = csv_rows(output(plan, "labels/labels.csv")), plan.labels.stock
    assert {(rails[row["cable"]], row["color"]) for row in rows} == {
        (rail, f"rail {rail} {'teal' if rail else 'red'}") for rail in range(8)
    }
    assert b"^FDrail 0 red^FS" in output(plan, "labels/labels.zpl")
    pdf = output(plan, "labels/labels.pdf")
    page = pypdfium2.PdfDocument(pdf)[0].render().to_pil().convert("RGB")
    left, top, width, height = color_bar(stock)
    for index, row in enumerate(rows[:20]):
        x, y = (mm * PT_PER_MM for mm in stock.sheet.corner_mm(index))
        seen = page.getpixel((int(x + left + width / 2), int(y + top + height / 2)))
        assert seen == ((0, 128, 128) if rails[row["cable"]] else (0xD6, 0x20, 0x20))
    assert scanned(picture(pdf), stock, 0) == [rows[0]["cable"]] * 2
    assert not stray_ink(picture(pdf), stock)


def test_a_color_for_no_rail_is_a_warning(tmp_path):
    plan = plan_of(tmp_path, small(labels={"rail_colors": {"7": "red", "8": "blue"}}))
    assert [n.message for n in plan.warnings if n.code == "unused-key"] == [
        "`labels.rail_colors` has a color for rail 8, which no link is on"
    ]


@pytest.mark.parametrize(
    ("lines", "message"),
    [(["{near} {far} {near} {far}"], "Shorten the pattern"), (["{far_rack}"] * 8, "Use fewer lines")],
)
def test_lines_that_do_not_fit_are_refused(tmp_path, lines, message):
    with pytest.raises(InputError, match=message):
        check_fit(plan_of(tmp_path, servers(1, labels={"lines": lines})))


@pytest.mark.parametrize(
    ("labels", "message"),
    [
        ({"lines": ["{nera_rack}"]}, "Did you mean `near_rack`?"),
        ({"lines": ["{number}"]}, "would be empty on every label"),
        ({"extra_lines": ["机柜 {near_rack}"]}, "a label cannot show `机`"),
        ({"title": "{type}"}, "does not name its cable"),
        ({"title": "{id} {near}"}, "has no field `near`"),
        ({"rail_colors": {"0": "teal"}}, '"teal #008080"'),
        ({"rail_colors": {"first": "red"}}, "a rail's number"),
    ],
)
def test_bad_conventions(tmp_path, labels, message):
    assert message in refused(tmp_path, servers(1, labels=labels))


def test_a_roll_template_of_ones_own_is_given_each_labels_pieces(tmp_path):
    (tmp_path / "own/labels").mkdir(parents=True)
    (tmp_path / "own/labels/labels.zpl.j2").write_text(
        "{% for symbols, code, texts in labels %}\n^XA^CI28^PW{{ width }}^LL{{ length }}^LH0,0\n"
        "{% for symbol in symbols %}{{ symbol }}{{ code }}^FS{% endfor %}\n\n"
        "{% for fields, text in texts %}\n{% for field in fields %}{{ field }}{{ text }}^FS{% endfor %}\n\n"
        "{% endfor %}\n^XZ\n{% endfor %}\n"
    )
    own, usual = (plan_of(tmp_path, servers(2, **keys)) for keys in ({"templates": "own"}, {}))
    assert output(own, "labels/labels.zpl") == output(usual, "labels/labels.zpl")
