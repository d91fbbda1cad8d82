"""The programs that Iriis runs, installed from conda-forge into the cache."""

import asyncio
import hashlib
import platform
import sys
from dataclasses import dataclass
from pathlib import Path

from iriis.core.progress import Report, ignore
from iriis.core.settings import Settings
from iriis.embedded.downloads import download
from iriis.embedded.locks import wait_for_lock


@dataclass(frozen=True)
class Program:
    name: str
    command: str
    packages: tuple[str, ...]


POSTGRES = Program("Postgres", "postgres", ("postgresql 18.6.*", "pgvector 0.8.1.*"))
TEMPORAL = Program("Temporal", "temporal", ("temporalio-cli 1.7.0.*",))
OLLAMA = Program("Ollama", "ollama", ("ollama 0.24.0.* cpu*",))


def installed(program: Program, settings: Settings) -> bool:
    prefix = _prefix(program, settings)
    return (prefix / ".complete").exists() and (prefix / "bin" / program.command).exists()


async def install(program: Program, settings: Settings, report: Report = ignore) -> Path:
    """The program's executable, downloaded first if need be."""
    prefix = _prefix(program, settings)
    if not installed(program, settings):
        async with wait_for_lock(prefix.with_suffix(".lock")) as lock:
            if not installed(program, settings):
                await download(
                    program.name,
                    ["packages", str(prefix), *program.packages],
                    lock=lock,
                    report=report,
                )
                await asyncio.to_thread((prefix / ".complete").touch)
    return prefix / "bin" / program.command


def _prefix(program: Program, settings: Settings) -> Path:
    # Packages have their own location written into them, so a moved cache installs afresh.
    cache = settings.cache.resolve()
    key = repr((program.packages, sys.platform, platform.machine(), str(cache)))
    return cache / "programs" / f"{program.command}-{hashlib.sha256(key.encode()).hexdigest()[:8]}"
