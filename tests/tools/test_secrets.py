import json
from urllib.parse import quote

import pytest

from iriis.core.secrets import hold_secrets_among, redact

RANDOM = "aB3dE5gH7jK9mN1pQ2sT4vW6yZ8bC0eF3hJ5"


@pytest.mark.parametrize(
    "shape",
    [
        "sk-proj-{}",
        "ghp_{}",
        "xoxb-{}",
        "AIza{}",
        "eyJhbGciOiJub25lIn0.{}.c2ln",
        "Authorization: Bearer {}",
        "authorization: Basic {}",
        "postgres://me:{}@db/main",
        "https://example.com/?api_key={}&q=1",
        'GITHUB_TOKEN="{}"',
        "AWS_SECRET_ACCESS_KEY={}",
        "DB_PASS={}",
        "Set-Cookie: session={}; Path=/",
        '{{"client_secret": "{}"}}',
        '{{\\"password\\": \\"{}\\"}}',
        "-----BEGIN RSA PRIVATE KEY-----\n{}\n-----END RSA PRIVATE KEY-----",
    ],
)
def test_what_looks_like_a_secret_is_masked(shape):
    masked = redact(f"before {shape.format(RANDOM)} after")
    assert RANDOM[:8] not in masked and masked.startswith("before ") and masked.endswith(" after")


@pytest.mark.parametrize(
    "text",
    [
        "The bearer of this letter knows the secret: kindness.",
        f'{{"next_page_token": "{RANDOM}", "id": "{RANDOM}"}}',
        "commit 6f8344a9c2d1e0b7a5f4c3d2e1f0a9b8c7d6e5f4",
        "password: str = getpass()",
        "api_key=${API_KEY}",
        "ssh://git@example.com:22/task-management-for-small-teams",
    ],
)
def test_ordinary_text_and_ids_are_left(text):
    assert redact(text) == text


def test_a_secret_that_we_hold_is_masked_however_it_is_written():
    secret = 'fake "held" 1/2'
    hold_secrets_among({"MY_KEY": secret, "CITY": "Llanfair 1234", "DB_PASSWORD": "postgres"})
    for written in (secret, quote(secret, safe=""), json.dumps(secret)[1:-1]):
        assert redact(f"<{written}>") == "<[redacted]>"
    assert redact("Llanfair 1234 runs postgres") == "Llanfair 1234 runs postgres"
