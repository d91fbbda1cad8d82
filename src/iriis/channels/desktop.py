"""Announces a ringing call on each desktop that is online."""

from uuid import UUID, uuid4

from iriis.channels.alerts import alert_of
from iriis.channels.channel import SendError, Sending
from iriis.core.desktop import DesktopAnnouncement
from iriis.core.notices import Notice
from iriis.store import desktop_relay, desktops
from iriis.store.database import Pool
from iriis.store.listener import Listener

_LARGEST_TEXT = 600
_SECONDS = 10


class Announcements:
    def __init__(self, db: Pool, listener: Listener) -> None:
        self._db, self._listener = db, listener

    async def targets(self, notice: Notice) -> list[str]:
        if notice.kind not in ("ring", "test"):
            return []
        return [str(each.id) for each in await desktops.listed(self._db) if each.online]

    async def send(self, sending: Sending) -> None:
        alert, desktop = alert_of(sending.notice), UUID(sending.target)
        request = DesktopAnnouncement(
            id=uuid4(), notice=sending.notice.id, title=alert.title, text=alert.body(_LARGEST_TEXT)
        )
        answer = await desktop_relay.ask(self._db, self._listener, desktop, request, _SECONDS)
        if answer.failure:
            raise SendError(f"The desktop was not reached. {answer.failure.detail}")

    async def withdraw(self, sending: Sending) -> None:
        """What has been said cannot be taken back, and a notification fades by itself."""
