"""Load an inventory and the files that it names."""

from collections.abc import Mapping
from pathlib import Path

from ibgen.catalog.loader import load_catalog
from ibgen.diagnostics import Problems
from ibgen.inventory.exports import read_exports
from ibgen.inventory.fabrics import read_fabrics
from ibgen.inventory.field_file import field_path, read_field_record
from ibgen.inventory.guids import read_guids
from ibgen.inventory.hosts import read_hosts
from ibgen.inventory.labels import read_labels
from ibgen.inventory.lock import lock_path, read_lock
from ibgen.inventory.order import read_order, unknown_parts
from ibgen.inventory.overrides import read_overrides
from ibgen.inventory.paper import read_project, read_sheet_settings
from ibgen.inventory.pools import read_pools
from ibgen.inventory.positions import with_rows
from ibgen.inventory.site import read_site
from ibgen.inventory.spec import HostSpec, Inventory, first_phase
from ibgen.inventory.templates import read_template_folder, unused_templates
from ibgen.model.field import FieldRecord
from ibgen.model.notices import Where
from ibgen.model.subnet import Guids
from ibgen.reading.document import Value, parse_document
from ibgen.reading.text import read_text
from ibgen.reading.yamltree import MAX_YAML_BYTES


def load_inventory(path: Path, follow_lock: bool = True) -> Inventory:
    return parse_inventory(read_text(path, MAX_YAML_BYTES), path, follow_lock)


def parse_inventory(text: str, path: Path, follow_lock: bool = True) -> Inventory:
    """Read the text as if it were saved at `path`, where the files that it names are looked for."""
    problems = Problems()
    root = parse_document(text, str(path), "inventory", problems)
    folder = path.parent
    catalog = None
    with problems.collect():
        catalog = load_catalog([(folder / item.data, item.where) for item in root["catalog"].each()])
    if catalog is None or root["catalog"].has_error:
        problems.raise_any()
    assert catalog is not None
    site = read_site(root["site"], folder, problems)
    hosts = read_hosts(root, catalog, site.spaced_racks, problems)
    overrides = read_overrides(root["devices"], hosts, catalog, problems)
    hosts = with_rows(hosts, site.positions, overrides, problems)
    fabrics = read_fabrics(root, hosts, overrides, catalog, site.spaced_racks, folder, problems)
    last_phase = max((group.get("phase", 1) for _, group in root["nodes"].entries()), default=1)
    _check_phase(root["phase"], hosts, last_phase, problems)
    pools = read_pools(fabrics, problems)
    guids, lock = Guids(), None
    with problems.collect():
        labels = read_labels(root["labels"], catalog)
    with problems.collect():
        templates = read_template_folder(root["templates"], folder)
    if root["guids"].given:
        with problems.collect():
            guids = read_guids(folder / root.get("guids"), root["guids"].where)
    if follow_lock and lock_path(path).exists():
        with problems.collect():
            lock = read_lock(lock_path(path))
    field_record = FieldRecord()
    if follow_lock:
        with problems.collect():
            field_record = read_field_record(field_path(path))
    problems.raise_any()
    order = read_order(root["order"], catalog)
    waive = root.get("waive", {})
    return Inventory(
        name=root.get("name"),
        path=path,
        text=text,
        phase=root.get("phase", last_phase),
        last_phase=last_phase,
        hosts=hosts,
        fabrics=fabrics,
        overrides=overrides,
        site=site,
        catalog=catalog,
        order=order,
        notices=(
            *site.notices,
            *unknown_parts(root, order, catalog),
            *unused_templates(templates, root["templates"]),
        ),
        labels=labels,
        pools=pools,
        exports=read_exports(root),
        project=read_project(root["project"]),
        sheets=read_sheet_settings(root["sheets"]),
        guids=guids,
        templates=templates,
        waived=waive if isinstance(waive, dict) else dict.fromkeys(waive, ""),
        lock=lock,
        field_record=field_record,
        where=Where(str(path)),
    )


def _check_phase(value: Value, hosts: Mapping[str, HostSpec], last: int, problems: Problems) -> None:
    first = first_phase(hosts.values())
    if value.given and not first <= value.data <= last:
        hint = (
            f"The nodes come in phases {first} to {last}." if first < last else f"The only phase is {last}."
        )
        problems.add(value.where, f"there is no phase {value.data} to build", hint)
