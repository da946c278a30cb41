"""Folders of documents, web pages, Word documents and PDF."""

import gzip
import io
import sys
import tracemalloc
import zlib

import docx
import pytest
from docx.opc.constants import CONTENT_TYPE, RELATIONSHIP_TYPE
from docx.opc.packuri import PackURI
from docx.opc.part import Part
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls

import shiwake

PLAIN = "if a<b and c>d, write to <bob@example.com> at AT&T"
JAPANESE = "②の荷物がまだ届きません。髙橋まで連絡してください。"
PICTURE = b"\x89PNG\r\n\x1a\n" + bytes(100)
OFFICE = b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1" + bytes(600)


@pytest.fixture
def folder(tmp_path):
    def fill(files):
        for name, content in files.items():
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return tmp_path

    return fill


def test_each_subfolder_is_a_class_however_deep_its_files_are(folder):
    data = shiwake.read(folder({"pos/1.txt": "good", "neg/2024/a/2": "bad", "007/3.md": "spy"}))
    assert (data.texts, data.labels) == (["spy", "bad", "good"], ["007", "neg", "pos"])
    assert data.rows[1] == {"file": "neg/2024/a/2", "label": "neg", "text": "bad"}


def test_clutter_is_neither_a_class_nor_a_document(folder):
    clutter = [".DS_Store", "Thumbs.db", ".ipynb_checkpoints/1.txt", "__MACOSX/1.txt", "._1.txt"]
    files = {f"{place}{name}": "junk" for name in clutter for place in ["", "pos/"]}
    data = shiwake.read(folder({"pos/1.txt": "good", **files}))
    assert (data.texts, data.labels, data.notes[1:]) == (["good"], ["pos"], [])


def test_files_that_are_left_out_are_named(folder):
    files = {"README": "about", "a/1.txt": "one", "a/2.txt": "", "a/3.png": PICTURE}
    data = shiwake.read(folder(files))
    assert data.texts == ["one"]
    assert data.notes[1:] == [
        "Left out 1 file in no class's folder ('README').",
        "Left out 1 file with an empty text ('a/2.txt').",
        "Left out 1 file of another kind than text ('a/3.png').",
    ]


@pytest.mark.parametrize("labelled", [True, False])
def test_a_licence_or_readme_in_a_class_folder_is_left_out(folder, labelled):
    names = ["a/LICENSE.txt", "a/README", "b/LICENSE-MIT", "b/readme.ja.md"]
    files = {"a/license-renewal.txt": "one", "b/2.txt": "two"} | dict.fromkeys(names, "about")
    data = shiwake.read(folder(files), labelled=labelled)
    assert data.texts == ["one", "two"]
    assert data.notes[1].startswith("Left out 4 files named as a licence or a README ('a/LICENSE")


def test_each_file_has_its_own_encoding(folder):
    encodings = ["utf-8", "utf-8-sig", "utf-16", "cp932"]
    files = {f"配送/{encoding}.txt": JAPANESE.encode(encoding) for encoding in encodings}
    data = shiwake.read(folder({**files, "配送/5.txt.gz": gzip.compress(JAPANESE.encode("cp932"))}))
    assert (data.texts, data.labels) == ([JAPANESE] * 5, ["配送"] * 5)
    assert any(note.startswith("Decoded 2 files") and "cp932" in note for note in data.notes)


def test_a_damaged_file_is_named(folder):
    with pytest.raises(shiwake.DataError, match=r"2\.txt, line 1: some bytes"):
        shiwake.read(folder({"a/1.txt": "fine", "a/2.txt": JAPANESE.encode()[:-1]}))


def test_a_flat_folder_serves_prediction_only(folder):
    path = folder({"1.txt": "one", "2.txt": ""})
    data = shiwake.read(path, labelled=False)
    assert (data.texts, data.columns) == (["one", ""], ["file", "text"])
    with pytest.raises(shiwake.DataError, match="a folder for each class"):
        shiwake.read(path)


