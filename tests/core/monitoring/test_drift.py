import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import shiwake
from shiwake import TextClassifier

FIXTURES = Path(__file__).parents[2] / "fixtures" / "models"
KNOWN = "parcel", "password", "refund"


def finds_the_last(report, count, total):
    """Whether the first group is mostly the last rows, and has half of them."""
    positions = report["new_groups"][0]["positions"]
    found = sum(position >= total - count for position in positions)
    return report["drifted"] and found >= max(count / 2, 0.8 * len(positions))


@pytest.mark.parametrize("seed", range(1, 6))
def test_rows_like_the_training_rows_are_no_drift(model, rows, seed):
    texts, labels = rows(seed)
    report = shiwake.drift(model, texts)
    assert (report["drifted"], report["new_groups"], report["lacks"]) == (False, [], [])
    assert report["estimate_is_reliable"]
    assert report["estimated_accuracy"] == pytest.approx(model.score(texts, labels), abs=0.05)
    assert report["routed"] == np.mean([bool(x.label) for x in model.classify_many(texts)])
    assert report["expected_routed"] == model.promise_["accepted"]


@pytest.mark.parametrize("language", ["en", "ja"])
def test_a_new_category_is_found_and_described(rows, language):
    model = TextClassifier("fast").fit(*rows(0, language, parcel=300, password=300, refund=300))
    texts, labels = rows(1, language, shop=40)
    report = shiwake.drift(model, [" ", "", *texts], n_to_check=20)
    assert finds_the_last(report, 40, 342)
    assert (report["rows"], report["blank_rows"], report["estimate_is_reliable"]) == (340, 2, False)
    group = report["new_groups"][0]
    assert group["examples"][0] == texts[group["positions"][0] - 2]
    assert not any(group["keywords"][0] in text for text in texts[:300])
    assert [labels[row - 2] for row in report["rows_to_check"]].count("shop") in range(16, 21)


def test_among_very_many_rows_positions_are_still_those_of_the_input(model, rows, monkeypatch):
    monkeypatch.setattr("shiwake.monitoring.sample.MOST_ROWS", 400)
    monkeypatch.setattr("shiwake.monitoring.SCORES_AT_ONCE", 900)
    texts, labels = rows(1, parcel=300, password=300, refund=300, shop=150)
    report = shiwake.drift(model, texts)
    assert (report["rows"], report["sampled_rows"]) == (1_050, 400)
    assert np.mean([labels[row] == "shop" for row in report["new_groups"][0]["positions"]]) > 0.8
    assert report["estimated_accuracy"] == pytest.approx(model.assess(texts).confidence.mean())


def test_copies_are_no_drift_but_a_flood_of_a_new_text_is(model, rows):
    texts, _ = rows(1)
    assert not shiwake.drift(model, texts * 10)["drifted"]
    assert not shiwake.drift(model, texts + ["where is the shop"] * 5)["drifted"]
    report = shiwake.drift(model, texts + [f"sensor {n} is offline" for n in range(200)])
    assert finds_the_last(report, 200, 500)


def test_labels_that_grow_are_listed_and_only_a_large_change_is_drift(model, rows):
    slight = shiwake.drift(model, rows(1, parcel=500, password=260, refund=260)[0])
    assert not slight["drifted"]
    assert [slight["labels"][0][key] for key in ("label", "change")] == ["parcel", "grew"]
    large = shiwake.drift(model, rows(1, parcel=200, password=100, refund=10)[0])
    assert large["signs"] == ["label_mix"]
    changes = {each["label"]: each["change"] for each in large["labels"]}
    assert changes == {"parcel": "grew", "password": None, "refund": "shrank"}


def test_known_words_in_unclear_rows_lower_the_confidence_and_the_share_routed(model, rows):
    words = [word for word in " ".join(rows(1)[0]).split() if word not in "the and my with a in"]
    texts = np.random.default_rng(0).choice(words, (300, 4))
    report = shiwake.drift(model, ["the {} and my {} with a {} in {}".format(*x) for x in texts])
    assert report["signs"] == ["fewer_routed", "lower_confidence"]


def streamed(texts, labels):
    return TextClassifier("streaming").fit_batches([(texts[n::3], labels[n::3]) for n in range(3)])


def row_by_row(texts, labels):
    model = TextClassifier("incremental")
    for start in range(300):
        model.partial_fit(texts[start::300], labels[start::300])
    return model


