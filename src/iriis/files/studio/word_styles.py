"""The styles and list definitions of a Word document. No text of the owner's passes here."""

from typing import Any

from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls, qn

from iriis.files.studio import design
from iriis.files.studio.markdown import DEEPEST_LIST

INDENT = 22

_INK, _MUTED, _RULE, _WASH, _ACCENT = (
    colour[1:] for colour in (design.INK, design.MUTED, design.RULE, design.WASH, design.ACCENT)
)
_SHADED = f'<w:shd w:val="clear" w:color="auto" w:fill="{_WASH}"/>'
_CENTRED = '<w:jc w:val="center"/>'
_KEPT = "<w:keepNext/><w:keepLines/>"
# Word refuses properties that are out of order. These may follow the ones that are added late.
_LATER = ("w:highlight", "w:u", "w:shd", "w:rtl", "w:spacing", "w:ind", "w:jc", "w:rPr")


def element(xml: str) -> Any:
    return parse_xml(f"<w:root {nsdecls('w', 'r')}>{xml}</w:root>")[0]


def add_property(properties: Any, xml: str) -> None:
    properties.insert_element_before(element(xml), *_LATER)


def _type(size: float, colour: str = _INK, *, bold: bool = False, font: str = "") -> str:
    font = font or design.OFFICE_FONT
    return (
        f'<w:rFonts w:ascii="{font}" w:hAnsi="{font}" w:cs="{font}"/>'
        f'{"<w:b/><w:bCs/>" * bold}<w:color w:val="{colour}"/>'
        f'<w:sz w:val="{size * 2:.0f}"/><w:szCs w:val="{size * 2:.0f}"/>'
    )


def _spacing(before: int, after: int, lines: float = 1) -> str:
    return (
        f'<w:spacing w:before="{before * 20}" w:after="{after * 20}" '
        f'w:line="{lines * 240:.0f}" w:lineRule="auto"/>'
    )


def _border(side: str, eighths: int, colour: str, space: int = 0) -> str:
    return f'<w:{side} w:val="single" w:sz="{eighths}" w:space="{space}" w:color="{colour}"/>'


def _heading(level: int) -> tuple[str, str]:
    paragraph = f'{_KEPT}{_spacing(18 if level == 1 else 12, 6)}<w:outlineLvl w:val="{level - 1}"/>'
    size = {1: 15, 2: 12}.get(level, 10.5)
    return paragraph, _type(size, _ACCENT if level == 1 else _INK, bold=True)


_PARAGRAPH_STYLES = {
    "Normal": (_spacing(0, 8, 1.2), _type(10.5)),
    "Title": (
        f"{_KEPT}<w:pBdr>{_border('bottom', 10, _ACCENT, 8)}</w:pBdr>{_spacing(0, 16)}",
        _type(24, bold=True),
    ),
    **{f"heading {level}": _heading(level) for level in range(1, 7)},
    "List Bullet": (_spacing(0, 4, 1.2), ""),
    "List Number": (_spacing(0, 4, 1.2), ""),
    "Quote": (
        f"<w:pBdr>{_border('left', 16, _RULE, 10)}</w:pBdr>{_spacing(6, 10, 1.2)}"
        '<w:ind w:left="240"/>',
        _type(10.5, _MUTED),
    ),
    "Code": (
        f"<w:pBdr>{''.join(_border(s, 4, _WASH, 6) for s in ('top', 'left', 'bottom', 'right'))}"
        f'</w:pBdr>{_SHADED}{_spacing(6, 12, 1.1)}<w:ind w:left="130" w:right="130"/>',
        _type(9, font=design.OFFICE_MONO),
    ),
    "Rule": (f"<w:pBdr>{_border('bottom', 4, _RULE)}</w:pBdr>{_spacing(0, 12)}", _type(4)),
    "Figure": (_spacing(8, 4) + _CENTRED, ""),
    "caption": (_spacing(0, 14) + _CENTRED, _type(9, _MUTED)),
    "footer": (_spacing(0, 0), _type(8.5, _MUTED)),
    "Table Text": (_spacing(0, 0, 1.05), _type(9.5)),
    "Table Heading": (_KEPT + _spacing(0, 0, 1.05), _type(9.5, "FFFFFF", bold=True)),
}
_CHARACTER_STYLES = {
    "Hyperlink": f'<w:color w:val="{_ACCENT}"/><w:u w:val="single"/>',
    "Inline Code": _type(9.5, font=design.OFFICE_MONO) + _SHADED,
}
_CELL_MARGINS = "".join(
    f'<w:{side} w:w="100" w:type="dxa"/>' for side in ("top", "left", "bottom", "right")
)
_TABLE_STYLE = (
    f"<w:tblPr><w:tblBorders>{_border('bottom', 4, _RULE)}{_border('insideH', 4, _RULE)}"
    f"</w:tblBorders><w:tblCellMar>{_CELL_MARGINS}</w:tblCellMar></w:tblPr>"
    '<w:tblStylePr w:type="firstRow"><w:tcPr>'
    f'<w:shd w:val="clear" w:color="auto" w:fill="{_ACCENT}"/></w:tcPr></w:tblStylePr>'
)


