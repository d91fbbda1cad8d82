import json
import logging

from iriis.store.errors import KEPT
from tests.harness import Stream, eventually
from tests.standins.openai import Reply

JSON = {"Content-Type": "application/json"}


async def test_a_malformed_request_is_refused_with_its_cause(iriis, model):
    async def endless():
        for _ in range(50):
            yield b" " * 100_000

    cases = [
        (b"", 422, "JSON object"),
        (b"{not json", 422, "JSON object"),
        (b"[]", 422, "JSON object"),
        (b"\xff\xfe\xfa", 400, "body"),
        (b"[" * 100_000, 400, "body"),
        (b"{}", 422, "`text`"),
        (b'{"text": " \\n"}', 422, "blank"),
        (b'{"text": 5}', 422, "`text`"),
        (b'{"text": NaN}', 422, "`text`"),
        (json.dumps({"text": "x", "conversation": "c" * 201}), 422, "`conversation`"),
        (json.dumps({"text": "x" * 100_001}), 422, "100000"),
        (json.dumps({"text": "x" * 3_000_000}), 413, "2 MB"),
        (endless(), 413, "2 MB"),
    ]
    for body, status, cause in cases:
        response = await iriis.http.post("/api/chat", content=body, headers=JSON)
        assert (response.status_code, cause in response.json()["detail"]) == (status, True), cause
    assert model.requests == []


async def test_bad_paths_and_queries_are_refused(iriis):
    for path, status in {
        "/api/turns/nobody/events": 404,
        "/api/turns/%00/events": 404,
        "/api/conversations/%00/messages": 200,
        "/api/conversations/main/messages?cursor=junk": 422,
        "/api/conversations/main/messages?cursor=-99999999999999999_1": 200,
        "/api/conversations/main/messages?limit=0": 422,
        "/api/actions?cursor=99999999999999999999": 422,
        "/api/actions?conversation=%00&cursor=": 200,
    }.items():
        assert (await iriis.http.get(path)).status_code == status, path
    assert (await iriis.http.post("/api/turns/nobody/interrupt")).status_code == 404
    negative = await iriis.http.post("/api/turns/nobody/interrupt", json={"heard": -1})
    assert negative.status_code == 422


async def test_nul_and_lone_surrogates_break_nothing(iriis, model):
    odd = "a\x00b\ud800c 🦭"
    model.script(Reply(calls=[("remember", {"text": odd})]), odd)
    body = json.dumps({"text": odd, "conversation": odd, "id": odd})
    turn = await Stream(iriis.http, "POST", "/api/chat", content=body, headers=JSON)

    mended = "a\ufffdb\ufffdc 🦭"
    assert turn.receipts == [("remember", "succeeded")]
    assert await iriis.messages(mended) == [("user", mended), ("assistant", mended)]


async def test_messages_page_back_without_gaps(iriis):
    for number in range(3):
        await iriis.chat(f"message {number}", conversation="a/b c")
    seen, cursor = [], ""
    while cursor is not None:
        page = await iriis.get("/api/conversations/a%2Fb%20c/messages", limit=1, cursor=cursor)
        seen, cursor = seen + [each["text"] for each in page["items"]], page["next"]
    assert seen == ["Okay.", "message 2", "Okay.", "message 1", "Okay.", "message 0"]


async def test_the_error_list_keeps_only_the_latest(iriis):
    for number in range(KEPT + 20):
        logging.getLogger("iriis.test").warning("trouble %d", number)

    async def all_written():
        found = await iriis.items("/api/errors", limit=1000)
        return found and found[0]["message"] == f"trouble {KEPT + 19}" and found

    assert len(await eventually(all_written)) == KEPT
    logging.getLogger("iriis.test").warning("trouble %d", KEPT + 19)
    await eventually(lambda: iriis.backend.db.fetchval(f"SELECT max(number) > {KEPT} FROM errors"))
    assert len(await all_written()) == KEPT


async def test_a_conversation_with_no_message_is_listed(shared):
    await shared.http.put("/api/conversations/empty/expert", json={"expert": None})
    await shared.backend.db.execute("INSERT INTO conversations (name) VALUES ('bare')")
    assert {"empty", "bare"} <= {each["name"] for each in await shared.items("/api/conversations")}


async def test_an_upload_that_fails_leaves_its_type_and_first_bytes(shared):
    headless = {"file": ("note.webm", b"\xa3\x01\x02\x03" * 8, "audio/webm")}
    assert (await shared.http.post("/api/transcribe", files=headless)).status_code == 422

    async def noted():
        return [e["message"] for e in await shared.items("/api/errors") if "upload" in e["message"]]

    [note] = await eventually(noted)
    assert note.endswith("audio/webm, 32 bytes, beginning with a3 01 02 03 a3 01 02 03.")
