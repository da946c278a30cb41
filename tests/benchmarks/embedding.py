"""Measure the speed of sentence embeddings, and write its table in docs/reference/benchmarks.md."""

import time
from random import Random

import report
import torch
from cells import percent, table
from corpora import Rows

import shiwake
from shiwake_plugins.neural.encoder import SentenceEncoder
from shiwake_plugins.neural.pretrained import DEFAULT_MODEL

ROWS = 1_000


def drawn(corpus, split):
    """In lower case, as `semantic` embeds them, so that it finds them in the cache."""
    pairs = list(corpus.read(split).pairs())
    Random(0).shuffle(pairs)
    return Rows.of((text.lower(), label) for text, label in pairs[:ROWS])


def speed(corpora):
    [corpus] = corpora
    train, test = drawn(corpus, "train"), drawn(corpus, "test")
    texts = list({*train.texts, *test.texts})
    torch.set_num_threads(1)
    rows = []
    for name, quantize in [("32-bit floats", False), ("8-bit integers", True)]:
        encoder = SentenceEncoder.shared(DEFAULT_MODEL, "cpu", quantize)
        started = time.process_time()
        encoder.embed(texts)
        rate = len(texts) / (time.process_time() - started)
        model = shiwake.TextClassifier("semantic")
        model.set_params(vectorizer__device="cpu", vectorizer__quantize=quantize).fit(*train)
        rows.append([name, f"{rate:.0f}", percent(model.score(*test))])
    yield table(["Linear layers", "Texts a CPU second", "Accuracy of `semantic`"], rows)


SECTIONS = {"speed": (speed, ["banking77"])}

if __name__ == "__main__":
    report.run("embedding", SECTIONS, report.command_line(__doc__, SECTIONS).parse_args())
