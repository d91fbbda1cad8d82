"""The embedded Postgres: on loopback, behind a password, with its data in the home."""

import asyncio
import os
import secrets
import shutil
import tempfile
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path

import asyncpg

from iriis.core.files import flush, write_private
from iriis.core.progress import Report, ignore
from iriis.core.settings import Settings
from iriis.embedded.accounts import Account, postgres_account
from iriis.embedded.home import hold_server
from iriis.embedded.logs import log_file
from iriis.embedded.ports import LOOPBACK, claim_port
from iriis.embedded.processes import Child
from iriis.embedded.supervisor import Server, start_failure, supervise

_USER = "iriis"
_PASSWORD_FILE = "iriis.password"
_REMEDY = "Mend what the log names and start again, or set DATABASE_URL to use another Postgres."

_SETTINGS = {
    "listen_addresses": LOOPBACK,
    # A socket's path may be only about 100 bytes long, which a home can exceed.
    "unix_socket_directories": "",
    "fsync": "on",
    "timezone": "UTC",
    # One owner needs few processes and little memory; the system caches the files anyway.
    "shared_buffers": "16MB",
    "max_connections": "60",
    "io_method": "sync",
    "jit": "off",
    "max_worker_processes": "0",
    "max_parallel_workers": "0",
    "max_logical_replication_workers": "0",
    "autovacuum_worker_slots": "1",
    "autovacuum_max_workers": "1",
    "max_wal_senders": "0",
    "max_wal_size": "128MB",
    "min_wal_size": "32MB",
    # Statements and error details would put the owner's words in the log.
    "log_min_error_statement": "panic",
    "log_error_verbosity": "terse",
    "log_checkpoints": "off",
}


@asynccontextmanager
async def postgres(settings: Settings, report: Report = ignore) -> AsyncIterator[str]:
    """Yields the address of a ready database."""
    folder = settings.home / "postgres"
    data = folder / "data"
    with hold_server(settings, "Postgres"):
        account = await postgres_account(settings, report)
        folder.mkdir(mode=0o700, exist_ok=True)
        if not data.exists():
            await _create(account, data, settings.home)
        password = (data / _PASSWORD_FILE).read_text()

        def repair() -> None:
            # Postgres would take a zombie, or a stranger with its old pid, for itself.
            (data / "postmaster.pid").unlink(missing_ok=True)
            account.take(data)

        with claim_port(folder / "port") as port:
            url = f"postgresql://{_USER}:{password}@{LOOPBACK}:{port}/postgres?sslmode=disable"
            options = [f"--{name}={value}" for name, value in (_SETTINGS | {"port": port}).items()]
            server = Server(
                "Postgres",
                account.command("postgres", data, options),
                probe=lambda: _probe(url),
                remedy=_REMEDY,
                repair=repair,
                stop_seconds=10,
            )
            async with supervise(server, settings.home):
                yield url


async def _probe(url: str) -> None:
    connection = await asyncpg.connect(url)
    await connection.close()


async def _create(account: Account, data: Path, home: Path) -> None:
    """Builds the cluster under another name, so that `data` is either whole or absent."""
    for abandoned in data.parent.glob("new-*"):
        await asyncio.to_thread(shutil.rmtree, abandoned, ignore_errors=True)
    new = Path(tempfile.mkdtemp(prefix="new-", dir=data.parent))
    account.take(new)
    password = secrets.token_hex(32)
    log = log_file(home, "Postgres")
    with tempfile.TemporaryFile(dir=data.parent) as file:
        os.pwrite(file.fileno(), password.encode(), 0)
        if account.user:
            os.fchown(file.fileno(), *account.user)
        options = [
            f"--username={_USER}",
            f"--pwfile=/dev/fd/{file.fileno()}",
            "--auth=scram-sha-256",
            # Stretching adds nothing to 256 random bits, and would slow every connection.
            "--set=scram_iterations=1",
            "--encoding=UTF8",
            "--locale-provider=builtin",
            "--builtin-locale=C.UTF-8",
            "--no-instructions",
        ]
        command = account.command("initdb", new, options, [file.fileno()])
        child = Child(command, log=log, record=home / "initdb.pid")
    try:
        if status := await child.wait():
            raise start_failure("Postgres", f"initdb exited with status {status}", log, _REMEDY)
    finally:
        await child.stop(0)
    await asyncio.to_thread(_publish, account, new, data, password)


def _publish(account: Account, new: Path, data: Path, password: str) -> None:
    write_private(new / _PASSWORD_FILE, password)
    if account.user:
        os.chown(new / _PASSWORD_FILE, *account.user)
    flush(new)
    new.rename(data)
    flush(data.parent)
