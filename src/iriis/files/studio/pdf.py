"""A PDF. The layout is in document.typ."""

from dataclasses import asdict

from iriis.files.studio.design import A4, PAGE_MARGIN
from iriis.files.studio.markdown import (
    LONGEST_CELL_WORD,
    Block,
    Paragraph,
    Picture,
    Table,
    first_heading,
    is_wide,
    plain,
    with_title,
)
from iriis.files.studio.pictures import Prepared
from iriis.files.studio.text import runs_leftward
from iriis.files.studio.typesetter import Typesetter


def write_pdf(blocks: list[Block], pictures: dict[int, Prepared], typesetter: Typesetter) -> bytes:
    wide = is_wide(blocks)
    across, down = (side - 2 * PAGE_MARGIN for side in (A4[::-1] if wide else A4))

    def described(block: Block) -> dict[str, object]:
        match block:
            case Paragraph():
                return asdict(block)
            case Table():
                size, widths = block.fit(across, 9.5)
                ways = [[runs_leftward(plain(cell)) for cell in row] for row in block.rows]
                return asdict(block) | {
                    "kind": "table",
                    "size": size,
                    "widths": widths,
                    "ways": ways,
                }
            case Picture(file, caption, is_small):
                height = down / 4 if is_small else max(down * 0.55, 330)
                return {
                    "kind": "picture",
                    "path": pictures[file].path.name,
                    "width": pictures[file].within(across, height)[0],
                    "caption": caption,
                    "leftward": runs_leftward(caption),
                }
        return {"kind": "rule"}

    page = {"wide": wide, "margin": PAGE_MARGIN, "longest_cell_word": LONGEST_CELL_WORD}
    content = {"title": first_heading(blocks), "blocks": [*map(described, with_title(blocks))]}
    return typesetter.pdf("document.typ", {**page, **content})
