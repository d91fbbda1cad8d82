"""The embedded Temporal server and its web UI, on loopback, over one SQLite file."""

import asyncio
import json
import logging
import sqlite3
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, closing
from dataclasses import dataclass
from datetime import timedelta
from pathlib import Path

from ruamel.yaml import YAML

from iriis.core.imports import import_alone
from iriis.core.progress import Report, ignore
from iriis.core.settings import Settings
from iriis.core.shipped import shipped
from iriis.embedded.home import hold_server
from iriis.embedded.ports import LOOPBACK, claim_port
from iriis.embedded.processes import Command
from iriis.embedded.programs import TEMPORAL, install
from iriis.embedded.supervisor import Server, supervise

logger = logging.getLogger(__name__)

RETENTION = timedelta(days=30)

_ENVIRONMENT = {
    # Go's default lets the heap double between collections.
    "GOGC": "50",
    "TEMPORAL_VERSION_CHECK_DISABLED": "1",
}
_PRAGMAS = {"journal_mode": "WAL", "synchronous": "FULL"}


@dataclass(frozen=True)
class TemporalServer:
    address: str
    ui: str


@asynccontextmanager
async def temporal(settings: Settings, report: Report = ignore) -> AsyncIterator[TemporalServer]:
    """Yields once workflows can be started."""
    folder = settings.home / "temporal"
    database = folder / "temporal.db"
    with hold_server(settings, "Temporal"):
        program = await install(TEMPORAL, settings, report)
        folder.mkdir(mode=0o700, exist_ok=True)
        with (
            claim_port(folder / "port", 7233) as port,
            claim_port(folder / "ui-port", 8233) as ui_port,
        ):
            arguments = [
                *("server", "start-dev", "--disable-config-file", "--disable-config-env"),
                *(f"--ip={LOOPBACK}", f"--port={port}", f"--ui-port={ui_port}"),
                f"--namespace={settings.temporal_namespace}",
                # Relative, because the name becomes part of a URL without being escaped.
                f"--db-filename={database.name}",
                *(f"--sqlite-pragma={name}={value}" for name, value in _PRAGMAS.items()),
                *_dynamic_config(),
            ]
            server = Server(
                "Temporal",
                Command(program, arguments, folder, _ENVIRONMENT | {"HOME": str(folder)}),
                probe=lambda: _probe(port, settings.temporal_namespace),
                remedy=f"Mend what the log names, or delete {folder}: open work is picked up "
                "again from Postgres. To use another server, set TEMPORAL_ADDRESS.",
                repair=lambda: _repair(database),
                stop_seconds=1.5,
            )
            async with supervise(server, settings.home):
                yield TemporalServer(f"{LOOPBACK}:{port}", f"http://{LOOPBACK}:{ui_port}")


def _dynamic_config() -> list[str]:
    """The development server takes as flags what a full server reads from this file."""
    config = YAML(typ="safe").load(shipped("temporal") / "dynamic.yaml")
    return [
        f"--dynamic-config-value={key}={json.dumps(entries[0]['value'])}"
        for key, entries in config.items()
    ]


def _repair(database: Path) -> None:
    """Temporal makes its tables only when there is no file, so a bad one has to go."""
    database.parent.mkdir(mode=0o700, exist_ok=True)
    if database.exists() and not _sound(database):
        aside = database.replace(database.with_name(f"{database.name}.damaged"))
        logger.warning("Temporal's file was damaged. It is now %s, and a new one is made.", aside)
    if not database.exists():
        for suffix in ("-wal", "-shm", "-journal"):
            database.with_name(database.name + suffix).unlink(missing_ok=True)


def _sound(database: Path) -> bool:
    try:
        with closing(sqlite3.connect(database)) as connection:
            # This row is written after the tables, so a first start that was cut off lacks it.
            finished = connection.execute("SELECT 1 FROM cluster_metadata_info").fetchall()
            check = connection.execute("PRAGMA quick_check(1)").fetchall()
    except sqlite3.DatabaseError as error:
        # A full disk or a refused permission is not the file's fault.
        damage = sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB, sqlite3.SQLITE_ERROR
        return error.sqlite_errorcode & 0xFF not in damage
    return bool(finished) and check == [("ok",)]


async def _probe(port: int, namespace: str) -> None:
    # The SDK loads while the server boots.
    await asyncio.to_thread(import_alone, "temporalio.client")
    from temporalio.api.common.v1 import WorkflowExecution
    from temporalio.api.workflowservice import v1 as api
    from temporalio.client import Client
    from temporalio.service import RPCError, RPCStatusCode

    # A plain connection fails at once, where the SDK's would back off.
    _, writer = await asyncio.open_connection(LOOPBACK, port)
    writer.close()
    service = (await Client.connect(f"{LOOPBACK}:{port}", namespace=namespace)).workflow_service

    described = await service.describe_namespace(api.DescribeNamespaceRequest(namespace=namespace))
    if described.config.workflow_execution_retention_ttl.ToTimedelta() == timedelta(days=1):
        # Still the default, for which the server has no flag. An owner's own choice stays.
        update = api.UpdateNamespaceRequest(namespace=namespace)
        update.config.workflow_execution_retention_ttl.FromTimedelta(RETENTION)
        await service.update_namespace(update)

    # Only a history service that is fully up can say that a workflow does not exist.
    absent = WorkflowExecution(workflow_id="readiness-probe")
    try:
        await service.describe_workflow_execution(
            api.DescribeWorkflowExecutionRequest(namespace=namespace, execution=absent)
        )
    except RPCError as error:
        if error.status != RPCStatusCode.NOT_FOUND or "namespace" in error.message.lower():
            raise
