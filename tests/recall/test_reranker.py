import pytest

from iriis.models.reranker import Reranker
from tests.harness import eventually

QUESTION = "How many people live in Berlin?"
TEXTS = [
    "Berlin had a population of 3,520,031 registered inhabitants in an area of 891.82 square "
    "kilometers.",
    "Berlin is well known for its museums.",
]


async def test_it_tells_an_answer_from_a_mention_and_takes_any_text(reranker):
    answer, mention = await reranker.scores(QUESTION, TEXTS)
    assert answer > 5 > 0 > mention
    assert len(await reranker.scores("\ud83d " * 500, ["", "天気\n", "word " * 2000])) == 3


async def test_it_goes_when_idle_and_comes_back(reranker):
    async with Reranker(reranker.folder.parent, idle_seconds=0.05) as brief:
        before = await brief.scores(QUESTION, TEXTS)
        await eventually(lambda: not brief.running)
        assert await brief.scores(QUESTION, TEXTS) == pytest.approx(before)


async def test_a_damaged_model_is_explained(reranker, tmp_path):
    (tmp_path / "reranker").mkdir()
    for file in reranker.folder.glob("*.*"):
        (tmp_path / "reranker" / file.name).write_text("damaged")
    async with Reranker(tmp_path) as damaged:
        assert await damaged.scores(QUESTION, TEXTS) is None
        assert f"delete {damaged.folder}" in damaged.problem
