"""The share of each question's evidence among the top 12 of /api/search.

    python -m benchmarks.recall FOLDER [--only NAME ...] [--every N]

FOLDER, or its `memory` folder, has a JSON file for each conversation: `messages` with `id`,
`role`, `text` and `created`, and `questions` with `question` and `evidence`, a list of those ids.
"""

import argparse
import asyncio
import json
import statistics
import tempfile
import time
from pathlib import Path

from tests.harness import Processes, environment_for
from tests.standins.openai import OpenAIServer

TOP = 12


async def measure(client, file, every):
    """Each question's share of evidence found, and its seconds."""
    data = json.loads(file.read_text())
    started = time.perf_counter()
    said = [{key: each[key] for key in ("role", "text", "created")} for each in data["messages"]]
    ids = (await client.post(f"/api/conversations/{file.stem}/import", messages=said))["ids"]
    print(f"{file.stem}: {len(ids)} messages imported in {time.perf_counter() - started:.1f} s")
    labels = dict(zip(ids, (each["id"] for each in data["messages"]), strict=True))
    results = []
    for question in data["questions"][::every]:
        if evidence := set(question["evidence"]):
            started = time.perf_counter()
            found = await client.items(
                "/api/search", q=question["question"], conversation=file.stem, limit=TOP
            )
            share = len(evidence & {labels[each["id"]] for each in found}) / len(evidence)
            results.append((share, time.perf_counter() - started))
    return results


def report(name, results):
    shares, seconds = zip(*results, strict=True)
    print(
        f"{name}: recall {statistics.mean(shares):.3f} over {len(shares)} questions; "
        f"a search takes {statistics.median(seconds):.2f} s, at worst {max(seconds):.2f} s",
        flush=True,
    )


async def main(folder, only, every):
    folder = folder / "memory" if (folder / "memory").is_dir() else folder
    files = [file for file in sorted(folder.glob("*.json")) if not only or file.stem in only]
    if not files:
        raise SystemExit(f"There are no conversations in {folder}.")
    with tempfile.TemporaryDirectory() as home, OpenAIServer() as model:
        async with Processes(environment_for(Path(home) / "iriis", model)) as processes:
            await processes.up(seconds=600)
            everything = []
            for file in files:
                results = await measure(processes.client, file, every)
                report(file.stem, results)
                everything += results
            report("All", everything)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--only", nargs="+", help="file names, without .json")
    parser.add_argument("--every", type=int, default=1, help="ask only each Nth question")
    asyncio.run(main(**vars(parser.parse_args())))
