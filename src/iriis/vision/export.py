"""The process that turns Ultralytics' `.pt` weights into ONNX, with that library."""

import os
import shutil
from collections.abc import Iterable
from importlib import import_module
from pathlib import Path
from tempfile import TemporaryDirectory

from iriis.core.errors import IriisError, describe
from iriis.core.text import shorten
from iriis.embedded.resident_child import Packet, serve
from iriis.vision.priority import give_way
from iriis.vision.yolo import SIDE


def _export(request: Packet) -> Iterable[Packet]:
    weights, graph = map(Path, request.value)
    graph.parent.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(dir=graph.parent) as scratch:
        # Else it reports its use, installs packages, and leaves settings in the owner's home.
        os.environ.update(YOLO_OFFLINE="true", YOLO_AUTOINSTALL="false", YOLO_CONFIG_DIR=scratch)
        try:
            # It writes beside the weights.
            model = import_module("ultralytics").YOLO(shutil.copy(weights, f"{scratch}/model.pt"))
            made = model.export(
                format="onnx", imgsz=SIDE, dynamic=True, nms=False, simplify=False, device="cpu"
            )
        except Exception as error:
            cause = shorten(" ".join(describe(error).split()), 200)
            raise IriisError(f"Ultralytics could not export it ({cause})") from None
        Path(made).replace(graph)
    return ()


if __name__ == "__main__":
    give_way(5)
    serve(lambda: _export)
