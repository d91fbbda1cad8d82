import json
from datetime import UTC, datetime

from tests.conversations.support import bring_in, delete, listed, past, tables_with
from tests.harness import eventually
from tests.memory.support import studied
from tests.standins.openai import Reply
from tests.turns.test_chat import texts
from tests.turns.test_long_conversations import summarised


async def go_away(iriis):
    """Move all that was said to before a long pause, and let its sitting close."""
    await iriis.backend.db.execute(
        """
        UPDATE messages SET placed = placed - interval '31 min';
        UPDATE turns SET created = created - interval '31 min';
        UPDATE sittings SET started = started - interval '31 min',
            ended = ended - interval '31 min';
        UPDATE studies SET due = due - interval '31 min';
        """
    )
    await iriis.backend.workflows.wake("learning", iriis.backend.installation)


def noon_zone():
    """One in which half an hour ago is still today."""
    return f"Etc/GMT{datetime.now(UTC).hour - 12:+}"


async def test_a_new_sitting_starts_from_the_digests_and_the_last_lines(start_learning, student):
    iriis = await start_learning(IRIIS_TIMEZONE=noon_zone())
    for number in range(7):
        await iriis.chat(f"Line{number}")
    assert len(texts(student.asked["chat"][-1], "user")) == 7 and not student.asked["digest"]
    student.script("digest", "I helped to count lines.")
    await go_away(iriis)
    await studied(iriis, digests=True)
    await summarised(iriis)
    assert "Owner: Line0" in student.last("digest", "user")
    assert "Line2" in student.last("summary", "user")

    await iriis.chat("Back")
    assert texts(student.asked["chat"][-1], "user") == [*(f"Line{n}" for n in range(3, 7)), "Back"]
    assert "I helped to count lines." in student.last("chat")
    await iriis.chat("hi", conversation="other")
    assert "count lines" not in student.last("chat")

    await iriis.backend.db.execute("UPDATE sittings SET ended = ended - interval '1 day'")
    await iriis.chat("Again")
    assert "count lines" not in student.last("chat")


async def test_sittings_that_passed_while_iriis_was_down_each_get_a_digest(iriis, student):
    for text in ("First", "Second"):
        await iriis.chat(text)
        await iriis.backend.db.execute(
            "UPDATE messages SET placed = placed - interval '1 h';"
            "UPDATE sittings SET started = started - interval '1 h'"
        )
    await go_away(iriis)
    await studied(iriis, digests=True)
    given = [texts(each, "user")[0] for each in student.asked["digest"]]
    assert given == ["Owner: First\nIriis: Okay.", "Owner: Second\nIriis: Okay."]


async def test_with_the_journal_off_nothing_is_written_and_nothing_replayed(iriis, student):
    await iriis.chat("Before")
    await iriis.http.patch("/api/setup", json={"journal": False})
    for number in range(6):
        await iriis.chat(f"Line{number}")
    await go_away(iriis)
    await studied(iriis, digests=True)
    await iriis.chat("Back")

    assert not student.asked["digest"] and len(texts(student.asked["chat"][-1], "user")) == 5
    assert not await iriis.backend.db.fetchval("SELECT count(*) FROM sittings")


async def test_a_digest_under_way_cannot_bring_a_message_back(iriis, student):
    student.script("digest", held := Reply("A quokka!", pause_after=0))
    await iriis.chat("Quokka")
    await go_away(iriis)
    await eventually(held.paused)
    await delete(iriis, (await listed(iriis))[0]["id"])
    held.resume.set()
    await studied(iriis, digests=True)
    assert await tables_with(iriis, "quokka") == set()


async def test_the_agents_search_keeps_to_its_conversation_unless_asked(iriis, student):
    await bring_in(iriis, past("The ferry leaves from pier nine."), conversation="trip")
    await bring_in(iriis, past("Filler. " * 300 + "The ferry was late." + " More." * 300))
    searches = [("search_conversation", {"query": "ferry", "everywhere": e}) for e in (False, True)]
    student.script("chat", Reply(calls=searches), "Pier nine.")
    await iriis.chat("What about the ferry?")

    here, everywhere = texts(student.asked["chat"][-1], "tool")
    assert "Jan 2020" in here and "ferry was late." in here and len(here) < 400
    assert "pier nine" in everywhere and "pier nine" not in here
    assert "What about" not in json.dumps([here, everywhere])
