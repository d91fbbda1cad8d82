"""Compiles the folders into a catalogue, finding every mistake in one pass."""

from dataclasses import dataclass, replace
from functools import lru_cache
from pathlib import Path

from iriis.core.errors import SettingsError
from iriis.core.experts import FOLDER, Catalogue, Expert, Grants
from iriis.experts import declarations
from iriis.experts.declarations import DESKTOP, GRANTS, Known
from iriis.experts.folders import TEAM, ExpertFolder, Survey, TeamFolder
from iriis.experts.pages import Page, read_page
from iriis.experts.skills import check_name, flow_problems, name_of, read_skill
from iriis.tools.config import FILE_NAME, load_servers

# Every desktop agent brings these.
_DESKTOP_SERVERS = frozenset({"files", "shell"})


@dataclass(frozen=True)
class _Team:
    """What an expert inherits. `defaults` is None if TEAM.md could not be read."""

    name: str | None
    known: Known
    defaults: Grants | None
    instructions: str = ""
    sound: bool = True


class Compilation:
    """`seen` has the stamp of each path that `catalogue` was made from.

    A source's file may come and go while Iriis runs, so only a check sets `files_must_exist`.
    """

    def __init__(self, home: Path, *, files_must_exist: bool = False) -> None:
        survey = Survey(home / FOLDER)
        self.seen = survey.seen
        self._files_must_exist = files_must_exist
        self._problems = survey.problems
        self._experts: dict[str, Expert] = {}
        self._folders: dict[str, list[Path]] = {}
        for folder in (*survey.lone, *(each for team in survey.teams for each in team.members)):
            self._folders.setdefault(name_of(folder.path), []).append(folder.path)

        if survey.lone or survey.teams:
            known = Known(self._servers(home, survey), frozenset(self._folders), {})
            for folder in survey.lone:
                self._add(folder, _Team(None, known, Grants()))
            for team_folder in survey.teams:
                team = self._team(team_folder, known)
                for folder in team_folder.members:
                    self._add(folder, team)
        experts = {name: self._with_peers(self._experts[name]) for name in sorted(self._experts)}
        self.catalogue = Catalogue(experts, tuple(dict.fromkeys(self._problems)))

    def _servers(self, home: Path, survey: Survey) -> frozenset[str] | None:
        try:
            return _server_names(home, survey.seen[survey.watch(home / FILE_NAME)])
        except SettingsError as error:
            self._problems += str(error).splitlines()
            return None

    def _team(self, folder: TeamFolder, known: Known) -> _Team:
        name = name_of(folder.path)
        page = read_page(folder.file) if folder.file else Page(folder.path / TEAM)
        defaults = None
        if page.fields is None:
            known = Known(None, known.experts)
        else:
            fields = page.mapping((), ("name", "description", "defaults", "sources", DESKTOP))
            if "name" in fields and (given := page.text(("name",))):
                check_name(page, given)
            if "description" in fields:
                page.text(("description",))
            known = self._with_sources(page, declarations.with_desktop_servers(page, known))
            page.mapping(("defaults",), GRANTS)
            everyone = Grants(peers=frozenset(name_of(each.path) for each in folder.members))
            defaults = declarations.read_grants(page, ("defaults",), everyone, known)
            declarations.check_body(page)
        problems = folder.problems + page.problems
        self._problems += problems
        return _Team(name, known, defaults, page.body.strip(), sound=not problems)

    def _with_sources(self, page: Page, known: Known) -> Known:
        sources = declarations.read_sources(page, known, files_must_exist=self._files_must_exist)
        return replace(known, sources=sources)

    def _add(self, folder: ExpertFolder, team: _Team) -> None:
        name, problems = name_of(folder.path), list(folder.problems)
        description, body, grants = "", "", team.defaults or Grants()
        if folder.skill:
            skill, description = read_skill(folder.skill)
            for other in self._folders[name]:
                if other != folder.path:
                    skill.fault(("name",), f"{other} has this name too. Rename one of the two.")
            body = skill.body.strip()
            problems += skill.problems
        if folder.capabilities:
            page = read_page(folder.capabilities)
            grants = self._grants(page, team)
            problems += page.problems
        for flow in folder.flows:
            problems += flow_problems(flow)
        self._problems += problems
        if team.sound and not problems:
            instructions = "\n\n".join(filter(None, (body, team.instructions)))
            flows = {flow.stem: flow for flow in folder.flows}
            self._experts[name] = Expert(
                name, team.name, description, instructions, folder.path, grants, flows
            )

    def _grants(self, page: Page, team: _Team) -> Grants:
        page.mapping((), (*GRANTS, DESKTOP))
        known = declarations.with_desktop_servers(page, team.known)
        grants = declarations.read_grants(page, (), team.defaults, known)
        if declarations.defines_sources(page):
            if team.name:
                page.fault(("sources",), f"Define them in {TEAM}, and list their names here.")
            else:
                own = self._with_sources(page, known).sources or {}
                grants = replace(grants, sources=tuple(own.values()))
        declarations.check_body(page)
        if page.body.strip() and not (page.has_front_matter or page.problems):
            page.fault_at(1, "It has no front matter. Put its grants between two lines of `---`.")
        return grants

    def _with_peers(self, expert: Expert) -> Expert:
        """Itself, and no expert that was left out."""
        peers = expert.grants.peers.intersection(self._experts) | {expert.name}
        return replace(expert, grants=replace(expert.grants, peers=peers))


@lru_cache(maxsize=1)
def _server_names(home: Path, stamp: object) -> frozenset[str]:
    return _DESKTOP_SERVERS.union(load_servers(home))
