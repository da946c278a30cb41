"""`train` with few labels, or none."""

from pathlib import Path

import pytest
import xlsxwriter

import shiwake

OUT = ("-o", "new.shiwake", "--preset", "fast")


@pytest.fixture
def partly(write_csv, tickets):
    rows = [
        (text, label * (at < 60)) for at, (text, label) in enumerate(zip(*tickets, strict=True))
    ]
    return write_csv("partly.csv", [("text", "label"), *rows])


def test_train_mentions_the_rows_that_it_leaves_out(run, partly):
    assert "give --unlabelled partly.csv" in run("train", partly, *OUT).stderr


def test_the_mention_names_no_file_that_may_lack_such_rows(run, partly, write_csv):
    first = write_csv("first.csv", [("text", "label"), ("one more refund", "billing")])
    assert "give --unlabelled FILE" in run("train", first, partly, *OUT).stderr


def test_of_the_training_file_the_rows_with_no_label_are_meant(run, partly):
    result = run("train", partly, "--unlabelled", f"./{partly}", "--teacher", "classic", *OUT)
    assert "The 140 unlabelled rows were" in result.stderr
    assert "Its teacher, classic, got" in result.stderr
    assert "give --unlabelled" not in result.stderr
    assert "from 60 rows" in result.stdout
    assert "Its teacher" in run("info", "new.shiwake").stdout
    assert len(run("suggest", "new.shiwake", partly, "-n", "5").stdout.splitlines()) >= 5


@pytest.mark.parametrize(
    ("named", "other"),
    [("cp932", "utf-8"), ("cp932", "utf-16"), ("cp932", "cp932"), ("utf-8", "cp932")],
)
def test_the_encoding_of_the_training_file_is_not_forced_on_another(run, named, other):
    texts = [
        "荷物がまだ届きません",
        "請求の金額が違います",
        "荷物の箱が壊れていました",
        "請求書をください",
    ]
    rows = "".join(f"{text},{text[:2]}\n" for text in texts)
    Path("a.csv").write_text(f"text,label\n{rows}", encoding=named)
    Path("b.txt").write_text("\n".join([*texts, "新しい文です"]), encoding=other)
    result = run("train", "a.csv", "--unlabelled", "b.txt", "--encoding", named, *OUT)
    assert "The 1 unlabelled row " in result.stderr  # The others are copies, if rightly decoded.


def test_several_files_of_any_format_are_joined(run, partly, tickets):
    Path("a.txt").write_text("\n".join(tickets[0][60:70]), encoding="utf-8")
    Path("b.jsonl").write_text('{"message": "one more text to learn from"}', encoding="utf-8")
    result = run("train", partly, "--unlabelled", "a.txt", "--unlabelled", "b.jsonl", *OUT)
    assert "The 11 unlabelled rows were" in result.stderr


@pytest.mark.parametrize(
    ("name", "text", "expected"),
    [
        ("c.txt", "refund\n\nparcel\n", ["refund", "parcel"]),
        ("c.txt", "Feedback refund\nQuestion parcel", ["Feedback refund", "Question parcel"]),
        ("c.csv", "category\nrefund\nparcel\n", ["refund", "parcel"]),
        ("c.csv", "Feedback,refund\nQuestion,parcel\n", ["Feedback", "Question"]),
        ("c.csv", "code,name,keywords\nC01,Money,refund\nC02,Post,parcel\n", ["Money", "Post"]),
        ("c.csv", "説明,カテゴリ名\nrefund 返金,請求\nparcel 荷物,配送\n", ["請求", "配送"]),
        ("c.json", '{"categories": ["refund", "parcel"]}', ["refund", "parcel"]),
        ("c.txt", "【一覧】\n・refund\n2. parcel\n※迷ったら確認", ["refund", "parcel"]),
        ("c.txt", "- Money: refund, bill\n- Post: parcel", ["Money", "Post"]),
        ("c.csv", "Queue,What goes here\nMoney,refund\nPost,parcel", ["Money", "Post"]),
        ("c.csv", "質問,refund\n苦情,parcel", ["質問", "苦情"]),
        (
            "c.csv",
            "Our desk,,\nNo,Category,Notes\n1,Money,refund\n2,Post,parcel",
            ["Money", "Post"],
        ),
        ("c.csv", "担当者名,分類,説明\nA班,請求,refund\nA班,配送,parcel", ["請求", "配送"]),
        ("c.csv", "Code,Team,Description\nMNY,Money,refund\nPST,Post,parcel", ["Money", "Post"]),
        ("c.csv", "大分類,小分類,説明\n注文,返金,refund\n,配送,parcel", ["返金", "配送"]),
        ("c.csv", "category,keyword\nMoney,bill\n,refund\nPost,parcel", ["Money", "Post"]),
        ("c.json", '{"Money": ["refund", "bill"], "Post": "parcel"}', ["Money", "Post"]),
    ],
)
def test_categories_alone_give_a_first_model(name, text, expected, run, predict):
    Path(name).write_text(text, encoding="utf-8")
    result = run("train", "--categories", name, "--unlabelled", "sample.csv", *OUT)
    assert "the accuracy is unmeasured" in result.stdout
    assert "No row had a label" in run("info", "new.shiwake").stdout
    assert set(shiwake.load("new.shiwake").classes_) == set(expected)
    rows = predict("--text", "a refund", "--text", "my parcel", model="new.shiwake")
    assert [row["predicted"] for row in rows] == expected


