"""Measure the labelling loop, and write its tables in docs/reference/benchmarks.md."""

import numpy as np
import report
from cells import percent, points, table
from corpora import Rows
from report import progress

import shiwake

SEEDS = range(5)
CHANGED = 0.05
EXAMPLES_PER_CLASS = 10
ROUNDS, BATCH = 10, 100
FIRST_BATCH = 200
PRECISION = 0.95


def audit(corpora):
    def trial(train, test, seed):
        random = np.random.default_rng(seed)
        names, codes = np.unique(train.labels, return_inverse=True)
        changed = random.choice(len(codes), round(CHANGED * len(codes)), replace=False)
        codes[changed] += random.integers(1, len(names), len(changed))
        found = shiwake.audit(train.texts, names[codes % len(names)], {"random_state": seed})
        count, wrong = len(changed), set(changed.tolist())
        once, twice = (
            [each for each in found[:top] if each.position in wrong] for top in (count, 2 * count)
        )
        restored = np.mean([each.suggested == train.labels[each.position] for each in twice])
        return count, len(once) / count, len(twice) / count, restored

    header = ["Corpus", "N", "In the top N (%)", "In the top 2N (%)", "Right suggestion (%)"]
    rows = [
        [name, f"{count:,.0f}", *map(percent, shares)]
        for name, (count, *shares) in means(trial, corpora)
    ]
    yield table(header, rows)


def suggest(corpora):
    def trial(train, test, seed):
        random = np.random.default_rng(seed)
        start = few_examples_of(train, random)
        others = random.permutation(np.setdiff1d(range(len(train.texts)), start))
        chosen = list(start)
        for _ in range(ROUNDS):
            chosen += shiwake.suggest(fitted(train, chosen, seed), train.texts, BATCH, skip=chosen)
        at_random = [*start, *others[: ROUNDS * BATCH]]
        models = [fitted(train, rows, seed) for rows in (start, at_random, chosen)]
        return *(model.score(*test) for model in models), models[-1].validation_["accuracy"]

    header = ["Corpus", "At the start", "At random", "By `suggest`", "Gain", "Held out"]
    rows = [
        [name, *map(percent, [start, random, chosen]), points(chosen - random), percent(held_out)]
        for name, (start, random, chosen, held_out) in means(trial, corpora)
    ]
    yield table(header, rows)


def first_batch(corpora):
    def trial(train, test, seed):
        at_random = np.random.default_rng(seed).permutation(len(train.texts))[:FIRST_BATCH]
        chosen = shiwake.suggest({"random_state": seed}, train.texts, FIRST_BATCH)
        return [fitted(train, rows, seed).score(*test) for rows in (at_random, chosen)]

    yield gains(["At random", "By `suggest`"], trial, corpora)


def precision(corpora):
    def trial(train, test, seed):
        model = shiwake.TextClassifier(precision=PRECISION, random_state=seed).fit(*train)
        results = model.classify_many(test.texts)
        accepted = np.array([result.label is not None for result in results])
        confidence = np.array([result.confidence for result in results])
        right = np.array(model.predict(test.texts)) == np.array(test.labels)
        return right[accepted].mean(), accepted.mean(), most_accepted(confidence, right)

    header = ["Corpus", "Precision (%)", "Accepted (%)", "Most that could be (%)", "Difference"]
    rows = [
        [name, percent(achieved), percent(accepted), percent(most), points(accepted - most)]
        for name, (achieved, accepted, most) in means(trial, corpora)
    ]
    yield table(header, rows)


def few_examples(corpora):
    def trial(train, test, seed):
        rows = few_examples_of(train, np.random.default_rng(seed))
        return [fitted(train, rows, seed, name).score(*test) for name in ("default", "semantic")]

    yield gains(["`default`", "`semantic`"], trial, corpora)


def means(trial, corpora):
    """Each corpus's name, with the mean over the seeds of each figure that the trial gives."""
    for corpus in corpora:
        train, test, figures = corpus.read("train"), corpus.read("test"), []
        for seed in SEEDS:
            figures.append(trial(train, test, seed))
            progress(f"{corpus.name}, seed {seed}: {np.round(figures[-1], 3).tolist()}")
        yield corpus.name, np.mean(figures, axis=0)


def gains(headings, trial, corpora):
    """A table of two accuracies, with the gain of the second."""
    rows = [
        [name, percent(first), percent(second), points(second - first)]
        for name, (first, second) in means(trial, corpora)
    ]
    return table(["Corpus", *headings, "Gain"], rows)


def few_examples_of(train, random, count=EXAMPLES_PER_CLASS):
    labels = np.array(train.labels)
    by_class = (random.permutation(np.flatnonzero(labels == name)) for name in np.unique(labels))
    return np.concatenate([rows[:count] for rows in by_class])


def fitted(train, positions, seed, preset="default"):
    rows = Rows.of((train.texts[row], train.labels[row]) for row in positions)
    return shiwake.TextClassifier(preset, random_state=seed).fit(*rows)


def most_accepted(confidence, right):
    """The largest share of rows that any threshold accepts with the precision."""
    choices = (confidence >= threshold for threshold in np.unique(confidence))
    return max((kept.mean() for kept in choices if right[kept].mean() >= PRECISION), default=0)


BOTH = ["massive-ja", "banking77"]
SECTIONS = {
    "audit": (audit, BOTH),
    "suggest": (suggest, BOTH),
    "first-batch": (first_batch, BOTH),
    "precision": (precision, BOTH),
    "few-examples": (few_examples, ["banking77"]),
}

if __name__ == "__main__":
    report.run("labelling", SECTIONS, report.command_line(__doc__, SECTIONS).parse_args())
