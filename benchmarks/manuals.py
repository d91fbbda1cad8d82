"""How long the camera waits for excerpts, with thousands of pages of manuals."""

import asyncio
import random
import statistics
import sys
import tempfile
import time
from itertools import accumulate
from pathlib import Path

from iriis.activities.manuals import excerpts
from iriis.core.settings import Settings
from iriis.embedded.postgres import postgres
from iriis.files.manuals import passages_of
from iriis.store import manuals
from iriis.store.database import open_database

WORDS = ["".join(random.Random(n).choices("bdfgklmnprtvaeiou", k=6)) for n in range(20_000)]
# As in real text, a few words are everywhere and most are rare.
WEIGHTS = list(accumulate(1 / (rank + 10) for rank in range(len(WORDS))))


async def main(pages: int) -> None:
    dice = random.Random(0)

    def sentence(length: int) -> str:
        return " ".join(dice.choices(WORDS, cum_weights=WEIGHTS, k=length)) + ". "

    book = [[sentence(12) for _ in range(25)] for _ in range(pages)]
    text = "\n".join(f"## Page {n}\n{''.join(page)}" for n, page in enumerate(book))
    with tempfile.TemporaryDirectory() as home:
        async with postgres(Settings(home=Path(home))) as url, open_database(url) as db:
            file = await db.fetchval(
                "INSERT INTO files (name, media_type, content) VALUES ('a', '', '') RETURNING id"
            )
            manual, began = await manuals.add(db, file), time.perf_counter()
            await manuals.index(db, manual.id, list(passages_of(text)), "")
            print(f"{pages:,} pages indexed in {time.perf_counter() - began:.1f} s")
            for noise in (0, 20):
                times, found = [], 0
                for page in dice.sample(range(pages), 100):
                    query = " ".join(dice.choice(book[page]).split()[3:7]) + " " + sentence(noise)
                    began = time.perf_counter()
                    got = await excerpts(db, query)
                    times.append((time.perf_counter() - began) * 1000)
                    found += any(f"page {page}:" in each for each in got)
                print(
                    f"4 words of a page and {noise} others: median "
                    f"{statistics.median(times):.1f} ms, 95th percentile "
                    f"{sorted(times)[94]:.1f} ms, page found {found} times in 100"
                )


if __name__ == "__main__":
    asyncio.run(main(int(sys.argv[1]) if sys.argv[1:] else 5_000))
