import json
import socket

import pytest
from openai import AsyncOpenAI

from iriis.core.errors import IriisError
from iriis.core.settings import Settings
from iriis.embedded.ollama import Ollama
from tests.embedded.prompts import SYSTEM, TOOLS
from tests.embedded.support import all_end, server_process


@pytest.fixture
def closed_url():
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        yield f"http://127.0.0.1:{closed.getsockname()[1]}"


async def test_an_absent_server_is_explained_and_tried_again(tmp_path, closed_url):
    seen = []
    async with Ollama(Settings(home=tmp_path, ollama_url=closed_url), seen.append) as ollama:
        assert ollama.progress
        for attempt in (1, 2):
            with pytest.raises(IriisError, match="running at OLLAMA_URL"):
                await ollama.model()
            assert sum(each.finished for each in seen) == attempt
            assert not ollama.ready
            assert ollama.progress is None
    with pytest.raises(IriisError, match="stopped"):
        await ollama.model()


async def test_a_chosen_model_that_cannot_be_pulled_is_not_replaced(tmp_path, closed_url):
    name = closed_url.removeprefix("http://") + "/library/absent:1b"
    async with Ollama(Settings(home=tmp_path, models=f"local:{name}")) as ollama:
        with pytest.raises(IriisError, match=r"absent:1b could not be pulled.*IRIIS_MODELS"):
            await ollama.model()
    assert "Listening on 127.0.0.1" in (tmp_path / "logs/ollama.log").read_text()


@pytest.mark.slow
@pytest.mark.timeout(3600)
async def test_the_real_model_calls_a_tool_only_when_it_needs_one(settings):
    seen = []
    async with Ollama(settings, seen.append) as ollama:
        model = await ollama.model()
        assert str(seen[-1]) == f"{model.name} is ready"
        assert ollama.ready
        assert ollama.progress is None
        assert model.context_tokens >= 4096
        client = AsyncOpenAI(base_url=model.base_url, api_key="none")

        async def reply(*messages):
            messages = [{"role": "system", "content": SYSTEM}, *messages]
            completion = await client.chat.completions.create(
                model=model.name, messages=messages, tools=TOOLS
            )
            return completion.choices[0].message

        question = {"role": "user", "content": "What is 1234 times 77?"}
        step = await reply(question)
        (call,) = step.tool_calls
        assert call.function.name == "clock__calculate"
        assert json.loads(call.function.arguments)["expression"].replace(" ", "") == "1234*77"
        result = {"role": "tool", "tool_call_id": call.id, "content": "95018"}
        answer = await reply(question, step, result)
        assert not answer.tool_calls
        assert "95018" in answer.content.replace(",", "")

        greeting = await reply({"role": "user", "content": "hi"})
        assert not greeting.tool_calls
        assert greeting.content
        assert "tool_call" not in greeting.content

        server = server_process(settings, "ollama")
        family = [server, *server.children()]
    await all_end(family)
