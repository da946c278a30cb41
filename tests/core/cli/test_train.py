import json
from pathlib import Path

import pytest

import shiwake

QUICKLY = ["-o", "new.shiwake", "--preset", "fast"]


def describe(run):
    return json.loads(run("info", "new.shiwake", "--json").stdout)


def test_says_what_it_read_how_well_it_does_and_where_it_saved(run):
    result = run("train", "sample.csv", *QUICKLY)
    model = shiwake.load("new.shiwake")
    lines = result.stdout.splitlines()
    assert lines[0].startswith(f"The model is right on {model.validation_['accuracy']:.1%} of 200")
    assert lines[2:4] == ["Learned 4 labels from 200 rows.", "Saved the model to new.shiwake"]
    assert result.stderr.splitlines() == shiwake.read("sample.csv").notes


def test_on_the_sample_it_prints_at_most_75_words(run):
    result = run("train", "sample.csv", "-o", "new.shiwake")
    assert len(result.stdout.split() + result.stderr.split()) <= 75
    assert result.stdout.splitlines()[-1].startswith("Next: ")


def test_how_the_model_was_chosen_is_left_to_verbose_and_info(run):
    verbose = run("train", "sample.csv", "-o", "new.shiwake", "--verbose").stderr
    assert "Validation chose C=" in verbose
    assert verbose.splitlines()[1:] == shiwake.load("new.shiwake").describe()["notes"]
    assert "Validation chose C=" in run("info", "new.shiwake").stdout


def test_one_example_of_each_class_is_enough(run, write_csv):
    write_csv("few.csv", [("text", "label"), ("red wine", "drink"), ("rye bread", "food")])
    assert "too few rows" in run("train", "few.csv", *QUICKLY).stdout


def test_info_says_that_validation_was_turned_off(run, tickets):
    shiwake.TextClassifier("fast", validate=False).fit(*tickets).save("unmeasured.shiwake")
    assert "Validation was turned off" in run("info", "unmeasured.shiwake").stdout


def test_components_take_options_in_brackets(run):
    run(
        *("train", "sample.csv", *QUICKLY, "--tokenizer", "words"),
        *("--normalizer", "nfkc", "--normalizer", "lowercase"),
        *("--vectorizer", "tfidf(ngram_range=[1, 2], min_df=2)", "--vectorizer", "count"),
        *("--classifier", "multinomial-nb(alpha=0.25)"),
    )
    model = describe(run)
    assert [part["name"] for part in model["normalizers"]] == ["nfkc", "lowercase"]
    assert [part["name"] for part in model["vectorizers"]] == ["tfidf", "count"]
    assert model["vectorizers"][0]["options"]["ngram_range"] == [1, 2]
    assert model["classifier"]["options"]["alpha"] == 0.25


def test_options_override_the_settings_file(run):
    Path("settings.toml").write_text('normalizers = ["lowercase"]\nclassifier = "multinomial-nb"')
    run("train", "sample.csv", *QUICKLY, "--config=settings.toml", "--classifier=complement-nb")
    model = describe(run)
    assert model["classifier"]["name"] == "complement-nb"
    assert [part["name"] for part in model["normalizers"]] == ["lowercase"]


def test_language_seed_and_class_weight_reach_the_model(run):
    run("train", "sample.csv", *QUICKLY, "--language=en", "--seed=7", "--class-weight=balanced")
    model = shiwake.load("new.shiwake")
    assert (model.language, model.random_state, model.class_weight) == ("en", 7, "balanced")


def test_reads_standard_input_as_the_options_say(run, predict):
    table = "件名,詳細,担当\n請求,二重です,経理\n配達,遅いです,物流\n".encode("cp932")
    columns = ["--text-column", "件名", "--text-column", "詳細", "--label-column", "担当"]
    result = run("train", "-", *QUICKLY, "--encoding", "cp932", *columns, stdin=table)
    assert "2 labels from 2 rows" in result.stdout
    rows = predict("--text", "配達", "--text", "二重", model="new.shiwake")
    assert [row["predicted"] for row in rows] == ["物流", "経理"]


@pytest.mark.parametrize(
    ("labels", "cause"),
    [
        (["spam"] * 6, "Every row has the same label, 'spam'"),
        ([f"T-{number}" for number in range(50)], "50 of the 50 rows have a label of their own"),
        ([*range(56), *"aaaa"], "56 of the 60 rows have a label of their own"),
    ],
)
def test_refuses_what_is_probably_the_wrong_column(run, write_csv, labels, cause):
    write_csv("odd.csv", [("text", "label"), *((f"about {label}", label) for label in labels)])
    message = run("train", "odd.csv", *QUICKLY, status=1).stderr
    assert cause in message
    assert "--label-column" in message
    assert not Path("new.shiwake").exists()


def test_below_fifty_rows_each_may_have_its_own_label(run, write_csv):
    write_csv("many.csv", [("text", "label"), *((f"word{n}", f"L{n}") for n in range(49))])
    assert "49 labels" in run("train", "many.csv", *QUICKLY).stdout


@pytest.mark.parametrize(
    ("arguments", "status", "cause"),
    [
        (["missing.csv"], 1, "missing.csv"),
        (["sample.csv", "--classifier", "multinomial-mb"], 1, "Did you mean 'multinomial-nb'?"),
        (["sample.csv", "--classifier", "some-package:name"], 1, "'some-package:name'"),
        (["sample.csv", "--classifier", "svm(kernel=linear)"], 2, 'word="quoted"'),
        (["sample.csv", "--classifier", "multinomial-nb(colour=1)"], 1, "colour"),
        (["sample.csv", "--config", "missing.toml"], 1, "missing.toml"),
    ],
)
def test_a_mistake_gets_one_message(run, arguments, status, cause):
    result = run("train", *arguments, *QUICKLY, status=status)
    assert result.stdout == ""
    assert result.stderr.count("Error: ") == 1
    assert cause in result.stderr


def test_a_model_needs_a_file(run):
    assert "standard output" in run("train", "sample.csv", "-o", "-", status=2).stderr


def test_the_output_is_checked_before_the_data_is_read(run):
    result = run("train", "missing.csv", "-o", "nowhere/new.shiwake", status=1)
    assert result.stderr == "Error: Cannot write nowhere/new.shiwake: No such file or directory.\n"
