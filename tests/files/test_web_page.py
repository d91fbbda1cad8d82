import pytest

from tests.files.documents import refusal_of, text_of


@pytest.mark.parametrize(
    ("html", "expected"),
    [
        ("<title>T</title><h2>A <i>b</i></h2><p>c\n d<br>e<p>f", "T\n\n## A b\n\nc d\ne\n\nf"),
        ("<script>x</script><p hidden>x</p><p style='display: none'><b>x</b></p>a", "a"),
        ("<ol start=3><li><p>a</p><ul><li>b</ul><li>c</ol>", "3. a\n  - b\n4. c"),
        ("<a href='//a.example'>a</a> <a href='javascript:x'>b</a>", "[a](//a.example) b"),
        ("<a href=x><div>a</div><div>b</div></a>", "[a](x)\nb"),
        ("<img alt='A barn'><input value=5><input type=hidden value=x>", "[Picture: A barn] 5"),
        ("<pre>a\n  b</pre>", "a\n  b"),
        ("<html><body>a</body></html><p>b", "a\n\nb"),
        ("<b>" * 3000 + "deep", "deep"),
        (
            "<table><caption>C</caption><tr><th>a<th colspan=2>b"
            "<tr><td rowspan=2>c<td>d|<td>e<tr><td>f<td>g</table>",
            "C\n\n| a | b |  |\n| --- | --- | --- |\n| c | d\\| | e |\n| c | f | g |",
        ),
        (
            "<table><tr><td>Menu<td><table><tr><td>a<td>b</table></table>",
            "Menu\n\n| a | b |\n| --- | --- |",
        ),
    ],
    ids=lambda each: each[:16],
)
def test_all_that_is_visible_is_kept(tmp_path, html, expected):
    assert text_of(tmp_path, "a.html", html) == expected


@pytest.mark.parametrize(
    ("declared", "encoding", "text"),
    [
        ("shift_jis", "cp932", "髙橋"),
        ("iso-8859-1", "cp1252", "“Grüße”"),
        ("iso-8859-1", "utf-8", "Grüße"),
        ("utf-8", "cp1252", "Grüße"),
        ("utf-8", "utf-16", "Grüße"),
        ("base64", "cp1251", "Сегодня хорошая погода"),
    ],
)
def test_the_declared_encoding_is_used_unless_it_is_wrong(tmp_path, declared, encoding, text):
    page = f'<meta charset="{declared}"><p>{text}'.encode(encoding)
    assert text_of(tmp_path, "a.html", page) == text


def test_an_svg_gives_each_label_once(tmp_path):
    svg = (
        '<!DOCTYPE svg [<!ENTITY ns "http://www.w3.org/2000/svg">]><svg xmlns="&ns;">'
        '<style>x</style><text>Two<tspan y="9">lines</tspan></text>'
        "<switch><foreignObject><div>Whole</div></foreignObject><text>Wh…</text></switch></svg>"
    )
    assert text_of(tmp_path, "a", svg) == "Two lines\nWhole"
    assert "cut short" in refusal_of(tmp_path, "a", svg[:-9])
    assert "no text" in refusal_of(tmp_path, "a", "<svg><path/></svg>")
