"""The manual names only pages, commands and settings that exist, and leaves out none."""

import re
from functools import cache
from pathlib import Path

import pytest
from markdown_it import MarkdownIt
from typer.main import get_command

from iriis.cli import app
from iriis.core.settings import Settings

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
IRIIS = get_command(app)
# What follows `iriis`, up to a comment, another command, or the `--` before a program's words.
COMMAND = re.compile(r"(?:^|\s)(?:iriis|scripts/run) +([a-z].*?)(?= +(?:#|--|[|>]|&&)(?: |$)|$)")


@cache
def tokens(page):
    blocks = MarkdownIt().enable("table").parse(page.read_text())
    return [token for block in blocks for token in (block, *(block.children or ()))]


def links(page):
    targets = (token.attrs.get("href") or token.attrs.get("src") for token in tokens(page))
    return [target for target in targets if target and "://" not in target]


def anchors(page):
    found = tokens(page)
    titles = (found[at + 1].content for at, t in enumerate(found) if t.type == "heading_open")
    return {re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in titles}


def resolves(page, link):
    path, _, anchor = link.partition("#")
    target = page.parent / path if path else page
    return target.exists() and (not anchor or anchor in anchors(target))


def commands(page):
    code = (t.content for t in tokens(page) if t.type in ("code_inline", "code_block", "fence"))
    return [found for text in code for line in text.splitlines() for found in COMMAND.findall(line)]


def exists(line):
    command = IRIIS
    for word in re.sub(r"""'[^']*'|"[^"]*"|[][]""", "", line).split():
        if word.startswith("-") and word != "-":
            flags = [flag for p in command.params for flag in (*p.opts, *p.secondary_opts)]
            if word.partition("=")[0] not in (*flags, "--help"):
                return False
        elif hasattr(command, "commands") and not (command := command.commands.get(word)):
            return False
    return True


def test_links_and_anchors_resolve():
    assert [(p.name, link) for p in PAGES for link in links(p) if not resolves(p, link)] == []


def test_the_readme_links_to_every_page():
    assert set(PAGES[1:]) <= {ROOT / link.partition("#")[0] for link in links(PAGES[0])}


def test_pages_that_the_code_names_exist():
    files = [*ROOT.glob("*.y*ml"), *ROOT.glob("src/**/*.py"), *ROOT.glob("web/src/**/*.ts*")]
    named = {path for f in files for path in re.findall(r"docs/[\w/-]+\.md", f.read_text())}
    assert named
    assert [path for path in named if not (ROOT / path).exists()] == []


def test_commands_and_flags_exist():
    assert [(p.name, line) for p in PAGES for line in commands(p) if not exists(line)] == []


def test_every_command_is_documented():
    documented = {line.split()[0] for page in PAGES for line in commands(page)}
    assert {name for name, command in IRIIS.commands.items() if not command.hidden} <= documented


def test_every_setting_is_documented():
    page = ROOT / "docs/configuration.md"
    documented = {token.content for token in tokens(page) if token.type == "code_inline"}
    assert {field.alias for field in Settings.model_fields.values() if field.alias} <= documented


@pytest.mark.parametrize("line", ["chats", "chat --loud", "flows pause ID", "keys add [--all]"])
def test_an_unknown_command_or_flag_is_caught(line):
    assert not exists(line)


@pytest.mark.parametrize("link", ["docs/nowhere.md", "docs/setup.md#nowhere", "#nowhere"])
def test_a_broken_link_is_caught(link):
    assert not resolves(PAGES[0], link)