def test_validation_rows_measure_a_model_of_names(run, tickets):
    Path("c.txt").write_text("\n".join(set(tickets[1])), encoding="utf-8")
    result = run("train", "--categories", "c.txt", "--validation", "sample.csv", *OUT)
    assert "of 200 held-out rows" in result.stdout


@pytest.mark.parametrize(
    ("arguments", "status", "message"),
    [
        (["--unlabelled", "sample.csv"], 2, "give --categories"),
        (["sample.csv", "--teacher", "fast"], 1, "give --unlabelled"),
        (["-", "--unlabelled", "-"], 2, "only once"),
    ],
)
def test_a_mistake_is_named(arguments, status, message, run):
    stdin = Path("sample.csv").read_bytes()
    assert message in run("train", *arguments, *OUT, status=status, stdin=stdin).stderr


def test_the_unlabelled_file_is_never_overwritten(run, partly):
    before = Path(partly).read_bytes()
    run("train", "sample.csv", "--unlabelled", partly, "-o", partly, status=1)
    assert Path(partly).read_bytes() == before


def write_book(name, sheets):
    with xlsxwriter.Workbook(name) as book:
        for title, rows in sheets.items():
            sheet = book.add_worksheet(title)
            for number, row in enumerate(rows):
                sheet.write_row(number, 0, row)


def test_of_a_workbook_only_a_sheet_that_must_hold_the_categories_is_read(run):
    arguments = "train", "--categories", "c.xlsx", *OUT
    write_book("c.xlsx", {"Read me": [["Ask first"]], "Ours": [["refund"], ["parcel"]]})
    assert "could each hold the labels" in run(*arguments, status=1).stderr
    write_book("c.xlsx", {"Read me": [["Ask first"]], "分類表": [["refund"], ["parcel"]]})
    assert "c.xlsx: 'refund' and 'parcel'." in run(*arguments).stderr


def test_a_sheet_of_placeholders_is_unlabelled(run, tickets):
    rows, header = list(zip(*tickets, strict=True)), ("text", "label")
    may = [(text, "未分類") for text, _ in rows[100:]]
    write_book("b.xlsx", {"April": [header, *rows[:100]], "May": [header, *may]})
    result = run("train", "b.xlsx", "--all-sheets", "--unlabelled", "b.xlsx", *OUT)
    assert "The 100 unlabelled rows were" in result.stderr


def test_data_with_no_label_yet_is_only_unlabelled_and_its_column_is_kept(run, write_csv, english):
    write_csv("d.csv", [("subject", "body", "label"), *(("hello", x, "") for x in english[0])])
    Path("c.txt").write_text("refund\nparcel", encoding="utf-8")
    given = "--unlabelled", "d.csv", "--categories", "c.txt", "--text-column", "body"
    assert "unmeasured" in run("train", "d.csv", *given, *OUT).stdout
    assert shiwake.load("new.shiwake").schema.text_columns == ("body",)


def test_the_unlabelled_file_need_not_have_the_named_column(run, write_csv):
    write_csv("u.csv", [("message",), ("one more text",), ("and another text",)])
    result = run("train", "sample.csv", "--text-column", "text", "--unlabelled", "u.csv", *OUT)
    assert "The 2 unlabelled rows were" in result.stderr
