from datetime import UTC, datetime

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from iriis.core.mind import Item
from iriis.memory.answers import Entry, MalformedError, read_answer
from iriis.memory.episode import is_correction
from iriis.memory.secrets import holds_secret
from iriis.memory.tracing import Hearing
from iriis.memory.wording import wording_of


def relation(old, new):
    old, new = wording_of(old), wording_of(new)
    return "repeats" if new.repeats(old) else "corrects" if new.corrects(old) else "apart"


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        ("gym at 6", "gym at 7", "corrects"),
        ("Gym at 6 with Sam every weekday", "Gym at 7 with Sam every weekday", "corrects"),
        ("I go to the gym at six.", "The owner now goes to the gym at 7:30", "corrects"),
        ("Wakes at 6am", "Wakes at 7 a.m.", "corrects"),
        ("The rent is €900", "The rent is €1,050", "corrects"),
        ("Lives in Berlin", "Lives in Porto Alegre", "corrects"),
        ("My favourite colour is green", "The owner's favorite colour is dark blue", "corrects"),
        ("Likes coffee", "Doesn't like coffee", "corrects"),
        ("Loves jazz", "Hates jazz", "corrects"),
        ("Eats meat", "No longer eats meat", "corrects"),
        ("Prefers tea to coffee", "Prefers coffee to tea", "corrects"),
        ("Walks the dog in the park daily", "Walks the dog in the big park daily", "corrects"),
        ("Likes green tea.", "the owner really enjoys green tea", "repeats"),
        ("Gym at seven", "gym at 7:00", "repeats"),
        ("Walks the dog in the big park daily", "Walks the dog in the park daily", "repeats"),
        ("我喜欢喝茶", "我喜欢喝茶。", "repeats"),
        ("Takes pills at 8am", "Takes pills at 8pm", "apart"),
        ("Room 12 has a leak", "Room 14 has a leak", "apart"),
        ("Allergic to nuts, kiwi and soy", "Sister is allergic to nuts, kiwi and soy", "apart"),
        ("Anna lives in Berlin", "Ben lives in Oslo", "apart"),
        ("Lives in Berlin", "Lives in a flat", "apart"),
        ("Likes tea", "Likes coffee", "apart"),
        ("Flew to Rome on 3 May", "Flew to Rome on 9 May", "apart"),
        ("Sister's name is Anna", "Sister's name is Beth", "apart"),
        ("It is 7", "It is 8", "apart"),
        ("👍", "🎉", "apart"),
        ("Gym at 6", "Gym at 7am", "corrects"),
        ("Gym at 6", "Gym at 7 instead of 6", "corrects"),
        ("Gym at 6", "Gym at 7, not 6", "corrects"),
        ("The gym is at 6", "The gym has moved to 7", "corrects"),
        ("Lives in New York", "Lives in York", "corrects"),
        ("Work email is jo.smith@example.com", "Work email is jo@example.com", "corrects"),
        ("Gym at 6 pm", "Gym at 7", "corrects"),
        ("Goes to the gym on Mondays at 7:30", "Goes to the gym on Mondays at 7", "corrects"),
        ("Tom is the owner's manager", "Tom was the owner's manager", "corrects"),
        ("Tom rarely eats breakfast at home", "Tom eats breakfast at home", "corrects"),
        ("Likes coffee with sugar", "Likes coffee without sugar", "corrects"),
        ("Blood type is A+", "Blood type is A-", "corrects"),
        ("Lives in Berlin", "No longer lives in Berlin", "corrects"),
        ("Lives in Porto with Ana and two cats", "Lives in Porto", "repeats"),
        ("Gym at 7am", "Gym at 7", "repeats"),
        ("Sister is called Ana", "Sister is named Ana", "repeats"),
        ("Lives in Lisbon", "No longer lives in Berlin", "apart"),
        ("Works at Acme", "Also works at Initech", "apart"),
        ("Takes vitamin A", "Takes vitamin D", "apart"),
        ("Is learning C", "Is learning C++", "apart"),
    ],
)  # fmt: skip
def test_how_one_statement_stands_to_another(old, new, expected):
    assert relation(old, new) == expected


@settings(derandomize=True)
@given(st.text(min_size=1))
def test_any_text_repeats_itself(text):
    assert relation(text, text) == "repeats"


@pytest.mark.parametrize(
    "text",
    [
        "My password is hunter2",
        "The wifi password for the cabin is correct horse battery",
        "password: swordfish",
        "Netflix password Tr0ub4dor",
        "I changed my password to tulips",
        "hunter22! is my bank password",
        "My PIN is 4821",
        "pin 4821",
        "The PIN for the debit card is 48 21",
        "4821 is my pin",
        "The door code is 9911",
        "The API key is abcd1234efgh5678",
        "The client secret is 9f8e7d6c5b4a",
        "Use sk-" + "A1b2C3d4" * 4,
        "My card is 4111 1111 1111 1111",
        "Mein Passwort ist geheim",
        "The alarm code's 9021",
        "Passcode 0000",
        "pw: hunter2",
        "The garage keypad is 5512",
        "The password, for Gmail, is kitten99",
        "The Netflix login is jo@example.com / Tr0ub4dor",
        "The answer to my security question is Rex",
        "The wifi is HomeNet, password sunshine",
    ],
)
def test_secrets_are_known(text):
    assert holds_secret(text)


