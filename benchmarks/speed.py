"""Iriis against nanobot on one zero-delay model server, and Iriis's start-up time and memory.

    python -m benchmarks.speed [--turns 20]

The comparison runs twice: on a new home, and with a memory to search and 205 tools to route.
nanobot is installed into an environment of its own in the cache. Run this on an idle machine.
"""

import argparse
import asyncio
import itertools
import json
import statistics
import subprocess
import sys
import tempfile
import time
from contextlib import asynccontextmanager, suppress
from pathlib import Path

import httpx2
import psutil

from iriis.core.settings import load_settings
from tests.harness import Processes, environment_for, eventually, free_port, kill_tree
from tests.standins import mcp_many
from tests.standins.openai import OpenAIServer, Reply

ANSWER = "That is all in order. Is there anything else?"
CASES = {
    "hi": "first sentence",
    "in turn": "three tools, one a step",
    "at once": "three tools in one step",
}
THINGS = "dentist landlord baker plumber teacher florist mechanic lawyer tailor barber".split()  # noqa: SIM905
PLACES = "Oslo Lima Cairo Perth Quito Turin Kyoto Accra Leeds Hanoi".split()  # noqa: SIM905
_NOTES = itertools.count()  # A repeated query would find its embedding in the cache.


def respond(request):
    """The same script for both: three reads where the message asks for them, then the answer."""
    if not request.get("tools"):  # Iriis learns between turns, as it would for an owner.
        return "{}"
    messages = request["messages"]
    asked = max(place for place, each in enumerate(messages) if each["role"] == "user")
    text, done = (
        str(messages[asked]["content"]),
        [m for m in messages[asked:] if m["role"] == "tool"],
    )
    offered = {tool["function"]["name"] for tool in request.get("tools", ())}
    if "read_file" in offered:
        calls = [("read_file", {"path": f"note{n}.txt"}) for n in range(3)]
    else:
        calls = [("recall", {"query": f"note {next(_NOTES)}"}) for _ in range(3)]
    if "in turn" in text and len(done) < 3:
        return Reply(calls=[calls[len(done)]])
    if "at once" in text and not done:
        return Reply(calls=calls)
    assert not any(str(each["content"]).startswith(("Error", "Failed")) for each in done), done
    return ANSWER


async def seconds_to_answer(http, path, body, is_answer):
    """To the first sign of the answer. The stream is still read to its end."""
    started, first = time.perf_counter(), None
    async with http.stream("POST", path, json=body) as response:
        async for line in response.raise_for_status().aiter_lines():
            if first is None and is_answer(line):
                first = time.perf_counter() - started
    assert first is not None, "no answer came"
    return first


def install_nanobot():
    folder = load_settings().cache / "benchmarks" / "nanobot"
    if not (folder / "ready").exists():
        subprocess.run([sys.executable, "-m", "venv", folder], check=True)
        pip = [folder / "bin" / "pip", "install", "--quiet"]
        subprocess.run([*pip, "nanobot-ai[api]==0.3.5"], check=True)
        # Only for its copy of a tokenizer table, which nanobot would otherwise download.
        subprocess.run([*pip, "--no-deps", "--target", folder / "extra", "litellm"], check=True)
        (folder / "ready").touch()
    return folder


@asynccontextmanager
async def nanobot(home, model):
    folder, port = install_nanobot(), free_port()
    workspace = home / ".nanobot" / "workspace"
    workspace.mkdir(parents=True)
    for number in range(3):
        (workspace / f"note{number}.txt").write_text("A short note.")
    config = {
        "agents": {"defaults": {"model": "stand-in", "provider": "custom"}},
        "providers": {"custom": {"apiKey": "none", "apiBase": model.url}},
        "api": {"port": port},
        "tools": {"web": {"enable": False}},
    }
    (home / ".nanobot" / "config.json").write_text(json.dumps(config))
    tables = folder / "extra" / "litellm" / "litellm_core_utils" / "tokenizers"
    process = psutil.Popen(
        [folder / "bin" / "nanobot", "serve"],
        env={"HOME": str(home), "PATH": "/usr/bin:/bin", "TIKTOKEN_CACHE_DIR": str(tables)},
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
    )
    async with httpx2.AsyncClient(base_url=f"http://127.0.0.1:{port}", timeout=60) as http:

        async def ready():
            with suppress(httpx2.TransportError):
                return (await http.get("/health")).is_success

        async def ask(text, conversation):
            body = {"messages": [{"role": "user", "content": text}], "stream": True}
            body["session_id"] = conversation
            return await seconds_to_answer(
                http, "/v1/chat/completions", body, lambda line: '"content": "That' in line
            )

        try:
            await eventually(ready, 120)
            yield ask
        finally:
            kill_tree(process)


