import asyncio
import subprocess
import sys
from contextlib import AsyncExitStack, aclosing
from pathlib import Path

import psutil
import pytest

from iriis.embedded.resident import Resident, ResidentError
from iriis.embedded.resident_child import Packet, frame
from tests.harness import eventually

MODULE = "tests.voice.echo_model"
ENDLESS = 10**9


@pytest.fixture
async def resident(monkeypatch):
    monkeypatch.setenv("PYTHONPATH", str(Path(__file__).parents[2]), prepend=":")
    async with AsyncExitStack() as stack:

        def resident(*arguments, idle=60, answer=60):
            model = Resident(MODULE, *arguments, idle_seconds=idle, answer_seconds=answer)
            stack.push_async_callback(model.stop)
            return model

        yield resident


async def pid(model):
    [answer] = await model.ask(Packet(1, b"who"))
    assert answer.data == b"who"
    return answer.value


async def test_each_request_gets_its_own_answers(resident):
    model, sent = resident(), [b"", b"\n\x00", bytes(range(256)) * 8000]
    answers = await asyncio.gather(*(model.ask(Packet(2, data)) for data in sent))
    assert [[each.data for each in got] for got in answers] == [[data] * 2 for data in sent]
    assert len({each.value for got in answers for each in got}) == 1


async def test_giving_up_stops_the_work_and_keeps_the_process(resident):
    model = resident()
    async with aclosing(model.stream(Packet(ENDLESS, b"old"))) as answers:
        first = await anext(answers)
        queued = asyncio.create_task(model.ask(Packet("crash")))
        await anext(answers)
        await asyncio.sleep(0)
        queued.cancel()
        await asyncio.wait([queued])
    assert await pid(model) == first.value


async def test_a_failed_request_quotes_nothing_and_a_crash_is_outlived(resident):
    model = resident()
    before = await pid(model)
    with pytest.raises(ResidentError, match=r"^ValueError$"):
        await model.ask(Packet("fail", b"private words"))
    assert await pid(model) == before
    with pytest.raises(ResidentError, match="its process ended"):
        await model.ask(Packet("crash"))
    assert await pid(model) != before


async def test_a_model_that_hangs_or_cannot_load_says_so(resident):
    with pytest.raises(ResidentError, match=r"no answer in 0\.1 seconds"):
        await resident(answer=0.1).ask(Packet("hang"))
    with pytest.raises(ResidentError, match="no weights"):
        await resident("no weights").ask(Packet(1))


async def test_it_stops_when_idle_but_not_while_it_works(resident):
    model = resident(idle=0.01)
    answers = await model.ask(Packet(50))
    assert len(answers) == 50
    await eventually(lambda: not psutil.pid_exists(answers[0].value))
    assert not model.running
    assert await pid(model) != answers[0].value


def test_it_ends_with_its_parent_even_while_busy():
    command, root = [sys.executable, "-m", MODULE], Path(__file__).parents[2]
    with subprocess.Popen(command, stdin=-1, stdout=-1, stderr=-1, cwd=root) as child:
        child.stdin.write(frame("ask", 1, Packet("hang")))
        child.stdin.flush()
        child.stderr.readline()
        child.stdin.close()
        assert child.wait(60) == 0


async def test_a_suspended_process_goes_on_after_the_block_or_the_time(resident):
    model = resident()
    process = psutil.Process(await pid(model))
    with model.suspended(60):
        await eventually(lambda: process.status() == psutil.STATUS_STOPPED)
    assert await pid(model) == process.pid
    with model.suspended(0.05):
        assert await pid(model) == process.pid
