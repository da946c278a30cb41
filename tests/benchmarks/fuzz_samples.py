"""Sound data files for every reader, for the fuzzer to start from."""

import csv
import gzip
import io
import json
from datetime import datetime

import pyarrow
import pyarrow.parquet
import xlsxwriter

import shiwake
from shiwake.cli.demo import SAMPLE

DAY = datetime(2024, 4, 1)


def data_files():
    """Each file's name and bytes. One with a folder in its name is read as part of that folder."""
    data = shiwake.read(SAMPLE)
    pairs = [*zip(data.texts[:8], data.labels[:8], strict=True), ('Two,\n"lines"', "other")]
    records = [
        {"id": row, "text": text, "label": label} for row, (text, label) in enumerate(pairs, 1)
    ]
    table = [list(records[0]), *(list(record.values()) for record in records)]
    lines = "".join(json.dumps(record | {"more": {"a": [1.5, None]}}) + "\n" for record in records)
    columns = {name: dict(enumerate(each[name] for each in records)) for name in table[0]}
    page = f'<html><meta charset="Shift_JIS"><title>a</title><p>{pairs[1][0]}<br>&amp;</p></html>'
    return [
        ("a.csv", delimited(table).encode("utf-8-sig")),
        ("a.csv", delimited([["一覧"], ["番号", "本文", "分類"], *table[1:]], ";").encode("cp932")),
        ("a.tsv", delimited(table, "\t").encode()),
        ("a.txt", delimited(table, "\t").encode("utf-16")),
        ("a.csv.gz", gzip.compress(delimited(table).encode(), mtime=0)),
        ("a.jsonl", lines.encode()),
        ("a.json", json.dumps({"rows": records}, ensure_ascii=False, indent=1).encode()),
        (
            "a.json",
            json.dumps([each | {"label": [each["label"], "b"]} for each in records]).encode(),
        ),
        ("a.json", json.dumps(columns).encode()),
        ("a.json", json.dumps({"columns": table[0], "data": table[1:]}).encode()),
        ("a.txt", "".join(f"__label__{label} {text}\n" for text, label in pairs[:-1]).encode()),
        ("a.txt", "\n".join(data.texts[:8]).encode("euc-jp")),
        ("a.html", page.encode("cp932")),
        ("corpus/billing/a.html", page.encode("cp932")),
        ("corpus/billing/a.txt", pairs[1][0].encode()),
        ("a.xlsx", workbook(table, merged=False)),
        ("a.xlsx", workbook(table, merged=True)),
        ("a.parquet", parquet(records, "none")),
        ("a.parquet", parquet([each | {"day": DAY, "label": ["a"]} for each in records], "snappy")),
    ]


def delimited(table, delimiter=","):
    csv.writer(text := io.StringIO(), delimiter=delimiter).writerows(table)
    return text.getvalue()


def workbook(table, merged):
    with xlsxwriter.Workbook(file := io.BytesIO(), {"in_memory": True}) as book:
        book.set_properties({"created": DAY})
        sheet = book.add_worksheet()
        for row, values in enumerate(table):
            sheet.write_row(row, 0, values)
        sheet.write_column(
            0, 3, ["day", DAY, "=1+1"], book.add_format({"num_format": "yyyy-mm-dd"})
        )
        if merged:
            sheet.merge_range(1, 2, 2, 2, "billing")
            book.add_worksheet("Notes").write(0, 0, "Exported")
    return file.getvalue()


def parquet(records, compression):
    table = pyarrow.Table.from_pylist(records)
    pyarrow.parquet.write_table(table, file := io.BytesIO(), compression=compression)
    return file.getvalue()
