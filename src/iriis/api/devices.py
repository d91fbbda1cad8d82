"""A name for a browser, by which the owner can tell their devices apart."""

import re

# Browsers also claim to be their ancestors, so the first match wins.
_BROWSERS = {
    "Edge": r"Edg(A|iOS)?/",
    "Opera": r"OP[RT]/",
    "Samsung Internet": r"SamsungBrowser/",
    "Firefox": r"Firefox/|FxiOS/",
    "Chrome": r"Chrome/|CriOS/",
    "Safari": r"Safari/|AppleWebKit/.*Mobile/",  # An installed app on iOS leaves out "Safari".
}
_SYSTEMS = {
    "iPhone": "iPhone",
    "iPad": "iPad",
    "Android": "Android",
    "ChromeOS": "CrOS",
    "Windows": "Windows",
    "Mac": "Macintosh",
    "Linux": "Linux",
}


def device_name(user_agent: str) -> str:
    def first(names: dict[str, str]) -> str | None:
        return next((name for name in names if re.search(names[name], user_agent[:500])), None)

    browser, system = first(_BROWSERS) or "Browser", first(_SYSTEMS)
    return f"{browser} on {system}" if system else browser
