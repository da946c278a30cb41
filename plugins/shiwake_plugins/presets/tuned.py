"""The presets that need no tuning: their features follow from what the texts measure."""

import re
import unicodedata
from dataclasses import dataclass, replace
from typing import Any

import shiwake
from shiwake_plugins.presets.mail import optional_clean_up

JANOME_LIMIT = 500_000
"""Past this many characters of Japanese, Janome takes long and adds nothing to characters."""
LONG_TEXT = 400
"""From this many characters on average, texts need few character n-grams or none."""
LARGE_CORPUS = 2_000_000
"""From this many characters in all, n-grams that are in only one text are left out."""
MANY_ROWS, MANY_LABELS = 100_000, 200
"""With so many of either, more lengths of character n-grams cost much, and add little."""
FEW_LABELS = 5
FEW_ROWS = 100
"""With fewer rows for each label, on average, embeddings are worth a mention."""
SAMPLE_TEXTS, SAMPLE_CHARACTERS = 200, 50

_KANA = re.compile("[ぁ-ゖァ-ヺｦ-ﾝ]")
_WORDS = ("words", {"punctuation": True, "pairs": False})
_JANOME = ("janome", {"parts_of_speech": "all"})
_MEANING = ("embeddings", {"landmarks": 1024, "scale": 2, "quantize": True})


@dataclass(frozen=True)
class Corpus:
    """The measurements that the choices go by.

    Attributes:
        wide: The share of texts in scripts where a character is a syllable or a word.
        kana_characters: Roughly how many characters are in texts that have kana.
    """

    rows: int
    characters: int
    length: float
    wide: float
    kana_characters: float

    @classmethod
    def of(cls, survey: shiwake.Survey) -> Corpus:
        texts = survey.texts
        characters = sum(map(len, texts))
        sample = [text for text in survey.sample(SAMPLE_TEXTS) if text]
        wide = [text for text in sample if _is_wide(text)]
        kana = sum(len(text) for text in wide if _KANA.search(text))
        return cls(
            len(texts),
            characters,
            characters / max(len(texts), 1),
            len(wide) / max(len(sample), 1),
            characters * kana / max(sum(map(len, sample)), 1),
        )


def default(survey: shiwake.Survey) -> shiwake.Preset:
    """The most accurate model that needs no download and no tuning."""
    preset = _with_morphology(survey)
    own_model = {"vectorizer", "teacher"} & survey.chosen.keys() or not _takes_wide_features(survey)
    if own_model or not any(survey.texts) or len(survey.texts) >= FEW_ROWS * survey.classes:
        return preset
    note = (
        "With so few rows for each label, --preset semantic is usually several points more "
        "accurate, since it knows words that the rows lack. It needs the transformers extra, "
        "and its models take 500 MB."
    )
    return replace(preset, notes=[*preset.notes, note])


def _with_morphology(survey: shiwake.Survey) -> shiwake.Preset:
    corpus = Corpus.of(survey)
    preset = _without_morphology(survey, corpus)
    if "tokenizer" in survey.chosen or corpus.kana_characters <= JANOME_LIMIT:
        return replace(preset, tokenizer={"ja": _JANOME, **preset.tokenizer})
    note = (
        f"Janome was left out: past {JANOME_LIMIT:,} characters of Japanese it takes long, and "
        "characters do as well. Name the tokenizer janome to use it anyway."
    )
    return replace(preset, notes=[*preset.notes, note])


def fast(survey: shiwake.Survey) -> shiwake.Preset:
    """As default, without morphological analysis."""
    return _without_morphology(survey, Corpus.of(survey))


def semantic(survey: shiwake.Survey) -> shiwake.Preset:
    """As default, with multilingual sentence embeddings. It needs the transformers extra."""
    preset = _with_morphology(survey)
    words = preset.vectorizer if isinstance(preset.vectorizer, list) else [preset.vectorizer]
    return replace(preset, vectorizer=[*words, _MEANING], cheaper_vectorizer=None, on_request=True)


