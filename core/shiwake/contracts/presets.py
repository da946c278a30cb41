"""What a preset is told about the training data, and what it proposes."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from shiwake.contracts.capabilities import ClassifierCapabilities
from shiwake.data.inputs import sample

Spec = Any
"""A component as a user gives it: a name, a `(name, options)` pair, a dict of options with a
"name" among them, or an object."""


@dataclass(frozen=True)
class Survey:
    """What is known before training, for a preset to adapt to.

    Attributes:
        texts: The training texts as given. There are none if the model is not being fitted.
        classes: The number of distinct labels.
        language: The language that the user named, if any.
        chosen: What the user chose for each setting that they did not leave to the preset.
        classifier_capabilities: Those of the classifier that the user chose, if any.
    """

    texts: Sequence[str] = ()
    classes: int = 0
    language: str | None = None
    chosen: Mapping[str, Spec] = field(default_factory=dict)
    classifier_capabilities: ClassifierCapabilities | None = None

    def sample(self, size: int) -> list[str]:
        """Up to `size` of the texts, at random but the same each time."""
        return sample(self.texts, size)


@dataclass(frozen=True)
class OptionalNormalizer:
    """A text normalizer that goes before a preset's others, if held-out rows show that it helps.

    Attributes:
        purpose: A sentence on why it was proposed, which starts the note on what became of it.
        trial_preset: The name of a quick preset, which is fitted with it and without it.
        trial_classifier: One that takes the place of that preset's, to be quicker still.
    """

    normalizer: Spec
    purpose: str
    trial_preset: str
    trial_classifier: Spec = None


@dataclass(frozen=True)
class Preset:
    """A whole pipeline, in the terms of `TextClassifier`'s parameters.

    Attributes:
        tokenizer: One for each language code. That of "und" serves every language not listed.
        notes: Sentences on what was chosen and why, which `info` shows.
        on_request: Whether it is left out where every preset is tried, as one that downloads is.
        cheaper_vectorizer: It takes the place of `vectorizer`, unless a trial on a sample of the
            rows shows that it is at least two points less accurate.
    """

    tokenizer: Mapping[str, Spec]
    normalizers: Sequence[Spec]
    vectorizer: Spec
    classifier: Spec
    notes: Sequence[str] = ()
    selector: Spec = None
    on_request: bool = False
    optional_normalizers: Sequence[OptionalNormalizer] = ()
    cheaper_vectorizer: Spec = None
