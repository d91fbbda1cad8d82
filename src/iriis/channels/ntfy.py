"""ntfy, whose Android app can ring a locked phone."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

import httpx2

from iriis.channels.address import best_address
from iriis.channels.alerts import alert_of
from iriis.channels.answers import refusal
from iriis.channels.channel import SendError, Sending
from iriis.core.errors import describe
from iriis.core.messages import JsonObject
from iriis.core.notices import Notice, NoticeKind
from iriis.core.settings import Settings
from iriis.core.text import shorten
from iriis.core.trust import usual_trust
from iriis.store.database import Pool

# From 4,096 bytes on, ntfy makes a message into an attachment, or refuses it.
_LARGEST_MESSAGE = 4_000
_PRIORITIES: dict[NoticeKind, int] = {"ring": 5, "reminder": 4}
_NORMAL_PRIORITY = 3
_SECONDS = 15


def server_of(url: str) -> str:
    """Without the topic, which on a public server is all that keeps others from reading along."""
    return httpx2.URL(url).netloc.decode()


class Ntfy:
    def __init__(self, url: str, http: httpx2.AsyncClient, settings: Settings, db: Pool) -> None:
        self._url = httpx2.URL(url)
        self._root, _, self._topic = self._url.path.rpartition("/")
        self._server = server_of(url)
        self._http = http
        self._settings = settings
        self._db = db

    async def targets(self, notice: Notice) -> list[str]:
        return [self._server]

    async def send(self, sending: Sending) -> None:
        alert = alert_of(sending.notice)
        link = await best_address(self._db, self._settings) + alert.path
        message: JsonObject = {
            "topic": self._topic,
            "title": alert.title,
            "message": alert.body(_LARGEST_MESSAGE),
            "priority": _PRIORITIES.get(sending.notice.kind, _NORMAL_PRIORITY),
            "sequence_id": alert.tag,
            "click": link,
        }
        if sending.notice.kind == "ring":  # Declining from here would need a key.
            answer = f"{link}/answer"
            message["actions"] = [{"action": "view", "label": "Answer", "url": answer}]
        # As JSON to the root, since headers cannot hold every title.
        await self._request("POST", "", message)

    async def withdraw(self, sending: Sending) -> None:
        path = f"{self._topic}/{alert_of(sending.notice).tag}"
        if "cleared" not in sending.parts:
            await self._request("PUT", f"{path}/clear")
            await sending.note_part("cleared")
        await self._request("DELETE", path)

    async def check(self) -> None:
        """Raises `SendError` unless the server answers. Nothing is published."""
        await self._request("GET", "v1/health")

    async def _request(self, method: str, path: str, body: JsonObject | None = None) -> None:
        url = self._url.copy_with(path=f"{self._root}/{path}")
        try:
            async with asyncio.timeout(_SECONDS):
                response = await self._http.request(method, url, json=body)
        except (httpx2.HTTPError, OSError) as error:
            raise SendError(
                f"ntfy at {self._server} could not be reached ({shorten(describe(error), 160)}). "
                "Check NTFY_URL, and that the server is running."
            ) from None
        if not response.is_success:
            remedy = (
                "Set NTFY_TOKEN to a token that may write to the topic."
                if response.status_code in (401, 403)
                else "Check NTFY_URL, and that the server is ntfy 2.16 or later."
            )
            raise refusal("ntfy", response, remedy)


@asynccontextmanager
async def open_ntfy(url: str, settings: Settings, db: Pool) -> AsyncIterator[Ntfy]:
    headers = {"Authorization": f"Bearer {settings.ntfy_token}"} if settings.ntfy_token else {}
    async with httpx2.AsyncClient(
        headers=headers, timeout=None, verify=await usual_trust()
    ) as http:
        yield Ntfy(url, http, settings, db)
