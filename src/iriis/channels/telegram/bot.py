"""The few methods of the Bot API that Iriis uses. No error or log line holds the token."""

import asyncio
import logging
import math
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import asdict
from pathlib import Path
from typing import IO, Any, Literal
from urllib.parse import quote

import httpx2
from pydantic import BaseModel, ValidationError

from iriis.channels.channel import SendError
from iriis.channels.telegram.buttons import Keyboard
from iriis.channels.telegram.parts import Part
from iriis.channels.telegram.updates import Update, User
from iriis.core.secrets import hold_secret, redact
from iriis.core.settings import Settings
from iriis.core.text import clean_json, shorten
from iriis.core.trust import usual_trust

LARGEST_DOWNLOAD = 20 * 2**20

_TIMEOUT_SECONDS = 20
# Telegram answers an upload only once it has processed it, and giving up would send it twice.
_TRANSFER_SECONDS = 120
_BAD_TOKEN = "Check TELEGRAM_BOT_TOKEN against the one from @BotFather, and restart Iriis."
_REMEDIES = {
    401: _BAD_TOKEN,
    403: "If you blocked the bot, unblock it in Telegram.",
    404: _BAD_TOKEN,
    409: "Another program takes this bot's messages. Stop it, or give Iriis a bot of its own.",
}


class RefusedError(SendError):
    """Telegram answered, and said no."""

    def __init__(self, status: int, description: str, wait: float) -> None:
        text = f"Telegram answered {status} ({description}). {_REMEDIES.get(status, '')}"
        super().__init__(text.strip(), permanent=status in (400, 403), wait=wait)
        self.is_about_request = status in (400, 413)
        self._fault = description.lower() if status == 400 else ""

    def is_about(self, *words: str) -> bool:
        return any(word in self._fault for word in words)


class _Parameters(BaseModel):
    retry_after: float = 0


class _Answer(BaseModel):
    ok: bool
    result: Any = None
    description: str = ""
    parameters: _Parameters = _Parameters()


