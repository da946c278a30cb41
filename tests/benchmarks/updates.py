"""Calibration error on fresh rows after several kinds of update.

python tests/benchmarks/updates.py [CORPUS...]
"""

import os
import sys
from collections import Counter
from pathlib import Path

import numpy as np

import shiwake

CORPORA = ["trec", "massive-en", "massive-ja", "jrte-pn", "imdb"]
ROWS = 3000


def read(corpus):
    """Both splits, shuffled: some test splits are too small to measure calibration on."""
    folder = Path(os.environ["SHIWAKE_DATA"], corpus)
    data = shiwake.read(folder / "train.jsonl.gz", folder / "test.jsonl.gz")
    rows = np.random.default_rng(0).permutation(len(data))[: 2 * ROWS]
    texts, labels = (np.array(column, object)[rows] for column in (data.texts, data.labels))
    return (texts[:ROWS], labels[:ROWS]), (texts[ROWS:], labels[ROWS:])


def plans(labels):
    """The rows of the first training, followed by those of each update."""
    rows = np.arange(len(labels))
    ranked = [label for label, _ in Counter(labels).most_common()]
    late, common = np.isin(labels, ranked[2::3]), labels == ranked[0]
    yield "none", [rows]
    yield "large", [rows[:200], rows[200:]]
    yield "many small", [rows[:200], *np.array_split(rows[200:2000], 60)]
    yield "tiny", [rows[:-5], rows[-5:]]
    yield "one label", [rows[:2000], rows[2000:][common[2000:]]]
    if late.any():
        yield "new, mixed", [rows[:1000][~late[:1000]], rows[1000:]]
        yield "new, alone", [rows[~late], rows[late]]
    if len(ranked) > 2:
        last = labels == ranked[2]
        yield "new, 3 rows", [rows[~last], rows[last][:3]]


def main(corpora):
    for corpus in corpora:
        (texts, labels), (test_texts, test_labels) = read(corpus)
        for preset in ("incremental", "streaming"):
            errors = []
            for name, (first, *updates) in plans(labels):
                model = shiwake.TextClassifier(preset, n_jobs=1).fit(texts[first], labels[first])
                for rows in updates:
                    model.update([(texts[rows], labels[rows])])
                # Three rows cannot prepare a model for a label that is common in fresh rows.
                known = np.isin(test_labels, labels[first if name == "new, 3 rows" else ...])
                scores = shiwake.evaluate(model, test_texts[known], test_labels[known])
                errors.append(f"{name} {scores['calibration_error']:.3f}")
            print(corpus, preset, *errors, sep=" | ", flush=True)


if __name__ == "__main__":
    main(sys.argv[1:] or CORPORA)
