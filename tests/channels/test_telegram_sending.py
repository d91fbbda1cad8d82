import logging
import time
from datetime import UTC, datetime
from uuid import uuid4

import pytest

from iriis.channels.channel import SendError, Sending
from iriis.channels.telegram.bot import RefusedError, open_bot
from iriis.channels.telegram.buttons import Button
from iriis.channels.telegram.channel import open_telegram
from iriis.channels.telegram.parts import Part
from iriis.core.notices import Notice
from iriis.core.settings import load_settings
from iriis.store import telegram as store
from tests.channels.telegram import pair, report, settled
from tests.harness import free_port
from tests.standins.telegram import OWNER, TOKEN, Refusal

REPORT = (
    "".join(f"Finding {number} 👨‍👩‍👧‍👦 is *here*.\n\n" for number in range(130))
    + "```python\n"
    + "".join(f"print({number} < 1000)\n" for number in range(290))
    + "```"
)


@pytest.fixture
def settings(telegram, tmp_path):
    return lambda **more: load_settings({"IRIIS_HOME": str(tmp_path)} | telegram.variables | more)


@pytest.fixture
def send(db, settings):
    """Gives a notice straight to the channel."""

    async def send(kind, text, *, call=None, confirmation=None, **variables):
        await store.pair(db, (await store.new_code(db))[0], OWNER, "Ada")
        now, parts = datetime.now(UTC), []
        notice = Notice(uuid4(), kind, "Iriis", text, now, None, (), call, confirmation, None)

        async def note_part(part):
            parts.append(part)

        async with open_telegram(settings(**variables), db) as channel:
            await channel.send(Sending(notice, str(OWNER), [], note_part))

    return send


async def test_a_long_report_arrives_in_order_and_once_or_is_reported_as_partial(start, telegram):
    iriis = await pair(await start(**telegram.variables), telegram)
    assert len(REPORT) > 9000
    telegram.faults["sendMessage"] = [None, Refusal("Too Many Requests", 429, retry_after=2)]
    await report(iriis, REPORT)
    assert await settled(iriis.backend.db) == [("sent", None)]
    first, second, _ = telegram.sent
    assert second.at - first.at >= 2
    expected = "Report\n\n" + REPORT.replace("*", "").replace("```python\n", "")
    assert "".join(telegram.texts) == expected.removesuffix("\n```")
    assert all(each.request["link_preview_options"]["is_disabled"] for each in telegram.sent)

    telegram.faults["sendMessage"] = [None, Refusal("Forbidden: bot was blocked by the user", 403)]
    await report(iriis, REPORT)
    status, error = (await settled(iriis.backend.db))[-1]
    assert status == "failed" and error.startswith("Only 1 of 3 parts arrived.")
    assert "unblock" in error and len(telegram.sent) == 4


async def test_markup_that_is_refused_is_sent_as_plain_text(send, telegram):
    await send("reply", "**Ana** <ana@example.com> & co")
    telegram.faults["sendMessage"] = [Refusal("Bad Request: can't parse entities: no")]
    await send("reply", "**Ana** <ana@example.com> & co")
    assert telegram.texts == ["Ana <ana@example.com> & co"] * 2
    assert [each.request.get("parse_mode") for each in telegram.sent] == ["HTML", None]


async def test_a_question_is_shown_letter_for_letter_with_buttons_on_its_end(send, telegram):
    question = "Send **[this](https://x.test)** <b>? " + "word " * 900
    await send("question", question, confirmation=uuid4())
    assert "".join(telegram.texts) == question
    assert [list(each.buttons) for each in telegram.sent] == [[], ["Approve", "Decline"]]


async def test_buttons_that_are_refused_make_a_question_a_partial_delivery(send, telegram):
    telegram.faults["sendMessage"] = [None, Refusal("Bad Request: BUTTON_DATA_INVALID")]
    with pytest.raises(SendError, match=r"Only 1 of 2 parts.*BUTTON_DATA_INVALID") as raised:
        await send("question", "word " * 900, confirmation=uuid4())
    assert raised.value.permanent


async def test_69_bytes_of_callback_data_would_be_refused(settings):
    async with open_bot(settings()) as bot:
        with pytest.raises(RefusedError, match="BUTTON_DATA_INVALID"):
            await bot.send(OWNER, Part("Send it?"), [[Button("Approve", "x" * 69)]])


async def test_a_ring_links_to_its_call_where_there_is_an_address(send, telegram):
    call = uuid4()
    for url in ("https://iriis.example.com", "http://localhost:8420", ""):
        await send("ring", "Wake up", call=call, IRIIS_PUBLIC_URL=url)
    public, local, none = telegram.sent
    assert public.buttons["Answer"] == f"https://iriis.example.com/#/call/{call}"
    assert f"http://localhost:8420/#/call/{call}" in local.text
    assert list(local.buttons) == list(none.buttons) == ["Decline"]


async def test_nothing_is_sent_while_telegram_has_asked_for_a_pause(settings, telegram):
    telegram.faults["sendMessage"] = [Refusal("Too Many Requests", 429, retry_after=60)]
    began = time.monotonic()
    async with open_bot(settings()) as bot:
        for _ in range(2):
            with pytest.raises(SendError) as raised:
                await bot.send(OWNER, Part("Hello"))
            assert raised.value.wait >= 60 - (time.monotonic() - began)
            assert not raised.value.permanent
    assert len(telegram.requests) == 1


async def test_the_token_is_in_no_log_and_no_error(settings, telegram, caplog):
    caplog.set_level(logging.ERROR, "uvicorn")  # The stand-in's own log.
    caplog.set_level(logging.DEBUG)
    telegram.faults["getMe"] = [Refusal(f"No route /bot{TOKEN}/getMe", 404)]
    for url in (telegram.url, f"http://127.0.0.1:{free_port()}"):
        async with open_bot(settings(TELEGRAM_API_URL=url)) as bot:
            with pytest.raises(SendError) as raised:
                await bot.me()
        assert TOKEN not in str(raised.value) and raised.value.__cause__ is None
    assert "getMe" in caplog.text and TOKEN.partition(":")[2] not in caplog.text
