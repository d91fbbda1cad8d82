"""The job that makes one file in a child process. Each format imports only what it needs."""

import base64
import html
import json
import os
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING

from pydantic import BaseModel, JsonValue

from iriis.core.errors import FileError, IriisError
from iriis.files.studio.font_packs import font_folders
from iriis.files.studio.requests import Chart, Document, Plot, Sketch, Workbook

if TYPE_CHECKING:
    from iriis.files.studio.typesetter import Typesetter

REQUESTS: dict[str, type[BaseModel]] = {
    "chart": Chart,
    "plot": Plot,
    "sketch": Sketch,
    "spreadsheet": Workbook,
    **dict.fromkeys(("pdf", "word_document", "slides"), Document),
}


@dataclass
class Made:
    """`missing` has the characters that no font could draw."""

    content: bytes = b""
    title: str = ""
    missing: str = ""
    notes: list[str] = field(default_factory=list)


def run(kind: str, arguments: JsonValue, folder: str, cache: str) -> Iterator[JsonValue]:
    os.environ["MPLCONFIGDIR"] = str(Path(cache) / "matplotlib")
    try:
        made = make(kind, arguments, Path(folder), font_folders(Path(cache)))
    except (IriisError, MemoryError):
        raise
    except Exception as error:
        raise FileError(
            f"It could not be laid out ({type(error).__name__}). Try simpler content."
        ) from None
    yield vars(made) | {"content": base64.b64encode(made.content).decode()}


def make(kind: str, arguments: JsonValue, folder: Path, fonts: list[Path]) -> Made:
    """`folder` holds the pictures that the request names, and nothing else."""
    request, made = REQUESTS[kind].model_validate(arguments), Made()

    def typesetter() -> "Typesetter":
        from iriis.files.studio.typesetter import Typesetter

        text = html.unescape(json.dumps(request.model_dump(), ensure_ascii=False))
        setter = Typesetter(text, fonts, folder)
        made.missing = setter.missing
        return setter

    match request:
        case Chart():
            from iriis.files.studio.charts import draw_chart

            made.title, made.content = request.title, draw_chart(request, typesetter(), made.notes)
        case Plot():
            from iriis.files.studio.plots import draw_plot

            made.title, made.content = request.title, draw_plot(request, typesetter(), made.notes)
        case Sketch():
            from iriis.files.studio.sketches import draw_sketch

            made.title, made.content = request.title, draw_sketch(request, typesetter())
        case Workbook():
            from iriis.files.studio.spreadsheets import write_workbook

            made.title = request.name or request.sheets[0].name
            made.content = write_workbook(request, made.notes)
        case Document():
            from iriis.files.studio.markdown import first_heading, read_markdown
            from iriis.files.studio.pictures import prepare

            blocks = read_markdown(request.markdown, made.notes)
            pictures = prepare(blocks, folder)
            made.title = request.name or first_heading(blocks)
            if kind == "pdf":
                from iriis.files.studio.pdf import write_pdf

                made.content = write_pdf(blocks, pictures, typesetter())
            elif kind == "slides":
                from iriis.files.studio.slides import write_slides

                made.content = write_slides(blocks, pictures)
            else:
                from iriis.files.studio.word import write_word

                made.content = write_word(blocks, pictures)
    return made
