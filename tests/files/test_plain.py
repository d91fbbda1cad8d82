import pytest

from tests.files.documents import pieces_of, refusal_of, text_of

TABLE = '| name | price |\n| --- | --- |\n| Zoë, "Z" | 1234.5 |\n| two<br>lines | 2 |'
CLEAN = 'name,price\n"Zoë, ""Z""",1234.5\n"two\nlines",2\n'


@pytest.mark.parametrize(
    "data",
    [
        CLEAN,
        *(CLEAN.encode(e) for e in ("utf-8-sig", "utf-16", "utf-16-be", "utf-32", "cp1252")),
        CLEAN.replace("\n", "\r\n") + "\x1a",
        CLEAN.replace("\n", "\r"),
        "sep=,\n" + CLEAN,
        f"```csv\n{CLEAN}```\n",
        CLEAN.replace("two", "t\0wo"),
        '\nname, price,\n,,\n"Zoë, ""Z""", 1234.5,\n\n"two\nlines", 2,',
        'name;price\n"Zoë, ""Z""";1.234,5\n"two\nlines";2\n',
        'name\tprice\nZoë, "Z"\t1234,5\n"two\nlines"\t2\n',
        'name|price\nZoë, "Z"|1234.5\n"two\nlines"|2\n',
    ],
    ids=lambda _: "",
)
def test_a_table_reads_the_same_however_it_was_saved(tmp_path, data):
    assert text_of(tmp_path, "a.csv", data) == TABLE


def test_titles_stand_over_the_table(tmp_path):
    assert text_of(tmp_path, "a.csv", "Prices,\n\n" + CLEAN) == f"Prices\n\n{TABLE}"


@pytest.mark.parametrize(
    ("data", "last_row"),
    [
        ('a,b\n"open,1\nx,2\n', "| x | 2 |"),
        ('a\tb\n"Hi" she said\t1\n', '| "Hi" she said | 1 |'),
        ("a,b\nx|y,c\\|d\n", r"| x\|y | c\\\|d |"),
        ("a;b\nx;1,234\n", "| x | 1,234 |"),
        ("a;b\nx;1,2,3\ny;1,2\n", "| y | 1,2 |"),
        ("price\n1,5\n2,25\n", "| 2.25 |"),
        ("a,b\n007,1e5\n", "| 007 | 1e5 |"),
        ('a,b\n"x;y;z",1\n"p;q;r",2\n', "| p;q;r | 2 |"),
        ("a,b\n" + "1,2\n" * 600 + "1,2,3\n", "| 1 | 2 | 3 |"),
    ],
    ids=lambda each: each[:16],
)
def test_no_cell_loses_text(tmp_path, data, last_row):
    assert text_of(tmp_path, "a.csv", data).splitlines()[-1] == last_row


def test_a_few_words_are_enough_to_tell_the_encoding(tmp_path):
    for encoding, text in [
        ("cp932", "名前,年齢\n佐藤,30"),
        ("gbk", "姓名,城市\n张伟,北京"),
        ("big5", "姓名,城市\n陳大文,臺北"),
        ("cp949", "이름,도시\n김민수,서울"),
        ("cp1250", "imię;miasto\nPaweł;Łódź"),
        ("cp1251", "Имя;Город\nИван;Москва"),
        ("cp1252", "tea,£5\nIt’s 20° – 5 €"),
        ("cp1253", "όνομα,πόλη\nΝίκος,Αθήνα"),
        ("cp1254", "ad,şehir\nAyşe,İstanbul"),
        ("cp1255", "שם,עיר\nדוד,חיפה"),
        ("cp1256", "الاسم,المدينة\nأحمد,القاهرة"),
        ("utf-16-le", "これは日本語の文章です。" * 9 + "\n終"),
        ("cp1252", "plain words\n" * 100_000 + "naïve"),
    ]:
        assert text_of(tmp_path, "a.md", text.encode(encoding)) == text, encoding


def test_one_broken_byte_does_not_spoil_utf8(tmp_path):
    assert text_of(tmp_path, "a", "Grüße, Zoë ".encode() + b"\xff!") == "Grüße, Zoë \ufffd!"


def test_a_long_table_comes_in_pieces(tmp_path):
    data = "n,text\n" + "".join(f"{n},{'x' * 90}\n" for n in range(3000))
    texts = [piece.text for piece in pieces_of(tmp_path, "a.csv", data)]
    assert max(map(len, texts)) < 70_000
    assert len("\n".join(texts).splitlines()) == 3002


@pytest.mark.parametrize("name", ["a.csv", "a.txt"])
def test_blank_files_are_called_empty(tmp_path, name):
    assert "empty" in refusal_of(tmp_path, name, "\ufeff \r\n\r\n")
