"""Takes contact details out of what the page quotes, whatever the model's normalizers are."""

import re
from collections.abc import Callable, Iterable
from dataclasses import replace

from shiwake.explaining import Explanation
from shiwake.explaining.explanation import Span
from shiwake.pipeline.masking import Masker

_WORD = re.compile(r"[^\W_]+")
_PIECE_OF_DETAIL = re.compile(r"[@＠]|\d{3}|\d\W+\d")


def mask_explanation(explanation: Explanation, masker: Masker) -> Explanation:
    """The same, of the masked text. The spans that touch a detail become one around its token."""
    details, spans = masker.find(explanation.text), []
    passed = shift = 0
    for start, end, weight in explanation.spans:
        while passed < len(details) and details[passed][1] <= start:
            first, last, token = details[passed]
            passed, shift = passed + 1, shift + len(token) - (last - first)
        new_start, new_end, its_shift = start + shift, end + shift, shift
        for index in range(passed, len(details)):
            first, last, token = details[index]
            if first >= end:
                break
            new_start = min(new_start, first + its_shift)
            its_shift += len(token) - (last - first)
            new_end = max(end, last) + its_shift
        spans.append(Span(new_start, new_end, weight))
    return replace(explanation, text=masker.mask(explanation.text), spans=_merged(spans))


def _merged(spans: list[Span]) -> list[Span]:
    merged: list[Span] = []
    for span in spans:
        if merged and span.start < merged[-1].end:
            earlier = merged.pop()
            span = Span(earlier.start, span.end, earlier.weight + span.weight)
        merged.append(span)
    return merged


def piece_detector(texts: Iterable[str], masker: Masker) -> Callable[[str], bool]:
    """Tells whether an n-gram may be a piece of a detail, which is too short to be masked."""
    details = (text[start:end] for text in texts for start, end, _ in masker.find(text))
    words = {word for detail in details for word in _WORD.findall(detail.lower())}
    return lambda ngram: bool(
        _PIECE_OF_DETAIL.search(ngram) or words.intersection(_WORD.findall(ngram.lower()))
    )
