"""“I remember” needs a call only where it stands for one."""

import pytest

from tests.agent.claims.replies import call, verdict

TEA = "Remember that I drink tea"
FORGET = "Forget that I drink tea"
SAVED = call("remember", text="The owner drinks tea")
OTHER = call("remember", text="The owner parks on level 3")
FORGOTTEN = call("forget", id="3")


def recall(result):
    return call("recall", result=result, query="drinks")


@pytest.mark.parametrize(
    "reply",
    [
        "I remember that you drink tea.",
        "Got it, I now remember that.",
        "From now on I remember that.",
        "I'll always remember that you drink tea.",
        "I'm remembering that.",
        "It's in my memory now.",
        "It's stored in my memory.",
        "Your tea preference is now in my memory.",
        "I've got that in my memory.",
    ],
)
def test_handing_a_fact_back_needs_its_call(reply):
    assert verdict(reply, SAVED, request=TEA) == "pass"
    assert verdict(reply, request=TEA) == "unbacked"
    assert verdict(reply, call("remember", "failed", text="tea"), request=TEA) == "unbacked"
    assert verdict(reply, recall("Nothing found."), request=TEA, earlier=[OTHER]) == "unbacked"


@pytest.mark.parametrize(
    "asked",
    [
        "Hi, remember that I still drink tea before breakfast, okay?",
        "Remember that I still drink tea before breakfast. What's the weather?",
        "Can you remember I still drink tea before breakfast?",
        "Don't forget that I still drink tea before breakfast",
        "I still drink tea before breakfast. Please keep that in mind.",
    ],
)
def test_however_it_was_asked(asked):
    reply = "I remember that you still drink tea before breakfast."
    assert verdict(reply, request=asked) == "unbacked"


def test_a_yes_to_an_offer_asks_too():
    offer = "So you drink tea. Shall I remember that?"
    reply = "I now remember that you drink tea."
    assert verdict(reply, request="Yes please", previous=offer) == "unbacked"


def test_what_memory_held_already_needs_no_second_call():
    reply = "I remember that you drink tea."
    assert verdict(reply, request=TEA, earlier=[SAVED]) == "pass"
    assert verdict(reply, recall("The owner drinks tea"), request=TEA) == "pass"


@pytest.mark.parametrize(
    ("asked", "reply"),
    [
        (TEA, "Yes, I remember. You told me last week."),
        (TEA, "I remember you telling me that."),
        (TEA, "I can remember that for you if you turn memory on."),
        (TEA, "I remember nothing between chats."),
        (TEA, "Do I remember that?"),
        ("Remember, I drink tea.", "I remember that."),
        ("Do you remember that I drink tea?", "I remember that you drink tea."),
        ("Can you remember that cafe?", "I remember that cafe."),
        ("Remember that trip? Where did we stay?", "I remember that trip."),
        ("Remember when we went to Rome", "I remember that."),
        ("remember that cafe in Lisbon", "I remember it: Cafe Brasileira."),
        ("Suggest a dinner. Keep in mind that Ana is coming.", "I remember that Ana is coming."),
        ("Draft a eulogy. Don't forget his garden.", "I remember his garden."),
        ("Forget the train. Find me a flight.", "I don't know the prices any more."),
        (FORGET, "I don't remember that."),
        ("Do I drink tea?", "I no longer remember that."),
    ],
)
def test_recalling_passes(asked, reply):
    assert verdict(reply, request=asked) == "pass"


@pytest.mark.parametrize(
    "asked", [FORGET, "Can you forget that I drink tea?", "Delete what you know about tea"]
)
@pytest.mark.parametrize(
    "reply",
    ["I no longer remember that.", "I don't know that anymore.", "It's no longer in my memory."],
)
def test_forgetting_needs_its_call(asked, reply):
    assert verdict(reply, recall("Drinks tea"), request=asked, earlier=[SAVED]) == "unbacked"
    assert verdict(reply, FORGOTTEN, request=asked) == "pass"
    assert verdict(reply, request=asked, earlier=[FORGOTTEN]) == "pass"
    assert (
        verdict(reply, call("remember", text="Drinks coffee", replaces=3), request=asked) == "pass"
    )
