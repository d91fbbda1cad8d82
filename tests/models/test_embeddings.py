import asyncio
import shutil

import pytest

from iriis.core.settings import load_settings
from iriis.models.embeddings import Embedder


@pytest.fixture
async def copied(tmp_path, monkeypatch):
    """A cache of its own that has the model and no vectors, and no way to download."""
    async with Embedder(load_settings().cache) as embedder:
        assert await embedder.load(), embedder.problem
    shutil.copytree(embedder.folder, tmp_path / "minilm", ignore=shutil.ignore_patterns("vectors*"))
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    return tmp_path


async def test_like_texts_lie_closer_and_any_text_can_be_embedded(copied):
    async with Embedder(copied) as embedder:
        assert await embedder.load()
        rain, wet, tax = [await embedder.embed(x) for x in ("It rains", "Wet weather", "Pay tax")]
        assert rain.whole @ wet.whole > rain.whole @ tax.whole + 0.3
        assert await embedder.embed("It rains") is rain
        for text in ("", "\ud83d\x00", "天気", "x" * 100_000, "word " * 20_000):
            odd = await embedder.embed(text)
            assert odd.whole @ odd.whole == pytest.approx(1, abs=1e-4)


async def test_a_query_overtakes_a_bulk_job_whose_vectors_outlive_the_process(copied, monkeypatch):
    texts = [f"Tool number {number}" for number in range(60)]
    async with Embedder(copied) as embedder:
        await embedder.load()
        bulk = asyncio.create_task(embedder.embed_all(texts))
        for number in range(3):
            await embedder.embed(f"query {number}")
        assert not bulk.done()
        made = await bulk
    monkeypatch.delattr("iriis.models.minilm.MiniLM.embed")
    async with Embedder(copied) as embedder:
        await embedder.load()
        kept = await embedder.embed_all(texts)
    assert all((kept[text] == made[text]).all() for text in texts)


async def test_damaged_vectors_are_passed_over_and_a_damaged_model_is_explained(copied):
    (copied / "minilm/vectors.sqlite").write_text("not a database" * 100)
    async with Embedder(copied) as embedder:
        await embedder.load()
        assert list(await embedder.embed_all(["one"])) == ["one"]
    (copied / "minilm/tokenizer.json").write_text("{")
    async with Embedder(copied) as embedder:
        assert not await embedder.load()
        assert f"Delete {copied / 'minilm'}" in embedder.problem
