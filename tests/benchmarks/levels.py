"""How many more rows get a label when a coarser one may stand in for the finer."""

import gzip
import json

import report
from cells import table

import shiwake

PRECISION = 0.95
FIGURES = ["Labelled", "Fine", "Coarse", "Right", "Fine right", "Coarse right", "Invalid pairs"]


def read(corpus, split):
    with gzip.open(corpus.path(split), "rt", encoding="utf-8") as lines:
        rows = [json.loads(line) for line in lines]
    return [row["text"] for row in rows], [(row["scenario"], row["label"]) for row in rows]


def table_row(name, kind, answers, truth, valid):
    """Each answer is the parts of a path, or None."""
    given = [(parts, true) for parts, true in zip(answers, truth, strict=True) if parts]
    fine = [(parts, true) for parts, true in given if len(parts) == 2]
    coarse = [(parts, true) for parts, true in given if len(parts) == 1]
    shares = [f"{len(some) / len(truth):.1%}" for some in (given, fine, coarse)]
    precisions = [
        f"{sum(parts == true[: len(parts)] for parts, true in some) / len(some):.1%}"
        if some
        else ""
        for some in (given, fine, coarse)
    ]
    invalid = sum(parts not in valid for parts, _ in fine)
    return [name, kind, *shares, *precisions, str(invalid)]


def coarser(corpora):
    rows = []
    for corpus in corpora:
        (texts, pairs), (test_texts, truth) = read(corpus, "train"), read(corpus, "test")
        path_of = {pair[1]: pair for pair in pairs}
        flat = shiwake.TextClassifier(precision=PRECISION).fit(texts, [fine for _, fine in pairs])
        answers = [path_of.get(result.label) for result in flat.classify_many(test_texts)]
        rows.append(table_row(corpus.name, "Fine alone", answers, truth, set(pairs)))
        model = shiwake.TextClassifier(precision=PRECISION)
        model.fit(texts, list(map(shiwake.LabelPath, pairs)))
        answers = [each.label and each.label.parts for each in model.classify_many(test_texts)]
        rows.append(table_row(corpus.name, "Two levels", answers, truth, set(pairs)))
    yield table(["Corpus", "Labels", *FIGURES], rows)


SECTIONS = {"coarser": (coarser, ["massive-ja", "massive-en"])}

if __name__ == "__main__":
    report.run("levels", SECTIONS, report.command_line(__doc__, SECTIONS).parse_args())
