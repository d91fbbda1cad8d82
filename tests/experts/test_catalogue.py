import os
import shutil
import time
from types import SimpleNamespace

import pytest
from typer.testing import CliRunner

from iriis.cli import app
from iriis.core.errors import IriisError
from iriis.core.experts import Grants, Source
from iriis.core.settings import Settings
from iriis.experts import library
from iriis.experts.bundled import bundled_files, read_bundled
from iriis.experts.compiling import Compilation

TEAM, SKILL, GRANTS = "news/TEAM.md", "news/editor/SKILL.md", "news/editor/capabilities.md"
FLOW = "news/editor/flows/publish.py"


def page(front, body=""):
    return f"---\n{front}\n---\n{body}"


def skill(name, more="", body="Do it well."):
    return page(f"name: {name}\ndescription: Café news.\n{more}", body)


FILES = {
    TEAM: page(
        "defaults:\n  servers: [web, clock]\n  memory: team\n  sources: [wire]\n"
        "sources:\n  wire:\n    file: data/wire.xml\n  spare:\n    url: https://example.com/a\n"
        "  day:\n    tool: files__list\n    arguments: {since: 2026-05-01}",
        "Sources: always cite two.",
    ),
    "news/data/wire.xml": "",
    SKILL: skill("editor"),
    GRANTS: page(
        "servers: {add: [shell, lamp], remove: [clock]}\ndesktop_servers: [lamp]\n"
        "clearance: full\nsources: [day]\npeers: [cook]"
    ),
    FLOW: "raise SystemExit\ndef run(ctx, inp): ...",
    "news/editor/flows/_shared.py": "",
    "news/checker/SKILL.md": skill("checker"),
    "cook/SKILL.md": skill("cook"),
}


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    return tmp_path_factory.mktemp("home")


@pytest.fixture
def build(home):
    def build(changes=None, encode=str.encode):
        shutil.rmtree(home / "experts", ignore_errors=True)
        for name, text in (FILES | (changes or {})).items():
            if text is not None:
                (path := home / "experts" / name).parent.mkdir(parents=True, exist_ok=True)
                path.write_bytes(encode(text) if name.endswith(".md") else text.encode())
        return Compilation(home).catalogue

    return build


def test_grants_are_laid_over_the_defaults_and_nothing_else_is_given(build, home):
    catalogue = build()
    checker, cook, editor = catalogue.experts.values()
    assert catalogue.problems == ()
    assert cook.grants == Grants(peers={"cook"})
    wire = Source("wire", file=home / "experts/news/data/wire.xml")
    assert checker.grants == Grants(
        {"web", "clock"}, "read", "team", (wire,), {"checker", "editor"}
    )
    day = Source("day", tool="files__list", arguments={"since": "2026-05-01"})
    assert editor.grants == Grants(
        {"web", "shell", "lamp"}, "full", "team", (day,), {"editor", "cook"}
    )
    assert editor.instructions == "Do it well.\n\nSources: always cite two."
    assert editor.flows == {"publish": home / "experts" / FLOW}


def test_a_lone_expert_defines_its_own_sources(build, home):
    cook = build({"cook/capabilities.md": page("sources:\n  add: {file: a.txt}")}).experts["cook"]
    assert cook.grants.sources == (Source("add", file=home / "experts/cook/a.txt"),)


def test_a_skill_written_for_another_agent_loads_and_gains_nothing(build):
    front = (
        "name: cook\ndescription: Use when: hungry\nlicense: MIT\nallowed-tools: Bash(git:*) Read\n"
        "argument-hint: [dish] [guests]\nmetadata:\n  servers: many\nmemory: project\n"
        "sources: [https://example.com]\ndescription_fr: Cuisine"
    )
    body = "```yaml\nservers: [a]\nmemory: 512Mi\n```\n---\nMemory: none"
    cook = build({"cook/SKILL.md": page(front, body), "cook/workflows/a.py": ""}).experts["cook"]
    assert (cook.description, cook.instructions) == ("Use when: hungry", body)
    assert cook.grants == Grants(peers={"cook"})


