from dataclasses import replace

import pytest

from iriis.core.settings import load_settings
from iriis.core.tools import ServerState, Tool
from iriis.embedded.locks import lock
from iriis.models.embeddings import Embedder
from iriis.tools.routing import ToolRouter
from iriis.tools.routing_index import ToolIndex
from tests.standins.mcp_many import TOOLS


def server(name, tools, *, builtin=False, blocked=(), **fields):
    def tool(own, description):
        full, tier = own if builtin else f"{name}__{own}", "blocked" if own in blocked else "auto"
        return Tool(full, name, own, description, {}, tier, "read", builtin, not builtin)

    return ServerState(name, "ready", tools=tuple(tool(*each) for each in tools.items()), **fields)


CORE = (
    server("clock", {"get_time": "The time.", "calculate": "Sums."}, builtin=True, core=True),
    server("routing", {"more_tools": "Get more tools."}, builtin=True, core=True),
)
MANY = server("many", TOOLS)
HOUSE = server(
    "house",
    {f"get_{number}": f"Channel {number}." for number in range(30)},
    blocked=["get_7"],
    keywords=("living room", "lamp"),
)


@pytest.fixture(scope="module")
async def embedder():
    async with Embedder(load_settings().cache) as embedder:
        assert await embedder.load(), embedder.problem
        yield embedder


@pytest.fixture
async def choose(embedder):
    async with ToolIndex(embedder) as index:
        router = ToolRouter(index)

        async def choose(servers, *arguments, **more):
            await index.update(servers)
            await index.settle(120)
            return [each.name for each in await router.choose(servers, *arguments, **more)]

        yield choose


@pytest.mark.parametrize(
    ("text", "best"),
    [
        ("Should I take an umbrella tomorrow?", "get_forecast"),
        ("How do I bake lasagne?", "find_recipe"),
        ("How is Nvidia trading on the Nasdaq?", "get_share_price"),
        ("Who owns that webhook?", "get_webhook_owner"),
        ("So, " + "well, anyway, " * 5000 + "when are the trains to Leeds?", "list_trains"),
    ],
    ids=lambda value: value[:20],
)
async def test_the_core_leads_and_the_best_match_follows(choose, text, best):
    names = await choose((MANY, *CORE), text)
    assert names[:4] == ["get_time", "calculate", "more_tools", f"many__{best}"]
    assert len(names) < 20


async def test_a_greeting_gets_the_core_and_whatever_was_just_used(choose):
    assert await choose((*CORE, MANY), "Hi!") == ["get_time", "calculate", "more_tools"]
    assert (await choose((*CORE, MANY), "Hi!", used=["gone", "many__list_trains"]))[3:] == [
        "many__list_trains"
    ]


async def test_a_few_tools_are_all_offered_with_no_need_to_ask_for_more(choose):
    few = server("few", dict(list(TOOLS.items())[:5]))
    names = await choose((*CORE, few), "How do I bake lasagne?")
    assert names[2] == "few__find_recipe"
    assert len(names) == 7
    assert "more_tools" not in names
    assert "more_tools" in await choose((*CORE, few, ServerState("mail", "down")), "hi")


@pytest.mark.parametrize("text", ["Dim the lamps", "Is the living room warm?", "Ask House"])
async def test_a_keyword_brings_its_whole_server_but_for_blocked_tools(choose, text):
    names = await choose((*CORE, MANY, HOUSE), text, needs=["house__get_7"], used=["house__get_7"])
    assert sum(name.startswith("house") for name in names) == 29
    assert "house__get_7" not in names


async def test_a_keyword_is_not_found_inside_other_words(choose):
    names = await choose((*CORE, MANY, HOUSE), "Is there room for living on a clamp invoice?")
    assert sum(name.startswith("house") for name in names) <= 12


async def test_a_huge_core_leaves_a_small_model_room_for_the_best_match(choose):
    servers = (*CORE, replace(MANY, core=True), HOUSE)
    tools = {tool.name: tool for each in servers for tool in each.tools}
    names = await choose(servers, "Who owns that coupon?")
    assert len(names) == 64
    leading = names[: names.index("many__get_coupon_owner") + 1]
    assert "more_tools" in leading
    assert sum(tools[name].spec.tokens for name in leading) <= 0.45 * 3000


async def test_built_in_tools_alone_fetch_nothing(tmp_path):
    async with Embedder(tmp_path) as embedder, ToolIndex(embedder) as index:
        chosen = await ToolRouter(index).choose(CORE, "What time is it?")
        assert list((await index.rank(CORE, "What time is it?")).scores) == ["get_time"]
        await index.settle(60)
    assert [each.name for each in chosen] == ["get_time", "calculate"]
    assert not list(tmp_path.iterdir())


async def test_a_turn_does_not_wait_for_a_download(tmp_path):
    with lock(tmp_path / "minilm.lock", taken=""):  # As if another process were downloading.
        async with Embedder(tmp_path) as embedder, ToolIndex(embedder) as index:
            chosen = await ToolRouter(index).choose((*CORE, MANY), "Any forecasts?")
    assert [each.name for each in chosen[3:]] == ["many__get_forecast"]
