"""What a preset is told and what it proposes, and how the user's own choices go on top."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from shiwake.config.components import Spec, list_specs, split_spec
from shiwake.data.inputs import sample


@dataclass(frozen=True)
class Survey:
    """What is known before training, for a preset to adapt to.

    Attributes:
        texts: The training texts as given. There are none if the model is not being fitted.
        classes: The number of distinct labels.
        language: The language that the user named, if any.
        chosen: What the user chose for each setting that they did not leave to the preset.
    """

    texts: Sequence[str] = ()
    classes: int = 0
    language: str | None = None
    chosen: Mapping[str, Spec] = field(default_factory=dict)

    def sample(self, size: int) -> list[str]:
        """Up to `size` of the texts, at random but the same each time."""
        return sample(self.texts, size)

    @property
    def classifier(self) -> Any:
        """The name of the classifier that the user chose, the object itself, or None."""
        return split_spec(self.chosen.get("classifier"))[0]


@dataclass(frozen=True)
class Preset:
    """A whole pipeline, in the terms of `TextClassifier`'s parameters.

    Attributes:
        tokenizer: One for each language code. That of "und" serves every language not listed.
        notes: Sentences on what was chosen and why, which `info` shows.
        on_request: Whether it is left out where every preset is tried, as one that downloads is.
    """

    tokenizer: Mapping[str, Spec]
    normalizers: Sequence[Spec]
    vectorizer: Spec
    classifier: Spec
    notes: Sequence[str] = ()
    selector: Spec = None
    on_request: bool = False


def overlay(
    chosen: Spec, proposed: Spec, has: Callable[[Spec, str], bool] = lambda name, option: True
) -> list[Spec]:
    """The user's components if they named any; else the preset's, with the user's options.

    Each option goes to those that have it. If none has, all get it, and the first will refuse it.
    """
    specs = list_specs(chosen)
    if len(specs) != 1 or split_spec(specs[0])[0] is not None:
        return specs
    pairs = [split_spec(spec) for spec in list_specs(proposed)]
    for option, value in split_spec(specs[0])[1].items():
        for _, options in [pair for pair in pairs if has(pair[0], option)] or pairs:
            options[option] = value
    return list(pairs)
