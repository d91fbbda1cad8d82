"""Fonts for scripts that the machine has none for, installed from conda-forge into the cache."""

import asyncio
from dataclasses import dataclass
from pathlib import Path

import regex

from iriis.core.progress import ignore
from iriis.embedded.downloads import download
from iriis.embedded.locks import wait_for_lock


@dataclass(frozen=True)
class Pack:
    name: str
    package: str
    version: str

    def prefix(self, cache: Path) -> Path:
        return cache / "fonts" / f"{self.package}-{self.version.replace('.', '-')}"

    def installed(self, cache: Path) -> bool:
        return (self.prefix(cache) / ".complete").exists()

    async def install(self, cache: Path) -> None:
        prefix = self.prefix(cache)
        async with wait_for_lock(prefix.with_suffix(".lock")) as lock:
            if not self.installed(cache):
                arguments = ["packages", str(prefix), f"{self.package} {self.version}.*"]
                await download(self.name, arguments, lock=lock, report=ignore)
                await asyncio.to_thread((prefix / ".complete").touch)


SCRIPTS = Pack("Noto Sans", "font-ttf-noto", "20201206")
CJK = Pack("Noto Sans CJK", "font-ttf-noto-cjk", "2.004")
EMOJI = Pack("Noto Color Emoji", "font-ttf-noto-emoji", "2.034")

PACKS = (SCRIPTS, CJK, EMOJI)

_HOLDS = {
    EMOJI: regex.compile(r"[\p{Extended_Pictographic}\p{Emoji_Presentation}]"),
    CJK: regex.compile(r"[\p{Han}\p{Hangul}\p{Bopomofo}\u3000-\u33ff\uff00-\uffef]"),
    SCRIPTS: regex.compile(r"[^\p{Private_Use}\p{Unassigned}]"),
}


def packs_for(characters: str) -> set[Pack]:
    found = (next((p for p, holds in _HOLDS.items() if holds.match(c)), None) for c in characters)
    return {pack for pack in found if pack}


def font_folders(cache: Path) -> list[Path]:
    return [pack.prefix(cache) / "fonts" for pack in PACKS if pack.installed(cache)]