def fitted(label=str, **settings):
    return lambda texts, labels: TextClassifier("fast", **settings).fit(
        texts, [*map(label, labels)]
    )


@pytest.mark.parametrize(
    ("fit", "is_calibrated"),
    [
        (streamed, True),
        (row_by_row, False),
        (fitted(validate=False), False),
        (fitted(class_weight={"parcel": 5}), True),
        (fitted(lambda label: [label, label[0]]), True),
        (fitted(lambda label: shiwake.LabelPath([label[0], label]), precision=0.96), True),
    ],
    ids=["stream", "partial_fit", "unvalidated", "weights", "multi-label", "levels"],
)
def test_every_kind_of_model_finds_a_new_category(fit, is_calibrated, training, rows, reloaded):
    model, later = fit(*training), rows(1, shop=40)[0]
    assert not shiwake.drift(model, later[:300])["drifted"]
    report = shiwake.drift(reloaded(model), later)
    assert finds_the_last(report, 40, 340)
    assert json.loads(json.dumps(report)) == report == shiwake.drift(model, later)
    assert (report["estimated_accuracy"] is not None) == is_calibrated
    assert ["not calibrated" in each for each in report["lacks"]] == [True] * (not is_calibrated)


def test_a_shrunk_model_keeps_a_coarser_table(training, rows, reloaded, tmp_path):
    random = np.random.default_rng(0)
    words = ["".join(random.choice(list("abcdefghij"), 6)) for _ in range(2_000)]

    def wordy(texts):
        return [" ".join([text, *random.choice(words, 10)]) for text in texts]

    model = fitted(max_size="100kB")(wordy(training[0]), training[1])
    model.save(tmp_path / "small.shiwake")
    assert (tmp_path / "small.shiwake").stat().st_size <= 100_000
    assert len(model.pipeline_.word_counts.counts) == 2_048
    assert not shiwake.drift(reloaded(model), wordy(rows(1)[0]))["drifted"]
    assert shiwake.drift(reloaded(model), wordy(rows(1, shop=200)[0]))["new_groups"]


def test_a_multi_label_row_is_right_only_with_all_its_labels(rows):
    def with_noise(texts, labels):
        return texts, [[label, "urgent"][: 1 + (n % 3 == 0)] for n, label in enumerate(labels)]

    model = TextClassifier("fast").fit(*with_noise(*rows(0)))
    texts, labels = with_noise(*rows(1))
    estimate = shiwake.drift(model, texts)["estimated_accuracy"]
    assert estimate == pytest.approx(model.score(texts, labels), abs=0.1)


def test_the_estimate_allows_for_labels_that_come_together(rows):
    def with_noise(texts, labels):
        return texts, [[x, *"abcd"][: 1 + 4 * (n % 3 == 0)] for n, x in enumerate(labels)]

    model = TextClassifier("fast").fit(*with_noise(*rows(0, **dict.fromkeys(KNOWN, 300))))
    texts, labels = with_noise(*rows(1))
    estimate = shiwake.drift(model, texts)["estimated_accuracy"]
    assert estimate == pytest.approx(model.score(texts, labels), abs=0.06)


def test_an_older_multi_label_model_gives_no_estimate(rows):
    report = shiwake.drift(shiwake.load(FIXTURES / "multi-label.shiwake"), rows(1)[0])
    assert (report["estimated_accuracy"], report["estimate_is_reliable"]) == (None, False)
    assert "or estimate the accuracy" in report["lacks"][1]


def test_rows_of_no_weight_are_not_counted(training):
    texts, labels = training
    weights = [1] * len(texts) + [0] * 4
    weighted = TextClassifier("incremental").partial_fit(
        texts + ["quixotic zebras"] * 4, labels + ["parcel"] * 4, weights
    )
    plain = TextClassifier("incremental").partial_fit(texts, labels)
    assert np.array_equal(*(x.pipeline_.word_counts.counts for x in (weighted, plain)))


def test_a_category_is_no_longer_new_after_an_update(training, rows, reloaded):
    model, later = streamed(*training), rows(1, shop=60)[0]
    assert shiwake.drift(model, later)["new_groups"]
    updated = reloaded(model).update([rows(2, shop=200)])
    assert not shiwake.drift(updated, later)["drifted"]


