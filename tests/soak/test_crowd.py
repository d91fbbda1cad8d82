"""Fifty turns at once."""

import asyncio

import pytest

from tests.turns.test_chat import texts

pytestmark = pytest.mark.slow

ASKED = [f"Number {number}?" for number in range(50)]


def reply_to(text):
    return f"It is {text.split()[-1].rstrip('?')}."


def echo(request):
    return reply_to(texts(request, "user")[-1])


async def test_fifty_conversations_each_get_their_own_answer(iriis, model):
    model.respond = echo
    turns = await asyncio.gather(*(iriis.chat(text, conversation=text[:-1]) for text in ASKED))

    assert [turn.done["text"] for turn in turns] == list(map(reply_to, ASKED))
    assert await iriis.items("/api/errors") == []


async def test_fifty_turns_of_one_conversation_are_answered_in_order(iriis, model):
    model.respond = echo
    turns = await asyncio.gather(*map(iriis.chat, ASKED))

    assert [turn.done["text"] for turn in turns] == list(map(reply_to, ASKED))
    messages = await iriis.messages()
    taken = [text for _, text in messages[::2]]
    assert sorted(taken) == sorted(ASKED)
    assert messages[1::2] == [("assistant", reply_to(text)) for text in taken]
    # Each was put to the model only once the one before had its answer.
    before = {
        reply_to(texts(each, "user")[-1]): texts(each, "assistant")[-1:] for each in model.requests
    }
    replies = list(map(reply_to, taken))
    assert [before[reply] for reply in replies] == [[], *([reply] for reply in replies[:-1])]
