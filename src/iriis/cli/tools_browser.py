"""Sends the owner to a sign-in page, on this machine or on another."""

import os
import sys
import threading
import webbrowser
from contextlib import suppress
from urllib.parse import parse_qs, urlsplit

import httpx2

from iriis.cli.terminal import err, inert, out


async def send_owner(start: str, *, browser: bool) -> None:
    """`start` is on our own listener, which redirects to the page and takes the answer."""
    async with httpx2.AsyncClient(trust_env=False) as http:
        page = (await http.get(start)).headers["location"]
    err.print("Open this link, and allow Iriis:")
    out.print(inert(page))
    err.print(
        "In a browser on another machine, that ends at a page that does not load. "
        "Paste the address of that page here."
    )
    # Both can block for good, and must not keep the command from ending.
    threading.Thread(target=_relay_pasted, args=(start,), daemon=True).start()
    if browser and _has_screen():
        threading.Thread(target=webbrowser.open, args=(start,), daemon=True).start()


def _has_screen() -> bool:
    """Without one, `webbrowser` would start a text browser in this terminal."""
    names = ("DISPLAY", "WAYLAND_DISPLAY", "BROWSER")
    return sys.platform == "darwin" or any(map(os.environ.get, names))


def _relay_pasted(start: str) -> None:
    # Unbuffered, since Python cannot exit while a thread holds the lock of `sys.stdin`.
    with suppress(OSError), open(0, "rb", buffering=0, closefd=False) as typed:
        for line in typed:
            if line.strip() and not _relay(start, line.decode(errors="replace").strip()):
                err.print("That is not the address that this sign-in ended at. Paste all of it.")


def _relay(start: str, pasted: str) -> bool:
    with suppress(ValueError, httpx2.HTTPError, httpx2.InvalidURL):
        given = urlsplit(pasted)
        # The link that we printed holds the same `state`, and would end the sign-in.
        if parse_qs(given.query).keys() & {"code", "error"}:
            ours = urlsplit(start)._replace(path=given.path, query=given.query)
            return httpx2.get(ours.geturl(), trust_env=False).is_success
    return False
