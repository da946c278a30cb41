"""Encodings, gzip and standard input."""

import gzip
import io
import os
import subprocess
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

import shiwake

JAPANESE = ["荷物がまだ届きません", "請求額が違うので確認してください", "ログインできません"]
WINDOWS_JAPANESE = [*JAPANESE, "②の件、㈱山田の髙橋です"]
ENGLISH = ["The café didn’t open", "It cost €5 — far too much", "A naïve “review”"]
CHINESE = ["我的包裹还没有到", "账单金额不对，请帮我确认一下", "我无法登录我的账户"]
KOREAN = ["택배가 아직 도착하지 않았습니다", "청구 금액이 잘못되었습니다", "로그인이 안 됩니다"]
RUSSIAN = ["Посылка до сих пор не пришла", "В счёте указана неверная сумма", "Не могу войти"]
ASCII = ["The parcel has not come yet"] * 10_000


def table(texts):
    return "text,label\r\n" + "".join(f"{text},a\r\n" for text in texts)


@pytest.fixture
def read(tmp_path):
    def read(data, name="data.csv", **options):
        (tmp_path / name).write_bytes(data)
        return shiwake.read(tmp_path / name, **options)

    return read


@pytest.mark.parametrize(
    ("encoding", "texts"),
    [
        ("utf-8-sig", WINDOWS_JAPANESE),
        ("utf-16", WINDOWS_JAPANESE),
        ("utf-16", ENGLISH),
        ("utf-16-le", ASCII[:3]),
        ("utf-16-be", JAPANESE),
        ("utf-32", JAPANESE),
        ("cp932", WINDOWS_JAPANESE),
        ("euc-jp", JAPANESE),
        ("iso-2022-jp", JAPANESE),
        ("cp1252", ENGLISH),
        ("gb18030", CHINESE),
        ("cp949", KOREAN),
        ("cp1251", RUSSIAN),
        ("cp932", JAPANESE * 2_000 + WINDOWS_JAPANESE),
        ("cp1252", ASCII + ENGLISH),
        ("utf-8", ASCII + JAPANESE),
        ("cp932", ASCII + WINDOWS_JAPANESE),
        ("euc-jp", ASCII + JAPANESE),
        ("iso-2022-jp", ASCII + JAPANESE),
        ("cp1251", ASCII + RUSSIAN),
    ],
)
@pytest.mark.parametrize("has_chardetng", [True, False])
def test_each_encoding_gives_the_same_texts(read, monkeypatch, encoding, texts, has_chardetng):
    if not has_chardetng:
        monkeypatch.setitem(sys.modules, "chardetng_py", None)
    data = read(table(texts).encode(encoding))
    assert (data.texts, data.columns) == (texts, ["text", "label"])
    assert any("--encoding" in note for note in data.notes) != encoding.startswith("utf-8")


@pytest.mark.parametrize(
    "text", ["~{hello there~} +AGEAYg- x", "\x1b[32m" + "green " * 50, '<meta charset="sjis">é']
)
def test_utf8_is_not_taken_for_what_it_resembles(read, text):
    assert read(text.encode(), "a.txt", labelled=False).texts == [text]


@given(st.text(st.characters(codec="utf-8", exclude_categories=["Cc"]), max_size=30))
def test_valid_utf8_is_never_misread(tmp_path_factory, text):
    path = tmp_path_factory.getbasetemp() / "utf8.txt"
    path.write_bytes(f"> {text}".encode())
    assert shiwake.read(path, reader="lines", labelled=False).texts == [f"> {text}"]


@pytest.mark.parametrize("texts", [JAPANESE, ENGLISH])
@pytest.mark.parametrize("damage", [b"\xff,a\r\n", b"it\x92s,a\r\n", b"\xe8\x8d"])
@pytest.mark.parametrize("encoding", [None, "utf-8"])
def test_damaged_utf8_is_refused_at_its_line(read, texts, damage, encoding):
    with pytest.raises(shiwake.DataError, match=r"data\.csv, line 5: .* not valid utf-8"):
        read(table(texts).encode() + damage, encoding=encoding)


def test_a_named_encoding_is_obeyed(read):
    assert read(table(["é"]).encode(), encoding="latin-1").texts == ["Ã©"]
    assert read(table(["髙②"]).encode("cp932"), encoding="Shift_JIS").texts == ["髙②"]
    with pytest.raises(shiwake.DataError, match=r"line 2: .* not valid utf-8"):
        read(table(JAPANESE).encode("cp932"), encoding="utf8")


@pytest.mark.parametrize("name", ["klingon", "base64", "idna"])
def test_an_unknown_encoding_is_refused(read, name):
    with pytest.raises(shiwake.SettingsError, match=name):
        read(b"text,label\n", encoding=name)


def test_the_locale_changes_nothing_and_no_other_formats_library_is_loaded(tmp_path):
    (tmp_path / "a.csv").write_bytes(table(JAPANESE).encode())
    script = (
        "import shiwake, sys; print(ascii(shiwake.read('a.csv').texts));"
        "print({'pyarrow', 'python_calamine', 'bs4'} & set(sys.modules))"
    )
    locale = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    output = subprocess.check_output(
        [sys.executable, "-c", script], cwd=tmp_path, env=os.environ | locale, text=True
    )
    assert output.splitlines() == [ascii(JAPANESE), "set()"]


@pytest.mark.parametrize("name", ["photo.csv", "photo"])
def test_a_picture_is_not_text(read, name):
    with pytest.raises(shiwake.plugin.NotTextError, match="is not text"):
        read(b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR" + bytes(range(256)), name)


@pytest.mark.parametrize("name", ["a.csv.gz", "a.CSV.GZ", "a.gz", "a.csv"])
def test_gzip_is_known_by_its_content(read, name):
    assert read(gzip.compress(table(JAPANESE).encode("cp932")), name).texts == JAPANESE


def test_damaged_gzip_is_refused(read):
    packed = gzip.compress(table(JAPANESE).encode())
    for damaged in packed[:-9], packed[:20] + b"oops" + packed[24:], packed + b"junk":
        with pytest.raises(shiwake.DataError, match=r"a\.gz: the gzip data is damaged"):
            read(damaged, "a.gz")


def test_gzip_that_would_fill_the_memory_is_refused(read):
    with pytest.raises(shiwake.DataError, match="unpacks to more than 100 MB"):
        read(gzip.compress(b"a" * 1_000_000) * 200, "a.csv.gz")


def test_standard_input_is_decoded_like_a_file(monkeypatch):
    piped = io.BytesIO(gzip.compress(table(WINDOWS_JAPANESE).encode("cp932")))
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(piped))
    data = shiwake.read("-")
    assert data.texts == WINDOWS_JAPANESE
    assert data.notes[1].startswith("Decoded standard input as cp932.")


def test_standard_input_may_have_no_bytes(monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.StringIO("遅い\n\nlate\n"))
    assert shiwake.read("-", labelled=False).texts == ["遅い", "", "late"]


@pytest.mark.parametrize("name", ["gone.csv", "gone.json", "gone"])
def test_a_missing_file_is_named(tmp_path, name):
    with pytest.raises(shiwake.MissingFileError, match=f"Cannot read .*{name}"):
        shiwake.read(tmp_path / name)
