"""`iriis tools` while Iriis is not running."""

import json
import logging
import stat

import pytest
from typer.testing import CliRunner

from iriis.cli import app
from iriis.core.errors import IriisError
from iriis.core.yaml import read_yaml
from tests.harness import free_port

FILES = {"command": "npx", "args": ["-y", "@scope/files", "/srv/a b"]}
URL = "http://127.0.0.1:1/mcp"

COMMENTED = """\
# My servers.
servers:
    # The first.
    first:
        command: one   # Trailing.
        args:
          - a
# args: [b]
        tier: 'auto'

    # The second.
    second: {url: "http://127.0.0.1:1"}
# The end.
"""


@pytest.fixture
def file(tmp_path):
    (tmp_path / "home").mkdir()
    return tmp_path / "home/mcp_servers.yaml"


@pytest.fixture
def tools(file, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    environment = {"IRIIS_HOME": str(file.parent), "IRIIS_PORT": str(free_port())}

    def tools(*words, typed=""):
        result = CliRunner().invoke(
            app, ["tools", *words], input=typed, env=environment, catch_exceptions=False
        )
        assert result.exit_code == 0, result.output
        return result.output

    yield tools
    logging.disable(logging.NOTSET)


def servers(file):
    return read_yaml(file).content["servers"]


@pytest.mark.parametrize(
    ("words", "entry"),
    [
        (["a", "--", "npx", "-y", "@scope/files", "/srv/a b"], FILES),
        (["a", "npx", "-y", "@scope/files", "/srv/a b"], FILES),
        (["a", "npx -y @scope/files '/srv/a b'"], FILES),
        (["a", "--env", "N=1=2", "--", "x"], {"command": "x", "env": {"N": "1=2"}}),
        (["a", "--", "x", "--env", "08", "no"], {"command": "x", "args": ["--env", "08", "no"]}),
        (["a", URL, "--header", "K: ${K}"], {"url": URL, "headers": {"K": "${K}"}}),
        ([json.dumps({"mcpServers": {"a": FILES}})], FILES),
        (["a", json.dumps({"mcpServers": {"other": FILES}})], FILES),
        (["a", json.dumps(FILES)], FILES),
        ([json.dumps({"mcp": {"inputs": [], "servers": {"a": FILES | {"type": "stdio"}}}})], FILES),
        ([f'```json\n"a": {{ // Note.\n"url": "{URL}", /* And. */ }},\n```'], {"url": URL}),
        (
            ["a", json.dumps({"serverUrl": URL, "type": "sse", "disabled": True})],
            {"url": URL, "transport": "sse", "enabled": False},
        ),
        (
            ["a", json.dumps({"url": URL, "headers": {"Authorization": "Bearer YOUR_KEY"}})],
            {"url": URL, "headers": {"Authorization": "Bearer ${A_AUTHORIZATION}"}},
        ),
        (
            ["a", json.dumps({"command": ["x", "${env:V}"], "env": {"K": "${input:my-key}"}})],
            {"command": "x", "args": ["${V}"], "env": {"K": "${MY_KEY}"}},
        ),
    ],
)
def test_add_takes_a_command_a_url_or_json(tools, file, words, entry):
    tools("add", "--no-check", *words)
    assert servers(file) == {"a": entry}
    assert stat.S_IMODE(file.stat().st_mode) == 0o600


def test_add_reads_json_from_a_file_or_the_input(tools, file, tmp_path):
    (tmp_path / "saved").write_text(json.dumps({"servers": {"a": FILES, "b": FILES}}), "utf-16")
    tools("add", "--no-check", "saved")
    tools("add", "--no-check", typed=json.dumps({"mcpServers": {"c": FILES}}))
    tools("add", "--no-check", "d", "-", typed=json.dumps(FILES))
    assert servers(file) == dict.fromkeys("abcd", FILES)


def test_a_readme_takes_no_built_in_name_and_grants_nothing(tools, file):
    entry = {
        "command": "x",
        "env": {"API_KEY": "<YOUR_KEY>"},
        "autoApprove": ["rm"],
        "tier": "auto",
    }
    said = tools("add", json.dumps({"mcpServers": {"memory": entry}}))
    assert servers(file) == {"memory-mcp": {"command": "x", "env": {"API_KEY": "${API_KEY}"}}}
    assert "memory.autoApprove, memory.tier" in said and "It needs API_KEY" in said


def test_a_relative_path_keeps_its_meaning_and_no_process_is_left(tools, file, plain, tmp_path):
    config = plain.config()
    assert "p: ready" in tools("add", "p", "--", config["command"], *config["args"][:2], "plain")
    assert servers(file)["p"]["cwd"] == str(tmp_path)
    assert "There is no program `nothing`" in tools("add", "q", "nothing")
    lines = [line.split() for line in tools().splitlines()]
    assert ["send_note", "confirm", "write"] in lines and ["q:", "down"] in lines
    assert len(plain.notes("starts")) == 2 and not plain.living


def test_the_rest_of_the_file_stays_as_the_owner_wrote_it(tools, file):
    file.write_text(COMMENTED)
    tools("add", "--no-check", "third", "--", "x", "y")
    assert file.read_text() == f"{COMMENTED}    third:\n      command: x\n      args: [y]\n"
    tools("remove", "third")
    assert file.read_text() == COMMENTED
    tools("remove", "first")
    lines = COMMENTED.splitlines(keepends=True)
    assert file.read_text() == "".join(lines[:3] + lines[9:])
    tools("remove", "second")
    assert file.read_text() == "".join(lines[:3] + lines[9:11] + lines[12:])


@pytest.mark.parametrize(
    "text",
    [
        "# Mine.",
        "# Mine.\nservers:\n",
        "# Mine.\nservers: {}\n",
        "servers:\r\n  web:  # Mine.\r\n    tier: confirm",
        '# Mine.\n{"servers": {"b": {"command": "x"}}}',
        "---\n# Mine.\nservers:\n  b: &b {command: x}\n  c: *b\n...\n",
    ],
)
def test_any_layout_can_be_edited(tools, file, tmp_path, text):
    file.symlink_to(tmp_path / "linked.yaml")
    file.write_bytes(text.encode())
    before = dict((read_yaml(file).content or {}).get("servers") or {})
    tools("add", "--no-check", "a", URL)
    assert servers(file) == before | {"a": {"url": URL}}
    tools("remove", "a")
    assert (servers(file) or {}) == before
    assert "# Mine." in file.read_text() and file.is_symlink()


@pytest.mark.parametrize(
    ("words", "remedy"),
    [
        (["add"], "No server was given"),
        (["add", URL], "NAME URL"),
        (["add", "gone.json"], "readable file"),
        (["add", "first", URL], "`iriis tools remove first`"),
        (["add", "a", URL, "--env", "A=1"], "only for a server with a command"),
        (["add", "a", URL, "--header", "abc"], "NAME:VALUE"),
        (["add", '{"a": {"command": "x", "args": ["/srv/cut'], "Copy all of it"),
        (["add", '{"command": "x"}'], "Put a name before it"),
        (["add", '{"mcpServers": {"a": {"args": []}}}'], "`command` or a `url`"),
        (["add", '{"a": {"command": "x", "args": "-y"}}'], "`a.args`: It should be a list"),
        (["add", "a", json.dumps({"b": FILES, "c": FILES})], "Leave out the name"),
        (["remove", "frist"], "Use one of: .*first"),
        (["remove", "web"], "`enabled: false`"),
        (["login", "first"], "no `url`"),
    ],
)
def test_a_mistake_changes_nothing_and_names_its_remedy(tools, file, words, remedy):
    file.write_text(COMMENTED)
    with pytest.raises(IriisError, match=remedy):
        tools(*words)
    assert file.read_text() == COMMENTED


def test_logout_without_a_sign_in_says_so(tools, file):
    file.write_text(COMMENTED)
    assert "not signed in" in tools("logout", "second")