def test_train_and_test_are_not_taken_for_classes(folder):
    path = folder({"train/pos/1.txt": "good", "train/neg/1.txt": "bad", "test/pos/1.txt": "fine"})
    with pytest.raises(shiwake.DataError, match="'test' and 'train', look like parts"):
        shiwake.read(path)
    assert shiwake.read(path / "train").labels == ["neg", "pos"]


def test_links_are_followed_but_not_in_circles(folder):
    path = folder({"corpus/a/1.txt": "one", "elsewhere/2.txt": "two"})
    (path / "corpus/b").symlink_to(path / "elsewhere")
    (path / "corpus/a/up").symlink_to(path / "corpus")
    assert shiwake.read(path / "corpus").texts == ["one", "two"]
    (path / "corpus/a/broken.txt").symlink_to(path / "gone")
    with pytest.raises(shiwake.MissingFileError, match=r"broken\.txt"):
        shiwake.read(path / "corpus")


def test_only_html_files_are_parsed_as_html(folder):
    page = "<li>red</li><li>wine</li><p>un<b>happy</b></p><ruby>漢<rt>かん</rt></ruby>"
    path = folder({"a/1.HTML": page, "a/2.txt": PLAIN})
    parsed, plain = shiwake.read(path).texts
    assert (parsed.split(), plain) == (["red", "wine", "unhappy", "漢"], PLAIN)
    assert shiwake.read(path / "a/1.HTML", labelled=False).texts == [parsed]
    with pytest.raises(shiwake.DataError, match="a page has no label"):
        shiwake.read(path / "a/1.HTML")


def test_a_page_that_claims_shift_jis_keeps_windows_characters(folder):
    page = f'<meta charset="Shift_JIS"><p>{JAPANESE}</p>'.encode("cp932")
    assert shiwake.read(folder({"a/1.htm": page})).texts[0].strip() == JAPANESE


def word_document():
    document, file = docx.Document(), io.BytesIO()
    paragraph = document.add_paragraph(JAPANESE)
    changes = (
        "<w:ins {0}><w:r><w:t>new</w:t></w:r></w:ins>",
        "<w:del {0}><w:r><w:tab/></w:r></w:del>",
    )
    paragraph._p.extend(parse_xml(each.format(nsdecls("w"))) for each in changes)
    document.add_table(1, 1).cell(0, 0).text = "in a table"
    document.save(file)
    return file.getvalue()


@pytest.mark.parametrize("kind", ["footnote", "endnote"])
def test_a_word_documents_notes_follow_its_body(folder, kind):
    document, file, w = docx.Document(), io.BytesIO(), nsdecls("w")
    mark = f'<w:r {w}><w:{kind}Reference w:id="{{}}"/></w:r>'
    marks = [mark.format(2), f"<w:del {w}>{mark.format(3)}</w:del>", mark.format(1)]
    document.add_paragraph("Late")._p.extend(map(parse_xml, marks))
    document.add_paragraph("Thanks")
    notes = "".join(
        f'<w:{kind} w:id="{number}"><w:p><w:r><w:t> {text}</w:t></w:r></w:p></w:{kind}>'
        for number, text in enumerate(["Continued", "Second", "First", "Deleted"])
    )
    part = Part(
        PackURI(f"/word/{kind}s.xml"),
        getattr(CONTENT_TYPE, f"WML_{kind.upper()}S"),
        f"<w:{kind}s {w}>{notes}</w:{kind}s>".encode(),
    )
    document.part.relate_to(part, getattr(RELATIONSHIP_TYPE, f"{kind.upper()}S"))
    document.save(file)
    path = folder({"a/1.docx": file.getvalue()})
    assert shiwake.read(path).texts == ["Late\nThanks\nFirst\nSecond"]


CHARGED = b"BT /F 12 Tf 20 99 Td (Charged twice) Tj ET"


