import json

import pytest

from tests.vision.extras import run_with

pytestmark = [pytest.mark.slow, pytest.mark.timeout(1800)]


def result_with(extra, *arguments):
    result = json.loads(run_with(extra, "tests.vision.with_extras", extra, *arguments))
    assert result["opencv"] == ["opencv-python-headless"]
    return result


@pytest.mark.parametrize("name", ["yolo11n", "yolov10n", "yolo26n"])
def test_our_decoding_agrees_with_ultralytics_on_the_same_weights(name, tmp_path):
    result = result_with("ultralytics", tmp_path, name)

    assert result["still"]["problem"] is None
    assert result["still"]["percept"]["detections"]
    assert sum(map(len, result["theirs"])) >= 10
    for ours, theirs in zip(result["ours"], result["theirs"], strict=True):
        assert [each["label"] for each in ours] == [each["label"] for each in theirs]
        for our, their in zip(ours, theirs, strict=True):
            assert our["confidence"] == pytest.approx(their["confidence"], abs=0.002)
            assert our["box"] == pytest.approx(their["box"], abs=0.005)


def test_paddleocr_itself_reads(tmp_path):
    assert result_with("paddle", tmp_path)["still"]["text"].split() == [
        *("Boiler", "room"),
        *("Level", "18.5", "bar"),
    ]
