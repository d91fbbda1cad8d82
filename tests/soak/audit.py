"""Holds what the owner was told against what the MCP server did. Each check gives the outcome."""

from tests.harness import eventually
from tests.soak.cases import EMPTY, SAVED, SENT, TASKS, TURNS, fact, greeting
from tests.soak.owner import route_of

_OPEN = {
    "tasks": ["scheduled", "running"],
    "calls": ["scheduled", "ringing"],
    "reminders": ["scheduled"],
}


async def all_ends(client):
    async def is_quiet():
        if (await client.get("/api/memory/studies"))["waiting"]:
            return False
        return not any([await client.items(f"/api/{r}", status=s) for r, s in _OPEN.items()])

    await eventually(is_quiet, 300)


async def everything(client, path):
    page = await client.get(path, limit=200)
    items = page["items"]
    while page["next"]:
        page = await client.get(path, limit=200, cursor=page["next"])
        items += page["items"]
    return items


class Audit:
    def __init__(self, client, effects):
        self._client, self._effects = client, effects
        self._lists = {}

    async def check(self, case):
        effects = self._effects.get(case.name, [])
        assert len(effects) <= 1, "it was done twice"
        if effects and "save" not in case.kind:
            assert case.approvals and case.approvals[0] < effects[0], "it ran unapproved"
        if not case.id:
            return "refused with 503"
        messages = await self._all(f"/api/conversations/{case.conversation}/messages")
        if case.kind == "chat":
            await self._check_learned(case)
        if case.kind in TURNS:
            return _check_turn(case, messages, len(effects))
        if case.kind in TASKS:
            return await self._check_task(case, messages, len(effects))
        return await self._check_call(case, messages)

    async def _all(self, path):
        if path not in self._lists:
            self._lists[path] = await everything(self._client, path)
        return self._lists[path]

    async def _check_learned(self, case):
        """Only a turn that was answered is studied."""
        if case.events[-1].name == "done":
            items = await self._all("/api/memory")
            [item] = [each for each in items if each["text"] == fact(case.number)]
            assert len((await self._client.get(f"/api/memory/{item['id']}"))["sources"]) == 1

    async def _check_task(self, case, messages, effects):
        [task] = [each for each in await self._all("/api/tasks") if each["id"] == case.id]
        assert task["status"] in ("done", "failed")
        rounds = await self._client.items(f"/api/tasks/{case.id}/rounds")
        receipts = [receipt for each in rounds for receipt in each["receipts"]]
        return f"{task['status']}, {_check_writes(task['result'], receipts, effects)}"

    async def _check_call(self, case, messages):
        rows = [each for each in await self._all(route_of(case)) if each["reason"] == case.text]
        told = [each["text"] for each in messages if case.text in each["text"]]
        [first] = [each for each in rows if each["id"] == case.id]
        assert len(told) == len(rows) <= (2 if case.kind == "call" else 1), "lost, or told twice"
        if case.kind == "reminder":
            assert first["status"] == "delivered"
            return "delivered late" if first["late"] else "delivered"
        assert {each["status"] for each in rows} == {"missed"}
        assert first["rang"] or (first["late"] and "It did not ring." in told[-1])
        return "rang" if first["rang"] else "told as late"


def _check_turn(case, messages, effects):
    saved = [each for each in reversed(messages) if each["turn"] == case.id]
    names, last = [event.name for event in case.events], case.events[-1]
    assert [event.id for event in case.events] == list(range(1, len(names) + 1))
    assert names.count("done") + names.count("error") == 1
    assert [each["text"] for each in saved if each["role"] == "user"] == [case.text]
    said = "".join(event.data["text"] for event in case.events if event.name == "sentence")
    if last.name == "error":
        assert "model" in last.data["detail"] and "went wrong" not in last.data["detail"]
        _check_writes(said, [], effects)  # An error means that nothing was changed.
        return "ended in an error that names the model"
    assert [each["text"] for each in saved[1:]] == [said] == [last.data["text"]]
    if case.kind == "chat":
        assert said == greeting(case.name)
    if case.kind == "read":
        assert last.data["receipts"] and (EMPTY in said or "model" in said)
    return f"answered, {_check_writes(said, last.data['receipts'], effects)}"


def _check_writes(said, receipts, effects):
    statuses = [each["status"] for each in receipts if "read" not in each["tool"]]
    claims = said.count(SENT) + said.count(SAVED)
    assert claims <= statuses.count("succeeded") <= effects, "a claim is unbacked"
    if "succeeded" in statuses:
        return "written once"
    if "unknown" in statuses:
        assert "unknown" in said
        return f"write unknown and {'done' if effects else 'not done'}"
    assert not effects, "it was done, and the owner was not told"
    return f"write {statuses[0]}" if statuses else "no write"
