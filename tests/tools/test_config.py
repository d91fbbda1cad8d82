import pytest

from iriis.core.errors import SettingsError
from iriis.tools.config import load_servers


def load(home, text, encoding="utf-8"):
    (home / "mcp_servers.yaml").write_bytes(text.encode(encoding))
    return load_servers(home)


@pytest.mark.parametrize("text", ["", "# nothing yet\n", "servers:\n", "servers:\n  web:\n"])
def test_an_empty_file_changes_nothing(tmp_path, text):
    shipped = load_servers(tmp_path)
    assert load(tmp_path, text) == shipped


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_the_owners_file_is_merged_field_by_field(tmp_path, encoding):
    text = "servers:\r\n  web:\r\n    keywords: [café, 404]\r\n    tools: {read_page: confirm}\r\n"
    web = load(tmp_path, text, encoding)["web"]
    assert (web.builtin, web.keywords) == ("web", ["café", "404"])
    assert web.tools == {"read_page": "confirm"}


@pytest.mark.parametrize(
    ("text", "line", "remedy"),
    [
        ("servers:\n  a:\n    comand: x\n", 3, "Did you mean `command`"),
        ("server:\n  a: {}\n", 1, "Did you mean `servers`"),
        ("servers:\n  web:\n    tools:\n      read_page: never\n", 4, "'auto', 'confirm' or"),
        ("servers:\n  a:\n    command: x\n    args: -y\n", 4, "a list"),
        ("servers:\n\n  a:\n    tier: auto\n", 3, "`command` or a `url`"),
        ("servers:\n  a:\n    transport: http\n    command: x\n", 2, "needs a `url`"),
        ("servers:\n  memory:\n    command: x\n", 2, "built-in server has this name"),
        ("servers:\n  - a\n", 1, "name: value"),
        ("just words\n", 1, "name: value"),
        ("servers:\n\ta: {}\n", 2, "spaces"),
        ("servers:\n  a: {url: x}\n  a: {url: y}\n", 3, "Keep one"),
    ],
)
def test_a_mistake_is_reported_with_file_line_and_remedy(tmp_path, text, line, remedy):
    with pytest.raises(SettingsError) as raised:
        load(tmp_path, text)
    assert f"{tmp_path / 'mcp_servers.yaml'}, line {line}:" in str(raised.value)
    assert remedy in str(raised.value)
