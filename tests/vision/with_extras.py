"""The side of `test_extras` that runs beside the libraries. It prints its result as JSON."""

import asyncio
import json
import sys
from dataclasses import asdict
from importlib.metadata import distributions
from pathlib import Path

import numpy as np
from PIL import Image, ImageOps

from iriis.core.settings import load_settings
from iriis.core.watching import LiveSettings
from iriis.vision import yolo
from iriis.vision.perception import Perception
from tests.vision.scenes import scene

VIEWS = (scene(), scene().crop((150, 0, 483, 480)), scene().resize((1000, 420)))


def seeded(name, folder):
    """The real architecture. Its norms are fitted to the views, or no signal would get through."""
    import torch
    from ultralytics import YOLO

    torch.manual_seed(1)
    model = YOLO(f"{name}.yaml")
    network = model.model.train()
    for layer in network.modules():
        if isinstance(layer, torch.nn.BatchNorm2d):
            layer.momentum = 1
            torch.nn.init.constant_(layer.weight, 0.3)
    squares = [ImageOps.pad(view, (320, 320), color=(114,) * 3) for view in VIEWS]
    batch = torch.from_numpy(np.array(squares, np.float32) / 255).permute(0, 3, 1, 2)
    with torch.no_grad():
        network(batch)
        network.eval()
        head = network.model[-1]
        for branch in [*head.cv3, *getattr(head, "one2one_cv3", ())]:
            seen = []
            hook = branch[-1].register_forward_hook(lambda _, __, out, to=seen: to.append(out))
            branch[-1].bias.zero_()
            network(batch)
            hook.remove()
            # A few boxes of each size pass the threshold.
            branch[-1].weight *= 2 / seen[0].amax(1).flatten().topk(12).values[-1]
            branch[-1].bias -= 2.6
    model.ckpt = {}
    model.save(weights := folder / f"{name}.pt")
    return weights


async def read(folder, picture, **variables):
    settings = load_settings({"IRIIS_HOME": str(folder), "IRIIS_CACHE": str(folder), **variables})
    async with Perception(LiveSettings(settings)) as perception:
        await perception.detector(600)
        return await perception.read(picture)


def ultralytics(folder, name):
    from ultralytics import YOLO

    weights = seeded(name, folder)
    scene().save(picture := folder / "scene.png")
    still = asyncio.run(read(folder, picture, IRIIS_DETECTOR=str(weights)))
    [graph] = (folder / "detectors").glob("*.onnx")
    graph.replace(graph := folder / f"{name}.onnx")
    ours, theirs = [], []
    for view in VIEWS:
        ours.append([asdict(each) for each in yolo.Yolo(graph).detect(view)])
        [found] = YOLO(weights).predict(
            view,
            imgsz=yolo.SIDE,
            conf=yolo.LEAST_CONFIDENCE,
            iou=yolo.MOST_OVERLAP,
            max_det=yolo.MOST_DETECTIONS,
        )
        boxes = found.boxes
        rows = zip(boxes.cls.tolist(), boxes.conf.tolist(), boxes.xyxyn.tolist(), strict=True)
        theirs.append(
            [
                {"label": found.names[int(label)], "confidence": confidence, "box": box}
                for label, confidence, box in rows
                if box[2] > box[0] and box[3] > box[1]
            ]
        )
    return {"still": asdict(still), "ours": ours, "theirs": theirs}


def paddle(folder):
    scene("Level 18.5 bar").save(picture := folder / "scene.png")
    still = asyncio.run(read(folder, picture, IRIIS_DETECTOR="off", IRIIS_OCR="paddleocr"))
    return {"still": asdict(still)}


if __name__ == "__main__":
    extra, folder, *rest = sys.argv[1:]
    result = {"ultralytics": ultralytics, "paddle": paddle}[extra](Path(folder), *rest)
    opencv = {each.name for each in distributions() if each.name.startswith("opencv")}
    print("\n" + json.dumps(result | {"opencv": sorted(opencv)}))
