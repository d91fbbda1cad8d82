import base64
import io
import json

import pypdfium2
import pytest
from fontTools.fontBuilder import FontBuilder
from fontTools.pens.ttGlyphPen import TTGlyphPen
from mcp import Client
from PIL import Image

from iriis.core.errors import IriisError
from iriis.core.settings import Settings
from iriis.core.tools import StoredFile
from iriis.files.studio.font_packs import CJK, EMOJI, SCRIPTS, Pack, font_folders, packs_for
from iriis.files.studio.typesetter import Typesetter
from iriis.servers import studio
from iriis.store import files
from iriis.tools.results import read_result
from tests.servers.calling import call

RARE = "\U0010fffd"


@pytest.fixture
def settings(tmp_path):
    return Settings(home=tmp_path, cache=tmp_path)


async def test_the_schemas_are_small_and_have_no_unions(settings):
    async with Client(studio.build(settings, None)) as client:
        tools = (await client.list_tools()).tools
    written = json.dumps([[each.name, each.description, each.input_schema] for each in tools])
    assert len(tools) == 7
    assert len(written) < 4600
    assert "anyOf" not in written


async def test_bad_arguments_are_named(settings):
    answer = await call(studio.build(settings, None), "create_chart", labels="a", series=["lots"])
    assert "`series.0.values.0`: 'lots' is not a usable number" in answer


async def test_a_pdf_has_its_picture_and_owns_up_to_a_missing_font(settings, db, monkeypatch):
    async def offline(pack, cache):
        raise IriisError("Noto Sans could not be downloaded.")

    monkeypatch.setattr(Pack, "install", offline)
    monkeypatch.setattr(studio, "packs_for", lambda _: {SCRIPTS})
    Image.new("RGB", (30, 20)).save(png := io.BytesIO(), "PNG")
    photo = await files.add(db, "a.png", "image/png", png.getvalue(), action="")
    async with Client(studio.build(settings, db)) as client:
        arguments = {"name": "../Отчёт #1.pdf", "markdown": f"{RARE} ![](file:{photo.id})"}
        result = await client.call_tool("create_pdf", arguments)
    text, [stored] = await read_result(db, result, "")
    assert stored == StoredFile(stored.id, "Отчёт 1.pdf", "application/pdf")
    assert "(U+10FFFD), so they show as boxes" in text and "could not be downloaded" in text
    page = pypdfium2.PdfDocument(base64.b64decode(result.content[0].resource.blob))[0]
    assert len([*page.get_objects([pypdfium2.raw.FPDF_PAGEOBJ_IMAGE])]) == 1


def test_each_script_has_its_pack():
    found = [packs_for(each) for each in ("漢かな한。", "कไ", "🎉🇯", RARE)]
    assert found == [{CJK}, {SCRIPTS}, {EMOJI}, set()]


def test_an_installed_pack_is_used(tmp_path):
    font, glyphs = FontBuilder(1000), [".notdef", "rare"]
    font.setupGlyphOrder(glyphs)
    font.setupCharacterMap({ord(RARE): "rare"})
    font.setupGlyf({name: TTGlyphPen(None).glyph() for name in glyphs})
    font.setupHorizontalMetrics(dict.fromkeys(glyphs, (500, 0)))
    font.setupHorizontalHeader()
    font.setupNameTable({"familyName": "Rare", "styleName": "Regular", "psName": "Rare"})
    font.setupOS2()
    font.setupPost()
    (SCRIPTS.prefix(tmp_path) / "fonts").mkdir(parents=True)
    font.save(SCRIPTS.prefix(tmp_path) / "fonts" / "rare.ttf")
    assert Typesetter(RARE, font_folders(tmp_path), tmp_path).missing == RARE
    (SCRIPTS.prefix(tmp_path) / ".complete").touch()
    typesetter = Typesetter(RARE, font_folders(tmp_path), tmp_path)
    assert (typesetter.missing, typesetter.families[-1]) == ("", "Rare")


@pytest.mark.slow
async def test_fonts_are_downloaded_when_first_needed(settings):
    async with Client(studio.build(settings, None)) as client:
        result = await client.call_tool("create_pdf", {"markdown": "नमस्ते สวัสดี 𒀀"})
    assert [block.type for block in result.content] == ["resource"]
