from datetime import UTC, datetime

from iriis.memory.recall import Recall
from iriis.models.embeddings import Embedder
from tests.conversations.test_cost import Counting
from tests.recall.support import know, ranked


async def test_items_are_found_by_words_at_once_and_by_meaning_once_embedded(db, recall):
    nuts = await know(db, "The owner is allergic to peanuts.")
    car = await know(db, "The owner drives a blue Volvo.")
    assert await ranked(recall, "Does it have a peanut in it?") == [nuts]
    assert await ranked(recall, "Which foods are unsafe for me?") == []
    await recall.prepare_items()
    [match] = await recall.items("Which foods are unsafe for me?", 60)
    assert (match.id, match.shares_words) == (nuts, False)
    assert await ranked(recall, "Explain photosynthesis") == []
    assert car in await ranked(recall, "lorem ipsum " * 8000 + "Where is my Volvo?")


async def test_recency_and_importance_only_break_ties(db, recall):
    best = await know(db, "The dentist is Dr Okafor.", importance=1, days_unused=900)
    await know(db, "Dr Lind is the vet.", importance=10)
    vital, fresh, plain = [
        await know(db, "Gym is at seven.", importance=importance, days_unused=days)
        for importance, days in ((9, 0), (5, 0), (5, 200))
    ]
    await recall.prepare_items()
    assert (await ranked(recall, "Which Dr is my dentist?"))[0] == best
    assert await ranked(recall, "gym", limit=3) == [vital, fresh, plain]


async def test_only_active_items_of_the_kinds_asked_for_are_found(db, recall):
    fact = await know(db, "Tea is in the cupboard.")
    liking = await know(db, "Likes green tea.", kind="preference")
    doubted = await know(db, "Likes cold tea.", state="review")
    await know(db, "Out of tea.", expires=datetime(2020, 1, 1, tzinfo=UTC))
    await recall.prepare_items()
    assert set(await ranked(recall, "tea")) == {fact, liking}
    assert await ranked(recall, "tea", kinds=["preference"]) == [liking]
    await db.execute("UPDATE mind SET state = 'active' WHERE id = $1", doubted)
    await db.execute("UPDATE mind SET state = 'replaced' WHERE id = $1", liking)
    await db.execute("UPDATE mind SET uses = 1, state = state")
    assert set(await ranked(recall, "tea")) == {fact, doubted}
    assert await db.fetchval("SELECT array_agg(item) FROM item_signs WHERE item = $1", fact)
    await db.execute("DELETE FROM mind")
    for table in ("item_terms", "item_vectors", "item_signs"):
        assert await db.fetchval(f"SELECT count(*) FROM {table}") == 0


async def test_a_prompt_never_loads_the_model(db, tmp_path):
    item = await know(db, "Tea is in the cupboard.")
    async with Embedder(tmp_path / "cache") as embedder:
        assert await ranked(Recall(db, embedder), "tea") == [item]
    assert not (tmp_path / "cache").exists()


async def test_a_common_word_is_not_read_in_full_and_a_rare_one_outweighs_it(db, recall):
    rare = await know(db, "A kayak is in the shed.")
    await db.execute(
        """
        INSERT INTO mind (kind, text, state, importance, created, last_used, affirmed, terms)
        SELECT 'fact', 'Owner ' || n, 'active', 5, now(), now(), now(), '{}'
        FROM generate_series(1, 3000) n
        """
    )
    assert (await ranked(recall, "the owner's kayak"))[0] == rare
    for kinds in ((), ("fact",)):
        counted = Recall(counting := Counting(db), recall._embedder)
        await ranked(counted, "the owner's kayak", kinds=kinds)
        assert counting.most[0] < 1500, counting.most[1]


async def test_a_search_of_items_not_yet_analysed_looks_each_candidate_up(db, recall):
    for number in range(100):
        await know(db, f"Kayak {number} is in the shed.")
    assert len(await ranked(Recall(counting := Counting(db), recall._embedder), "kayak")) == 60
    assert counting.most[0] < 1000, counting.most[1]
