"""A request for a chat completion, and the visit that it amounts to."""

import base64
import hashlib
import re
from dataclasses import dataclass, field
from itertools import groupby
from typing import Literal

from pydantic import BaseModel, Field, JsonValue

from iriis.activities.visits import Upload, Visit
from iriis.agent.results import clip, wrap
from iriis.api.fields import LONGEST_MESSAGE
from iriis.core.errors import IriisError
from iriis.core.files import plain_name
from iriis.core.handles import MOST_ATTACHMENTS
from iriis.core.prompts import prompt
from iriis.core.settings import Settings
from iriis.core.text import clean
from iriis.core.turns import ORDERS_MARK, WORDS_ALONE
from iriis.files.kinds import media_type_of
from iriis.files.scratch import scratch_folder
from iriis.store.messages import Role

# More than a prompt has room for, so keeping the rest would only cost time.
_HISTORY_CHARACTERS = 40_000
_HISTORY_MESSAGES = 100
_SYSTEM_CHARACTERS = 20_000
_DATA_URL = re.compile(r"data:[^,]*;base64,", re.I)


class Image(BaseModel):
    url: str


class File(BaseModel):
    filename: str = "file"
    file_data: str = ""


class Part(BaseModel):
    type: str
    text: str | None = None
    refusal: str | None = None
    image_url: Image | str | None = None
    file: File | None = None


class ClientMessage(BaseModel):
    role: Literal["system", "developer", "user", "assistant", "tool", "function"]
    content: str | list[Part] | None = None

    @property
    def parts(self) -> list[Part]:
        if isinstance(self.content, str):
            return [Part(type="text", text=self.content)]
        return self.content or []

    @property
    def words(self) -> str:
        return clean("\n".join(filter(None, (e.text or e.refusal for e in self.parts)))).strip()


class StreamOptions(BaseModel):
    include_usage: bool | None = None


class ResponseFormat(BaseModel):
    type: str = "text"


class CompletionRequest(BaseModel):
    """Any other field is ignored, `model` and `tools` among them."""

    messages: list[ClientMessage] = Field(min_length=1, max_length=10_000)
    stream: bool | None = None
    stream_options: StreamOptions | None = None
    tool_choice: JsonValue = None
    user: str | None = None
    n: int | None = None
    response_format: ResponseFormat | None = None


@dataclass
class _Said:
    """The messages in a row from one side."""

    role: Role
    text: str
    attached: list[Part] = field(default_factory=list)


def visit_of(request: CompletionRequest, caller: str, settings: Settings) -> Visit:
    _check_options(request)
    system = [each for each in request.messages if each.role in ("system", "developer")]
    talk = [each for each in request.messages if each.role not in ("system", "developer")]
    if not talk or talk[-1].role == "assistant" or not _has_content(talk[-1]):
        raise IriisError("`messages` must end with a message of the user's that is not blank.")
    *earlier, last = _sides(talk)
    if len(last.text) > LONGEST_MESSAGE:
        raise IriisError(f"The last message is over {LONGEST_MESSAGE:,} characters. Shorten it.")
    earlier, text = _latest(earlier), last.text
    if wishes := "\n\n".join(filter(None, (each.words for each in system))):
        # After the mark it is no part of the request, so its addresses are not the owner's.
        text += f"{ORDERS_MARK}{prompt(__file__, 'client')}\n"
        text += wrap(clip(wishes, _SYSTEM_CHARACTERS))
    if _is_chore(last.text):
        text += WORDS_ALONE
    whole = repr((caller, request.user, request.messages)).encode(errors="replace")
    history = [(each.role, each.text or "(an attachment)") for each in earlier]
    return Visit(text, hashlib.sha256(whole).digest(), history, _uploads(earlier, last, settings))


def _check_options(request: CompletionRequest) -> None:
    """Refuses those on which a client would go on to rely."""
    if request.tool_choice not in (None, "auto", "none"):
        raise IriisError(
            "Iriis uses its own tools, and never calls the client's. Leave `tool_choice` out, "
            "or set it to `auto`."
        )
    if request.n not in (None, 1):
        raise IriisError(
            "Iriis gives one answer, since each could act. Leave `n` out, or set it to 1."
        )
    if request.response_format and request.response_format.type != "text":
        raise IriisError(
            "Iriis cannot promise JSON, since its reply must be free to say what was not done. "
            "Leave `response_format` out, and ask for the format in the message."
        )


def _is_chore(text: str) -> bool:
    """Open WebUI asks for a chat's title or tags by quoting it, with requests that are done."""
    return text.startswith("### Task:") and "</chat_history>" in text


def _has_content(message: ClientMessage) -> bool:
    return bool(message.words or _attached(message))


def _attached(message: ClientMessage) -> list[Part]:
    return [each for each in message.parts if each.type not in ("text", "refusal")]


def _sides(talk: list[ClientMessage]) -> list[_Said]:
    sides = []
    for is_ours, group in groupby(filter(_has_content, talk), lambda e: e.role == "assistant"):
        said = list(group)
        # A result of the client's own tools is in the history if another model called them.
        texts = [wrap(e.words) if e.role in ("tool", "function") else e.words for e in said]
        parts = [part for each in said for part in _attached(each)]
        sides.append(_Said("assistant" if is_ours else "user", "\n\n".join(texts).strip(), parts))
    return sides


def _latest(earlier: list[_Said]) -> list[_Said]:
    kept, room = [], _HISTORY_CHARACTERS
    for each in reversed(earlier[-_HISTORY_MESSAGES:]):
        if room <= 0:
            break
        kept.append(_Said(each.role, clip(each.text, _HISTORY_CHARACTERS // 2), each.attached))
        room -= len(kept[-1].text)
    return kept[::-1]


def _uploads(earlier: list[_Said], last: _Said, settings: Settings) -> list[Upload]:
    """A follow-up is often about a picture sent before, so the latest of those come along."""
    if len(last.attached) > MOST_ATTACHMENTS:
        raise IriisError(f"A message can have {MOST_ATTACHMENTS} attachments. Send fewer.")
    if last.attached:
        return [_upload(part, "image", settings) for part in last.attached]
    uploads = []
    for part in next((each.attached for each in reversed(earlier) if each.attached), []):
        try:
            uploads.append(_upload(part, "earlier image", settings))
        except IriisError:
            continue  # It was refused in its time, and must not spoil the rest of the chat.
    return uploads[:MOST_ATTACHMENTS]


def _upload(part: Part, name: str, settings: Settings) -> Upload:
    if part.file:
        url, name = part.file.file_data, plain_name(clean(part.file.filename))
    elif part.image_url:
        url = part.image_url if isinstance(part.image_url, str) else part.image_url.url
    else:
        raise IriisError("A content part must be `text`, `image_url` or `file`, with that field.")
    if not (head := _DATA_URL.match(url[:200])):
        raise IriisError("Iriis fetches no attachments. Send each as a base64 `data:` URL.")
    try:
        content = base64.b64decode("".join(url[head.end() :].split()), validate=True)
    except ValueError:
        content = b""
    if not content:
        raise IriisError("An attachment is empty, or is not valid base64. Encode it again.")
    with scratch_folder(settings) as folder:  # As with any upload, its bytes give its type.
        (path := folder / "upload").write_bytes(content)
        return Upload(name, media_type_of(path, name), content)
