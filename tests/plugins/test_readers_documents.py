"""Folders of documents, and web pages."""

import gzip

import pytest

import shiwake

PLAIN = "if a<b and c>d, write to <bob@example.com> at AT&T"
JAPANESE = "②の荷物がまだ届きません。髙橋まで連絡してください。"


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
    files = {"README": "about", "a/1.txt": "one", "a/2.txt": "", "a/3.pdf": b"%PDF-1.4\n%\xe2\xe3"}
    data = shiwake.read(folder(files))
    assert data.texts == ["one"]
    assert data.notes[1:] == [
        "Left out 1 file in no class's folder ('README').",
        "Left out 1 file with an empty text ('a/2.txt').",
        "Left out 1 file of another kind than text ('a/3.pdf').",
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