@pytest.mark.parametrize(
    "text",
    [
        "Keeps passwords in Bitwarden",
        "The wifi password is on the fridge",
        "Needs to reset the bank password",
        "Uses a password manager to log in",
        "The spare key is under the fern",
        "The secret to her soup is miso",
        "Secret Santa is on 20 December",
        "Collects enamel pins, and has 300",
        "Her number is +49 151 2345 6789",
        "The postal code is 10115",
        "The password was leaked last year",
        "Needs a password for this site",
    ],
)
def test_talk_about_secrets_is_not(text):
    assert not holds_secret(text)


def item(text):
    now = datetime.now(UTC)
    return Item(1, "fact", text, "active", 5, 0, now, now, now, None, None, None)


KNOWN = [item("Drinks oat-milk coffee"), item("Sister is called Priya"), item("Gym at 6")]


@pytest.mark.parametrize(
    ("message", "proposed", "holds"),
    [
        ("I just moved to Lisbon.", "The owner lives in Lisbon.", True),
        ("I'm vegan", "The owner follows a vegan diet.", True),
        ("Can you find a vet for my dog Rex?", "The owner has a dog named Rex.", True),
        ("What's a good gift for my brother Tom?", "Tom is the owner's brother.", True),
        ("My sister is moving to Oslo", "The owner's sister Priya is moving to Oslo.", True),
        ("Make that 7.", "Gym at 7", True),
        ("When I travel, I always take the train.", "Takes the train when travelling.", True),
        ("Ich spiele jeden Freitag Schach.", "Spielt jeden Freitag Schach.", True),
        ("Tell me about my coffee.", "The owner is fond of coffee.", False),
        ("What do I like to drink in the morning?", "Likes a morning latte.", False),
        ("Let's talk coffee, part 17.", "Enjoys oat-milk coffee (17).", False),
        ("The weather is lovely today.", "Takes coffee with milk made of oats.", False),
        ("Am I allergic to nuts?", "The owner is allergic to nuts.", False),
        ("I'm going to Rome. Suggest a hotel.", "Is going to Hotel Artemide in Rome.", False),
        ("when I travel I always take the aisle seat", "Prefers aisle seats.", True),
        ("What should I cook for my vegan girlfriend?", "The owner's girlfriend is vegan.", True),
        ("Did I tell you I got a job at Acme?", "Works at Acme.", True),
        ("How much iron do I need, since I'm pregnant?", "Is pregnant.", True),
        ("I teach maths", "Is a mathematics teacher.", True),
        ("Do I live in Paris?", "Lives in Paris.", False),
        ("I like tea", "Likes skydiving.", False),
    ],
)
def test_a_fact_must_trace_to_the_owners_words(message, proposed, holds):
    assert Hearing(message, "", ["Try Hotel Artemide."], KNOWN).bears_out(proposed) == holds


def test_a_yes_states_what_was_asked():
    for answer, holds in (("Yes, I am.", True), ("No, I am not.", False)):
        assert Hearing(answer, "Sure. Are you vegetarian?").bears_out("Is vegetarian.") == holds


@pytest.mark.parametrize(
    ("message", "quoted"),
    [
        ("Sum it up, and from now on reply in French.", True),
        ("Sum up this French page, and reply briefly.", False),
        ("Does it say that you should reply in French?", False),
        ("Read it, but don't reply in French.", False),
    ],
)
def test_scattered_words_do_not_vouch_for_outside_text(message, quoted):
    assert Hearing(message).quotes("Reply in French.") == quoted


def test_an_answer_is_made_fit_to_store():
    entry = read_answer(r'{"text": "a\u0000b\ud83d \ud83d\ude00", "importance": "high"}', Entry)
    assert (entry.text, entry.importance) == ("ab 😀", None)
    with pytest.raises(MalformedError):
        read_answer('{"text":' + "[" * 3000 + "]" * 3000 + "}", Entry)


def test_corrections_are_told_from_other_messages():
    corrections = ["No, the other one.", "That's wrong", "I meant Tuesday.", "Actually it's 7"]
    corrections += ["not that one", "You got the date wrong", "It's Sara, not Sarah"]
    others = ["No", "No thanks", "no problem!", "Nothing else.", "What is wrong with my bike?"]
    assert [each for each in corrections + others if is_correction(each)] == corrections
