"""Sentiment of IMDB reviews, after Adam El Kholy (2023): choose on dev, then score once on test.

    python docs/examples/imdb.py FOLDER [ENCODER...]

FOLDER holds pos/*.txt and neg/*.txt, or {train,dev,test}.jsonl.gz. Lemmas need the wordnet extra.
Each ENCODER, such as distilbert/distilbert-base-uncased, is fine-tuned for one more row of the last
table. That needs the transformers extra, and a GPU or hours.
"""

import sys
from itertools import product
from pathlib import Path

from sklearn.model_selection import train_test_split

import shiwake

WORDS = {
    "stems": ["stopwords", "lancaster"],
    "lemmas": ["stopwords", "wordnet"],
    "stems with stop words": ["lancaster"],
    "lemmas with stop words": ["wordnet"],
}
GRIDS = {
    "multinomial-nb": ("alpha", [0.1, 0.3, 1, 3]),
    "logistic-regression": ("C", [0.03, 0.1, 0.5, 1.5, 5]),
    "svm": ("C", [0.9, 3, 10]),
}


def read_parts(folder):
    """Train, dev and test, each as (texts, labels)."""
    if not (folder / "pos").is_dir():
        parts = [shiwake.read(folder / f"{name}.jsonl.gz") for name in ("train", "dev", "test")]
        return [(part.texts, part.labels) for part in parts]
    data = shiwake.read(folder)
    rest, test = train_test_split(
        [*zip(data.texts, data.labels, strict=True)], test_size=0.2, random_state=42
    )
    train, dev = train_test_split(rest, test_size=0.15, random_state=42)
    return [tuple(zip(*part, strict=True)) for part in (train, dev, test)]


def model(classifier, words, vectorizer, longest=1, **options):
    return shiwake.TextClassifier(
        tokenizer="nltk",
        language="en",
        normalizers=["html", "lowercase", *WORDS[words]],
        vectorizer=(vectorizer, {"ngram_range": (1, longest)}),
        classifier=(classifier, options),
        validate=False,
    )


def fine_tuned(encoder):
    classifier = "transformer", {"model": encoder, "epochs": 2}
    return shiwake.TextClassifier(normalizers=["html"], classifier=classifier, validate=False)


def compare(title, candidates, rows):
    comparison = shiwake.compare(candidates, *train, test=rows, positive=max(train[1]))
    print(f"# {title}\n{comparison}\n")
    return comparison.best


if len(sys.argv) < 2:
    sys.exit(__doc__)
train, dev, test = read_parts(Path(sys.argv[1]))

features = {
    f"{words}, {vectorizer}, up to {longest}": (words, vectorizer, longest)
    for words, vectorizer, longest in product(WORDS, ["tfidf", "one-hot"], [1, 2, 3])
}
candidates = {name: model("multinomial-nb", *each) for name, each in features.items()}
best = features[compare("Features, on dev", candidates, dev)]

tuned = {}
for name, (option, values) in GRIDS.items():
    grid = {f"{name}, {option}={value}": model(name, *best, **{option: value}) for value in values}
    winner = compare(f"Tuning {name}, on dev", grid, dev)
    tuned[f"tuned {winner}"] = grid[winner]

bayes = ["multinomial-nb", "gaussian-nb", "sklearn-multinomial-nb", "sklearn-gaussian-nb"]
table = {name: model(name, "stems", "tfidf") for name in bayes} | {
    "logistic-regression, C=1.5": model("logistic-regression", "lemmas", "one-hot", C=1.5),
    "svm, C=0.9": model("svm", "lemmas", "one-hot", C=0.9),
}
encoders = {encoder: fine_tuned(encoder) for encoder in sys.argv[2:]}
compare("Every model, once on test", table | tuned | {"default preset": "default"} | encoders, test)
