from tests.memory.owner import upload


async def test_a_search_comes_in_pages(start):
    iriis = await start()
    await upload(iriis, {"notes.md": "".join(f"- Quince tree {n} bore fruit\n" for n in range(5))})
    for state in ("active", "retired"):
        await iriis.backend.db.execute("UPDATE mind SET state = $1", state)
        whole = await iriis.items("/api/memory", q="quince", state=state)
        pages, cursor = [], ""
        while cursor is not None:
            page = await iriis.get("/api/memory", q="quince", state=state, limit=2, cursor=cursor)
            pages.append([each["id"] for each in page["items"]])
            cursor = page["next"]
        ids = [each["id"] for each in whole]
        assert len(ids) == 5 and pages == [ids[:2], ids[2:4], ids[4:]]
