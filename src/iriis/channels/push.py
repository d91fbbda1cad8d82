"""Web Push. Each one shows a notification, since a browser takes silence for abuse."""

import json
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from typing import TYPE_CHECKING
from uuid import UUID

import httpx2

from iriis.channels.alerts import Alert, alert_of
from iriis.channels.answers import refusal
from iriis.channels.channel import SendError, Sending
from iriis.core.fetch import FetchError, NotPublicError, post
from iriis.core.notices import Notice, NoticeKind
from iriis.core.settings import Settings
from iriis.store import push
from iriis.store.database import Pool
from iriis.store.push import Subscription

if TYPE_CHECKING:
    from iriis.channels.vapid import Vapid

# Encrypted, this fills the 4,096 bytes that every push service has to take.
_LARGEST_PAYLOAD = 3_993
_SECONDS = 15
_HOUR = 3600


@dataclass(frozen=True)
class _Handling:
    """`ttl` is how long it is kept for a device that is offline. Only `high` wakes a dozing one."""

    ttl: int
    urgency: str


_USUAL = _Handling(72 * _HOUR, "normal")
_ENDED = _Handling(_HOUR, "high")
_HANDLING: dict[NoticeKind, _Handling] = {
    "reminder": _Handling(24 * _HOUR, "high"),
    "question": _Handling(24 * _HOUR, "high"),
    "test": _Handling(300, "high"),
}


def replaces_notifications(endpoint: str) -> bool:
    """Safari ignores tags. Its rings do not persist either, so there is nothing to take down."""
    return not httpx2.URL(endpoint).host.endswith(".push.apple.com")


class Push:
    def __init__(self, settings: Settings, db: Pool) -> None:
        self._settings = settings
        self._db = db
        self._vapid: Vapid | None = None

    async def targets(self, notice: Notice) -> list[str]:
        return [str(each.id) for each in await push.subscriptions(self._db)]

    async def send(self, sending: Sending) -> None:
        notice = sending.notice
        device = await push.subscription(self._db, UUID(sending.target))
        if device is None:
            raise SendError("Push was turned off on that device first.", permanent=True)
        handling = _HANDLING.get(notice.kind, _USUAL)
        if notice.kind == "ring":
            rung = (datetime.now(UTC) - notice.created).total_seconds()
            handling = _Handling(max(int(self._settings.ring_seconds - rung), 1), "high")
            if not sending.parts:
                await sending.note_part("tried")
        alert = alert_of(notice)
        await self._post(device, alert.tag, _payload(notice.kind, notice, alert), handling)

    async def withdraw(self, sending: Sending) -> None:
        """A quiet notification takes a ring's place. A closed question is not worth one."""
        notice = sending.notice
        device = await push.subscription(self._db, UUID(sending.target))
        if device and "tried" in sending.parts and replaces_notifications(device.endpoint):
            alert = replace(alert_of(notice), title="Iriis has stopped ringing")
            await self._post(device, alert.tag, _payload("ended", notice, alert), _ENDED)

    async def _post(
        self, device: Subscription, tag: str, payload: bytes, handling: _Handling
    ) -> None:
        # Their libraries would slow every start.
        from iriis.channels.encryption import encrypt
        from iriis.channels.vapid import load_vapid, subject_among

        self._vapid = self._vapid or await load_vapid(self._db)
        url = httpx2.URL(device.endpoint)
        subject = subject_among((self._settings.public_url, device.origin))
        headers = {
            "Authorization": self._vapid.authorization(
                f"{url.scheme}://{url.netloc.decode()}", subject
            ),
            "Content-Encoding": "aes128gcm",
            "Content-Type": "application/octet-stream",
            "TTL": str(handling.ttl),
            "Urgency": handling.urgency,
            # It replaces one with the same topic that is still waiting for the device.
            "Topic": UUID(tag).hex,
        }
        body = encrypt(payload, device.p256dh, device.auth)
        try:
            response = await post(
                device.endpoint, body, headers, allow=self._settings.web_allow, seconds=_SECONDS
            )
        except FetchError as error:
            raise SendError(str(error), permanent=isinstance(error, NotPublicError)) from None
        again = f"Turn push on again on {device.name}."
        if response.status_code in (404, 410):
            await push.unsubscribe(self._db, device.id)
            raise SendError(f"The subscription has ended. {again}", permanent=True)
        if not response.is_success:
            raise refusal(url.host, response, f"{again} If that fails, check the server's clock.")


def _payload(kind: str, notice: Notice, alert: Alert) -> bytes:
    """What web/src/notifications/showing.ts reads."""

    def encode(body: str) -> bytes:
        fields = {
            "kind": "call" if kind == "ring" else kind,
            "title": alert.title,
            "body": body,
            "tag": alert.tag,
            "path": alert.path,
            "call": str(notice.call) if notice.call else None,
            "at": int(notice.created.timestamp() * 1000),
        }
        return json.dumps(fields, ensure_ascii=False, separators=(",", ":")).encode()

    return encode(alert.body(_LARGEST_PAYLOAD - len(encode(""))))
