"""Scores the reading of dials: python -m benchmarks.dials DATA_FOLDER

The folder holds gauges/ with photos and labels.csv, whose columns are file, reading, min and max.
"""

import argparse
import csv
import time
from dataclasses import replace
from pathlib import Path
from statistics import median

import cv2
from PIL import Image, ImageEnhance, ImageFilter

from benchmarks.dial_faces import Case, clutter, dial_photo, draw_clock, photograph
from iriis.core.sight import Scale
from iriis.vision.dials import read_dial
from iriis.vision.ocr import Ocr

CONFIDENT = 0.5
SMOOTH = Image.Resampling.BICUBIC
DISTORTIONS = [
    lambda p: p.rotate(25, SMOOTH, expand=True),
    lambda p: p.rotate(-90, expand=True),
    lambda p: p.transform(
        p.size,
        Image.Transform.PERSPECTIVE,
        (1.5, 0.15, -0.15 * p.width, 0.15, 1.1, -0.08 * p.height, 0.3 / p.width, 0),
        SMOOTH,
    ),
    lambda p: p.resize((p.width * 6 // 10, p.height * 6 // 10)),
    lambda p: ImageEnhance.Brightness(p.filter(ImageFilter.GaussianBlur(1))).enhance(0.3),
]


def photos(folder):
    with (folder / "labels.csv").open(encoding="utf-8") as labels:
        for row in csv.DictReader(labels):
            scale = Scale(float(row["min"]), float(row["max"]))
            yield Case(Image.open(folder / row["file"]), float(row["reading"]), scale)


def distorted(cases):
    return [replace(case, picture=change(case.picture)) for case in cases for change in DISTORTIONS]


def timed(picture, ocr, scale=None):
    picture.load()
    start = time.process_time()
    return read_dial(picture, ocr, scale), time.process_time() - start


class RememberingOcr(Ocr):
    """Spares reading each face again with its scale given."""

    def __init__(self):
        super().__init__()
        self.seen = {}

    def read(self, crop):
        key = hash(crop.tobytes())
        if key not in self.seen:
            self.seen[key] = super().read(crop)
        return self.seen[key]


def score(name, cases, ocr):
    for given in (False, True):
        results = [timed(case.picture, ocr, case.scale if given else None) for case in cases]
        read = [
            (abs(dial.value - case.value) / case.scale.span, dial.confidence)
            for case, (dial, _) in zip(cases, results, strict=True)
            if dial
        ]
        wrong = [confidence for error, confidence in read if error > 0.05]
        print(
            f"{len(cases)} {name}, scale {'given' if given else 'read'}:",
            f"{sum(error <= 0.02 for error, _ in read)} within 2%,",
            f"{len(read) - len(wrong)} within 5%, {len(wrong)} wrong",
            f"({sum(confidence >= CONFIDENT for confidence in wrong)} confidently),",
            f"{len(cases) - len(read)} unread",
            "" if given else f"(median {median(s for _, s in results):.2f} CPU s)",
            flush=True,
        )


def score_others(name, pictures, ocr):
    dials, seconds = zip(*(timed(picture, ocr) for picture in pictures), strict=True)
    taken = sum(dial is not None for dial in dials)
    print(f"{len(dials)} {name}: {taken} taken for a dial; median {median(seconds):.3f} CPU s")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data_folder", type=Path)
    parser.add_argument("--seed", type=int, default=1000, help="of the first drawn dial")
    parser.add_argument("--count", type=int, default=100, help="of drawn dials")
    options = parser.parse_args()
    cv2.setNumThreads(1)
    ocr = RememberingOcr()
    seeds = range(options.seed, options.seed + options.count)

    real = list(photos(options.data_folder / "gauges"))
    score("photos", real, ocr)
    score_others("scenes", (clutter(seed) for seed in seeds[:50]), ocr)
    score_others("clocks", (photograph(draw_clock(seed), seed) for seed in seeds[:10]), ocr)
    score("drawn dials", [dial_photo(seed) for seed in seeds], ocr)
    score("distorted photos", distorted(real), ocr)


if __name__ == "__main__":
    main()
