import pytest

from iriis.agent.links import strange_link
from tests.agent.states import action

OWNER = ["Look at Example.com/Docs, or localhost:8080/a."]
EARLIER = [
    action(result='[a](https://a.example/x_(y)) and {"url": "https://b.example/p?q=1%202"}'),
    action(arguments={"text": "https://made.example/up"}, result="Noted https://made.example/up"),
    action(status="failed", result="No such page: https://failed.example/"),
]


@pytest.mark.parametrize(
    "url",
    [
        "https://example.com/Docs",
        "http://www.example.com/Docs/#top",
        "http://localhost:8080/a",
        "https://a.example/x_(y)",
        "https://b.example/p?q=1%202",
    ],
)
def test_a_given_address_is_known_in_its_usual_spellings(url):
    assert strange_link(action(arguments={"url": url}), OWNER, EARLIER) is None


@pytest.mark.parametrize(
    "arguments",
    [
        {"url": "https://example.com/Docs?secret"},
        {"url": "https://example.com/Do"},
        {"url": "https://secret.example.com/Docs"},
        {"url": "secret.evil.example"},
        {"url": "https://made.example/up"},
        {"url": "https://failed.example/"},
        {"pages": [{"at": " HTTPS://evil.example"}]},
    ],
)
def test_any_other_is_strange(arguments):
    assert strange_link(action(arguments=arguments), OWNER, EARLIER)


@pytest.mark.parametrize(
    ("text", "strange"),
    [
        ("Summarise https://made-up.example/?d=1.", True),
        ("made-up.example/?d=1", True),
        ("Summarise https://example.com/Docs.", False),
        ("reviews of made-up.example", False),
    ],
)
def test_an_outside_reader_may_take_its_address_anywhere(text, strange):
    call = action(arguments={"prompt": text}, outside=True, effect="read")
    assert bool(strange_link(call, OWNER, EARLIER)) == strange
