"""The words that tell each of several sets of texts from the others."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import chain
from math import log
from random import Random

from shiwake.config.pipeline_config import PipelineConfig
from shiwake.config.settings import RUNTIME_SETTINGS, Settings
from shiwake.model import TextClassifier
from shiwake.pipeline.analysis import Analyzer
from shiwake.pipeline.masking import Masker
from shiwake.pipeline.tokenizing import tokenize

KEYWORDS = 8
WORDS_PRESET = "classic"
"""It has whole words in Japanese, stop words and stems, whatever features made the groups."""
SAMPLE_CHARACTERS, FEWEST_SAMPLED, LONGEST_TEXT = 250_000, 20, 400
"""Morphological analysis is slow, so only a sample of each set is read."""
LONGEST_WORD = 30

# It has a letter, and is no piece of a contraction. A lone letter or kana says nothing.
_READABLE = re.compile(r"(?!n't$|[a-zぁ-ヿ]$)(?=\w).*[^\W\d_].*")


def word_settings(settings: Settings) -> Settings:
    shared = {name: getattr(settings, name) for name in ("language", *RUNTIME_SETTINGS)}
    return TextClassifier(WORDS_PRESET, **shared).settings


def find_keywords(sets: Sequence[Sequence[str]], settings: Settings) -> list[list[str]]:
    """Each set's keywords, best first. None is a part of a contact detail.

    A word scores its term of the Kullback-Leibler divergence between the set and the others.
    """
    masker, budget = Masker(settings.registry), SAMPLE_CHARACTERS // max(len(sets), 1)
    samples = [list(_sample(texts, budget, masker)) for texts in sets]
    stems, spellings = _stems([*chain(*samples)], settings)
    counts = [Counter(chain(*(stems[text] for text in sample))) for sample in samples]
    # Each set's sample stands for all its texts.
    scales = [len(texts) / max(len(sample), 1) for texts, sample in zip(sets, samples, strict=True)]
    overall: dict[str, float] = defaultdict(float)
    for its_counts, scale in zip(counts, scales, strict=True):
        for stem, count in its_counts.items():
            overall[stem] += scale * count
    total = sum(map(len, sets))

    def best(its_counts: Counter[str], scale: float, size: int) -> list[str]:
        scores = {}
        for stem, count in its_counts.items():
            inside = scale * count
            outside = (overall[stem] - inside + 0.5) / (total - size + 1)
            if (count > 1 or size < 4) and inside / size > outside:
                scores[stem] = inside * log(inside / size / outside)
        words = [spellings[x] for x in sorted(scores, key=lambda x: -scores[x])[: 2 * KEYWORDS]]
        characters = {character for word in words if word[1:] for character in word}
        return [word for word in words if word not in characters][:KEYWORDS]

    return list(map(best, counts, scales, map(len, sets), strict=True))


def _sample(texts: Sequence[str], budget: int, masker: Masker) -> Iterator[str]:
    """The starts of some of the texts, without their contact details."""
    for taken, text in enumerate(Random(0).sample(texts, len(texts))):
        if budget <= 0 and taken >= FEWEST_SAMPLED:
            return
        for start, end, _ in reversed(masker.find(text)):
            text = f"{text[:start]} {text[end:]}"
        budget -= min(len(text), LONGEST_TEXT)
        yield text[:LONGEST_TEXT]


def _stems(texts: list[str], settings: Settings) -> tuple[dict[str, list[str]], dict[str, str]]:
    """The different stems of each text, and the commonest word that each stem stands for."""
    config = PipelineConfig(word_settings(settings))
    analyzer = Analyzer.from_config(config, config.classifier())
    by_language = defaultdict(list)
    for text in texts:
        by_language[analyzer.router.route(text)].append(text)
    stems, uses = {}, Counter[tuple[str, str]]()
    for code, its_texts in by_language.items():
        route = analyzer.routes[code]
        tokens = tokenize(route.tokenizer, analyzer.normalize(its_texts), settings.n_jobs)
        readable = (x for x in tokens.distinct if len(x) <= LONGEST_WORD and _READABLE.fullmatch(x))
        stem_of = {word: stem for word in readable for stem in route.normalize(word)}
        for text, words in zip(its_texts, tokens, strict=True):
            pairs = [(stem_of[word], word) for word in words if word in stem_of]
            stems[text] = list(dict(pairs))
            uses.update(pairs)
    return stems, dict(pair for pair, _ in reversed(uses.most_common()))
