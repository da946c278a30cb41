"""`TextClassifier` and `TextVectorizer` keep scikit-learn's conventions."""

import pickle

import numpy as np
import pandas as pd
import pytest
import sklearn
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.base import clone
from sklearn.calibration import CalibratedClassifierCV
from sklearn.compose import make_column_transformer
from sklearn.exceptions import NotFittedError, UnsetMetadataPassedError
from sklearn.feature_extraction.text import CountVectorizer, TfidfVectorizer
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.metrics import get_scorer, roc_auc_score
from sklearn.model_selection import GridSearchCV, GroupKFold, cross_validate, learning_curve
from sklearn.naive_bayes import MultinomialNB
from sklearn.pipeline import make_pipeline

import shiwake
from shiwake import TextClassifier, TextVectorizer


@pytest.fixture
def binary(english):
    return english[0], [label in ("account", "billing") for label in english[1]]


@pytest.fixture
def routing():
    with sklearn.config_context(enable_metadata_routing=True):
        yield


def test_arguments_have_both_names(english):
    texts, labels = english
    ours = TextClassifier("incremental").fit(texts=texts, labels=labels)
    theirs = TextClassifier("incremental").fit(X=texts, y=labels)
    assert_allclose(np.exp(theirs.predict_log_proba(X=texts)), ours.predict_proba(texts=texts))
    assert theirs.score(X=texts, y=labels) == ours.score(texts=texts, labels=labels)
    with pytest.raises(TypeError, match="X"):
        ours.fit(texts=texts, X=texts, y=labels)


def test_partial_fit_takes_the_classes_and_refuses_others(english):
    model = TextClassifier("incremental")
    model.partial_fit(X=["tea", "wine"], y=["a", "b"], classes=np.array(["a", "b"]))
    with pytest.raises(shiwake.DataError, match="not in classes: 'c'"):
        model.partial_fit(["beer"], ["c"], classes=["a", "b"])
    assert model.classes_.tolist() == ["a", "b"]
    options = {"cv": 2, "train_sizes": [0.5, 1.0], "error_score": "raise"}
    curves = [
        learning_curve(model, *english, exploit_incremental_learning=each, **options)[2]
        for each in (True, False)
    ]
    assert_allclose(*curves)


@pytest.mark.parametrize("use", [TextClassifier().predict, TextVectorizer().transform])
def test_scikit_learns_handlers_catch_our_not_fitted_error(use):
    with pytest.raises(NotFittedError) as caught:
        use(["tea"])
    for error in caught.value, pickle.loads(pickle.dumps(caught.value)):
        assert isinstance(error, NotFittedError)
        assert isinstance(error, shiwake.NotFittedError)
        assert "Call fit" in str(error)


def test_naive_bayes_gives_one_score_for_two_labels(binary):
    texts, labels = binary
    model = TextClassifier("fast", vectorizer="count", classifier="multinomial-nb")
    model.fit(texts[:60], labels[:60])
    peer = make_pipeline(CountVectorizer(analyzer=model.analyze), MultinomialNB())
    logs = peer.fit(texts[:60], labels[:60]).predict_log_proba(texts[60:])
    assert_allclose(model.decision_function(texts[60:]), logs[:, 1] - logs[:, 0], atol=1e-4)
    expected = roc_auc_score(labels[60:], logs[:, 1])
    assert get_scorer("roc_auc")(model, texts[60:], labels[60:]) == pytest.approx(expected)


@pytest.mark.parametrize("method", ["sigmoid", "isotonic", "temperature"])
def test_naive_bayes_can_be_calibrated_by_scikit_learn(binary, method):
    calibrated = CalibratedClassifierCV(TextClassifier("classic"), method=method, cv=3).fit(*binary)
    assert roc_auc_score(binary[1], calibrated.predict_proba(binary[0])[:, 1]) > 0.9


