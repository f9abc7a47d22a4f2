"""Bring an existing fabric under an inventory, from dumps or from point-to-point sheets."""

import tempfile
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from ibgen.asbuilt.adopt.cleaning import with_ends
from ibgen.asbuilt.adopt.draft import Draft, DraftSwitch
from ibgen.asbuilt.adopt.from_sheets import draft_of_sheets
from ibgen.asbuilt.adopt.from_survey import draft_of_survey
from ibgen.asbuilt.adopt.inventory import DraftOptions, inventory_files
from ibgen.asbuilt.adopt.models import Models, choose_models
from ibgen.asbuilt.adopt.netbox import NetBoxCables, is_json
from ibgen.asbuilt.adopt.panels import joined
from ibgen.asbuilt.adopt.rows import SheetRow
from ibgen.asbuilt.adopt.sheet import cable_rows, hca_map
from ibgen.asbuilt.adopt.spellings import sheet_rate
from ibgen.asbuilt.dumps import is_dump, is_failed_dump
from ibgen.asbuilt.evidence import read_evidence
from ibgen.asbuilt.health.forms import is_counter_file
from ibgen.asbuilt.hostfiles import is_host_file
from ibgen.asbuilt.names import name_key
from ibgen.asbuilt.rates import planned_rate
from ibgen.asbuilt.sources import Source
from ibgen.catalog.loader import load_catalog
from ibgen.diagnostics import InputError, Problem, Problems, quoted, refusal
from ibgen.inventory.loader import load_inventory
from ibgen.model.hardware import Catalog
from ibgen.model.notices import Where
from ibgen.model.plan import Plan
from ibgen.model.subnet import guid_text
from ibgen.model.words import counted, listed
from ibgen.outputs.labels import check_fit
from ibgen.planner import make_plan
from ibgen.reading.tables import parse_rows, read_rows

#: The name of the Cable Validation Tool's HCA map in ibgen's own export.
_HCA_MAP = "hca-map.csv"


@dataclass(frozen=True, slots=True)
class Choices:
    """What the user settles, where the files leave it open."""

    #: A column's letter or title by its role.
    columns: Mapping[str, str] = field(default_factory=dict)
    switches: Sequence[str] = ()
    hosts: Sequence[str] = ()
    #: Catalog models by switch name; by `""` for all others.
    models: Mapping[str, str] = field(default_factory=dict)
    speed: str = ""
    partial: bool = False


@dataclass(frozen=True, slots=True)
class Adoption:
    draft: Draft
    #: The inventory and the files that it names, by file name.
    files: Mapping[str, str]
    plan: Plan


def adopt(sources: Sequence[Source], file_name: str, choices: Choices) -> Adoption:
    """The files are planned once before they are returned, so what is written is known to build."""
    catalog = load_catalog()
    draft = _settled(_draft(sources, choices, catalog), choices, catalog, Where(sources[0].name))
    models = choose_models(draft, catalog)
    draft = replace(draft, notes=[*draft.notes, *models.notes])
    style = DraftOptions(file_name)
    try:
        try:
            adoption = _planned(draft, models, style)
        except InputError as error:
            if not any(device.rack for device in (*draft.switches, *draft.hosts)):
                raise
            note = f"Racks and units are kept only as notes, since {error.problems[0].message}."
            draft, style = replace(draft, notes=[*draft.notes, note]), style._replace(with_places=False)
            adoption = _planned(draft, models, style)
        # Wider labels for the switches, then for the cables, then for both.
        for cables, switches in ((False, True), (True, False), (True, True)):
            if not _label_trouble(adoption.plan):
                return adoption
            wider = style._replace(wide_labels=cables, wide_switch_labels=switches)
            adoption = _planned(draft, models, wider)
        if trouble := _label_trouble(adoption.plan):
            note = f"`ibgen build` cannot make the labels until names are shortened: {trouble}."
            return replace(adoption, draft=replace(draft, notes=[*draft.notes, note]))
    except InputError as error:
        raise _at_source(error, sources[0].name) from None
    return adoption


