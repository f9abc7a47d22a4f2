"""Read label stock from the catalog."""

from ibgen.catalog.entries import Layers
from ibgen.diagnostics import quoted, refusal
from ibgen.model.labels import LabelFace, LabelSheet, LabelStock
from ibgen.model.words import figure

_PAPER_MM = {"letter": (215.9, 279.4), "a4": (210.0, 297.0)}
# Makers round their figures, so labels that touch can seem to overlap by this much.
_ROUNDING_MM = 0.1


def read_label_stock(entry: Layers) -> LabelStock:
    entry.need("style", "paper", "width_mm", "height_mm")
    width_mm, height_mm = entry.get("width_mm"), entry.get("height_mm")
    flag = entry.get("style") == "flag"
    across = flag and entry.get("fold", "vertical") == "horizontal"
    beside = flag and not across
    most_width_mm = width_mm / 2 if beside else width_mm
    most_height_mm = height_mm / 2 if across else height_mm
    face_width_mm = _face_size(entry, "face_width_mm", most_width_mm)
    face_height_mm = _face_size(entry, "face_height_mm", most_height_mm)
    x_mm, y_mm = entry.get("face_left_mm", 0), entry.get("face_top_mm", 0)
    if max(x_mm + face_width_mm - most_width_mm, y_mm + face_height_mm - most_height_mm) > _ROUNDING_MM:
        raise refusal(
            entry.values[0].where,
            f"the face of {quoted(entry.name)} runs past the label's {'fold or edge' if flag else 'edge'}",
            "Reduce `face_left_mm` or `face_top_mm`, or give a smaller `face_width_mm` or `face_height_mm`.",
        )
    faces = [LabelFace(x_mm, y_mm)]
    if beside:
        faces.append(LabelFace(width_mm - x_mm - face_width_mm, y_mm))
    if across:
        faces.append(LabelFace(x_mm, height_mm - y_mm - face_height_mm, turned=True))
    return LabelStock(
        **entry.heading(),
        style=entry.get("style"),
        width_mm=width_mm,
        height_mm=height_mm,
        face_width_mm=face_width_mm,
        face_height_mm=face_height_mm,
        faces=tuple(faces),
        margin_mm=entry.get("margin_mm", 1.5),
        code=entry.get("code", True),
        sheet=None if entry.get("paper") == "roll" else _sheet(entry),
    )


def _face_size(entry: Layers, key: str, most_mm: float) -> float:
    size_mm: float = entry.get(key, most_mm)
    if size_mm > most_mm + _ROUNDING_MM:
        message = f"{quoted(entry.name)} has room for a `{key}` of {figure(most_mm)}, not {figure(size_mm)}"
        raise refusal(entry.values[0].where, message, "Give the size of one printable area.")
    return size_mm


def _sheet(entry: Layers) -> LabelSheet:
    entry.need("columns", "rows")
    page_width_mm, page_height_mm = _PAPER_MM[entry.get("paper")]
    left_mm, pitch_x_mm = _axis(entry, page_width_mm, "columns", "width_mm", "pitch_x_mm", "left_mm")
    top_mm, pitch_y_mm = _axis(entry, page_height_mm, "rows", "height_mm", "pitch_y_mm", "top_mm")
    return LabelSheet(
        width_mm=page_width_mm,
        height_mm=page_height_mm,
        columns=entry.get("columns"),
        rows=entry.get("rows"),
        left_mm=left_mm,
        top_mm=top_mm,
        pitch_x_mm=pitch_x_mm,
        pitch_y_mm=pitch_y_mm,
    )


def _axis(
    entry: Layers, page_mm: float, count: str, size: str, pitch: str, start: str
) -> tuple[float, float]:
    """The first label's edge and the pitch, along one side of the page."""
    where, name = entry.values[0].where, quoted(entry.name)
    size_mm = entry.get(size)
    pitch_mm = entry.get(pitch, size_mm)
    if entry.get(count) > 1 and pitch_mm < size_mm - _ROUNDING_MM:
        hint = (
            f"`{pitch}` runs from an edge of one label to the same edge of the next, so it includes `{size}`."
        )
        raise refusal(where, f"the {count} of {name} overlap", hint)
    span_mm = (entry.get(count) - 1) * pitch_mm + size_mm
    start_mm = entry.get(start, max(0.0, (page_mm - span_mm) / 2))
    if start_mm + span_mm > page_mm + _ROUNDING_MM:
        message = (
            f"the {count} of {name} end at {figure(start_mm + span_mm)} mm on a page of {figure(page_mm)} mm"
        )
        raise refusal(where, message, f"Check `paper`, `{count}`, `{size}`, `{pitch}` and `{start}`.")
    return start_mm, pitch_mm
