"""Outside servers in whole turns, in the API and on the command line, all on one Iriis."""

import base64
import json
import random
from uuid import uuid4

import httpx2
import pytest

from iriis.models import schemas
from iriis.store import tool_servers
from tests.conftest import create_database
from tests.harness import Processes, environment_for, eventually, in_process
from tests.standins.gemini import GeminiServer
from tests.standins.model import keywords
from tests.standins.openai import OpenAIServer, Reply
from tests.tools.official import official_servers
from tests.tools.support import Plain, declare

SECRET = "fake-service-5678"
LARGE = random.Random(0).randbytes(2_500_000)


@pytest.fixture(scope="module")
async def iriis(tmp_path_factory, postgres_url, temporal_address):
    folder = tmp_path_factory.mktemp("running")
    home, notes = folder / "home", folder / "notes"
    notes.mkdir()
    official = await official_servers(home)
    plain = Plain(folder / "plain")
    servers = {
        "filesystem": official["filesystem"] | {"args": [str(notes)]},
        "everything": official["everything"],
        "plain": plain.config(requires_env=["SERVICE_TOKEN"]),
        "missing": {"command": "no-such-program"},
        "later": plain.config(requires_env=["NOT_SET"]),
    }
    declare(home, servers)
    with OpenAIServer(plain_schemas=True) as model:
        environment = environment_for(home, model) | {"SERVICE_TOKEN": SECRET}
        database = await create_database(postgres_url)
        async with in_process(environment, database, temporal_address) as iriis:
            iriis.model, iriis.notes, iriis.plain = model, notes, plain
            port = iriis.url.rpartition(":")[2]
            async with Processes(environment | {"IRIIS_PORT": port}, forked=True) as iriis.commands:
                for name in ("filesystem", "everything", "plain"):
                    await listed(iriis, name, "ready")
                yield iriis


async def listed(iriis, name, status):
    """The server's item, once it has this status; None stands for not being listed."""

    async def found():
        items = {each["name"]: each for each in await iriis.items("/api/tool-servers")}
        item = items.get(name, {"status": None})
        return item if item["status"] == status else None

    return await eventually(found)


def calling(iriis, *calls):
    iriis.model.script(Reply(calls=list(calls)), "That is all.")
    return iriis.chat(f"Use {calls[0][0]}.", conversation=uuid4().hex)


def results(iriis):
    messages = iriis.model.requests[-1]["messages"]
    return "\n".join(each["content"] for each in messages if each["role"] == "tool")


async def returning(iriis, *content, **fields):
    turn = calling(iriis, ("plain__get_result", {"result": {"content": content} | fields}))
    return await turn


async def stored(iriis, name, media_type, data):
    blob = {"uri": f"x:///{name}", "mimeType": media_type, "blob": base64.b64encode(data).decode()}
    turn = await returning(iriis, {"type": "resource", "resource": blob})
    return turn.named("screen")[0]["url"]


async def test_the_filesystem_server_reads_at_once_and_writes_when_allowed(iriis):
    path = iriis.notes / "list.txt"
    turn = calling(iriis, ("filesystem__write_file", {"path": str(path), "content": "Café"}))
    question = await turn.wait_for("confirm")
    assert not path.exists()
    await iriis.post(f"/api/confirmations/{question['id']}", approve=True)
    assert (await turn).receipts == [("filesystem__write_file", "succeeded")]

    read = "filesystem__read_text_file"
    turn = await calling(iriis, (read, {"path": str(path)}), (read, {"path": f"{path}.gone"}))
    assert turn.receipts == [(read, "succeeded"), (read, "failed")]
    assert "Café" in results(iriis) and "ENOENT" in results(iriis)


async def test_the_everything_server_gives_text_images_resources_and_links(iriis):
    turn = await calling(
        iriis,
        ("everything__get-sum", {"a": 20, "b": 22}),
        ("everything__get-tiny-image", {}),
        ("everything__get-resource-reference", {"resourceType": "Blob"}),
        ("everything__get-resource-links", {"count": 1}),
    )
    assert [status for _, status in turn.receipts] == ["succeeded"] * 4
    shown = {each["media_type"]: each for each in turn.named("screen")}
    image = await iriis.http.get(shown["image/png"]["url"])
    assert image.content.startswith(b"\x89PNG") and image.headers["content-type"] == "image/png"
    assert "blob" in (await iriis.http.get(shown["text/plain"]["url"])).text
    text = results(iriis)
    assert "42" in text and "image.png, image/png]" in text and "[link: " in text
    assert "iVBOR" not in text


