import pytest

from iriis.core.errors import SettingsError
from iriis.core.settings import ModelChoice, load_settings


def load(home, text="", encoding="utf-8", **environment):
    (home / ".env").write_bytes(text.encode(encoding))
    return load_settings({"IRIIS_HOME": str(home)} | environment)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_the_file_is_read_however_it_was_saved(tmp_path, encoding, newline):
    lines = ["IRIIS_PORT = 9000", "# café", "export GROQ_API_KEY='abc '", "OPENAI_API_KEY="]
    settings = load(tmp_path, newline.join(lines), encoding)
    assert (settings.port, settings.groq_key) == (9000, "abc")
    assert settings.model_choices == (ModelChoice("groq"),)


def test_the_environment_wins_and_keys_lose_their_newlines(tmp_path):
    settings = load(tmp_path, "IRIIS_PORT=1", IRIIS_PORT="2", IRIIS_KEYS="a, b,\n")
    assert (settings.port, settings.keys) == (2, ("a", "b"))
    assert settings.model_choices == (ModelChoice("local"),)


@pytest.mark.parametrize(
    ("line", "remedy"),
    [
        ("IRIIS_PORT=eighty", "integer"),
        ("IRIIS_PORT=70000", "65535"),
        ("IRIIS_TIMEZONE=Mars/Olympus", "Europe/Berlin"),
        ("IRIIS_TIMEZONE=Europe", "Europe/Berlin"),
        ("IRIIS_MODELS=gpt-5", "PROVIDER:MODEL"),
        ("IRIIS_MODELS=groq:x", "GROQ_API_KEY"),
        ("OPENAI_BASE_URL=localhost:8000", "https://"),
        ("IRIIS_PUBLIC_URL=https://example.com/iriis", "a host of its own"),
        ("IRIIS_TRUSTED_PROXIES=::1,caddy", "10.0.0.0/8"),
        ("IRIS_PORT=1", "Did you mean IRIIS_PORT"),
        ("IRIIS_PORT 80", "NAME=value"),
        ('GROQ_API_KEY="open', "quotes"),
    ],
)
def test_a_mistake_is_reported_with_file_line_and_remedy(tmp_path, line, remedy):
    with pytest.raises(SettingsError) as raised:
        load(tmp_path, f"# Settings\n\n\n{line}\n")
    assert f"{tmp_path / '.env'}, line 4" in str(raised.value) and remedy in str(raised.value)


def test_a_bad_key_is_not_quoted(tmp_path):
    with pytest.raises(SettingsError, match="The environment: GROQ_API_KEY") as raised:
        load(tmp_path, GROQ_API_KEY="hush hush")
    assert "hush" not in str(raised.value)
