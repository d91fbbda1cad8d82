"""Which passages of a long file a model is shown."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from iriis.core.tools import StoredFile
from iriis.files.passages import PASSAGE_CHARACTERS, cut
from iriis.files.views import View
from iriis.store.readings import Reading

FILLER = "The parties agree on the general terms of the year. " * 40
PAGES = {
    17: "Nothing of note.",
    60: "Penalties for late delivery are 4% a week.",
    130: "契約の解約金は五万円です。",
    222: "| Item | Price |\n| --- | --- |\n" + "| bolt | 2 |\n" * 200 + "| gasket XR-7 | 31 |",
}
BOOK = "\n".join(f"## Page {n}\n{PAGES.get(n, '')}\n\n{FILLER}" for n in range(1, 301))


async def view(question, text=BOOK):
    return await View.of(StoredFile(1, "book", "text/plain"), Reading(text), question)


@pytest.mark.parametrize(
    ("question", "wanted"),
    [
        ("What is the penalty if they deliver late?", ["## Page 60", "4% a week"]),
        ("What is on page 17?", ["Nothing of note."]),
        ("解約金はいくらですか", ["五万円"]),
        ("How much are gaskets?", ["## Page 222\n| Item | Price |", "| gasket XR-7 | 31 |"]),
        ("Summarise", ["## Page 1\n", "## Page 300"]),
    ],
)
async def test_the_passages_that_bear_on_a_question_come_with_their_headings(question, wanted):
    text, note = (await view(question)).within(3400)
    assert all(each in text for each in wanted) and len(text) <= 3400 and "partial" in note


async def test_the_parts_hold_every_line_and_each_fits_a_result():
    book = await view("")
    parts = [book.part(number)[0] for number in range(1, book.parts + 1)]
    assert "\n".join(parts).count("| bolt | 2 |") == 200 and max(map(len, parts)) < 3800
    assert all(any(f"## Page {n}\n" in part for part in parts) for n in range(1, 301))


@settings(derandomize=True, max_examples=60, deadline=None)
@given(st.lists(st.sampled_from(["## A\n", "\n", "| a |\n| - |\n", "word " * 300, "字" * 900])))
def test_cutting_loses_nothing(pieces):
    passages = cut("".join(pieces))
    assert "".join(each.text for each in passages) == "".join(pieces)
    assert all(0 < len(each.text) <= PASSAGE_CHARACTERS for each in passages)


async def test_with_room_for_less_than_a_passage_the_matching_sentence_is_kept():
    book = await view("What is the deposit?", f"{FILLER}The deposit is 740 euros. {FILLER}")
    text, note = book.within(100)
    assert "740 euros" in text and len(text) <= 100 and "partial" in note
