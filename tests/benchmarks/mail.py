"""Measure the clean-up of mail, and write its tables in docs/reference/benchmarks.md."""

from random import Random
from unittest.mock import patch

import report
from cells import percent, points, table, verdict
from corpora import Rows
from mail_templates import DEVELOPMENT, UNSEEN, as_mail
from report import progress

import shiwake

TRAINING, TEST = 3_000, 2_000
FORMS = {"kept": str, "lost": lambda text: " ".join(text.split("\n"))}


def without_clean_up():
    return patch("shiwake_plugins.presets.tuned.optional_clean_up", return_value=[])


def uses_clean_up(model):
    return "yes" if model.describe(words=0)["normalizers"][0]["name"] == "mail" else "no"


def drawn(corpus, split, count):
    """Some rows, and the texts that they may quote."""
    pairs = list(corpus.read(split).pairs())
    Random(0).shuffle(pairs)
    return Rows.of(pairs[:count]), [text for text, _ in pairs[count:] or pairs]


def wrapped(rows, others, chosen, form, language):
    random = Random(len(rows.texts))
    mails = (as_mail(x, random.choice(others), chosen, random, language) for x in rows.texts)
    return Rows(list(map(form, mails)), rows.labels)


def templates(corpora):
    rows = []
    for corpus in corpora:
        splits = drawn(corpus, "train", TRAINING), drawn(corpus, "test", TEST)
        bare = shiwake.TextClassifier().fit(*splits[0][0]).score(*splits[1][0])
        for name, chosen in ("development", DEVELOPMENT), ("unseen", UNSEEN):
            for breaks, form in FORMS.items():
                progress(f"{corpus.name}: {name}, line breaks {breaks}")
                train, test = (wrapped(*each, chosen, form, corpus.language) for each in splits)
                with without_clean_up():
                    raw = shiwake.TextClassifier().fit(*train).score(*test)
                model = shiwake.TextClassifier().fit(*train)
                real = model.score(*test)
                scores = map(percent, (bare, raw, model.validation_["accuracy"], real))
                goal = verdict("≥ -2", real - bare >= -0.02)
                rows.append([corpus.name, name, breaks, *scores, points(real - bare), goal])
    header = ["Corpus", "Templates", "Line breaks", "Bare", "Not cleaned", "Reported", "Default"]
    yield table([*header, "Against bare", "Goal"], rows)


def newsgroups(corpora):
    [corpus] = corpora
    train, test = corpus.read("train"), corpus.read("test")
    with without_clean_up():
        before = shiwake.TextClassifier().fit(*train).score(*test)
    model = shiwake.TextClassifier().fit(*train)
    after = model.score(*test)
    cells = [percent(before), percent(after), uses_clean_up(model)]
    goal = verdict("≥ -0.5", after - before >= -0.005)
    yield table(["Never cleaned", "Default", "It chose `mail`", "Goal"], [[*cells, goal]])


SECTIONS = {
    "templates": (templates, ["banking77", "massive-ja"]),
    "newsgroups": (newsgroups, ["20newsgroups"]),
}

if __name__ == "__main__":
    report.run("mail", SECTIONS, report.command_line(__doc__, SECTIONS).parse_args())