def pdf(content=CHARGED, font=None, trailer=b"", filters=b"", times=1):
    objects = [
        b"<</Type/Catalog/Pages 2 0 R>>",
        b"<</Type/Pages/Kids[3 0 R]/Count 1>>",
        b"<</Type/Page/Parent 2 0 R/MediaBox[0 0 600 200]/Contents[%b]"
        b"/Resources<</Font<</F 5 0 R>>>>>>" % (b"4 0 R " * times),
        b"<</Length %d/Filter[%b]>>\nstream\n%b\nendstream" % (len(content), filters, content),
        font or b"<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>",
    ]
    body = b"".join(b"%d 0 obj\n%b\nendobj\n" % each for each in enumerate(objects, 1))
    return b"%%PDF-1.4\n%btrailer\n<</Root 1 0 R%b>>\n%%%%EOF" % (body, trailer)


def test_word_documents_and_pdf_alone_or_in_a_folder(folder):
    font = (
        b"<</Type/Font/Subtype/Type0/Encoding/90ms-RKSJ-H/DescendantFonts[<</Type/Font"
        b"/Subtype/CIDFontType0/CIDSystemInfo<</Registry(Adobe)/Ordering(Japan1)>>>>]>>"
    )
    japanese = pdf(
        b"BT /F 12 Tf 20 99 Td <%b> Tj ET" % "請求書".encode("cp932").hex().encode(), font
    )
    files = {"a/1.docx": word_document(), "b/2.PDF": pdf(), "b/3.pdf": japanese}
    path, texts = folder(files), [f"{JAPANESE}new\nin a table", "Charged twice", "請求書"]
    assert shiwake.read(path).texts == texts
    assert shiwake.read(*(path / name for name in files), labelled=False).texts == texts
    folder({"word": files["a/1.docx"], "pdf": pdf()})
    assert shiwake.read(path / "word", path / "pdf", labelled=False).texts == texts[:2]


LOCK = b"/ID[(a)(a)]/Encrypt<</Filter/Standard/V 1/R 2/P -4/O(%b)/U(%b)>>" % (b"o" * 32, b"u" * 32)


