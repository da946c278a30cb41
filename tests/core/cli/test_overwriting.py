from pathlib import Path

import pytest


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
