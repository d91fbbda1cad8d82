"""The first sentence with a large memory against none, and a 1,000th turn against a 10th.

    python -m benchmarks.scale [--turns 30] [--items 10000] [--messages 100000] [--backlog]

Two stacks take turns on one zero-delay model server. Texts are made up, with words as unevenly
spread as in speech, and vectors are random, which costs the same to search. With --backlog the
messages have none, so the worker is embedding throughout. Run this on an idle machine.
"""

import argparse
import asyncio
import itertools
import random
import statistics
import tempfile
import time
from datetime import UTC, datetime, timedelta
from pathlib import Path

import asyncpg

from benchmarks.speed import ANSWER, memory, seconds_to_answer
from iriis.core.running import find_running
from iriis.core.settings import load_settings
from iriis.memory.recall import Recall
from iriis.models.embeddings import Embedder
from iriis.store.database import open_database
from tests.harness import Processes, environment_for, eventually
from tests.standins.openai import OpenAIServer

COMMON = """owner like time work day want good week home friend plan family meeting dinner trip
sister coffee morning project doctor garden book train music birthday budget school weekend"""
SYLLABLES = [first + vowel for first in "bdfgklmnprstvz" for vowel in "aeiou"]
WORDS = COMMON.split() + ["".join(each) for each in itertools.product(SYLLABLES, repeat=2)]
WEIGHTS = list(itertools.accumulate(1 / (rank + 2) for rank in range(len(WORDS))))
WARM_UP = 6

ITEMS = """
    INSERT INTO mind (kind, text, state, importance, created, last_used, affirmed, terms)
    SELECT ('{fact,fact,fact,fact,preference,person,lesson,rule}'::text[])[n % 8 + 1], text,
        'active', n % 10 + 1, at, at, at, '{}'
    FROM unnest($1::text[]) WITH ORDINALITY AS given (text, n),
        LATERAL (SELECT now() - n * interval '1 hour') AS times (at)
"""
MESSAGES = """
    WITH conversation AS (INSERT INTO conversations (name) VALUES ($1) RETURNING id)
    INSERT INTO messages (conversation, role, text, created, placed)
    SELECT id, (ARRAY['assistant', 'user'])[n % 2 + 1], text, at, at
    FROM conversation, unnest($2::text[]) WITH ORDINALITY AS given (text, n),
        LATERAL (SELECT $3::timestamptz + n * interval '10 min') AS times (at)
"""
TURNS = """
    WITH conversation AS (
        INSERT INTO conversations (name, turns) VALUES ($1, cardinality($2::text[])) RETURNING *
    ), turn AS (
        INSERT INTO turns (id, conversation, number, status, created)
        SELECT gen_random_uuid(), id, n, 'closed', now() - (turns + 1 - n) * interval '1 s'
        FROM conversation, generate_series(1, turns) n RETURNING *
    )
    INSERT INTO messages (conversation, turn, role, text, created, placed)
    SELECT conversation, id, role, CASE role WHEN 'user' THEN $2[number] ELSE $3 END,
        created, created
    FROM turn, unnest('{user,assistant}'::text[]) role ORDER BY number, role DESC
"""
RANDOM_VECTORS = """
    CREATE TEMPORARY TABLE made AS SELECT n, l2_normalize(ARRAY(
        SELECT random_normal() FROM generate_series(1, 384) WHERE n >= 0)::real[]::halfvec) AS v
    FROM generate_series(0, 4999) n;
    UPDATE item_vectors SET vector = v FROM made WHERE n = item % 5000;
    INSERT INTO item_signs SELECT item, binary_quantize(vector), kind
    FROM item_vectors JOIN mind ON id = item ON CONFLICT DO NOTHING;
"""


def text(length):
    return " ".join(random.choices(WORDS, cum_weights=WEIGHTS, k=length))


def question():
    return f"What should I do about the {text(3)} and my {text(3)}?"


