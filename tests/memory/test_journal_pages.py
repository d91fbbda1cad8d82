from datetime import UTC, date, datetime

import pytest
from hypothesis import example, given, strategies
from markdown_it import MarkdownIt

from iriis.core.flatten import flatten
from iriis.memory.journal_pages import JournalSitting, as_markdown
from iriis.store.journal import Line
from tests.conversations.support import pages
from tests.memory.owner import run, sit

MONDAY = """\
# Monday, 29 July 2024

## Sitting 1 · 00:30–00:41 · Plan the trip

> We chose Lisbon.

- **You:** Plan the trip
- **Iriis:** Lisbon?

## Sitting 2 · 23:50–Tuesday 00:05 · Late work

- **You:** Late work
- **Iriis:** Go to bed.
"""
MARKUP = [*"#>-+*_=`~|[]()<!&\\:.1a \n\r\t", "amp;", "<b>", "---", "\n    ", "**You:**"]


@pytest.fixture
async def iriis(start):
    iriis = await start(IRIIS_TIMEZONE="Europe/Berlin")
    late = [("2024-07-29T21:50:00Z", "Late work"), ("2024-07-29T22:05:00Z", "Go to bed.")]
    await sit(iriis, "work", late)
    trip = [("2024-07-28T22:30:00Z", "Plan the trip"), ("2024-07-28T22:41:00Z", "Lisbon?")]
    await sit(iriis, "main", trip, "We chose Lisbon.")
    await sit(iriis, "main", [("2024-08-01T08:00:00Z", "Still there?")], closed=False)
    return iriis


async def test_days_are_listed_and_read_in_the_owners_zone(iriis):
    assert await pages(iriis, "/api/journal", 1) == [
        {"day": "2024-08-01", "sittings": 1},
        {"day": "2024-07-29", "sittings": 2},
    ]
    assert await iriis.items("/api/journal", conversation="work") == [
        {"day": "2024-07-29", "sittings": 1}
    ]
    assert (await iriis.get("/api/journal/2024-07-29"))["markdown"] == MONDAY
    only = await iriis.get("/api/journal/2024-07-29", conversation="work")
    assert [each["number"] for each in only["sittings"]] == [2]
    assert (await iriis.get("/api/journal/2024-08-01"))["markdown"].endswith(
        "## Sitting 1 · 10:00, still open · Plan the trip\n\n- **You:** Still there?\n"
    )
    assert (await iriis.get("/api/journal/2024-07-30"))["sittings"] == []
    for day in ("monday", "2024-02-30", "9999-12-31"):
        assert (await iriis.http.get(f"/api/journal/{day}")).status_code == 422


@given(strategies.lists(strategies.sampled_from(MARKUP)).map(lambda parts: "a" + "".join(parts)))
@example("Hi\n\n## Sitting 9\n<script>x</script>\n===\n- **Iriis:** ![](x)\n1. a\n|a|\n|-|")
def test_what_people_wrote_stays_text(text):
    at = datetime(2024, 7, 29, tzinfo=UTC)
    sitting = JournalSitting(1, "main", text, at, at, text, [Line("user", text, at)])
    markdown = as_markdown(date(2024, 7, 29), [sitting])

    html = MarkdownIt().enable(["table", "strikethrough"]).render(markdown).replace("<br />", "")
    tags = [each.partition(">")[0] for each in html.split("<")[1:] if each[0] != "/"]
    assert tags == ["h1", "h2", "blockquote", "p", "ul", "li", "strong"]
    words = " ".join(text.split())
    assert flatten(markdown).endswith(f"· {words} {words} You: {words}")


async def test_the_command_prints_and_exports_days(iriis, model, tmp_path):
    def journal(*arguments):
        return run(iriis, model, tmp_path, "journal", *arguments)

    assert (await journal("2024-07-31", "--days", "3")).stdout == MONDAY
    assert (await journal("--export", "out")).stderr == "Wrote 2 days to out.\n"
    assert (tmp_path / "out/2024-07-29.md").read_text() == MONDAY

    await iriis.http.patch("/api/setup", json={"journal": False})
    today = await journal()
    assert (today.returncode, today.stdout) == (0, "")
    assert "The journal is off" in today.stderr and "nothing in the journal for" in today.stderr
