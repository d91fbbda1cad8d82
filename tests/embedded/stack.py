"""Runs both servers until it is killed, as `iriis up` does."""

import asyncio
import signal

from iriis.core.settings import load_settings
from iriis.embedded.postgres import postgres
from iriis.embedded.temporal import temporal


async def main():
    settings = load_settings()
    async with postgres(settings) as url, temporal(settings) as server:
        signal.signal(signal.SIGINT, lambda *_: print("interrupted", flush=True))
        print(url, server.address, flush=True)
        await asyncio.Event().wait()


if __name__ == "__main__":
    asyncio.run(main())
