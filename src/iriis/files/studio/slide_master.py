"""An empty 16:9 presentation in our design, so that slides added by hand match."""

import re
from typing import Any

import pptx
from pptx.enum.dml import MSO_THEME_COLOR
from pptx.opc.constants import RELATIONSHIP_TYPE
from pptx.oxml import parse_xml
from pptx.oxml.ns import nsdecls, qn
from pptx.util import Pt

from iriis.files.studio import design
from iriis.files.studio.slide_plan import (
    BODY,
    COVER_TEXT,
    COVER_TITLE,
    HALVES,
    HEIGHT,
    TITLE,
    WIDTH,
    Box,
)

LAYOUTS = {
    "cover": "Title Slide",
    "content": "Title and Content",
    "section": "Section Header",
    "halves": "Two Content",
    "bare": "Title Only",
}
NUMBER = 12  # The index of the placeholder for a slide's number.

_FOOTERS: dict[int, Box] = {
    10: (60, 502, 200, 22),
    11: (300, 502, 360, 22),
    NUMBER: (800, 502, 100, 22),
}
_BOXES = {
    "cover": (COVER_TITLE, COVER_TEXT),
    "section": (COVER_TITLE, COVER_TEXT),
    "content": (TITLE, BODY),
    "halves": (TITLE, *HALVES),
    "bare": (TITLE,),
}
_THEME = {
    "dk1": design.INK,
    "lt1": design.PAPER,
    "dk2": design.MUTED,
    "lt2": design.WASH,
    **{f"accent{n}": colour for n, colour in enumerate(design.SERIES[:6], 1)},
    "hlink": design.ACCENT,
    "folHlink": design.ACCENT,
}


def element(xml: str) -> Any:
    return parse_xml(f"<a:root {nsdecls('a')}>{xml}</a:root>")[0]


def place(shape: Any, box: Box) -> None:
    shape.left, shape.top, shape.width, shape.height = (Pt(each) for each in box)


def new_presentation() -> Any:
    deck: Any = pptx.Presentation()
    deck.slide_width, deck.slide_height = Pt(WIDTH), Pt(HEIGHT)
    deck.element.sldSz.attrib.pop("type", None)
    _set_theme(deck.slide_master.part.part_related_by(RELATIONSHIP_TYPE.THEME))
    for shape, box in zip(
        deck.slide_master.placeholders, [TITLE, BODY, *_FOOTERS.values()], strict=True
    ):
        place(shape, box)
        for side in "lrtb":
            shape.text_frame._txBody.bodyPr.set(f"{side}Ins", "0")
    for layout in list(deck.slide_layouts):
        if layout.name not in LAYOUTS.values():
            deck.slide_layouts.remove(layout)
    for kind, name in LAYOUTS.items():
        layout, dark = deck.slide_layouts.get_by_name(name), kind == "cover"
        apart = kind in ("cover", "section")
        if apart:
            layout.background.fill.solid()
            colour = MSO_THEME_COLOR.ACCENT_1 if dark else MSO_THEME_COLOR.BACKGROUND_2
            layout.background.fill.fore_color.theme_color = colour
        for shape, box in zip(layout.placeholders, _BOXES[kind], strict=False):
            place(shape, box)
            if shape.placeholder_format.idx == 0:
                _set_style(shape, 42 if apart else 30, "bg1" if dark else "accent1", title=True)
            elif apart:
                _set_style(shape, 20, "bg1" if dark else "tx2", title=False)
    return deck


def _set_style(shape: Any, size: int, colour: str, *, title: bool) -> None:
    body = shape.text_frame._txBody
    body.bodyPr.set("anchor", "b" if title else "t")
    body.find(qn("a:lstStyle"))[:] = [
        element(
            '<a:lvl1pPr marL="0" indent="0" algn="l"><a:buNone/>'
            f'<a:defRPr sz="{size * 100}" b="{title:d}" cap="none">'
            f'<a:solidFill><a:schemeClr val="{colour}"/></a:solidFill></a:defRPr></a:lvl1pPr>'
        )
    ]


def _set_theme(part: Any) -> None:
    font = f'"{design.OFFICE_FONT}"'
    xml = re.sub('"Calibri"|"Times New Roman"|(?<=<a:cs typeface=)""', font, part.blob.decode())
    for name, colour in _THEME.items():
        new = f'<a:{name}><a:srgbClr val="{colour[1:].upper()}"/></a:{name}>'
        xml = re.sub(f"<a:{name}>.*?</a:{name}>", new, xml, count=1, flags=re.DOTALL)
    part._blob = xml.encode()
