"""Labels in levels."""

import pickle
import random
from collections import Counter

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import accuracy_score, f1_score

import shiwake
from shiwake import DataError, LabelPath, TextClassifier
from shiwake.data.levels import share_names

PATHS = [
    ("billing", "refund", "card"),
    ("billing", "refund", "cash"),
    ("billing", "other"),
    ("billing",),
    ("delivery", "other"),
    ("delivery", "late > lost"),
    ("account", "account"),
    ("account", "password"),
]


def rows(count, seed):
    """Each level has a word of its own, which is often left out and sometimes another path's."""
    rng, texts, paths = random.Random(seed), [], []
    for _ in range(count):
        paths.append(path := rng.choice(PATHS))
        told = rng.choice(PATHS) if rng.random() < 0.03 else path
        depth = rng.choice([0, 1, 1, 2, 3, 3, 3, 3])
        words = ["".join(filter(str.isalpha, "".join(told[: n + 1]))) for n in range(depth)]
        words += ["".join(rng.choices("aeiouklmn", k=3)) for _ in range(8)]
        texts.append(" ".join(rng.sample(words, len(words))))
    return texts, list(map(LabelPath, paths))


TEXTS, LABELS = rows(1500, 0)
NEW_TEXTS, NEW_LABELS = rows(1500, 1)
MANY_TEXTS, MANY_LABELS = rows(8000, 99)


def unfitted(**settings):
    return TextClassifier("fast", vectorizer="tfidf", language="und", **settings)


def frame_of(labels):
    return pd.DataFrame([dict(zip("大中小", label.parts, strict=False)) for label in labels])


def is_under(path, ancestor):
    return path.parts[: len(ancestor.parts)] == ancestor.parts


def answers(results, labels):
    return [(x.label, true) for x, true in zip(results, labels, strict=True) if x.label]


def precision_of(pairs):
    return np.mean([is_under(true, label) for label, true in pairs])


@pytest.fixture(scope="module")
def model():
    return unfitted(precision=0.9).fit(TEXTS, frame_of(LABELS))


@pytest.mark.parametrize(
    ("table", "shared"),
    [
        ("a,b b,c c, a,c", True),
        ("a,b b, a,", True),
        ("a,b b,c a,c", True),
        ("a,b,c b,, c,a,", True),
        ("a,x a,y b,z", False),
        ("請求,その他 請求,返金 その他, 配送,その他", False),
        ("a,a a,x b,b b,y c,c", False),
        ("a,Rest a,x a,w b,y b,z Rest,", False),
        ("a,x,その他 a,その他, b,y,y", False),
        ("a, b,", False),
    ],
)
def test_columns_that_share_their_names_are_told_from_levels(table, shared):
    columns = list(zip(*(row.split(",") for row in table.split()), strict=True))
    assert share_names(columns) is shared


def test_a_frame_of_tags_is_several_labels():
    tags = pd.DataFrame({"Tag 1": ["a", "b", "c", None], "Tag 2": ["b", None, "a", None]})
    texts = ["apple bean", "bean", "corn apple", "dust"]
    model = unfitted().fit(texts, tags)
    assert (model.multilabel_, model.levels_, model.classes_.tolist()) == (True, 1, ["a", "b", "c"])
    assert model.score(texts, tags) == model.score(texts, [["a", "b"], ["b"], ["a", "c"], []])


@pytest.mark.parametrize(
    ("table", "message"),
    [
        ([("a", "x"), (None, "y")], "position 1 is missing level 1"),
        ([("a", "x"), (None, None)], "position 1 is missing level 1"),
        ([("a", None, "x"), ("b", "y", "z")], "position 0 is missing level 2"),
        ([("a > b", "c"), ("a", "b > c")], "both written 'a > b > c'"),
    ],
)
def test_paths_that_make_no_tree_are_refused(table, message):
    with pytest.raises(DataError, match=message):
        unfitted().fit(["one", "two"], pd.DataFrame(table))


def test_a_prediction_is_a_path_of_the_training_rows(model):
    assert model.levels_ == 3
    assert {label.parts for label in model.predict([*NEW_TEXTS, ""])} == set(PATHS)


def test_plain_strings_make_no_levels():
    flat = unfitted().fit(TEXTS[:200], list(map(str, LABELS[:200])))
    assert flat.levels_ == 1
    assert "levels" not in shiwake.evaluate(flat, NEW_TEXTS[:50], NEW_LABELS[:50])


