"""Measure learning from unlabelled rows, and write its tables in docs/reference/benchmarks.md."""

import tempfile
from functools import partial
from pathlib import Path

import numpy as np
import report
from cells import percent, points, table, timing, verdict
from corpora import SINGLE_LABEL
from labelling import few_examples_of, means
from meter import measure

import shiwake

PRECISION = 0.8
TIMED_ROWS = 10_000


def self_training(corpora):
    def trial(train, test, seed):
        texts, labels, others = split(train, seed)
        model = partial(shiwake.TextClassifier, random_state=seed)
        alone = model().fit(texts, labels).score(*test)
        taught = model().fit(texts, labels, unlabelled=others)
        scores = shiwake.evaluate(taught, *test)
        is_used = any("rows were used" in note for note in taught.describe(words=0)["notes"])
        return alone, scores["accuracy"], is_used, scores["calibration_error"]

    rows = [
        [
            name,
            percent(alone),
            percent(taught),
            points(taught - alone),
            f"{used:.0%}",
            f"{error:.3f}",
        ]
        for name, (alone, taught, used, error) in means(trial, corpora)
    ]
    header = ["Corpus", "Without", "With", "Gain", "Runs that used them", "Calibration error"]
    yield table(header, rows)


def promise(corpora):
    def trial(train, test, seed):
        texts, labels, others = split(train, seed)
        model = shiwake.TextClassifier(precision=PRECISION, random_state=seed)
        results = model.fit(texts, labels, unlabelled=others).classify_many(test.texts)
        right = [x.label == label for x, label in zip(results, test.labels, strict=True) if x.label]
        is_kept = sum(right) >= PRECISION * len(right)
        return len(right) / len(results), sum(right) / len(results), is_kept

    rows = [
        [name, percent(accepted), percent(right / accepted), f"{kept:.0%}"]
        for name, (accepted, right, kept) in means(trial, corpora)
    ]
    yield table(["Corpus", "Rows accepted (%)", "Precision (%)", "Runs that kept it"], rows)


def seconds(corpora):
    rows = []
    for corpus in corpora:
        texts, labels, others = split(corpus.read("train"), 0)
        fit = partial(shiwake.TextClassifier().fit, texts, labels)
        fit(unlabelled=others[:500])
        alone, _ = measure(fit)
        taught, _ = measure(partial(fit, unlabelled=(others := others[:TIMED_ROWS])))
        extra = taught.wall - alone.wall
        costs = [timing(alone), timing(taught), f"{extra:+.1f}", verdict("≤ 5", extra <= 5)]
        rows.append([corpus.name, f"{len(others):,}", *costs])
    header = ["Corpus", "Unlabelled rows", "Without: s (CPU s)", "With", "Extra s", "Goal"]
    yield table(header, rows)


def teacher(corpora):
    def trial(train, test, seed):
        texts, labels, others = split(train, seed)
        model = shiwake.TextClassifier(teacher="semantic", random_state=seed)
        with tempfile.TemporaryDirectory() as folder:
            model.fit(texts, labels, unlabelled=others).save(path := Path(folder, "model"))
            return model.score(*test), path.stat().st_size / 1e6

    rows = [[name, percent(x), f"{size:.1f}"] for name, (x, size) in means(trial, corpora)]
    yield table(["Corpus", "Accuracy", "Model MB"], rows)


def semantic(corpora):
    def trial(train, test, seed):
        scores = []
        for count in (10, 5):
            texts, labels, others = split(train, seed, count)
            model = shiwake.TextClassifier("semantic", random_state=seed)
            scores.append(model.fit(texts, labels, unlabelled=others).score(*test))
        return scores

    rows = [[name, *map(percent, scores)] for name, scores in means(trial, corpora)]
    yield table(["Corpus", "10 rows for each label", "5 rows"], rows)


def names(corpora):
    def trial(train, test, seed):
        given = {"unlabelled": train.texts, "categories": sorted(set(train.labels))}
        models = (
            shiwake.TextClassifier(random_state=seed, **options).fit([], [], **given)
            for options in ({"teacher": "semantic"}, {"preset": "semantic"})
        )
        return [shiwake.evaluate(model, *test)["macro_f1"] for model in models]

    rows = [[name, *map(percent, scores)] for name, scores in means(trial, corpora)]
    yield table(["Corpus", "`--teacher semantic`", "`--preset semantic`"], rows)


def split(train, seed, count=10):
    """So many texts of each label, their labels, and the other texts."""
    chosen = few_examples_of(train, np.random.default_rng(seed), count).tolist()
    others = np.setdiff1d(range(len(train.texts)), chosen).tolist()
    texts, labels = ([column[row] for row in chosen] for column in train)
    return texts, labels, [train.texts[row] for row in others]


SHORT = ["banking77", "massive-ja"]
SECTIONS = {
    "self-training": (self_training, SINGLE_LABEL),
    "promise": (promise, SHORT),
    "seconds": (seconds, SHORT),
    "teacher": (teacher, [*SHORT, "sib200-ja"]),
    "semantic": (semantic, ["banking77"]),
    "names": (names, ["banking77", "sib200-ja"]),
}

if __name__ == "__main__":
    report.run("few_labels", SECTIONS, report.command_line(__doc__, SECTIONS).parse_args())
