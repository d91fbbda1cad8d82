"""With the real processes and readers."""

import io
from contextlib import aclosing

import pytest
from PIL import ExifTags, Image

from iriis.cli.checks import check_detector, check_paddle
from iriis.core.errors import IriisError, SettingsError
from iriis.core.settings import Settings, load_settings
from iriis.core.watching import LiveSettings
from iriis.embedded import downloader, model_files
from iriis.vision.perception import Perception
from tests.harness import eventually
from tests.vision.scenes import cup_detector, filmed, scene


def encoded(picture, kind="JPEG", **options):
    picture.save(file := io.BytesIO(), kind, **options)
    return file.getvalue()


async def test_pictures_and_frames_are_read_and_bad_ones_refused(start, tmp_path):
    (tmp_path / "models").mkdir()
    cup_detector(tmp_path / "models" / "cup.onnx")
    iriis = await start(IRIIS_DETECTOR="./models")

    async def read(data, **query):
        return await iriis.http.post("/api/vision/read", params=query, files={"file": data})

    for data, query, cause in [
        (b"not a picture", {}, "does not open as a picture"),
        (b"", {}, "does not open as a picture"),
        (b"x", {"min": 0}, "both `min` and `max`"),
        (b"x", {"min": 5, "max": 5}, "are equal"),
        (b"x", {"min": 0, "max": "nan"}, "`max`"),
    ]:
        refusal = await read(data, **query)
        assert refusal.status_code == 422
        assert cause in refusal.json()["detail"]

    top = scene().crop((0, 0, 320, 240))
    (exif := Image.Exif())[ExifTags.Base.Orientation] = 6
    found = (await read(encoded(top.rotate(90, expand=True), "WEBP", exif=exif))).json()
    [cup] = found.pop("detections")
    assert (cup["label"], cup["box"]) == ("cup", [0.25, 0, 0.75, 0.5])
    assert found == {"text": "Boiler room", "digits": None, "dial": None, "problem": None}

    watch = iriis.backend.perception.watch()
    async with aclosing(watch.seen()) as seen:

        async def show(jpeg):
            watch.show(1, jpeg)
            return await anext(seen)

        async def text():
            return (await watch.snapshot())[1].text

        assert "larger than 4K" in (await show(encoded(Image.new("L", (4000, 3000))))).problem
        assert (await show(filmed(top.resize((800, 600))))).problem is None
        assert "cut short or damaged" in (await show(filmed(top)[:2000])).problem
        assert await eventually(text) == "Boiler room"
        assert Image.open(io.BytesIO((await watch.snapshot())[0])).size == (640, 480)


@pytest.mark.parametrize(
    ("name", "files", "level", "cause"),
    [
        ("off", [], "note", "IRIIS_DETECTOR is off"),
        ("./gone", [], "fault", "there is no file or folder"),
        (".", [], "fault", "holds no .onnx or .pt file"),
        (".", ["a.onnx", "b.onnx"], "fault", "several models"),
        (".", ["a.pt"], "fault", "needs the extra [ultralytics]"),
        ("./a.onnx", ["a.onnx"], "fault", "INVALID_PROTOBUF"),
    ],
)
async def test_doctor_names_a_detector_that_cannot_be_loaded(tmp_path, name, files, level, cause):
    for file in files:
        (tmp_path / file).write_text("no model")
    finding = await check_detector(Settings(home=tmp_path, cache=tmp_path, detector=name))

    assert finding.level == level
    assert cause in finding.detail


def test_doctor_says_how_to_install_paddleocr():
    assert "--no-deps paddleocr" in check_paddle().detail


async def test_a_refused_download_is_not_tried_for_each_frame(tmp_path, monkeypatch):
    tries = []

    async def refuse(name, arguments, **_):
        tries.append(arguments[2:])
        raise IriisError("403")

    monkeypatch.setattr(model_files, "download", refuse)
    settings = Settings(home=tmp_path, cache=tmp_path, detector="some/yolo/onnx/n.onnx")
    async with Perception(LiveSettings(settings)) as perception:
        for _ in range(3):
            name, problem = await perception.detector()

    assert name is None
    assert problem.startswith("The detector some/yolo/onnx/n.onnx could not be loaded: 403.")
    assert tries == [["some/yolo", "onnx/n.onnx"]]


def test_the_plainest_graph_of_a_hub_model_is_taken(tmp_path, monkeypatch):
    def fetch(folder, repository, names):
        for name in names:
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_text(name)

    names = ["README.md", "onnx/model_fp16.onnx", "onnx/model.onnx"]
    monkeypatch.setenv("HF_HUB_DISABLE_TELEMETRY", "1")
    monkeypatch.setattr("huggingface_hub.list_repo_files", lambda _: names)
    monkeypatch.setattr(downloader, "_weights", fetch)
    downloader._detector(tmp_path / "model.onnx", "some/yolo")

    assert {file.name: file.read_text() for file in tmp_path.iterdir()} == {
        "model.onnx": "onnx/model.onnx",
        "config.json": "config.json",
    }


def test_a_detector_that_is_neither_a_model_nor_a_path_is_refused(tmp_path):
    with pytest.raises(SettingsError, match="IRIIS_DETECTOR is wrong: write OWNER/NAME"):
        load_settings({"IRIIS_HOME": str(tmp_path), "IRIIS_DETECTOR": "yolo11n"})
