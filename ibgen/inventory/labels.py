"""Read the `labels` section."""

from collections.abc import Sequence

from ibgen.catalog.entries import look_up
from ibgen.diagnostics import Problems, quoted, refusal, suggest
from ibgen.inventory.numbers import read_numbering
from ibgen.inventory.patterns import read_pattern
from ibgen.model.hardware import Catalog
from ibgen.model.labels import LabelSettings, LabelStock, LabelWording, RailColor
from ibgen.model.notices import Where
from ibgen.model.patterns import CABLE_FIELDS, END_FIELDS, TextPattern
from ibgen.model.words import figure
from ibgen.reading.document import Value

_DEFAULTS = {
    "stock": "letter-flag",
    "roll": "roll-flag",
    "flat_stock": "letter-flat",
    "flat_roll": "roll-flat",
    "port_stock": "letter-port",
    "port_roll": "roll-port",
}
_ON_EACH_PAPER = {"flat_stock": ("letter-flat", "a4-flat"), "port_stock": ("letter-port", "a4-port")}
#: The keys that give a field its text.
_SOURCES = {"number": ("number", "number_list"), "color": ("rail_colors",)}
#: The twelve colors that fiber crews know from TIA-598, in its order, then other usual names.
_COLORS = {
    "blue": "1F5FD0",
    "orange": "F28500",
    "green": "1E9E46",
    "brown": "8B5A2B",
    "slate": "708090",
    "white": "FFFFFF",
    "red": "D62020",
    "black": "000000",
    "yellow": "F5D800",
    "violet": "8A3FC8",
    "rose": "F58FB5",
    "aqua": "2FD0D0",
    "gray": "8C8C8C",
    "grey": "8C8C8C",
    "purple": "8A3FC8",
    "pink": "F58FB5",
}


def read_labels(value: Value, catalog: Catalog) -> LabelSettings:
    problems = Problems()
    chosen: dict[str, LabelStock] = {}
    for key, default in _DEFAULTS.items():
        with problems.collect():
            named = value[key]
            stock = look_up(named, catalog.label_stock, "label stock") if named.given else None
            if not stock and key.endswith("_stock") and "stock" in chosen:
                stock = _on_same_paper(chosen["stock"], catalog, _ON_EACH_PAPER[key])
            chosen[key] = stock or catalog.label_stock[default]
            check_form(chosen[key], key.endswith("roll"), catalog, named.where)
    colors = _rail_colors(value["rail_colors"], problems)
    with problems.collect():
        numbering = read_numbering(value)
    wording = LabelWording(
        title=next(iter(_lines(value, "title", CABLE_FIELDS, problems)), None),
        lines=_lines(value, "lines", (*CABLE_FIELDS, *END_FIELDS), problems),
        extra_lines=_lines(value, "extra_lines", (*CABLE_FIELDS, *END_FIELDS), problems),
    )
    problems.raise_any()
    settings = LabelSettings(
        **chosen,
        dpi=value.get("dpi", 203),
        offset_x_mm=value.get("offset_x_mm", 0),
        offset_y_mm=value.get("offset_y_mm", 0),
        rail_colors=colors,
        numbering=numbering,
        wording=wording,
        where=value.where,
    )
    stocks = [settings.stock, settings.flat_stock]
    if value["port_stock"].given:
        stocks.append(settings.port_stock)
    check_offsets(settings, stocks)
    return settings


def _lines(labels: Value, key: str, fields: Sequence[str], problems: Problems) -> tuple[TextPattern, ...]:
    patterns = []
    for item in labels[key].each():
        with problems.collect():
            pattern = read_pattern(item, fields)
            for name, sources in _SOURCES.items():
                if name in pattern.fields and not any(
                    labels[s].given or labels[s].has_error for s in sources
                ):
                    message = f"`{{{name}}}` would be empty on every label"
                    raise refusal(item.where, message, f"Add `labels.{sources[0]}`, or remove the field.")
            # The fonts that every PDF viewer has are those of Western Europe.
            if unprintable := [letter for letter in pattern.text if not letter.encode("cp1252", "ignore")]:
                hint = "A label can hold the letters and signs of Western European languages."
                raise refusal(item.where, f"a label cannot show {quoted(unprintable[0])}", hint)
            if key == "title" and pattern.fields.isdisjoint(("id", "number")):
                raise refusal(item.where, "the title does not name its cable", "Use `{id}` or `{number}`.")
            patterns.append(pattern)
    return tuple(patterns)


def _rail_colors(value: Value, problems: Problems) -> dict[int, RailColor]:
    colors: dict[int, RailColor] = {}
    for rail, item in value.entries():
        name, _, rgb = item.data.partition("#")
        name = name.strip()
        if rgb or name.lower() in _COLORS:
            colors[int(rail)] = RailColor(name, rgb.upper() or _COLORS[name.lower()])
        else:
            hint = f'{suggest(name, _COLORS)} A color of your own is written in quotes: "teal #008080".'
            problems.add(item.where, f"there is no color {quoted(name)}", hint)
    return dict(sorted(colors.items()))


def check_form(stock: LabelStock, roll: bool, catalog: Catalog, where: Where) -> None:
    """Refuse a roll where a sheet is wanted, and the reverse."""
    if (stock.sheet is None) != roll:
        fitting = [other.name for other in catalog.label_stock.values() if (other.sheet is None) == roll]
        found, wanted = ("sheet", "roll") if roll else ("roll", "sheet")
        raise refusal(where, f"{quoted(stock.name)} is a {found}, not a {wanted}", suggest("", fitting))


def check_offsets(settings: LabelSettings, stocks: Sequence[LabelStock]) -> None:
    """Refuse an offset that would push some print off the page."""
    problems = Problems()
    for stock in stocks:
        assert stock.sheet
        first, last = stock.sheet.corner_mm(0), stock.sheet.corner_mm(stock.sheet.positions - 1)
        near, far = stock.faces[0], stock.faces[-1]
        right_mm = stock.sheet.width_mm - last[0] - far.x_mm - stock.face_width_mm
        below_mm = stock.sheet.height_mm - last[1] - far.y_mm - stock.face_height_mm
        for key, offset_mm, before_mm, after_mm in (
            ("offset_x_mm", settings.offset_x_mm, first[0] + near.x_mm, right_mm),
            ("offset_y_mm", settings.offset_y_mm, first[1] + near.y_mm, below_mm),
        ):
            least_mm, most_mm = -before_mm - stock.margin_mm, after_mm + stock.margin_mm
            if offset_mm and not least_mm <= offset_mm <= most_mm:
                problems.add(
                    settings.where,
                    f"`{key}: {figure(offset_mm)}` pushes the print of {quoted(stock.name)} off the page",
                    f"There is room for {figure(least_mm)} to {figure(most_mm)}. Measure a print at 100%.",
                )
    problems.raise_any()


def _on_same_paper(stock: LabelStock, catalog: Catalog, names: Sequence[str]) -> LabelStock | None:
    for other in (catalog.label_stock[name] for name in names):
        if other.sheet and stock.sheet and other.sheet.width_mm == stock.sheet.width_mm:
            return other
    return None
