import json

import numpy as np
import pytest
from PIL import Image

from iriis.core.errors import IriisError
from iriis.vision.yolo import Yolo
from tests.vision.scenes import detector

NAMES = {0: "cup", 1: "valve"}
# Centre, size, and a score for each class, where a 4:3 picture is 320 by 240 with 8 rows above.
CANDIDATES = np.array(
    [
        [160, 68, 160, 120, 0.9, 0.1],
        [162, 70, 160, 120, 0.8, 0.1],  # The same cup again.
        [160, 68, 160, 120, 0.1, 0.7],  # Another thing in the same place.
        [20, 200, 30, 30, 0.2, 0.1],
        *[[0] * 6] * 20,
    ]
)
LAYOUTS = {
    "v5": np.insert(CANDIDATES * [1, 1, 1, 1, 2, 2], 4, 0.5, axis=1),
    "v8": CANDIDATES.T,
    "v10": np.array([[80, 8, 240, 128, 0.7, 1], [80, 8, 240, 128, 0.9, 0], [5, 5, 9, 9, 0.2, 0]]),
}
LAYOUTS["v10"] = np.vstack([LAYOUTS["v10"], np.zeros((20, 6))])


def found(graph, size=(640, 480)):
    return [
        (each.label, round(each.confidence, 3), [round(side, 3) for side in each.box])
        for each in Yolo(graph).detect(Image.new("RGB", size))
    ]


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("named", [True, False])
def test_each_layout_gives_the_same_objects(tmp_path, layout, named):
    graph = detector(tmp_path / "m.onnx", LAYOUTS[layout], **({"names": NAMES} if named else {}))
    first, second = NAMES.values() if named else ("class 0", "class 1")

    assert found(graph) == [(first, 0.9, [0.25, 0, 0.75, 0.5]), (second, 0.7, [0.25, 0, 0.75, 0.5])]


@pytest.mark.parametrize(
    ("shape", "size", "box"),
    [
        ((640, 640), (320, 240), [0.125, 0, 0.375, 0.1]),
        ((256, 320), (480, 640), [0.083, 0.031, 0.917, 0.5]),
        (("height", "width"), (480, 640), [0.3, 0.025, 0.967, 0.4]),
    ],
)
def test_boxes_are_shares_of_the_picture_whatever_the_input(tmp_path, shape, size, box):
    graph = detector(tmp_path / "m.onnx", LAYOUTS["v8"], shape=shape, names=NAMES)

    assert found(graph, size)[0][2] == box


def test_class_names_may_come_from_a_file_beside_the_model(tmp_path):
    (tmp_path / "config.json").write_text(json.dumps({"id2label": NAMES}))

    assert found(detector(tmp_path / "m.onnx", LAYOUTS["v10"]))[0][0] == "cup"


def test_a_picture_may_hold_nothing(tmp_path):
    assert found(detector(tmp_path / "m.onnx", np.zeros((6, 50)), names=NAMES), (1, 900)) == []


@pytest.mark.parametrize(
    ("table", "metadata", "cause"),
    [
        (np.zeros(1000), {}, "no YOLO detector's"),
        (np.zeros((38, 50)), {"names": NAMES}, "does not fit its class names"),
        (LAYOUTS["v8"], {"task": "pose"}, "not for detection"),
    ],
)
def test_a_model_of_another_kind_is_refused(tmp_path, table, metadata, cause):
    with pytest.raises(IriisError, match=cause):
        Yolo(detector(tmp_path / "m.onnx", table, **metadata))
