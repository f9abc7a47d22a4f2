"""A review as text, and the files that carry out its change."""

import re
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from ibgen.change.highlights import highlights
from ibgen.change.labeling import new_label_files
from ibgen.change.notes import field_warnings, warning_text
from ibgen.change.review import Review, review_data
from ibgen.change.tables import review_tables
from ibgen.change.work_order import work_order_csv, work_order_markdown, work_order_workbook
from ibgen.diagnostics import refusal
from ibgen.field.replugged import plugs_line
from ibgen.inventory.lock.stamps import REVIEW, WORK_ORDER
from ibgen.model.notices import Where
from ibgen.outputs._marks import plan_title
from ibgen.outputs.order import order_csv, order_workbook
from ibgen.outputs.report import marked_page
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
    start = _plugs_line(review) if kept else ""
    files = [
        File(REVIEW, lambda: start + review_text(review, markdown=True, kept=kept)),
        File("order/order.csv", lambda: order_csv(plan, review.work.supplies.to_order)),
    ]
    if review.built:
        files.append(File("work-order.md", lambda: work_order_markdown(review)))
        files.append(File(WORK_ORDER, lambda: work_order_csv(review.work)))
    return files


def _plugs_line(review: Review) -> str:
    actions = (review.from_cabled or review).work.actions
    lock = review.change.plan.lock
    revises = lock.stamp if lock and review.from_cabled else ""
    return plugs_line({(a.cable, a.leg) for a in actions if a.verb == "plug"}, review.built, revises)


def change_files(review: Review) -> list[File]:
    """All the files of a change."""
    change = review.change
    plan = change.plan
    title = f"{plan.name}: {review.headline}"
    to_order = review.work.supplies.to_order
    files = [
        *_text_files(review, kept=False),
        File("review.json", lambda: json_text(review_data(review))),
        File("review.html", lambda: marked_page(plan, title, highlights(review), to_order)),
        File("order/order.xlsx", lambda: order_workbook(plan, to_order, "Order for this change")),
    ]
    if review.built:
        files.append(File("work-order.xlsx", lambda: work_order_workbook(review)))
    return [*files, *new_label_files(change)]


def write_change(folder: Path, files: Mapping[str, bytes]) -> None:
    """Write a change's files, but not over a build, whose order and labels have the same paths."""
    found = check_folder(folder, files)
    if found.stale and REVIEW in found.missing:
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
