"""Runs every benchmark, one after another. Run this on an idle machine.

    python -m benchmarks [DATA_FOLDER] [--only NAME ...] [--without NAME ...]

Those that score public data sets need DATA_FOLDER, laid out as docs/reference/accuracy.md says.
"""

import argparse
import subprocess
import sys
import time
from pathlib import Path

# Each one's arguments. {} stands for the data folder.
BENCHMARKS = {
    "speed": [],
    "scale": ["--turns", "20"],
    "calls": [],
    "voice": ["12"],
    "camera": [],
    "app": [],
    "documents": [],
    "manuals": [],
    "hearing": [],
    "claims": ["{}"],
    "sentences": ["{}"],
    "times": ["{}"],
    "routing": ["{}"],
    "recall": ["{}/memory"],
    "dials": ["{}"],
    "displays": ["{}"],
    "answers": [],
}


def run(name, data):
    arguments = BENCHMARKS[name]
    if not data and any("{}" in each for each in arguments):
        return "not run, since it needs DATA_FOLDER"
    print(f"\n== {name}", flush=True)
    command = [sys.executable, "-m", f"benchmarks.{name}", *(e.format(data) for e in arguments)]
    started = time.monotonic()
    status = subprocess.run(command, cwd=Path(__file__).parent.parent).returncode
    return "FAILED" if status else f"ran in {time.monotonic() - started:.0f} s"


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("data_folder", type=lambda path: Path(path).resolve(), nargs="?")
    parser.add_argument("--only", nargs="+", choices=BENCHMARKS, default=list(BENCHMARKS))
    parser.add_argument("--without", nargs="+", choices=BENCHMARKS, default=[])
    options = parser.parse_args()
    if options.data_folder and not options.data_folder.is_dir():
        parser.error(f"{options.data_folder} is not a folder.")
    names = [name for name in options.only if name not in options.without]
    outcomes = {name: run(name, options.data_folder) for name in names}
    print("", *(f"{name:<10} {outcome}" for name, outcome in outcomes.items()), sep="\n")
    return int("FAILED" in outcomes.values())


if __name__ == "__main__":
    sys.exit(main())
