"""The first run: keys, the local model and the time zone, all without a restart."""

import json

import pytest

from iriis.core.settings import read_env_file
from tests.harness import eventually
from tests.standins.gemini import GeminiServer
from tests.standins.ollama import OllamaServer
from tests.standins.openai import Reply

SECRET = "s3cret-'key\"#$HOME\\n"


@pytest.fixture
def ollama():
    with OllamaServer() as server:
        yield server


@pytest.fixture
def keyless(start, model, ollama):
    """Starts an Iriis that has no provider. `model` stands for Groq."""
    variables = {"IRIIS_MODELS": "", "OPENAI_BASE_URL": "", "GROQ_BASE_URL": model.url}
    return lambda **more: start(wait=False, OLLAMA_URL=ollama.url, **variables | more)


async def setup_when(iriis, check):
    async def look():
        setup = await iriis.get("/api/setup")
        return check(setup) and setup

    return await eventually(look)


def downloading(setup):
    return (setup["local"]["progress"] or {}).get("total")


def configured(setup):
    return {each["name"]: each["base_url"] for each in setup["providers"] if each["configured"]}


async def put(iriis, name, **body):
    return await iriis.http.put(f"/api/providers/{name}", json=body)


async def test_a_key_ends_the_download_and_takes_over_the_waiting_turn(
    keyless, model, ollama, tmp_path
):
    (tmp_path / ".env").write_text("# Mine\nOTHER=1")
    iriis, model.key = await keyless(), SECRET
    setup = await setup_when(iriis, downloading)
    assert not setup["done"] and not setup["ready"] and not configured(setup)
    assert setup["local"]["in_use"] and setup["local"]["progress"]["done"] == 1
    waiting = iriis.chat("Hello")
    await waiting.wait_for("status")

    response = await put(iriis, "groq", key=f" {SECRET}\n")
    setup = response.json()
    assert setup["done"] and setup["ready"] and configured(setup) == {"groq": None}
    assert setup["local"] == {"in_use": False, "ready": False, "progress": None, "problem": None}
    assert "s3cret" not in response.text
    assert (await waiting).done["text"] == "Okay."
    await eventually(ollama.download.left)
    assert (tmp_path / ".env").stat().st_mode & 0o777 == 0o600
    assert read_env_file(tmp_path / ".env")[0] == {"OTHER": "1", "GROQ_API_KEY": SECRET}

    setup = (await iriis.http.delete("/api/providers/groq")).json()
    assert setup["local"]["in_use"] and not configured(setup)
    assert (tmp_path / ".env").read_text() == "# Mine\nOTHER=1\n"
    await setup_when(iriis, downloading)
    ollama.download.resume.set()
    await setup_when(iriis, lambda setup: setup["ready"] and setup["local"]["ready"])
    assert (await iriis.http.patch("/api/setup", json={"done": True})).json()["done"]


async def test_a_hand_edit_lets_an_answer_finish_and_a_mistake_changes_nothing(
    keyless, model, ollama, tmp_path
):
    ollama.pulled = True
    iriis, slow = await keyless(), Reply("From here. All of it.", pause_after=12)
    await eventually(lambda: ollama.requests)  # The warm-up.
    ollama.respond = lambda body: slow if "Tell me" in json.dumps(body) else "Okay."
    under_way = iriis.chat("Tell me")
    await eventually(slow.paused)

    (tmp_path / ".env").write_text("GROQ_API_KEY=by-hand")
    await setup_when(iriis, lambda setup: not setup["local"]["in_use"])
    slow.resume.set()
    assert (await under_way).done["text"] == slow.text and not model.requests

    async def warned():
        return any("models stay" in each["message"] for each in await iriis.items("/api/errors"))

    (tmp_path / ".env").write_text("GROQ_API_KEY='unclosed")
    await eventually(warned)
    assert (await iriis.chat("Again")).done and len(model.requests) == 1
    assert configured(await iriis.get("/api/setup")) == {"groq": None}
    assert "line 1" in (await iriis.http.delete("/api/providers/groq")).json()["detail"]


