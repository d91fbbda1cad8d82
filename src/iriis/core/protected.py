"""The files that grant permissions, which no tool may write."""

import os
from pathlib import Path


def is_protected(path: Path, home: Path) -> bool:
    """Whether it is `IRIIS_HOME` or lies in it, wherever its links lead."""
    return Path(os.path.realpath(path)).is_relative_to(os.path.realpath(home))
