"""Telegram's Bot API, as strict as the real one about what Iriis could get wrong."""

import asyncio
import html
import io
import itertools
import re
import threading
import time
from contextlib import contextmanager
from dataclasses import dataclass, field

from PIL import Image
from starlette.requests import Request
from starlette.responses import JSONResponse, Response

from tests.standins.serve import serve

TOKEN = "4242:stand-in-token-of-the-bot"
OWNER, STRANGER = 1001, 2002

_MARKUP = re.compile(r'<(/?)([a-z]+)(?: (href|class)="[^"<>]*")?>|&(?:lt|gt|amp|quot|#\w+);|[<>&]')
_TAGS = {"b", "i", "u", "s", "a", "code", "pre", "blockquote"}


class Refusal(Exception):
    def __init__(self, description, status=400, **parameters):
        self.status = status
        self.body = {"ok": False, "error_code": status, "description": description}
        self.body |= {"parameters": parameters} if parameters else {}


def check(condition, description):
    if not condition:
        raise Refusal(f"Bad Request: {description}")


def units(text):
    return len(text.encode("utf-16-le")) // 2


def parse_html(source):
    """The text without its tags."""
    open_tags = []
    for found in _MARKUP.finditer(source):
        closes, name, attribute = found.groups()
        fault = f"can't parse entities: {found[0]} at offset {found.start()}"
        check(len(found[0]) > 1, fault)
        if closes:
            check(open_tags[-1:] == [name], fault)
            open_tags.pop()
        elif name:
            check(name in _TAGS and name not in open_tags, fault)
            check(attribute == "href" if name == "a" else not attribute or name == "code", fault)
            check("code" not in open_tags and ("pre" not in open_tags or name == "code"), fault)
            check(name not in ("code", "pre") or set(open_tags) <= {"blockquote", "pre"}, fault)
            open_tags.append(name)
    check(not open_tags, "can't parse entities: a tag has no end")
    return html.unescape(re.sub(r"<[^>]*>", "", source))


@dataclass
class Sent:
    id: int
    chat: int
    text: str
    request: dict
    buttons: dict
    at: float = field(default_factory=time.monotonic)
    # ("photo" or "document", its name, its bytes)
    file: tuple | None = None


