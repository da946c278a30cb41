"""Measure the reported accuracy beside near copies, for docs/reference/benchmarks.md."""

import warnings
from random import Random
from statistics import mean
from unittest.mock import patch

import numpy as np
import report
from cells import at_most, percent, points, table, timing, verdict
from copy_kinds import KINDS, copied, whole_mail
from corpora import SINGLE_LABEL, Rows
from meter import measure
from report import progress

import shiwake

ORIGINALS, FRESH, SEEDS = 1_000, 2_000, range(2)
PRECISION = 0.9
DEBATES = (
    *("alt.atheism", "talk.religion.misc"),
    *("talk.politics.guns", "talk.politics.mideast", "talk.politics.misc"),
)


def drawn(corpus, seed):
    """Training texts and fresh ones, both from the training split."""
    pairs = Random(seed).sample(list(corpus.read("train").pairs()), ORIGINALS + FRESH)
    return Rows.of(pairs[:ORIGINALS]), Rows.of(pairs[ORIGINALS:])


def kinds(corpora):
    def trial(corpus, kind, seed):
        (originals, fresh), random = drawn(corpus, seed), Random(seed)
        texts, labels, _ = copied(*originals, kind, random, corpus.language)
        with warnings.catch_warnings(action="ignore", category=shiwake.ShiwakeWarning):
            model = shiwake.TextClassifier("fast", precision=PRECISION).fit(texts, labels)
        fresh_texts = [kind(text, random, corpus.language) for text in fresh.texts]
        scores = shiwake.evaluate(model, fresh_texts, fresh.labels)
        return model.validation_["accuracy"], scores["accuracy"], scores["promise"]["achieved"]

    rows = []
    for corpus in corpora:
        for kind in KINDS:
            progress(f"{corpus.name}: {kind.__name__}")
            reported, real, achieved = zip(
                *(trial(corpus, kind, seed) for seed in SEEDS), strict=True
            )
            gap = mean(reported) - mean(real)
            precisions = ", ".join(
                "declined" if each is None else percent(each) for each in achieved
            )
            cells = [percent(mean(reported)), percent(mean(real)), points(gap), precisions]
            rows.append([corpus.name, kind.__name__.replace("_", " "), *cells])
    yield table(["Corpus", "Kind", "Reported", "Fresh", "Gap", f"Promised {PRECISION:.0%}"], rows)


def footers(corpora):
    rows = []
    for corpus in corpora:
        (originals, _), random = drawn(corpus, 0), Random(0)
        mails = [whole_mail(text, random, corpus.language) for text in originals.texts]
        models = (
            shiwake.TextClassifier("fast").fit(each, originals.labels)
            for each in (originals.texts, mails)
        )
        rows.append([corpus.name, *(f"{model.validation_['rows']:,}" for model in models)])
    yield table(
        ["Corpus", "Rows that count, as they are", "With greetings, footers and signatures"], rows
    )


def threads(corpora):
    [corpus] = corpora
    train, test = (
        Rows.of(pair for pair in corpus.read(split).pairs() if pair[1] in DEBATES)
        for split in ("train", "test")
    )
    model = shiwake.TextClassifier().fit(*train)
    reported, real = model.validation_["accuracy"], model.score(*test)
    with exact_copies_only():
        flattered = shiwake.TextClassifier().fit(*train).validation_["accuracy"]
    cells = [*map(percent, (flattered, reported, real)), verdict("≤ +6", reported - real <= 0.06)]
    yield table(["With exact copies only", "Reported", "Test", "Goal"], [cells])


def clean(corpora):
    rows = []
    for corpus in corpora:
        progress(corpus.name)
        train, test = corpus.read("train"), corpus.read("test")
        shiwake.TextClassifier().fit(*train.first(600))
        with exact_copies_only():
            old_cost, old = measure(lambda train=train: shiwake.TextClassifier().fit(*train))
        cost, new = measure(lambda train=train: shiwake.TextClassifier().fit(*train))
        scores = [
            old.validation_["accuracy"],
            new.validation_["accuracy"],
            old.score(*test),
            new.score(*test),
        ]
        times = [timing(old_cost), timing(cost), *at_most(cost.wall / old_cost.wall, 1.15)]
        rows.append([corpus.name, *map(percent, scores), *times])
    header = ["Corpus", "Reported without", "Reported", "Test without", "Test"]
    yield table([*header, "s (CPU s) without", "s (CPU s)", "Time", "Goal"], rows)


def exact_copies_only():
    nothing = np.empty((0, 2), np.int64), np.empty(0)
    return patch("shiwake.data.copies.links.near_copies", return_value=nothing)


SHORT = ["sst2", "banking77", "massive-ja", "jrte-pn"]
SECTIONS = {
    "kinds": (kinds, SHORT),
    "footers": (footers, SHORT),
    "threads": (threads, ["20newsgroups"]),
    "clean": (clean, SINGLE_LABEL),
}

if __name__ == "__main__":
    report.run("copies", SECTIONS, report.command_line(__doc__, SECTIONS).parse_args())
