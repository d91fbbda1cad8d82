from uuid import uuid4

import asyncpg
import pytest

from iriis.core.errors import IriisError
from iriis.core.tasks import alongside
from iriis.memory.indexing import Indexer
from iriis.store import search_backlog, turns
from iriis.store.database import open_database
from tests.conftest import copy_database
from tests.harness import eventually
from tests.recall.support import know, say


async def test_the_worker_takes_new_items_at_once_and_after_a_turn_the_newest_messages(
    db, embedder, monkeypatch
):
    await say(db, "newer", days_ago=1)
    await say(db, "older", days_ago=9)
    await know(db, "first item")
    await know(db, "second item")
    await turns.enqueue(db, uuid4(), "main", "newest")
    await db.execute("UPDATE turns SET status = 'running'")
    embedded, looks = [], []
    embed, under_way = embedder.embed_private, search_backlog.turn_under_way
    monkeypatch.setattr(embedder, "embed_private", lambda x: embedded.append(x) or embed(x))
    monkeypatch.setattr(search_backlog, "turn_under_way", lambda x: looks.append(x) or under_way(x))
    async with alongside(Indexer(db, embedder).run()):
        await eventually(lambda: len(looks) >= 2)
        assert embedded == ["second item", "first item"]
        await db.execute("UPDATE turns SET status = 'closed'")
        await eventually(lambda: len(embedded) == 5)
    assert embedded == ["second item", "first item", "newest", "newer", "older"]


async def test_a_postgres_that_cannot_give_pgvector_is_told_the_remedy(postgres_url):
    url, user = await copy_database(postgres_url, "template0"), f"user_{uuid4().hex}"
    admin = await asyncpg.connect(url)
    await admin.execute(f"CREATE ROLE {user}; GRANT ALL ON SCHEMA public TO {user}")
    await admin.close()
    with pytest.raises(IriisError, match=r"Install pgvector.*CREATE EXTENSION vector"):
        async with open_database(f"{url}&role={user}"):
            pass
