"""A component of a pipeline, with what a model file needs in order to make it again."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, cast

from shiwake.config.scikit_learn import implied_capabilities
from shiwake.contracts.capabilities import (
    CAPABILITIES,
    Capabilities,
    ClassifierCapabilities,
    NormalizerCapabilities,
    TokenizerCapabilities,
    VectorizerCapabilities,
)


@dataclass(eq=False)
class Component[C: Capabilities]:
    """`provider` is the package or plugin that offers it, or None if none does."""

    kind: str
    name: str
    instance: Any
    options: dict[str, Any] = field(default_factory=dict)
    provider: str | None = None
    installed: bool = False

    def __str__(self) -> str:
        return f"{self.kind} {self.name!r}"

    @cached_property
    def capabilities(self) -> C:
        implied = implied_capabilities(self.kind, self.instance)
        return cast(C, CAPABILITIES.get(self.kind, Capabilities).of(self.instance, **implied))

    @property
    def notes(self) -> Sequence[str]:
        return getattr(self.instance, "notes", ())

    def learn(self, method: str, *arguments: Any, **keywords: Any) -> Any:
        """Call a method such as `fit`. Learning can add capabilities, so they are read again."""
        result = getattr(self.instance, method)(*arguments, **keywords)
        vars(self).pop("capabilities", None)
        return result

    def __getstate__(self) -> dict[str, Any]:
        # Capabilities may hold closures, which cannot be pickled.
        return {name: value for name, value in vars(self).items() if name != "capabilities"}


TokenizerComponent = Component[TokenizerCapabilities]
NormalizerComponent = Component[NormalizerCapabilities]
VectorizerComponent = Component[VectorizerCapabilities]
ClassifierComponent = Component[ClassifierCapabilities]


@dataclass(frozen=True)
class FunctionTokenizer:
    tokenize: Callable[[str], Iterable[str]]


@dataclass(frozen=True)
class FunctionNormalizer:
    normalize_text: Callable[[str], str]


FUNCTION_ADAPTERS = {"tokenizer": FunctionTokenizer, "normalizer": FunctionNormalizer}


@dataclass(frozen=True)
class Learners:
    """The components that learn from rows, and what they can do together."""

    vectorizers: list[VectorizerComponent]
    selector: Component[Any] | None
    classifier: ClassifierComponent

    @property
    def field_names(self) -> tuple[str, ...]:
        names = (each.capabilities.field_names for each in (*self.vectorizers, self.classifier))
        return tuple({name: None for its_names in names for name in its_names})

    @property
    def providers(self) -> frozenset[str | None]:
        components = *self.vectorizers, self.selector, self.classifier
        return frozenset(each.provider for each in components if each)

    @property
    def costly(self) -> bool:
        return any(each.capabilities.costly for each in (*self.vectorizers, self.classifier))

    @property
    def obstacle_to_partial_fit(self) -> Component[Any] | None:
        """The first component that cannot learn a few rows at a time, if there is one."""
        obstacles: list[Component[Any] | None] = [
            each for each in self.vectorizers if not each.capabilities.incremental
        ]
        if not (self.classifier.capabilities.incremental or self.classifier.capabilities.online):
            obstacles.append(self.classifier)
        # Only the last block can grow without moving the columns of another.
        obstacles += [each for each in self.vectorizers[:-1] if not each.capabilities.fixed_width]
        return [*obstacles, self.selector][0]
