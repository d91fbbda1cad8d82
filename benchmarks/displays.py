"""Scores the reading of seven-segment displays: python -m benchmarks.displays DATA_FOLDER

The folder holds displays/labels.csv (file, reading) beside its photos, and may hold gauges/*.jpg,
which have no display. The reader was tuned on drawings with seeds below 1000.
"""

import argparse
import csv
import time
from collections import Counter
from collections.abc import Iterable
from pathlib import Path
from statistics import median

import cv2
from PIL import Image

from benchmarks.display_faces import display, distorted, printed
from iriis.vision.displays import read_digits
from iriis.vision.ocr import Ocr


def score(title: str, cases: Iterable[tuple[Image.Image, str | None]], ocr: Ocr) -> None:
    counts: Counter[str] = Counter()
    seconds = []
    for picture, reading in cases:
        lines = ocr.lines(picture)
        start = time.process_time()
        found = read_digits(picture, ocr, lines)
        seconds.append(time.process_time() - start)
        counts["unsure" if not found else "exact" if found.text == reading else "wrong"] += 1
    if seconds:
        shares = ", ".join(
            f"{outcome} {counts[outcome]} ({counts[outcome] / len(seconds):.0%})"
            for outcome in ("exact", "wrong", "unsure")
        )
        cost = f"CPU median {median(seconds) * 1000:.0f} ms, most {max(seconds) * 1000:.0f} ms"
        print(f"{title}, {len(seconds)}: {shares}; {cost}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data_folder", type=Path)
    parser.add_argument("--drawn", type=int, default=200, help="how many displays to draw")
    parser.add_argument("--seed", type=int, default=1000, help="the first seed")
    options = parser.parse_args()
    folder = options.data_folder / "displays"
    labels = csv.DictReader((folder / "labels.csv").read_text("utf-8").splitlines())
    photos = [(Image.open(folder / label["file"]), label["reading"]) for label in labels]
    gauges = sorted((options.data_folder / "gauges").glob("*.jpg"))
    seeds = range(options.seed, options.seed + options.drawn)

    cv2.setNumThreads(1)
    ocr = Ocr(threads=1)
    score("Photos", photos, ocr)
    copies = enumerate(photos * 5, options.seed)
    score("Distorted photos", ((distorted(p, seed), text) for seed, (p, text) in copies), ocr)
    score("Drawn displays", map(display, seeds), ocr)
    print("Without a display, unsure is right:")
    score("Gauges", ((Image.open(path), None) for path in gauges), ocr)
    score("Printed numbers", ((printed(seed), None) for seed in seeds[::4]), ocr)


if __name__ == "__main__":
    main()