@pytest.mark.parametrize(
    ("name", "content", "reason"),
    [
        ("scan.pdf", pdf(b"0 0 9 9 re f"), "scan"),
        ("locked.pdf", pdf(trailer=LOCK), "password"),
        ("cut.pdf", pdf()[:40], "damaged"),
        ("locked.docx", OFFICE, "password"),
        ("cut.docx", b"PK\3\4", "damaged"),
        ("mail.msg", OFFICE, "Outlook"),
        ("photo.png", PICTURE, "text"),
        ("long.txt", b"word " * 2_000_001, "10,000,000 characters"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_an_unreadable_file_gets_a_row_in_prediction_only(folder, name, content, reason):
    path = folder({"a/1.txt": "one", f"a/{name}": content})
    data = shiwake.read(path, labelled=False)
    assert data.texts == ["one", ""]
    assert reason in data.rows[1]["unreadable"]
    data = shiwake.read(path)
    assert data.texts == ["one"]
    assert reason in data.notes[1]
    assert name in data.notes[1]


def lzw(codes):
    """Each code takes as many bits as the table needs by then."""
    bits, size = "", 257
    for code in codes:
        bits += f"{code:0{min((size + 1).bit_length(), 12)}b}"
        size = 257 if code == 256 else size + 1
    bits += "0" * (-len(bits) % 8)
    return int(bits, 2).to_bytes(len(bits) // 8)


@pytest.mark.parametrize(
    ("filters", "content"),
    [
        (b"/FlateDecode", zlib.compress(CHARGED)),
        (b"/FlateDecode", zlib.compress(CHARGED)[:-1] + b"?"),
        (b"/ASCIIHexDecode/FlateDecode", zlib.compress(CHARGED).hex().encode()),
        (b"/LZWDecode", lzw([256, *CHARGED])),
        (b"/RunLengthDecode", bytes([len(CHARGED) - 1]) + CHARGED + b"\x80"),
    ],
    ids=["flate", "wrong checksum", "two filters", "lzw", "run length"],
)
def test_a_compressed_pdf_is_read(folder, filters, content):
    assert shiwake.read(folder({"a/1.pdf": pdf(content, filters=filters)})).texts == [
        "Charged twice"
    ]


@pytest.mark.parametrize(
    ("filters", "pack", "times"),
    [
        (b"/FlateDecode", lambda: zlib.compress(b" " * 30_000_000), 1),
        (b"/Fl/Fl", lambda: zlib.compress(zlib.compress(b" " * 30_000_000)), 1),
        (b"/Fl/RunLengthDecode", lambda: zlib.compress(b"\x81 " * 200_000), 1),
        (b"/Fl/LZWDecode", lambda: zlib.compress(lzw([256, 32, *range(258, 4000)] * 4)), 1),
        (b"/FlateDecode", lambda: zlib.compress(b" " * 100_000), 30),
    ],
    ids=["flate", "twice", "run length", "lzw", "one stream many times"],
)
def test_a_pdf_that_unpacks_too_far_is_unreadable(folder, monkeypatch, filters, pack, times):
    monkeypatch.setattr("shiwake.data.source.ALWAYS_UNPACKED", 1_000_000)
    path = folder({"1.pdf": pdf(), "2.pdf": pdf(pack(), filters=filters, times=times)})
    shiwake.read(path / "1.pdf", labelled=False)  # So that no import is traced.
    tracemalloc.start()
    try:
        data = shiwake.read(path, labelled=False)
        _, peak = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert data.texts == ["Charged twice", ""]
    assert data.rows[1]["unreadable"].endswith("MB, the limit for a file of its size")
    assert peak < 15_000_000


@pytest.mark.parametrize("limit", ["MOST_ON_A_PAGE", "TEXT_LIMIT"])
def test_a_pdf_with_too_many_characters_is_not_laid_out(folder, monkeypatch, limit):
    monkeypatch.setattr(f"shiwake_plugins.readers.pdf.{limit}", 20)
    data = shiwake.read(
        folder({"1.pdf": pdf(), "2.pdf": pdf(CHARGED + b" ", times=2)}), labelled=False
    )
    assert data.texts == ["Charged twice", ""]
    assert "more than 20 characters" in data.rows[1]["unreadable"]


def test_a_damaged_text_does_not_stop_prediction(folder):
    path = folder({"1.txt": JAPANESE.encode()[:-1], "2.txt": "fine"})
    assert "not valid utf-8" in shiwake.read(path, labelled=False).rows[0]["unreadable"]


def test_without_the_extra_the_way_to_get_it_is_given(folder, monkeypatch):
    monkeypatch.delitem(sys.modules, "shiwake_plugins.readers.pdf", raising=False)
    monkeypatch.setitem(sys.modules, "pdfminer.converter", None)
    path = folder({"a/1.txt": "one", "a/2.pdf": pdf()})
    assert 'pip install ".[documents]"' in shiwake.read(path).notes[1]
    with pytest.raises(shiwake.MissingDependencyError, match=r"\.\[documents\]"):
        shiwake.read(path / "a/2.pdf", labelled=False)


def test_a_plugins_reader_works_in_a_folder(folder):
    class ReversedReader:
        suffixes = (".msg",)

        def read(self, source):
            yield 1, {"text": source.text()[::-1]}

    class Plugin:
        @shiwake.hookimpl
        def shiwake_readers(self):
            return {"reversed": ReversedReader}

    registry = shiwake.Registry()
    registry.register(Plugin())
    path = folder({"a/1.msg": "eno", "b/2.csv": "text\ntwo"})
    assert shiwake.read(path, registry=registry).texts == ["one", "text\ntwo"]
