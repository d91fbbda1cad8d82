"""The Telegram bot's state, and pairing it to the owner."""

from dataclasses import dataclass
from datetime import datetime

from fastapi import APIRouter

from iriis.api.backend import BackendDep
from iriis.core.errors import ConflictError
from iriis.store import telegram

router = APIRouter(prefix="/api/telegram", tags=["telegram"])

_NO_POLLER = "No worker is fetching its messages. Start one, with TELEGRAM_BOT_TOKEN set."


@dataclass(frozen=True)
class TelegramState:
    """`bot` is its username. `owner` is the name of the paired account."""

    configured: bool
    bot: str | None
    paired: bool
    owner: str | None
    conversation: str
    problem: str | None


@dataclass(frozen=True)
class TelegramCode:
    """`url` opens the bot with the code filled in. It is null until the bot has been reached."""

    code: str
    url: str | None
    expires: datetime


@router.get("")
async def telegram_state(backend: BackendDep) -> TelegramState:
    state = await telegram.state(backend.db)
    configured = bool(backend.settings.telegram_token)
    problem = (state.problem if state.polling else _NO_POLLER) if configured else None
    paired = state.chat is not None
    return TelegramState(
        configured, state.username, paired, state.owner, state.conversation, problem
    )


@router.post("/pairing")
async def pair_telegram(backend: BackendDep) -> TelegramCode:
    """A code that works once. Whoever sends it to the bot takes the place of the paired account."""
    if not backend.settings.telegram_token:
        raise ConflictError(
            "Iriis has no Telegram bot. Make one with @BotFather, put its token in "
            "TELEGRAM_BOT_TOKEN, and restart Iriis."
        )
    code, expires = await telegram.new_code(backend.db)
    bot = (await telegram.state(backend.db)).username
    return TelegramCode(code, f"https://t.me/{bot}?start={code}" if bot else None, expires)


@router.delete("/pairing", status_code=204)
async def unpair_telegram(backend: BackendDep) -> None:
    """Also ends a code that has not been used."""
    await telegram.unpair(backend.db)
