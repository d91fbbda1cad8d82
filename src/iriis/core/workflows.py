"""Starting and waking workflows by name, for the layers that cannot import them."""

import asyncio
import logging
from contextlib import suppress
from datetime import timedelta
from typing import Literal
from uuid import UUID

from temporalio.api.workflowservice.v1 import DescribeNamespaceRequest
from temporalio.client import Client
from temporalio.exceptions import WorkflowAlreadyStartedError
from temporalio.service import RPCError, RPCStatusCode

from iriis.core.errors import UnavailableError

log = logging.getLogger(__name__)

Kind = Literal[
    "turn",
    "summary",
    "learning",
    "nightly",
    "delivery",
    "call",
    "reminder",
    "task",
    "wake",
    "look",
    "manual",
    "review",
    "report",
    "judgement",
    "flow",
]

WAKE_SIGNAL = "wake"

# Short, so that work held by a dead worker moves on quickly.
TASK_TIMEOUT = timedelta(seconds=3)
_RPC_TIMEOUT = timedelta(seconds=5)
_WAKE_ATTEMPTS = 30


async def connect(address: str, namespace: str) -> Client:
    try:
        return await Client.connect(address, namespace=namespace)
    except (RuntimeError, ValueError):
        raise UnavailableError(
            f"Temporal does not answer at {address}. Check that it is running, "
            "and that TEMPORAL_ADDRESS is right if you set it."
        ) from None


class Workflows:
    """Each workflow serves one row and is given only that row's id.

    The row decides what happens, so starting or waking a workflow once too often is harmless,
    and once too seldom is mended by the sweep.
    """

    def __init__(self, client: Client, installation: UUID) -> None:
        self.client = client
        # The row of the workflows that there is only one of.
        self.installation = installation
        self.task_queue = f"iriis-{installation.hex[:8]}"
        self._waking: set[asyncio.Task[None]] = set()

    def id_of(self, kind: Kind, row: UUID) -> str:
        """Clients choose their turns' ids, so two installations on one Temporal could clash."""
        return f"{kind}-{row}-{self.installation.hex[:8]}"

    async def start(self, kind: Kind, row: UUID) -> bool:
        """False if the row's workflow was running already."""
        try:
            await self.client.start_workflow(
                kind,
                row,
                id=self.id_of(kind, row),
                task_queue=self.task_queue,
                task_timeout=TASK_TIMEOUT,
                static_summary=kind,
                request_eager_start=True,
                rpc_timeout=_RPC_TIMEOUT,
            )
        except WorkflowAlreadyStartedError:
            return False
        return True

    async def wake(self, kind: Kind, row: UUID) -> None:
        """Have the row's workflow, running or not, look at its row again."""
        if not await self.start(kind, row):
            await self.client.start_workflow(
                kind,
                row,
                id=self.id_of(kind, row),
                task_queue=self.task_queue,
                task_timeout=TASK_TIMEOUT,
                start_signal=WAKE_SIGNAL,
                rpc_timeout=_RPC_TIMEOUT,
            )

    async def signal(self, kind: Kind, row: UUID) -> None:
        """Wake it only if it is running: it is to be started as another workflow's child."""
        try:
            handle = self.client.get_workflow_handle(self.id_of(kind, row))
            await handle.signal(WAKE_SIGNAL, rpc_timeout=_RPC_TIMEOUT)
        except RPCError as error:
            if error.status != RPCStatusCode.NOT_FOUND:
                raise

    async def start_or_retry(self, kind: Kind, row: UUID) -> None:
        """For rows that may come by the thousand: the caller waits, so that no backlog forms."""
        try:
            await self.start(kind, row)
        except RPCError:
            self.wake_soon(kind, row)

    def wake_soon(self, kind: Kind, row: UUID) -> None:
        """Wake it in the background, outlasting both the caller and a restart of Temporal."""
        task = asyncio.create_task(self._keep_waking(kind, row))
        self._waking.add(task)
        task.add_done_callback(self._waking.discard)

    async def _keep_waking(self, kind: Kind, row: UUID) -> None:
        for _ in range(_WAKE_ATTEMPTS):
            with suppress(RPCError):
                await self.wake(kind, row)
                return
            await asyncio.sleep(1)
        log.warning("Temporal did not take %s %s. It will start once Temporal is back.", kind, row)

    async def check(self) -> None:
        """Raises `UnavailableError` unless Temporal could run a workflow."""
        request = DescribeNamespaceRequest(namespace=self.client.namespace)
        try:
            await self.client.workflow_service.describe_namespace(
                request, retry=False, timeout=timedelta(seconds=2)
            )
        except RPCError as error:
            raise UnavailableError(
                f"Temporal is not ready ({error.message}). Check that it is running, "
                f"and has the namespace “{self.client.namespace}”."
            ) from None