class Bot:
    def __init__(self, http: httpx2.AsyncClient, address: str) -> None:
        self._http = http
        self._address = address
        self._quiet_until: dict[str, float] = {}

    async def me(self) -> User:
        return User.model_validate(await self._call("getMe"))

    async def updates(self, offset: int | None, seconds: int) -> list[Update]:
        """Asking from `offset` acknowledges every update before it."""
        found = await self._call(
            "getUpdates",
            offset=offset,
            timeout=seconds,
            allowed_updates=["message", "callback_query"],
        )
        return [_update(each) for each in found]

    async def send(self, chat: int, part: Part, keyboard: Keyboard = ()) -> int:
        """The message's id. Markup or a link button that Telegram refuses is left out."""
        try:
            sent = await self._call(
                "sendMessage",
                chat_id=chat,
                text=part.html or part.plain,
                parse_mode="HTML" if part.html else None,
                # To make a preview, Telegram would fetch an address that a model may have made up.
                link_preview_options={"is_disabled": True},
                reply_markup=_markup(keyboard) if keyboard else None,
            )
        except RefusedError as error:
            if part.html and error.is_about("entit", "too long"):
                return await self.send(chat, Part(part.plain), keyboard)
            if error.is_about("url") and any(each.url for row in keyboard for each in row):
                rest = [[each for each in row if not each.url] for row in keyboard]
                return await self.send(chat, part, rest)
            raise
        return int(sent["message_id"])

    async def upload(
        self, chat: int, kind: Literal["photo", "document"], name: str, content: IO[bytes]
    ) -> int:
        """The message's id."""
        sent = await self._post(
            f"send{kind.title()}",
            _TRANSFER_SECONDS,
            data={"chat_id": str(chat)},
            files={kind: (name, content)},
        )
        return int(sent["message_id"])

    async def download(self, file: str, target: Path) -> int:
        """Its size, once all of it has come."""
        found = await self._call("getFile", file_id=file)
        root, _, bot = self._address.rpartition("/")
        address = f"{root}/file/{bot}/{quote(found.get('file_path', ''))}"
        try:
            async with asyncio.timeout(_TRANSFER_SECONDS):
                size = await self._save(address, target)
        except (httpx2.HTTPError, TimeoutError) as error:
            raise _unreachable(error) from None
        if size < found.get("file_size", 0):
            raise SendError("Telegram gave only a part of the file.")
        return size

    async def _save(self, address: str, target: Path) -> int:
        async with self._http.stream("GET", address, timeout=_TIMEOUT_SECONDS) as response:
            if not response.is_success:
                raise SendError(f"Telegram answered {response.status_code} for the file.")
            with target.open("wb") as file:
                async for part in response.aiter_bytes():
                    file.write(part)
                    if file.tell() > LARGEST_DOWNLOAD:
                        raise RefusedError(400, "file is too big", 0)
                return file.tell()

    async def remove_buttons(self, chat: int, message: int) -> None:
        try:
            await self._call(
                "editMessageReplyMarkup", chat_id=chat, message_id=message, reply_markup=_markup(())
            )
        except RefusedError as error:
            if not error.is_about("not modified", "not found"):
                raise

    async def answer_press(self, press: str, text: str) -> None:
        await self._call("answerCallbackQuery", callback_query_id=press, text=shorten(text, 200))

    async def show_typing(self, chat: int) -> None:
        await self._call("sendChatAction", chat_id=chat, action="typing")

    async def set_commands(self, commands: dict[str, str]) -> None:
        listed = [{"command": name, "description": text} for name, text in commands.items()]
        await self._call("setMyCommands", commands=listed)

    async def _call(self, method: str, **fields: Any) -> Any:
        body = clean_json({name: value for name, value in fields.items() if value is not None})
        return await self._post(method, _TIMEOUT_SECONDS + fields.get("timeout", 0), json=body)

    async def _post(self, method: str, seconds: float, **content: Any) -> Any:
        if (wait := self._quiet_until.get(method, 0) - time.monotonic()) > 0:
            raise SendError("Telegram has asked Iriis to slow down.", wait=math.ceil(wait))
        timeout = httpx2.Timeout(seconds, connect=5)
        try:
            response = await self._http.post(
                f"{self._address}/{method}", timeout=timeout, **content
            )
            if response.status_code == 413:  # Its web server says so, in HTML.
                raise RefusedError(413, "Request Entity Too Large", 0)
            answer = _Answer.model_validate_json(response.content)
        except httpx2.HTTPError as error:
            raise _unreachable(error) from None
        except ValidationError:
            raise SendError(
                f"Telegram's address answered {response.status_code}, but not as Telegram does. "
                "If this lasts, check TELEGRAM_API_URL and any proxy."
            ) from None
        if not answer.ok:
            wait = answer.parameters.retry_after
            self._quiet_until[method] = time.monotonic() + wait
            raise RefusedError(response.status_code, shorten(redact(answer.description), 200), wait)
        return answer.result


@asynccontextmanager
async def open_bot(settings: Settings) -> AsyncIterator[Bot]:
    hold_secret(settings.telegram_token or "")
    logging.getLogger("httpx2").addFilter(_hide_secrets)
    async with httpx2.AsyncClient(verify=await usual_trust()) as http:
        yield Bot(http, f"{settings.telegram_url}/bot{settings.telegram_token}")


def _unreachable(error: Exception) -> SendError:
    """Without the error's text, which may hold the address, and so the token."""
    return SendError(f"Telegram cannot be reached ({type(error).__name__}). Check the connection.")


def _hide_secrets(record: logging.LogRecord) -> bool:
    """The token is part of each address, which the HTTP client logs."""
    record.msg, record.args = redact(record.getMessage()), ()
    return True


def _update(found: dict[str, Any]) -> Update:
    try:
        return Update.model_validate(clean_json(found))
    except ValidationError:  # It must not hold up those behind it.
        return Update(update_id=found["update_id"])


def _markup(keyboard: Keyboard) -> dict[str, Any]:
    rows = [
        [{name: value for name, value in asdict(each).items() if value} for each in row]
        for row in keyboard
    ]
    return {"inline_keyboard": rows}
