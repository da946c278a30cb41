"""shiwake and its peers behind one interface, from raw text to labels.

Each imports its own library when it is used, so that none is charged for another's memory.
"""

import pickle
import re
import tempfile
import unicodedata
from dataclasses import dataclass, field
from functools import cache, partial

BLOCKS = {
    "words": {},
    "bigrams": {"ngram_range": (1, 2), "sublinear_tf": True},
    "subwords": {"analyzer": "char_wb", "ngram_range": (2, 5), "sublinear_tf": True},
    "characters": {"analyzer": "char", "ngram_range": (1, 3), "sublinear_tf": True},
}
LONGER = {"epoch": 25, "lr": 1.0}
SUBWORDS = {"epoch": 50, "lr": 1.0, "minn": 2, "maxn": 5}
FASTTEXT_SETTINGS = {
    "default": {},
    "bigram": {**LONGER, "wordNgrams": 2},
    "unigram": LONGER,
    "subword": SUBWORDS,
    "subword bigram": {**SUBWORDS, "wordNgrams": 2},
}
SMALL = {**LONGER, "wordNgrams": 2, "bucket": 200_000, "dim": 50}
# For the corpora that the usual settings would take many minutes on.
FASTTEXT_BY_SHAPE = {
    "clauses": {"epoch": 5, "lr": 0.1, "wordNgrams": 2},
    "lines": {"epoch": 5, "lr": 0.5, "wordNgrams": 2},
    "cooking": SMALL,
    "paragraphs": SMALL,
}
# With fewer, whatever the cores, fastText initialises only part of its matrix and can reach NaN.
FASTTEXT_THREADS = 10
FASTTEXT_LABEL = "__label__"
PUNCTUATION = re.compile(r"([^\w\s])")


@cache
def _mecab():
    import fugashi
    import ipadic

    return fugashi.GenericTagger(f"{ipadic.MECAB_ARGS} -Owakati")


def normalize(texts):
    return [unicodedata.normalize("NFKC", text) for text in texts]


def segment(texts):
    """Japanese texts with spaces between their words."""
    return list(map(_mecab().parse, normalize(texts)))


class Contender:
    """Subclasses have a `name`, and a `fit(rows)` that sets `model`."""

    def predict(self, texts):
        return self.model.predict(texts)

    def classify(self, text):
        return self.predict([text])[0]

    def likeliest(self, texts):
        """One label for each text, from a multi-label model too."""
        return self.predict(texts)

    def save(self, path):
        path.write_bytes(pickle.dumps(self.model))


@dataclass
class Shiwake(Contender):
    preset: str = "default"
    options: dict = field(default_factory=dict)

    @property
    def name(self):
        return f"shiwake {self.preset}"

    def fit(self, rows):
        from shiwake import TextClassifier

        self.model = TextClassifier(preset=self.preset, **self.options).fit(*rows)
        return self

    def classify(self, text):
        return self.model.classify(text).label

    def likeliest(self, texts):
        return self.model.classes_[self.model.predict_proba(texts).argmax(axis=1)]

    def save(self, path):
        self.model.save(path)


@dataclass
class ScikitLearn(Contender):
    """TF-IDF into LinearSVC."""

    setting: str
    language: str

    library = "scikit-learn"
    settings = ("plain", "bigram", "union", "characters")

    @property
    def name(self):
        return f"scikit-learn {self.setting}"

    @property
    def blocks(self):
        return {
            "plain": ["words"],
            "bigram": ["bigrams"],
            "union": ["bigrams", "subwords"],
            "characters": ["subwords" if self.language == "en" else "characters"],
        }[self.setting]

    @property
    def options(self):
        return [self._block_options(block) for block in self.blocks]

    def features(self, blocks):
        """The steps of a pipeline from raw text to these blocks, side by side."""
        from sklearn.feature_extraction.text import TfidfVectorizer
        from sklearn.pipeline import make_union
        from sklearn.preprocessing import FunctionTransformer

        vectorizers = [TfidfVectorizer(**self._block_options(block)) for block in blocks]
        steps = [make_union(*vectorizers)] if len(blocks) > 1 else vectorizers
        if self.language != "ja":
            return steps
        return [FunctionTransformer(normalize if blocks == ["characters"] else segment), *steps]

    def fit(self, rows):
        from sklearn.pipeline import make_pipeline
        from sklearn.svm import LinearSVC

        self.model = make_pipeline(*self.features(self.blocks), LinearSVC()).fit(*rows)
        return self

    def _block_options(self, block):
        if self.language == "ja" and "analyzer" not in BLOCKS[block]:
            # The default pattern drops words of one character.
            return {**BLOCKS[block], "token_pattern": r"\S+"}
        return BLOCKS[block]


@dataclass
class FastText(Contender):
    setting: str
    language: str

    library = "fasttext-numpy2"

    @property
    def name(self):
        return f"fastText {self.setting}"

    @property
    def options(self):
        return {"thread": FASTTEXT_THREADS, **(FASTTEXT_SETTINGS | FASTTEXT_BY_SHAPE)[self.setting]}

    def fit(self, rows):
        import fasttext

        with tempfile.NamedTemporaryFile("w", encoding="utf-8") as file:
            for text, label in zip(self._prepare(rows.texts), rows.labels, strict=True):
                labels = f" {FASTTEXT_LABEL}".join(label) if isinstance(label, list) else label
                file.write(f"{FASTTEXT_LABEL}{labels} {text}\n")
            file.flush()
            self.model = fasttext.train_supervised(file.name, verbose=0, **self.options)
        return self

    def predict(self, texts):
        labels, _ = self.model.predict(self._prepare(texts))
        return [best.removeprefix(FASTTEXT_LABEL) for [best] in labels]

    def save(self, path):
        self.model.save_model(str(path))

    def _prepare(self, texts):
        if self.language == "ja":
            texts = segment(texts)
        return [" ".join(PUNCTUATION.split(text.lower())).replace("\n", " ") for text in texts]


@dataclass
class Nltk(Contender):
    """The usual script: NLTK's tokenizer on each text and its stemmer on each token."""

    name = "NLTK script"

    def fit(self, rows):
        from nltk import NLTKWordTokenizer, SnowballStemmer
        from sklearn.feature_extraction.text import TfidfVectorizer
        from sklearn.naive_bayes import MultinomialNB
        from sklearn.pipeline import make_pipeline

        stems = partial(_stems, NLTKWordTokenizer(), SnowballStemmer("english"))
        self.model = make_pipeline(TfidfVectorizer(analyzer=stems), MultinomialNB()).fit(*rows)
        return self


def _stems(tokenizer, stemmer, text):
    return [stemmer.stem(token) for token in tokenizer.tokenize(text)]
