import sys

from iriis.cli.model_checks import check_embeddings
from tests.harness import eventually
from tests.standins import mcp_many
from tests.standins.model import Reply

MANY = {"many": {"command": sys.executable, "args": ["-I", mcp_many.__file__]}}


async def indexed(iriis, query, best):
    async def is_first():
        return [each["name"] for each in await iriis.items("/api/tools", q=query, limit=1)] == [
            best
        ]

    await eventually(is_first, 120)


def offered(request):
    return [each["function"]["name"] for each in request["tools"]]


def last_result(model):
    return model.requests[-1]["messages"][-1]["content"]


async def test_turns_among_two_hundred_tools(start, model):
    mail = {"command": "mail-server", "requires_env": ["MAIL_TOKEN"], "keywords": ["inbox"]}
    iriis = await start(MANY | {"mail": mail})
    umbrella = "Should I take an umbrella tomorrow?"
    await indexed(iriis, umbrella, "many__get_forecast")

    async def paraphrase_is_found():
        await iriis.chat(umbrella)
        return "many__get_forecast" in offered(model.requests[-1])

    await eventually(paraphrase_is_found)
    await iriis.chat("And in Leeds?")
    assert "many__get_forecast" in offered(model.requests[-1])

    model.script(
        Reply(calls=[("more_tools", {"need": "how to bake lasagne"})]),
        Reply(calls=[("many__find_recipe", {"about": "lasagne"})]),
        "Use an oven.",
    )
    turn = await iriis.chat("hi", conversation="dinner")
    assert turn.receipts == [("more_tools", "succeeded"), ("many__find_recipe", "succeeded")]
    has_recipes = ["many__find_recipe" in offered(each) for each in model.requests[-3:]]
    assert has_recipes == [False, True, True]
    await iriis.chat("thanks", conversation="dinner")
    assert "many__find_recipe" in offered(model.requests[-1])

    model.script(Reply(calls=[("more_tools", {"need": "read my inbox"})]), "Mail needs a token.")
    await iriis.chat("hi", conversation="mail")
    assert "The server mail is off" in last_result(model)
    assert "MAIL_TOKEN" in last_result(model)

    model.token_limit = 8000
    for text in ("hi", "Use many for the invoice labels"):
        assert (await iriis.chat(text, conversation="small")).text == "Okay."
    assert "many__get_invoice_labels" in offered(model.requests[-1])
    assert max(len(each["tools"]) for each in model.requests) <= 64
    assert not model.refusals

    first = await iriis.get("/api/tools", q="invoice", limit=4)
    second = await iriis.items("/api/tools", q="invoice", limit=4, cursor=first["next"])
    assert first["items"] + second == await iriis.items("/api/tools", q="invoice", limit=8)
    assert all("invoice" in each["name"] for each in second)
    everything = await iriis.get("/api/tools", limit=1000)
    assert everything["next"] is None
    assert sum(each["server"] == "many" for each in everything["items"]) == len(mcp_many.TOOLS)
    assert await iriis.items("/api/tools", q="\x00?") == []
    assert (await check_embeddings(iriis.backend.settings, iriis.backend.db)).level == "ok"


async def test_without_the_model_words_still_route(start, model, tmp_path, monkeypatch):
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    iriis = await start(MANY, IRIIS_CACHE=str(tmp_path / "cache"))
    await indexed(iriis, "recipes", "many__find_recipe")
    await iriis.chat("Any recipes for leeks?")
    assert [name for name in offered(model.requests[-1]) if "__" in name] == ["many__find_recipe"]
    finding = await check_embeddings(iriis.backend.settings, iriis.backend.db)
    assert "lexical" in finding.detail
    assert "(HF_HUB_OFFLINE is set). Unset it" in finding.detail
