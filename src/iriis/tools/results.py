"""Turns a tool's result into text for the model, and files for the owner."""

import asyncio
import base64
import json
import mimetypes
import re
from urllib.parse import unquote

import asyncpg
import regex
from mcp import types

from iriis.core.secrets import redact
from iriis.core.text import clean
from iriis.core.tools import StoredFile
from iriis.store import files
from iriis.store.database import CONNECTION_ERRORS, Db

_MOST_FILES = 20
_LONGEST_TEXT = 500_000
_LONGEST_SECRET = 20_000
_MEDIA_TYPE = re.compile(r"[a-z0-9][\w.+-]{0,60}/[\w.+-]{1,100}", re.A)


async def read_result(
    db: Db, result: types.CallToolResult, action: str
) -> tuple[str, tuple[StoredFile, ...]]:
    stored: list[StoredFile] = []

    async def keep(name: str, media_type: str | None, data: bytes | str) -> str:
        """A string is base64."""
        name, media_type = _label(name, media_type)
        try:
            content = base64.b64decode(data + "==") if isinstance(data, str) else data
            if len(content) > files.LARGEST:
                return f"[{name} was not kept: it is over {files.LARGEST // 10**6} MB]"
            if len(stored) == _MOST_FILES:
                return f"[{name} was not kept: a call may return {_MOST_FILES} files]"
            file = await files.add(
                db, name, media_type, content, action=action, position=len(stored)
            )
            stored.append(file)
        except ValueError:
            return f"[{name} was not kept: its data is damaged]"
        except (*CONNECTION_ERRORS, asyncpg.PostgresError):
            return f"[{name} was not kept: the database did not take it]"
        return f"[file {stored[-1].id}: {name}, {media_type}]"

    parts = []
    for block in result.content:
        match block:
            case types.TextContent():
                parts.append(block.text)
            case types.ImageContent() | types.AudioContent():
                parts.append(await keep(block.type, block.mime_type, block.data))
            case types.ResourceLink():
                about = f" {block.description}" if block.description else ""
                parts.append(f"[link: {block.name}, {block.uri}]{about}")
            case types.EmbeddedResource(resource=types.TextResourceContents() as resource):
                text = await asyncio.to_thread(redact, clean(resource.text))
                name = _last_part(resource.uri)
                media_type = resource.mime_type or mimetypes.guess_type(name)[0] or "text/plain"
                parts += [await keep(name, media_type, text.encode()), text]
            case types.EmbeddedResource(resource=types.BlobResourceContents() as blob):
                parts.append(await keep(_last_part(blob.uri), blob.mime_type, blob.blob))
    # Beside other content it is a copy, and may hold a whole image in base64.
    if result.structured_content is not None and not any(parts):
        parts = [json.dumps(result.structured_content, ensure_ascii=False)]
    return await _redacted(clean("\n".join(parts))), tuple(stored)


def _last_part(uri: str) -> str:
    return unquote(re.split("[?#]", uri)[0]).rstrip("/").rpartition("/")[2]


def _label(name: str, media_type: str | None) -> tuple[str, str]:
    """A name and a type that are safe in a header and in a line of text."""
    name = regex.sub(r"[^\w. ()+-]+", "_", redact(name))[-100:].strip(". ") or "file"
    media_type = (media_type or mimetypes.guess_type(name)[0] or "").split(";")[0].strip().lower()
    if not _MEDIA_TYPE.fullmatch(media_type):
        media_type = "application/octet-stream"
    return name if "." in name else name + (mimetypes.guess_extension(media_type) or ""), media_type


async def _redacted(text: str) -> str:
    if len(text) <= _LONGEST_SECRET:
        return redact(text)
    if len(text) <= _LONGEST_TEXT:
        return await asyncio.to_thread(redact, text)
    # No one reads this far. The end goes after redaction, as it may be the first half of a secret.
    kept = await asyncio.to_thread(redact, text[:_LONGEST_TEXT])
    return f"{kept[:-_LONGEST_SECRET]}\n[cut from {len(text):,} characters]"