def test_weights_are_routed_when_asked_for_and_never_dropped(routing):
    texts, labels = ["wine", "wine"], ["red", "white"]
    plain = make_pipeline(TextClassifier("fast"))
    assert plain.fit(texts, labels).score(texts, labels) == 0.5
    with pytest.raises(UnsetMetadataPassedError):
        plain.fit(texts, labels, sample_weight=[1, 9])
    model = TextClassifier("fast").set_fit_request(sample_weight=True)
    pipeline = clone(make_pipeline(model.set_score_request(sample_weight="worth")))
    for weights, score in ([9, 1], 0.75), ([1, 9], 0.25):
        pipeline.fit(texts, labels, sample_weight=weights)
        assert pipeline.score(texts, labels, worth=[3, 1]) == score
    with pytest.raises(shiwake.SettingsError, match="sample_weight"):
        model.set_fit_request(sample_weights=True)


@pytest.mark.parametrize("wanted", [True, False])
def test_groups_reach_fit_only_when_asked_for(routing, english, wanted):
    model = TextClassifier("fast")
    model = model.set_fit_request(groups=True) if wanted else model
    params = {"groups": np.arange(len(english[0])) // 5}
    found = cross_validate(model, *english, cv=GroupKFold(2), params=params, return_estimator=True)
    assert ("group" in " ".join(found["estimator"][0].describe()["notes"])) == wanted


def test_the_vectorizer_agrees_with_scikit_learns(english):
    texts = english[0]
    ours = TextVectorizer("fast", vectorizer="tfidf").fit(texts[:60])
    theirs = TfidfVectorizer(analyzer=TextClassifier("fast").analyze).fit(texts[:60])
    order = np.argsort(names := ours.get_feature_names_out())
    assert_array_equal(names[order], theirs.get_feature_names_out())
    assert_allclose(
        ours.transform(texts)[:, order].toarray(), theirs.transform(texts).toarray(), atol=1e-6
    )


def test_the_vectorizer_has_the_default_models_features(tickets):
    model, vectorizer = TextClassifier().fit(*tickets), TextVectorizer()
    features = vectorizer.fit_transform(X=tickets[0], y=tickets[1])
    names = pickle.loads(pickle.dumps(vectorizer)).get_feature_names_out()
    assert len(set(names)) == sum(each["features"] for each in model.describe()["vectorizers"])
    for row in 0, 1:
        own = dict(zip(names[features[row].indices], features[row].data, strict=True))
        assert own == dict(model.trace(tickets[0][row]).features)


def test_the_vectorizer_works_in_searches_columns_and_regressions(english):
    texts, labels = english
    pipeline = make_pipeline(TextVectorizer("fast"), LogisticRegression())
    grid = {"textvectorizer__vectorizer__min_df": [1, 40]}
    search = GridSearchCV(pipeline, grid, cv=2, error_score="raise").fit(texts, labels)
    assert search.best_params_ == {"textvectorizer__vectorizer__min_df": 1}
    columns = make_column_transformer((TextVectorizer("fast"), "body"), remainder="passthrough")
    frame, lengths = pd.DataFrame({"body": texts, "n": 1}), np.log(list(map(len, texts)))
    assert make_pipeline(columns, Ridge()).fit(frame, lengths).score(frame, lengths) > 0.5
    assert "textvectorizer__tfidf-1__parcel" in columns.get_feature_names_out()


def test_the_vectorizer_takes_the_default_output_and_refuses_frames(english):
    pipeline = make_pipeline(TextVectorizer("fast"), LogisticRegression())
    assert pipeline.set_output(transform="default").fit(*english).score(*english) > 0.9
    with pytest.raises(shiwake.SettingsError, match=r"sparse matrix.*'pandas'"):
        pipeline.set_output(transform="pandas")


def test_the_vectorizer_says_how_to_give_one_text():
    vectorizer = TextVectorizer("fast").fit(["red wine", "tea"])
    for use in vectorizer.transform, vectorizer.fit:
        with pytest.raises(shiwake.DataError, match=r"give \[text\]"):
            use("tea")


def test_fields_and_foreign_vectorizers_name_their_features():
    rows = [{"text": "red wine", "plan": "pro"}, {"text": "tea", "plan": "free"}]
    names = (
        TextVectorizer(vectorizer=CountVectorizer(), fields=["plan"])
        .fit(rows)
        .get_feature_names_out()
    )
    assert {"CountVectorizer-1__wine", "fields-2__plan = pro"} <= set(names)
