import json
from collections import defaultdict, deque

from iriis.core.prompts import prompt
from iriis.memory import reflection
from tests.harness import eventually
from tests.turns.test_chat import texts

_PROMPTS = ("reflection", "playbook", "consolidation", "persona", "digest", "summary")
PERSONA = {"purpose": "To help.", "voice": "Dry.", "avoid": ["flattery", "padding"]}


class Student:
    """Answers the model's requests by what they are for, so that their order does not matter."""

    def __init__(self, model):
        self.asked = defaultdict(list)
        self.usual = {"chat": "Okay.", "persona": PERSONA, "digest": "We talked.", "summary": "S."}
        self._scripts = defaultdict(deque)
        model.respond = self._respond

    def script(self, purpose, *answers):
        """Each is a text, a `Reply`, JSON, or a function from the request's last text to one."""
        self._scripts[purpose].extend(answers)

    def last(self, purpose, role="system"):
        return texts(self.asked[purpose][-1], role)[-1]

    def _respond(self, request):
        system = texts(request, "system")[0]
        purpose = next((e for e in _PROMPTS if system == prompt(reflection.__file__, e)), "chat")
        self.asked[purpose].append(request)
        script = self._scripts[purpose]
        answer = script.popleft() if script else self.usual.get(purpose, {})
        answer = answer(texts(request, "user")[-1]) if callable(answer) else answer
        return json.dumps(answer) if isinstance(answer, dict) else answer


async def studied(iriis, digests=False):
    """Waits until the queue holds nothing but the digests of open sittings."""
    left = "SELECT NOT EXISTS (SELECT FROM studies WHERE kind <> 'digest' OR $1)"
    await eventually(lambda: iriis.backend.db.fetchval(left, digests))


async def tell(iriis, student, text, learned=None, **fields):
    """A turn, and the reflection on it."""
    if learned is not None:
        student.script("reflection", learned)
    turn = await iriis.chat(text, **fields)
    await studied(iriis)
    return turn


async def add(iriis, text, kind="fact", **fields):
    return await iriis.post("/api/memory", text=text, kind=kind, **fields)


async def known(iriis, **query):
    """Oldest first."""
    return [each["text"] for each in await iriis.items("/api/memory", limit=1000, **query)][::-1]


def facts(*said):
    return {"observations": [{"text": each, "importance": 6} for each in said]}
