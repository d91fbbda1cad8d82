"""A slide deck, with real placeholders, lists, tables and notes."""

import io
from copy import deepcopy
from dataclasses import replace
from datetime import UTC, datetime
from typing import Any

import regex
from pptx.enum.dml import MSO_THEME_COLOR
from pptx.enum.text import MSO_ANCHOR
from pptx.util import Pt

from iriis.core.errors import FileError
from iriis.core.text import shorten
from iriis.files.studio import slide_plan as plan
from iriis.files.studio.design import OFFICE_MONO, RULE
from iriis.files.studio.markdown import Block, Paragraph, Picture, Span, Table, first_heading, plain
from iriis.files.studio.pictures import Prepared
from iriis.files.studio.slide_master import LAYOUTS, NUMBER, element, new_presentation, place
from iriis.files.studio.slide_plan import Box, Piece, Slide
from iriis.files.studio.text import runs_leftward

_UNSTYLED_TABLE = "{2D5ABB26-0587-4C30-8999-92F81FD0307C}"
# PowerPoint orders punctuation by the language of its run.
_LANGUAGES = {"ar-SA": regex.compile(r"\p{Arabic}"), "he-IL": regex.compile(r"\p{Hebrew}")}


def write_slides(blocks: list[Block], pictures: dict[int, Prepared]) -> bytes:
    deck = new_presentation()
    for planned in plan.plan_slides(blocks):
        _add_slide(deck, planned, pictures)
    about = deck.core_properties
    about.title = first_heading(blocks)[:255]
    about.author = about.last_modified_by = about.comments = ""
    about.created = about.modified = datetime.now(UTC)
    content = io.BytesIO()
    deck.save(content)
    return content.getvalue()


def _add_slide(deck: Any, planned: Slide, pictures: dict[int, Prepared]) -> None:
    apart = planned.layout in ("cover", "section")
    worded = apart or any(isinstance(piece.content, list) for piece in planned.pieces)
    layout = deck.slide_layouts.get_by_name(LAYOUTS[planned.layout if worded else "bare"])
    slide = deck.slides.add_slide(layout)
    title, *free = slide.placeholders
    if planned.title.spans:
        box, largest = (plan.COVER_TITLE, 42) if apart else (plan.TITLE, 30)
        size = plan.fitting_size(planned.title.text, box, largest)
        _write(title.text_frame.paragraphs[0], replace(planned.title, level=0), size)
    for piece in planned.pieces:
        match piece.content:
            case Table() as table:
                _add_table(slide, table, piece)
            case Picture(file, caption):
                _add_picture(slide, pictures[file], caption, piece.box)
            case list() as paragraphs:
                shape = free.pop(0) if free else _text_box(slide, piece.box)
                if planned.layout == "halves" or len(planned.pieces) > 1:
                    place(shape, piece.box)
                _write_all(shape.text_frame, paragraphs, piece.size)
    for shape in free if planned.title.spans else [title, *free]:
        shape.element.getparent().remove(shape.element)
    if not apart:
        number = deepcopy(layout.placeholders.get(idx=NUMBER).element)
        number.nvSpPr.cNvPr.set("id", str(slide.shapes._next_shape_id))
        number.xpath(".//a:fld/a:t")[0].text = str(len(deck.slides))
        slide.shapes.element.insert_element_before(number, "p:extLst")
    if notes := "\n".join(planned.notes).strip():
        frame = slide.notes_slide.notes_text_frame
        frame.text = notes
        for paragraph in frame.paragraphs:
            if runs_leftward(paragraph.text):
                paragraph._p.get_or_add_pPr().attrib.update({"rtl": "1", "algn": "r"})


def _text_box(slide: Any, box: Box) -> Any:
    shape = slide.shapes.add_textbox(*(Pt(each) for each in box))
    frame = shape.text_frame
    frame.word_wrap = True
    frame.margin_left = frame.margin_right = frame.margin_top = frame.margin_bottom = 0
    return shape


def _write_all(frame: Any, blocks: list[Paragraph], size: float) -> None:
    # PowerPoint counts on while items of one level name the same start.
    starts: dict[int, tuple[int, int]] = {}
    for index, block in enumerate(blocks):
        paragraph = frame.add_paragraph() if index else frame.paragraphs[0]
        _write(paragraph, block, size * (plan.CODE if block.kind == "code" else 1))
        paragraph.space_after = Pt(size * plan.GAP)
        paragraph.level = level = max(0, block.depth - bool(block.list_id))
        properties = paragraph._p.get_or_add_pPr()
        indent = plan.INDENT * size
        properties.set("marL", str(Pt(indent * (block.depth + (block.kind == "quote")))))
        properties.set("indent", str(Pt(-indent if block.list_id else 0)))
        starts = {at: run for at, run in starts.items() if at < level or run[0] == block.list_id}
        if not block.list_id:
            properties.append(element("<a:buNone/>"))
            continue
        properties.append(element('<a:buClr><a:schemeClr val="accent1"/></a:buClr>'))
        if block.number is None:
            properties.append(element(f'<a:buChar char="{"•–"[level % 2]}"/>'))
        else:
            _, start = starts.setdefault(level, (block.list_id, min(max(block.number, 1), 32767)))
            properties.append(element(f'<a:buAutoNum type="arabicPeriod" startAt="{start}"/>'))


