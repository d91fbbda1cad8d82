"""What a webhook was sent, as a JSON value. A form is an object, and text a string."""

from codecs import BOM_UTF8
from contextlib import suppress

from fastapi import Request
from pydantic import JsonValue
from pydantic_core import from_json
from python_multipart.multipart import parse_options_header
from starlette.exceptions import HTTPException

from iriis.core.errors import IriisError
from iriis.core.text import clean_json

LARGEST_DELIVERY = 100_000


async def payload_of(request: Request) -> JsonValue:
    body = await request.body()
    if len(body) > LARGEST_DELIVERY:
        raise HTTPException(413, f"The body is over {LARGEST_DELIVERY // 1000} kB. Send less.")
    return clean_json(await _read(request, body)) if body.strip() else ""


async def _read(request: Request, body: bytes) -> JsonValue:
    kind, options = parse_options_header(request.headers.get("content-type"))
    kind = kind.lower()
    if kind.endswith((b"/json", b"+json")):
        try:
            return _json(body)
        except ValueError as error:
            raise IriisError(f"The body is not JSON ({error}). Mend it, or send text.") from None
    if kind == b"application/x-www-form-urlencoded":
        # `curl -d` calls whatever it sends a form.
        with suppress(ValueError):
            return _json(body)
        if b"=" in body and b" " not in body:
            return await _form(request)
    if kind == b"multipart/form-data":
        return await _form(request)
    try:
        return body.decode(options.get(b"charset", b"utf-8").decode())
    except (ValueError, LookupError):
        raise HTTPException(415, "The body is not text. Send JSON, a form or UTF-8 text.") from None


def _json(body: bytes) -> JsonValue:
    value: JsonValue = from_json(body.removeprefix(BOM_UTF8), allow_inf_nan=False)
    return value


async def _form(request: Request) -> JsonValue:
    fields: dict[str, list[JsonValue]] = {}
    try:
        async with request.form() as form:
            for name, value in form.multi_items():
                text = value if isinstance(value, str) else f"(the file {value.filename}, not kept)"
                fields.setdefault(name, []).append(text)
    except HTTPException as error:
        raise IriisError(f"The form cannot be read. {error.detail} Send it as text.") from None
    return {name: values if values[1:] else values[0] for name, values in fields.items()}
