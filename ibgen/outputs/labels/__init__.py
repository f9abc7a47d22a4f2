"""Labels for cables and for what they run between, each kind as CSV, PDF and ZPL."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache, partial
from typing import NamedTuple

from ibgen.diagnostics import Problems
from ibgen.model.labels import LabelStock
from ibgen.model.plan import Plan
from ibgen.outputs.labels import flat
from ibgen.outputs.labels.cables import CABLE_COLUMNS, cable_labels, has_trunk_legs, trunk_leg_labels
from ibgen.outputs.labels.label import AnyLabel
from ibgen.rendering.files import File, csv_pieces


class LabelKind(NamedTuple):
    #: Of its files.
    stem: str
    columns: Sequence[str]
    labels: Callable[[Plan], Sequence[AnyLabel]]
    #: Whether a plan's pack has any.
    wanted: Callable[[Plan], object]
    #: The keys of `labels` that name its sheet and its roll.
    stock_keys: tuple[str, str] = ("flat_stock", "flat_roll")
    #: One that does not fit stops the build. Otherwise the pack leaves it out, and says so in its file.
    essential: bool = True


_ON_CABLES = ("stock", "roll")
KINDS = {
    "cables": LabelKind("labels", CABLE_COLUMNS, cable_labels, lambda plan: True, _ON_CABLES),
    "bundles": LabelKind("bundles", flat.BUNDLE_COLUMNS, flat.bundle_labels, lambda plan: plan.bundles),
    "looms": LabelKind(
        "looms", flat.LOOM_COLUMNS, flat.loom_labels, lambda plan: any(len(b.looms) > 1 for b in plan.bundles)
    ),
    "panels": LabelKind(
        "panels",
        flat.DEVICE_COLUMNS,
        lambda plan: flat.device_labels(plan, plan.panels.values()),
        lambda plan: plan.panels,
    ),
    "switches": LabelKind(
        "switches",
        flat.DEVICE_COLUMNS,
        lambda plan: flat.device_labels(plan, plan.switches.values()),
        lambda plan: plan.switches,
    ),
    "racks": LabelKind("racks", flat.RACK_COLUMNS, flat.rack_labels, lambda plan: True, essential=False),
    "hosts": LabelKind(
        "hosts", flat.HOST_COLUMNS, flat.host_labels, lambda plan: plan.hosts, essential=False
    ),
    "trunk-legs": LabelKind(
        "trunk-legs",
        CABLE_COLUMNS,
        trunk_leg_labels,
        lambda plan: plan.panels and any(map(has_trunk_legs, plan.cables.values())),
        _ON_CABLES,
        essential=False,
    ),
    "panel-ports": LabelKind(
        "panel-ports",
        flat.PANEL_PORT_COLUMNS,
        flat.panel_port_labels,
        lambda plan: plan.panels,
        ("port_stock", "port_roll"),
        essential=False,
    ),
}


def files(plan: Plan) -> Iterator[File]:
    for name, kind in KINDS.items():
        if kind.wanted(plan):
            yield from label_files(plan, name, partial(kind.labels, plan), "labels", strict=kind.essential)
    yield from calibration_files(plan, "labels")


def cable_label_files(plan: Plan, cable_ids: Iterable[str], folder: str = "labels") -> list[File]:
    """`labels.csv`, `.pdf` and `.zpl` for both ends of these cables, in pull order."""
    return label_files(plan, "cables", partial(cable_labels, plan, frozenset(cable_ids)), folder)


def all_labels(plan: Plan, kind: str) -> list[AnyLabel]:
    return list(KINDS[kind].labels(plan))


def label_files(
    plan: Plan,
    kind: str,
    source: Callable[[], Sequence[AnyLabel]],
    folder: str,
    start: int = 1,
    strict: bool = True,
) -> list[File]:
    """The three forms of some labels. `start` is the first free position of the first sheet.

    Unless it is `strict`, a label that does not fit is left out, and its file says so.
    """
    labels = cache(source)
    stock, roll = stocks_for(plan, kind)

    def to_print(chosen: LabelStock) -> tuple[Sequence[AnyLabel], str]:
        from ibgen.outputs.labels.layout import those_that_fit

        return (labels(), "") if strict else those_that_fit(plan, labels(), chosen)

    def sheets() -> bytes:
        from ibgen.outputs.labels.pdf import label_sheets

        fitting, notice = to_print(stock)
        return label_sheets(plan, fitting, stock, start, notice)

    def formats() -> Iterator[str]:
        from ibgen.outputs.labels.zpl import label_roll

        fitting, notice = to_print(roll)
        labels.cache_clear()  # this form is made last, and the labels of a large fabric are many
        return label_roll(plan, fitting, roll, notice)

    stem = f"{folder}/{KINDS[kind].stem}".lstrip("/")
    return [
        File(f"{stem}.csv", lambda: csv_pieces(KINDS[kind].columns, (label.row for label in labels()))),
        File(f"{stem}.pdf", sheets),
        File(f"{stem}.zpl", formats),
    ]


def calibration_files(plan: Plan, folder: str) -> list[File]:
    def pages() -> bytes:
        from ibgen.outputs.labels.calibration import calibration_pages

        return calibration_pages(plan)

    def test_label() -> str:
        from ibgen.outputs.labels.zpl import calibration_roll

        return calibration_roll(plan)

    stem = f"{folder}/calibration".lstrip("/")
    return [File(f"{stem}.pdf", pages), File(f"{stem}.zpl", test_label)]


def holds_labels(content: bytes) -> bool:
    """Whether a file is labels or a test print, in any of the forms that ibgen writes."""
    if content.startswith(b"%PDF"):
        return b"/Author (ibgen)" in content
    # An earlier release's files end at `status`.
    heads = (",".join(k.columns[: k.columns.index("status") + 1]).encode() for k in KINDS.values())
    return content.startswith((b"^XA^CI28^PW", b"^XA^FXibgen", *heads))


def stocks_for(plan: Plan, kind: str) -> tuple[LabelStock, LabelStock]:
    """The sheet and the roll that a kind of label is printed on."""
    sheet, roll = KINDS[kind].stock_keys
    return getattr(plan.labels, sheet), getattr(plan.labels, roll)


def check_fit(plan: Plan) -> None:
    """Raise the errors that making the labels would, without drawing them."""
    from ibgen.outputs.labels.layout import set_labels

    problems = Problems()
    for kind in (name for name, kind in KINDS.items() if kind.essential):
        labels = all_labels(plan, kind)
        for stock in stocks_for(plan, kind):
            with problems.collect():
                for _ in set_labels(plan, labels, stock):
                    pass
    problems.raise_any()
