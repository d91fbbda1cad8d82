"""The catalogue as the folders now stand."""

import logging
import time
from contextlib import suppress
from pathlib import Path

from iriis.core.errors import describe
from iriis.core.experts import FOLDER, Catalogue
from iriis.core.settings import Settings
from iriis.core.watching import stamps
from iriis.experts.compiling import Compilation

log = logging.getLogger(__name__)

_LOOK_EVERY_SECONDS = 0.5


class Library:
    def __init__(self, settings: Settings) -> None:
        self._home = settings.home
        self._catalogue = Catalogue()
        self._seen: dict[Path, object] = {}
        self._next_look = 0.0

    def current(self) -> Catalogue:
        """At most half a second old. It never raises."""
        if time.monotonic() >= self._next_look:
            if not self._seen or self._changed():
                self._compile()
            self._next_look = time.monotonic() + _LOOK_EVERY_SECONDS
        return self._catalogue

    def _changed(self) -> bool:
        now = zip(self._seen.items(), stamps(list(self._seen)), strict=True)
        changed = [path for (path, before), stamp in now if stamp != before]
        return bool(changed) and not any(map(_is_being_saved, changed))

    def _compile(self) -> None:
        before = self._catalogue.problems
        try:
            compilation = Compilation(self._home)
            self._catalogue, self._seen = compilation.catalogue, compilation.seen
        except Exception as error:
            # Grants that cannot be read may have been withdrawn, so none stands.
            problem = f"{self._home / FOLDER}, line 1: It could not be read. {describe(error)}"
            self._catalogue, self._seen = Catalogue(problems=(problem,)), {}
        for problem in self._catalogue.problems:
            if problem not in before:
                log.warning("An expert's files have a mistake. %s", problem)


def _is_being_saved(path: Path) -> bool:
    """An editor may empty a file before it fills it, and an empty one takes no default away."""
    with suppress(OSError):
        status = path.stat()
        return (
            not status.st_size and path.suffix == ".md" and abs(time.time() - status.st_mtime) < 1
        )
    return False
