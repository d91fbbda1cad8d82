"""Scores the reading of times: python -m benchmarks.times DATA_FOLDER

The folder holds times.json, a list of {"text": ..., "now": ..., "at": ...}, read in UTC.
"""

import argparse
import json
from collections import Counter
from datetime import datetime
from pathlib import Path

from iriis.core.schedules import WhenError
from iriis.core.times.moments import read_moment


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data_folder", type=Path)
    cases = json.loads((parser.parse_args().data_folder / "times.json").read_text("utf-8"))

    counts: Counter[str] = Counter()
    for case in cases:
        try:
            at = read_moment(case["text"], datetime.fromisoformat(case["now"])).at
        except WhenError as error:
            outcome, found = "refused", str(error)
        else:
            outcome = "right" if at == datetime.fromisoformat(case["at"]) else "wrong"
            found = f"{at}, not {case['at']}"
        counts[outcome] += 1
        if outcome != "right":
            print(f"  {outcome}: {case['text']} | {found}")
    for outcome in ("right", "refused", "wrong"):
        print(f"{outcome:<10}{counts[outcome]} of {len(cases)}")


if __name__ == "__main__":
    main()
