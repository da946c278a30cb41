"""Finding contact details outside a model's own normalizers: in reports, fields and warnings."""

import warnings
from collections import Counter
from functools import cache

import numpy as np

from shiwake._util.arrays import Array
from shiwake.config.component import NormalizerComponent
from shiwake.config.factory import ComponentFactory
from shiwake.contracts.capabilities import ContactDetail, NormalizerCapabilities
from shiwake.data.batch import Batch
from shiwake.errors import ShiwakeWarning
from shiwake.pipeline.analysis import Analyzer
from shiwake.registry import Registry, default_registry

UNGUESSABLE_LENGTH = 40


class Masker:
    """Masks whatever any normalizer on offer finds with `find_contact_details`."""

    def __init__(self, registry: Registry | None = None) -> None:
        registry = registry or default_registry()
        self.normalizers: list[NormalizerComponent] = []
        for entry in registry.entries("normalizer").values():
            if NormalizerCapabilities.of(entry.factory).find_contact_details:
                with registry.isolating(f"normalizer {entry.name!r} of {entry.provider}"):
                    self.normalizers.append(ComponentFactory(registry).build(entry, {}))

    def find(self, text: str) -> list[ContactDetail]:
        """The details in order. Those that overlap are one."""
        finders = (each.capabilities.find_contact_details for each in self.normalizers)
        details: list[ContactDetail] = []
        for start, end, token in sorted(x for find in finders if find for x in find(text)):
            if details and start < details[-1][1]:
                start, earlier_end, token = details.pop()
                end = max(end, earlier_end)
            details.append((start, end, token))
        return details

    def mask(self, text: str) -> str:
        """The text with a token in place of each detail."""
        pieces: list[str] = []
        done = 0
        for start, end, token in self.find(text):
            pieces += text[done:start], token
            done = end
        return "".join([*pieces, text[done:]])

    def unused_by(self, analyzer: Analyzer) -> list[NormalizerComponent]:
        """Those of its normalizers whose details may be in the analyzer's texts."""
        # A later normalizer may bring a detail to light, as one that decodes HTML does.
        used = {type(each.instance) for each in analyzer.text_normalizers[-1:]}
        return [each for each in self.normalizers if type(each.instance) not in used]


def safe_to_fingerprint(batch: Batch, registry: Registry) -> Array:
    """False for each row whose hash would let a contact detail in a field be found by guessing.

    A long text that no other row has cannot be guessed, and so protects its row's fields.
    """
    safe = np.ones(len(batch), bool)
    if not batch.fields:
        return safe
    find = cache(Masker(registry).find)
    for values in batch.fields.values():
        safe &= [_is_measure(value) or not find(str(value)) for value in values]
    if not safe.all():
        counts = Counter(batch.texts)
        safe |= [len(text) >= UNGUESSABLE_LENGTH and counts[text] == 1 for text in batch.texts]
    return safe


def _is_measure(value: object) -> bool:
    """Vectors and fractions have many digits, but are never phone numbers."""
    return isinstance(value, np.ndarray) or (isinstance(value, float) and not value.is_integer())


def warn_of_details(analyzer: Analyzer, texts: list[str], registry: Registry) -> None:
    """Warn if the normalizers have left a detail in these normalized training texts."""
    for normalizer in Masker(registry).unused_by(analyzer):
        if any(next(iter(normalizer.instance.find_contact_details(x)), None) for x in texts):
            warnings.warn(
                "The training texts hold contact details, such as mail addresses or phone numbers, "
                "and this model's normalizers leave them in, so a saved model can give them away. "
                f"To keep them out, train anew with {normalizer.name!r} as the last normalizer.",
                ShiwakeWarning,
                stacklevel=2,
            )
