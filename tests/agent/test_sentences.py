import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from iriis.agent.sentences import SentenceChunker


def split(chunks):
    chunker = SentenceChunker()
    return [piece for chunk in chunks for piece in chunker.feed(chunk)] + chunker.finish()


# A ¦ marks each boundary.
@pytest.mark.parametrize(
    "marked",
    [
        "The kettle is on.  ¦Tea? ¦Good! ¦It takes 3.5 minutes. ¦4 is too long.",
        "Dr. Okafor and Prof. Lind met Gen. Ruiz. ¦It was the next gen. ¦Nobody minded.",
        "Ask J. R. Hale or T. A. Moss. ¦Use plan B. ¦Then rest.",
        "No. ¦Take bus No. 9, e.g. On Sundays, and see fig. 2 first.",
        "It took 40 ms. ¦Ms. Tan agreed.",
        "Acme Inc. Europe moved to Elm St. ¦We followed.",
        "The U.K. Treasury left the U.N. ¦What now?",
        "Bring pens, ink, etc. and paper, glue, etc. ¦Lunch is free.",
        "We meet at 3 p.m. Friday or 4 p.m. CET. ¦Doors shut at 9p.m. ¦Bring a coat.",
        "By 7 a.m. Dr. Wu had left.",
        "Open notes.txt or https://a.example/x?y=1. ¦Mail bo.li@a.example. ¦Run v2.1.",
        "**Sent.** ¦Next, _rest._ ¦*Really!* ¦**Now** go.",
        "Run `make. Then` and read [Part 1. Basics](https://a.example/1). ¦Done.",
        'She said "Stop. Wait here." ¦He stayed (for once. Truly). ¦“Why?” he asked.',
        'Use a 2" nail. ¦Sorry :( it slipped. ¦That hurt.',
        "Well... maybe. ¦Or… I could wait… ¦No, go.",
        "It ended . . . Badly, they say . . . . ¦So it goes.",
        "It is so.[1] ¦Others differ.",
        "ok. ¦see you at st. anne's. ¦bye",
        "It syncs. ¦iPhones do too.",
        "Done! 🎉 ¦Anything else? 👍🏽👍🏽 ¦I ❤️ Rome 😊 ¦Let me know.",
        "今日は晴れ。¦「行こう。」と言った。¦本当？！ ¦はい",
        "كيف حالك؟ ¦أنا بخير. ¦شكرا",
        "आप कैसे हैं। ¦मैं ठीक हूँ।",
        "Steps: 1. Boil water. ¦2. Add rice ¦3. Wait",
        "a) red ¦b) green ¦c) blue",
        "• milk ¦• eggs",
        "1. Turn the dial to 2. ¦Then wait.\n¦2. **Stop.** ¦Rest.",
        "## 1. Plan\n¦text follows\n\n¦- one\n¦  - two. ¦Three\n¦> quoted\n¦more",
        "| A. B | No. C |\n¦|---|---|\n¦| Yes. Go | 2 |",
        "Run:\n¦```py\n¦a = b. C()\n\n¦    print('Hi. There')\n¦x\n¦```\n¦It works. ¦Yes.",
        "A line that was wrapped\nin the middle.\r\n¦Another\n¦Verse",
        "\n\n  Leading space stays. ¦So does trailing. \n",
        "A stray ( or ` ends with its line.\n¦See? ¦Fine.",
    ],
)
def test_boundaries(marked):
    text = marked.replace("¦", "")
    assert split([text]) == split(text) == marked.split("¦")


@pytest.mark.parametrize(
    ("text", "first"),
    [("It is done. N", "It is done. "), ("- milk\n-", "- milk\n"), ("好。我", "好。")],
)
def test_a_sentence_is_released_by_the_first_sign_of_the_next(text, first):
    chunker = SentenceChunker()
    assert chunker.feed(text[:-1]) == []
    assert chunker.feed(text[-1]) == [first]


def test_a_long_run_breaks_at_a_clause_or_else_a_space():
    clauses = split("and so it went on, " * 100)
    assert all(piece.endswith(", ") and len(piece) < 330 for piece in clauses)
    words = split("word " * 40_000)
    assert all(piece.endswith("word ") and len(piece) < 510 for piece in words)


def test_an_unclosed_bracket_does_not_hold_back_the_rest():
    assert split("It began (oddly. " + "Then more came. " * 30)[-1] == "Then more came. "


def test_nothing_and_blanks():
    assert split([""]) == []
    assert split(" \n") == [" \n"]


FRAGMENTS = st.sampled_from(
    [*'.!?…。 \n\t"“”()[]`*|•🎉', ". ", "```", "Dr", "a.m", "The", "it", "A", "1", "2", "- "]
)


@settings(derandomize=True, deadline=None, max_examples=200, database=None)
@given(st.lists(FRAGMENTS | st.text(max_size=3), max_size=40))
def test_pieces_are_the_input_however_it_is_cut(chunks):
    text = "".join(chunks)
    pieces = split(chunks)
    assert pieces == split([text]) == split(text)
    assert "".join(pieces) == text
    assert text.isspace() or all(piece.strip() for piece in pieces)
