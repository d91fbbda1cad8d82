import pytest

from tests.files.documents import SPACES, office, open_document, refusal_of, text_of, xml


def run(text):
    return f"<w:r><w:t>{text}</w:t></w:r>"


def para(text, properties="", more=""):
    return f"<w:p><w:pPr>{properties}</w:pPr>{run(text)}{more}</w:p>"


def cell(inside, properties=""):
    return f"<w:tc><w:tcPr>{properties}</w:tcPr>{inside}</w:tc>"


def table(*rows):
    return "<w:tbl>" + "".join(f"<w:tr>{row}</w:tr>" for row in rows) + "</w:tbl>"


def word(body, **parts):
    return office("word/document.xml", xml("w:document", f"<w:body>{body}</w:body>"), **parts)


BOX = f"<w:txbxContent>{para('Boxed')}</w:txbxContent>"
HALF = "<m:f><m:num><m:t>1</m:t></m:num><m:den><m:t>2</m:t></m:den></m:f>"
FIELD = (
    '<w:fldChar w:fldCharType="begin"/><w:instrText>HYPERLINK "https://b.example"</w:instrText>'
    f'{run("B")}<w:fldChar w:fldCharType="end"/>'
)


@pytest.mark.parametrize(
    ("inside", "expected"),
    [
        (f"<w:ins>{run('new')}</w:ins><w:del>{run('old')}</w:del>", "A new."),
        (f"<w:moveFrom>{run('x')}</w:moveFrom><w:moveTo>{run('x')}</w:moveTo>", "A x."),
        (f"<w:sdt><w:sdtContent>{run('chosen')}</w:sdtContent></w:sdt>", "A chosen."),
        (f'<w:hyperlink r:id="hyperlink">{run("B")}</w:hyperlink>', "A [B](https://a.example)."),
        (FIELD, "A B (https://b.example)."),
        (f"<m:oMath><m:t>x=</m:t>{HALF}</m:oMath>", "A x=1/2."),
        ('<wp:docPr descr="A barn"/>', "A .\n\n[Picture: A barn]"),
        (
            f"<mc:AlternateContent><mc:Choice>{BOX}</mc:Choice>"
            f"<mc:Fallback>{BOX}</mc:Fallback></mc:AlternateContent>",
            "A .\n\nBoxed",
        ),
    ],
    ids=lambda each: each[:12],
)
def test_what_a_paragraph_may_hold(tmp_path, inside, expected):
    data = word(para("A ", more=inside + run(".")), hyperlink="https://a.example")
    assert text_of(tmp_path, "a", data) == expected


def test_headers_notes_and_comments_are_kept(tmp_path):
    marks = "".join(f'<w:{k}Reference w:id="2"/>' for k in ("footnote", "endnote", "comment"))
    data = word(
        para("Rent", more=marks),
        header=xml("w:hdr", para("Draft")),
        footer=xml("w:ftr", para("Private")),
        footnotes=xml("w:footnotes", f'<w:footnote w:id="2">{para("Monthly")}</w:footnote>'),
        endnotes=xml("w:endnotes", f'<w:endnote w:id="2">{para("In euros")}</w:endnote>'),
        comments=xml("w:c", f'<w:comment w:id="2" w:author="Ada">{para("High")}</w:comment>'),
    )
    assert text_of(tmp_path, "a", data) == (
        "[Header: Draft]\n\nRent[^2][^e2] [Comment by Ada: High]\n\n"
        "[^2]: Monthly\n[^e2]: In euros\n[Footer: Private]"
    )


