"""A Word document, with real styles, lists, tables, links and page numbers."""

import io
from dataclasses import replace
from datetime import UTC, datetime
from itertools import pairwise
from typing import Any

import docx
import regex
from docx.enum.section import WD_ORIENTATION
from docx.enum.text import WD_ALIGN_PARAGRAPH
from docx.opc.constants import RELATIONSHIP_TYPE
from docx.shared import Pt

from iriis.files.studio.design import A4, PAGE_MARGIN
from iriis.files.studio.markdown import (
    Block,
    Paragraph,
    Picture,
    Span,
    Spans,
    Table,
    first_heading,
    is_wide,
    plain,
    with_title,
)
from iriis.files.studio.pictures import Prepared
from iriis.files.studio.text import runs_leftward
from iriis.files.studio.word_styles import INDENT, add_list, add_property, element, restyle

_STYLES = {"body": "Normal", "title": "Title", "quote": "Quote", "code": "Code"}
_SIDES = (WD_ALIGN_PARAGRAPH.LEFT, WD_ALIGN_PARAGRAPH.CENTER, WD_ALIGN_PARAGRAPH.RIGHT)
_LEFTWARD = r"[\p{bc=R}\p{bc=AL}]"
# Word orders a run by its flag, not by its letters. So each stretch of one direction is a run.
_STRETCH = {
    False: regex.compile(rf"({_LEFTWARD}(?:\P{{bc=L}}*{_LEFTWARD})?\p{{M}}*)"),
    True: regex.compile(r"(\p{bc=L}(?:[^\p{bc=R}\p{bc=AL}]*[\p{bc=L}0-9])?\p{M}*)"),
}


def write_word(blocks: list[Block], pictures: dict[int, Prepared]) -> bytes:
    writer = _Writer(is_wide(blocks))
    for block, after in pairwise([*with_title(blocks), None]):
        match block:
            case Paragraph():
                writer.paragraph(block, in_list=isinstance(after, Paragraph) and after.depth > 0)
            case Table():
                writer.table(block)
            case Picture(file, caption):
                writer.picture(pictures[file], caption)
            case _:
                writer.document.add_paragraph(style="Rule")
    about = writer.document.core_properties
    about.title, about.author, about.comments = first_heading(blocks)[:255], "", ""
    about.created = about.modified = datetime.now(UTC)
    content = io.BytesIO()
    writer.document.save(content)
    return content.getvalue()


class _Writer:
    def __init__(self, wide: bool) -> None:
        self.document: Any = docx.Document()
        restyle(self.document)
        # Finding a style by its name is slow enough to count in a long document.
        self._style_ids = {style.name: style.style_id for style in self.document.styles}
        self._lists: dict[int, int] = {}
        page = self.document.sections[0]
        across, down = A4[::-1] if wide else A4
        page.orientation = WD_ORIENTATION.LANDSCAPE if wide else WD_ORIENTATION.PORTRAIT
        page.page_width, page.page_height = Pt(across), Pt(down)
        page.left_margin = page.right_margin = page.top_margin = page.bottom_margin = Pt(
            PAGE_MARGIN
        )
        self._across, self._down = across - 2 * PAGE_MARGIN, down - 2 * PAGE_MARGIN
        footer = page.footer.paragraphs[0]
        footer.alignment = WD_ALIGN_PARAGRAPH.CENTER
        footer._p.append(
            element('<w:fldSimple w:instr="PAGE"><w:r><w:t>1</w:t></w:r></w:fldSimple>')
        )

    def paragraph(self, block: Paragraph, *, in_list: bool) -> None:
        """`in_list` is whether the next one is."""
        style = f"Heading {block.level}" if block.kind == "heading" else _STYLES[block.kind]
        if block.list_id and block.kind == "body":
            style = "List Bullet" if block.number is None else "List Number"
        paragraph = self.document.add_paragraph()
        self._fill(paragraph, style, block.spans, block.leftward)
        if block.list_id:
            if block.list_id not in self._lists:
                self._lists[block.list_id] = add_list(self.document, block.number)
            numbering = paragraph._p.get_or_add_pPr().get_or_add_numPr()
            numbering.get_or_add_ilvl().val = block.depth - 1
            numbering.get_or_add_numId().val = self._lists[block.list_id]
            if not in_list:
                paragraph.paragraph_format.space_after = Pt(10)
        elif block.depth:
            paragraph.paragraph_format.left_indent = Pt(INDENT * block.depth)

    def table(self, block: Table) -> None:
        size, widths = block.fit(self._across, 9.5)
        table = self.document.add_table(0, len(widths), "Plain Rows")
        table.autofit = False
        if block.leftward:
            table.table_direction = 1
        for column, width in zip(table.columns, widths, strict=True):
            column.width = Pt(width)
        for index, cells in enumerate(block.rows):
            row = table.add_row()
            if sum(len(plain(each)) for each in cells) < 600:
                row._tr.get_or_add_trPr().append(element("<w:cantSplit/>"))
            if not index:
                row._tr.get_or_add_trPr().append(element("<w:tblHeader/>"))
            for cell, spans, align in zip(row.cells, cells, block.aligns, strict=True):
                paragraph, leftward = cell.paragraphs[0], runs_leftward(plain(spans))
                style = "Table Text" if index else "Table Heading"
                spans = spans if index else tuple(replace(each, link="") for each in spans)
                self._fill(paragraph, style, spans, leftward, size if size < 9.5 else None)
                # A cell runs its own way, and keeps to its column's side.
                sides = _SIDES if leftward == block.leftward else _SIDES[::-1]
                paragraph.alignment = sides[("start", "center", "end").index(align)]
        self.document.add_paragraph(style="Table Text")  # Or two tables would become one.

    def picture(self, picture: Prepared, caption: str) -> None:
        across, down = picture.within(self._across, max(self._down * 0.55, 330))
        paragraph = self.document.add_paragraph(style="Figure")
        paragraph.paragraph_format.keep_with_next = bool(caption)
        shape = paragraph.add_run().add_picture(str(picture.path), Pt(across), Pt(down))
        shape._inline.docPr.set("descr", caption)
        shape._inline.attrib.update({f"dist{side}": "0" for side in "TBLR"})
        if caption:
            below = self.document.add_paragraph()
            self._fill(below, "Caption", (Span(caption),), runs_leftward(caption))

    def _fill(
        self, paragraph: Any, style: str, spans: Spans, leftward: bool, size: float | None = None
    ) -> None:
        paragraph._p.style = self._style_ids[style]
        if leftward:
            add_property(paragraph._p.get_or_add_pPr(), "<w:bidi/>")
        for span in spans:
            holder = paragraph._p
            if span.link:
                link = paragraph.part.relate_to(span.link, RELATIONSHIP_TYPE.HYPERLINK, True)
                holder = element(f'<w:hyperlink r:id="{link}"/>')
                paragraph._p.append(holder)
            for index, stretch in enumerate(_STRETCH[leftward].split(span.text)):
                if not stretch:
                    continue
                run = paragraph.add_run(stretch)
                holder.append(run._r)
                if span.link or (span.code and style != "Code"):
                    run._r.style = self._style_ids["Hyperlink" if span.link else "Inline Code"]
                flags = {"bold": span.bold, "cs_bold": span.bold, "strike": span.struck}
                flags |= {"italic": span.italic, "cs_italic": span.italic}
                for flag, on in (flags | {"rtl": bool(index % 2) != leftward}).items():
                    if on:
                        setattr(run.font, flag, True)
                if size:
                    run.font.size = Pt(size)
                    add_property(run._r.rPr, f'<w:szCs w:val="{size * 2:.0f}"/>')
