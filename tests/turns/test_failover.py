import pytest

from tests.standins.gemini import GeminiServer
from tests.standins.openai import OpenAIServer, Reply
from tests.turns.test_chat import NOTE, SUM, texts


@pytest.fixture
def backup():
    with OpenAIServer() as server:
        yield server


@pytest.fixture
async def iriis(start, backup):
    return await start(
        IRIIS_MODELS="openai:stand-in,groq:backup", GROQ_API_KEY="k", GROQ_BASE_URL=backup.url
    )


async def test_the_backup_goes_on_from_the_recorded_result(iriis, model, backup):
    model.extra_content = True
    model.script(Reply(calls=[NOTE]), Reply(status=429, headers={"retry-after": "600"}))
    backup.script("Noted.")
    turn = await iriis.chat("Remember it.")

    assert (turn.text, turn.receipts) == ("Noted.", [("remember", "succeeded")])
    assert "under the fern" in texts(backup.requests[0], "tool")[0]
    assert model.refusals == backup.refusals == []


@pytest.mark.parametrize(
    "second",
    ["One is here. Two is here. Three is here.", "Two is here. Three is here.", "Three is here."],
)
async def test_no_sentence_is_repeated_or_left_in_half(iriis, model, backup, second):
    model.script(Reply("One is here. Two is here. Thrown away", drop_after=35))
    backup.script(second)
    turn = await iriis.chat("count")

    assert turn.text == turn.done["text"] == "One is here. Two is here. Three is here."
    assert "One is here. Two is here." in texts(backup.requests[0], "system")[0]


CODE = "Here it is. It is short.\n```py\nx = 1\ny = 2\nz = 3\n```\nThat is all."


@pytest.mark.parametrize("start_at", ["Here", "y = 2", "z = 3"])
async def test_a_code_block_is_carried_on_without_a_doubled_line(iriis, model, backup, start_at):
    model.script(Reply(CODE, drop_after=CODE.index("= 3")))
    backup.script(CODE[CODE.index(start_at) :])
    assert (await iriis.chat("code")).text == CODE


async def test_a_turn_can_pass_from_one_provider_to_another_kind(start, model):
    with GeminiServer() as gemini:
        iriis = await start(
            IRIIS_MODELS="openai:stand-in,gemini:gemini-3.8-flash",
            GEMINI_API_KEY="k",
            GOOGLE_GEMINI_BASE_URL=gemini.url,
        )
        model.script(Reply(calls=[SUM]), Reply(status=429, headers={"retry-after": "600"}))
        gemini.script(Reply(calls=[NOTE]), "Both are behind us.", "Hello again.")
        turn = await iriis.chat("Work it out, and remember it.")

        assert turn.receipts == [("calculate", "succeeded"), ("remember", "succeeded")]
        assert (await iriis.chat("hi")).text == "Hello again."
        assert gemini.refusals == []
