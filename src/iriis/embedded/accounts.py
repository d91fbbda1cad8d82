"""Who runs Postgres, which refuses to be root."""

import asyncio
import os
import pwd
import shutil
import subprocess
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from iriis.core.errors import IriisError
from iriis.core.progress import Report
from iriis.core.settings import Settings
from iriis.embedded.processes import Command
from iriis.embedded.programs import POSTGRES, install

# Postgres finds its libraries by their real path, so `nobody` needs a copy within its reach.
SYSTEM_CACHE = Path("/var/cache/iriis")


@dataclass(frozen=True)
class Account:
    """One way of running the Postgres programs in `programs`."""

    programs: Path
    wrapper: tuple[str, ...] = ()
    user: tuple[int, int] | None = None

    def command(
        self, name: str, data: Path, arguments: Sequence[str], descriptors: Sequence[int] = ()
    ) -> Command:
        # The child enters `data` while it is still root. This name for it then leads there
        # without passing through the folders above, which may be closed to the account.
        closed = (self.wrapper or self.user) and sys.platform == "linux"
        return Command(
            self.programs / name,
            arguments,
            folder=data,
            environment={"PGDATA": "/proc/self/cwd" if closed else str(data), "LC_ALL": "C"},
            wrapper=self.wrapper,
            user=self.user,
            descriptors=descriptors,
        )

    def take(self, folder: Path) -> None:
        """Gives the account a folder of our making, which another account may have used last."""
        owner = self.user or (os.geteuid(), os.getegid())
        if os.geteuid() == 0 and folder.stat().st_uid != owner[0]:
            # The folder itself goes last, so that a run which is cut off is repeated.
            for path in [*folder.rglob("*"), folder.resolve()]:
                os.lchown(path, *owner)
        folder.chmod(0o700)

    def works(self) -> bool:
        uid, gid = self.user or (None, None)
        line = [*self.wrapper, str(self.programs / "postgres"), "--version"]
        try:
            subprocess.run(line, user=uid, group=gid, env={}, capture_output=True, check=True)
        except (OSError, subprocess.CalledProcessError):
            return False
        return True


async def postgres_account(settings: Settings, report: Report) -> Account:
    programs = (await install(POSTGRES, settings, report)).parent
    if os.geteuid() != 0:
        return Account(programs)
    refusal = IriisError(
        "Postgres refuses to run as root, and here it can run neither in a user namespace "
        "nor as `nobody`. Run Iriis as an ordinary user, or set DATABASE_URL."
    )
    try:
        entry = pwd.getpwnam("nobody")
    except KeyError:
        raise refusal from None
    nobody = entry.pw_uid, entry.pw_gid

    if unshare := shutil.which("unshare"):
        # In the namespace root only looks like `nobody`; the files stay root's.
        mapping = f"--map-user={nobody[0]}", f"--map-group={nobody[1]}"
        account = Account(programs, wrapper=(unshare, "--user", *mapping))
        if await asyncio.to_thread(account.works):
            return account
    account = Account(programs, user=nobody)
    if await asyncio.to_thread(account.works):
        return account
    try:
        for folder in (SYSTEM_CACHE, SYSTEM_CACHE / "programs"):
            if not folder.exists():
                folder.mkdir(parents=True, exist_ok=True)
                folder.chmod(0o755)
    except OSError:
        raise refusal from None
    copy = await install(POSTGRES, settings.model_copy(update={"cache": SYSTEM_CACHE}), report)
    account = Account(copy.parent, user=nobody)
    if await asyncio.to_thread(account.works):
        return account
    raise refusal
