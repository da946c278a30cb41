"""No answer is lost, or put on another row."""

import http.client
import random
import resource
import shutil
import stat
import threading
from contextlib import suppress
from pathlib import Path

import pytest
from click.testing import CliRunner

import shiwake
from shiwake.cli import main

ANSWERS = "data.csv.answers.jsonl"
RELEASED = Path(__file__).parents[2] / "fixtures" / "answers"


def read_answers(path=ANSWERS):
    data = shiwake.read(path)
    return dict(zip(data.texts, data.labels, strict=True))


def given(rows, truth):
    return {row["text"]: truth[row["text"]] for row in rows}


def test_answers_go_beside_the_data_which_is_unchanged_and_no_less_private(label, inbox, truth):
    inbox.chmod(0o640)
    before = inbox.read_bytes()
    rows = label(inbox).answer(truth, 5)
    assert read_answers() == given(rows, truth)
    assert inbox.read_bytes() == before
    assert stat.S_IMODE(Path(ANSWERS).stat().st_mode) == 0o640


def test_a_kill_at_any_moment_loses_no_answer_that_was_acknowledged(label, write_csv):
    truth = {f"order {n} is {word}": word for n in range(2_000) for word in ("late", "lost")}
    data, moments, acknowledged = write_csv([["text"], *zip(truth)]), random.Random(0), []
    for _ in range(5):
        server = label(data)
        acknowledged += server.answer(truth)
        threading.Timer(moments.uniform(0, 0.2), server.process.kill).start()
        with suppress(OSError, http.client.HTTPException):
            while True:
                acknowledged += server.answer(truth)
        server.close()
    assert given(acknowledged, truth).items() <= read_answers().items()


@pytest.mark.parametrize("ending", [b"", b"\0\0\0\0"])
def test_an_entry_that_was_cut_at_any_byte_is_dropped_and_the_others_stay(label, write_csv, ending):
    server = label(write_csv([["text"], ["one"], ['二つ目の "行" 😀'], ["three"]]))
    server.label("one", "first")
    before = Path(ANSWERS).read_bytes()
    server.label("行", "次")
    server.close()
    entry = Path(ANSWERS).read_bytes().removeprefix(before)
    for end in range(len(entry) - 1):
        Path(ANSWERS).write_bytes(before + entry[:end] + ending)
        assert read_answers() == {"one": "first"}
    label("data.csv").label("three", "last")
    assert read_answers() == {"one": "first", "three": "last"}


def test_answers_follow_their_rows_when_the_data_is_sorted_grown_and_cut(
    label, inbox, truth, write_csv
):
    server = label(inbox)
    answered = given(server.answer(truth, 12), truth)
    waiting = server.ask("next")["row"]
    server.close()
    removed = next(iter(answered))
    texts = sorted([*truth.keys() - {removed}, "A new ticket", "Another new one"])
    write_csv([["text", "id"], *zip(texts, range(len(texts)), strict=True)])
    server = label(inbox)
    assert server.labels_by_text() == answered
    # A page that was opened before all that still names the row that it shows.
    server.ask("answer", rows=[waiting["key"]], labels=["late"], asked=waiting["asked"])
    assert read_answers() == answered | {waiting["text"]: "late"}


def test_the_columns_that_were_named_are_used_again(label, write_csv):
    rows = [["text", "note", "desk"], ["x", "card lost", ""], ["x", "parcel late", "post"]]
    server = label(write_csv(rows), "--text-column", "note", "--label-column", "desk")
    server.label("card", "bank")
    server.close()
    assert label("data.csv").counts() == {"post": 1, "bank": 1}
    assert read_answers() == {"card lost": "bank", "parcel late": "post"}


def test_answers_are_not_put_in_another_column_of_labels(label, write_csv):
    rows = [["text", "desk", "mood"], ["card lost", "", "sad"], ["parcel late", "post", ""]]
    server = label(write_csv(rows), "--label-column", "desk")
    server.label("card", "bank")
    server.close()
    with pytest.raises(AssertionError, match="are for 'desk'"):
        label("data.csv", "--label-column", "mood")


