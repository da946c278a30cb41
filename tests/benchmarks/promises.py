"""Measure how often a promise is kept on fresh rows, for docs/reference/benchmarks.md."""

import warnings
from collections import defaultdict

import numpy as np
import report
from cells import percent, table, verdict
from corpora import Rows
from report import progress

import shiwake

SEEDS = range(40)
FEWEST_ROWS, MOST_ROWS = 500, 2_000
WRONG_LABELS = (0, 0.03)
MARGIN = 0.05
RARE_ROWS, RARE_SHARE = 10_000, 0.02
HEADER = ["Made", "Declined (%)", "Kept", "Kept (%)", "Goal"]


def overall(corpora):
    rows = []
    for corpus in corpora:
        train, test = corpus.read("train"), corpus.read("test")
        for wrong in WRONG_LABELS:
            outcomes = defaultdict(list)
            for seed in SEEDS:
                random = np.random.default_rng([seed, 1])
                size = random.integers(FEWEST_ROWS, MOST_ROWS, endpoint=True)
                drawn = take(train, random.permutation(len(train.texts))[:size])
                data, fresh = (mislabelled(each, wrong, random) for each in (drawn, test))
                model = fitted(data, seed, precision=0.9)
                outcomes["90%"].append(overall_kept(model, fresh))
                asked = {
                    "Barely in reach": model.promise_["within_reach"] - 0.001,
                    "5 points under": surest_half(model, fresh) - MARGIN,
                }
                for name, precision in asked.items():
                    outcomes[name].append(
                        overall_kept(fitted(data, seed, precision=precision), fresh)
                    )
                progress(f"{corpus.name}, {wrong:.0%} wrong, seed {seed}")
            rows += [[corpus.name, f"{wrong:.0%}", x, *cells(y)] for x, y in outcomes.items()]
    yield table(["Corpus", "Wrong labels", "Precision", *HEADER], rows)


def rare_label(corpora):
    rows = []
    for corpus in corpora:
        pool = Rows.of([*corpus.read("train").pairs(), *corpus.read("test").pairs()])
        outcomes = defaultdict(list)
        for seed in SEEDS:
            random = np.random.default_rng([seed, 2])
            order = random.permutation(len(pool.texts))
            flagged = Rows(pool.texts, rare_flags(pool.labels, random))
            parts = np.split(order, [min(RARE_ROWS, 3 * len(order) // 4)])
            data, fresh = (take(flagged, each) for each in parts)
            for measure in ("precision", "recall"):
                model = fitted(data, seed, **{measure: {True: 0.9}})
                outcomes[measure].append(label_kept(model, fresh))
            progress(f"{corpus.name}, seed {seed}")
        rows += [[corpus.name, f"A {x} of 90%", *cells(y)] for x, y in outcomes.items()]
    yield table(["Corpus", "Promise", *HEADER], rows)


def fitted(data, seed, **promise):
    with warnings.catch_warnings(action="ignore", category=shiwake.ShiwakeWarning):
        return shiwake.TextClassifier(random_state=seed, **promise).fit(*data)


def take(rows, positions):
    return Rows.of((rows.texts[row], rows.labels[row]) for row in positions)


def mislabelled(rows, share, random):
    names, codes = np.unique(rows.labels, return_inverse=True)
    codes += (random.random(len(codes)) < share) * random.integers(1, len(names), len(codes))
    return Rows(rows.texts, names[codes % len(names)].tolist())


def rare_flags(labels, random):
    """Whether each row has one of some random labels, which together have about the rare share."""
    names, counts = np.unique(labels, return_counts=True)
    chosen, room = [], 1.1 * RARE_SHARE * len(labels)
    for index in random.permutation(len(names)):
        if counts[index] <= room:
            chosen.append(names[index])
            room -= counts[index]
    return np.isin(labels, chosen).tolist()


def surest_half(model, fresh):
    """The precision of the surer half of the fresh rows."""
    assessment = model.assess(fresh.texts)
    right = model.classes_[assessment.best] == np.array(fresh.labels)
    return float(right[assessment.confidence >= np.median(assessment.confidence)].mean())


def overall_kept(model, fresh):
    """None if the promise was declined. One that labels no fresh row counts as broken."""
    if model.promise_["min_confidence"] is None:
        return None
    pairs = zip(model.classify_many(fresh.texts), fresh.labels, strict=True)
    return reaches([x.label == label for x, label in pairs if x.labels], model.precision)


def label_kept(model, fresh):
    [promise] = model.promise_["labels"]
    if promise["threshold"] is None:
        return None
    given = np.array([bool(result.label) for result in model.classify_many(fresh.texts)])
    true = np.array(fresh.labels)
    right = true[given] if promise["measure"] == "precision" else given[true]
    return reaches(right, promise["target"])


def reaches(right, target):
    return bool(len(right) and np.mean(right) >= target)


def cells(outcomes):
    made = [kept for kept in outcomes if kept is not None]
    counts = [str(len(made)), percent(1 - len(made) / len(outcomes)), str(sum(made))]
    if not made:
        return [*counts, "", ""]
    return [*counts, percent(np.mean(made)), verdict("≥ 90", np.mean(made) >= 0.9)]


SECTIONS = {
    "overall": (overall, ["trec", "massive-en"]),
    "rare-label": (rare_label, ["clinc150"]),
}

if __name__ == "__main__":
    report.run("promises", SECTIONS, report.command_line(__doc__, SECTIONS).parse_args())
