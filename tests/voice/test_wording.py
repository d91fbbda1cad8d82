import pytest

from iriis.agent.sentences import SentenceChunker
from iriis.voice.english import spelled_out
from iriis.voice.phrases import phrases
from iriis.voice.wording import Wording


@pytest.mark.parametrize(
    ("markdown", "expected"),
    [
        ("**Done.** It is _very_ ~~hot~~ warm 🎉👍🏽.", ["Done.", "It is very hot warm."]),
        ("**One is here. Two is there.**", ["One is here.", "Two is there."]),
        ("## Plan\n- [x] Milk\n2) Eggs\n> Quoted\n---\n", ["Plan", "Milk", "2. Eggs", "Quoted"]),
        ("Run:\n```sh\nls. Then\n\n~~~\n```\nDone.", ["Run:", "Done."]),
        ("1. ```\n   " + "word " * 150 + "\n   ```\nDone.", ["Done."]),
        ("See [the map](https://a.example/x_(y)) ![a cat](file:3).", ["See the map a cat."]),
        ("At https://a.example/x_(y)?z=1, or (www.b.example).", ["At a link, or (a link)."]),
        ("Try <https://a.example> or example.org/a/b.", ["Try a link or a link."]),
        ("Here [file:12] it is[^1]. [interrupted]", ["Here it is."]),
        ("| Day | Sky |\n|:--|--:|\n| Monday | **Sun** |\n", ["Day, Sky", "Monday, Sun"]),
        ("Use `git status`, not `rm -rf /tmp/x`.", ["Use git status, not."]),
        ('This failed: `mail__send_email(to: "x. Y")`.', ["This failed: mail send email."]),
        ("Set max_size for a_b@example.org.", ["Set max size for a_b@example.org."]),
        ("2*3*4 &amp; more<br>here, in C#.", ["2 × 3 × 4 & more here, in C#."]),
        ("It was\nwrapped. Größe 你好。", ["It was wrapped.", "Größe 你好。"]),
        ("🎉 [file:1] `{}`", []),
    ],
)
def test_only_the_words_of_a_reply_are_said(markdown, expected):
    chunker, wording = SentenceChunker(), Wording()
    pieces = chunker.feed(markdown) + chunker.finish()
    assert [words for piece in pieces if (words := wording.aloud(piece))] == expected


def test_a_whole_text_has_a_stop_after_each_block():
    text = "# List\n\n- Milk\n- Eggs\n```\ncode\n```\nThat is\nall"
    assert Wording().aloud(text) == "List. Milk. Eggs. That is all"


@pytest.mark.parametrize(
    ("written", "said"),
    [
        ("17:00, 9:05 am, 09:00 or 0:30.", "5 PM, 9 oh 5 AM, 9 o'clock or 12 30 AM."),
        ("3:00 p.m. today, 14:00–15:30", "3 PM today, 2 PM to 3 30 PM"),
        ("2027-03-01T08:15:00Z", "March 1st, 20 27 at 8 15 UTC"),
        ("Fri, Dec 25 or 2 Jan 2027", "Friday, December 25th or the 2nd of January 20 27"),
        ("$12.50, €1, £0.05", "12 dollars and 50 cents, 1 euro, 5 pence"),
        ("$1.5M, 1,200 EUR, $9/month", "1.5 million dollars, 1,200 euros, 9 dollars per month"),
        ("3-5 km at 1 km/h", "3 to 5 kilometers at 1 kilometer per hour"),
        ("-4°C for 1h30m.", "-4 degrees Celsius for 1 hour 30 minutes."),
        ("a_b.c@example.org.", "a underscore b dot c at example dot org."),
        ("Dr. Lee, 555-0123, #4", "Doctor Lee, 5 5 5, 0 1 2 3, number 4"),
        ("Jan sat in the Sun in the 1990s with 2048 cats, 3:1, v1.2.3", None),
    ],
)
def test_what_espeak_misreads_is_spelled_out(written, said):
    assert spelled_out(written) == (said or written)


@pytest.mark.parametrize(
    ("text", "first"),
    [
        ("Yes, it is on Monday.", "Yes, it is on Monday."),
        (
            "I found three flights, and the cheapest of them leaves at noon.",
            "I found three flights,",
        ),
        (
            "The parcel was sent last week but it has not left the depot.",
            "The parcel was sent last week",
        ),
        ("word " * 200 + "end", " ".join(["word"] * 9)),
        ("x" * 999, "x" * 200),
    ],
)
def test_the_first_phrase_is_short_and_nothing_is_lost(text, first):
    parts = list(phrases(text))
    assert parts[0] == first and max(map(len, parts)) <= 208
    assert "".join(parts).replace(" ", "") == text.replace(" ", "")
