"""What holds for every format, in English and in Japanese."""

import csv
import gzip
import io
import json
import sys
from contextlib import suppress
from functools import partial

import pytest
import xlsxwriter
from hypothesis import given
from hypothesis import strategies as st

import shiwake

ENGLISH = [
    ("text", "label"),
    ("The parcel is late, again", "shipping"),
    ('She said "refund" twice; no reply', "billing"),
    ("The café didn’t get it", "shipping"),
]
JAPANESE = [
    ("本文", "カテゴリ"),
    ("荷物がまだ届きません", "配送"),
    ("②の請求額が違います", "請求"),
    ("㈱山田の髙橋です。配達はいつですか", "配送"),
]


def records(table):
    return [dict(zip(table[0], row, strict=True)) for row in table[1:]]


def delimited(table, **dialect):
    text = io.StringIO()
    csv.writer(text, **dialect).writerows(table)
    return text.getvalue()


def xlsx(table):
    data = io.BytesIO()
    with xlsxwriter.Workbook(data, {"in_memory": True}) as book:
        sheet = book.add_worksheet()
        for number, row in enumerate(table):
            sheet.write_row(number, 0, row)
    return data.getvalue()


def parquet(table):
    import pyarrow.parquet

    data = io.BytesIO()
    pyarrow.parquet.write_table(pyarrow.Table.from_pylist(records(table)), data)
    return data.getvalue()


dumps = partial(json.dumps, ensure_ascii=False)
TEXT_FORMATS = {
    "csv": delimited,
    "tsv": partial(delimited, delimiter="\t"),
    "jsonl": lambda table: "".join(f"{dumps(record)}\n" for record in records(table)),
    "json": lambda table: dumps(records(table), indent=2),
    "fasttext": lambda table: "".join(f"__label__{label} {text}\n" for text, label in table[1:]),
}
FORMATS = {"xlsx": xlsx, "parquet": parquet} | {
    name: lambda table, write=write: write(table).encode() for name, write in TEXT_FORMATS.items()
}


def pairs(data):
    return list(zip(data.texts, data.labels, strict=True))


@pytest.mark.parametrize("table", [ENGLISH, JAPANESE], ids=["en", "ja"])
@pytest.mark.parametrize("kind", FORMATS)
def test_a_format_is_known_by_its_suffix_or_its_content(tmp_path, monkeypatch, kind, table):
    content = FORMATS[kind](table)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(content)))
    (tmp_path / f"a.{kind}").write_bytes(content)
    (tmp_path / f"a.{kind}.gz").write_bytes(gzip.compress(content))
    (tmp_path / "a.txt").write_bytes(content)
    for path in f"a.{kind}", f"a.{kind}.gz", "a.txt", "-":
        data = shiwake.read(path)
        assert pairs(data) == table[1:]
        assert f"({kind})" in data.notes[0]


@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize(
    ("table", "encoding"),
    [(ENGLISH, encoding) for encoding in ["utf-8-sig", "utf-16", "cp1252"]]
    + [(JAPANESE, encoding) for encoding in ["utf-8-sig", "utf-16", "cp932"]],
)
@pytest.mark.parametrize("kind", TEXT_FORMATS)
def test_encodings_and_line_endings_change_nothing(tmp_path, kind, table, encoding, newline):
    text = newline.join(TEXT_FORMATS[kind](table).splitlines())
    (tmp_path / "a.txt").write_bytes(text.encode(encoding))
    assert pairs(shiwake.read(tmp_path / "a.txt")) == table[1:]


texts = st.text(st.sampled_from([*'ab猫 ,;|"\\\r\n{[\x85\u2028']), min_size=1, max_size=8)


@pytest.mark.parametrize("kind", ["csv", "tsv", "jsonl", "json", "parquet"])
@given(st.lists(st.tuples(texts.filter(str.strip), st.sampled_from("xy")), min_size=1, max_size=5))
def test_what_is_written_is_read(tmp_path_factory, kind, rows):
    path = tmp_path_factory.getbasetemp() / f"written.{kind}"
    path.write_bytes(FORMATS[kind]([("text", "label"), *rows]))
    assert pairs(shiwake.read(path)) == rows


@pytest.mark.parametrize("kind", FORMATS)
@given(start=st.integers(0, 6000), length=st.integers(0, 5), patch=st.binary(max_size=3))
def test_a_damaged_file_is_read_or_refused(tmp_path_factory, kind, start, length, patch):
    content = bytearray(FORMATS[kind](JAPANESE))
    start %= len(content)
    content[start : start + length] = patch
    path = tmp_path_factory.getbasetemp() / f"damaged.{kind}"
    path.write_bytes(content)
    with suppress(shiwake.DataError):
        assert len(pairs(shiwake.read(path))) <= len(JAPANESE)


def test_parquet_keeps_types_and_lists(tmp_path):
    (tmp_path / "a.parquet").write_bytes(parquet([("text", "labels"), ("a", [1, 2]), (None, [3])]))
    assert shiwake.read(tmp_path / "a.parquet").labels == [[1, 2]]
    assert shiwake.read(tmp_path / "a.parquet", labelled=False).texts == ["a", ""]


def test_parquet_from_pandas_needs_no_pandas(tmp_path, python):
    import pyarrow.parquet

    when = pyarrow.array([10**18 + 1], pyarrow.timestamp("ns", "Asia/Tokyo"))
    columns = {"text": ["a"], "team": ["x"], "date": when, "__index_level_0__": [7]}
    pyarrow.parquet.write_table(pyarrow.table(columns), tmp_path / "a.parquet")
    (tmp_path / "pandas.py").write_text("raise ImportError")
    script = """
        import shiwake
        data = shiwake.read("a.parquet")
        print(data.columns, data.labels, data.rows[0]["date"])
    """
    assert python(script) == "['text', 'team', 'date'] ['x'] 2001-09-09 10:46:40+09:00"


def test_parquet_names_its_extra(tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "pyarrow", None)
    with pytest.raises(shiwake.MissingDependencyError, match=r'pip install "\.\[parquet\]"'):
        shiwake.read(tmp_path / "a.parquet")
