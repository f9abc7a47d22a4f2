"""The parts of an xlsx file around its sheets: the list of tabs, the styles, and what ties them together."""

from collections.abc import Hashable, Iterable, Sequence
from html import escape
from typing import Literal, NamedTuple, TypeVar

from ibgen.rendering.files import WRITTEN_AT
from ibgen.rendering.workbook import Style

_FORMATS = "http://schemas.openxmlformats.org"
SHEET_NAMESPACE = f"{_FORMATS}/spreadsheetml/2006/main"
_RELATIONS = f"{_FORMATS}/officeDocument/2006/relationships"
_SHEET_TYPE = "application/vnd.openxmlformats-officedocument.spreadsheetml"
_PACKAGE_TYPE = "application/vnd.openxmlformats-package"
_PROPERTIES = (
    f'<cp:coreProperties xmlns:cp="{_FORMATS}/package/2006/metadata/core-properties"'
    ' xmlns:dc="http://purl.org/dc/elements/1.1/" xmlns:dcterms="http://purl.org/dc/terms/"'
    ' xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"><dc:creator>ibgen</dc:creator>'
    f'<dcterms:created xsi:type="dcterms:W3CDTF">{WRITTEN_AT.isoformat()}Z</dcterms:created>'
    f'<dcterms:modified xsi:type="dcterms:W3CDTF">{WRITTEN_AT.isoformat()}Z</dcterms:modified>'
    "</cp:coreProperties>"
)
_BUILT_IN_FORMATS = {"General": 0, "@": 49}
_FIRST_OWN_FORMAT = 164
_SIDES = ("left", "right", "top", "bottom")
_BORDERS = (
    "".join(f"<{side}/>" for side in _SIDES),
    "".join(f'<{side} style="thin"><color rgb="FF999999"/></{side}>' for side in _SIDES),
)
_Key = TypeVar("_Key", bound=Hashable)


class TabEntry(NamedTuple):
    """What the workbook says of one sheet. Each range is absolute, as `$A$1:$C$9`, or empty."""

    name: str
    filtered: str
    printed: str
    repeated: str
    state: Literal["visible", "hidden"]


class StyleTable:
    """Numbers the looks that a workbook's cells use."""

    def __init__(self) -> None:
        self._styles: dict[Style, int] = {}
        self._stand_ins: dict[str, int] = {}

    def cell_id(self, style: Style) -> int:
        """From 1, since 0 is the look of a cell that has none."""
        return 1 + _number(self._styles, style)

    def stand_in_id(self, text: str) -> int:
        """The conditional format that shows this text in place of any value."""
        return _number(self._stand_ins, text)

    def xml(self) -> str:
        # Column widths count in the first font. Calibri has wider stand-ins where it is missing.
        fonts = {'<font><sz val="10"/><name val="Arial"/><family val="2"/></font>': 0}
        fills = {'<patternFill patternType="none"/>': 0, '<patternFill patternType="gray125"/>': 1}
        formats: dict[str, int] = {}
        cells = ['<xf numFmtId="0" fontId="0" fillId="0" borderId="0" xfId="0"/>']
        cells += [_cell_format(style, fonts, fills, formats) for style in self._styles]
        conditional = []
        for text in self._stand_ins:
            code = ";".join(["".join(f"\\{char}" for char in text)] * 4)
            conditional.append(f"<dxf>{_number_format(code, _number(formats, code))}</dxf>")
        groups = {
            "numFmts": [_number_format(code, number) for code, number in formats.items()],
            "fonts": list(fonts),
            "fills": [f"<fill>{fill}</fill>" for fill in fills],
            "borders": [f"<border>{sides}<diagonal/></border>" for sides in _BORDERS],
            "cellStyleXfs": ['<xf numFmtId="0" fontId="0" fillId="0" borderId="0"/>'],
            "cellXfs": cells,
            "cellStyles": ['<cellStyle name="Normal" xfId="0" builtinId="0"/>'],
            "dxfs": conditional,
        }
        content = "".join(group(tag, items, f' count="{len(items)}"') for tag, items in groups.items())
        return f'<styleSheet xmlns="{SHEET_NAMESPACE}">{content}</styleSheet>'


def sheet_path(number: int) -> str:
    return f"xl/worksheets/sheet{number}.xml"