def test_files_are_read_however_they_were_saved(build, home):
    plain = build()
    for encoding in ("utf-8-sig", "utf-16", "cp1252"):
        assert build(encode=lambda t, e=encoding: t.replace("\n", " \r\n").encode(e)) == plain
    (home / "experts" / FLOW).write_text(FILES[FLOW], "utf-16")  # Python could not run it.
    assert "Save it as UTF-8" in Compilation(home).catalogue.problems[0]
    litter = ".DS_Store __MACOSX/a cook/._SKILL.md cook/capabilities.md~ cook/capabilities.md.bak"
    assert build(dict.fromkeys([*litter.split(), "news/editor/flows/.#a.py"], "?")) == plain


MISTAKES = [
    (GRANTS, page("clearence: read"), 2, "mean `clearance`"),
    (GRANTS, page("\nclearance: readwrite"), 3, "mean `read-write`"),
    (GRANTS, page("memory: true"), 2, "one of: none"),
    (GRANTS, page("memory: own\nmemory: team"), 3, "duplicate"),
    (GRANTS, page("servers:\n  - web\n  - clok"), 4, "mean `clock`"),
    (GRANTS, page("servers: web"), 2, "a list"),
    (GRANTS, page("servers:"), 2, "a list"),
    (GRANTS, page("servers: [web"), 3, "expected"),
    (GRANTS, page("servers:\n  ad: [web]"), 3, "mean `add`"),
    (GRANTS, page("servers: {remove: [shell]}"), 2, "not among the defaults"),
    (GRANTS, page("sources: [wires]"), 2, "mean `wire`"),
    (GRANTS, page("sources: {mine: {file: a}}"), 2, "in TEAM.md"),
    (GRANTS, page("peers: [cheker]"), 2, "mean `checker`"),
    (GRANTS, page("memory: own", "\nservers: [web]"), 5, "outside the front matter"),
    (GRANTS, "clearance: read", 1, "outside the front matter"),
    (GRANTS, "---\nclearance: read", 1, "never ends"),
    (GRANTS, page("clearance:read"), 2, "with the space"),
    (SKILL, page("name: editor\ndescripton: a"), 3, "mean `description`"),
    (SKILL, skill("edtor"), 2, "mean `editor`"),
    (SKILL, skill("editor", "clearance: full"), 4, "capabilities.md"),
    (SKILL, skill("editor", body="memory: team"), 6, "capabilities.md"),
    (SKILL, skill("editor", body="x" * 200_000), 1, "200 kB"),
    (FLOW, "\ndef run(ctx, inp)", 2, "not valid Python"),
    (FLOW, "async def run(ctx, inp): ...", 1, "no async"),
    (FLOW, "def run(ctx): ...", 1, "run(ctx, inp)"),
    (FLOW, "def run(ctx, inp): yield", 1, "yield"),
    (FLOW, "\ndef runn(ctx, inp): ...", 2, "mean `run`"),
    ("news/editor/capabilites.md", "", 1, "mean `capabilities.md`"),
    ("news/editor/capabilities.md.txt", "", 1, "mean `capabilities.md`"),
    ("news/editor/flows/a.py.txt", "", 1, "mean `a.py`"),
]


def test_a_mistake_is_placed_and_leaves_out_only_its_expert(build, home):
    for name, text, line, hint in MISTAKES:
        catalogue = build({name: text})
        [problem] = catalogue.problems
        assert problem.startswith(f"{home}/experts/{name}, line {line}: "), problem
        assert hint in problem
        assert list(catalogue.experts) == ["checker", "cook"]
        assert catalogue.experts["checker"].grants.peers == {"checker"}


