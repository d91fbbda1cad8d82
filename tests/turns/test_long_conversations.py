from tests.harness import eventually
from tests.standins.model import count_tokens
from tests.standins.openai import Reply
from tests.turns.test_chat import SUM, texts

FILLER = "Some words to fill the page. " * 60


def summarises(request):
    return "running summary" in texts(request, "system")[0]


def talkative(request):
    if summarises(request):
        return "<think>Easy.</think>The owner's cat is Mungo."
    return FILLER if request["messages"][-1]["role"] == "tool" else Reply(calls=[SUM, SUM])


async def summarised(iriis):
    query = "SELECT summary <> '' AND fold_through IS NULL FROM conversations"
    await eventually(lambda: iriis.backend.db.fetchval(query))


async def test_old_messages_give_way_to_a_summary_and_no_call_loses_its_result(iriis, model):
    model.respond = talkative
    await iriis.chat("My cat is called Mungo.")
    for number in range(14):
        assert (await iriis.chat(f"Message {number}.")).text == FILLER
    await summarised(iriis)
    await iriis.chat("And now?")

    folded = [texts(each, "user")[0] for each in model.requests if summarises(each)]
    last = [each for each in model.requests if not summarises(each)][-1]
    assert "My cat is called Mungo." in folded[0] and "cat is Mungo" in folded[1]
    assert "The owner's cat is Mungo." in texts(last, "system")[0]
    assert "Easy" not in texts(last, "system")[0]
    for number in range(14):
        places = [*folded, *texts(last, "user")]
        assert sum(f"Message {number}." in place for place in places) == 1
    assert count_tokens(last) < 7000 and model.refusals == []


async def test_a_small_token_limit_is_learned_and_kept_to(iriis, model):
    model.respond = talkative
    for number in range(8):
        await iriis.chat(f"Message {number}.")
    model.token_limit = 3500
    assert (await iriis.chat("hi")).text == FILLER
    refused = len(model.refusals)
    assert refused >= 1

    assert (await iriis.chat("word " * 19_000)).text == FILLER
    assert len(model.refusals) == refused
    await summarised(iriis)
