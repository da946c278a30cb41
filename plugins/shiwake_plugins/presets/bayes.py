"""The textbook pipelines, on naive Bayes."""

from dataclasses import replace

import shiwake


def classic(survey: shiwake.Survey) -> shiwake.Preset:
    """NLTK or Janome, stop words, stems or base forms, TF-IDF and multinomial naive Bayes."""
    return shiwake.Preset(
        tokenizer={"en": "nltk", "ja": "janome", "und": "words"},
        normalizers=["nfkc", "fold", "mask", "stopwords", "snowball"],
        vectorizer=("tfidf", {"sublinear_tf": True}),
        classifier="multinomial-nb",
    )


def incremental(survey: shiwake.Survey) -> shiwake.Preset:
    """As classic, on counts of words, so that it can go on learning one document at a time."""
    return replace(classic(survey), vectorizer="count")