async def test_every_tool_of_the_official_servers_suits_every_provider(iriis):
    states = await tool_servers.states(iriis.backend.db)
    specs = [tool.spec for state in states for tool in state.tools]
    for dialect in (schemas.PLAIN, schemas.WITH_UNIONS, schemas.GEMINI):
        adapted = schemas.adapt(specs, dialect)
        assert len(adapted) == len(specs)
        assert not {"$schema", "$ref"} & set(keywords([each.parameters for each in adapted]))


async def test_references_and_unions_reach_a_strict_provider_written_out(iriis):
    iriis.model.script(Reply(calls=[("plain__get_person", {"to": {"name": "Ada"}})]), "Fine.")
    turn = await iriis.chat("Get a person from the plain server.", conversation="schemas")
    assert turn.receipts == [("plain__get_person", "succeeded")] and not iriis.model.refusals
    offered = {x["function"]["name"]: x["function"] for x in iriis.model.requests[-1]["tools"]}
    person = {"type": "object", "properties": {"name": {"type": "string"}}}
    assert offered["plain__get_person"]["parameters"]["properties"] == {"to": person}
    assert iriis.plain.notes("calls")[-1]["arguments"] == {"to": {"name": "Ada"}}


async def test_gemini_is_offered_all_but_a_tool_with_a_broken_schema(start, plain, caplog):
    with GeminiServer() as gemini:
        iriis = await start(
            {"odd": plain.config("bad-schema", core=True)},
            IRIIS_MODELS="gemini:gemini-3.8-flash",
            GEMINI_API_KEY="fake-gemini",
            GOOGLE_GEMINI_BASE_URL=gemini.url,
        )
        gemini.script(Reply(calls=[("odd__get_person", {"to": {"name": "Ada"}})]), "Fine.")
        assert (await iriis.chat("Who?")).receipts == [("odd__get_person", "succeeded")]
    offered = json.dumps(gemini.requests[0]["tools"])
    assert "odd__get_person" in offered and "odd__get_broken" not in offered
    assert not gemini.refusals and "odd__get_broken is not offered" in caplog.text


async def test_a_secret_reaches_neither_the_model_nor_the_database_nor_a_log(iriis, caplog):
    (iriis.notes / "keys.txt").write_text(f"ours {SECRET}, theirs ghp_{'aB3' * 12}")
    read = ("filesystem__read_text_file", {"path": str(iriis.notes / "keys.txt")})
    await calling(iriis, ("plain__get_environment", {}), read)
    assert "ours [redacted], theirs [redacted]" in results(iriis)
    assert '"SERVICE_TOKEN": "[redacted]"' in results(iriis)

    seen = [json.dumps(iriis.model.requests), caplog.text]
    db = iriis.backend.db
    for table in await db.fetch("SELECT tablename FROM pg_tables WHERE schemaname = 'public'"):
        seen += [row[0] for row in await db.fetch(f'SELECT t::text FROM "{table[0]}" t')]
    assert not [text for text in seen if SECRET in text or "aB3aB3" in text]


async def test_a_text_resource_is_read_and_kept_without_its_secrets(iriis):
    resource = {"uri": "file:///a/my%20notes.md", "text": "password=hunter2"}
    turn = await returning(iriis, {"type": "resource", "resource": resource})
    [shown] = turn.named("screen")
    assert shown["name"] == "my notes.md" and "password=[redacted]" in results(iriis)
    assert (await iriis.http.get(shown["url"])).text == "password=[redacted]"


async def test_damaged_data_and_bare_structure_are_still_results(iriis):
    turn = await returning(iriis, {"type": "image", "mimeType": "image/png", "data": "a"})
    assert not turn.named("screen") and "its data is damaged" in results(iriis)
    await returning(iriis, structuredContent={"degrees": 21})
    assert '{"degrees": 21}' in results(iriis)