async def test_a_key_that_does_not_work_is_explained_and_not_kept(
    keyless, model, ollama, tmp_path, caplog
):
    ollama.pulled, ollama.fault = True, "out of memory"
    with GeminiServer(key="right") as gemini:
        iriis = await keyless(GOOGLE_GEMINI_BASE_URL=gemini.url)
        assert "Gemini refused this key" in (await put(iriis, "gemini", key=SECRET)).text
    said = {"error": {"message": f"Not for {SECRET} in your region"}}
    for name, body, reply, words in [
        ("groq", {"key": SECRET}, Reply(status=401), "Groq refused this key"),
        ("groq", {"key": SECRET}, Reply(status=402), "out of credit"),
        ("groq", {"key": SECRET}, Reply(status=403, body=said), "in your region"),
        ("groq", {"key": SECRET}, Reply(status=429), "limiting requests"),
        ("gemini", {"key": SECRET}, None, "cannot reach"),
        ("groq", {"key": f"{SECRET}\nIRIIS_KEYS=x"}, None, "no spaces"),
        ("groq", {"key": " "}, None, "missing"),
        ("groq", {"key": SECRET, "base_url": model.url}, None, "just the key"),
        ("openai", {"base_url": "localhost"}, None, "not a web address"),
        ("openai", {"base_url": model.url + "/wrong"}, None, "no model API"),
        ("openai", {"base_url": model.url}, Reply(status=401), "needs a key"),
        ("local", {"key": SECRET}, None, "gemini"),
    ]:
        model.respond = lambda _, reply=reply: reply
        response = await put(iriis, name, **body)
        assert response.status_code == 422 and words in response.text, response.text
        assert "s3cret" not in response.text

    assert not (tmp_path / ".env").exists() and "s3cret" not in caplog.text
    setup = await setup_when(iriis, lambda setup: setup["local"]["problem"])
    assert "out of memory" in setup["local"]["problem"] and not setup["done"]


async def test_a_stored_key_never_goes_to_a_new_address(keyless, model, ollama, tmp_path):
    (tmp_path / ".env").write_text(f"OPENAI_API_KEY=stored\nOPENAI_BASE_URL={ollama.url}\n")
    iriis, model.key = await keyless(), "none"
    assert (await put(iriis, "openai", base_url=model.url)).json()["ready"]
    assert (await iriis.chat("Hello")).done and not model.refusals
    assert (tmp_path / ".env").read_text() == f"OPENAI_BASE_URL={model.url}\n"

    model.key = None
    response = await put(iriis, "openai", base_url=model.url.replace("//", "//me:hidden@"))
    assert configured(response.json()) == {"openai": model.url} and "hidden" not in response.text


async def test_what_the_environment_sets_is_locked(start, model, tmp_path):
    (tmp_path / ".env").write_text("GROQ_API_KEY=stored\n")
    iriis = await start(
        IRIIS_TIMEZONE="Europe/Paris", IRIIS_MODELS="openai:stand-in,groq", GROQ_BASE_URL=model.url
    )
    setup = (await iriis.http.patch("/api/setup", json={"timezone": "Asia/Tokyo"})).json()
    assert setup["timezone"] == "Europe/Paris" and setup["timezone_locked"]
    assert [each["name"] for each in setup["providers"] if each["locked"]] == ["openai"]
    assert setup["models_locked"] and setup["done"]
    assert (await put(iriis, "openai", base_url=model.url)).status_code == 409
    for name, cause in [("openai", "OPENAI_BASE_URL"), ("groq", "IRIIS_MODELS")]:
        response = await iriis.http.delete(f"/api/providers/{name}")
        assert response.status_code == 409 and cause in response.text


async def test_the_owners_time_zone_reaches_the_prompt_and_the_clock(iriis, model):
    assert not (await iriis.get("/api/setup"))["timezone_chosen"]
    for wrong in ("", "Mars/Olympus", "Asia", "../UTC"):
        assert (await iriis.http.patch("/api/setup", json={"timezone": wrong})).status_code == 422
    setup = (await iriis.http.patch("/api/setup", json={"timezone": "Asia/Calcutta"})).json()
    assert setup["timezone"] == "Asia/Calcutta" and setup["timezone_chosen"]

    model.script(Reply(calls=[("get_time", {})]), "Late.")
    await iriis.chat("What time is it?")
    assert "Asia/Calcutta" in json.dumps(model.requests[0])
    assert "UTC+05:30" in model.requests[1]["messages"][-1]["content"]
    assert await iriis.items("/api/usage")
