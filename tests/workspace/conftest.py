from uuid import uuid4

import pytest

from iriis.core.settings import Settings
from iriis.workspace.tree import Tree
from tests.workspace.repositories import repository


@pytest.fixture
def home(tmp_path, monkeypatch):
    """The user's home folder, which is the test's own."""
    (folder := tmp_path / "user").mkdir()
    monkeypatch.setenv("HOME", str(folder))
    monkeypatch.delenv("XDG_CONFIG_HOME", raising=False)
    return folder


@pytest.fixture
def open_tree(home, tmp_path):
    def open_tree(files, prepare=lambda root: None, **fields):
        prepare(root := repository(home / "app", files))
        defaults = {"home": home / ".iriis", "workspaces": tmp_path / "copies"}
        tree = Tree(Settings(repositories=(root,), **defaults | fields), uuid4(), root)
        tree.create()
        return tree

    return open_tree
