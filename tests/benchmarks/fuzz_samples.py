"""Sound data files for every reader, for the fuzzer to start from."""

import csv
import gzip
import io
import json
import struct
from datetime import datetime
from email.message import EmailMessage
from pathlib import Path

import docx
import pyarrow
import pyarrow.parquet
import xlsxwriter
from docx.opc.constants import CONTENT_TYPE, RELATIONSHIP_TYPE
from docx.opc.packuri import PackURI
from docx.opc.part import Part
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls
from fuzz_mutations import unzip, zipped

import shiwake
from shiwake.cli.demo import SAMPLE

FIXTURES = Path(__file__).parent.parent / "fixtures"
DAY = datetime(2024, 4, 1)


def data_files():
    """Each file's name and bytes, and then its reader if that must be named.

    One with a folder in its name is read as part of that folder.
    """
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
        ("a.csv", b'id,text,label\n1,"opens,a\n3,closes",b\n4,ok,c\n'),
        ("a.txt", "".join(f"{x} {text}\n" for text, x in pairs[:-1]).encode(), "label-lines"),
        *((path.name, path.read_bytes()) for path in sorted(FIXTURES.glob("workbooks/*[sx]"))),
        ("a.xls", gzip.decompress((FIXTURES / "workbooks" / "merged.xls.gz").read_bytes())),
        ("a.xlsb", binary_workbook([[text[:20], label] for _, text, label in table])),
        ("a.eml", message(0, pairs[1][0], "iso-2022-jp")),
        ("a.mbox", mbox(pairs)),
        ("corpus/billing.mbox", mbox(pairs)),
        ("corpus/billing/a.eml", message(1, pairs[1][0], "shift_jis")),
        ("a.docx", word_document(pairs[1][0])),
        ("corpus/billing/a.docx", word_document(pairs[0][0])),
        ("a.pdf", pdf(pairs[0][0])),
    ]


def answer_files():
    """A file of answers and the data beside it. The second has every kind of entry."""
    data = FIXTURES / "answers" / "version-1.csv"
    answers = data.with_name(f"{data.name}.answers.jsonl")
    header, *entries = map(json.loads, answers.read_bytes().splitlines())
    header["reading"] |= {"text_column": ["text"], "label_separator": "|", "encoding": "utf-8"}
    entries += [
        entries[0] | {"id": "5e", "label": ["billing", "delivery"]},
        {"id": "6f", "action": "rename", "label": "billing", "to": "money"},
        {"id": "7a", "action": "undo", "of": entries[1]["id"]},
    ]
    longer = "".join(json.dumps(each) + "\n" for each in [header, *entries]).encode()
    return [(answers.name, content, data) for content in (answers.read_bytes(), longer)]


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
        sheet.write(1, 0, 1, book.add_format({"num_format": '[<=999]000;"A"000\\-0000'}))
        if merged:
            sheet.merge_range(1, 2, 2, 2, "billing")
            book.add_worksheet("Notes").write(0, 0, "Exported")
    return file.getvalue()


def binary_workbook(table):
    def record(kind, data=b""):
        return bytes([*([kind] if kind < 128 else [kind & 127 | 128, kind >> 7]), len(data)]) + data

    def string(text):
        return struct.pack("<I", len(text)) + text.encode("utf-16-le")

    rows = b"".join(
        record(0, struct.pack("<I13x", number))
        + b"".join(record(6, struct.pack("<I4x", n) + string(x)) for n, x in enumerate(cells))
        for number, cells in enumerate(table)
    )
    sheet = record(156, bytes(8) + string("rId1") + string("data"))
    start, end = record(129) + record(148, bytes(16)) + record(145), record(146) + record(130)
    link = '<a><Relationship Id="rId1" Target="worksheets/1.bin"/></a>'
    return zipped(
        {
            "xl/workbook.bin": sheet + record(144) + record(157, bytes(26)) + record(132),
            "xl/_rels/workbook.bin.rels": link,
            "xl/worksheets/1.bin": start + rows + end,
        }
    )


def message(number, text, charset):
    mail = EmailMessage()
    mail["From"], mail["To"] = "髙橋 <a@example.com>", "desk@example.com"
    mail["Subject"], mail["Date"] = f"Re: {text[:8]}".replace("\n", " "), DAY
    mail["Message-ID"], mail["References"] = f"<{number}@example.com>", "<0@example.com>"
    mail["X-Gmail-Labels"] = "Inbox,billing"
    mail.set_content(f"{text} \n> quoted\n", charset=charset, params={"format": "flowed"})
    if number % 2:
        mail.add_alternative(f"<p>{text}</p>", subtype="html", cte="quoted-printable")
        mail.set_boundary("inner")
        mail.add_attachment(b"%PDF-", "application", "pdf", filename="請求書.pdf")
        mail.set_boundary("outer")
    return mail.as_bytes()


def mbox(pairs):
    envelope = b"From a@example.com Mon Apr  1 00:00:00 2024\n"
    return b"".join(envelope + message(n, x, "utf-8") + b"\n" for n, (x, _) in enumerate(pairs[:4]))


def word_document(text):
    document, w = docx.Document(), nsdecls("w")
    mark = parse_xml(f'<w:r {w}><w:footnoteReference w:id="1"/></w:r>')
    document.add_paragraph(text)._p.append(mark)
    document.add_table(1, 1).cell(0, 0).text = text
    notes = f'<w:footnotes {w}><w:footnote w:id="1"><w:t>Note</w:t></w:footnote></w:footnotes>'
    part = Part(PackURI("/word/footnotes.xml"), CONTENT_TYPE.WML_FOOTNOTES, notes.encode())
    document.part.relate_to(part, RELATIONSHIP_TYPE.FOOTNOTES)
    document.save(file := io.BytesIO())
    return zipped(unzip(file.getvalue()))


def pdf(text):
    content = b"BT /F 12 Tf 20 99 Td (%b) Tj ET" % text.encode()
    objects = [
        b"<</Type/Catalog/Pages 2 0 R>>",
        b"<</Type/Pages/Kids[3 0 R]/Count 1>>",
        b"<</Type/Page/MediaBox[0 0 600 200]/Contents 4 0 R/Resources<</Font<</F 5 0 R>>>>>>",
        b"<</Length %d>>\nstream\n%b\nendstream" % (len(content), content),
        b"<</Type/Font/Subtype/Type1/BaseFont/Helvetica/FirstChar 32/Widths[278 278]>>",
    ]
    body = b"".join(b"%d 0 obj\n%b\nendobj\n" % each for each in enumerate(objects, 1))
    return b"%%PDF-1.4\n%btrailer\n<</Root 1 0 R>>\n%%%%EOF" % body


def parquet(records, compression):
    table = pyarrow.Table.from_pylist(records)
    pyarrow.parquet.write_table(table, file := io.BytesIO(), compression=compression)
    return file.getvalue()
