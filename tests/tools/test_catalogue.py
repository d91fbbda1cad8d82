import re

import pytest
from mcp.types import Tool, ToolAnnotations

from iriis.tools.catalogue import may_belong, model_name, tools_of
from iriis.tools.config import ServerConfig
from iriis.tools.effects import effect_of

NAMES = {
    "read": """
        read_file listIssues get-sum search_files directory_tree git_status slack_list_channels
        getHTTPStatus brave_web_search
    """,
    "write": "send_email create_issue get_or_create_user search_and_replace markAsRead set_status",
    "destructive": """
        delete_file find_and_delete run_query list_then_frobnicate frobnicate sort_list check_out
        query read_query searchQuery 删除 create_or_overwrite
    """,
}


@pytest.mark.parametrize("effect", NAMES)
def test_the_strongest_verb_decides_and_none_means_destructive(effect):
    names = NAMES[effect].split()
    assert {name: effect_of(name) for name in names} == dict.fromkeys(names, effect)


@pytest.mark.parametrize(
    ("name", "hints", "effect"),
    [
        ("delete_file", {"read_only_hint": True, "destructive_hint": False}, "destructive"),
        ("frobnicate", {"read_only_hint": True}, "destructive"),
        ("send_email", {"read_only_hint": True}, "write"),
        ("send_email", {"destructive_hint": True}, "destructive"),
        ("get_mail", {"read_only_hint": False}, "write"),
        ("get_mail", {"title": "Mail"}, "read"),
    ],
)
def test_annotations_only_raise_an_effect(name, hints, effect):
    assert effect_of(name, ToolAnnotations(**hints)) == effect


def test_the_owners_word_comes_before_the_name_and_the_annotations():
    risky = ToolAnnotations(destructive_hint=True)
    listed = [Tool(name=x, input_schema={}, annotations=risky) for x in ("query", "drop", "drop")]

    def rules(**fields):
        config = ServerConfig(command="x", effects={"query": "read"}, **fields)
        return [(tool.effect, tool.tier) for tool in tools_of("db", config, listed)]

    assert rules() == [("read", "auto"), ("destructive", "confirm")]
    assert rules(tier="blocked", tools={"drop": "auto"}) == [
        ("read", "blocked"),
        ("destructive", "auto"),
    ]


def test_names_never_clash_and_suit_every_provider():
    servers = ["a", "a_", "a__b", "a.b", "a b", "1", "é", "s" * 80, "s" * 81]
    tools = ["c", "_c", "b__c", "x.y", "x/y", "x_y", "web_search", "t" * 70, "t" * 71]
    names = {model_name(server, tool): (server, tool) for server in servers for tool in tools}
    assert len(names) == len(servers) * len(tools)
    for name, (server, tool) in names.items():
        assert re.fullmatch(r"[A-Za-z][A-Za-z0-9_-]{0,63}", name) and may_belong(name, server)
        assert name.endswith(tool) or not re.fullmatch(r"\w{1,50}", tool)
