"""Whether push and ntfy are set up, and whether they worked when they were last used."""

from dataclasses import dataclass
from datetime import datetime
from typing import Literal

from iriis.channels.ntfy import server_of
from iriis.core.notices import ChannelName
from iriis.core.settings import Settings
from iriis.store import outcomes, push
from iriis.store.database import Db


@dataclass(frozen=True)
class ChannelState:
    """`detail` says where it sends to; or how to set it up; or what went wrong."""

    name: ChannelName
    status: Literal["off", "untried", "working", "failing"]
    detail: str
    tried: datetime | None = None


async def channel_states(db: Db, settings: Settings) -> list[ChannelState]:
    devices = {str(each.id): each.name for each in await push.subscriptions(db)}
    server = server_of(settings.ntfy_url) if settings.ntfy_url else None
    return [
        await _state(db, "push", devices, "No device has turned it on in Settings."),
        await _state(
            db,
            "ntfy",
            {server: server} if server else {},
            "Set `NTFY_URL` to the address of a topic, and restart Iriis.",
        ),
    ]


async def _state(
    db: Db, name: ChannelName, targets: dict[str, str], how_to_set_up: str
) -> ChannelState:
    if not targets:
        return ChannelState(name, "off", how_to_set_up)
    tries = [
        (place, last)
        for target, place in targets.items()
        if (last := await outcomes.last_try(db, name, target))
    ]
    tried = max((last.at for _, last in tries), default=None)
    if errors := [f"{place}: {last.error}" for place, last in tries if last.error]:
        return ChannelState(name, "failing", " ".join(errors), tried)
    detail = f"Sends to {', '.join(targets.values())}."
    return ChannelState(name, "working" if tries else "untried", detail, tried)
