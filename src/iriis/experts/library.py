"""The catalogue as the folders now stand."""

from iriis.core.experts import Catalogue
from iriis.core.settings import Settings


class Library:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings

    def current(self) -> Catalogue:
        raise NotImplementedError
