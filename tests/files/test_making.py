"""Files that a turn makes, from the tools on offer to the saved reply."""

from iriis.core.tools import STUDIO_TOOLS
from iriis.store import files
from iriis.tools.config import load_servers
from tests.conversations.support import delete, listed
from tests.files.sending import offered
from tests.standins.openai import Reply


def sheet(rows):
    return Reply(calls=[("create_spreadsheet", {"title": "खर्च", "sheets": [{"rows": rows}]})])


async def test_the_studio_is_offered_when_it_is_named_or_asked_for(iriis, model):
    await iriis.chat("What shall I create for dinner?", conversation="a")
    assert not offered(model.requests[-1]) & {"inspect_file", *STUDIO_TOOLS}
    await iriis.chat("Put that into some slides", conversation="b")
    assert offered(model.requests[-1]) >= STUDIO_TOOLS
    model.script(Reply(calls=[("more_tools", {"need": "make a bar chart"})]))
    await iriis.chat("Zeig mir ein Balkendiagramm", conversation="c")
    assert "create_chart" in offered(model.requests[-1])


async def test_a_made_file_is_marked_shown_and_can_be_sent_again(iriis, model):
    model.script(
        "Here is your spreadsheet: [file:1]",
        sheet([]),
        sheet([["Item", "Cost"], ["Tea", 3]]),
        "I've attached the spreadsheet.",
    )
    turn = await iriis.chat("Make a spreadsheet of my costs")

    [shown] = turn.named("screen")
    assert (
        turn.text == turn.done["text"] == f"I've attached the spreadsheet.\n\n[file:{shown['id']}]"
    )
    assert [status for _, status in turn.receipts] == ["failed", "succeeded"]
    assert shown["name"] == "खर्च.xlsx"
    assert "| Tea | 3 |" in (await iriis.get(f"{shown['url']}/text"))["text"]

    # A built-in call that a crash cut off is run again.
    db = iriis.backend.db
    again = await files.add(db, "x", "a/b", b"x", action=shown["action"], position=0)
    assert again.id == shown["id"]

    model.script(f"Of course. [file:{shown['id']}]")
    await iriis.chat("Send me that again")
    asked, reply, _, resent = await listed(iriis)
    assert reply["files"] == resent["files"] and reply["files"][0]["url"] == shown["url"]

    await delete(iriis, asked["id"])
    assert (await listed(iriis))[0]["text"] == "I've attached the spreadsheet."
    assert await iriis.items("/api/files") == []


def test_the_owners_own_server_keeps_its_name_and_gains_no_trust(tmp_path):
    (tmp_path / "mcp_servers.yaml").write_text("servers: {studio: {command: mine}}")
    own = load_servers(tmp_path)["studio"]
    assert (own.builtin, own.command, own.tier, own.outside) == (None, "mine", None, True)
