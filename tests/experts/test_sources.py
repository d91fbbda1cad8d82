import asyncio

import pytest

from iriis.core.errors import IriisError
from iriis.core.experts import Source
from iriis.core.settings import Settings
from iriis.experts import sources
from iriis.experts.sources import read_source
from tests.conversations.sites import Site
from tests.standins.serve import serve

RSS = """<?xml version="1.0"?><!-- made today --><rss><channel><title>Wire</title>
<item><title>Undated</title><pubDate>soon</pubDate></item>
<item><title>Fish & chips&nbsp;at the café</title><pubDate>Tue, 05 May 2026 10:00:00 +0200</pubDate>
<description><![CDATA[<p>One &amp; two</p><script>x()</script>]]></description></item>
<item><title>Newer</title><pubDate>Tue, 05 May 2026 09:00:00 GMT</pubDate>
<link>https://example.com/?a=1&b=2</link></item></channel></rss>"""
LISTED = """Wire
- 2026-05-05 09:00 UTC: Newer
  https://example.com/?a=1&b=2
- 2026-05-05 08:00 UTC: Fish & chips at the café
  One & two
- Undated"""
ATOM = """<feed xmlns="http://www.w3.org/2005/Atom"><entry><title>Up</title>
<link rel="self" href="a"/><link href="b"/><updated>2026-05-05T09:00:00Z</updated></entry></feed>"""


@pytest.fixture
def read(tmp_path):
    async def read(body):
        (tmp_path / "a").write_bytes(body)
        return await read_source(Source("a", file=tmp_path / "a"), Settings(home=tmp_path), None)

    return read


async def test_a_feed_becomes_a_list_with_the_newest_first(read):
    for encoding in ("utf-8", "utf-8-sig", "utf-16", "cp1252"):
        assert await read(RSS.encode(encoding)) == LISTED
    assert await read(ATOM.encode()) == "- 2026-05-05 09:00 UTC: Up\n  b"


async def test_a_feed_cannot_bring_in_another_file(read, tmp_path):
    (tmp_path / "private").write_text("hidden")
    doctype = f'<!DOCTYPE rss [<!ENTITY x SYSTEM "{tmp_path}/private">]>'
    assert (
        await read(f"{doctype}<rss><item><title>a &x;</title></item></rss>".encode()) == "- a &x;"
    )


async def test_long_text_is_cut_and_says_so(read):
    text = await read(b"a line\r\n" * 300_000)
    assert 3900 < len(text) <= 4000
    assert text.endswith("a line\na line\n[The rest is left out.]")


async def test_what_cannot_be_read_gives_its_cause(read, tmp_path):
    with pytest.raises(IriisError, match="not text"):
        await read(bytes(range(256)))
    with pytest.raises(IriisError, match="half written"):
        await read(b"<rss><channel><tit")
    with pytest.raises(IriisError, match=r"“a” could not be read\. There is no file"):
        await read_source(Source("a", file=tmp_path / "gone"), Settings(home=tmp_path), None)


async def test_an_address_goes_through_the_guard(tmp_path):
    site = Site()
    with serve(site) as site.url:
        source = Source("a", url=site.page("<title>T</title><p>Open</p><p>today</p>"))
        with pytest.raises(IriisError, match="IRIIS_WEB_ALLOW"):
            await read_source(source, Settings(home=tmp_path), None)
        assert site.visits == []
        allowing = Settings(home=tmp_path, web_allow=site.url.removeprefix("http://"))
        assert await read_source(source, allowing, None) == "Open\ntoday"


async def test_a_tool_gets_its_arguments_and_a_time_limit(tmp_path, monkeypatch):
    async def call_tool(name, arguments):
        await asyncio.sleep(arguments["wait"])
        return name

    def ask(wait):
        source = Source("a", tool="lamp__state", arguments={"wait": wait})
        return read_source(source, Settings(home=tmp_path), call_tool)

    assert await ask(0) == "lamp__state"
    monkeypatch.setattr(sources, "SECONDS", 0.01)
    with pytest.raises(IriisError, match="took over"):
        await ask(60)
