"""A server's log file. The server writes it directly, so it can log while we are dead."""

import os
import shutil
from contextlib import suppress
from pathlib import Path

LIMIT = 2_000_000


def log_file(home: Path, name: str) -> Path:
    (home / "logs").mkdir(mode=0o700, exist_ok=True)
    path = home / "logs" / f"{name.lower()}.log"
    path.touch(mode=0o600)
    return path


def trim(path: Path) -> None:
    """Moves the end of an oversized log to NAME.log.1. The writer appends, so it carries on."""
    with suppress(OSError):
        if path.stat().st_size > LIMIT:
            with path.open("r+b") as log, path.with_suffix(".log.1").open("wb") as older:
                log.seek(-LIMIT, os.SEEK_END)
                shutil.copyfileobj(log, older)
                log.truncate(0)


def tail(path: Path, lines: int = 8) -> str:
    with path.open("rb") as log:
        log.seek(max(0, path.stat().st_size - 8000))
        text = log.read().decode(errors="replace")
    return "\n".join(f"  {line[:400]}" for line in text.strip().splitlines()[-lines:])
