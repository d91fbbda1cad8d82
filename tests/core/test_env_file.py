import pytest

from iriis.core.env_file import change_env_file
from iriis.core.errors import SettingsError
from iriis.core.settings import read_env_file


@pytest.mark.parametrize(
    ("before", "value", "after"),
    [
        ("", "new", "A=new\n"),
        ("# Top\nB='x\nA=y'", "new", "# Top\nB='x\nA=y'\nA=new\n"),
        ("\n\nexport A='o # ld'  # Why\nB=1\n", "new", "\n\nexport A=new  # Why\nB=1\n"),
        ("A=o#ne\nB=1\nA=two\n", "new", "A=new\nB=1\n"),
        ("A= # Fill in\n", "new", "A=new # Fill in\n"),
        ("# A=old\nA=old # Why\n\nB=1\n", None, "# A=old\n# Why\n\nB=1\n"),
    ],
)
def test_only_the_value_changes(tmp_path, before, value, after):
    (path := tmp_path / ".env").write_text(before)
    change_env_file(path, {"A": value})
    assert path.read_text() == after


@pytest.mark.parametrize("value", ["#a", "a #b", "'", '"', "\\", "\\n\\'", "${HOME}", "a\nB=1"])
def test_a_value_stays_one_literal_value(tmp_path, value):
    change_env_file(tmp_path / ".env", {"A": value})
    assert read_env_file(tmp_path / ".env")[0] == {"A": value}


def test_a_link_stays_a_link(tmp_path):
    (tmp_path / ".env").symlink_to(tmp_path / "elsewhere")
    change_env_file(tmp_path / ".env", {"A": "1"})
    assert (tmp_path / "elsewhere").read_text() == "A=1\n"


def test_a_write_that_fails_leaves_no_copy_of_the_keys(tmp_path, monkeypatch):
    def full(_):
        raise OSError(28, "No space left on device")

    (path := tmp_path / ".env").write_text("A=1\n")
    monkeypatch.setattr("os.fsync", full)

    with pytest.raises(SettingsError, match="No space left"):
        change_env_file(path, {"GROQ_API_KEY": "secret"})

    assert {each.name: each.read_text() for each in tmp_path.iterdir()} == {".env": "A=1\n"}
