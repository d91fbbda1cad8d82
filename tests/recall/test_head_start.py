import pytest

from iriis.models.minilm import MiniLM
from tests.recall.support import know


@pytest.fixture
def embedded(monkeypatch):
    texts, embed = [], MiniLM.embed

    def noting(model, text, most_tokens):
        texts.append(text)
        return embed(model, text, most_tokens)

    monkeypatch.setattr(MiniLM, "embed", noting)
    return texts


async def test_a_query_gets_a_head_start_only_where_turns_run(db, recall, embedder, embedded):
    await know(db, "The owner drives a blue Volvo.")
    await recall.prepare_items()
    await recall.items("As the Memory screen searches", 5)
    embedded.clear()
    recall.expect("Seen by an API alone")

    await recall.items_once("a turn", "The first message", 5, ())
    recall.expect("The second message")
    await embedder.embed("Behind it in the queue")
    await recall.items_once("the next turn", "The second message", 5, ())
    assert embedded == ["The first message", "The second message", "Behind it in the queue"]
