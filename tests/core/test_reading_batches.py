"""However an input is divided, it is read as it is read whole."""

import csv
import gzip
import io
import json
import os
import random
import sys
import threading
from dataclasses import asdict

import pytest
import xlsxwriter
from hypothesis import given
from hypothesis import strategies as st

import shiwake

BY_ROW = ["texts", "labels", "rows", "row_numbers", "files", "sheets", "notes"]
SIZES = [{"batch_rows": 1}, {"batch_characters": 1}, {"batch_rows": 2, "batch_characters": 400}]
"""The first are held from one reading; the second are read again."""


def joined(*paths, **options):
    first, *others = map(asdict, shiwake.read_batches(*paths, **options))
    for batch in others:
        assert batch["texts"]
        for name in BY_ROW:
            first[name] += batch.pop(name)
        for name, values in batch.pop("fields").items():
            first["fields"][name] += values
        assert batch.items() <= first.items()
    return first


def outcome(read, *paths, **options):
    """By repr, which tells True from 1."""
    try:
        return repr(read(*paths, **options))
    except shiwake.DataError as error:
        return str(error)


def whole(*paths, **options):
    return asdict(shiwake.read(*paths, **options))


def assert_streams(*paths, **options):
    expected = outcome(whole, *paths, **options)
    for size in SIZES:
        assert outcome(joined, *paths, **options, **size) == expected


def write(path, records):
    kind, names = path.suffix, ["text", "label"]
    table = [names, *([record[name] for name in names] for record in records)]
    if kind in (".csv", ".tsv"):
        with path.open("w", encoding="utf-8", newline="") as file:
            csv.writer(file, delimiter="," if kind == ".csv" else "\t").writerows(table)
    elif kind == ".xlsx":
        with xlsxwriter.Workbook(path, {"in_memory": True}) as book:
            sheet = book.add_worksheet()
            for number, row in enumerate(table):
                sheet.write_row(number, 0, row)
    elif kind == ".parquet":
        import pyarrow.parquet

        pyarrow.parquet.write_table(pyarrow.Table.from_pylist(records), path, row_group_size=2)
    else:
        lines = "".join(f"{json.dumps(record)}\n" for record in records)
        content = {
            ".jsonl": lines,
            ".gz": lines,
            ".json": json.dumps(records, indent=1),
            ".train": "".join(f"__label__{label} {text}\n" for text, label in table[1:]),
            ".txt": "".join(f"{text}\n" for text, _ in table[1:]),
        }[kind].encode()
        path.write_bytes(gzip.compress(content) if kind == ".gz" else content)
    return path


texts = st.sampled_from(["late", "返金", "", " ", 'a "b", c', "a\nb", "text"])
labels = st.sampled_from(["a", "A", "", "label", "a;b"])
modes = st.sampled_from([True, False, "optional"])
KINDS = ["csv", "tsv", "xlsx", "parquet", "jsonl", "gz", "json", "train", "txt"]


@given(
    st.lists(st.fixed_dictionaries({"text": texts, "label": labels}), max_size=7),
    modes,
    st.sampled_from([None, ";"]),
)
def test_every_format_streams(tmp_path_factory, records, labelled, separator):
    for kind in KINDS:
        path = write(tmp_path_factory.getbasetemp() / f"streamed.{kind}", records)
        assert_streams(path, labelled=labelled, label_separator=separator, encoding="utf-8")


answers = st.sampled_from(["a", "1", 1, 2.0, True, None, ["a", 1], [], {"no": 1}])
ragged = st.fixed_dictionaries(
    {"body": texts}, optional={"label": answers, "tags": answers, "text": texts, "size": answers}
)


@given(st.lists(st.lists(ragged, max_size=6), min_size=1, max_size=2), modes, st.booleans())
def test_late_columns_and_label_types_count_from_the_start(tmp_path_factory, files, mode, fields):
    paths = [tmp_path_factory.getbasetemp() / f"ragged{at}.jsonl" for at in range(len(files))]
    for path, records in zip(paths, files, strict=True):
        path.write_text("\n".join(map(json.dumps, records)))
    assert_streams(*paths, labelled=mode, fields=["size"] if fields else None)


def test_the_last_row_decides_for_the_first(tmp_path):
    records = [{"body": "x", "text": "one", "tags": "no", "label": 1}] * 20
    records = [{"body": "x", "tags": "no"}, *records, {"text": "two", "label": ["a"], "late": 1}]
    (tmp_path / "a.jsonl").write_text("\n".join(map(json.dumps, records)))
    first = next(shiwake.read_batches(tmp_path / "a.jsonl", batch_characters=1))
    assert (first.texts, first.labels, first.total) == (["one"], [["1"]], 21)
    assert first.columns == ["body", "tags", "text", "label", "late"]
    assert first.notes[1:] == [
        "Left out 1 row with no text or label (line 1).",
        "The labels are of several types, so all were read as text.",
    ]


