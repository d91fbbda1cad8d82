"""The side of `test_extras` that runs beside the libraries. It prints its result as JSON."""

import asyncio
import json
import sys
from dataclasses import asdict
from importlib.metadata import distributions
from pathlib import Path

import numpy as np
from PIL import Image

from iriis.core.settings import load_settings
from iriis.core.watching import LiveSettings
from iriis.vision import yolo
from iriis.vision.perception import Perception
from tests.vision.scenes import scene

# Flat areas would give equal scores, whose order is arbitrary.
_SPECKS = Image.fromarray(np.random.default_rng(1).integers(0, 255, (30, 40, 3), np.uint8))
VIEWS = [_SPECKS.resize(size) for size in ((640, 480), (333, 480), (1000, 420))]


def seeded(name, folder):
    """The real architecture, scaled so that scores neither vanish nor all come to 1."""
    import torch
    from ultralytics import YOLO
    from ultralytics.data.augment import LetterBox

    torch.manual_seed(1)
    model = YOLO(f"{name}.yaml")
    network = model.model.train()
    for layer in network.modules():
        if isinstance(layer, torch.nn.BatchNorm2d):
            layer.momentum = 1
            torch.nn.init.constant_(layer.weight, 0.5)
            torch.nn.init.constant_(layer.bias, 1)
    head = network.model[-1]
    scorers = [branch[-1] for branch in (*head.cv3, *getattr(head, "one2one_cv3", ()))]
    inputs = {scorer: [] for scorer in scorers}
    with torch.no_grad():
        network(torch.nn.functional.interpolate(torch.rand(2, 3, 40, 40), scale_factor=8))
        for layer in network.modules():
            if isinstance(layer, torch.nn.BatchNorm2d):
                layer.eval()
        hooks = [
            scorer.register_forward_pre_hook(lambda layer, given: inputs[layer].append(given[0]))
            for scorer in scorers
        ]
        for view in VIEWS:
            pixels = LetterBox(yolo.SIDE, auto=True)(image=np.asarray(view))
            network(torch.from_numpy(pixels).permute(2, 0, 1)[None] / 255)
        for hook, scorer in zip(hooks, scorers, strict=True):
            hook.remove()
            features = torch.cat([each.flatten(2)[0] for each in inputs[scorer]], dim=1)
            usual = features.mean(1, keepdim=True)
            best = (scorer.weight[:, :, 0, 0] @ (features - usual)).amax(0).topk(20).values
            # The best box of each size scores about 0.9, and the twentieth is at the threshold.
            gain = 3 / (best[0] - best[-1])
            scorer.weight *= gain
            scorer.bias[:] = -(scorer.weight[:, :, 0, 0] @ usual)[:, 0] - gain * best[-1] - 0.7
    network.eval()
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
    VIEWS[0].save(picture := folder / "scene.png")
    still = asyncio.run(read(folder, picture, IRIIS_DETECTOR=str(weights)))
    graph = max((folder / "detectors").glob("*.onnx"), key=lambda file: file.stat().st_mtime)
    graph.replace(graph := folder / f"{name}.onnx")
    ours, theirs = [], []
    for view in VIEWS:
        ours.append([asdict(each) for each in yolo.Yolo(graph).detect(view)])
        [found] = YOLO(weights).predict(
            view,
            imgsz=yolo.SIDE,
            conf=yolo.LEAST_CONFIDENCE,
            iou=yolo.MOST_OVERLAP,
            nms=False,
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