async def fill(url, items, messages, backlog, short_conversations):
    db = await asyncpg.connect(url)
    async with db.transaction():
        await db.execute(ITEMS, [text(random.randint(4, 14)) for _ in range(items)])
        # Half are in one conversation.
        for number, count in enumerate([messages // 2] + [messages // 100] * 50):
            start = datetime.now(UTC) - timedelta(minutes=10 * count, days=number + 1)
            texts = [text(random.randint(3, 30)) for _ in range(count)]
            await db.execute(MESSAGES, f"past {number}", texts, start)
        await db.execute(TURNS, "long", [question() for _ in range(999)], ANSWER)
        for number in range(short_conversations):
            await db.execute(TURNS, f"short {number}", [question() for _ in range(9)], ANSWER)
        await db.execute(RANDOM_VECTORS)
        if not backlog:
            await db.execute(
                "UPDATE passage_vectors SET vector = v FROM made WHERE n = passage % 5000"
            )
    await db.execute("VACUUM ANALYZE")
    await db.execute("CHECKPOINT")
    await db.close()


async def first_sentence(stack, conversation):
    body = {"text": question(), "conversation": conversation}
    return await seconds_to_answer(
        stack.client.http, "/api/chat", body, lambda line: "That is all" in line
    )


async def timed(work):
    started = time.perf_counter()
    await work
    return time.perf_counter() - started


async def compare(title, cases, turns, pause=0.15):
    """Each case is given the round's number. They take turns, so that drift touches all alike."""
    times = {name: [] for name in cases}
    for number in range(WARM_UP + turns):
        for name, case in cases.items():
            times[name].append(await case(number) * 1000)
            await asyncio.sleep(pause)
    print(f"\n{title:<44}{'median':>9}{'worst':>10}")
    for name, taken in times.items():
        median, worst = statistics.median(taken[WARM_UP:]), max(taken[WARM_UP:])
        print(f"  {name:<42}{median:>6.1f} ms{worst:>7.0f} ms", flush=True)


async def recall_alone(settings, db, turns):
    async with Embedder(settings.cache) as embedder:
        assert await embedder.load(), embedder.problem
        recall, kinds = Recall(db, embedder), ["fact", "preference", "person", "lesson"]
        cases = {
            "a sentence": lambda _: timed(recall.items(question(), 60, kinds)),
            "100,000 characters": lambda _: timed(recall.items(text(20_000), 60, kinds)),
        }
        await compare("Ranking items, with the query's vector", cases, turns, pause=0.02)


async def measure(empty, full, db, turns, pause):
    await first_sentence(full, "long")
    # Its summary has a thousand turns to catch up on, which a real one would have had long ago.
    folded = "SELECT fold_through IS NULL FROM conversations WHERE name = 'long'"
    await eventually(lambda: db.fetchval(folded), 300)
    memories = {
        "no memory": lambda _: first_sentence(empty, "new"),
        "a large memory": lambda _: first_sentence(full, "new"),
    }
    await compare("First sentence", memories, turns, pause)
    lengths = {
        "10th turn": lambda number: first_sentence(full, f"short {number}"),
        "1,000th turn and on": lambda _: first_sentence(full, "long"),
    }
    await compare("First sentence, with a large memory", lengths, turns, pause)

    def search(conversation, time=""):
        query = {"conversation": conversation}
        return lambda _: timed(full.client.get("/api/search", q=question() + time, **query))

    searches = {
        "all conversations": search(""),
        "all conversations, with a time": search("", " Last month."),
        "one with half of the messages": search("past 0"),
    }
    await compare("Search", searches, min(turns, 10), pause=0)


async def main(turns, items, messages, backlog):
    random.seed(0)
    with tempfile.TemporaryDirectory() as folder, OpenAIServer() as model:
        model.respond = lambda _: ANSWER
        async with (
            Processes(environment_for(Path(folder) / "empty", model)) as empty,
            Processes(environment_for(Path(folder) / "full", model)) as full,
        ):
            settings = load_settings(full.environment)
            iriis = await full.up(seconds=600)
            url = find_running(settings).database_url
            seconds = await timed(fill(url, items, messages, backlog, WARM_UP + turns))
            print(f"{items:,} items and {messages:,} messages added in {seconds:.0f} s")
            await full.client.get("/api/search", q="work")  # Fetches and loads the models.
            await empty.up()
            async with open_database(url) as db:
                # After a shorter pause, the worker would not have gone back to its backlog.
                await measure(empty, full, db, turns, pause=0.8 if backlog else 0.15)
                await recall_alone(settings, db, turns)
            empty.kill_all()
            await asyncio.sleep(40)
            print(f"\nMemory 40 s later: {memory(iriis)}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--turns", type=int, default=30)
    parser.add_argument("--items", type=int, default=10_000)
    parser.add_argument("--messages", type=int, default=100_000)
    parser.add_argument("--backlog", action="store_true")
    asyncio.run(main(**vars(parser.parse_args())))
