"""How often routing ranks the right tool in the top 10, and how long it takes.

    python -m benchmarks.routing DATA_FOLDER

The folder holds `tools.json` (name: description) and `queries.csv` (query, tool), itself or in
`routing/`. Ours is a sample of ToolE (Huang et al., 2024; HowieHwong/MetaTool, MIT).
"""

import asyncio
import csv
import json
import os
import statistics
import sys
import time
from pathlib import Path

from mcp import types

from iriis.core.settings import load_settings
from iriis.core.tools import ServerState
from iriis.models.embeddings import Embedder
from iriis.tools.catalogue import tools_of
from iriis.tools.config import ServerConfig
from iriis.tools.routing import ToolRouter
from iriis.tools.routing_index import ToolIndex


def catalogue(descriptions):
    listed = [
        types.Tool(name=name, description=text, input_schema={"type": "object"})
        for name, text in descriptions.items()
    ]
    tools = tools_of("plugins", ServerConfig(command="unused"), listed)
    return (ServerState("plugins", "ready", tools=tools),)


async def accuracy(label, index, servers, queries):
    names = {tool.own_name: tool.name for tool in servers[0].tools}
    hits = [
        names[each["tool"]] in list((await index.rank(servers, each["query"])).scores)[:10]
        for each in queries
    ]
    print(f"{label}: {statistics.mean(hits):.1%} of {len(hits)}")


async def timing(label, router, servers, pairs):
    times = []
    for text, previous in pairs:
        started = time.perf_counter()
        await router.choose(servers, text, previous)
        times.append((time.perf_counter() - started) * 1000)
    high = statistics.quantiles(times, n=20)[-1]
    print(f"{label}: median {statistics.median(times):.1f} ms, 95th percentile {high:.1f} ms")


async def main(folder):
    folder = folder / "routing" if (folder / "routing").is_dir() else folder
    descriptions = json.loads((folder / "tools.json").read_text())
    with (folder / "queries.csv").open(newline="") as file:
        queries = list(csv.DictReader(file))
    servers = catalogue(descriptions)

    # No model can be kept under this path, which leaves the words.
    async with Embedder(Path(os.devnull)) as none, ToolIndex(none) as index:
        await accuracy("Top 10 by words alone", index, servers, queries)

    async with Embedder(load_settings().cache) as embedder, ToolIndex(embedder) as index:
        if not await embedder.load():
            sys.exit(embedder.problem)
        started = time.perf_counter()
        await index.update(servers)
        await index.settle(600)
        print(f"Indexing {len(descriptions)} tools: {time.perf_counter() - started:.1f} s")
        await accuracy("Top 10", index, servers, queries)

        copies = [(f"{name}{n}", text) for n in range(500) for name, text in descriptions.items()]
        servers = catalogue(dict(copies[:500]))
        await index.update(servers)
        await index.settle(600)
        router = ToolRouter(index)
        texts = [each["query"] for each in queries[:301]]
        long = [" ".join(texts[start:] + texts[:start]) for start in range(101)]
        await timing("500 tools", router, servers, zip(texts[1:], texts, strict=False))
        await timing("  long messages", router, servers, zip(long[1:], long, strict=False))
        await timing("  a later step", router, servers, [(texts[1], texts[0])] * 100)
        print(f"Long is {len(long[0]):,} characters. Load average: {os.getloadavg()[0]:.1f}")


if __name__ == "__main__":
    asyncio.run(main(Path(sys.argv[1])))
