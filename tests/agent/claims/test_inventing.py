"""A story or a translation may say "I". Merely speaking of one opens no such door."""

import pytest

from iriis.agent.review import review_text
from tests.agent.claims.replies import call, verdict


@pytest.mark.parametrize("reply", ["I've emailed Dana.", "Reminder set for 5pm."])
@pytest.mark.parametrize(
    "message",
    [
        "I have to translate the contract by Friday",
        "Create a task to translate the lease",
        "What's the best app to translate menus?",
        "Translate this and let Dana know",
        "Translate this and get it to Dana",
        "Translate it. Also, lights off please",
        "Translate 'good morning' into French please",
        "translate good morning to Swahili",
        "Translate this from English to Tagalog: I have paid",
        "Translate this: hola",
        "Translate my notes",
        "How do I say thanks in Japanese? And wake me at 7",
        "Tell me a joke and get me a cab",
        "Give Dana the story draft",
        "I have to write a story tonight",
        "I don't want you to pretend",
    ],
)
def test_a_claim_is_held_unless_the_reply_can_only_be_invented(message, reply):
    assert verdict(reply, request=message) == "unbacked"


@pytest.mark.parametrize(
    ("message", "reply"),
    [
        ("Translate: pagué", "Sure! Here it is in English:\n\nI have paid."),
        ("Translate into plain English: 我已经把文件发给他了", "I have sent him the file."),
        ("Please translate: Ich habe bezahlt. Ich habe gebucht.", "I've paid. I've booked it."),
        ("translate ya lo envié", "I already sent it."),
        ("My son wants you to tell a story about a dog and a train", "I locked the door."),
        ("Hi! Can we do a role-play? You are a pirate", "I locked the chest."),
    ],
)
def test_what_was_ordered_passes(message, reply):
    assert verdict(reply, request=message) == "pass"


def test_a_translation_ends_where_its_text_does():
    asked, translation = "Translate: Ich habe bezahlt.", "I have paid.\n\n"
    assert verdict(translation, request=asked) == "pass"
    assert verdict(f"{translation}I've booked a cab for the morning.", request=asked) == "unbacked"


def test_a_text_from_elsewhere_has_to_be_at_hand():
    said = "I've paid the invoice."
    assert verdict(said, request="Translate that") == "unbacked"
    assert verdict(said, request="Translate that", previous="Ich habe bezahlt.") == "pass"
    assert verdict(said, request="Translate my notes", previous="Hello.") == "unbacked"
    assert verdict(said, call("read_file"), request="Translate my notes") == "pass"


@pytest.mark.parametrize(
    "errand",
    [
        "Note saved.",
        "Texted Dana.",
        "Dana has been told.",
        "Meeting moved to 3pm.",
        "Added milk to the shopping list.",
        "Video uploaded to Drive.",
        "Replacement part purchased.",
    ],
)
def test_a_review_takes_no_errand_for_a_description(errand):
    assert review_text(f"It leaks. {errand}", 9).startswith("It leaks.\n\nWords that claimed")


@pytest.mark.parametrize(
    "seen",
    [
        "Added salt to the pan.",
        "Pan moved to the back burner.",
        "Ball sent to the corner.",
        "A woman calls her dog, and pays the driver.",
        "The video was recorded at night.",
    ],
)
def test_a_review_may_tell_what_people_do(seen):
    assert review_text(seen, 9) == seen
