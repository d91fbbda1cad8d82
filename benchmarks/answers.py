"""Whether memory makes answers better, on the models that are configured.

    python -m benchmarks.answers [CASES.json]

It runs in a home of its own, and asks each question in a new conversation: with an empty memory,
after the facts were written into memory, and after they were only said in chat.
"""

import asyncio
import json
import re
import sys
import tempfile
from pathlib import Path

from iriis.core.settings import PROVIDER_VARIABLES, load_settings
from tests.harness import KEY, Processes, eventually, free_port

CASES = Path(__file__).parent / "data" / "answers" / "cases.json"
HOUR = 3600


def environment(home):
    """The owner's models and nothing else of theirs, least of all their database."""
    kept = ("PATH", "HOME", "XDG_", "SSL_", "HF_", "IRIIS_CACHE", "IRIIS_MODELS", "OLLAMA_URL")
    kept += tuple(name for names in PROVIDER_VARIABLES.values() for name in names)
    given = load_settings().variables.items()
    return {
        name: value for name, value in given if name.startswith(kept) or "_BASE_URL" in name
    } | {
        "IRIIS_HOME": str(home),
        "IRIIS_PORT": str(free_port()),
        "IRIIS_KEYS": KEY,
        "IRIIS_JOURNAL": "off",
        "IRIIS_QUIET_SECONDS": "1",
    }


async def learning(iriis, on):
    (await iriis.http.patch("/api/setup", json={"learning": on})).raise_for_status()


async def score(iriis, name, cases):
    right = 0
    for case in cases:
        answer = (await iriis.chat(case["asked"], conversation="question")).text
        await iriis.http.delete("/api/conversations/question")
        good = re.search(case["right"], answer, re.I) and not (
            "wrong" in case and re.search(case["wrong"], answer, re.I)
        )
        right += bool(good)
        print(f"  {'✓' if good else '✗'} {case['asked']} {answer[:100]!r}", file=sys.stderr)
    print(f"{name}: {right} of {len(cases)}", flush=True)


async def tell(iriis, cases):
    said = [text for case in cases for text in case["told"]]
    await learning(iriis, True)
    for number, text in enumerate(said):
        await iriis.chat(text, conversation=f"told {number}")

    async def all_studied():
        await asyncio.sleep(1)
        return not (await iriis.get("/api/memory/studies"))["waiting"]

    await eventually(all_studied, HOUR)
    await learning(iriis, False)
    for item in await iriis.items("/api/memory", limit=1000):
        print(f"  {item['source']}, {item['kind']}: {item['text']}", file=sys.stderr)


async def main(path):
    data = json.loads(path.read_text())
    cases = data["cases"]
    with tempfile.TemporaryDirectory() as folder:
        async with Processes(environment(Path(folder) / "iriis")) as processes:
            await processes.up(seconds=HOUR)
            iriis = processes.client
            iriis.http.timeout = HOUR
            await learning(iriis, False)
            await score(iriis, "Without memory", cases)

            for case in cases:
                for text in case["told"]:
                    await iriis.post("/api/memory", text=text, kind=case["kind"])
            for text in data.get("filler", ()):  # So that the ranking has to choose.
                await iriis.post("/api/memory", text=text)
            await score(iriis, "Written into memory", cases)

            for item in await iriis.items("/api/memory", limit=1000):
                await iriis.http.delete(f"/api/memory/{item['id']}")
            await tell(iriis, cases)
            await score(iriis, "Said in chat", cases)
            print("Models:", *{each["model"] for each in await iriis.items("/api/usage")})


if __name__ == "__main__":
    asyncio.run(main(Path(sys.argv[1]) if sys.argv[1:] else CASES))
