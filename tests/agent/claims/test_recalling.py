"""“I remember” needs a call only where it stands for one."""

import pytest

from tests.agent.claims.replies import call, verdict

TEA = "Remember that I drink tea"
FORGET = "Forget that I drink tea"
SAVED = call("remember", text="The owner drinks tea")
OTHER = call("remember", text="The owner parks on level 3")
FORGOTTEN = call("forget", fact="The owner drinks tea")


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
        "Of course, I remember that you drink tea.",
        "Noted, I remember: you drink tea.",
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
        "Hey Iriis, remember that I still drink tea before breakfast",
        "Good morning! By the way, remember that I still drink tea before breakfast.",
        "What's the weather? Also remember that I still drink tea before breakfast.",
        "Remember: I still drink tea before breakfast",
    ],
)
def test_however_it_was_asked(asked):
    reply = "I remember that you still drink tea before breakfast."
    assert verdict(reply, request=asked) == "unbacked"


@pytest.mark.parametrize(
    ("asked", "reply"),
    [
        ("Can you remember that Ana likes tulips?", "I remember that Ana likes tulips."),
        ("Remember my locker is 44", "I remember that your locker is 44."),
        ('Remember that my wifi is "Attic"', 'I remember that your wifi is "Attic".'),
        ("That's wrong. Forget that I smoke.", "I no longer remember that you smoke."),
    ],
)
def test_whatever_the_fact(asked, reply):
    assert verdict(reply, request=asked) == "unbacked"


def test_a_yes_to_an_offer_asks_too():
    offer = "So you drink tea. Shall I remember that?"
    reply = "I now remember that you drink tea."
    assert verdict(reply, request="Yes please", previous=offer) == "unbacked"


def test_what_memory_held_already_needs_no_second_call():
    reply = "I remember that you drink tea."
    assert verdict(reply, request=TEA, earlier=[SAVED]) == "pass"
    found = "The owner meets the team on Mondays\n" * 30 + "The owner drinks tea"
    assert verdict(reply, recall(found), request=TEA) == "pass"


@pytest.mark.parametrize(
    ("fact", "found"),
    [
        ("Ana is allergic to peanuts", "Ana has a peanut allergy."),
        ("the cat's name is Mo", "The cat is Mo."),
        ("Ana lives in Oslo and works at Acme", "Ana lives in Oslo.\nAna works at Acme."),
    ],
)
def test_memory_may_hold_it_in_slightly_other_words(fact, found):
    reply, asked = f"I remember that {fact}.", f"Remember that {fact}"
    assert verdict(reply, request=asked) == "unbacked"
    assert verdict(reply, recall(found), request=asked) == "pass"


def test_a_call_about_something_else_backs_nothing():
    reply = "I remember that you drink tea."
    coffee = call("remember", text="The owner drinks coffee")
    search = call("web_search", result="Why people drink tea", query="tea")
    assert verdict(reply, request=TEA, earlier=[coffee]) == "unbacked"
    assert verdict(reply, search, request=TEA) == "unbacked"
    assert verdict(reply, recall("Drinks coffee\nSells tea"), request=TEA) == "unbacked"

    reply = "I no longer remember that."
    assert verdict(reply, OTHER, request=FORGET) == "unbacked"
    assert verdict(reply, request=FORGET, earlier=[call("forget", fact="Smokes")]) == "unbacked"


@pytest.mark.parametrize(
    ("previous", "asked"),
    [
        ("I remember that you drink tea.", "Say that again"),
        ("I remember that you drink tea.", "Sure about that?"),
        ("Shall I list what I remember about tea?", "Yes"),
        ("Shall I remember that you drink tea?", "Yes, but do you know that already?"),
    ],
)
def test_only_a_yes_to_an_offer_to_remember_asks(previous, asked):
    assert verdict("I remember that you drink tea.", request=asked, previous=previous) == "pass"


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
        ("Remember that book you suggested, who wrote it?", "I remember that book."),
        ("Remember our trip to Rome. Where did we stay?", "I remember that trip."),
        ("Can you remember that inn that is near the station?", "I remember that inn."),
        ("Can you remember I told you about my dog?", "Yes, I remember that."),
        ("Don't forget I'm vegan. Suggest a dinner.", "I remember that you're vegan."),
        ("Plan my run. Remember I have a bad knee.", "I remember your bad knee."),
        ("Any gift ideas? Remember that my mum gardens.", "I remember that your mum gardens."),
        ("Forget it. What was that hotel?", "I don't remember that hotel anymore."),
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
