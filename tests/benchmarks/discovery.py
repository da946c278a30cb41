"""Measure `discover`, and write its tables in docs/reference/benchmarks.md."""

from random import Random
from statistics import mean
from time import perf_counter, process_time

import report
from cells import percent, table, verdict
from corpora import Rows
from mail_templates import UNSEEN, as_mail
from report import progress
from sklearn.metrics import normalized_mutual_info_score

import shiwake

SEEDS, MANY_ROWS, MOST_SECONDS = 5, 100_000, 60
GOALS = {
    "default": {"banking77": 70, "massive-ja": 60, "clinc150": 81, "livedoor": 70},
    "semantic": {"banking77": 80, "massive-ja": 70},
}


def in_scope(corpus):
    return Rows.of(pair for pair in corpus.read("test").pairs() if pair[1] != "oos")


def nmi(labels, found):
    return normalized_mutual_info_score(labels, found.assignments)


def quality(corpora):
    rows = []
    for preset, goals in GOALS.items():
        for corpus in (each for each in corpora if each.name in goals):
            progress(f"{corpus.name}: {preset}")
            (texts, labels), goal = in_scope(corpus), goals[corpus.name]
            n = len(set(labels))
            models = [shiwake.TextClassifier(preset, random_state=seed) for seed in range(SEEDS)]
            score = mean(nmi(labels, shiwake.discover(texts, n, model)) for model in models)
            chosen = shiwake.discover(texts, model=preset)
            known = [str(n), percent(score), verdict(f"≥ {goal}", 100 * score >= goal)]
            unknown = [str(len(chosen.groups)), percent(nmi(labels, chosen))]
            rows.append([corpus.name, preset, *known, *unknown])
    yield table(["Corpus", "Preset", "Labels", "NMI", "Goal", "Number chosen", "Its NMI"], rows)


def mail(corpora):
    rows = []
    for corpus in corpora:
        (texts, labels), random = in_scope(corpus), Random(0)
        mails = [as_mail(x, random.choice(texts), UNSEEN, random, corpus.language) for x in texts]
        uncleaned = {"normalizers": ["nfkc", "fold", "mask"]}
        runs = (texts, None), (mails, uncleaned), (mails, None)
        found = (shiwake.discover(given, len(set(labels)), model) for given, model in runs)
        rows.append([corpus.name, *(percent(nmi(labels, each)) for each in found)])
    yield table(["Corpus", "Bare", "As mail, not cleaned", "As mail"], rows)


def speed(corpora):
    rows = []
    for corpus in corpora:
        texts = corpus.read("train").texts[:MANY_ROWS]
        wall, cpu = perf_counter(), process_time()
        shiwake.discover(texts)
        wall, cpu = perf_counter() - wall, process_time() - cpu
        goal = verdict(f"< {MOST_SECONDS} s", wall < MOST_SECONDS)
        rows.append([corpus.name, f"{len(texts):,}", f"{wall:.0f} ({cpu:.0f})", goal])
    yield table(["Corpus", "Rows", "Seconds (CPU s)", "Goal"], rows)


SECTIONS = {
    "quality": (quality, list(GOALS["default"])),
    "mail": (mail, ["banking77", "massive-ja"]),
    "speed": (speed, ["clauses"]),
}

if __name__ == "__main__":
    report.run("discovery", SECTIONS, report.command_line(__doc__, SECTIONS).parse_args())
