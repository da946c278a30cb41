"""Mail from the shell and from Python: the same predictions in each form, and threads as groups."""

import csv
import io
import json
import mailbox
from email.message import EmailMessage
from pathlib import Path

import pytest

import shiwake

BY_THREAD = "groups by 'thread', each held out whole"


@pytest.fixture
def write_mail(folder, tickets, write_csv):
    """Writes the sample as table.csv, eml/ and mbox/. `thread_of` is given a row and its label."""

    def write_mail(thread_of=lambda row, label: row, columns=("subject", "body")):
        rows = sorted(zip(*tickets, strict=True), key=lambda row: row[1])[::2]
        Path("mbox").mkdir()
        for number, (text, label) in enumerate(rows):
            mail = EmailMessage()
            mail["From"], mail["Subject"] = "a@example.com", text[:8].strip()
            mail["Date"] = f"1 Apr {1900 + number} 09:30 +0000"
            mail["References"] = f"<{thread_of(number, label)}@example.com>"
            mail.set_content(text, charset="iso-2022-jp" if number % 2 else "utf-8", cte="base64")
            Path("eml", label).mkdir(parents=True, exist_ok=True)
            Path("eml", label, f"{number:03}.eml").write_bytes(bytes(mail))
            box = mailbox.mbox(f"mbox/{label}.mbox")
            box.add(mail)
            box.close()
        write_csv("table.csv", [[*columns, "label"], *([x[:8].strip(), x, y] for x, y in rows)])
        return shiwake.read("eml")

    return write_mail


def in_pairs(row, label):
    return row // 2


def answers(rows):
    return [(row["predicted"], row["confidence"]) for row in rows]


@pytest.mark.parametrize("columns", [("subject", "body"), ("件名", "本文"), ("Subject", "Message")])
def test_a_table_eml_files_and_mbox_files_give_the_same_predictions(
    run, predict, write_mail, columns
):
    write_mail(columns=columns)
    found = []
    for training in (["table.csv"], ["eml"], sorted(map(str, Path("mbox").iterdir()))):
        run("train", *training, "--preset", "fast", "-o", "model.shiwake")
        found += [answers(predict(source)) for source in ("eml", "mbox")]
        found.append(answers(predict("table.csv", *(f"--text-column={x}" for x in columns))))
    assert len(found[0]) == 100
    assert found == found[:1] * 9


@pytest.mark.parametrize(
    "command",
    [
        ["train", "--preset", "fast", "-o", "new.shiwake"],
        ["train", "--preset", "streaming", "-o", "new.shiwake"],
        ["compare", "--preset", "fast"],
        ["tune", "--preset", "fast", "--set", "random_state=[0, 1]", "-o", "new.shiwake"],
    ],
)
def test_threads_are_groups_unless_another_way_is_chosen(run, write_mail, command):
    write_mail(in_pairs)
    assert BY_THREAD in " ".join(run(*command, "mbox").output.split())
    assert "groups" not in run(*command, "mbox", "--time-column", "date").output


def test_no_thread_is_on_both_sides_in_python(write_mail):
    data = write_mail(in_pairs)
    folds = shiwake.compare(["fast"], data, data.labels).row_folds
    assert folds[::2] == folds[1::2]
    assert len(set(folds)) == 5
    held = shiwake.tune("fast", {"random_state": [0, 1]}, data, data.labels).held_back
    assert sorted(row ^ 1 for row in held) == sorted(held)
    implied = shiwake.TextClassifier("fast").fit(data, data.labels)
    named = shiwake.TextClassifier("fast").fit(data, data.labels, groups=data.column("thread"))
    assert implied.validation_["log_loss"] == named.validation_["log_loss"]


@pytest.mark.parametrize("thread_of", [lambda row, label: 0, lambda row, label: label])
def test_threads_that_leave_nothing_to_hold_out_are_not_used(write_mail, thread_of):
    data = write_mail(thread_of)
    model = shiwake.TextClassifier("fast").fit(data, data.labels)
    assert (
        model.validation_ == shiwake.TextClassifier("fast").fit(data.texts, data.labels).validation_
    )


def test_a_label_that_is_one_thread_is_never_held_out(write_mail):
    data = write_mail(lambda row, label: label if label == "billing" else row)
    folds = shiwake.compare(["fast"], data, data.labels).row_folds
    assert {fold for fold, x in zip(folds, data.labels, strict=True) if x == "billing"} == {-1}


def test_the_text_of_mail_is_its_subject_and_body_whatever_they_hold(folder):
    Path("a.eml").write_text("From: The Customer Service Team <a@example.com>\nSubject: 12\n\nok")
    data = shiwake.read("a.eml", labelled=False)
    assert data.texts == ["12\nok"]
    rows = [{"title": "12", "body": "fine"}, {"title": "34", "body": "ok"}]
    model = shiwake.TextClassifier("fast").fit(rows, ["a", "b"])
    assert (model.predict_proba(data) == model.predict_proba(data.texts)).all()


def test_threads_are_not_mentioned_without_validation(write_mail):
    data = write_mail(in_pairs)
    model = shiwake.TextClassifier("fast", validate=False).fit(data, data.labels)
    assert "groups" not in " ".join(model.describe()["notes"])


def test_a_file_that_cannot_be_read_gets_no_label_and_a_reason(predict, folder):
    Path("in").mkdir()
    Path("in/1.eml").write_bytes(b"Subject: Invoice\n\nI was charged twice")
    Path("in/2.msg").write_bytes(b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1" + bytes(600))
    read, unread = predict("in")
    assert (read["predicted"], unread["predicted"]) == ("billing", None)
    assert "Outlook" in unread["unreadable"]
    assert predict("in/2.msg")[0]["unreadable"] == unread["unreadable"]


def test_explain_gives_the_reason_too(run, write_csv):
    Path("2.msg").write_bytes(b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1" + bytes(600))
    reason = shiwake.read("2.msg", labelled=False).rows[0]["unreadable"]
    assert f"  Unreadable: {reason}\n" in run("explain", "model.shiwake", "2.msg").stdout
    line = run("explain", "model.shiwake", "2.msg", "--json").stdout
    assert json.loads(line)["unreadable"] == reason
    write_csv("own.csv", [("text", "unreadable"), ("My parcel is late", "no")])
    assert "Unreadable" not in run("explain", "model.shiwake", "own.csv").stdout


def test_a_reviewed_audit_corrects_mail(run, write_mail, write_csv):
    write_mail()
    moved = min(Path("eml/billing").iterdir())
    moved.rename(Path("eml/faults", moved.name))
    listing = run("audit", "eml", "--preset", "fast", "--format", "csv").stdout
    [row] = (x for x in csv.DictReader(io.StringIO(listing)) if x["file"].endswith(moved.name))
    write_csv("reviewed.csv", [list(row), (row | {"correction": "billing"}).values()])
    result = run("train", "eml", "reviewed.csv", "--preset", "fast", "-o", "new.shiwake")
    assert "Applied 1 correction" in result.stderr
