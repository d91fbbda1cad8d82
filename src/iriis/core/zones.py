"""Time zones: the machine's, and those that people and models name."""

import difflib
import re
import unicodedata
from contextlib import suppress
from datetime import UTC, datetime, timedelta, timezone, tzinfo
from functools import cache
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError, available_timezones

import tzlocal

_OFFSET = re.compile(r"(?:utc|gmt)? ?([+-])(0?\d|1[0-4])(?::?([0-5]\d))?", re.IGNORECASE)

# Places that are often asked for, and that no zone is named after. The abbreviations are here
# because people say EST all year, while the zone of that name never changes its clocks.
_OTHER_NAMES = {
    "America/Los_Angeles": "san francisco, seattle, san diego, las vegas, california, pacific, pt,"
    " pst, pdt",
    "America/Denver": "salt lake city, mountain, mst, mdt",
    "America/Chicago": "houston, dallas, austin, central, cdt",
    "America/New_York": "new york city, nyc, boston, washington dc, miami, atlanta, philadelphia,"
    " eastern, et, est, edt",
    "America/Toronto": "ottawa",
    "America/Sao_Paulo": "rio de janeiro, brasilia",
    "Europe/London": "uk, united kingdom, england, manchester, edinburgh",
    "Europe/Berlin": "germany, munich, hamburg, frankfurt, cologne, cest",
    "Europe/Paris": "france",
    "Europe/Madrid": "barcelona",
    "Europe/Rome": "italy, milan",
    "Europe/Zurich": "switzerland, geneva",
    "Africa/Johannesburg": "south africa, cape town",
    "Asia/Dubai": "abu dhabi",
    "Asia/Jerusalem": "tel aviv",
    "Asia/Karachi": "pakistan, islamabad, lahore",
    "Asia/Kolkata": "india, delhi, new delhi, mumbai, bangalore, bengaluru, chennai",
    "Asia/Shanghai": "china, beijing, shenzhen, guangzhou",
    "Asia/Ho_Chi_Minh": "vietnam, hanoi, ho chi minh city",
    "Asia/Seoul": "south korea",
    "Asia/Tokyo": "osaka, kyoto, jst",
    "Pacific/Auckland": "wellington",
}


def machine_zone() -> ZoneInfo:
    """Always one with a name, since repeats store it and clients are told it."""
    try:
        zone = tzlocal.get_localzone()
    except (ZoneInfoNotFoundError, ValueError):
        return ZoneInfo("UTC")
    if str(zone) != "localtime":
        with suppress(ZoneInfoNotFoundError, ValueError):
            return ZoneInfo(str(zone))
    return _twin_of(zone)


def stored_zone(name: str) -> ZoneInfo:
    """A row may hold a name such as "local", which stood for the machine's zone."""
    try:
        return ZoneInfo(name)
    except ZoneInfoNotFoundError:
        return machine_zone()


@cache
def _twin_of(nameless: tzinfo) -> ZoneInfo:
    """The zone whose clocks agree longest. A copied or mounted /etc/localtime has only rules."""
    days = [datetime.now(UTC) + timedelta(days=ahead) for ahead in range(366)]

    def days_alike(zone: ZoneInfo) -> int:
        for count, day in enumerate(days):
            if day.astimezone(zone).utcoffset() != day.astimezone(nameless).utcoffset():
                return count
        return len(days)

    # Of equals the first wins, so the well known come first.
    return max(
        map(ZoneInfo, ["UTC", *_OTHER_NAMES, *sorted(available_timezones())]), key=days_alike
    )


def zone_named(name: str, home: tzinfo) -> tzinfo | None:
    """The first look-up reads the zone database from disk."""
    if offset := _OFFSET.fullmatch(name.strip()):
        size = timedelta(hours=int(offset[2]), minutes=int(offset[3] or 0))
        return timezone(-size if offset[1] == "-" else size)
    key, zones = _plain(name[:100]), _zones()
    if key in ("", "local", "here", "default"):
        return home
    # Models make up names like Asia/Beijing. "Paris, Texas" is not guessed at.
    for candidate in (key, key.removesuffix(" time"), key.rpartition("/")[2]):
        if candidate in zones:
            return ZoneInfo(zones[candidate])
    return None


def nearest_zone_name(name: str) -> str | None:
    close = difflib.get_close_matches(_plain(name[:100]).partition(",")[0], _zones(), 1, 0.8)
    return _zones()[close[0]] if close else None


@cache
def _zones() -> dict[str, str]:
    """Zone names, by the plain form of each name for them."""
    names = sorted(available_timezones(), reverse=True)
    # The last part of Etc/GMT+3 or Brazil/West is no city.
    cities = [name for name in names if not name.startswith(("Etc/", "Brazil/", "Mexico/"))]
    return (
        {_plain(name.rpartition("/")[2]): name for name in cities}
        | {_plain(name): name for name in names}
        | {other: name for name, others in _OTHER_NAMES.items() for other in others.split(", ")}
    )


def _plain(name: str) -> str:
    letters = unicodedata.normalize("NFKD", name.casefold().replace("_", " ").replace(".", ""))
    return " ".join("".join(char for char in letters if not unicodedata.combining(char)).split())
