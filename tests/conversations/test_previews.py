import pytest

from tests.conversations.sites import PNG, Site
from tests.conversations.support import listed
from tests.standins.openai import Reply
from tests.standins.serve import serve

PAGE = """<html><head><title>Plain</title>
<meta property="og:title" content=" Fish &amp;
 chips"><meta name="Description" content="Hot."><meta property="og:image" content="../cod.png">
"""
RUSSIAN = "Сегодня в городе хорошая погода, и мы идём гулять в парк"


async def preview(iriis, url, **query):
    return await iriis.http.get("/api/link-preview", params={"url": url, **query})


async def image(iriis, url):
    return await iriis.http.get("/api/remote-image", params={"url": url})


async def test_a_page_is_previewed_after_its_redirects_and_only_fetched_once(iriis, site):
    page = site.page(PAGE)
    link = site.page(status=302, location=page)
    for _ in range(2):
        assert (await preview(iriis, link)).json() == {
            "url": page,
            "title": "Fish & chips",
            "description": "Hot.",
            "site": "127.0.0.1",
            "image": f"{site.url}/cod.png",
        }
    assert len(site.visits) == 2


@pytest.mark.parametrize(
    ("body", "charset", "title"),
    [
        ("<title>日本語</title>".encode("shift_jis"), "; charset=shift_jis", "日本語"),
        (f"<meta charset=koi8-r><title>{RUSSIAN}</title>".encode("koi8-r"), "", RUSSIAN),
        ("<title>Café</title>".encode("utf-16"), "", "Café"),
        ("<title>Café</title>".encode(), "; charset=nonsense", "Café"),
        (("<title>Café</title><p>" + "€" * 2_000_000).encode(), "", "Café"),
        (b"<svg><title>Icon</title></svg><meta name=og:image content=data:,x>", "", "127.0.0.1"),
        (b"", "", "127.0.0.1"),
    ],
    ids=["header", "declared", "marked", "unknown", "huge", "untitled", "empty"],
)
async def test_any_page_gives_its_title(iriis, site, body, charset, title):
    found = (await preview(iriis, site.page(body, "text/html" + charset))).json()
    assert (found["title"], found["image"]) == (title, None)


async def test_failures_name_their_cause_and_the_guard_holds_at_each_redirect(iriis, site):
    barred = Site()
    with serve(barred) as barred.url:
        inside = barred.page(PNG)
        for link in (inside, site.page(status=302, location=inside)):
            for response in (await preview(iriis, link), await image(iriis, link)):
                assert response.status_code == 422 and "not a public address" in response.text
    assert barred.visits == []
    for link, cause in {
        f"{site.url}/missing": "404",
        site.page(b"%PDF", "application/pdf"): "application/pdf",
        "not a link": "not a web address",
    }.items():
        response = await preview(iriis, link)
        assert response.status_code == 422 and cause in response.text


async def test_only_a_link_that_was_given_is_previewed_unasked(iriis, model, mail, site):
    written, found, made_up, later = (site.page(PAGE) for _ in range(4))
    mail.inbox = f"See {found}."
    echoed = ("remember", {"text": made_up})
    model.script("Okay.", Reply(calls=[("mail__read_inbox", {}), echoed]), f"See {made_up}")
    await iriis.chat(f"Look at ({written}).")
    await iriis.chat("Any mail?")
    await iriis.chat(later)
    asked, _, _, reply, *_ = await listed(iriis)

    for link in (made_up, later, f"{written}?data=secret"):
        assert (await preview(iriis, link, message=reply["id"])).status_code == 409
    assert site.visits == []
    for link, message in ((written, asked), (written, reply), (found, reply)):
        assert (await preview(iriis, link, message=message["id"])).status_code == 200
    assert (await preview(iriis, made_up)).status_code == 200
    assert (await preview(iriis, written, message=0)).status_code == 404


async def test_only_bitmaps_are_passed_on_and_by_their_bytes(iriis, site):
    for kind, body in {
        "png": PNG,
        "jpeg": b"\xff\xd8\xff\xe0",
        "gif": b"GIF89a",
        "webp": b"RIFF\n\0\0\0WEBPVP8 ",
        "avif": b"\0\0\0\x1cftypmif1\0\0\0\0mif1avif",
    }.items():
        response = await image(iriis, site.page(body, "text/html"))
        assert (response.headers["content-type"], response.content) == (f"image/{kind}", body)
    for body in (b"<svg xmlns='http://www.w3.org/2000/svg'/>", b"", PNG + bytes(8_000_000)):
        assert (await image(iriis, site.page(body, "image/png"))).status_code == 422
