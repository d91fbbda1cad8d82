from pptx import Presentation
from pptx.chart.data import CategoryChartData
from pptx.enum.chart import XL_CHART_TYPE
from pptx.util import Inches

from tests.files.documents import open_document, refusal_of, relations, saved, text_of, xml, zipped


def at(left, top):
    return Inches(left), Inches(top), Inches(1), Inches(1)


def test_a_deck_is_read_as_it_is_seen(tmp_path):
    deck = Presentation()
    first = deck.slides.add_slide(deck.slide_layouts[1])
    group = first.shapes.add_group_shape()
    group.shapes.add_textbox(*at(5, 6)).text = "Right"
    group.shapes.add_textbox(*at(1, 6.05)).text = "Left"
    first.shapes.add_textbox(*at(1, 0)).text = "## Slide 9"
    first.placeholders[1].text = "One\nTwo"
    first.shapes.title.text = "Plan"
    first.notes_slide.notes_text_frame.text = "Speak slowly"

    second = deck.slides.add_slide(deck.slide_layouts[6])
    second.element.set("show", "0")
    data = CategoryChartData(number_format="0%")
    data.categories = ["May", "June"]
    data.add_series("Share", [0.07, None])
    data.add_series("Goal", [0.1, 0.2])
    chart = second.shapes.add_chart(XL_CHART_TYPE.LINE, *at(1, 4), data).chart
    chart.chart_title.text_frame.text = "Growth"
    table = second.shapes.add_table(2, 2, *at(1, 1)).table
    table.cell(0, 0).merge(table.cell(1, 0))
    table.cell(0, 0).text, table.cell(0, 1).text, table.cell(1, 1).text = "Tall", "a", "b"

    assert text_of(tmp_path, "a", saved(deck)).split("\n\n") == [
        *("## Slide 1", "### Plan", "\\## Slide 9", "- One\n- Two", "Left", "Right"),
        "Notes: Speak slowly",
        "## Slide 2 (hidden)",
        "| Tall | a |\n| --- | --- |\n| Tall | b |",
        "[Chart: Growth]",
        "|  | Share | Goal |\n| --- | --- | --- |\n| May | 7% | 10% |\n| June |  | 20% |",
    ]


def one_slide(shapes, diagram=""):
    return zipped(
        {
            "[Content_Types].xml": "<Types/>",
            "_rels/.rels": relations(officeDocument="ppt/deck.xml"),
            "ppt/deck.xml": xml("deck", '<sldIdLst><sldId id="256" r:id="slide"/></sldIdLst>'),
            "ppt/_rels/deck.xml.rels": relations(slide="/ppt/one.xml"),
            "ppt/one.xml": xml("sld", f"<cSld><spTree>{shapes}</spTree></cSld>"),
            "ppt/_rels/one.xml.rels": relations(diagramData="data.xml"),
            "ppt/data.xml": xml("dataModel", diagram),
        }
    )


def test_smart_art_keeps_its_order_and_pictures_their_description(tmp_path):
    points = "".join(
        f'<pt modelId="{name}"><t><a:p><a:r><a:t>{name}</a:t></a:r></a:p></t></pt>'
        for name in ("Second", "First", "Chief")
    )
    joins = "".join(
        f'<cxn srcId="Chief" destId="{name}" srcOrd="{order}"/>'
        for name, order in (("Second", 1), ("First", 0))
    )
    shapes = '<frame><dgm:relIds r:dm="diagramData"/></frame><pic><cNvPr descr="A barn"/></pic>'
    data = one_slide(shapes, f"<ptLst>{points}</ptLst><cxnLst>{joins}</cxnLst>")
    assert text_of(tmp_path, "a", data) == (
        "## Slide 1\n\n- Chief\n  - First\n  - Second\n\n[Picture: A barn]"
    )


def test_slides_of_pictures_alone_say_what_to_do(tmp_path):
    assert "save it as PDF" in refusal_of(tmp_path, "a", one_slide("<pic/>"))


def test_odp(tmp_path):
    def frame(top, text):
        return f'<draw:frame svg:y="{top}"><text:p>{text}</text:p></draw:frame>'

    page = f"{frame('2in', 'Low')}{frame('3cm', 'High')}<notes>{frame('0cm', 'Smile')}</notes>"
    data = open_document("presentation", f"<draw:page>{page}</draw:page>")
    assert text_of(tmp_path, "a", data) == "## Slide 1\n\nHigh\n\nLow\n\nNotes: Smile"
