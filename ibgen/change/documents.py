"""A review as text, and the files that carry out its change."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import Path

from ibgen.change.compare import Change
from ibgen.change.notes import field_warnings, warning_text
from ibgen.change.review import Review, review_data
from ibgen.change.sides import Snapshot
from ibgen.change.tables import device_detail, link_detail, review_tables, setting_rows
from ibgen.change.work_order import work_order_csv, work_order_markdown, work_order_workbook
from ibgen.diagnostics import refusal
from ibgen.model.addresses import interface_of
from ibgen.model.issued import IssuedDevice
from ibgen.model.names import without_leg
from ibgen.model.notices import Where
from ibgen.model.words import counted, listed
from ibgen.outputs._marks import plan_title
from ibgen.outputs.labels import KINDS, all_labels, cable_label_files, label_files
from ibgen.outputs.order import order_csv, order_workbook
from ibgen.outputs.report import Highlight, marked_page
from ibgen.rendering.files import File, json_text
from ibgen.rendering.folder import check_folder, write_folder
from ibgen.rendering.templates import render_template

_ROWS_SHOWN = 20


def review_text(review: Review, markdown: bool = False, everything: bool = False, kept: bool = False) -> str:
    """A review that is `kept` in git has no warnings. Nor has plain text, as the command prints them."""
    change, limit = review.change, None if everything else _ROWS_SHOWN
    warnings = [notice for notice in field_warnings(change) if not (notice.waived or kept)]
    return render_template(
        "change/review.md.j2" if markdown else "change/review.txt.j2",
        change.plan.templates,
        name=plan_title(change.plan),
        headline=review.headline,
        against=review.against,
        changed=bool(change),
        stamp=change.plan.stamp,
        warnings=[(notice.code, warning_text(notice)) for notice in warnings[:limit]],
        warning_count=len(warnings),
        notes=review.notes,
        renames=list(review.likely_renames.items())[:limit],
        rename_count=len(review.likely_renames),
        rack_renames=[tuple(map(_rack_yaml, pair)) for pair in review.likely_rack_renames.items()],
        offline=review.work.offline,
        tables=review_tables(review, limit),
    )


def _rack_yaml(name: str) -> str:
    """In quotes, YAML keeps a name as text. In inner quotes, a range keeps its spaces."""
    if " " in name:
        return f"\"'{name}'\""
    return name if re.fullmatch(r"[A-Za-z].*[0-9]", name) else f'"{name}"'


def kept_files(review: Review) -> list[File]:
    """The text files of a change, which are worth keeping in git."""
    return _text_files(review, kept=True)


def _text_files(review: Review, kept: bool) -> list[File]:
    plan = review.change.plan
    files = [
        File("review.md", lambda: review_text(review, markdown=True, kept=kept)),
        File("order/order.csv", lambda: order_csv(plan, review.work.supplies.to_order)),
    ]
    if review.built:
        files.append(File("work-order.md", lambda: work_order_markdown(review)))
        files.append(File("work-order.csv", lambda: work_order_csv(review.work)))
    return files


def change_files(review: Review) -> list[File]:
    """All the files of a change. One that needs no labels gets no label files."""
    change = review.change
    plan = change.plan
    title = f"{plan.name}: {review.headline}"
    to_order = review.work.supplies.to_order
    files = [
        *_text_files(review, kept=False),
        File("review.json", lambda: json_text(review_data(review))),
        File("review.html", lambda: marked_page(plan, title, _marks(review), to_order)),
        File("order/order.xlsx", lambda: order_workbook(plan, to_order, "Order for this change")),
    ]
    if review.built:
        files.append(File("work-order.xlsx", lambda: work_order_workbook(review)))
    labels = cable_label_files(plan, change.labeled)
    files += [file for file in labels if change.labeled or file.path.endswith(".csv")]
    return [*files, *_other_label_files(change)]


def _other_label_files(change: Change) -> Iterator[File]:
    """The labels, other than those of cables' ends, that are lacking or would mislead."""
    plan = change.plan
    named = {
        item.name
        for item in change.devices.values()
        if item.new and _label_text(item.new) != _label_text(item.old)
    }
    named.update(change.renamed, change.in_renamed_racks)
    # A bundle's label counts its cables, so one that loses a cable needs a new label too.
    gone = (cable for name, cable in change.old.cables.items() if cable != change.new.cables.get(name))
    routes = {
        frozenset(change.old.devices[end.device].rack for end in leg[1:]) for c in gone for leg in c.legs
    }
    bundles = {plan.cables[name].bundle for name in change.labeled}
    bundled: set[str] = set()
    for bundle in plan.bundles:
        if bundle.name in bundles or frozenset(bundle.racks) in routes:
            bundled.update((bundle.name, *(loom.name for loom in bundle.looms)))
    codes = {
        **dict.fromkeys(("switches", "panels", "hosts"), named),
        **dict.fromkeys(("bundles", "looms"), bundled),
        "racks": {*change.renamed_racks, *(_racks_of(change.new) - _racks_of(change.old))},
        "trunk-legs": set(change.labeled),
        "panel-ports": set(_trunk_fronts(change)),
    }
    for kind, wanted in codes.items():
        if wanted and (labels := [label for label in all_labels(plan, kind) if label.code in wanted]):
            yield from label_files(plan, kind, labels.copy, "labels", strict=KINDS[kind].essential)


