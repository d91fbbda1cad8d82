import pytest

from iriis.core.settings import load_settings
from iriis.memory.recall import Recall
from iriis.models.embeddings import Embedder
from iriis.models.reranker import Reranker


@pytest.fixture(scope="package")
async def embedder():
    async with Embedder(load_settings().cache) as embedder:
        assert await embedder.load(), embedder.problem
        yield embedder


@pytest.fixture(scope="package")
async def reranker():
    async with Reranker(load_settings().cache) as reranker:
        assert await reranker.fetch(), reranker.problem
        yield reranker


@pytest.fixture
def recall(db, embedder, reranker):
    return Recall(db, embedder, reranker)


@pytest.fixture
async def lexical(db, tmp_path, monkeypatch):
    """With no models, and no way to get them."""
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    async with Embedder(tmp_path) as embedder, Reranker(tmp_path) as reranker:
        yield Recall(db, embedder, reranker)
