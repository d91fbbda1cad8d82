"""Runs `downloader` in a process of its own, which can be cancelled and keeps no memory."""

import asyncio
import json
import os
import sys
from contextlib import suppress

from iriis.core.errors import IriisError
from iriis.core.progress import Progress, Report
from iriis.embedded.download_failures import USUAL_REMEDY


async def download(name: str, arguments: list[str], *, lock: int, report: Report) -> None:
    """The child shares `lock`, so no second download can begin until it is really gone."""
    progress = Progress(f"Downloading {name}")
    report(progress)
    child = await asyncio.create_subprocess_exec(
        *(sys.executable, "-P", "-m", "iriis.embedded.downloader", *arguments),
        stdin=asyncio.subprocess.PIPE,
        stdout=asyncio.subprocess.PIPE,
        stderr=asyncio.subprocess.STDOUT,
        env={key: value for key, value in os.environ.items() if not _is_secret(key)},
        pass_fds=[lock],
        start_new_session=True,
    )
    assert child.stdout
    last_words, failure = "the download was cut off", None
    try:
        async for line in child.stdout:
            if line.startswith(b"progress "):
                progress = Progress(progress.label, *json.loads(line.removeprefix(b"progress ")))
                report(progress)
            elif line.startswith(b"failure "):
                failure = json.loads(line.removeprefix(b"failure "))
            elif line.strip():
                last_words = line.decode(errors="replace").strip()
        await child.wait()
    finally:
        if child.returncode is None:
            with suppress(ProcessLookupError):
                child.kill()
            await child.wait()
        report(Progress(progress.label, progress.done, progress.total, finished=True))
    if child.returncode:
        cause, remedy = failure or (last_words, USUAL_REMEDY)
        raise IriisError(f"{name} could not be downloaded ({cause}). {remedy}")


def _is_secret(variable: str) -> bool:
    return variable.endswith(("_KEY", "_KEYS", "_TOKEN")) and variable != "HF_TOKEN"