@given(least=st.floats(0, 1), row=st.integers(0, 200))
def test_classify_gives_the_finest_label_that_is_sure_enough(model, least, row):
    text = NEW_TEXTS[row]
    [best], [confidence] = model.predict([text]), model.assess([text]).confidence
    result = model.classify(text, least)
    expected = None, confidence
    for level in reversed(range(len(best.parts))):
        path = LabelPath(best.parts[: level + 1])
        total = sum(p for label, p in result.scores.items() if is_under(label, path))
        if (sure := confidence * total / result.scores[best]) and sure >= least - 1e-12:
            expected = path.parts, sure
            break
    assert (result.label and result.label.parts, result.confidence) == (
        expected[0],
        pytest.approx(expected[1]),
    )


def test_a_promise_holds_on_fresh_rows_and_labels_more_of_them(model):
    results = model.classify_many(NEW_TEXTS)
    pairs = answers(results, NEW_LABELS)
    flat = unfitted(precision=0.9).fit(TEXTS, list(map(str, LABELS)))
    assert precision_of(pairs) >= 0.9
    assert len(pairs) > len(answers(flat.classify_many(NEW_TEXTS), NEW_LABELS)) + 150
    coarser = len(pairs) - sum(model.predict(NEW_TEXTS) == [result.label for result in results])
    promise = shiwake.evaluate(model, NEW_TEXTS, NEW_LABELS)["promise"]
    assert [promise[key] for key in ("achieved", "accepted", "coarser")] == pytest.approx(
        [precision_of(pairs), len(pairs) / 1500, coarser / 1500]
    )


def test_the_table_of_thresholds_says_what_classify_does(model):
    coverage = shiwake.evaluate(model, NEW_TEXTS, NEW_LABELS)["coverage"]
    assert coverage[0]["min_confidence"]
    for line in (line for line in coverage if line["min_confidence"]):
        pairs = answers(model.classify_many(NEW_TEXTS, line["min_confidence"]), NEW_LABELS)
        assert [line["accepted"], line["achieved"]] == pytest.approx(
            [len(pairs) / 1500, precision_of(pairs)]
        )


def test_no_fine_label_is_given_up_where_all_are_right():
    texts = [f"{text} {'x'.join(x.parts)}" for text, x in zip(TEXTS, LABELS, strict=True)]
    assert unfitted(precision=0.9).fit(texts, LABELS).promise_["coarser"] == 0


def test_a_recall_gives_the_whole_path_and_counts_towards_the_precision():
    card = "billing > refund > card"
    model = unfitted(precision=0.8, recall={card: 0.6}).fit(TEXTS, LABELS)
    [promise], results = model.promise_["labels"], model.classify_many(MANY_TEXTS)
    assert promise["achieved"] >= 0.6
    assert {x.label for x in results if x.scores[card] >= promise["threshold"]} == {card}
    assert precision_of(answers(results, MANY_LABELS)) >= 0.8


def test_a_parents_own_precision_covers_the_rows_that_finer_labels_give_up():
    model = unfitted(precision={"*": 0.9, "billing": 0.88}).fit(TEXTS, LABELS)
    pairs = answers(model.classify_many(MANY_TEXTS), MANY_LABELS)
    assert precision_of([pair for pair in pairs if pair[0] == "billing"]) >= 0.88
    assert precision_of(pairs) >= 0.9


def test_each_level_is_scored_on_the_rows_that_reach_it(model):
    scores, predicted = shiwake.evaluate(model, NEW_TEXTS, NEW_LABELS), model.predict(NEW_TEXTS)
    assert len(scores["levels"]) == len(model.validation_["levels"]) == 3
    for depth, level in enumerate(scores["levels"], 1):
        pairs = zip(NEW_LABELS, predicted, strict=True)
        cut = [[str(x.parts[:depth]) for x in pair] for pair in pairs if pair[0].parts[depth - 1 :]]
        true, given = zip(*cut, strict=True)
        names = [str(parts) for parts in {x[:depth] for x in PATHS} if len(parts) == depth]
        assert (level["level"], level["rows"]) == (depth, len(true))
        assert level["accuracy"] == pytest.approx(accuracy_score(true, given))
        assert level["macro_f1"] == pytest.approx(
            f1_score(true, given, labels=names, average="macro")
        )