def test_headings_and_clauses_have_the_numbers_that_word_shows(tmp_path):
    levels = "".join(
        f'<w:lvl w:ilvl="{n}"><w:numFmt w:val="{style}"/><w:lvlText w:val="{text}"/></w:lvl>'
        for n, (style, text) in enumerate(
            [("upperRoman", "%1."), ("lowerLetter", "%1(%2)"), ("bullet", "o")]
        )
    )
    numbering = (
        f'<w:abstractNum w:abstractNumId="0">{levels}</w:abstractNum>'
        '<w:num w:numId="1"><w:abstractNumId w:val="0"/></w:num>'
    )
    style = (
        '<w:style w:styleId="Titre1"><w:name w:val="heading 1"/>'
        '<w:pPr><w:numPr><w:numId w:val="1"/></w:numPr></w:pPr></w:style>'
    )
    top = '<w:pStyle w:val="Titre1"/>'
    sub, dot = (f'<w:numPr><w:ilvl w:val="{n}"/><w:numId w:val="1"/></w:numPr>' for n in (1, 2))
    body = map(para, "ABCDEF", (top, sub, sub, dot, top, sub))
    data = word("".join(body), numbering=xml("w:n", numbering), styles=xml("w:styles", style))
    assert text_of(tmp_path, "a", data) == (
        "# I. A\n\n  I(a) B\n  I(b) C\n    - D\n\n# II. E\n\n  II(a) F"
    )


def test_merged_and_nested_cells_stay_in_their_columns(tmp_path):
    inner = table(cell(para("x")) + cell(para("y|z")), cell(para("1")) + cell(para("2")))
    body = table(
        cell(para("Wide"), '<w:gridSpan w:val="2"/>') + cell(para("C")),
        cell(para("Tall"), '<w:vMerge w:val="restart"/>') + cell(para("b")) + cell(inner),
        cell("<w:p/>", "<w:vMerge/>") + cell(para("d") + para("e")) + cell("<w:p/>"),
    )
    assert text_of(tmp_path, "a", word(body)).splitlines() == [
        "| Wide |  | C |",
        "| --- | --- | --- |",
        "| Tall | b | x; y\\|z<br>1; 2 |",
        "| Tall | d<br>e |  |",
    ]


def test_a_wrapped_web_page_is_read(tmp_path):
    data = word('<w:altChunk r:id="aFChunk"/>', aFChunk="<h1>Café</h1>")
    assert text_of(tmp_path, "a", data) == "# Café"


def test_odt_and_rtf(tmp_path):
    body = (
        "<text:tracked-changes><text:p>Gone</text:p></text:tracked-changes>"
        '<text:h text:outline-level="2">Plan</text:h>'
        "<text:list><text:list-item><text:p>Buy<text:s/>milk<text:note><text:note-body>"
        "<text:p>Oat</text:p></text:note-body></text:note></text:p></text:list-item></text:list>"
    )
    assert text_of(tmp_path, "a", open_document("text", body)) == (
        "## Plan\n\n- Buy milk [Note: Oat]"
    )
    rtf = rb"{\rtf1\ansi Caf\'e9\par \u-10179?\u-8704?}"
    assert text_of(tmp_path, "a", rtf) == "Café\n😀"
    assert "cut short" in refusal_of(tmp_path, "a", rtf[:-5])


def with_entities(entities):
    body = f"<w:document {SPACES}><w:body>{para('&e9;')}</w:body></w:document>"
    return office("word/document.xml", f"<!DOCTYPE d [{entities}]>{body}")


def test_files_that_expand_or_hold_nothing_are_refused(tmp_path):
    laughs = "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(9))
    assert "expands" in refusal_of(tmp_path, "a", with_entities('<!ENTITY e0 "ha">' + laughs))
    assert "expands" in refusal_of(tmp_path, "a", word("<w:p/>" * 6_500_000))
    assert "empty" in refusal_of(tmp_path, "a", word("<w:p/>"))


def test_an_entity_never_brings_in_another_file(tmp_path):
    other = tmp_path / "other.txt"
    other.write_text("private")
    data = with_entities(f'<!ENTITY e9 SYSTEM "{other.as_uri()}">')
    assert "damaged" in refusal_of(tmp_path, "a", data)