async def warm_start(processes):
    """The median of three, after a first start that installs and initialises."""
    iriis, times = await processes.up(seconds=600), []
    for _ in range(3):
        iriis.terminate()
        iriis.wait()
        started = time.perf_counter()
        iriis = await processes.up()
        times.append(time.perf_counter() - started)
    return iriis, statistics.median(times)


def memory(iriis):
    """Without the stand-in tool server, which is no part of Iriis."""
    ours = [e for e in iriis.children(recursive=True) if mcp_many.__file__ not in e.cmdline()]
    family = [each.memory_full_info() for each in (iriis, *ours)]
    rss = sum(each.rss for each in family) / 1e6
    pss = sum(getattr(each, "pss", each.uss) for each in family) / 1e6
    return f"{pss:.0f} MB ({rss:.0f} MB with shared pages counted in every process)"


async def recovery(processes, model):
    """From /healthz after a kill -9 of everything to the end of the turn that was under way."""
    model.script(Reply(ANSWER, pause_after=len(ANSWER) - 3))
    turn = processes.client.chat("hi", conversation="crash")
    await turn.wait_for("sentence")
    processes.kill_all()
    await processes.up()
    started = time.perf_counter()
    assert (await processes.client.follow(turn.turn)).text == ANSWER
    return time.perf_counter() - started


async def furnish(processes):
    """Gives Iriis a memory and outside tools, and waits until both are matched by meaning."""
    client = processes.client
    for thing, place in itertools.product(THINGS, PLACES):
        await client.post(
            "/api/memory", text=f"The {thing} of {place} is {thing}{place}.", kind="fact"
        )
    many = {"command": sys.executable, "args": [mcp_many.__file__]}
    (processes.home / "mcp_servers.yaml").write_text(json.dumps({"servers": {"many": many}}))

    async def understood():
        tools = await client.items("/api/tools", q="Will I need an umbrella?", limit=1)
        facts = await client.items("/api/memory", q="dentistry in Norway", limit=1)
        return "get_forecast" in str(tools) and "dentist of Oslo" in str(facts)

    await eventually(understood, 180)
    await asyncio.sleep(10)


async def compare(model, askers, turns, title, questions=("",)):
    """With `questions`, each message has words of its own, so no embedding of it is cached."""
    print(f"\n{title:<28}{'Iriis':>9}{'nanobot':>10}{'ratio':>7}")
    sizes, questions = {}, itertools.cycle(questions)
    for text, label in CASES.items():
        times = {name: [] for name in askers}
        for number in range(3 + turns):
            message = f"{text} {next(questions)}".strip()
            for name, ask in askers.items():  # By turns, so that drift touches both alike.
                seconds = await ask(message, f"{title} {text}")
                sizes.setdefault(name, len(json.dumps(model.requests[-1])))
                times[name] += [seconds * 1000] if number >= 3 else []
                await asyncio.sleep(0.15)
        ours, theirs = (statistics.median(times[name]) for name in askers)
        print(f"{label:<28}{ours:>6.0f} ms{theirs:>7.0f} ms{ours / theirs:>7.2f}")
    ours, theirs = sizes.values()
    print(f"{'characters sent at first':<28}{ours:>9,}{theirs:>10,}{ours / theirs:>7.2f}")


async def main(turns):
    with tempfile.TemporaryDirectory() as folder, OpenAIServer() as model:
        model.respond = respond
        environment = environment_for(Path(folder) / "iriis", model) | {"IRIIS_LEARNING": "on"}
        async with Processes(environment) as processes:
            iriis, seconds = await warm_start(processes)
            await asyncio.sleep(10)
            print(f"Warm start to /healthz: {seconds:.1f} s\nIdle memory: {memory(iriis)}")

            async def ask(text, conversation):
                body = {"text": text, "conversation": conversation}
                return await seconds_to_answer(
                    processes.client.http, "/api/chat", body, lambda line: "That is all" in line
                )

            async with nanobot(Path(folder) / "nanobot", model) as ask_nanobot:
                askers = {"Iriis": ask, "nanobot": ask_nanobot}
                await compare(model, askers, turns, "A new home")
                await furnish(processes)
                questions = [f"Who is my {a} in {b}?" for a, b in itertools.product(THINGS, PLACES)]
                await compare(model, askers, turns, "Recall and routing", questions)
            await asyncio.sleep(40)
            print(f"\nIdle memory afterwards: {memory(iriis)}")
            print(f"Recovery after kill -9: {await recovery(processes, model):.1f} s")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--turns", type=int, default=20)
    asyncio.run(main(parser.parse_args().turns))