def streaming(survey: shiwake.Survey) -> shiwake.Preset:
    """Hashed n-grams and a classifier that learns row by row, for data larger than memory."""
    corpus = Corpus.of(survey)
    blocks = [{"ngram_range": (1, 2), "edges": True}, _characters(corpus)]
    if corpus.length >= LONG_TEXT:
        blocks = [{"ngram_range": (1, 3), "edges": True}]
    options = {
        "sublinear_tf": True,
        "n_features": 2**22,
        "track_scripts": True,
        "track_words": True,
    }
    hashed = [("hashing", block | options) for block in blocks]
    preset = shiwake.Preset({"und": _WORDS}, ["nfkc", "fold", "mask"], hashed, "arow")
    return replace(preset, optional_normalizers=optional_clean_up(survey))


def _without_morphology(survey: shiwake.Survey, corpus: Corpus) -> shiwake.Preset:
    cased = survey.classifier_capabilities and survey.classifier_capabilities.cased
    normalizers = ["nfkc", "mask"] if cased else ["nfkc", "fold", "mask"]
    if not _takes_wide_features(survey):
        # Wide features would slow other classifiers down, and suit few of them.
        preset = shiwake.Preset({"und": "words"}, normalizers, "tfidf", "nbsvm")
    else:
        blocks, note = _features(corpus, survey.classes)
        notes = [] if "vectorizer" in survey.chosen else [note]
        preset = shiwake.Preset({"und": _WORDS}, normalizers, blocks, "nbsvm", notes)
        if corpus.rows >= MANY_ROWS and 0 < corpus.length < LONG_TEXT:
            preset = replace(
                preset,
                cheaper_vectorizer=blocks[:1],
                notes=[f"{each} Characters cost the most." for each in notes],
            )
    return replace(preset, optional_normalizers=optional_clean_up(survey))


def _takes_wide_features(survey: shiwake.Survey) -> bool:
    return survey.classifier_capabilities is None or survey.classifier_capabilities.wide_features


def _features(corpus: Corpus, classes: int) -> tuple[list[Any], str]:
    large = corpus.characters >= LARGE_CORPUS

    def block(shortest: int, longest: int, **options: Any) -> Any:
        weighting = {"sublinear_tf": True, "count_unknown": True, "min_df": 1 + large}
        return "tfidf", {"ngram_range": (shortest, longest), **weighting, **options}

    measured = f"The texts have {corpus.length:,.0f} characters on average"
    if large and corpus.length >= LONG_TEXT:
        if classes <= FEW_LABELS or corpus.wide > 0.5:
            # Opinion and tone are in phrases; and where tokens are characters, so are the words.
            return [
                block(1, 3, edges=True)
            ], f"{measured}, so the features are runs of 1 to 3 tokens."
        # Among many topics single words tell most, and pieces of words stand in for their stems.
        blocks = [block(1, 1, min_df=1), block(1, 2), block(4, 4, analyzer="char_wb")]
        return blocks, f"{measured}, so the features are tokens, pairs, and runs of 4 characters."
    if corpus.wide <= 0.1 and (corpus.rows >= MANY_ROWS or classes >= MANY_LABELS):
        # Rare words are left to their pieces, unless the texts are long enough to do without them.
        pieces = block(4, 4, analyzer="char_wb", min_df=1 + (large or corpus.length >= LONG_TEXT))
        blocks = [block(1, 2, edges=True, min_df=2), pieces]
        return blocks, f"{measured}, so the features are tokens, pairs, and runs of 4 characters."
    characters = _characters(corpus)
    shortest, longest = characters.pop("ngram_range")
    note = f"{measured}, so the features are tokens, pairs, and {shortest} to {longest} characters."
    return [block(1, 2, edges=True), block(shortest, longest, **characters)], note


def _characters(corpus: Corpus) -> dict[str, Any]:
    if corpus.wide > 0.9:
        return {"ngram_range": (1, 3), "analyzer": "char", "edges": True}
    return {
        "ngram_range": (1 if corpus.wide > 0.1 else 2, 5),
        "analyzer": "char_wb",
        "edges": False,
    }


def _is_wide(text: str) -> bool:
    if text.isascii():
        return False
    sample = text[:: 1 + len(text) // SAMPLE_CHARACTERS]
    widths = [unicodedata.east_asian_width(letter) for letter in sample if letter.isalpha()]
    return widths.count("W") + widths.count("H") > len(widths) / 5
