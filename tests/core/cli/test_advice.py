"""The verdict, the warnings and the next step, on data whose fault is known."""

import json
import random

import pytest

TOPICS = {
    "billing": ["invoice", "refund", "charge", "price"],
    "delivery": ["parcel", "courier", "late", "box"],
    "account": ["password", "login", "email", "profile"],
}
TRAIN = ["-o", "new.shiwake", "--preset", "fast"]


def rows_of(each, *, wrong=0.0, vague=0.0, seed=0):
    """So many rows of each topic. Some get a random label, and some have no word of their topic."""
    draw, rows = random.Random(seed), []
    for topic, words in TOPICS.items():
        for _ in range(each):
            filler = ["".join(draw.choices("bcdfghjklm", k=2)) for _ in range(4)]
            text = filler + draw.sample(words, 0 if draw.random() < vague else 2)
            label = draw.choice(list(TOPICS)) if draw.random() < wrong else topic
            rows.append((" ".join(draw.sample(text, len(text))), label))
    return rows


@pytest.fixture
def train(run, write_csv):
    def train(rows, *options, status=0):
        file = write_csv("rows.csv", [("text", "label"), *rows])
        return run("train", file, *TRAIN, *options, status=status)

    return train


@pytest.mark.parametrize(
    ("rows", "step"),
    [
        (rows_of(8), "8 rows for each label is few. Add more with `shiwake label`."),
        (rows_of(400, wrong=0.4), "Look for wrong labels with `shiwake audit`."),
        (rows_of(100, wrong=1), "Check --text-column and --label-column."),
        (rows_of(200, vague=0.3), "train with --precision 0.95."),
        (rows_of(100), "`shiwake predict new.shiwake FILE`."),
        ([*rows_of(100), ("refund it", "biling")], "or with --label-map."),
        ([*rows_of(8), ("refund it", "biling")], "or with --label-map."),
        (
            [*rows_of(100), *((text, "fraud") for text, _ in rows_of(2, seed=1))],
            "add rows of 'fraud' with `shiwake label`, or try --class-weight balanced.",
        ),
    ],
)
def test_the_next_step_follows_from_the_cause(train, rows, step):
    said = train(rows).stdout
    assert said.count("Next: ") == 1
    assert said.endswith(f"{step}\n")


def test_labels_that_differ_by_a_number_are_no_misspelling(train):
    rows = [(text, "tier 1" if label == "billing" else label) for text, label in rows_of(20)]
    assert "misspelling" not in train([*rows, ("escalate it", "tier 2")]).output


def test_the_share_that_it_can_route_is_what_that_precision_then_accepts(train, run):
    rows = rows_of(200, vague=0.3)
    said = train(rows).stdout
    train(rows, "--precision=0.95")
    accepted = json.loads(run("info", "new.shiwake", "--json").stdout)["promise"]["accepted"]
    assert f"It can route about {accepted:.0%} of rows at 95% precision." in said


@pytest.mark.parametrize(
    ("rows", "promise", "cause"),
    [
        (rows_of(400, wrong=0.4), "--precision=0.95", "`shiwake audit`"),
        (rows_of(200)[:410], "--recall=account=0.9", "10 rows of 'account' is few"),
    ],
)
def test_a_promise_out_of_reach_names_its_cause(train, rows, promise, cause):
    assert cause in train(rows, promise, status=1).stderr


def test_lost_rows_are_a_warning_and_what_was_read_is_not(train):
    read, *rest = train([*rows_of(8), ("", "billing"), ("not yet", "")]).stderr.splitlines()
    assert read.startswith("Read 24 rows")
    assert rest[:2] == [
        "Warning: Left out 1 row with an empty text (row 26).",
        "Left out 1 row with an empty label (row 27).",
    ]


@pytest.mark.parametrize(
    ("rows", "step"),
    [
        (rows_of(100), "rows that it was not trained on"),
        (rows_of(100, seed=1), "`shiwake predict`"),
        (rows_of(3, seed=1), "evaluate it on more rows"),
        (rows_of(100, vague=0.7, seed=1), "`shiwake drift`"),
        ([*rows_of(100, seed=1), ("stolen card", "fraud")], "never learned"),
    ],
)
def test_the_next_step_after_a_test(train, run, write_csv, rows, step):
    train(rows_of(100))
    test = write_csv("test.csv", [("text", "label"), *rows])
    assert step in run("evaluate", "new.shiwake", test).stdout.splitlines()[-1]


def test_tune_gives_its_verdict_first_and_no_empty_column(run):
    said = run("tune", "sample.csv", *TRAIN, "--set=random_state=[0, 1]", "--folds=2").stdout
    assert said.startswith("What to expect of")
    [headings] = (line.split() for line in said.splitlines() if line.startswith("accuracy"))
    assert headings[-3:] == ["p", "seconds", "candidate"]
