import gzip
import random

import pytest

from ibgen.asbuilt import sources
from ibgen.asbuilt.audit import audit
from ibgen.asbuilt.hostfiles import read_host_file
from ibgen.asbuilt.names import adapter_naming, switch_naming
from ibgen.asbuilt.punchlist import audit_text
from ibgen.asbuilt.sources import Source
from ibgen.asbuilt.survey import survey_of
from ibgen.diagnostics import InputError
from tests.asbuilt.fabrics import FORMS, Chip, blocks, join, linkinfo, mutated, run_json, small_chips
from tests.asbuilt.hostoutput import ibstat, topo
from tests.support import run, shared

SMALL = [
    ("h0 mlx5_0", "one port 1", "4xNDR (400 Gb/s)"),
    ("h1 mlx5_0", "one port 2", "4xNDR (400 Gb/s)"),
    ("h2 mlx5_0", "switch 0x00000000000a0020 port 1", "1xHDR (50 Gb/s)"),
    ("one port 41", "switch 0x00000000000a0020 port 12", "4xNDR (400 Gb/s)"),
]


def read(*texts, partial=False):
    named = [Source(f"d{n}.txt", t if isinstance(t, bytes) else t.encode()) for n, t in enumerate(texts, 1)]
    return survey_of([(source.name, source.text) for source in named], partial)


def links(survey):
    return [tuple(map(str, link[:3])) for link in survey.links]


@pytest.mark.parametrize(
    ("name", "switches", "adapters", "count"),
    [
        ("ibnetdiscover/topograph-ndr-dgx.txt", 40, 542, 1074),
        ("ibnetdiscover/ufm-small-mixed.txt", 2, 12, 15),
        ("ibnetdiscover/small-grouped-simulated.txt", 2, 12, 15),
        ("ibnetdiscover/sx6036-qdr-2014.txt", 8, 144, 192),
        ("ibnetdiscover/superbench-faked-full.txt", 8, 10, 17),
        ("ibnetdiscover-p/hwloc-plafrim2-subnet0.txt", 7, 96, 155),
        ("ibnetdiscover-p/hwloc-plafrim2-subnet1.txt", 1, 23, 23),
        ("ibnetdiscover-p/exporter-test.txt", 4, 3, 4),
        ("iblinkinfo/small.iblinkinfo.txt", 2, 12, 15),
        ("iblinkinfo/small.iblinkinfo-l.txt", 2, 12, 15),
        ("iblinkinfo/sx6036.iblinkinfo.txt", 8, 144, 192),
        ("iblinkinfo/sx6036.iblinkinfo-l.txt", 8, 144, 192),
        ("lst/subnet.lst", 62, 3, 172),
    ],
)
def test_real_dumps_give_their_counts(name, switches, adapters, count):
    data = run_json("audit", shared(f"real/{name}"))
    assert data["read"] == {"switches": switches, "adapters": adapters, "links": count}


@pytest.mark.parametrize("form", FORMS)
def test_every_form_gives_the_same_links(form):
    survey = read(FORMS[form](small_chips()))
    assert (links(survey), survey.notes) == (SMALL, ())
    assert survey.adapters[0].port_guids == {1: [0xB0011]}


def test_dumps_of_one_fabric_in_all_forms_count_it_once():
    texts = [write(small_chips()) for write in FORMS.values()]
    for survey in (read(*texts), read(*reversed(texts)), read("".join(texts))):
        assert (links(survey), len(survey.adapters), len(survey.switches)) == (SMALL, 3, 2)


def test_dumps_that_contradict_each_other_are_refused():
    moved = small_chips()
    join(moved[2], 1, moved[0], 2)
    join(moved[3], 1, moved[0], 1)
    with pytest.raises(InputError, match=r"d2.txt:10: this link contradicts d1.txt:10"):
        read(blocks(small_chips()), blocks(moved))


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize(
    "change",
    [
        lambda text: text.replace("\n", "\r\n"),
        lambda text: text.replace("\n", "\r"),
        lambda text: text.replace("\t", ""),
        lambda text: text.rstrip(),
        lambda text: text.encode("utf-16"),
        lambda text: "".join(f"\x1b[0m  {line}\x1b[K\n" for line in text.splitlines()),
        lambda text: f"=~=~ PuTTY log =~=~\n[root@ufm1 ~]# ibnetdiscover\n{text}[root@ufm1 ~]# ",
    ],
)
def test_terminal_noise_changes_nothing(form, change):
    assert links(read(change(FORMS[form](small_chips())))) == SMALL


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("description", ['a "b" # c - d', "x: {y}, 'z' (4xSDR)"])
def test_descriptions_are_free_text(form, description):
    chips = small_chips()
    chips[1].description = description
    survey = read(FORMS[form](chips))
    assert description in [switch.description for switch in survey.switches]
    assert [link[2] for link in links(survey)] == [link[2] for link in SMALL]


@pytest.mark.parametrize("form", FORMS)
def test_aggregation_nodes_are_left_out_but_port_41_is_not(form):
    chips = small_chips()
    chips.append(Chip(0xC0010, "Mellanox Technologies Aggregation Node", 1, False))
    join(chips[-1], 1, chips[0], 65)
    assert links(read(FORMS[form](chips))) == SMALL