def _draft(sources: Sequence[Source], choices: Choices, catalog: Catalog) -> Draft:
    for source in sources:
        if not source.is_workbook and is_counter_file(source.text):
            hint = "`ibgen audit` and `ibgen verify` read them."
            raise refusal(Where(source.name), "these are counters, which hold no cables", hint)
    sheets = [source for source in sources if source.is_workbook or not _is_tool_output(source.text)]
    if not sheets:
        return draft_of_survey(read_evidence(sources, choices.partial, with_hosts=False)[0])
    problems = Problems()
    rows: list[SheetRow] = []
    hcas: dict[str, str] = {}
    notes: list[str] = []
    files = []
    netbox = NetBoxCables(notes)
    for source in sheets:
        with problems.collect():
            if not source.is_workbook and is_json(source.text):
                files.append((source.name, netbox.read_json(source.text, source.name)))
                continue
            table = parse_rows(source.data if source.is_workbook else source.text.encode(), source.name)
            if (names := hca_map(table)) is not None:
                hcas.update(names)
                files.append((source.name, "HCA map"))
            elif not choices.columns and (form := netbox.read_table(table)):
                files.append((source.name, form))
            else:
                rows += cable_rows(table, source.name, choices.columns, notes)
                files.append((source.name, "point-to-point sheet"))
    problems.raise_any()
    rows = joined(with_ends([*rows, *netbox.cables()], netbox.placed), notes)
    if len(sheets) < len(sources) or not rows:
        message = (
            "a sheet cannot be adopted together with a dump" if rows else "no InfiniBand link is listed here"
        )
        hint = (
            "Adopt the sheets of cables; "
            "then `ibgen verify --save-guids` checks a dump and records its GUIDs."
        )
        raise refusal(Where(sheets[0].name), message, hint)
    for file in dict.fromkeys(row.where.file for row in rows if row.numbered_hcas and not hcas):
        if (beside := Path(file).parent / _HCA_MAP).is_file():
            hcas.update(hca_map(read_rows(beside)) or {})
            files.append((str(beside), "HCA map"))
        else:
            notes.append(
                f"{file}: with no HCA map, a host's port 1 is taken as mlx5_0, port 2 as mlx5_1, and so on."
            )
    said = {name_key(name): False for name in choices.hosts}
    said |= {name_key(name): True for name in choices.switches}
    return draft_of_sheets(files, rows, hcas, said, catalog, notes)


def _is_tool_output(text: str) -> bool:
    return is_dump(text) or is_host_file(text) or not text.strip() or is_failed_dump(text[:2000])


def _settled(draft: Draft, choices: Choices, catalog: Catalog, where: Where) -> Draft:
    """With the user's models and speed, and without what no inventory can hold."""
    models = {name_key(name): model for name, model in choices.models.items()}
    known = {name_key(device.name) for device in (*draft.switches, *draft.hosts)}
    known |= {name_key(switch.director) for switch in draft.switches} | {""}
    if strangers := [
        n for n in (*choices.models, *choices.switches, *choices.hosts) if name_key(n) not in known
    ]:
        raise refusal(
            where, f"there is no device {listed(map(quoted, strangers), 4, 'or')}", "Correct the option."
        )
    if directors := sorted(
        {s.director for s in draft.switches if s.director and name_key(s.director) in models}
    ):
        hint = "It is adopted chip by chip. Correct their model in the catalog file that `adopt` writes."
        raise refusal(where, f"{quoted(directors[0])} is a director, and takes no switch model", hint)
    for switch in draft.switches:
        is_open = not switch.director and not switch.system_type
        switch.model = models.get(switch.name.lower()) or (models.get("", "") if is_open else "")
    links = [
        x for x in draft.links if isinstance(x.a.device, DraftSwitch) or isinstance(x.b.device, DraftSwitch)
    ]
    if not links:
        raise refusal(where, "no link reaches a switch, so there is no fabric to adopt")
    notes = list(draft.notes)
    if len(links) < len(draft.links):
        notes.append(f"{counted(len(draft.links) - len(links), 'link')} from host to host cannot be adopted.")
    for index, link in enumerate(links):
        if not link.rate.gbps:
            ends = (end.device for end in link.ends if isinstance(end.device, DraftSwitch))
            best = [planned_rate(catalog.switches[s.model].speeds[0]) for s in ends if s.model]
            rate = sheet_rate(choices.speed, catalog) or min(best, key=lambda r: r.gbps, default=link.rate)
            links[index] = link._replace(rate=rate)
    if unrated := sum(not link.rate.gbps for link in links):
        notes.append(
            f"The speed of {counted(unrated, 'link')} is unknown, "
            "so verify will not judge it. `--speed` sets it."
        )
    guids = Counter(guid for host in draft.hosts for guid in host.ports.values() if guid)
    guids.update(guid for switch in draft.switches for guid in switch.guids.values())
    if repeated := [guid_text(guid) for guid, uses in guids.items() if uses > 1]:
        notes.append(f"A GUID that several ports report is not kept: {listed(repeated, 3)}.")
    linked = {end.device for link in links for end in link.ends}
    return replace(draft, hosts=[host for host in draft.hosts if host in linked], links=links, notes=notes)


def _planned(draft: Draft, models: Models, style: DraftOptions) -> Adoption:
    files = inventory_files(draft, models, style)
    with tempfile.TemporaryDirectory() as folder:
        for name, text in files.items():
            (Path(folder) / name).write_text(text, encoding="utf-8")
        return Adoption(draft, files, make_plan(load_inventory(Path(folder) / style.file_name)))


def _label_trouble(plan: Plan) -> str:
    try:
        check_fit(plan)
    except InputError as error:
        return error.problems[0].message
    return ""


def _at_source(error: InputError, name: str) -> InputError:
    """The lines of files that were never written mean nothing to the user."""
    return InputError(Problem(Where(name), f"cannot be adopted: {p.message}", p.hint) for p in error.problems)