def _racks_of(side: Snapshot) -> set[str]:
    return {device.rack for device in side.devices.values()}


def _trunk_fronts(change: Change) -> Iterator[str]:
    """The front of each panel position whose trunk gets new labels, as `PANEL:F1`."""
    for cable in (change.plan.cables[name] for name in change.labeled):
        if cable.kind == "trunk":
            _, *ends = cable.legs[0]
            yield from (f"{end.device}:{rear.replace('R', 'F')}" for end in ends for rear in end.ports)


def _label_text(device: IssuedDevice | None) -> object:
    return device and (
        device.rack,
        device.u,
        device.slot,
        device.role,
        device.fabric,
        device.model,
        device.part,
        device.address,
    )


def write_change(folder: Path, files: Mapping[str, bytes]) -> None:
    """Write a change's files, but not over a build, whose order and labels have the same paths."""
    found = check_folder(folder, files)
    if found.stale and "review.md" in found.missing:
        hint = "Give the change a folder of its own with -o."
        raise refusal(Where(str(folder)), "this folder holds the outputs of another command", hint)
    is_new = not folder.exists()
    try:
        write_folder(folder, files)
    except BaseException:
        if is_new:
            with suppress(OSError):
                folder.rmdir()
        raise


def _marks(review: Review) -> Iterator[Highlight]:
    change = review.change
    for step in review.work.steps:
        if step.offline:
            yield Highlight(
                "outage", "error", f"Step {step.number} cuts off {listed(step.offline)}", step.offline
            )
    for device in change.devices.values():
        for kind in device.kinds:
            severity = "warning" if device.interrupts or not device.new else "info"
            left = [device.old.rack] if device.old and kind in ("removed", "re-racked") else []
            detail = device_detail(change, device, kind)
            if device.old and not device.new:
                detail += f" from {device.old.rack} U{device.old.u}"
            yield Highlight(f"device {kind}", severity, detail, [device.name], racks=left)
    for what, settings in (("setting changed", review.settings), ("address changed", review.addresses)):
        for setting, (fabric, name, text) in zip(settings, setting_rows(settings, 16), strict=True):
            hosts = (
                [interface.host]
                if (interface := interface_of(setting.name))
                else setting.joined + setting.left
            )
            yield Highlight(
                what, "warning" if setting.disruptive else "info", f"{fabric}, {name}: {text}", hosts
            )
    for what, text in review.others:
        yield Highlight(what, "warning" if what == "out of service" else "info", text)
    taken = {port for item in change.links if item.new for port in (item.new.a, item.new.b)}
    added: dict[str, list[str]] = defaultdict(list)
    for item in change.links:
        if item.old is None:
            added[item.link.a.device].extend(item.link.cables)
            continue
        what = f"{':'.join(item.old.a)} to {':'.join(item.old.b)}"
        message = f"{what}: {link_detail(change, item)}" if item.new else f"{what} is removed"
        # A mark on a port that another link takes over would fall on that link's cable.
        ends = [str(port) for port in (item.link.a, item.link.b) if item.new or port not in taken]
        cables = list(dict.fromkeys((*item.link.cables, *item.old.cables)))
        racks = dict.fromkeys(change.old.devices[name].rack for name in item.old.devices)
        yield Highlight(f"link {item.kind}", "warning", message, ends, cables, list(racks))
    for name, cables in added.items():
        count = len(set(map(without_leg, cables)))
        yield Highlight(
            "newly cabled", "info", f"New links from {name}, on {counted(count, 'cable')}", [name], cables
        )
