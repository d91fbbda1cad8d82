from uuid import uuid4

from iriis.store import search_backlog, search_messages, turns
from tests.recall.support import NOW, found, say

OTHERS = ("The train leaves at nine.", "Remember to water the ferns.", "Taxes are due soon.")


async def test_a_message_is_found_by_its_meaning(db, recall):
    await say(db, *OTHERS, "Our puppy chewed up the sofa.")
    assert (await found(recall, "dog damaging furniture"))[0] == "Our puppy chewed up the sofa."


async def test_an_answer_is_found_by_its_question(db, recall):
    await say(db, *OTHERS)
    exchange = ("Which colour do you want for the kitchen?", "The second one, I think.")
    await say(db, *exchange, days_ago=9, hours_apart=0)
    assert set(await found(recall, "kitchen colour", limit=2)) == set(exchange)


async def test_a_day_gives_its_messages_and_a_name_hides_nothing(db, recall):
    monday = ["Blue tiles, then.", "Fine by me."]
    await say(db, *monday, days_ago=3)
    meeting, may = "The Monday meeting has moved to room 4.", "You may borrow the ladder."
    await say(db, "We decided to sell the boat.", meeting, may, days_ago=20)
    await say(db, *OTHERS, days_ago=150)  # In May.
    result = await recall.messages("What did we decide on Monday?", 2, NOW)
    assert {each.text for each in result.matches} == set(monday)
    assert result.period.start.day == 14
    assert (await found(recall, "Where is the Monday meeting?"))[0] == meeting
    assert (await found(recall, "may I borrow the ladder"))[0] == may
    assert "We decided to sell the boat." in await found(recall, "selling the boat on Monday", 2)


async def test_without_models_words_and_days_still_work(db, lexical):
    said = {
        "cafe": "Wir treffen uns im Café an der Hauptstraße.",
        "HAUPTSTRASSE": "Wir treffen uns im Café an der Hauptstraße.",
        "москве": "Я живу в Москве.",
        "東京": "明日は東京に行きます。",
        "서울": "내일 서울에서 만나요.",
        "दिल्ली": "मैं दिल्ली में रहता हूँ।",
        "القاهرة": "أسكن في القاهرة، مصر",
        "fern watering": OTHERS[1],
    }
    await say(db, *dict.fromkeys(said.values()), "京都の東にあります。")
    await say(db, "Blue tiles, then.", days_ago=3)
    for query, text in said.items():
        assert (await found(lexical, query))[0] == text
    assert await found(lexical, "What did we decide on Monday?") == ["Blue tiles, then."]
    assert await found(lexical, "zebra") == []


async def test_a_long_message_is_found_by_any_of_its_words(db, recall):
    words = [f"w{number}x" for number in range(14_000)]
    await say(db, " ".join(words), *OTHERS)
    indexed = await db.fetch("SELECT DISTINCT unnest(terms) FROM passages")
    assert {term for (term,) in indexed if term[0] == "w" and term != "water"} == set(words)
    [match] = (await recall.messages("w7777x", 1, NOW)).matches
    assert "w7777x" in match.passage


async def test_a_search_keeps_to_its_conversation_and_leaves_out_the_asking_turn(db, recall):
    await say(db, "The ferry is at noon.")
    await say(db, "The ferry was late.", conversation="trip")
    await turns.enqueue(db, turn := uuid4(), "trip", "What about the ferry?")
    trip = await search_messages.conversation_named(db, "trip")
    assert len(await found(recall, "ferry")) == 3
    assert await found(recall, "ferry", conversation=trip, without_turn=turn) == [
        "The ferry was late."
    ]


async def test_the_index_follows_a_text_that_is_cut(db, recall, embedder):
    await say(db, "Here it is. The password is marmalade.")
    due = await search_backlog.newest_passage(db, None)
    await db.execute("UPDATE messages SET text = 'Here it is.'")
    late = await embedder.embed_private(due.text)
    await search_backlog.save_passage(db, due.id, late.tolist())
    assert (await search_backlog.newest_passage(db, None)).text == "Here it is."
    assert await found(recall, "password marmalade") == []