def _write(paragraph: Any, block: Paragraph, size: float, align: str = "") -> None:
    # An exact spacing keeps the height that was planned, whichever font stands in for a script.
    paragraph.line_spacing, paragraph.space_before = Pt(size * plan.LINE), Pt(0)
    properties = paragraph._p.get_or_add_pPr()
    properties.set("algn", align or ("r" if block.leftward else "l"))
    properties.set("rtl", f"{block.leftward:d}")
    for span in block.spans:
        for index, line in enumerate(span.text.split("\n")):
            if index:
                paragraph._p.add_br().get_or_add_rPr().set("sz", str(round(size * 100)))
            if not line:
                continue
            run = paragraph.add_run()
            run.text, run.font.size = line, Pt(size)
            run.font.bold = span.bold or bool(block.level) or None
            run.font.italic = span.italic or block.kind == "quote" or None
            if span.struck:
                run.font._rPr.set("strike", "sngStrike")
            if span.code:
                run.font.name = OFFICE_MONO
            if span.link:
                run.hyperlink.address = span.link
            for language, letters in _LANGUAGES.items():
                if letters.search(line):
                    run.font._rPr.set("lang", language)
    if not block.spans:
        paragraph._p.get_or_add_endParaRPr().set("sz", str(round(size * 100)))


def _add_table(slide: Any, block: Table, piece: Piece) -> None:
    if block.leftward:  # Not every program heeds a table's own direction.
        block = replace(
            block, rows=tuple(row[::-1] for row in block.rows), aligns=block.aligns[::-1]
        )
    size, widths = block.fit(piece.box[2], piece.size)
    table = slide.shapes.add_table(len(block.rows), len(widths), *map(Pt, piece.box)).table
    table.horz_banding = False
    table._tbl.tblPr[0].text = _UNSTYLED_TABLE

    for column, width in zip(table.columns, widths, strict=True):
        column.width = Pt(width)
    sides = dict(zip(("start", "end"), "rl" if block.leftward else "lr", strict=True))
    heights = plan.row_heights(block, piece.box[2], piece.size)
    for index, (row, cells) in enumerate(zip(table.rows, block.rows, strict=True)):
        row.height = Pt(heights[index])
        for cell, spans, align in zip(row.cells, cells, block.aligns, strict=True):
            cell.vertical_anchor = MSO_ANCHOR.MIDDLE
            cell.margin_left = cell.margin_right = Pt(size * 0.6)
            cell.margin_top = cell.margin_bottom = Pt(size * plan.CELL_PADDING)
            spans = spans if index else tuple(replace(each, bold=True, link="") for each in spans)
            paragraph = cell.text_frame.paragraphs[0]
            text = Paragraph(spans, leftward=runs_leftward(plain(spans)))
            _write(paragraph, text, size, sides.get(align, "ctr"))
            if index:
                colour = f'<a:solidFill><a:srgbClr val="{RULE[1:]}"/></a:solidFill>'
                cell._tc.get_or_add_tcPr().append(element(f'<a:lnB w="9525">{colour}</a:lnB>'))
                continue
            cell.fill.solid()
            cell.fill.fore_color.theme_color = MSO_THEME_COLOR.ACCENT_1
            for run in paragraph.runs:
                run.font.color.theme_color = MSO_THEME_COLOR.BACKGROUND_1


def _add_picture(slide: Any, picture: Prepared, caption: str, box: Box) -> None:
    left, top, across, down = box
    below = plan.caption_height(caption, across)
    if below > down / 2:
        raise FileError(f"“{shorten(caption, 40)}” is too long for a caption. Shorten it.")
    width, height = picture.within(across, down - below)
    frame = (left + (across - width) / 2, top, width, height)
    shape = slide.shapes.add_picture(str(picture.path), *map(Pt, frame))
    shape.element.nvPicPr.cNvPr.set("descr", caption)
    if caption:
        text = _text_box(slide, (left, top + height + 6, across, below - 6)).text_frame
        block = Paragraph((Span(caption),), leftward=runs_leftward(caption))
        _write(text.paragraphs[0], block, plan.CAPTION, "ctr")
        for run in text.paragraphs[0].runs:
            run.font.color.theme_color = MSO_THEME_COLOR.TEXT_2
