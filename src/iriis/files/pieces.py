"""What a reader is given, and what it yields."""

from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Source:
    """`scratch` is an empty folder, removed after the reading. `cache` holds downloaded models."""

    path: Path
    name: str
    media_type: str
    scratch: Path
    cache: Path


@dataclass(frozen=True)
class Text:
    """Markdown, joined to the next piece by a line break. An empty one only shows progress.

    A line that begins with `## ` heads a page, a sheet or a slide, and labels excerpts of it.
    """

    text: str


@dataclass(frozen=True)
class Picture:
    """An upright JPEG in `scratch`, small enough for any model. A file has at most one."""

    path: Path


@dataclass(frozen=True)
class Sound:
    """Mono PCM16 at 16 kHz, with no header, in `scratch`. It is transcribed after the reading."""

    path: Path


Piece = Text | Picture | Sound
