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
