"""Measure `drift`, and write its tables in docs/reference/benchmarks.md."""

from collections import Counter
from random import Random
from statistics import mean
from time import perf_counter, process_time

import report
from cells import points, table, verdict
from corpora import Corpus, Rows
from report import progress

import shiwake

TRIALS, QUIET_TRIALS, LATER_ROWS, NEW_ROWS = 10, 20, 1_000, 50
FIRST_GROUPS, LEAST_SHARE, FEWEST_FOUND = 3, 0.6, 20
MANY_ROWS, MOST_SECONDS = 100_000, 60
CORPORA = ["banking77", "massive-ja", "clinc150", "livedoor"]


def in_scope(corpus, split):
    return [pair for pair in corpus.read(split).pairs() if pair[1] != "oos"]


def trial(train, test, label, random):
    """Whether it raises the alarm for a label that was left out, and whether it finds its rows."""
    model = shiwake.TextClassifier().fit(*Rows.of(x for x in train if x[1] != label))
    new = random.sample([x for x in test + train if x[1] == label], NEW_ROWS)
    known = random.sample([x for x in test if x[1] != label], LATER_ROWS - NEW_ROWS)
    later = Rows.of(random.sample(new + known, LATER_ROWS))
    found = shiwake.drift(model, later.texts)
    counts = [
        (sum(later.labels[row] == label for row in group["positions"]), group["size"])
        for group in found["new_groups"][:FIRST_GROUPS]
    ]
    progress(f"{label}: {found['signs']} {counts}")
    return found["drifted"], any(n >= max(FEWEST_FOUND, LEAST_SHARE * size) for n, size in counts)


def new_label(corpora):
    rows = []
    for corpus in corpora:
        train, test, random = in_scope(corpus, "train"), in_scope(corpus, "test"), Random(0)
        sizes = Counter(label for _, label in train + test)
        labels = sorted(label for label, size in sizes.items() if size >= NEW_ROWS)
        labels = (random.sample(labels, len(labels)) * TRIALS)[:TRIALS]
        alarms, found = map(sum, zip(*(trial(train, test, x, random) for x in labels), strict=True))
        rows.append([corpus.name, str(alarms), str(found), verdict("≥ 8", found >= 8)])
    yield table(["Corpus", "Alarms in 10", "With a group of the label", "Goal"], rows)


def no_new_label(corpora):
    rows = []
    for corpus in corpora:
        model = shiwake.TextClassifier().fit(*Rows.of(in_scope(corpus, "train")))
        test, alarms, errors = in_scope(corpus, "test"), 0, []
        for seed in range(QUIET_TRIALS):
            later = Rows.of(Random(seed).sample(test, LATER_ROWS))
            found = shiwake.drift(model, later.texts)
            progress(f"{corpus.name}: {found['signs']}")
            alarms += found["drifted"]
            errors.append(found["estimated_accuracy"] - model.score(*later))
        error = mean(map(abs, errors))
        quiet = [str(alarms), verdict("≤ 1", alarms <= 1)]
        close = [points(mean(errors)), f"{100 * error:.1f}", verdict("≤ 2", error <= 0.02)]
        rows.append([corpus.name, *quiet, *close])
    estimate = ["Estimate less accuracy", "Mean absolute error", "Goal"]
    yield table(["Corpus", "False alarms in 20", "Goal", *estimate], rows)


def speed(corpora):
    rows = []
    for corpus in corpora:
        model = shiwake.TextClassifier().fit(*corpus.read("test"))
        new = Corpus("banking77").read("train").texts[: MANY_ROWS * NEW_ROWS // LATER_ROWS]
        texts = [*new, *corpus.read("train").texts][:MANY_ROWS]
        wall, cpu = perf_counter(), process_time()
        found = shiwake.drift(model, texts)
        wall, cpu = perf_counter() - wall, process_time() - cpu
        sizes = [f"{found['rows']:,}", str(len(found["new_groups"]))]
        goal = verdict(f"< {MOST_SECONDS} s", wall < MOST_SECONDS)
        rows.append([corpus.name, *sizes, f"{wall:.0f} ({cpu:.0f})", goal])
    yield table(["Corpus", "Rows", "Groups", "Seconds (CPU s)", "Goal"], rows)


SECTIONS = {
    "new-label": (new_label, CORPORA),
    "no-new-label": (no_new_label, CORPORA),
    "speed": (speed, ["clauses"]),
}

if __name__ == "__main__":
    report.run("drift", SECTIONS, report.command_line(__doc__, SECTIONS).parse_args())
