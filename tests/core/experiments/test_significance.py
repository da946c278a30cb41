import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats
from sklearn.metrics import f1_score

import shiwake

LABELS = ["a", "b", "c"]
BAYES = {"classifier": "multinomial-nb"}
ANSWERS = st.lists(st.sampled_from(LABELS), min_size=12, max_size=12)


def compare_answers(truth, *answers, **options):
    """Compare fitted models that give just these answers."""
    texts = [f"w{row}" for row in range(len(truth))]
    echo = shiwake.TextClassifier(classifier=("knn", {"n_neighbors": 1}), validate=False)
    models = {
        str(number): shiwake.TextClassifier(**echo.get_params(deep=False)).fit(
            [*texts, "x", "y"], [*own, "a", "b"]
        )
        for number, own in enumerate(answers)
    }
    unseen = [f"{text} again" for text in texts]
    return shiwake.compare(models, None, None, test=(unseen, list(truth)), **options)


def noisy(truth, share, seed):
    random = np.random.default_rng(seed)
    return np.where(random.random(len(truth)) < share, random.choice(LABELS, len(truth)), truth)


TRUTH = np.array(LABELS * 30)
GOOD, FAIR, POOR = noisy(TRUTH, 0.2, 0), noisy(TRUTH, 0.4, 1), noisy(TRUTH, 0.9, 2)


def test_accuracy_on_test_rows_has_mcnemars_test_times_the_rivals():
    results = compare_answers(TRUTH, FAIR, GOOD, POOR).results
    assert list(results) == ["1", "0", "2"]
    assert results["1"].p_value is None
    for name, answers in {"0": FAIR, "2": POOR}.items():
        gains = (GOOD == TRUTH).astype(int) - (answers == TRUTH)
        expected = stats.binomtest(sum(gains > 0), sum(gains != 0)).pvalue
        assert results[name].unadjusted_p_value == pytest.approx(expected)
        assert results[name].p_value == pytest.approx(min(1, 2 * expected))
    share = np.mean(GOOD == TRUTH)
    error = np.sqrt(share * (1 - share) / len(TRUTH))
    assert results["1"].spread["accuracy"] == pytest.approx(error, rel=0.15)


def test_f1_on_test_rows_has_a_permutation_test():
    truth, first, second = (each[:24] for each in (TRUTH, GOOD, POOR))
    differ = first != second

    def gap(ours, theirs):
        scores = []
        for own in (ours, theirs):
            answers = first.copy()
            answers[differ] = np.take(LABELS, own)
            scores.append(f1_score(truth, answers, average="macro"))
        return scores[0] - scores[1]

    differ[np.flatnonzero(differ)[8:]] = False  # Few enough for SciPy to try every swap.
    second = np.where(differ, second, first)
    samples = [np.searchsorted(LABELS, each[differ]) for each in (first, second)]
    expected = stats.permutation_test(samples, gap, permutation_type="samples").pvalue
    _, worse = compare_answers(truth, first, second, metric="f1").results.values()
    assert 0.01 < expected < 0.9
    assert worse.p_value == pytest.approx(expected, abs=0.015)


def test_folds_must_also_pass_the_corrected_t_test(english):
    candidates = {"whole": BAYES, "tiny": BAYES | {"vectorizer": ("tfidf", {"max_features": 12})}}
    best, worse = shiwake.compare(candidates, *english, folds=4).results.values()
    plain = stats.ttest_rel(best.fold_scores["accuracy"], worse.fold_scores["accuracy"]).statistic
    corrected = plain * np.sqrt((1 / 4) / (1 / 4 + 1 / 3))
    assert worse.p_value == pytest.approx(2 * stats.t.sf(corrected, 3))


def test_two_folds_that_agree_by_one_row_prove_nothing():
    rows = [{"sure": n % 2, "nearly": n % 2, "id": n} for n in range(20)]
    labels = [n % 2 for n in range(20)]
    candidates = {
        name: {"classifier": "nearest-mean", "fields": [name], "text_column": []}
        for name in ("sure", "nearly")
    }
    candidates["id"] = candidates["sure"] | {"fields": ["id"]}
    folds = shiwake.compare(candidates, rows, labels, folds=2).row_folds
    for fold in (0, 1):
        rows[folds.index(fold)]["nearly"] = 0.6 - 0.2 * labels[folds.index(fold)]
    nearly = shiwake.compare(candidates, rows, labels, folds=2).results["nearly"]
    assert nearly.fold_scores["accuracy"] == pytest.approx([0.9, 0.9])
    assert nearly.unadjusted_p_value == pytest.approx(0.5)


@settings(max_examples=10)
@given(ANSWERS, ANSWERS, ANSWERS, st.sampled_from(["accuracy", "balanced_accuracy", "recall"]))
def test_the_order_of_candidates_changes_no_score(truth, first, second, metric):
    one = compare_answers(truth, first, second, metric=metric).results
    other = compare_answers(truth, second, first, metric=metric).results
    assert one["0"].mean == pytest.approx(other["1"].mean)
    most = {"log_loss": np.inf}
    assert all(0 <= score <= most.get(name, 1) for name, score in one["0"].mean.items())
    [p], [q] = ([each.p_value for each in own.values()][1:] for own in (one, other))
    assert 0 < p <= 1
    assert p == pytest.approx(q, abs=0.03)


def test_shuffled_labels_score_at_chance():
    random = np.random.default_rng(0)
    texts = [" ".join(f"w{n}" for n in random.integers(600, size=30)) for _ in range(300)]
    labels = random.permutation(150 * ["a", "b"]).tolist()
    selected = BAYES | {"selector": ("chi2", {"k": 50})}
    candidates = {
        "chi2": selected,
        "las-vegas": BAYES | {"selector": ("las-vegas", {"tries": 5})},
        "stacking": {"classifier": ("stacking", {"members": [selected, BAYES]})},
        "nbsvm": "fast",
    }
    options = {"folds": 3, "metric": "balanced_accuracy", "n_jobs": 1}
    for name, result in shiwake.compare(candidates, texts, labels, **options).results.items():
        assert result.mean["balanced_accuracy"] == pytest.approx(0.5, abs=0.09), name
        assert result.evaluation["accuracy"] == pytest.approx(0.5, abs=0.09), name
        assert (result.p_value or 1) > 0.05
    tuning = shiwake.tune(selected, {"selector__k": [20, 50, 100]}, texts, labels, **options)
    assert tuning.test_scores["balanced_accuracy"] == pytest.approx(0.5, abs=0.17)
    # A selector that had seen the held-out rows would be far above that.
    assert shiwake.TextClassifier(**selected).fit(texts, labels).score(texts, labels) > 0.7