def package_parts(count: int) -> dict[str, str]:
    """By path: the parts that depend only on the number of sheets."""
    paths = [sheet_path(number) for number in range(1, count + 1)]
    types = {
        "xl/workbook.xml": f"{_SHEET_TYPE}.sheet.main",
        "xl/styles.xml": f"{_SHEET_TYPE}.styles",
        "docProps/core.xml": f"{_PACKAGE_TYPE}.core-properties",
        **dict.fromkeys(paths, f"{_SHEET_TYPE}.worksheet"),
    }
    overrides = (f'<Override PartName="/{path}" ContentType="{kind}+xml"/>' for path, kind in types.items())
    return {
        "[Content_Types].xml": (
            f'<Types xmlns="{_FORMATS}/package/2006/content-types">'
            f'<Default Extension="rels" ContentType="{_PACKAGE_TYPE}.relationships+xml"/>'
            f'<Default Extension="xml" ContentType="application/xml"/>{"".join(overrides)}</Types>'
        ),
        "_rels/.rels": _relations(
            (f"{_RELATIONS}/officeDocument", "xl/workbook.xml"),
            (f"{_FORMATS}/package/2006/relationships/metadata/core-properties", "docProps/core.xml"),
        ),
        "xl/_rels/workbook.xml.rels": _relations(
            *((f"{_RELATIONS}/worksheet", path.removeprefix("xl/")) for path in paths),
            (f"{_RELATIONS}/styles", "styles.xml"),
        ),
        "docProps/core.xml": _PROPERTIES,
    }


def workbook_part(tabs: Sequence[TabEntry]) -> str:
    sheets = (
        f'<sheet name="{tab.name}" sheetId="{n}" state="{tab.state}" r:id="rId{n}"/>'
        for n, tab in enumerate(tabs, 1)
    )
    names = []
    for index, tab in enumerate(tabs):
        ranges = {"_FilterDatabase": tab.filtered, "Print_Area": tab.printed, "Print_Titles": tab.repeated}
        for name, cells in ranges.items():
            hidden = ' hidden="1"' if name == "_FilterDatabase" else ""
            if cells:
                opening = f'<definedName name="_xlnm.{name}" localSheetId="{index}"{hidden}>'
                names.append(f"{opening}'{tab.name}'!{cells}</definedName>")
    return (
        f'<workbook xmlns="{SHEET_NAMESPACE}" xmlns:r="{_RELATIONS}"><workbookPr/>'
        f'<bookViews><workbookView tabRatio="600" activeTab="0"/></bookViews>{group("sheets", sheets)}'
        f'{group("definedNames", names)}<calcPr calcId="124519" fullCalcOnLoad="1"/></workbook>'
    )


def group(tag: str, items: Iterable[str], attributes: str = "") -> str:
    """Excel refuses a file that has one of these with nothing in it."""
    content = "".join(items)
    return content and f"<{tag}{attributes}>{content}</{tag}>"


def _number(numbers: dict[_Key, int], key: _Key) -> int:
    return numbers.setdefault(key, len(numbers))


def _relations(*links: tuple[str, str]) -> str:
    items = (
        f'<Relationship Id="rId{n}" Type="{kind}" Target="{to}"/>' for n, (kind, to) in enumerate(links, 1)
    )
    return group("Relationships", items, f' xmlns="{_FORMATS}/package/2006/relationships"')


def _number_format(code: str, number: int) -> str:
    return f'<numFmt numFmtId="{_FIRST_OWN_FORMAT + number}" formatCode="{escape(code)}"/>'


def _cell_format(style: Style, fonts: dict[str, int], fills: dict[str, int], formats: dict[str, int]) -> str:
    bold = "<b/>" if style.bold else ""
    font = (
        f'<font>{bold}<sz val="{style.size_pt:g}"/><color rgb="FF{style.color}"/><name val="Arial"/></font>'
    )
    fill = f'<patternFill patternType="solid"><fgColor rgb="FF{style.fill}"/></patternFill>'
    code = style.number_format
    if style.align == "right" and code != "@":
        code += "_)"  # a gap, so that a number does not run into the text on its right
    format_id = _BUILT_IN_FORMATS.get(code)
    if format_id is None:
        format_id = _FIRST_OWN_FORMAT + _number(formats, code)
    return (
        f'<xf numFmtId="{format_id}" fontId="{_number(fonts, font)}"'
        f' fillId="{_number(fills, fill) if style.fill else 0}" borderId="{style.border:d}" xfId="0"'
        ' applyNumberFormat="1" applyFont="1" applyFill="1" applyBorder="1" applyAlignment="1">'
        f'<alignment horizontal="{style.align}" vertical="{"top" if style.top else "center"}"'
        f' wrapText="{style.wrap:d}" shrinkToFit="{style.shrink:d}"/></xf>'
    )
