"""Seeded fuzzing of host ranges, ports and sheets."""

import io
from contextlib import suppress

import openpyxl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ibgen import InputError
from ibgen.catalog.loader import load_catalog
from ibgen.diagnostics import Problems, nearest, suggest_later
from ibgen.inventory.ports import socket_list, switch_socket
from ibgen.model.notices import Where
from ibgen.reading.document import parse_document
from ibgen.reading.hostrange import RangeError, expand, fold
from ibgen.reading.netbox import name_and_detail, with_detail
from ibgen.reading.tables import Row, parse_rows, records
from ibgen.reading.text import decode
from tests.support import plan_of, refused, servers, small

SWITCHES = list(load_catalog().switches.values())


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("dgx[08-10,40]", ["dgx08", "dgx09", "dgx10", "dgx40"]),
        ("r[1-2]c[9-10]", ["r1c9", "r1c10", "r2c9", "r2c10"]),
        ("b, a[2,1]", ["b", "a2", "a1"]),
    ],
)
def test_a_range_keeps_its_order_and_padding(text, names):
    assert expand(text) == names


@settings(max_examples=300)
@given(st.text("ab019[]-, ٣", max_size=16))
def test_any_text_is_a_range_that_folds_back_or_is_refused(text):
    with suppress(RangeError):
        names = expand(text)
        assert expand(fold(names)) == names


@pytest.mark.parametrize("model", SWITCHES, ids=lambda model: model.name)
def test_every_port_is_found_by_its_label_and_its_number(model):
    letter = model.letters[-1]
    modes = (False, True) if model.split_speeds else (False,)
    for split in modes:
        sockets = [socket for cage in range(1, model.cages + 1) for socket in model.sockets(cage, split)]
        assert [model.ib_port(socket, split) for socket in sockets] == list(range(1, len(sockets) + 1))
        for number, socket in enumerate(sockets, 1):
            for text in (model.port_label(socket, letter).upper(), str(number)):
                assert switch_socket(model, letter, text, Where("f"), split, split) == socket


@settings(max_examples=300)
@given(st.sampled_from(SWITCHES), st.text("0123/-, swpA²", min_size=1, max_size=12), st.booleans())
def test_any_text_is_ports_of_the_switch_or_is_refused(model, text, split_mode):
    value = parse_document(f'ports: "{text}"', "f", "inventory", Problems(), check=False)["ports"]
    value = type(value)(text, value.path, value.source)
    with suppress(InputError):
        for socket in socket_list(model, model.letters[0], value, split_mode):
            assert socket in model.sockets(socket.cage, bool(socket.half))
            assert 1 <= socket.cage <= model.cages


@settings(max_examples=300)
@given(st.sampled_from([b"", b"PK\x03\x04", b"\xff\xfe", b"sep=;\n"]), st.text('a,;\t"\r\n\0é', max_size=30))
def test_any_bytes_are_rows_or_are_refused(start, text):
    with suppress(InputError):
        assert all(any(row.cells) and row.where.line > 0 for row in parse_rows(start + text.encode(), "f"))


@pytest.mark.parametrize(
    "text", ['a,b,note\n1,2,"top of rack\n3,4,\n', 'a,b,note\n1,2,"\n3,4,"\n5,6,\n', 'a,b,note\n1,2,"open']
)
def test_a_stray_quote_is_refused_rather_than_lose_rows(text):
    with pytest.raises(InputError, match=r"f:2: .* swallows the rows"):
        parse_rows(text.encode(), "f")


def test_a_note_of_several_lines_is_one_cell():
    rows = parse_rows(b'a,b,note\n1,2,"one\ntwo, three"\n3,4,5" rack', "f")
    assert [(row.where.line, row.cell(2)) for row in rows[1:]] == [(2, "one\ntwo, three"), (4, '5" rack')]


def test_a_tab_with_a_mistyped_title_is_refused_and_one_of_notes_is_not():
    titles = ("device", "port", "guid")
    rows = [Row(Where("f", 1), "One", titles), Row(Where("f", 1), "Notes", ("guid", "means an address"))]
    assert list(records(rows, "f", titles)) == []
    with pytest.raises(InputError, match="the tab `Two` lacks the column `device`"):
        list(records([*rows, Row(Where("f", 1), "Two", ("host", "port", "guid"))], "f", titles))