@pytest.mark.parametrize("text_column", [None, []], ids=["with text", "without"])
def test_a_change_in_a_field_shows(rows, text_column):
    def table(seed, desk):
        texts, labels = rows(seed)
        amounts = np.random.default_rng(seed).random(len(texts))
        return pd.DataFrame({"text": texts, "desk": map(desk, labels), "amount": amounts}), labels

    model = TextClassifier("fast", fields=["desk", "amount"], text_column=text_column)
    model.fit(*table(0, str))
    assert not shiwake.drift(model, table(1, str)[0])["drifted"]
    assert shiwake.drift(model, table(1, lambda _: "another")[0])["drifted"]


def test_an_older_or_a_tiny_model_says_what_it_lacks(training, rows):
    older = shiwake.load(FIXTURES / "precision.shiwake")
    report = shiwake.drift(older, rows(1)[0])
    assert "cannot find new groups. Its file is from an older shiwake" in report["lacks"][0]
    assert report["expected_routed"] == older.promise_["accepted"]
    tiny = fitted(max_size="10kB", validate=False)(*training)
    with pytest.raises(shiwake.DataError, match=r"nothing to compare.*max_size.*not calibrated"):
        shiwake.drift(tiny, rows(1)[0])


def test_an_older_model_does_not_take_an_update_for_all_its_training(rows):
    model = shiwake.load(FIXTURES / "incremental.shiwake").update([rows(0)])
    assert "cannot find new groups" in shiwake.drift(model, rows(1)[0])["lacks"][0]


def test_the_counts_in_a_saved_model_keep_their_meaning():
    from shiwake.cli.demo import SAMPLE

    model, texts = shiwake.load(FIXTURES / "drift.shiwake"), shiwake.read(SAMPLE).texts
    settings = model.get_params(deep=False)
    anew = TextClassifier(**settings).fit(texts, shiwake.read(SAMPLE).labels)
    saved, counted = model.pipeline_.word_counts.counts, anew.pipeline_.word_counts.counts
    assert saved.any()
    assert np.array_equal(saved, counted)
    assert shiwake.drift(model, texts)["lacks"] == []


@pytest.mark.filterwarnings("ignore:The training texts hold contact details")
def test_the_counts_have_no_trace_of_one_row_or_of_a_contact_detail(training):
    def counts(secret, address):
        texts = [f"{text} {address}" for text in training[0]] + [secret]
        model = TextClassifier("fast", normalizers=["nfkc"], validate=False)
        return model.fit(texts, training[1] + ["parcel"]).pipeline_.word_counts.counts

    first = counts("quixotic zebras vanished", "taro@example.com 03-1234-5678")
    assert np.array_equal(first, counts("jovial yaks", "someone.else@example.org 06-8765-4321"))


def test_it_shows_in_a_notebook_and_goes_into_frames(model, rows):
    texts = rows(1, shop=40)[0]
    texts[300:] = [f"{text} <b> sales@example.com" for text in texts[300:]]
    report = shiwake.drift(model, texts)
    shown = report._repr_html_()
    assert all(part in shown for part in ("Drift: these 340 rows", "unreliable", "&lt;b&gt;"))
    assert "sales@" not in shown + json.dumps(report)
    assert str(report).startswith("Drift: these 340 rows differ")
    assert pd.DataFrame(report["labels"])["share"].sum() == pytest.approx(1)
    assert pd.DataFrame(report["new_groups"])["size"][0] >= 20


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda model: shiwake.drift(model, ["a van"] * 19 + [""]), "only 19 rows"),
        (lambda model: shiwake.drift(model, ["!"] * 50), "only 0 rows"),
        (lambda model: shiwake.drift(model, []), "only 0 rows"),
        (lambda model: shiwake.drift(["a van"], model), "TextClassifier first"),
        (lambda model: shiwake.drift(model, ["a"] * 20, n_to_check=-1), "n_to_check"),
        (lambda model: shiwake.drift(TextClassifier(), ["a"] * 20), "Call fit first"),
    ],
)
def test_mistakes_are_named(model, call, message):
    with pytest.raises(shiwake.ShiwakeError, match=message):
        call(model)


@pytest.mark.parametrize("text", ["a van", "12 34", "€", "<br>", "\ud800 x"])
def test_rows_that_are_all_the_same_get_an_answer(model, text):
    assert shiwake.drift(model, [text] * 50)["rows_to_check"] == [0]
