"""File locks. The kernel drops them with their holder, so none is ever stale."""

import asyncio
import fcntl
from collections.abc import AsyncIterator, Iterator
from contextlib import ExitStack, asynccontextmanager, contextmanager
from pathlib import Path

from iriis.core.errors import ConflictError, IriisError


@contextmanager
def lock(path: Path, *, taken: str) -> Iterator[int]:
    """Yields the locked descriptor, or raises `ConflictError(taken)`."""
    with ExitStack() as stack:
        try:
            path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            file = stack.enter_context(path.open("ab"))
            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise ConflictError(taken) from None
        except OSError as error:
            raise IriisError(
                f"Iriis cannot write in {path.parent}: {error.strerror}. "
                "Point IRIIS_HOME and IRIIS_CACHE at folders of your own."
            ) from None
        yield file.fileno()


@asynccontextmanager
async def wait_for_lock(path: Path) -> AsyncIterator[int]:
    with ExitStack() as stack:
        while True:
            try:
                descriptor = stack.enter_context(lock(path, taken=""))
                break
            except ConflictError:
                await asyncio.sleep(0.1)
        yield descriptor
