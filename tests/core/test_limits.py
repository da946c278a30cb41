"""The limits of limits.md that no test of a reader, a writer or a model file reaches."""

import pytest
from sklearn.naive_bayes import GaussianNB

import shiwake
from shiwake import TextClassifier

ROWS = ["red wine", "green tea"] * 5, [0, 1] * 5


def test_too_many_labels_are_refused():
    with pytest.raises(shiwake.DataError, match="50,001 labels; the limit is 50,000"):
        TextClassifier().fit(["wine"] * 50_001, range(50_001))


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"vectorizer": ("tfidf", {"ngram_range": (1, 11)})}, "from 1 to 10,"),
        ({"vectorizer": ("hashing", {"n_features": 2**26 + 1})}, "from 1 to 67,108,864"),
        (
            {"vectorizer": ("hashing", {"n_features": 2**26}), "classifier": GaussianNB()},
            "limit of 500,000,000 numbers",
        ),
    ],
)
def test_settings_past_a_limit_are_refused(settings, cause):
    with pytest.raises(shiwake.SettingsError, match=cause):
        TextClassifier("fast", **settings).fit(*ROWS)


@pytest.mark.parametrize("classifier", ["multinomial-nb", "logistic-regression"])
def test_too_many_weights_are_refused(classifier):
    model = TextClassifier(vectorizer=("hashing", {"n_features": 2**26}), classifier=classifier)
    with pytest.raises(shiwake.ShiwakeError, match=r"8 labels.*limit of 500,000,000 numbers"):
        model.fit(["wine"] * 8, range(8))


def test_too_many_rows_of_too_many_labels_are_refused():
    with pytest.raises(shiwake.DataError, match="4,000,000,000"):
        TextClassifier().fit(["wine"] * 100_000, [[row // 2] for row in range(100_000)])


def test_too_many_scores_at_once_are_refused():
    model = TextClassifier("fast", classifier="multinomial-nb", validate=False)
    model.fit(["wine"] * 5_000, range(5_000))
    with pytest.raises(shiwake.DataError, match="limit of 500,000,000 numbers"):
        model.predict(["wine"] * 100_001)


def test_too_large_a_grid_is_refused():
    with pytest.raises(shiwake.SettingsError, match="the limit is 10,000"):
        shiwake.tune(TextClassifier(), {"classifier__C": list(range(1, 10_002))}, *ROWS)


def test_a_model_too_large_to_open_is_not_saved(monkeypatch, tmp_path):
    monkeypatch.setattr("shiwake.storage.archive.MOST_UNPACKED", 1_000)
    with pytest.raises(shiwake.ModelFileError, match="the limit for a file"):
        TextClassifier("fast").fit(*ROWS).save(tmp_path / "model.shiwake")
    assert not list(tmp_path.iterdir())
