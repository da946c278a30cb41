import numpy as np
import pytest
from sklearn.calibration import calibration_curve
from sklearn.metrics import accuracy_score, confusion_matrix, precision_recall_fscore_support

import shiwake


def matrix_of(report):
    (_, *columns), *lines = report["#confusion"].rows()
    assert [name for name, *_ in lines] == columns
    return columns, np.array([[int(x.replace(",", "") or 0) for x in row] for _, *row in lines])


def test_the_scores_are_scikit_learns(page, model, unseen):
    texts, labels = unseen
    report, predicted = page(model, texts, labels), model.predict(texts).tolist()

    accuracy, baseline, *_ = report.texts(".big")
    assert accuracy == f"{accuracy_score(labels, predicted):.1%}"
    assert baseline == f"{max(map(labels.count, labels)) / len(labels):.1%}"
    assert "95% interval" in report["#headline"].text
    names, matrix = matrix_of(report)
    assert matrix.tolist() == confusion_matrix(labels, predicted, labels=names).tolist()
    _, *rows = report["#labels"].rows()
    scores = precision_recall_fscore_support(
        labels, predicted, labels=[row[0] for row in rows], average=None
    )
    assert [row[1:5] for row in rows] == [
        [str(count), *(f"{share:.3f}" for share in shares)]
        for *shares, count in zip(*scores, strict=True)
    ]
    assert sorted(scores[2]) == list(scores[2])


def test_the_curves_are_those_of_the_confidences(page, model, unseen):
    texts, labels = unseen
    confidence = np.array([result.confidence for result in model.classify_many(texts)])
    right = model.predict(texts) == np.array(labels)
    calibration, coverage = page(model, texts, labels)["#confidence"].all("svg")

    assert [tip.split(": ")[1] for tip in calibration.texts("title")] == [
        f"{sure:.1%} sure, {share:.1%} right"
        for share, sure in zip(
            *calibration_curve(right, confidence, n_bins=15, strategy="uniform"), strict=True
        )
    ]
    points = coverage[".curve"].attributes["points"].split()
    xs, ys = np.array([point.split(",") for point in points], float).T
    accepted = [confidence >= least for least in sorted(set(confidence) - {0}, reverse=True)]
    assert np.corrcoef(xs, [rows.mean() for rows in accepted])[0, 1] > 0.9999
    assert np.corrcoef(ys, [right[rows].mean() for rows in accepted])[0, 1] < -0.9999


def test_the_strongest_words_are_the_models(page, model):
    shown = [row.texts("bdi") for row in page(model)["#words"]["tbody"].all("tr")]
    assert shown == [[each["label"], *each["words"]] for each in model.describe()["strongest"]]


def test_a_model_alone_shows_its_validation_or_no_score(page, model, simple):
    assert page(model)[".big"].text == f"{model.validation_['accuracy']:.1%}"
    assert not page(simple(["a", "b"], [1, 2])).all("#headline")


def test_of_many_labels_the_matrix_has_the_most_confused(page, simple):
    names = [f"n{number}" for number in range(1000)]
    model = simple(names, names)
    texts = names * 24 + ["n7"] * 600 + names[100:500]
    labels = names * 24 + ["n900"] * 600 + names[101:501]
    report = page(model, texts, labels)

    shown, matrix = matrix_of(report)
    assert (shown[:2], shown[-1], len(shown)) == (["n900", "n7"], "others", 21)
    assert matrix[:2, :2].tolist() == [[24, 600], [0, 24]]
    assert matrix[:-1].sum(axis=1).tolist() == [labels.count(name) for name in shown[:-1]]
    assert matrix.sum() - matrix[:-1, :-1].trace() == 1000
    assert {row[0] for row in report["#labels"].rows()} == {"Label", *names}
    assert len(list(report.walk())) < 25_000


def test_a_missed_label_counts_against_those_given_instead(page, simple):
    model = simple(["a", "b", "c", "a b"] * 10, [["A"], ["B"], ["C"], ["A", "B"]] * 10)
    texts, labels = ["a b", "a b", "c", "a"], [["A", "B"], ["A"], ["A"], ["A", "new"]]
    assert model.predict(texts) == [["A", "B"], ["A", "B"], ["C"], ["A"]]
    report = page(model, texts, labels)

    assert (report[".cards"]["dt"].text, report[".big"].text) == ("Exact matches", "25.0%")
    names, matrix = matrix_of(report)
    counts = {(names[i], names[j]): matrix[i, j] for i, j in zip(*matrix.nonzero(), strict=True)}
    assert counts == {
        ("A", "A"): 3,
        ("B", "B"): 1,
        ("none", "B"): 1,
        ("A", "C"): 1,
        ("new", "none"): 1,
    }
    answers = {card[".place"].text: card[".answer"]["b"].text for card in report.all("article")}
    assert answers == {"Position 1": "B", "Position 2": "C"}


