"""The model in the loop, its estimate, and what is made of the answers."""

import json
from pathlib import Path

import numpy as np
import pytest
import xlsxwriter
from click.testing import CliRunner
from scipy.stats import binomtest

import shiwake
from shiwake.cli import main

ANSWERS = "data.csv.answers.jsonl"


def run(*arguments):
    result = CliRunner().invoke(main, arguments, catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return result


def topics(count, seed=0):
    """Texts with the word of their label among random ones."""
    random, names = np.random.default_rng(seed), ["parcel", "invoice", "password"]
    words = ["".join(random.choice(list("bcdfghjklm"), 6)) for _ in range(3_000)]
    labels = random.choice(names, count).tolist()
    return {" ".join([*random.choice(words, 4), name]): name for name in labels}


def test_it_learns_suggests_and_says_when_to_stop(label, write_csv):
    truth = topics(1_500)
    server = label(write_csv([["text"], *zip(truth)]))
    rows = server.answer(truth, 60)
    assert server.settled()["progress"]["advice"] == "go on"
    rows += (later := server.answer(truth, 260))
    assert np.mean([x["likeliest"][0] == truth[x["text"]] for x in later if x["likeliest"]]) > 0.9
    assert server.settled()["progress"]["advice"] == "confirm"
    rows += server.answer(truth, 200 - sum(row["asked"] == "random" for row in rows))
    drawn = [row for row in rows if row["asked"] == "random"]
    assert not any(row["likeliest"] for row in drawn)
    progress = server.settled()["progress"]
    assert (len(drawn), progress["sample"], progress["advice"]) == (200, 200, "stop")
    run("train", ANSWERS, "--precision", "0.95", "-o", "model.shiwake")
    assert progress["curve"][-1]["labelled"] == len(rows) - len(drawn)
    assert progress["curve"][-1]["routed"] == 1
    server.close()
    assert label("data.csv").settled()["progress"]["sample"] == len(drawn)


def test_the_estimate_comes_from_the_random_rows_alone(label, write_csv):
    truth = topics(1_500)
    server, drawn = label(write_csv([["text"], *zip(truth)])), 0
    for _ in range(160):
        row = server.ask("next")["row"]
        drawn += row["asked"] == "random"
        name = "odd" if row["asked"] == "random" and drawn % 4 == 0 else truth[row["text"]]
        server.ask("answer", rows=[row["key"]], labels=[name], asked=row["asked"])
    point = server.settled()["progress"]["curve"][-1]
    assert (drawn, point["accuracy"]) == (40, 0.75)
    assert point["interval"] == pytest.approx(binomtest(30, 40).proportion_ci(method="wilson"))

    result = run("train", ANSWERS, "-o", "model.shiwake")
    assert shiwake.load("model.shiwake").validation_["rows"] == 40
    assert "unlabelled rows" in " ".join(shiwake.load("model.shiwake").describe()["notes"])
    assert "Error" not in result.stderr


def test_the_rows_that_searches_leave_over_are_no_random_sample(label, write_csv):
    truth = topics(300)
    server = label(write_csv([["text"], *zip(truth)]))
    server.label("parcel", "parcel")
    server.label("invoice", "invoice")
    drawn = []
    while server.ask("next")["row"]:
        drawn += [truth[x["text"]] for x in server.answer(truth) if x["asked"] == "random"]
    assert drawn.count("password") < 0.5 * len(drawn)


def test_the_models_choices_beat_rows_in_order(label, write_csv, corpus):
    texts, labels = corpus("banking77", rows=2_500)
    truth, test = dict(zip(texts, labels, strict=True)), corpus("banking77", "test")
    server, rows = label(write_csv([["text"], *zip(truth)])), []
    for _ in range(20):
        rows += [row["text"] for row in server.answer(truth, 25)]
        while server.ask("status")["learning"]:
            pass
    at_random = np.random.default_rng(0).permutation(list(truth))[: len(rows)].tolist()
    chosen, random = (
        shiwake.TextClassifier(validate=False).fit(x, [truth[text] for text in x]).score(*test)
        for x in (rows, at_random)
    )
    assert chosen > random + 0.02


def test_categories_give_suggestions_before_any_answer(label, write_csv):
    truth = topics(100)
    Path("names.txt").write_text("post: a late parcel\nmoney: an invoice\nlogin: my password\n")
    server = label(write_csv([["text"], *zip(truth)]), "--categories", "names.txt")
    assert [each["name"] for each in server.settled()["labels"]] == ["post", "money", "login"]
    row = server.ask("next")["row"]
    names = {"parcel": "post", "invoice": "money", "password": "login"}
    assert row["likeliest"][0] == names[truth[row["text"]]]


def test_data_that_has_all_its_labels_is_measured_at_once(label, write_csv):
    server = label(write_csv([["text", "label"], *topics(500).items()]))
    progress = server.settled()["progress"]
    assert (progress["sample"], progress["curve"][-1]["accuracy"]) == (100, 1)
    assert server.ask("next")["row"] is None


def test_labels_that_only_some_rows_have_are_no_random_sample(label, write_csv):
    rows = [(text, name if name != "password" else "") for text, name in topics(1_000).items()]
    assert label(write_csv([["text", "label"], *rows])).settled()["progress"]["sample"] < 20


def test_answers_and_renames_overrule_the_datas_own_labels_in_every_command(
    label, write_csv, truth
):
    first, second, *_ = truth
    server = label(write_csv([["text", "label"], *truth.items()]))
    server.label(first, "DELIVERY ")
    server.ask("rename", label="billing", to="Money")
    server.ask("rename", label="account", to="money")
    server.label(second, "未分類")
    merged = {"billing": "Money", "account": "Money"}
    expected = {text: merged.get(name, name) for text, name in truth.items()}
    expected |= {first: "delivery", second: "未分類"}
    assert server.labels_by_text() == expected
    for sources in ([ANSWERS], ["data.csv", ANSWERS]):
        data = shiwake.read(*sources)
        assert list(zip(data.texts, data.labels, strict=True)) == list(expected.items())
    run("train", "data.csv", ANSWERS, "-o", "model.shiwake")
    assert set(shiwake.load("model.shiwake").classes_) == set(expected.values())
    assert json.loads(run("evaluate", "model.shiwake", ANSWERS, "--json").stdout)["rows"] == len(
        truth
    )
    assert f"lacks the answers in {ANSWERS}" in run("train", "data.csv", "-o", "old.shiwake").stderr


@pytest.mark.parametrize("format_name", ["csv", "xlsx", "jsonl"])
def test_an_export_keeps_the_columns_and_can_be_read_back(label, inbox, truth, format_name):
    server = label(inbox)
    rows = server.answer(truth, 6)
    server.label(rows[0]["text"], "=1+1")
    Path(name := f"out.{format_name}").write_bytes(server.fetch("export", format=format_name))
    data = shiwake.read(name, labelled="optional")
    assert (data.texts, data.columns) == (list(truth), ["id", "text", "label", "chosen_by"])
    expected = {row["text"]: truth[row["text"]] for row in rows}
    expected[rows[0]["text"]] = "'=1+1" if format_name == "csv" else "=1+1"
    assert data.labels == [expected.get(text) for text in truth]


def test_the_model_reads_the_columns_that_the_data_has(label, write_csv):
    truth = topics(90)
    rows = [("Hello", text, name if n % 2 else "") for n, (text, name) in enumerate(truth.items())]
    write_csv([["first", "second", "label"], *rows])
    server = label("data.csv", "--text-column", "first", "--text-column", "second")
    server.label(rows[0][1], truth[rows[0][1]])
    Path("page.shiwake").write_bytes(server.fetch("model"))
    run("train", ANSWERS, "-o", "trained.shiwake")
    for model in ("page.shiwake", "trained.shiwake"):
        lines = run("predict", model, "data.csv").stdout.splitlines()
        assert [json.loads(line)["predicted"] for line in lines] == list(truth.values())


def test_several_labels_a_row(label, write_csv):
    rows = [["text", "tags"], ["late and dear", "late|dear"], ["cheap", ""], ["fine", ""]]
    server = label(write_csv(rows), "--label-column", "tags", "--label-separator", "|")
    server.label("cheap", "dear", "odd")
    server.ask("rename", label="dear", to="late")
    assert shiwake.read(ANSWERS).labels == [["late"], ["late", "odd"]]
    assert "cheap,late|odd" in server.fetch("export", format="csv").decode()


def test_levels(label, write_csv):
    rows = [["text", "area", "kind"], ["a", "post", "late"], ["b", "post", "lost"], ["c", "", ""]]
    server = label(write_csv(rows), "--label-column", "area", "--label-column", "kind", "--levels")
    server.label("c", "money＞refund")
    server.ask("rename", label="post", to="mail")
    paths = [("mail", "late"), ("mail", "lost"), ("money", "refund")]
    assert [each.parts for each in shiwake.read(ANSWERS).labels] == paths
    assert "c,money,refund" in server.fetch("export", format="csv").decode()


def test_numbers_stay_numbers(label, tmp_path):
    Path("data.jsonl").write_text(
        '{"text": "good", "label": 1}\n{"text": "bad", "label": 0}\n{"text": "nice"}\n'
    )
    label("data.jsonl").label("nice", "1")
    assert shiwake.read("data.jsonl.answers.jsonl").labels == [1, 0, 1]


def test_a_folder_and_standard_input(label, tmp_path):
    Path("notes").mkdir()
    Path("notes/a.txt").write_text("The parcel is late")
    label("notes").label("parcel", "post")
    assert shiwake.read("notes.answers.jsonl").labels == ["post"]
    with Path("notes/a.txt").open() as lines:
        label("-", "--answers", "piped.answers.jsonl", stdin=lines).label("parcel", "mail")
    assert shiwake.read("piped.answers.jsonl").labels == ["mail"]


def test_copies_that_disagree_offer_each_others_labels(label, write_csv):
    rows = [*topics(60).items(), ("my parcel", "parcel"), ("My  parcel", "invoice")]
    doubts = label(write_csv([["text", "label"], *rows])).ask("doubts")["rows"]
    [row] = [each for each in doubts if each["text"] == "my parcel"]
    assert (row["labels"], row["suggested"]) == (["parcel"], ["invoice"])


def test_another_column_is_taken_for_the_text_only_if_it_has_the_answered_texts(label, write_csv):
    label(write_csv([["text", "memo"], ["a late parcel", "call him back today"]])).label("a", "x")
    write_csv([["body", "id"], ["a late parcel", "1"]])
    assert shiwake.read(ANSWERS).texts == ["a late parcel"]
    write_csv([["body", "id"], ["call him back today", "1"]])
    with pytest.raises(shiwake.DataError, match=r"about 'text', which data\.csv no longer has"):
        shiwake.read(ANSWERS)


def test_train_learns_the_categories_that_labelling_began_from(label, write_csv):
    Path("names.txt").write_text("post: a late parcel\nmoney: an invoice\nlogin: my password\n")
    server = label(write_csv([["text"], *zip(topics(100))]), "--categories", "names.txt")
    server.label("parcel", "post")
    server.label("invoice", "money")
    run("train", ANSWERS, "--categories", "names.txt", "-o", "named.shiwake")
    assert shiwake.load("named.shiwake").classes_.tolist() == ["login", "money", "post"]
    server.ask("rename", label="post", to="mail")
    run("train", ANSWERS, "-o", "model.shiwake")
    assert shiwake.load("model.shiwake").classes_.tolist() == ["login", "mail", "money"]


def test_an_export_of_several_sheets_names_them(label):
    with xlsxwriter.Workbook("book.xlsx") as book:
        for month in ("May", "June"):
            book.add_worksheet(month).write_column(0, 0, ["text", f"A parcel of {month}"])
    lines = label("book.xlsx", "--all-sheets").fetch("export", format="jsonl").splitlines()
    assert [json.loads(line)["source_sheet"] for line in lines] == ["May", "June"]


def test_once_every_row_is_answered_all_of_them_measure_the_model(label, write_csv):
    truth = topics(200)
    label(write_csv([["text"], *zip(truth)])).answer(truth, 200)
    data = shiwake.read(ANSWERS)
    assert shiwake.TextClassifier("fast").fit(data, data.labels).validation_["rows"] == 200


def test_drift_expects_the_mix_of_labels_of_the_random_rows(label, write_csv):
    server = label(write_csv([["text"], *zip(truth := topics(3_000))]))
    server.answer(truth, 240)
    server.label("parcel", "parcel")
    run("train", ANSWERS, "--preset", "fast", "-o", "model.shiwake")
    report = shiwake.drift(shiwake.load("model.shiwake"), list(topics(1_000, seed=1)))
    assert not [each["label"] for each in report["labels"] if each["change"]]