def test_a_mistake_of_the_team_leaves_out_every_member(build):
    for old, new, hint in [
        ("  memory", "  memmory", "line 4: `defaults.memmory`"),
        ("    file", "    flie", "mean `file`"),
        ("https://", "htps://", "an address like"),
        ("files__", "file__", "mean `files`"),
        ("  wire:", "\twire:", "Indent with spaces"),
    ]:
        catalogue = build({TEAM: FILES[TEAM].replace(old, new)})
        [problem] = catalogue.problems
        assert hint in problem
        assert list(catalogue.experts) == ["cook"]


def test_mistakes_in_the_layout(build):
    for changes, hint, left in [
        ({SKILL: None, "news/editor/skill.md": ""}, "mean `SKILL.md`", "checker cook"),
        ({TEAM: None, "news/team.md": ""}, "mean `TEAM.md`", "cook"),
        ({"cook/flow/a.py": ""}, "mean `flows`", "checker editor"),
        ({"news/capabilities.md": ""}, "a member's folder", "cook"),
        ({"news/cook/SKILL.md": skill("cook")}, "this name too", "checker editor"),
        ({"My_Cook/SKILL.md": skill("My_Cook")}, "mean `my-cook`", "checker cook editor"),
        ({"news/a/b/SKILL.md": skill("b")}, "too deep", "checker cook editor"),
    ]:
        catalogue = build(changes)
        assert catalogue.problems
        assert all(hint in problem for problem in catalogue.problems), catalogue.problems
        assert list(catalogue.experts) == left.split()


def test_the_check_shows_the_grants_or_every_problem(build, home):
    def check():
        return CliRunner().invoke(app, ["experts", "check"], env={"IRIIS_HOME": str(home)})

    build()
    passed = check()
    assert passed.exit_code == 0
    assert "editor (team news)\n  servers    lamp, shell, web\n  clearance  full" in passed.output
    build({GRANTS: page("memory: a\nmemory: b\npeer: []"), FLOW: "", "news/data/wire.xml": None})
    failed = check()
    assert failed.exit_code == 1
    assert failed.output.endswith("5 problems.\n")


def test_the_library_follows_edits_and_looks_only_twice_a_second(build, home, monkeypatch):
    clock = SimpleNamespace(now=1, monotonic=lambda: clock.now, time=time.time)
    monkeypatch.setattr(library, "time", clock)
    shelf = library.Library(Settings(home=home))

    def later():
        clock.now += 0.5
        return shelf.current()

    shutil.rmtree(home / "experts", ignore_errors=True)
    assert not shelf.current().experts
    build()
    assert not shelf.current().experts
    first = later()
    assert len(first.experts) == 3
    assert later() is first
    (home / "experts" / GRANTS).write_text("")  # As an editor does before it writes.
    assert later() is first
    (home / "experts" / GRANTS).write_text(page("servers: [mail]"))
    assert "editor" not in later().experts
    (home / "mcp_servers.yaml").write_text("servers: {mail: {command: mail}}")
    assert later().experts["editor"].grants.servers == {"mail"}
    (home / "mcp_servers.yaml").unlink()
    os.mkfifo(home / "experts/cook/capabilities.md")
    assert list(later().experts) == ["checker"]


def test_a_skill_reads_its_own_references_and_nothing_else(build, home):
    cook = build(
        {"cook/references/soup.md": "Boil.", "cook/.secret": "", "cook/a.png": "\0\1" * 99}
    )
    cook = cook.experts["cook"]
    (cook.folder / "out.md").symlink_to(home / "experts" / TEAM)
    assert bundled_files(cook) == ["a.png", "references/soup.md"]
    assert read_bundled(cook, "./references/soup.md#stock") == "Boil."
    for path in ("out.md", "../news/TEAM.md", str(home / "experts" / TEAM), ".secret", "", "a\0"):
        with pytest.raises(IriisError, match="has no file"):
            read_bundled(cook, path)
    with pytest.raises(IriisError, match="not text"):
        read_bundled(cook, "a.png")
