from iriis.servers.attachments import _look


async def test_a_models_reasoning_is_no_part_of_what_it_saw():
    async def ask(build):
        return "<think>A cat, or perhaps a fox.</think>A fox on a wall."

    assert await _look(ask, b"jpeg", "") == "Seen in it: A fox on a wall."