def restyle(document: Any) -> None:
    """Replaces the template's styles with ours."""
    styles = document.styles.element
    for style in styles.findall(qn("w:style")):
        if not style.default or style.styleId == "Normal":
            styles.remove(style)

    def add(kind: str, name: str, body: str) -> None:
        default = ' w:default="1"' * (name == "Normal")
        styles.append(
            element(
                f'<w:style w:type="{kind}" w:styleId="{name.title().replace(" ", "")}"{default}>'
                f'<w:name w:val="{name}"/>{body}</w:style>'
            )
        )

    for name, (paragraph, run) in _PARAGRAPH_STYLES.items():
        parent = '<w:basedOn w:val="Normal"/>' * (name != "Normal")
        after = '<w:next w:val="Normal"/>' * name.startswith(("Title", "heading"))
        body = f"{parent}{after}<w:qFormat/><w:pPr>{paragraph}</w:pPr><w:rPr>{run}</w:rPr>"
        add("paragraph", name, body)
    for name, run in _CHARACTER_STYLES.items():
        add("character", name, f"<w:rPr>{run}</w:rPr>")
    add("table", "Plain Rows", _TABLE_STYLE)
    numbering = document.part.numbering_part.element
    numbering[:] = []
    # Otherwise Word opens it in compatibility mode.
    for setting in document.settings.element.iter(qn("w:compatSetting")):
        if setting.get(qn("w:name")) == "compatibilityMode":
            setting.set(qn("w:val"), "15")


def add_list(document: Any, start: int | None) -> int:
    """A list that counts on its own from `start`, or has bullets. Its id is returned."""
    numbering = document.part.numbering_part.element
    levels = "".join(
        f'<w:lvl w:ilvl="{level}"><w:start w:val="{1 if start is None else start}"/>'
        f'<w:numFmt w:val="{"bullet" if start is None else "decimal"}"/>'
        f'<w:lvlText w:val="{"•–"[level % 2] if start is None else f"%{level + 1}."}"/>'
        f'<w:pPr><w:ind w:left="{INDENT * 20 * (level + 1)}" w:hanging="360"/></w:pPr>'
        f'<w:rPr><w:color w:val="{_ACCENT}"/></w:rPr></w:lvl>'
        for level in range(DEEPEST_LIST)
    )
    made = len(numbering) // 2
    definition = f'<w:abstractNum w:abstractNumId="{made}">{levels}</w:abstractNum>'
    numbering.insert(made, element(definition))
    numbering.append(
        element(f'<w:num w:numId="{made + 1}"><w:abstractNumId w:val="{made}"/></w:num>')
    )
    return made + 1
