"""What the speed benchmark times. Each trial is meant to have a process to itself."""

import tempfile
from collections import defaultdict
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from contenders import Shiwake
from corpora import Rows
from meter import Cost, measure

# Enough to load every kernel, and for the default preset to treat livedoor as it does the whole.
WARM_ROWS = 600
SINGLE_TEXTS = 500
JANOME_TEXTS = 1_000
JANOME_WARM_TEXTS = 200
SCALE = 10


class Outcome(NamedTuple):
    train: Cost
    predict: Cost
    size: int
    accuracy: float


def train_and_predict(contender, corpus, test_rows=None):
    train, fitted = _train(contender, corpus.read("train"))
    test = corpus.read("test").first(test_rows)
    predict, labels = measure(lambda: fitted.predict(test.texts))
    if isinstance(test.labels[0], list):
        labels = fitted.likeliest(test.texts)
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "model")
        fitted.save(path)
        return Outcome(train, predict, path.stat().st_size, test.accuracy(labels))


def train_only(contender, corpus):
    cost, _ = _train(contender, corpus.read("train"))
    return cost


def save_fitted(contender, corpus, path):
    contender.fit(corpus.read("train")).save(path)


def classify_singly(contender, corpus):
    """The seconds that one text takes. The warm-up has other texts, in case any are remembered."""
    train = corpus.read("train")
    contender.fit(train)
    for text in train.texts[:WARM_ROWS]:
        contender.classify(text)
    texts = corpus.read("test").texts[:SINGLE_TEXTS]
    cost, _ = measure(lambda: list(map(contender.classify, texts)))
    return cost.wall / len(texts)


def classify_file(model_path, text_path):
    import shiwake

    model, text = shiwake.load(model_path).warm_up(), text_path.read_text(encoding="utf-8")
    cost, _ = measure(lambda: model.classify(text))
    return cost


def train_resized(contender, corpus, shape):
    """Train on a tenth of the rows ("base"), all ("rows"), or all joined in tens ("length")."""
    by_label = defaultdict(list)
    for text, label in corpus.read("train").pairs():
        by_label[label].append(text)
    groups = [
        (texts[start : start + SCALE], label)
        for start in range(0, max(map(len, by_label.values())), SCALE)
        for label, texts in by_label.items()
        if start + SCALE <= len(texts)
    ]
    del by_label
    texts_of = {"base": lambda ten: ten[:1], "rows": list, "length": lambda ten: [" ".join(ten)]}
    rows = Rows.of((text, label) for ten, label in groups for text in texts_of[shape](ten))
    del groups
    cost, _ = _train(contender, rows)
    return cost


def janome_alone(corpus):
    from janome.tokenizer import Tokenizer

    tokenize = Tokenizer().tokenize
    return _analyze(lambda texts: [[t.base_form for t in tokenize(text)] for text in texts], corpus)


def janome_in_shiwake(corpus):
    return _analyze(Shiwake("classic").fit(corpus.read("train").first(50)).predict, corpus)


def _analyze(analyze, corpus):
    analyze(corpus.read("train").texts[:JANOME_WARM_TEXTS])
    texts = corpus.read("test").texts[:JANOME_TEXTS]
    cost, _ = measure(lambda: analyze(texts))
    return cost


def _train(contender, rows):
    few = rows.first(WARM_ROWS)
    replace(contender).fit(few).predict(few.texts)
    return measure(lambda: replace(contender).fit(rows))