async def test_a_file_is_served_whole_or_in_ranges(iriis):
    (iriis.notes / "song.mp3").write_bytes(LARGE)
    read = ("filesystem__read_media_file", {"path": str(iriis.notes / "song.mp3")})
    url, size = (await calling(iriis, read)).named("screen")[0]["url"], len(LARGE)

    async def get(wanted):
        return await iriis.http.get(url, headers={"Range": f"bytes={wanted}"})

    parts = {"0-0": (0, 0), "5-2200000": (5, 2_200_000), "-7": (size - 7, size - 1)}
    parts |= {f"{size - 2}-": (size - 2, size - 1), f"9-{size * 2}": (9, size - 1)}
    for wanted, (first, last) in parts.items():
        part = await get(wanted)
        assert (part.status_code, part.content) == (206, LARGE[first : last + 1])
        assert part.headers["content-range"] == f"bytes {first}-{last}/{size}"
    for whole in [await iriis.http.get(url), *[await get(x) for x in ("0-1,5-6", "9-2", "-")]]:
        assert (whole.status_code, whole.content) == (200, LARGE)
    for beyond in (await get(f"{size}-"), await get("-0")):
        assert (beyond.status_code, beyond.headers["content-range"]) == (416, f"bytes */{size}")
    assert (await iriis.http.head(url)).headers["content-length"] == str(size)

    async with httpx2.AsyncClient(trust_env=False) as stranger:
        assert (await stranger.get(iriis.url + url)).status_code == 401
    for file, status in (("999999", 404), ("9" * 30, 422), ("x", 422)):
        assert (await iriis.http.get(f"/api/files/{file}")).status_code == status


@pytest.mark.parametrize(
    ("given", "served"),
    [
        ("text/html", "text/plain"),
        ("text/javascript", "text/plain"),
        ("image/svg+xml", "image/svg+xml"),
        ("text/xml", "text/xml"),
        ("image/png\r\nX-Added: 1", "application/octet-stream"),
    ],
)
async def test_a_file_that_could_run_is_only_a_download(iriis, given, served):
    response = await iriis.http.get(await stored(iriis, 'pa"gé', given, b"<script></script>"))
    headers = response.headers
    assert headers["content-type"].partition(";")[0] == served
    assert headers["content-disposition"].startswith("attachment; filename*=UTF-8''pa_g%C3%A9")
    assert headers["x-content-type-options"] == "nosniff"
    assert headers["content-security-policy"].startswith("sandbox;")


async def test_the_api_lists_servers_with_their_state_and_tools(iriis):
    assert "no program `no-such-program`" in (await listed(iriis, "missing", "down"))["detail"]
    assert "NOT_SET" in (await listed(iriis, "later", "off"))["detail"]
    tools = (await listed(iriis, "filesystem", "ready"))["tools"]
    rules = {each["name"]: (each["tier"], each["effect"]) for each in tools}
    assert rules["filesystem__list_directory"] == ("auto", "read")
    assert rules["filesystem__create_directory"] == ("confirm", "write")
    assert rules["filesystem__write_file"] == ("confirm", "destructive")  # By its annotation.

    first = await iriis.get("/api/tool-servers", limit=2)
    rest = await iriis.get("/api/tool-servers", cursor=first["next"])
    assert first["items"] + rest["items"] == await iriis.items("/api/tool-servers")
    assert len(first["items"]) == 2 and rest["next"] is None


async def test_a_server_is_added_used_and_removed_while_iriis_runs(iriis, tmp_path):
    new, run = Plain(tmp_path / "new"), iriis.commands.run
    added = await run(
        "tools", "add", "--no-check", json.dumps({"mcpServers": {"new": new.config()}})
    )
    assert added.returncode == 0, added.stderr
    await listed(iriis, "new", "ready")
    assert (await calling(iriis, ("new__get_person", {}))).receipts[0][1] == "succeeded"

    lines = [line.split() for line in (await run("tools")).stdout.splitlines()]
    assert ["new:", "ready"] in lines and ["missing:", "down"] in lines
    assert ["calculate", "auto", "read"] in lines and ["send_note", "confirm", "write"] in lines

    assert (await run("tools", "remove", "new")).returncode == 0
    await listed(iriis, "new", None)
    await eventually(lambda: not new.living)
    assert len(iriis.plain.notes("starts")) == 1


async def test_a_server_that_never_starts_holds_up_no_turn(iriis, tmp_path):
    hung = Plain(tmp_path / "hung")
    (hung.folder / "slow").touch()
    pasted = json.dumps({"hung": hung.config()}).encode()
    assert (await iriis.commands.run("tools", "add", "--no-check", typed=pasted)).returncode == 0
    await eventually(lambda: hung.living)
    assert (await calling(iriis, ("plain__get_person", {}))).receipts[0][1] == "succeeded"
    assert await listed(iriis, "hung", "starting") and len(hung.notes("starts")) == 1


async def test_a_tool_that_is_always_allowed_is_listed_and_revoked(iriis):
    turn = calling(iriis, ("plain__send_note", {}))
    question = await turn.wait_for("confirm")
    await iriis.post(f"/api/confirmations/{question['id']}", approve=True, always=True)
    await turn
    assert "plain__send_note" in (await iriis.commands.run("tools", "allowed")).stdout
    await iriis.commands.run("tools", "revoke", "plain__send_note")
    assert not await iriis.items("/api/allowed-tools")
