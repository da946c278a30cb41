import os
from pathlib import Path
from zipfile import ZipFile

import pytest
from xlsxwriter import Workbook

import shiwake


@pytest.mark.parametrize("link", [None, Path.symlink_to, Path.hardlink_to])
@pytest.mark.parametrize(
    ("command", "precious"),
    [
        ("train sample.csv", "sample.csv"),
        ("train sample.csv --config settings.toml", "settings.toml"),
        ("train corpus", "corpus/spam/1.txt"),
        ("train corpus", "elsewhere/1.txt"),
        ("predict model.shiwake sample.csv --format csv", "sample.csv"),
        ("predict model.shiwake --text hello --format csv", "model.shiwake"),
    ],
)
def test_no_command_overwrites_what_it_reads(run, command, precious, link):
    for path in map(Path, ["settings.toml", "corpus/spam/1.txt", "elsewhere/1.txt"]):
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text("# precious")
    Path("corpus/ham").symlink_to("../elsewhere")
    before = Path(precious).read_bytes()
    if link:
        link(Path("alias"), precious)
    result = run(*command.split(), "-o", "alias" if link else precious, status=1)
    assert "would overwrite what is being read" in result.stderr
    assert Path(precious).read_bytes() == before


def test_an_earlier_result_is_replaced(run):
    Path("out.jsonl").write_text("old")
    run("predict", "model.shiwake", "--text", "parcel", "-o", "out.jsonl")
    assert Path("out.jsonl").read_text().startswith('{"text": "parcel"')


def test_a_failed_write_leaves_the_earlier_result(run, folder):
    Path("out.xlsx").write_text("old")
    before = set(folder.iterdir())
    result = run("predict", "model.shiwake", "--text", "word " * 7000, "-o", "out.xlsx", status=1)
    assert "32,767 characters" in result.stderr
    assert Path("out.xlsx").read_text() == "old"
    assert set(folder.iterdir()) == before


COMMANDS = [
    "predict model.shiwake --text parcel",
    "audit sample.csv --preset fast",
    "suggest sample.csv --label-column new -n 2",
]
AUDIT = "text,label,suggested,doubt,doubt_reason,audited_label,correction\n"


@pytest.mark.parametrize("command", COMMANDS)
def test_a_persons_workbook_is_replaced_only_when_asked(run, command):
    with Workbook("ledger.xlsx") as book:
        book.add_worksheet().write_row("A1", ["text", "predicted", "confidence"])
    before = Path("ledger.xlsx").read_bytes()
    assert "--overwrite" in run(*command.split(), "-o", "ledger.xlsx", status=1).stderr
    assert Path("ledger.xlsx").read_bytes() == before
    run(*command.split(), "-o", "ledger.xlsx", "--overwrite")
    assert Path("ledger.xlsx").read_bytes() != before


@pytest.mark.parametrize("command", COMMANDS[:2])
@pytest.mark.parametrize("name", ["out.csv", "out.jsonl", "out.xlsx"])
def test_an_untouched_result_is_replaced(run, command, name):
    run(*command.split(), "-o", name)
    run(*COMMANDS[0].split(), "-o", name)
    assert shiwake.read(name, labelled=False).texts == ["parcel"]


@pytest.mark.parametrize("name", ["out.csv", "out.jsonl"])
def test_predict_runs_again_with_another_model_and_more_rows(run, name):
    run(*COMMANDS[0].split(), "-o", name)
    run("train", "sample.csv", "--preset", "incremental", "-o", "other.shiwake")
    run("predict", "other.shiwake", "sample.csv", "-o", name)
    assert shiwake.read(name, labelled=False).texts == shiwake.read("sample.csv").texts


@pytest.mark.parametrize("keeps_time", [False, True])
@pytest.mark.parametrize(
    ("command", "name", "old", "new"),
    [
        (COMMANDS[0], "out.csv", b"confidence", b"confidence,notes"),
        (COMMANDS[0], "out.csv", b"delivery", b"accounts"),
        (COMMANDS[0], "out.jsonl", b"}", b', "note": "call back"}'),
        (COMMANDS[1], "out.csv", b"correction", b"correction,notes"),
    ],
)
def test_an_edited_table_is_kept(run, command, name, old, new, keeps_time):
    run(*command.split(), "-o", name)
    path, written = Path(name), Path(name).stat()
    path.write_bytes(edited := path.read_bytes().replace(old, new))
    if keeps_time:
        os.utime(path, ns=(written.st_atime_ns, written.st_mtime_ns))
    assert "--overwrite" in run(*command.split(), "-o", name, status=1).stderr
    assert path.read_bytes() == edited


def test_a_result_that_was_changed_is_kept(run):
    run(*COMMANDS[0].split(), "-o", "out.xlsx")
    with ZipFile("out.xlsx", "a") as archive:
        archive.writestr("xl/comments1.xml", "<comments/>")
    assert "made or changed" in run(*COMMANDS[0].split(), "-o", "out.xlsx", status=1).stderr


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("old.csv", "本文,担当\n遅い,配送\n".encode("cp932")),
        ("old.csv", "text\tlabel\nlate\tdelivery\n".encode("utf-16")),
        ("old.jsonl", b'{"text": "late", "label": "delivery"}'),
        ("old.csv", f"{AUDIT}late,a,b,1,rare label,a,accept\n".encode()),
        ("old.csv", f"{AUDIT}late,b,b,1,rare label,a,\n".encode()),
    ],
)
def test_a_file_of_labels_is_kept(run, name, content):
    Path(name).write_bytes(content)
    assert "--overwrite" in run(*COMMANDS[0].split(), "-o", name, status=1).stderr
    assert Path(name).read_bytes() == content
