"""Corpora of other shapes, cut from the public ones: very many rows, or very many labels."""

import math
import random
import re
from collections import Counter
from dataclasses import dataclass

import processes
from corpora import Corpus, Rows

SHORTEST_PIECE = 16
TEST_CLAUSES = 20_000
PARAGRAPHS, PARAGRAPH_LENGTH = 2_000, 800
SUBJECTS, SUBJECTS_PER_ROW = 1_100, 4


def clauses(split):
    """Both splits of imdb, cut at punctuation. The last clauses are the test rows."""
    imdb = Corpus("imdb")
    pairs = _pieces([*imdb.read("train").pairs(), *imdb.read("test").pairs()], r"[.!?,]")
    return _shuffled(pairs[:-TEST_CLAUSES]) if split == "train" else pairs[-TEST_CLAUSES:]


def lines(split):
    """The lines of 20newsgroups. Every tenth of its test split is a test row."""
    pairs = _pieces(Corpus("20newsgroups").read(split).pairs(), r"\n")
    return _shuffled(pairs) if split == "train" else pairs[::10]


def paragraphs(split):
    """The starts of long posts, each labelled with the subjects of its whole post.

    The subjects are the words that are most often among a post's strongest, by TF-IDF. Like an
    indexer's, they are often not in the paragraph itself.
    """
    posts = [text for text in Corpus("20newsgroups").read("train").texts if len(text) > 1_000]
    posts = _shuffled(posts)[: 2 * PARAGRAPHS]
    counts = [Counter(re.findall(r"\b[a-z]{4,}\b", post.lower())) for post in posts]
    documents = Counter(word for its_counts in counts for word in its_counts)
    idf = {word: math.log(len(posts) / count) for word, count in documents.items()}
    ranked = [sorted(its, key=lambda word: -its[word] * idf[word]) for its in counts]
    strongest = Counter(word for words in ranked for word in words[: 2 * SUBJECTS_PER_ROW])
    subjects = dict(strongest.most_common(SUBJECTS))
    pairs = [
        (post[:PARAGRAPH_LENGTH], [word for word in words if word in subjects][:SUBJECTS_PER_ROW])
        for post, words in zip(posts, ranked, strict=True)
    ]
    pairs = pairs[:PARAGRAPHS] if split == "train" else pairs[PARAGRAPHS:]
    return [(text, labels) for text, labels in pairs if labels]


def _pieces(pairs, separator):
    pieces = ((each.strip(), label) for text, label in pairs for each in re.split(separator, text))
    return [(piece, label) for piece, label in pieces if len(piece) >= SHORTEST_PIECE]


def _shuffled(items):
    return random.Random(0).sample(items, len(items))


SHAPES = {each.__name__: each for each in (clauses, lines, paragraphs)}


def _rows_of(shape, split):
    return Rows.of(SHAPES[shape](split))


@dataclass(frozen=True)
class Shape(Corpus):
    """One of `SHAPES`, or else the public corpus of that name."""

    def read(self, split):
        if self.name not in SHAPES:
            return super().read(split)
        # In another process, or its peak memory would count as a contender's.
        return processes.isolated(_rows_of, self.name, split).first(self.most_rows)