def test_a_folder_streams(tmp_path):
    for number in range(24):
        (folder := tmp_path / ["a", "b", ""][number % 3]).mkdir(exist_ok=True)
        (folder / f"{number:02}.txt").write_text("word " * (number % 4))
    assert_streams(tmp_path)
    assert_streams(tmp_path, labelled=False)
    assert shiwake.read(tmp_path).notes[1].endswith("'11.txt', '14.txt' and 3 more).")


def test_standard_input_and_pipes_are_read_again(tmp_path, monkeypatch):
    content = b"text,label\n" + b"late,a\n" * 30
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(content)))
    os.mkfifo(pipe := tmp_path / "pipe")
    threading.Thread(target=pipe.write_bytes, args=[gzip.compress(content)], daemon=True).start()
    assert joined("-", pipe, batch_characters=1)["texts"] == ["late"] * 60


def test_batches_are_bounded_by_rows_and_by_every_column(tmp_path):
    path = tmp_path / "a.csv"
    path.write_text("text,other\n" + f"a,{'b' * 1000}\n" * 10)
    for size in {"batch_rows": 4}, {"batch_characters": 4000}:
        assert list(map(len, shiwake.read_batches(path, labelled=False, **size))) == [4, 4, 2]
    with pytest.raises(shiwake.SettingsError, match="batch_rows must be"):
        next(shiwake.read_batches(path, batch_rows=0))


def test_a_file_that_changes_meanwhile_is_refused(tmp_path):
    path = write(tmp_path / "a.jsonl", [{"text": "late", "label": "a"}] * 3)
    batches = shiwake.read_batches(path, batch_characters=1)
    next(batches)
    path.write_bytes(path.read_bytes() * 2)
    with pytest.raises(shiwake.DataError, match="changed while it was being read"):
        list(batches)


values = st.sampled_from(["a😀\\\n" * 9, -12.5e-9, float("-inf"), None, [True, {"b": 12345}]])


@given(st.lists(values, max_size=4), st.integers(0, 400), st.sampled_from(["", "x", '"', "\n]"]))
def test_json_is_the_same_wherever_its_pieces_end(tmp_path_factory, cells, place, damage):
    records = [{"text": "late", "other": cell} for cell in cells]
    text = json.dumps(records, indent=1)
    path = tmp_path_factory.getbasetemp() / "pieces.json"
    path.write_text(text[:place] + damage + text[place:])
    options = {"labelled": False, "reader": "json", "encoding": "utf-8"}
    expected = outcome(whole, path, **options)
    for block in 1, 7:
        with pytest.MonkeyPatch.context() as patch:
            patch.setattr("shiwake._util.decoding.BLOCK", block)
            assert outcome(whole, path, **options) == expected
            assert damage or shiwake.read(path, **options).rows == records


@pytest.mark.parametrize("shift", range(3))
def test_utf8_is_found_after_any_amount_of_ascii(tmp_path, monkeypatch, shift):
    monkeypatch.setattr("shiwake._util.decoding.BLOCK", 100)
    lines = ["a" * (1000 + shift), *["荷物がまだ届きません"] * 50]
    (tmp_path / "a.txt").write_bytes("\n".join(lines).encode())
    assert shiwake.read(tmp_path / "a.txt", labelled=False).texts == lines


def test_bytes_that_go_wrong_past_the_sample_are_refused_at_their_line(tmp_path, monkeypatch):
    monkeypatch.setattr("shiwake._util.decoding.BLOCK", 100)
    (tmp_path / "a.txt").write_bytes("荷物がまだ届きません\r\n".encode() * 50 + b"\xff")
    with pytest.raises(shiwake.DataError, match="line 51: some bytes are not valid utf-8"):
        shiwake.read(tmp_path / "a.txt", labelled=False)


def test_an_unclosed_quote_does_not_take_in_the_whole_file(tmp_path, monkeypatch):
    monkeypatch.setattr("shiwake_plugins.readers.delimited.LARGEST_CELL", 100)
    table = 'text,label\n"open,a\n' + "late,a\n" * 30
    (tmp_path / "a.csv").write_text(table)
    (tmp_path / "a.tsv").write_text(table.replace(",", "\t"))
    limit = csv.field_size_limit()
    try:
        with pytest.raises(shiwake.DataError, match=r"line 2: a cell has more .* double quote"):
            shiwake.read(tmp_path / "a.csv")
        assert len(shiwake.read(tmp_path / "a.tsv")) == 31
    finally:
        csv.field_size_limit(limit)


def test_gzip_of_real_text_may_be_of_any_size(tmp_path, monkeypatch):
    monkeypatch.setattr("shiwake.data.source.MOST_UNPACKED", 1000)
    records = [{"text": random.Random(row).randbytes(50).hex(), "label": "a"} for row in range(50)]
    assert len(shiwake.read(write(tmp_path / "a.gz", records))) == 50
    with pytest.raises(shiwake.DataError, match="unpacks to more than"):
        shiwake.Source(tmp_path / "a.gz").text()  # Only what is taken whole is limited.
