"""Whether a browser's request comes from our own page, and over HTTPS."""

from starlette.requests import HTTPConnection

OTHER_SITE = (
    "This request came from another site. Open Iriis at its own address; behind a proxy, "
    "set IRIIS_PUBLIC_URL to that address."
)


def is_from_us(request: HTTPConnection, public_url: str | None) -> bool:
    # An image or a link on another page sends no Origin, but it does send this.
    if request.headers.get("sec-fetch-site", "none") not in ("same-origin", "none"):
        return False
    origin, host = request.headers.get("origin"), request.headers.get("host")
    if origin is None or origin in (public_url, f"https://{host}"):
        return True
    return origin == f"http://{host}" and not is_secure(request, public_url)


def is_secure(request: HTTPConnection, public_url: str | None) -> bool:
    """A proxy may not say that it ended the TLS, but a request to the public address shows it."""
    if request.scope["scheme"] in ("https", "wss"):
        return True
    named = (f"https://{request.headers.get('host')}", request.headers.get("origin"))
    return public_url is not None and public_url.startswith("https:") and public_url in named
