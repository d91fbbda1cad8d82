"""A database as a stream of SQL, out and in, by Postgres's own programs."""

import os
import shutil
import subprocess
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO
from urllib.parse import parse_qsl, quote, unquote, urlencode, urlsplit

from iriis.cli.backups.archive import CHUNK
from iriis.core.errors import IriisError
from iriis.core.text import shorten
from iriis.store.database import UNFINISHED_RESTORE

# Whoever restores it owns it, on whatever server.
_PORTABLE = ("owner", "privileges", "comments", "tablespaces", "publications", "subscriptions")
# Servers before Postgres 17 refuse this line of a dump's preamble.
_TOO_NEW = b"\nSET transaction_timeout = 0;"
_COMMIT = f"\nRESET search_path; INSERT INTO migrations VALUES ({UNFINISHED_RESTORE}); COMMIT;\n"


def dump(programs: Path, url: str, target: IO[bytes]) -> None:
    """Of one instant, however much is written meanwhile."""
    options = [*(f"--no-{each}" for each in _PORTABLE), "--no-unlogged-table-data", "-EUTF8"]
    with _run(programs / "pg_dump", url, options, stdout=subprocess.PIPE) as process:
        assert process.stdout
        shutil.copyfileobj(process.stdout, target, CHUNK)


def load(programs: Path, url: str, source: IO[bytes]) -> None:
    """All of it or none. The database is left marked as an unfinished restore."""
    # An error's details would quote the owner's rows.
    options = ["--no-psqlrc", "--quiet", "--set=ON_ERROR_STOP=1", "--set=VERBOSITY=terse"]
    with _run(programs / "psql", url, options, stdin=subprocess.PIPE) as process:
        assert process.stdin
        with suppress(BrokenPipeError), process.stdin:  # Its exit status tells why it left.
            process.stdin.write(b"BEGIN;\n" + source.read(CHUNK).replace(_TOO_NEW, b"", 1))
            shutil.copyfileobj(source, process.stdin, CHUNK)
            process.stdin.write(_COMMIT.encode())


@contextmanager
def _run(
    program: Path,
    url: str,
    options: Sequence[str],
    stdin: int = subprocess.DEVNULL,
    stdout: int = subprocess.DEVNULL,
) -> Iterator[subprocess.Popen[bytes]]:
    address, password = _without_password(url)
    environment = {name: value for name, value in os.environ.items() if name.startswith("PG")}
    environment |= {"HOME": str(Path.home()), "PGCONNECT_TIMEOUT": "10"}
    with tempfile.TemporaryFile() as complaints:
        with subprocess.Popen(
            [program, "--no-password", f"--dbname={address}", *options],
            env=environment | ({"PGPASSWORD": password} if password else {}),
            stdin=stdin,
            stdout=stdout,
            stderr=complaints,
        ) as process:
            try:
                yield process
            except BaseException:
                process.kill()
                raise
        if process.returncode:
            complaints.seek(0)
            said = shorten(" ".join(complaints.read().decode(errors="replace").split()), 600)
            raise IriisError(f"{program.name} failed: {said}\nMend that, and try again.")


def _without_password(url: str) -> tuple[str, str]:
    """Every user of a machine can read a command line."""
    parts = urlsplit(url)
    query = dict(parse_qsl(parts.query))
    password = query.pop("password", "") or unquote(parts.password or "")
    user = f"{parts.username}@" if parts.username else ""
    address = f"{parts.scheme}://{user}{parts.netloc.rpartition('@')[2]}{parts.path}"
    return address + (f"?{urlencode(query, quote_via=quote)}" if query else ""), password
