"""Finds the teams and experts on the disk, and the files that were misnamed or misplaced."""

import os
import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from iriis.core.text import clean
from iriis.core.watching import stamps
from iriis.experts.pages import closest

SKILL, TEAM, CAPABILITIES, FLOWS = "SKILL.md", "TEAM.md", "capabilities.md", "flows"

_LITTER = re.compile(
    r"^[.#~]|~$|\.(?:bak|orig|rej|old|save|tmp|sw[a-p]|pyc)$|Zone\.Identifier$|___jb_\w+$"
    r"|^(?:__pycache__|__MACOSX|@eaDir|Thumbs\.db|desktop\.ini|Icon\r|lost\+found)$",
    re.IGNORECASE,
)
_TEXT_ENDINGS = re.compile(r"(?:\.(?:mdx?|markdown|txt|ya?ml|\w?[md]\w?))+$", re.IGNORECASE)
_NEARLY_PYTHON = re.compile(r"\.(?:py\.txt|py[^i]?|yp|p)$", re.IGNORECASE)


def is_litter(name: str) -> bool:
    """Whether an editor or an operating system left it."""
    return bool(_LITTER.search(name))


@dataclass
class ExpertFolder:
    path: Path
    skill: Path | None = None
    capabilities: Path | None = None
    flows: list[Path] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)


@dataclass
class TeamFolder:
    path: Path
    file: Path | None = None
    members: list[ExpertFolder] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)


class Survey:
    """`seen` has every path that the result depends on, stamped before it was read."""

    def __init__(self, root: Path) -> None:
        self.teams: list[TeamFolder] = []
        self.lone: list[ExpertFolder] = []
        self.problems: list[str] = []
        self.seen: dict[Path, object] = {}
        self.watch(root)
        for path in self._list(root, self.problems) if os.path.lexists(root) else ():
            if path.name in (SKILL, TEAM, CAPABILITIES):
                self.problems.append(_at(path, "Move it into a team's or an expert's folder."))
            elif not os.path.isfile(path):
                self._sort(path)

    def watch(self, path: Path) -> Path:
        self.seen.setdefault(path, stamps([path])[0])
        return path

    def _list(self, folder: Path, problems: list[str]) -> list[Path]:
        try:
            names = os.listdir(self.watch(folder))
        except OSError as error:
            problems.append(_at(folder, f"{error.strerror}. Make it a folder that can be read."))
            return []
        return [folder / name for name in sorted(names) if not is_litter(name)]

    def _sort(self, folder: Path) -> None:
        before = len(self.problems)
        entries = self._list(folder, self.problems)
        names = [path.name for path in entries]
        if len(self.problems) > before:
            return
        # A skill may bundle a team.md, so its own file decides first.
        if TEAM not in names and _like(SKILL, entries):
            self.lone.append(self._expert(folder, entries))
        elif (team := self._team(folder, entries)).members or _like(TEAM, entries):
            self.teams.append(team)
        elif entries:
            self.lone.append(self._expert(folder, entries))

    def _team(self, folder: Path, entries: Sequence[Path]) -> TeamFolder:
        team = TeamFolder(folder)
        team.file = self._required(TEAM, folder, entries, team.problems)
        for path in entries:
            if path.name in (SKILL, FLOWS) or path in _like(CAPABILITIES, [path]):
                team.problems.append(_at(path, "It belongs in a member's folder. Move it there."))
            elif not os.path.isfile(path) and path.name != TEAM:
                self._member(team, path)
        return team

    def _member(self, team: TeamFolder, folder: Path) -> None:
        """A folder with nothing of an expert in it holds the team's data."""
        entries = self._list(folder, self.problems)
        if _like(SKILL, entries) or any(each.name in (CAPABILITIES, FLOWS) for each in entries):
            team.members.append(self._expert(folder, entries))
            return
        for path in entries:
            if os.path.isfile(path / SKILL):
                self.problems.append(_at(path / SKILL, f"It is too deep. Move it to {team.path}."))

    def _expert(self, folder: Path, entries: Sequence[Path]) -> ExpertFolder:
        expert = ExpertFolder(folder)
        expert.skill = self._required(SKILL, folder, entries, expert.problems)
        for path in _like(CAPABILITIES, entries):
            if path.name == CAPABILITIES:
                expert.capabilities = self.watch(path)
            else:
                expert.problems.append(_misnamed(path, CAPABILITIES))
        for path in entries:
            if path.name == FLOWS:
                self._flows(expert, path)
            elif path.name == TEAM:
                expert.problems.append(_at(path, "It belongs in the team's folder. Move it up."))
            elif closest(path.name, [FLOWS], 0.8) and any(path.glob("*.py")):
                expert.problems.append(_misnamed(path, FLOWS))
        return expert

    def _flows(self, expert: ExpertFolder, folder: Path) -> None:
        for path in self._list(folder, expert.problems):
            if path.name.startswith("_"):
                continue
            if path.suffix == ".py":
                expert.flows.append(self.watch(path))
            elif _NEARLY_PYTHON.search(path.name):
                expert.problems.append(_misnamed(path, _NEARLY_PYTHON.sub(".py", path.name)))

    def _required(
        self, name: str, folder: Path, entries: Sequence[Path], problems: list[str]
    ) -> Path | None:
        if folder / name in entries:
            return self.watch(folder / name)
        near = [_misnamed(path, name) for path in _like(name, entries)]
        problems += near or [_at(folder / name, "There is no such file. Add it.")]
        return None


def _like(name: str, entries: Sequence[Path]) -> list[Path]:
    """The files that have this name, or were probably meant to."""
    stem = name.removesuffix(".md")
    cutoff = 0.85 if name == CAPABILITIES else 0.75  # One slip is more of a short word.
    return [
        path
        for path in entries
        if path.name == name
        or (closest(_TEXT_ENDINGS.sub("", path.name), [stem], cutoff) and os.path.isfile(path))
    ]


def _misnamed(path: Path, name: str) -> str:
    return _at(path, f"Nothing of this name is read. Did you mean `{name}`?")


def _at(path: Path, problem: str) -> str:
    return clean(f"{path}, line 1: {problem}")
