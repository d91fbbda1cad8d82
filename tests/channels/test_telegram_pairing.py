import pytest

from iriis.cli.checks import check_telegram
from iriis.core.errors import SettingsError
from iriis.core.settings import load_settings
from iriis.store import telegram as store
from tests.channels.telegram import report, say, settled, taken
from tests.harness import eventually
from tests.standins.telegram import OWNER, STRANGER

WRONG = "AAAAAAAAAA"


async def test_only_the_sender_of_the_code_is_heard_until_unpaired(start, telegram, model):
    iriis = await start(**telegram.variables)
    db, settings = iriis.backend.db, iriis.backend.settings
    await eventually(lambda: telegram.bodies("getUpdates"))
    assert (await check_telegram(settings, db)).level == "note"
    made = await iriis.post("/api/telegram/pairing")
    assert made["url"] == f"https://t.me/iriis_bot?start={made['code']}"
    telegram.write("Hello?")
    telegram.write(f"/start {WRONG}", sender=STRANGER)
    telegram.write(made["code"], group=-5)
    await taken(telegram)
    assert telegram.sent == []

    assert (await say(telegram, made["code"].lower())).text.startswith("Paired.")
    telegram.write(made["code"], sender=STRANGER)
    telegram.write("Read me the mail.", sender=STRANGER)
    telegram.write("Read me the mail.", group=-5)
    telegram.add(message={"of": "a shape that Iriis does not know"})
    await taken(telegram)
    assert await iriis.get("/api/telegram") == {
        "configured": True,
        "bot": "iriis_bot",
        "paired": True,
        "owner": "Ada",
        "conversation": "main",
        "problem": None,
    }
    assert (await check_telegram(settings, db)).detail == "@iriis_bot is paired to Ada"
    wrong_token = settings.model_copy(update={"telegram_token": "1:mistyped-token"})
    assert "TELEGRAM_BOT_TOKEN" in (await check_telegram(wrong_token, db)).detail

    assert (await iriis.http.delete("/api/telegram/pairing")).status_code == 204
    telegram.write("Still there?")
    await taken(telegram)
    assert await iriis.items("/api/conversations") == []
    await report(iriis, "Private.")
    assert await settled(db) == [] and len(telegram.sent) == 1


async def test_wrong_codes_shut_out_their_sender_and_at_last_everyone(db):
    code, _ = await store.new_code(db)
    for _ in range(store.GUESSES_IN_ALL):
        assert not await store.pair(db, WRONG, STRANGER, "Eve")
    assert not await store.pair(db, code, STRANGER, "Eve")
    assert await store.pair(db, code, OWNER, "Ada")

    code, _ = await store.new_code(db)
    for sender in range(store.GUESSES_IN_ALL):
        await store.pair(db, WRONG, sender, "Eve")
    assert not await store.pair(db, code, OWNER, "Ada")


async def test_a_code_ends_with_time_with_the_next_code_and_with_unpairing(db):
    old, _ = await store.new_code(db)
    code, _ = await store.new_code(db)
    assert not await store.pair(db, old, OWNER, "Ada")
    await db.execute("UPDATE telegram SET code_expires = now()")
    assert not await store.pair(db, code, OWNER, "Ada")
    code, _ = await store.new_code(db)
    await store.unpair(db)
    assert not await store.pair(db, code, OWNER, "Ada")


async def test_another_bot_starts_unpaired(db):
    await store.meet(db, 1, "first_bot")
    await store.pair(db, (await store.new_code(db))[0], OWNER, "Ada")
    await store.meet(db, 1, "renamed_bot")
    assert (await store.state(db)).chat == OWNER
    await store.meet(db, 2, "second_bot")
    assert (await store.state(db)).chat is None


async def test_without_a_token_pairing_says_how_to_get_one(iriis):
    assert not (await iriis.get("/api/telegram"))["configured"]
    refused = await iriis.http.post("/api/telegram/pairing")
    assert refused.status_code == 409 and "BotFather" in refused.json()["detail"]


def test_a_malformed_token_is_refused_without_being_shown(tmp_path):
    with pytest.raises(SettingsError, match="TELEGRAM_BOT_TOKEN") as raised:
        load_settings({"IRIIS_HOME": str(tmp_path), "TELEGRAM_BOT_TOKEN": "bot1:hush/hush"})
    assert "hush" not in str(raised.value)
