import shutil

from iriis.cli.model_checks import check_embeddings, check_reranker
from tests.conversations.support import tables_with

CREATED = "2024-03-01T10:00:00Z"


async def bring(iriis, conversation, texts):
    said = [{"role": "user", "text": text, "created": CREATED} for text in texts]
    return (await iriis.post(f"/api/conversations/{conversation}/import", messages=said))["ids"]


async def test_an_import_is_ranked_on_return_and_a_deletion_leaves_nothing(
    start, embedder, reranker, tmp_path
):
    cache = tmp_path / "cache"
    for folder in (embedder.folder, reranker.folder):
        shutil.copytree(folder, cache / folder.name, ignore=shutil.ignore_patterns("vectors*"))
    files = set(cache.rglob("*"))
    iriis = await start(IRIIS_CACHE=str(cache))
    text = "Our puppy Zorblat chewed up the sofa."
    puppy, *_ = await bring(iriis, "old", [text, *(f"Invoice {n} is paid." for n in range(60))])
    unembedded = "SELECT count(*) FROM passage_vectors WHERE vector IS NULL"
    assert await iriis.backend.db.fetchval(unembedded) == 0
    [best] = await iriis.items("/api/search", q="dog damaging furniture", limit=1)
    assert best == best | {"id": puppy, "conversation": "old", "role": "user", "text": text}
    assert best["created"] == CREATED

    first = await iriis.get("/api/search", q="invoice", conversation="old", limit=30)
    second = await iriis.items("/api/search", q="invoice", limit=20, cursor=first["next"])
    assert first["items"] + second == await iriis.items("/api/search", q="invoice", limit=50)
    nothing = {"items": [], "next": None}
    assert await iriis.get("/api/search", q="invoice", conversation="unknown") == nothing
    for odd in ("", "\x00?", "' & | ! :* \\"):
        assert await iriis.get("/api/search", q=odd) == nothing

    assert await tables_with(iriis, "zorblat") == {"messages", "passages"}
    (await iriis.http.delete(f"/api/messages/{puppy}")).raise_for_status()
    assert await tables_with(iriis, "zorblat") == set()
    assert puppy not in [each["id"] for each in await iriis.items("/api/search", q=text)]
    assert set(cache.rglob("*")) == files


async def test_turns_and_a_small_import_load_no_model_until_a_search(iriis, embedder, reranker):
    await iriis.chat("The spare key is under the flowerpot.")
    await bring(iriis, "old", ["Taxes are due soon."])
    assert not iriis.backend.embedder.loaded
    [best] = await iriis.items("/api/search", q="how to unlock the door", limit=1)
    assert "flowerpot" in best["text"]


async def test_without_the_models_search_is_lexical_and_the_doctor_says_so(
    start, tmp_path, monkeypatch
):
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    iriis = await start(IRIIS_CACHE=str(tmp_path / "cache"))
    ids = await bring(iriis, "old", [f"Invoice {n} is paid." for n in range(60)])
    assert (await iriis.items("/api/search", q="invoice 42"))[0]["id"] == ids[42]
    settings = iriis.backend.settings
    assert "messages is lexical" in (await check_embeddings(settings, iriis.backend.db)).detail
    assert "(HF_HUB_OFFLINE is set). Unset it" in (await check_reranker(settings)).detail
