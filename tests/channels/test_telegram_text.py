import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from iriis.channels.telegram.markdown import spans_of
from iriis.channels.telegram.parts import split, split_plain
from tests.standins.telegram import parse_html, units

FAMILY = "👨‍👩‍👧‍👦"


def html_of(markdown):
    return [part.html for part in split(spans_of(markdown))]


@pytest.mark.parametrize(
    ("markdown", "html"),
    [
        ("Ana <ana@example.com> & co", "Ana &lt;ana@example.com&gt; &amp; co"),
        ("<b>raw</b>", "&lt;b&gt;raw&lt;/b&gt;"),
        ("# Plan\n**a *b*** ~~c~~", "<b>Plan</b>\n\n<b>a <i>b</i></b> <s>c</s>"),
        ("**run `a<b`**", "<b>run </b><code>a&lt;b</code>"),
        ("```py\nx < 1\n```", '<pre><code class="language-py">x &lt; 1</code></pre>'),
        ("[a](https://x.test/?a=1&b=2)", '<a href="https://x.test/?a=1&amp;b=2">a</a>'),
        (
            "[a](tg://user?id=1) ![](https://x.test)",
            'a <a href="https://x.test">https://x.test</a>',
        ),
        ("> a\n>> b", "<blockquote>a\n\nb</blockquote>"),
        ("3. a\n   - b\n4. c", "3. a\n    • b\n4. c"),
        ("| a | b |\n|-|-|\n| 1 | 2 |", "<b>a</b> | <b>b</b>\n1 | 2"),
        ("snake_case_name and 2 * 3", "snake_case_name and 2 * 3"),
    ],
)
def test_markdown_becomes_telegrams_html(markdown, html):
    assert html_of(markdown) == [html]


def test_length_is_counted_in_utf16_and_without_tags():
    assert len(html_of(f"**{'&' * 4096}**")) == 1
    assert [units(part.plain) for part in split_plain("😀" * 2049)] == [4096, 2]


@pytest.mark.parametrize("emoji", [FAMILY, "🇩🇪", "👍🏽", "1️⃣"])
def test_no_emoji_is_cut(emoji):
    parts = [part.plain for part in split_plain("a" + emoji * 1500)]
    assert len(parts) > 1 and "".join(parts) == "a" + emoji * 1500
    assert {part.replace(emoji, "") for part in parts} == {"a", ""}


def test_a_cut_prefers_a_paragraph_and_reopens_a_code_block():
    first, second, third = html_of("word " * 600 + "\n\n```sh\n" + "echo hello\n" * 500 + "```")
    assert first.strip().endswith("word")
    for part in (second, third):
        assert part.startswith('<pre><code class="language-sh">echo hello\n')
        assert parse_html(part).strip().endswith("echo hello")


def test_no_message_has_more_links_than_telegram_keeps():
    parts = html_of("[a](https://x.test) " * 250)
    assert [part.count("<a ") for part in parts] == [100, 100, 50]


def test_plain_text_keeps_the_address_of_a_link():
    [part] = split(spans_of("See [the **plan**](https://x.test)."))
    assert part.plain == "See the plan (https://x.test)."


_PIECES = [
    *("**", "*", "`", "```\n", "\n", "\n\n", "> ", "- ", "# ", "|", "|-|\n", "~~", "<", "&", " "),
    *("[", "](https://x.test)", "![", "a", FAMILY * 150, "word " * 400, "\u0301" * 4200),
]


@settings(deadline=None, max_examples=150)
@given(st.lists(st.sampled_from(_PIECES), max_size=25).map("".join))
def test_telegram_takes_every_part_of_any_text_and_nothing_is_lost(markdown):
    spans = spans_of(markdown)
    parts = split(spans)
    texts = [parse_html(part.html) for part in parts]
    assert all(text.strip() and units(text) <= 4096 for text in texts)
    assert all(units(part.plain) <= 4096 for part in parts)
    assert "".join("".join(texts).split()) == "".join("".join(s.text for s in spans).split())
