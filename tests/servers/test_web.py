import re

import pytest
from ddgs.ddgs import DDGS
from ddgs.exceptions import DDGSException
from fastapi import FastAPI, Response

from iriis.core.settings import Settings
from iriis.servers import page_text, web
from tests.servers.calling import call
from tests.standins.serve import serve

PROSE = "".join(
    f"<p>On day {day} the café's bees flew out at dawn, and came home heavy with pollen.</p>"
    for day in range(8)
)
ARTICLE = f"""<html><head><meta charset="iso-8859-1"><title>Bees</title></head><body>
<nav><a href="/shop">Shop</a></nav><script>track()</script>
<article>{PROSE}<p>The keeper wrote more about <a href="winter">the winter</a> last year.</p>
</article><footer>Cookie settings</footer></body></html>"""
LONG_TEXT = " ".join(f"word{number}" for number in range(1500))
PAGES = {
    "article": (ARTICLE.encode("latin-1"), "text/html"),
    "long": (LONG_TEXT.encode(), "text/plain"),
    "json": ('{"city": "Köln"}'.encode(), "application/json"),
    "russian": ("Привет".encode("koi8-r"), "text/plain; charset=koi8-r"),
    "picture": (b"\x89PNG", "image/png"),
    "binary": (b"\x00\x01\x02", "text/plain"),
    "empty": (b"", "text/plain"),
}

site = FastAPI()


@site.get("/pages/{name}")
def page(name: str):
    body, content_type = PAGES[name]
    return Response(body, headers={"content-type": content_type})


@site.get("/search")
def searxng(q: str, format: str):
    if format != "json" or q == "forbidden":
        return Response("Forbidden", 403)
    results = [
        {"url": f"https://a.example/{number}", "title": f"{q} {number}", "content": "Buzz.\n" * 99}
        for number in range(30 if q == "bees" else 0)
    ]
    return {"results": results, "unresponsive_engines": [["a", "timeout"]] * (q == "down")}


@pytest.fixture(scope="module")
def url():
    with serve(site) as url:
        yield url


@pytest.fixture
def server(url, tmp_path):
    return web.build(Settings(home=tmp_path, search_url=url, web_allow=url.removeprefix("http://")))


async def test_an_article_comes_with_its_title_and_links_and_no_clutter(server, url):
    text = await call(server, "read_page", url=f"{url}/pages/article")
    assert text.startswith(f"Bees\n{url}/pages/article\n\nOn day 0 the café's bees")
    assert f"[the winter]({url}/pages/winter)" in text
    assert not re.search("Shop|track|Cookie", text)


def test_a_small_page_is_read_whole():
    html = "<title>Hours</title><h1>Open</h1><p hidden>x</p><li>9 to 5, <a href=/m><b>map</b></a>"
    assert page_text.extract(html, "https://a.example/b") == (
        "Hours",
        "Open\n9 to 5, [map](https://a.example/m)",
    )
    assert page_text.extract("", "https://a.example/") == ("", "")


@pytest.mark.parametrize(
    ("text", "encoding", "header"),
    [
        ("“Grüße”", "cp1252", "iso-8859-1"),
        ("Grüße", "utf-16", "utf-8"),
        ("Grüße", "utf-8", "no-such-set"),
        ("Un café très apprécié à Genève.", "cp1252", None),
        ("Сегодня хорошая погода, и мы идём гулять в парк. " * 3, "cp1251", None),
        ('<meta charset="shift_jis">日本語', "shift_jis", None),
    ],
)
def test_character_sets(text, encoding, header):
    assert page_text.decode(text.encode(encoding), header) == text


async def test_a_long_page_is_read_in_parts_from_one_download(server, url, monkeypatch):
    parts, start = [], 0
    while start is not None:
        text = await call(server, "read_page", url=f"{url}/pages/long", start=start)
        monkeypatch.setitem(PAGES, "long", (b"changed", "text/plain"))
        assert len(text) < 3800
        parts.append(text.split("\n\n")[1])
        more = re.search(r"start=(\d+)", text)
        start = int(more[1]) if more else None
    assert "".join(parts) == LONG_TEXT
    assert "lower start" in await call(server, "read_page", url=f"{url}/pages/long", start=10**6)
    assert (await call(server, "read_page", url=f"{url}/pages/long")).endswith("changed")


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("json", '{"city": "Köln"}$'),
        ("russian", "Привет$"),
        ("picture", "^error: .*image/png"),
        ("binary", "^error: .*binary data"),
        ("empty", "^error: .*no text"),
    ],
)
async def test_other_types(server, url, name, expected):
    assert re.search(expected, await call(server, "read_page", url=f"{url}/pages/{name}"))


async def test_extraction_is_stopped_at_its_time_limit(server, url, monkeypatch):
    monkeypatch.setattr(page_text, "EXTRACTION_SECONDS", 0)
    assert "too complex" in await call(server, "read_page", url=f"{url}/pages/article")


async def test_a_private_page_needs_the_owners_exemption(url, tmp_path):
    text = await call(web.build(Settings(home=tmp_path)), "read_page", url=f"{url}/pages/json")
    assert text.startswith("error: ") and "IRIIS_WEB_ALLOW" in text


async def test_search_lists_a_few_short_results(server):
    text = await call(server, "web_search", query="bees")
    assert text.startswith("bees 0\nhttps://a.example/0\nBuzz. Buzz.")
    assert text.count("https://") == 5 and len(text) < 1600


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ("wasps", "^Nothing was found"),
        ("down", "^error: .*did not answer"),
        ("forbidden", "^error: .*403.*search.formats"),
        (" ", "^error: .*empty"),
    ],
)
async def test_a_failed_search_is_told_from_an_empty_one(server, query, expected):
    assert re.search(expected, await call(server, "web_search", query=query))


async def test_without_searxng_the_public_engines_are_asked(tmp_path, monkeypatch):
    def engines(self, query, **options):
        if query != "bees":
            raise DDGSException("rate limited")
        return [{"title": "Bees", "href": "https://a.example/", "body": "Buzz."}]

    monkeypatch.setattr(DDGS, "text", engines)
    server = web.build(Settings(home=tmp_path))
    assert await call(server, "web_search", query="bees") == "Bees\nhttps://a.example/\nBuzz."
    assert re.search("^error: .*rate limited", await call(server, "web_search", query="wasps"))