@pytest.mark.parametrize("form", FORMS)
def test_a_dump_that_is_cut_off_is_called_that(form):
    text = FORMS[form](small_chips())
    cut = text[: text.index("\n", len(text) // 2) - 15]
    with pytest.raises(InputError, match=r"d1.txt:\d+: the dump is cut off"):
        read(cut)
    assert "cut off" in read(cut, partial=True).notes[0]


@pytest.mark.parametrize("form", ["blocks", "ports", "linkinfo", "linkinfo-l", "db_csv"])
def test_no_cut_loses_a_link_in_silence(form):
    text = FORMS[form](small_chips())
    for length in range(0, len(text), 3):
        try:
            survey = read(text[:length])
        except InputError:
            continue
        assert links(survey) == SMALL or survey.notes, text[:length]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "the file is empty"),
        ("ibwarn: [7] mad_rpc_open_port: can't open UMAD port\niberror: failed\n", "the discovery failed"),
        ("#\n# Topology file: generated on Monday\n#\n", "the dump is cut off"),
        ("a,b\n1,2\n", "this is not a dump"),
        (ibstat({"mlx5_0": 400}), "this is one host's output"),
    ],
)
def test_what_is_no_dump_is_not_an_empty_fabric(text, message):
    result = run("audit", "-", input=text)
    assert (result.exit_code, result.stdout) == (2, "")
    assert result.stderr.startswith(f"<stdin>:1: {message}")


def test_timeouts_and_odd_lines_are_noted():
    text = blocks(small_chips()).replace("[2]\t", "src/query_smp.c:195; umad bad status 110\n[2]??", 1)
    survey = read(text)
    assert links(survey) == SMALL
    assert [note.split(" ")[0] for note in survey.notes] == ["d1.txt:12:", "d1.txt:11:"]


def test_a_port_that_is_up_without_a_peer_is_kept_apart():
    line = '   1    9[  ] ==( 4X 106.25 Gbps Active/  LinkUp)==>   [  ] "" (Port not available)\n'
    header, rest = linkinfo(small_chips()).split("\n", 1)
    survey = read(f"{header}\n{line}{rest}")
    assert (links(survey), list(map(str, survey.blind))) == (SMALL, ["one port 9"])


def test_plain_iblinkinfo_is_refused_where_it_cannot_tell_peers_apart():
    chips = [Chip(n << 20, "Quantum Mellanox Technologies", 41, True) for n in (1, 2, 3, 4)]
    join(chips[0], 1, chips[1], 2)
    join(chips[2], 1, chips[3], 2)
    with pytest.raises(InputError, match="iblinkinfo -l"):
        read(linkinfo(chips))


@pytest.mark.parametrize(
    ("description", "name"),
    [
        ("gpu-0001 mlx5_0", "gpu-0001"),
        ("intel-node3 HCA-1", "intel-node3"),
        ("MT4129 ConnectX7   Mellanox Technologies", ""),
        ("localhost.localdomain HCA-1", ""),
        ("ubuntu mlx5_0", ""),
        ("", ""),
    ],
)
def test_factory_names_are_no_host_names(description, name):
    assert adapter_naming(description).name == name


def test_switch_descriptions():
    assert switch_naming("MF0;core:MCS8500/L16/U2") == ("core", "L16/U2", "MCS8500")
    assert switch_naming("Infiniscale-IV Mellanox Technologies").name == ""
    assert switch_naming("quantum-01").name == "quantum-01"


def test_gzip_is_read_from_a_file_and_from_standard_input(tmp_path):
    packed = gzip.compress(blocks(small_chips()).encode())
    (tmp_path / "dump.gz").write_bytes(packed)
    assert run_json("audit", tmp_path / "dump.gz")["read"]["links"] == 4
    assert run_json("audit", "-", input=packed)["read"]["links"] == 4
    assert "the gzip file is cut off" in run("audit", "-", input=packed[:-20]).stderr


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (b" " * (2**20 + 1), "is larger than the limit of 1 MiB"),
        (gzip.compress(b" " * (2**20 + 1)), "unpacks to more than the limit of 1 MiB"),
        (b"\n" * 101, "more than the limit of 100 lines"),
    ],
    ids=["plain", "gzip", "lines"],
)
def test_input_beyond_the_limits_is_refused(data, message, monkeypatch, tmp_path):
    monkeypatch.setattr(sources, "MAX_BYTES", 2**20)
    monkeypatch.setattr(sources, "MAX_LINES", 100)
    (tmp_path / "big").write_bytes(data)
    for result in (run("audit", "-", input=data), run("audit", tmp_path / "big")):
        assert result.exit_code == 2
        assert message in result.stderr


@pytest.mark.parametrize("form", FORMS)
def test_damaged_dumps_are_read_or_refused(form, rounds=150):
    chance, text = random.Random(form), FORMS[form](small_chips())
    accepted = 0
    for _ in range(rounds):
        try:
            survey = read(mutated(text, chance), partial=chance.random() < 0.5)
        except InputError:
            continue
        ends = [end for link in survey.links for end in link[:2]]
        assert len(set(ends)) == len(ends)
        assert audit_text(audit(survey)).startswith("Read d1.txt")
        accepted += 1
    assert 0 < accepted < rounds


def test_damaged_host_output_is_read_or_refused(rounds=300):
    chance, text = random.Random(1), ibstat({"mlx5_0": 400, "mlx5_1": 0}) + topo({0: "mlx5_0", 1: "mlx5_1"})
    for _ in range(rounds):
        try:
            reports = read_host_file(mutated(text, chance), "h")
        except InputError as error:
            assert str(error).startswith("h:")
        else:
            assert all(port.gbps >= 0 and port.guid >= 0 for r in reports for port in r.ports.values())
