"""Reading a notification service's refusal."""

from contextlib import suppress

import httpx2

from iriis.channels.channel import SendError
from iriis.core.text import clean, shorten
from iriis.models.failures import wait_in_headers

_LONGEST_WAIT = 3600


def refusal(service: str, response: httpx2.Response, remedy: str) -> SendError:
    """`remedy` is for a refusal that trying again would not change."""
    status = response.status_code
    said = f"{service} answered {status} ({_reason(response)})."
    if status in (408, 425, 429) or status >= 500:
        return SendError(said, wait=min(wait_in_headers(response.headers) or 0, _LONGEST_WAIT))
    return SendError(f"{said} {remedy}", permanent=True)


def _reason(response: httpx2.Response) -> str:
    reason = response.text if "text/plain" in response.headers.get("content-type", "") else ""
    with suppress(ValueError, AttributeError):
        said = response.json()
        reason = said.get("reason") or said.get("message") or said.get("error")
    usual = httpx2.codes.get_reason_phrase(response.status_code)
    return shorten(clean(" ".join(str(reason or usual).split())), 160)