def test_test_labels_may_be_strings_or_columns_and_come_in_batches(model):
    texts, labels = (
        NEW_TEXTS[:200],
        [*NEW_LABELS[:199], LabelPath(["delivery", "late > lost", "x"])],
    )
    scores = shiwake.evaluate(model, texts, labels)
    assert shiwake.evaluate(model, texts, list(map(str, labels))) == scores
    assert shiwake.evaluate(model, texts, frame_of(labels)) == scores
    batches = [(texts[at : at + 50], labels[at : at + 50]) for at in (150, 100, 50, 0)]
    in_batches = shiwake.evaluate_batches(model, batches)
    assert in_batches["promise"] == scores["promise"]
    assert [x["macro_f1"] for x in in_batches["levels"]] == [
        x["macro_f1"] for x in scores["levels"]
    ]


def test_coarse_labels_alone_score_the_first_level(model):
    pairs = [(x, y.parts[0]) for x, y in zip(NEW_TEXTS, NEW_LABELS, strict=True) if y[0] != "b"]
    scores = shiwake.evaluate(model, *zip(*pairs[:100], strict=True))
    assert [level["level"] for level in scores["levels"]] == [1]
    assert "unknown_labels" not in scores


def test_levels_survive_saving_and_pickling(model, reloaded):
    for copy in reloaded(model), pickle.loads(pickle.dumps(model)):
        assert [label.parts for label in copy.classes_] == [x.parts for x in model.classes_]
        assert copy.classify_many(NEW_TEXTS[:200]) == model.classify_many(NEW_TEXTS[:200])
        assert (copy.validation_, copy.promise_) == (model.validation_, model.promise_)


def test_a_foreign_estimator_with_levels_needs_no_more_trust(reloaded):
    from sklearn.linear_model import RidgeClassifier

    model = unfitted(classifier=RidgeClassifier()).fit(TEXTS[:100], LABELS[:100])
    copy = reloaded(model, trusted=["sklearn.linear_model._ridge.RidgeClassifier"])
    assert copy.classify_many(NEW_TEXTS[:20], 0.5) == model.classify_many(NEW_TEXTS[:20], 0.5)


def test_a_coarser_label_is_explained_by_the_best_under_it(model):
    assert model.explain("deliveryother delivery", "delivery").label == "delivery > other"


def test_experiments_and_audits_keep_the_levels(model):
    texts, frame = TEXTS[:300], frame_of(LABELS[:300])
    tuning = shiwake.tune(unfitted(), {"vectorizer__min_df": [1, 2]}, texts, frame, folds=2)
    assert tuning.model.levels_ == len(tuning.test["levels"]) == 3
    comparison = shiwake.compare({"saved": model}, NEW_TEXTS, list(map(str, NEW_LABELS)))
    accepted = len(answers(model.classify_many(NEW_TEXTS), NEW_LABELS)) / 1500
    assert comparison.results["saved"].routing["accepted"] == accepted
    assert {each.suggested.parts for each in shiwake.audit(texts, frame, unfitted())} <= set(PATHS)


def test_a_stream_has_levels_and_an_update_may_add_a_path(monkeypatch, reloaded):
    monkeypatch.setattr("shiwake.data.spool.CHUNK_COST", 50_000)
    model = TextClassifier("streaming", language="und").fit_batches([(TEXTS[:600], LABELS[:600])])
    assert len(model.validation_["levels"]) == 3
    assert model.classify(TEXTS[0]).label.parts
    new = ["delivery > late > lost > abroad"] * 20 + ["shops > osaka"] * 20
    texts = [f"{label.split()[-1]} {text[:3]}" for label, text in zip(new, TEXTS, strict=False)]
    model = reloaded(model)
    model.classify("")
    model.update([(texts + NEW_TEXTS[:40], new + list(map(str, NEW_LABELS[:40])))])
    added = Counter(label.parts for label in model.classes_) - Counter(PATHS)
    assert set(added) == {("delivery", "late > lost", "abroad"), ("shops", "osaka")}
    assert model.classify("osaka").label.parts == ("shops", "osaka")
    assert model.partial_fit(["kobe"], ["shops > kobe"]).classes_[-2].parts == ("shops", "kobe")
