import csv
import json
import shlex
from pathlib import Path

import pytest
import xlsxwriter
from click.testing import CliRunner
from playwright.sync_api import expect

import shiwake
from shiwake.cli import main

HOSTILE = '<script>document.title = "run"</script><img src=x onerror=alert(1)>'


def run(command, status=0):
    result = CliRunner().invoke(main, shlex.split(command), catch_exceptions=False)
    assert result.exit_code == status, result.output
    return result


def write(name, rows):
    if name.endswith(".xlsx"):
        with xlsxwriter.Workbook(name) as book:
            sheet = book.add_worksheet("Inbox 1")
            for number, row in enumerate(rows):
                sheet.write_row(number, 0, row)
        return
    with Path(name).open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows(rows)


@pytest.fixture(autouse=True)
def inbox(tmp_path, monkeypatch, topics):
    """Groups 0, 1 and 2 are on parcels, passwords and refunds."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("COLUMNS", "120")
    texts, labels = topics()
    for name in ("inbox.csv", "inbox.xlsx"):
        write(name, [["id", "Message body"], *enumerate(texts)])
    return texts, [["parcel", "password", "refund"].index(label) for label in labels]


def test_the_table_has_a_line_for_each_group():
    _, *lines = run("discover inbox.csv").stdout.splitlines()
    assert [line.split()[:3] for line in lines] == [
        ["0", "50", "parcel,"],
        ["1", "40", "password,"],
        ["2", "30", "refund,"],
    ]


@pytest.mark.parametrize("source", ["inbox.csv", "inbox.xlsx"])
@pytest.mark.parametrize("output", ["out.csv", "out.jsonl", "out.xlsx"])
def test_every_row_is_written_with_its_group(inbox, source, output):
    run(f"discover {source} -n 3 -o {output}")
    data = shiwake.read(output, text_column="Message body", label_column="group")
    assert data.columns == ["id", "Message body", "group", "group_keywords"]
    assert (data.texts, list(map(int, data.labels))) == inbox
    assert (data.sheets[0] == "Inbox 1") == (source[-4:] == output[-4:] == "xlsx")


def test_rows_can_be_piped_and_a_column_called_group_is_kept(inbox):
    write("teams.csv", [["text", "group"], *((text, "sales") for text in inbox[0])])
    lines = run("discover teams.csv -n 3 --format jsonl").stdout.splitlines()
    found = [(row["group"], row["group_2"]) for row in map(json.loads, lines)]
    assert found == [("sales", number) for number in inbox[1]]


@pytest.mark.parametrize("ending", ["csv", "xlsx"])
def test_names_in_the_sheet_and_the_printed_command_give_a_model(ending):
    names = f"names.{ending}"
    result = run(f"discover inbox.{ending} -n 3 -o 'my groups.{ending}' --names {names}")
    sheet = shiwake.read(names, text_column="keywords", labelled=False)
    rows = [list(row.values()) for row in sheet.rows]
    assert [row[3].split(",")[0] for row in rows] == ["parcel", "password", "refund"]
    rows[0][1], rows[2][1] = "配送", "billing"
    write(names, [sheet.columns, *rows])
    trained = run(result.stderr.splitlines()[-1].strip().removeprefix("shiwake "))
    assert "Learned 2 labels from 80 rows" in trained.stdout
    answers = shiwake.load("model.shiwake").predict(["a late parcel", "I want a refund"])
    assert list(answers) == ["配送", "billing"]
    assert "--overwrite" in run(f"discover inbox.csv --names {names}", status=1).stderr


@pytest.mark.parametrize("preset", ["fast", "streaming"])
def test_groups_vouch_for_no_accuracy_and_no_precision(topics, preset):
    run("discover inbox.csv -n 3 -o groups.csv")
    write("names.csv", [["group", "name"], [0, "parcel"], [1, "password"], [2, "refund"]])
    data = "groups.csv --label-column group --label-map names.csv -o model.shiwake"
    train = f"train {data} --preset {preset}"
    for said in (run(train).stdout, run("info model.shiwake").stdout):
        assert "nobody has checked, so the accuracy is unknown" in said
        assert "%" not in said
    assert shiwake.load("model.shiwake").validation_ is None
    assert "no precision" in run(f"{train} --precision 0.9", status=1).stderr
    assert "nobody has checked" in run(f"tune {data}", status=1).stderr
    texts, labels = topics(sizes=(90, 90, 90))
    checked = zip(texts, labels, strict=True)
    write("checked.csv", [["text", "group"], *checked])
    assert "held-out rows" in run(f"{train} --validation checked.csv --precision 0.6").stdout


def test_names_on_the_page_give_a_model_and_texts_stay_text(browser, inbox):
    texts = [x.replace("parcel", f"parcel {HOSTILE} zanzibar@example.com") for x in inbox[0]]
    write("mail.csv", [["text"], *([text] for text in texts)])
    run("discover mail.csv -n 3 -o groups.csv --report groups.html")
    assert "zanzibar" not in Path("groups.html").read_text(encoding="utf-8")
    page = browser.new_page()
    page.goto(Path("groups.html").resolve().as_uri())
    expect(page.locator("article").first).to_contain_text("<img src=x")
    assert (page.title(), page.locator("main :is(script, img)").count()) == ("shiwake groups", 0)
    expect(page.get_by_role("button")).to_be_disabled()
    page.get_by_label("Name of group 0").focus()
    for name in ('配送, "急ぎ"', "account", "account"):
        page.keyboard.insert_text(name)
        page.keyboard.press("Enter")
    expect(page.get_by_role("status")).to_have_text("Named 3 of 3 groups. Rows in them: 120.")
    with page.expect_download() as download:
        page.keyboard.press("Enter")
    download.value.save_as(download.value.suggested_filename)
    run(page.locator("pre").inner_text().removeprefix("shiwake "))
    answers = shiwake.load("model.shiwake").predict(texts)
    assert list(answers) == ["account" if number else '配送, "急ぎ"' for number in inbox[1]]


@pytest.mark.parametrize(
    ("names", "expected"),
    [
        ([[0, "post"], [2, "billing"]], ["post", None, "billing"]),
        ([[0, "post"], [1, "未分類"], [2, "billing"]], ["post", None, "billing"]),
        ([[0, "post"], [1, "(Uncategorized)"], [2, "billing"]], ["post", None, "billing"]),
        ([[0, "post"], [1, "ー"], [2, "billing"]], ["post", None, "billing"]),
        ([[0, "post"], [1, "同上"], [2, "billing"]], ["post", "post", "billing"]),
        ([[0, "+"], [1, "-"], [2, "0"]], ["+", "-", "0"]),
    ],
)
@pytest.mark.parametrize("ending", ["csv", "xlsx"])
def test_only_names_become_labels(inbox, ending, names, expected):
    run(f"discover inbox.{ending} -n 3 -o groups.{ending}")
    write(f"names.{ending}", [["group", "name"], *names])
    data = shiwake.read(
        f"groups.{ending}",
        text_column="Message body",
        label_column="group",
        label_map=f"names.{ending}",
    )
    rows = [(text, expected[group]) for text, group in zip(*inbox, strict=True) if expected[group]]
    assert list(zip(data.texts, data.labels, strict=True)) == rows
    assert any("Left out 40 rows" in note for note in data.notes) == (None in expected)


def test_a_map_leaves_alone_what_is_no_unnamed_group():
    write("rows.csv", [["text", "label"], ["a", 0], ["b", 1], ["c", "typed"]])

    def labels(label_map, **options):
        return shiwake.read("rows.csv", label_map=label_map, **options).labels

    assert labels({"group": "name", 0: "post"}) == ["post", "typed"]
    assert labels({0: "post"}) == ["post", "1", "typed"]
    assert labels({0: "未分類"}, categories=["未分類", "typed"]) == ["未分類", "typed"]
    write("names.csv", [["group", "name"], [0, "同上"]])
    with pytest.raises(shiwake.ShiwakeError, match="no label is above it"):
        labels("names.csv")


def test_the_page_speaks_japanese_on_a_phone(browser):
    run("discover inbox.csv -n 3 --report groups.html --report-language ja")
    page = browser.new_page(viewport={"width": 360, "height": 640})
    page.goto(Path("groups.html").resolve().as_uri())
    expect(page.locator(".facts")).to_contain_text("inbox.csv")
    expect(page.locator("#notes [lang=en]")).to_contain_text("Read 120 rows")
    name = page.get_by_label("グループ 1 の名前")
    name.fill("ログイン")
    name.dispatch_event("keydown", {"key": "Enter", "isComposing": True})
    expect(name).to_be_focused()
    expect(page.get_by_role("status")).to_have_text(
        "3グループ中1グループに名前を付けました（40件）。"
    )
    assert page.evaluate("document.documentElement.scrollWidth") == 360


@pytest.mark.parametrize(
    ("options", "status", "message"),
    [
        ("-o inbox.csv --overwrite", 1, "would overwrite what is being read"),
        ("--names inbox.csv --overwrite", 1, "would overwrite what is being read"),
        ("-o a.csv --names ./a.csv", 2, "a file of their own"),
        ("--report a.csv", 2, "does not end in .html"),
        ("-n 500", 1, "too few for 500 groups"),
        ("--preset fsat", 1, "fast"),
    ],
)
def test_mistakes_get_a_message(options, status, message):
    assert message in run(f"discover inbox.csv {options}", status).stderr