@pytest.mark.parametrize("in_folds", [True, False])
def test_a_comparison_is_tabled_and_drawn(page, tickets, unseen, in_folds):
    candidates = {"<b>bayes</b>": {"preset": "classic", "tokenizer": "words"}, "速い": "fast"}
    texts, labels = (part[:120] for part in tickets)
    comparison = shiwake.compare(candidates, texts, labels, test=None if in_folds else unseen)
    report = page(comparison=comparison)

    _, *rows, baseline = report["#comparison"].rows()
    assert [[row[0], row[2]] for row in rows] == [
        [name, f"{each.mean['accuracy']:.3f}±{each.spread['accuracy']:.3f}"]
        for name, each in comparison.results.items()
    ]
    assert baseline[2] == f"{comparison.baseline['accuracy']:.3f}"
    best, other = (float(x.attributes["cx"][:-1]) for x in report["#comparison"].all("circle"))
    assert best > other
    assert "flatter" in report["#headline"].text
    _, matrix = matrix_of(report)
    assert matrix.sum() == comparison.rows
    assert report[".big"].text == f"{matrix.trace() / matrix.sum():.1%}"


def test_with_test_rows_the_headline_is_theirs_and_not_the_comparisons(page, tickets, unseen):
    texts, labels = (part[:120] for part in tickets)
    start = {"preset": "classic", "tokenizer": "words"}
    tuning = shiwake.tune(start, {"classifier__alpha": [0.1, 1]}, texts, labels, test=unseen)
    report = page(tuning.model, *unseen, tuning.comparison)
    assert report[".big"].text == f"{tuning.test['accuracy']:.1%}"
    assert "classifier__alpha=0.1" in report["#comparison"].text
    assert "flatter" not in report["#headline"].text
    alone = page(comparison=tuning)
    assert alone[".big"].text == report[".big"].text
    assert "80 rows that played no part in the choice" in alone["#headline"].text
    other_rows = page(None, *(part[:30] for part in unseen), tuning)
    assert "played no part" not in other_rows["#headline"].text


def test_an_evaluation_with_too_many_confusions_for_a_matrix_lists_them(page, simple):
    names = [f"n{number}" for number in range(30)]
    test = [f"{name} again" for name in names], names[1:] + names[:1]
    report = page(comparison=shiwake.compare({"one": simple(names, names)}, None, None, test=test))
    assert report["#confusions"].rows()[1] == ["n1", "n0", "1", "3.3%"]
    assert report["#confusions"].rows()[-1] == ["all others", "", "20", "66.7%"]
    assert not report.all("#confusion")


def test_a_log_loss_above_one_is_drawn_to_scale(page, simple):
    names = [f"n{number}" for number in range(30)]
    models = {"right": simple(names, names), "wrong": simple(names, names[::-1])}
    test = [f"{name} again" for name in names], names
    comparison = shiwake.compare(models, None, None, test=test, metric="log_loss")
    losses = [each.mean["log_loss"] for each in comparison.results.values()]
    assert min(losses) > 1
    chart = page(comparison=comparison)["#comparison"]
    ticks = [(float(x.attributes["x"][:-1]), float(x.text)) for x in chart.all("text")]
    dots = [float(x.attributes["cx"][:-1]) for x in chart.all("circle")]
    assert np.interp(dots, *zip(*ticks, strict=True)) == pytest.approx(losses, abs=0.01)


def test_promises_for_single_labels_are_set_beside_their_results(page, tickets, unseen):
    model = shiwake.TextClassifier("fast", precision={"billing": 0.5}, recall={"faults": 0.5})
    model.fit(*(part[:120] for part in tickets))
    _, *rows, _ = page(model, *unseen)["#promise"].rows()
    pairs = list(zip(model.classify_many(unseen[0]), unseen[1], strict=True))
    precision = np.mean([true == "billing" for x, true in pairs if x.label == "billing"])
    recall = np.mean([x.label == "faults" for x, true in pairs if true == "faults"])
    assert {row[0]: row[-1] for row in rows} == {
        "Precision of 50% for billing": f"{precision:.1%}",
        "Recall of 50% for faults": f"{recall:.1%}",
    }


def test_each_level_has_its_scores(page, simple):
    paths = [shiwake.LabelPath(x) for x in (["a", "x"], ["a", "y"], ["b", "z"])]
    report = page(
        simple(["one", "two", "six"], paths), ["two", "two", "six", "six"], [*paths, paths[2]]
    )
    assert [row[:3] for row in report["#headline"].rows()[1:]] == [
        ["Level 1", "4", "100.0%"],
        ["Level 2", "4", "75.0%"],
    ]
