"""A camera's frames, with both processes' work done in this one and the readers counted."""

import asyncio
from collections import Counter
from contextlib import aclosing

import cv2
import numpy as np
import pytest

from iriis.core.settings import Settings
from iriis.core.sight import Dial, Scale
from iriis.core.watching import LiveSettings
from iriis.embedded.resident import Resident, ResidentError
from iriis.vision import perception, quick, slow
from iriis.vision.ocr import Ocr
from iriis.vision.yolo import Yolo
from tests.vision.scenes import cup_detector, filmed, scene

FIRST, SECOND = filmed(scene()), filmed(scene("Level 130"), seed=1)


class Bench:
    """An OCR engine that reads each line of the scene as its width, in steps of 10 pixels."""

    def __init__(self):
        self.calls = Counter()
        self.reading = asyncio.Event()
        self.reading.set()
        self.fault = None

    def find(self, pixels):
        ink = cv2.dilate((pixels[:, :300].max(axis=2) < 90).astype(np.uint8), np.ones((5, 21)))
        for x, y, width, height, _ in cv2.connectedComponentsWithStats(ink)[2][1:]:
            yield np.array([(0, 0), (width, 0), (width, height), (0, height)]) + np.array([x, y])

    def read(self, crop):
        self.calls["line"] += 1
        return "long" if crop.shape[1] > 160 else "130" if crop.shape[1] > 138 else "13", 1

    def dial(self, picture, ocr, scale):
        self.calls["dial"] += 1
        scale = scale or Scale(0, 10)
        return Dial(scale.maximum / 2, 0.9, scale, (0.75, 0.48), (0.84, 0.34))

    async def stream(self, process, request):
        if "iriis.vision.slow" in process._command:
            await self.reading.wait()
            if self.fault:
                raise ResidentError(self.fault)
            answers = slow.Reader(Ocr(engine=self)).answer(request)
        else:
            answers = quick.answer(request)
        for answer in answers:
            await asyncio.sleep(0)
            yield answer


@pytest.fixture
def bench(monkeypatch):
    bench, detect = Bench(), Yolo.detect

    def counted(model, picture):
        bench.calls["detector"] += 1
        return detect(model, picture)

    monkeypatch.setattr(Resident, "stream", lambda *given: bench.stream(*given))
    monkeypatch.setattr(Resident, "start", lambda _: asyncio.sleep(0))
    monkeypatch.setattr(Yolo, "detect", counted)
    monkeypatch.setattr(slow, "read_dial", bench.dial)
    monkeypatch.setattr(slow, "read_digits", lambda *_: None)
    monkeypatch.setattr(perception, "SNAPSHOT_SECONDS", 20)
    return bench


class Camera:
    def __init__(self, eyes):
        self.watch = eyes.watch()
        self.seen = self.watch.seen()

    async def show(self, jpeg):
        self.watch.show(1, jpeg)
        return await anext(self.seen)

    async def settled(self, jpeg):
        await self.show(jpeg)
        return (await self.watch.snapshot())[1]


@pytest.fixture
async def eyes(bench, tmp_path):
    settings = Settings(home=tmp_path, detector=str(cup_detector(tmp_path / "cup.onnx")))
    async with perception.Perception(LiveSettings(settings)) as eyes:
        assert await eyes.detector(60) == (settings.detector, None)
        yield eyes


@pytest.fixture
async def camera(eyes):
    camera = Camera(eyes)
    async with aclosing(camera.seen):
        yield camera


async def test_only_the_newest_frame_is_looked_at_and_it_does_not_wait_for_ocr(bench, camera):
    bench.reading.clear()
    for frame in (1, 2, 3):
        camera.watch.show(frame, FIRST)
    seen = await anext(camera.seen)

    assert (seen.frame, seen.percept.text, seen.problem) == (3, "", None)
    assert [each.label for each in seen.percept.detections] == ["cup"]


async def test_an_unchanged_scene_is_not_read_again(bench, camera):
    await camera.settled(FIRST)
    bench.calls.clear()
    for seed in (1, 2, 3):
        percept = await camera.settled(filmed(scene(), shift=(seed, 4), seed=seed))
        assert (percept.text, percept.dial.value, len(percept.detections)) == ("long\n13", 5, 1)

    assert not bench.calls


async def test_everything_is_read_again_now_and_then(bench, camera, monkeypatch):
    monkeypatch.setattr(perception, "REREAD_SECONDS", 0)
    for _ in range(5):
        await camera.settled(FIRST)

    assert bench.calls["line"] > 2
    assert bench.calls["dial"] > 1


async def test_a_changed_line_goes_at_once_and_alone_is_read_again(bench, camera):
    await camera.settled(FIRST)
    bench.calls.clear()

    assert (await camera.show(SECOND)).percept.text == "long"
    assert (await camera.watch.snapshot())[1].text == "long\n130"
    assert bench.calls == {"detector": 1, "line": 1}


async def test_a_snapshot_gives_up_on_a_slow_reader(bench, camera, monkeypatch):
    assert await camera.watch.snapshot() is None
    await camera.settled(FIRST)
    monkeypatch.setattr(perception, "SNAPSHOT_SECONDS", 0.05)
    bench.reading.clear()

    assert (await camera.settled(SECOND)).text == "long"


async def test_a_value_on_another_scale_is_withdrawn(camera):
    await camera.settled(FIRST)
    camera.watch.scale = Scale(0, 400)

    assert (await camera.show(FIRST)).percept.dial is None
    assert (await camera.watch.snapshot())[1].dial.value == 200


async def test_a_fault_in_one_reader_leaves_the_others(camera, monkeypatch):
    monkeypatch.setattr(slow, "read_digits", lambda *_: 1 / 0)
    await camera.settled(FIRST)
    seen = await camera.show(FIRST)

    assert (seen.percept.text, seen.percept.dial.value) == ("long\n13", 5)
    assert seen.problem == "The display reader failed on this picture (ZeroDivisionError)."


async def test_reading_resumes_after_its_process_has_died(bench, camera, monkeypatch):
    monkeypatch.setattr(perception, "_REST_SECONDS", 0)
    bench.fault = "its process ended"
    await camera.settled(FIRST)
    seen = await camera.show(FIRST)
    assert seen.percept.detections
    assert seen.problem == "Perception failed: its process ended."

    bench.fault = None
    assert (await camera.settled(SECOND)).text == "long\n130"
    assert (await camera.show(SECOND)).problem is None


async def test_cameras_do_not_see_each_other_s_findings(eyes, camera):
    other = Camera(eyes)
    async with aclosing(other.seen):
        percepts = await asyncio.gather(camera.settled(FIRST), other.settled(SECOND))

    assert [each.text for each in percepts] == ["long\n13", "long\n130"]