class TelegramServer:
    def __init__(self):
        self.bot = 4242
        self.sent = []
        # (method, body) of each request.
        self.requests = []
        # Those not yet acknowledged.
        self.updates = []
        self.next_update = 41
        self.conflicts = 0
        # By method, what its next requests meet: a Refusal, an Event to stall on, or None.
        self.faults = {}
        self.stalled = threading.Event()
        # While set, every request meets it.
        self.outage = None
        # As if no acknowledgement arrived, as when Iriis is killed before it sends one.
        self.forgetful = False
        # By id, what users have sent. Fetching one meets the faults of "download".
        self.files = {}
        self._message_ids = itertools.count(1)
        self._polls = 0

    @property
    def variables(self):
        return {"TELEGRAM_BOT_TOKEN": TOKEN, "TELEGRAM_API_URL": self.url}

    @property
    def texts(self):
        return [each.text for each in self.sent]

    @property
    def uploads(self):
        return [each.file for each in self.sent if each.file]

    def file(self, content, **fields):
        """What a message says of a file that it holds."""
        id = f"file-{len(self.files)}"
        self.files[id] = content
        return {"file_id": id, "file_unique_id": id, "file_size": len(content)} | fields

    def bodies(self, method):
        return [body for name, body in self.requests if name == method]

    def write(self, text=None, *, sender=OWNER, group=None, reply_to=None, hold=False, **fields):
        """With `hold`, it is for the test to add it to `updates`."""
        chat = {"id": group, "type": "group"} if group else {"id": sender, "type": "private"}
        message = {"message_id": next(self._message_ids), "date": int(time.time()), "chat": chat}
        message |= {"from": _user(sender)} | ({"text": text} if text else {}) | fields
        if reply_to:
            message["reply_to_message"] = {"message_id": reply_to.id, "date": 1, "chat": chat}
        return self.add(hold, message=message)

    def press(self, sent, data, *, sender=OWNER):
        message = {"message_id": sent.id, "date": 1, "chat": {"id": sent.chat, "type": "private"}}
        press = {"id": str(self.next_update), "from": _user(sender), "message": message}
        return self.add(callback_query=press | {"data": data})

    def add(self, hold=False, **content):
        update = {"update_id": self.next_update} | content
        self.next_update += 1
        if not hold:
            self.updates.append(update)
        return update

    async def __call__(self, scope, receive, send):
        request = Request(scope, receive)
        token, method, body = await _read(request)
        self.requests.append((method, body))
        try:
            if token != TOKEN:
                raise Refusal("Unauthorized", 401)
            await self._meet_fault(method, request)
            result = await getattr(self, f"_{method}")(body, request)
            is_file = isinstance(result, bytes)
            response = Response(result) if is_file else JSONResponse({"ok": True, "result": result})
        except Refusal as refusal:
            response = JSONResponse(refusal.body, refusal.status)
        await response(scope, receive, send)

    async def _meet_fault(self, method, request):
        waiting = self.faults.get(method)
        fault = self.outage or (waiting.pop(0) if waiting else None)
        if isinstance(fault, threading.Event):
            self.stalled.set()
            while not fault.is_set():
                check(not await request.is_disconnected(), "the client left")
                await asyncio.sleep(0.02)
        elif fault:
            raise fault

    async def _getMe(self, body, request):
        return {"id": self.bot, "is_bot": True, "first_name": "Iriis", "username": "iriis_bot"}

    async def _getUpdates(self, body, request):
        self._polls += 1
        ours, until, offset = self._polls, time.monotonic() + body["timeout"], body.get("offset", 0)
        if not self.forgetful:
            for update in [each for each in self.updates if each["update_id"] < offset]:
                self.updates.remove(update)
        while True:
            if self._polls != ours:
                self.conflicts += 1
                raise Refusal("Conflict: terminated by other getUpdates request", 409)
            if self.outage:
                raise self.outage
            found = [each for each in self.updates if each["update_id"] >= offset]
            if found or time.monotonic() >= until or await request.is_disconnected():
                return found[:100]
            await asyncio.sleep(0.01)

    async def _sendMessage(self, body, request):
        check(body.get("parse_mode") in (None, "HTML"), "unsupported parse_mode")
        text = parse_html(body["text"]) if body.get("parse_mode") else body["text"]
        check(text.strip(), "message text is empty")
        check(units(text) <= 4096, "message is too long")
        buttons = _buttons(body)
        self.sent.append(Sent(next(self._message_ids), body["chat_id"], text, body, buttons))
        return {"message_id": self.sent[-1].id}

    async def _getFile(self, body, request):
        id = body["file_id"]
        check(id in self.files, "wrong file_id or the file is temporarily unavailable")
        check(len(self.files[id]) <= 20 * 2**20, "file is too big")
        return {"file_id": id, "file_size": len(self.files[id]), "file_path": f"documents/{id}"}

    async def _download(self, body, request):
        return self.files[body["path"].removeprefix("documents/")]

    async def _sendPhoto(self, body, request):
        content = body["photo"][1]
        check(len(content) <= 10 * 2**20, "file is too big for a photo")
        try:
            size = Image.open(io.BytesIO(content)).size
        except OSError:
            raise Refusal("Bad Request: IMAGE_PROCESS_FAILED") from None
        check(sum(size) <= 10_000 and max(size) <= 20 * min(size), "PHOTO_INVALID_DIMENSIONS")
        return self._take_file("photo", body)

    async def _sendDocument(self, body, request):
        check(body["document"][1], "file must be non-empty")
        if len(body["document"][1]) > 50 * 2**20:
            raise Refusal("Request Entity Too Large", 413)
        return self._take_file("document", body)

    def _take_file(self, kind, body):
        id, file = next(self._message_ids), (kind, *body[kind])
        self.sent.append(Sent(id, int(body["chat_id"]), "", body, {}, file=file))
        return {"message_id": id}

    async def _editMessageReplyMarkup(self, body, request):
        wanted = (body["chat_id"], body["message_id"])
        sent = next((each for each in self.sent if (each.chat, each.id) == wanted), None)
        check(sent, "message to edit not found")
        check(sent.buttons != _buttons(body), "message is not modified")
        sent.buttons = _buttons(body)
        return True

    async def _answerCallbackQuery(self, body, request):
        check(len(body["text"]) <= 200, "MESSAGE_TOO_LONG")
        return True

    async def _sendChatAction(self, body, request):
        check(body["action"] == "typing", "wrong parameter action in request")
        return True

    async def _setMyCommands(self, body, request):
        for each in body["commands"]:
            check(re.fullmatch(r"[a-z0-9_]{1,32}", each["command"]), "BOT_COMMAND_INVALID")
        return True


async def _read(request):
    """The token, the method and the body. A file in the body is its name and its bytes."""
    path = request.url.path
    token, _, rest = path.removeprefix("/file").removeprefix("/bot").partition("/")
    if path.startswith("/file/"):
        return token, "download", {"path": rest}
    if not request.headers["content-type"].startswith("multipart/"):
        return token, rest, await request.json()
    async with request.form() as form:
        body = {
            name: value if isinstance(value, str) else (value.filename, await value.read())
            for name, value in form.items()
        }
    return token, rest, body


def _user(id):
    return {"id": id, "is_bot": False, "first_name": "Ada" if id == OWNER else "Eve"}


def _buttons(body):
    """By its label, each button's data or address."""
    buttons = {}
    for button in itertools.chain(*body.get("reply_markup", {}).get("inline_keyboard", ())):
        check(len(button) == 2 and button["text"], "can't parse inline keyboard button")
        if url := button.get("url"):
            check(re.match(r"https?://[^/]+\.", url), "BUTTON_URL_INVALID")
        else:
            check(1 <= len(button["callback_data"].encode()) <= 64, "BUTTON_DATA_INVALID")
        buttons[button["text"]] = url or button["callback_data"]
    return buttons


@contextmanager
def telegram_server():
    server = TelegramServer()
    with serve(server) as server.url:
        yield server