def test_a_workbook_that_spans_too_many_cells_is_refused_although_they_are_empty():
    book = openpyxl.Workbook()
    for row in range(1, 1300):
        book.active.cell(row, 16_384).number_format = "@"
    book.save(saved := io.BytesIO())
    with pytest.raises(InputError, match="limit of 20,000,000 cells"):
        parse_rows(saved.getvalue(), "f")


def book(path, **tabs):
    workbook = openpyxl.Workbook()
    for title, rows in tabs.items():
        sheet = workbook.create_sheet(title)
        for row in rows:
            sheet.append(row)
    workbook.save(path)


@pytest.mark.parametrize("titles", [("a", "b end"), ("from", "to"), ()])
def test_a_tab_of_pins_with_other_titles_is_refused_unless_it_repeats_the_first(tmp_path, titles):
    first, second = ("n001:NIC1", "compute-leaf-001:9"), ("n002:NIC1", "compute-leaf-001:12")
    inventory = servers(2, fabric={"links": "pins.xlsx"})
    book(tmp_path / "pins.xlsx", One=[("a", "b"), first], Two=[titles, second])
    assert "pins.xlsx:Two:2: this row of the tab `Two` would be left out" in refused(tmp_path, inventory)
    book(tmp_path / "pins.xlsx", One=[("a", "b"), first], Two=[titles, first], Notes=[("a", "is the host")])
    assert plan_of(tmp_path, inventory).links_at["n001"][0].b.label == "9"


def test_a_tab_of_guids_with_other_titles_is_refused_and_one_of_spares_is_not(tmp_path):
    guids = [("device", "port", "guid"), ("n001", "mlx5_0", "0x0002c90300000011")]
    inventory = servers(2, guids="g.xlsx")
    book(
        tmp_path / "g.xlsx", One=guids, Two=[("host", "hca", "id"), ("n002", "mlx5_0", "0x0002c90300000021")]
    )
    assert "the tab `Two` would be left out" in refused(tmp_path, inventory)
    book(tmp_path / "g.xlsx", One=guids, Spares=[("serial", "id"), ("MT1", "0x0002c90300000021")])
    assert len(plan_of(tmp_path, inventory).guids.rows) == 1


@pytest.mark.parametrize("rows", [1, 3, 5000])
@pytest.mark.parametrize("note", ["", "café", "Größe 5 °C, € 12", "São João, Tromsø"])
@pytest.mark.parametrize(
    "encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252"]
)
def test_short_and_long_text_is_read_in_each_encoding(encoding, note, rows):
    text = "device,port,guid,note\n" + "n1,mlx5_0,0x0002c90300000011,\n" * rows + f"n2,mlx5_0,,{note}\n"
    assert decode(text.encode(encoding), "f") == decode(f"{text}\n".encode(encoding), "f")[:-1] == text


def test_text_of_another_code_page_is_refused_with_advice():
    with pytest.raises(InputError, match="Save the file as UTF-8"):
        decode("device,port,guid,note\nn1,mlx5_0,0x0002c90300000011,建子床孔ア\n".encode("shift_jis"), "f")


@pytest.mark.parametrize("detail", ["", "F-12", "cage 2 (old)"])
def test_a_name_that_netbox_shows_is_parted_from_its_detail(detail):
    assert name_and_detail(with_detail("Rack 1", detail)) == ("Rack 1", detail)


def test_equally_near_names_are_all_offered_and_the_one_that_begins_with_the_typed_text_first(tmp_path):
    assert nearest("qm970", ["qm9790", "qm8700", "QM9700"]) == ["QM9700", "qm9790"]
    assert "Did you mean `qm9700` or `qm9790`?" in refused(
        tmp_path, small(fabric={"leaf": {"model": "qm970"}})
    )


def test_only_the_errors_that_are_shown_search_for_a_typo():
    searches = []

    class Names(list):
        def __iter__(self):
            searches.append(1)
            return super().__iter__()

    problems = Problems()
    for line in range(1000):
        problems.add(Where("f", line), "no such host", suggest_later("x001", Names(["n001"])))
    with pytest.raises(InputError) as caught:
        problems.raise_any()
    assert str(caught.value).endswith("Did you mean `n001`?\n... and 950 more")
    assert (len(searches), caught.value.problems[-1].hint) == (50, "Did you mean `n001`?")
