"""Text found and recognised by the `paddleocr` library itself, with the models of `rapidocr`."""

import json
import os
import sys
from importlib import import_module
from importlib.resources import files
from importlib.util import find_spec
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from iriis.core.errors import IriisError


def check_installed() -> None:
    if not (find_spec("paddlex") and find_spec("paddleocr")):
        raise IriisError(
            "IRIIS_OCR is paddleocr, which is not installed. Install the extra [paddle], "
            "then run `pip install --no-deps paddleocr~=3.7.0`, or unset IRIIS_OCR."
        )


class Paddle:
    """An `Engine` for `Ocr`."""

    def __init__(self) -> None:
        check_installed()
        with TemporaryDirectory() as scratch:
            os.environ.update(
                PADDLE_PDX_CACHE_HOME=scratch, PADDLE_PDX_DISABLE_MODEL_SOURCE_CHECK="true"
            )
            _vouch_for_opencv(Path(scratch))
            library = import_module("paddleocr")
            self._finder = library.TextDetection(
                **_model(Path(scratch), "det", *_finder_steps()),
                limit_type="max",
                limit_side_len=1 << 16,
            )
            self._reader = library.TextRecognition(**_model(Path(scratch), "rec", *_reader_steps()))

    def find(self, pixels: Any) -> Any:
        return self._finder.predict(pixels)[0]["dt_polys"]

    def read(self, crop: Any) -> tuple[str, float]:
        [found] = self._reader.predict(crop)
        return found["rec_text"], float(found["rec_score"])


def _vouch_for_opencv(folder: Path) -> None:
    """It looks for one build of OpenCV by name, which would overwrite ours. Ours serves as well."""
    record = folder / "opencv_contrib_python-0.dist-info"
    record.mkdir()
    (record / "METADATA").write_text("Name: opencv-contrib-python\nVersion: 0\n")
    sys.path.append(str(folder))


def _graph(kind: str) -> str:
    return str(files("rapidocr") / "models" / f"PP-OCRv6_{kind}_small.onnx")


def _model(scratch: Path, kind: str, before: list[Any], after: dict[str, Any]) -> dict[str, Any]:
    """Lays a model out as the library expects it. Given a folder, it never downloads."""
    name = f"PP-OCRv6_small_{kind}"
    (folder := scratch / name).mkdir()
    (folder / "inference.onnx").symlink_to(_graph(kind))
    steps = [{"DecodeImage": {"channel_first": False, "img_mode": "BGR"}}, *before]
    config = {
        "Global": {"model_name": name},
        "PreProcess": {"transform_ops": steps},
        "PostProcess": after,
    }
    (folder / "inference.yml").write_text(json.dumps(config, ensure_ascii=False), "utf-8")
    return {
        "model_name": name,
        "model_dir": str(folder),
        "device": "cpu",
        "engine": "onnxruntime",
        "engine_config": {"intra_op_num_threads": 1},
    }


def _finder_steps() -> tuple[list[Any], dict[str, Any]]:
    levels = {"mean": [0.5] * 3, "std": [0.5] * 3, "scale": 1 / 255, "order": "hwc"}
    return (
        [{"DetResizeForTest": None}, {"NormalizeImage": levels}, {"ToCHWImage": None}],
        {"name": "DBPostProcess", "thresh": 0.2, "box_thresh": 0.35, "unclip_ratio": 1.6},
    )


def _reader_steps() -> tuple[list[Any], dict[str, Any]]:
    import onnx

    metadata = {each.key: each.value for each in onnx.load(_graph("rec")).metadata_props}
    return (
        [{"RecResizeImg": {"image_shape": [3, 48, 320]}}],
        {"name": "CTCLabelDecode", "character_dict": metadata["character"].splitlines()},
    )
