"""One grid search, by shiwake and by scikit-learn. Each gives its winner's test accuracy."""

from meter import measure
from report import cores
from trials import WARM_ROWS

FOLDS = 5
VECTORIZER = {
    "vectorizer__ngram_range": [(1, 1), (1, 2)],
    "vectorizer__sublinear_tf": [False, True],
}
CLASSIFIERS = {
    "linear-svm": {"classifier__C": [0.1, 1.0]},
    "logistic-regression": {"classifier__C": [1.0, 10.0]},
    "sklearn-multinomial-nb": {"classifier__alpha": [0.1, 1.0]},
}


def timed(search, corpus):
    train, test = corpus.read("train"), corpus.read("test")
    search(train.first(WARM_ROWS), test.first(WARM_ROWS))
    return measure(lambda: search(train, test))


def with_shiwake(train, test):
    import shiwake

    model = shiwake.TextClassifier(vectorizer="tfidf")
    tuning = shiwake.tune(model, _grid(str), *train, test=test, folds=FOLDS, n_jobs=cores())
    return tuning.test["accuracy"]


def with_scikit_learn(train, test):
    from sklearn.feature_extraction.text import TfidfVectorizer
    from sklearn.linear_model import LogisticRegression
    from sklearn.model_selection import GridSearchCV
    from sklearn.naive_bayes import MultinomialNB
    from sklearn.pipeline import Pipeline
    from sklearn.svm import LinearSVC

    estimators = {
        "linear-svm": LinearSVC(max_iter=10_000),
        "logistic-regression": LogisticRegression(max_iter=1000),
        "sklearn-multinomial-nb": MultinomialNB(),
    }
    pipeline = Pipeline([("vectorizer", TfidfVectorizer()), ("classifier", LinearSVC())])
    search = GridSearchCV(pipeline, _grid(estimators.get), cv=FOLDS, n_jobs=cores())
    return search.fit(*train).score(*test)


def _grid(classifier):
    return [
        {"classifier": [classifier(name)], **options, **VECTORIZER}
        for name, options in CLASSIFIERS.items()
    ]