def test_answers_are_not_taken_for_those_of_a_file_that_happens_to_be_beside_them(label, write_csv):
    write_csv([["text", "label"], ["of another matter", "other"]], "other.csv")
    server = label(write_csv([["text"], ["one"], ["two"]]), "--answers", "other.csv.answers.jsonl")
    server.label("one", "first")
    assert read_answers("other.csv.answers.jsonl") == {"one": "first"}


def test_answers_that_are_copied_with_their_data_are_about_the_copy(label, write_csv):
    label(write_csv([["text"], ["one"], ["two"]])).label("one", "first")
    shutil.copy(ANSWERS, "copy.csv.answers.jsonl")
    write_csv([["text"], ["one"], ["three"]], "copy.csv")
    assert shiwake.read("copy.csv.answers.jsonl", labelled=False).texts == ["one", "three"]


def test_labels_in_levels_cannot_be_several(label, write_csv):
    data = write_csv([["text", "area", "kind"], ["a", "post", "late"], ["b", "", ""]])
    with pytest.raises(AssertionError, match="are in levels"):
        label(data, "--label-column=area", "--label-column=kind", "--levels", "--multi-label")


def test_a_failed_save_is_refused_and_spoils_nothing(label, inbox, truth):
    server = label(inbox)
    answered = given(server.answer(truth, 2), truth)
    before, row = Path(ANSWERS).read_bytes(), server.ask("next")["row"]
    limits = resource.prlimit(server.process.pid, resource.RLIMIT_FSIZE)
    resource.prlimit(server.process.pid, resource.RLIMIT_FSIZE, (len(before) + 20, limits[1]))
    status, body = server.send("answer", {"rows": [row["key"]], "labels": ["x"], "asked": "model"})
    assert (status, b"Cannot write" in body) == (507, True)
    assert (Path(ANSWERS).read_bytes(), server.ask("status")["labelled"]) == (before, 2)
    resource.prlimit(server.process.pid, resource.RLIMIT_FSIZE, limits)
    answered |= given(server.answer(truth), truth)
    assert read_answers() == answered


def test_a_file_that_is_deleted_meanwhile_is_written_again(label, inbox, truth):
    server = label(inbox)
    rows = server.answer(truth, 3)
    Path(ANSWERS).unlink()
    rows += server.answer(truth)
    assert read_answers() == given(rows, truth)


def test_a_second_server_is_refused(label, inbox):
    label(inbox)
    result = CliRunner().invoke(main, ["label", "data.csv", "--port=0"])
    assert result.exit_code == 1
    assert "Another shiwake label has" in result.stderr


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({"origin": "https://elsewhere.example"}, 403),
        ({"origin": "null"}, 403),
        ({"content-type": "text/plain"}, 415),
        ({"host": "elsewhere.example", "origin": "http://elsewhere.example"}, 403),
    ],
)
def test_another_page_cannot_answer(label, inbox, headers, status):
    server = label(inbox)
    body = {"rows": [server.ask("next")["row"]["key"]], "labels": ["x"], "asked": "model"}
    assert server.url.startswith("http://127.0.0.1:")
    assert server.send("answer", body, headers)[0] == status
    assert not Path(ANSWERS).exists()


def test_answers_of_version_1_open_whole(label, tmp_path):
    shutil.copytree(RELEASED, tmp_path, dirs_exist_ok=True)
    expected = {
        "The parcel is late": "delivery",
        "I was charged twice": "payments",
        "返金してください": "payments",
        "A text that the data has no more": "delivery",
    }
    assert read_answers("version-1.csv.answers.jsonl") == expected
    server = label("version-1.csv")
    assert server.labels_by_text() == expected
    assert len(server.ask("skipped")["rows"]) == 1


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('["text"]', "null", "its header is damaged, at 'trained_text'"),
        ('"version": 1', '"version": 2', "written by a later shiwake"),
        ('"label": "delivery"', '"label": delivery', "line 2: this is not as shiwake label writes"),
    ],
)
def test_a_file_that_cannot_be_understood_is_refused(tmp_path, old, new, message):
    content = (RELEASED / "version-1.csv.answers.jsonl").read_text(encoding="utf-8")
    shutil.copy(RELEASED / "version-1.csv", tmp_path / "data.csv")
    (tmp_path / ANSWERS).write_text(content.replace(old, new), encoding="utf-8")
    with pytest.raises(shiwake.DataError, match=message):
        shiwake.read(tmp_path / ANSWERS)
