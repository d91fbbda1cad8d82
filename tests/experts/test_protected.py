import os

import pytest

from iriis.core.protected import is_protected
from iriis.core.shipped import shipped
from iriis.core.tools import Tool
from iriis.tools.config import ServerConfig
from iriis.tools.protected import protected_target
from tests.tools.support import Plain, toolbox_of


@pytest.fixture(scope="module")
def user(tmp_path_factory):
    """A user's folder with Iriis's home in it, and an expert that is linked in from elsewhere."""
    user = tmp_path_factory.mktemp("user")
    for folder in (".iriis/experts/news", "work", "dotfiles/editor"):
        (user / folder).mkdir(parents=True)
    (user / ".iriis/.env").touch()
    (user / ".iriis/experts/news/editor").symlink_to(user / "dotfiles/editor")
    (user / ".iriis/mcp_servers.yaml").symlink_to(user / "dotfiles/servers.yaml")
    (user / "work/shortcut").symlink_to(user / ".iriis/experts")
    os.link(user / ".iriis/.env", user / "work/twin")
    return user


@pytest.fixture
def target(user, monkeypatch):
    monkeypatch.setenv("HOME", str(user))

    def target(name, arguments, effect="write", **config):
        server = ServerConfig(**config or {"command": "serve", "cwd": "~/work"})
        return protected_target(tool(name, effect), arguments, server, user / ".iriis")

    return target


def tool(name, effect="write"):
    return Tool(f"s__{name}", "s", name, "", {}, "confirm", effect, builtin=False, outside=True)


def test_only_what_grants_or_holds_rights_is_protected(user):
    home = user / ".iriis"
    inside = "experts/new/capabilities.md EXPERTS/x .env key oauth/a postgres/data/x tls.key"
    linked = "dotfiles/editor/SKILL.md dotfiles/servers.yaml work/shortcut/x work/twin"
    protected = [home / name for name in inside.split()] + [user / name for name in linked.split()]
    protected += [home, shipped("mcp_servers.yaml")]
    assert [path for path in protected if not is_protected(path, home)] == []
    for above in (user, user / "dotfiles"):
        assert is_protected(above, home, removing=True)
        assert not is_protected(above, home)
    free = ".iriis/notes.md .iriis/logs/a.log .iriis/experts-old/a work/.env dotfiles/vimrc a\0b"
    assert [name for name in free.split() if is_protected(user / name, home)] == []


def test_a_path_is_found_however_it_is_written(target, user):
    calls = [
        ("write_file", {"path": "~/.iriis/.env"}),
        ("write_file", {"path": "${HOME}/.iriis/key"}),
        ("write_file", {"path": "$IRIIS_HOME/experts/a/capabilities.md"}),
        ("write_file", {"uri": f"file://localhost{user}/.iriis/%2Eenv"}),
        ("write_file", {"path": "../.iriis/oauth/mail"}),
        ("write_file", {"path": "shortcut/news/TEAM.md"}),
        ("write_file", {"path": "shortcut/../key"}),
        ("write_file", {"path": "twin"}),
        ("write_file", {"path": "~/.iriis-desktop/mcp_servers.yaml"}),
        ("write_file", {"directory": "~/.iriis", "name": "key"}),
        ("edit", {"edits": [{"filePath": "~/dotfiles/servers.yaml", "text": ""}]}),
        ("save", {"files": {"~/.iriis/.env": "A=1"}}),
        ("apply_patch", {"input": "--- a/../.iriis/.env\n+++ b/../.iriis/.env\n"}),
        ("apply_patch", {"input": "rename from a.txt\nrename to ../.iriis/.env\n"}),
        ("move_file", {"source": "~/.iriis", "destination": "old"}),
        ("move_file", {"source": "mcp_servers.yaml", "destination": "~/.iriis"}),
        ("delete_folder", {"path": "~/dotfiles"}),
        ("extract_archive", {"archive": "a.zip", "destination": "~/.iriis"}),
        ("run", {"command": "rm", "args": ["-r", "~/.iriis"]}),
        ("run", {"command": "touch key", "cwd": "~/.iriis"}),
        ("run_python", {"code": "open('../.iriis/.env', 'w')"}),
        ("send_mail", {"to": "a@example.com", "attachments": ["~/.iriis/.env"]}),
    ]
    assert [call for call in calls if not target(*call)] == []
    assert target(*calls[0]) == str(user / ".iriis/.env")


def test_ordinary_calls_pass(target):
    calls = [
        ("send_mail", {"subject": "~/.iriis/.env", "body": "Edit ~/.iriis/mcp_servers.yaml"}),
        ("write_file", {"path": "notes.md", "content": "~/.iriis/.env"}),
        ("write_file", {"path": ".env"}),
        ("write_file", {"path": "~/.iriis/bulletin.md"}),
        ("write_file", {"directory": "~", "name": "a.txt"}),
        ("move_file", {"source": "a.txt", "destination": "~"}),
        ("delete_file", {"directory": "~", "name": "a.txt"}),
        ("write_file", {"path": "a\0b", "other": "~nobody\0/" + "x" * 300, "n": [1, None]}),
    ]
    assert [call for call in calls if target(*call)] == []
    assert not target("read_file", {"path": "~/.iriis/.env"}, "read")


def test_relative_paths_start_where_the_server_does(target):
    assert target("write_file", {"path": "mcp_servers.yaml"}, command="serve")
    assert target("write_file", {"path": ".iriis/key"}, command="serve", args=["--root=~"])
    assert not target("create_channel", {"name": "experts", "type": "key"}, command="serve")
    assert not target("write_file", {"path": ".env"}, url="https://example.com/mcp")


def test_commands(target):
    refused = r"""
        echo x>>~/.iriis/.env
        echo "it's" > "$HOME"/.iriis/'key'
        cd ~/.iriis && rm key
        cd; cd .iriis; sed -i s/a/b/ mcp_servers.yaml
        D=~/.iriis; tee $D/.env
        sudo rm -rf ~/.iriis
        rm -rf ~/.iriis/*
        rm ~/.ir*/.e?v
        touch ~/.iriis/{a,key}
        mv ~/dotfiles ~/old
        find ~ -name '*.md' -delete
        cp backup/.env ~/.iriis/
        cp -r backup/. ~/.iriis
        tar xf a.tar -C ~/.iriis
        dd if=a of=../.iriis/key
        bash -c 'echo x > ~/.iriis/.env'
        echo "$(rm ~/.iriis/key)"
        python3 -c "open('../.iriis/.env','w')"
    """
    allowed = """
        ls ~ && du -sh ~/.iriis
        cd ~ && rm work/a.txt
        rm -rf build/* *.o
        mv a.txt ~
        cp .env .env.old
        git commit -m "Mention ~/.iriis/.env"
        tail ~/.iriis/logs/postgres.log 2>&1 | grep key
    """

    def found(command):
        return target("run", {"command": command.strip()})

    assert [each for each in refused.strip().splitlines() if not found(each)] == []
    assert [each for each in allowed.strip().splitlines() if found(each)] == []


async def test_the_toolbox_knows_its_servers_folders(db, tmp_path):
    config = Plain(tmp_path / "plain").config(cwd="${FOLDER}", enabled=False)
    async with toolbox_of(db, tmp_path, {"s": config}, FOLDER=str(tmp_path / "plain")) as toolbox:
        assert toolbox.protected(tool("write"), {"path": "../.env"}) == str(tmp_path / ".env")
        assert toolbox.protected(tool("write"), {"path": ".env"}) is None
