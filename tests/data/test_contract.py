"""Clients are written against the API's names. Any may be added, and none may go."""

import json

import pytest

from tests.data.contract import SNAPSHOT, breaches, document

RELEASED = json.loads(SNAPSHOT.read_text())


def test_the_api_offers_all_that_it_did():
    assert breaches(RELEASED, document()) == []


def rename(within, old, new):
    within[new] = within.pop(old)


class Parts:
    def __init__(self):
        self.whole = json.loads(SNAPSHOT.read_text())
        kept = ("/api/chat", "/api/search", "/api/tasks")
        self.whole["paths"] = self.paths = {e: self.whole["paths"][e] for e in kept}
        self.schemas = self.whole["components"]["schemas"]
        self.query = self.paths["/api/search"]["get"]["parameters"]
        self.chat = self.paths["/api/chat"]["post"]["requestBody"]["content"]["application/json"]
        self.message = self.named(self.chat)
        made = next(iter(self.paths["/api/tasks"]["post"]["responses"].values()))
        self.task = self.named(made["content"]["application/json"])
        self.voice = self.whole["x-sockets"]["/ws/voice"]

    def named(self, content):
        return self.schemas[content["schema"]["$ref"].rpartition("/")[2]]

    def rename_schema(self):
        self.schemas["Renamed"] = self.message
        self.chat["schema"]["$ref"] = "#/components/schemas/Renamed"


NEW_INPUT = {"type": "object", "properties": {"a": {"type": "string"}}, "required": ["a"]}
CHANGES = [
    (lambda p: p.paths.pop("/api/chat"), "POST /api/chat is gone"),
    (lambda p: rename(p.paths["/api/tasks"], "post", "put"), "POST /api/tasks is gone"),
    (lambda p: p.query[0].update(name="query"), "query q is gone"),
    (lambda p: p.query[-1].update(required=True), "GET /api/search now requires query"),
    (lambda p: rename(p.message["properties"], "text", "words"), ".text is gone"),
    (lambda p: p.message["required"].append("id"), "now requires id"),
    (lambda p: p.task["properties"].pop("title"), ".title is gone"),
    (lambda p: p.task["properties"]["runs"].update(type="string"), ".runs as integer is gone"),
    (lambda p: p.task["properties"]["status"]["enum"].remove("done"), ".status = done is gone"),
    (lambda p: p.voice["out"]["anyOf"].pop(), "WS /ws/voice out <"),
    (lambda p: p.schemas["VoiceText.in"]["required"].append("more"), "now requires more"),
    (lambda p: p.whole["x-sockets"].pop("/ws/camera"), "WS /ws/camera in is gone"),
    (lambda p: p.paths.update({"/api/new": p.paths["/api/chat"]}), None),
    (lambda p: p.query.append({"in": "query", "name": "since"}), None),
    (lambda p: p.message["properties"].update(extra=NEW_INPUT), None),
    (lambda p: p.message["required"].clear(), None),
    (lambda p: p.task["required"].append("more"), None),
    (lambda p: p.task["properties"]["status"]["enum"].append("paused"), None),
    (lambda p: p.voice["in"]["anyOf"].append({"properties": {"type": {"const": "new"}}}), None),
    (Parts.rename_schema, None),
]


@pytest.mark.parametrize(("change", "breach"), CHANGES)
def test_a_removal_or_a_new_demand_is_caught_and_an_addition_is_not(change, breach):
    change(changed := Parts())
    found = breaches(Parts().whole, changed.whole)
    assert any(breach in each for each in found) if breach else found == []
