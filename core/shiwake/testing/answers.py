"""What each kind of component makes of some rows, in a form that can be compared."""

import reprlib
from collections.abc import Sequence
from itertools import pairwise
from typing import Any

from shiwake.contracts.protocols import Language, Verdict
from shiwake.data.features import Block
from shiwake.data.rows import Rows
from shiwake.pipeline.classifier import as_columns
from shiwake.pipeline.pipeline import Pipeline
from shiwake.testing.outcomes import Fault, require

TOLERANCE = 1e-4
"""Numbers agree if they differ by less than this, or than this share of the greatest in a row."""


class Numbers(dict[str, float]):
    """A row's features or scores, by their descriptions. Those left out are 0."""


def tokens(pipeline: Pipeline, rows: Rows) -> list[Any]:
    return list(pipeline.analyzer.analyze(rows))


def normal_forms(pipeline: Pipeline, rows: Rows) -> list[Any]:
    """A normalizer may rewrite the text, its tokens, or both."""
    batch = pipeline.analyzer.analyze(rows)
    return [[*its_tokens, text] for its_tokens, text in zip(batch, batch.texts, strict=True)]


def features(pipeline: Pipeline, rows: Rows) -> list[Any]:
    batch = pipeline.analyzer.analyze(rows)
    blocks = pipeline.features.transform(batch)
    pipeline.score_batch(batch, blocks)  # This objects to a wrong shape.
    return features_in(blocks[-1])


def features_in(block: Block) -> list[Numbers]:
    names, values = [f"column {column}" for column in block.columns], block.values.tolist()
    return [
        Numbers(zip(names[start:end], values[start:end], strict=True))
        for start, end in pairwise(block.offsets)
    ]


def scores(pipeline: Pipeline, rows: Rows) -> list[Any]:
    names = [f"the score of {label!r}" for label in pipeline.classes.tolist()]
    table = as_columns(pipeline.score(rows, 1).output)
    return [Numbers(zip(names, row, strict=True)) for row in table.tolist()]


def verdicts(language: Language, rows: Rows) -> list[Any]:
    given = list(map(language.recognize, rows))
    for verdict in given:
        require(isinstance(verdict, Verdict), f"It gave {verdict!r}, not a shiwake.Verdict")
    return given


def require_same(rows: Rows, expected: Sequence[Any], actual: Sequence[Any], when: str) -> None:
    """Raise a fault that shows the first difference, which appeared `when`."""
    require(len(actual) == len(rows), f"It gave {len(actual)} answers for {len(rows)} texts {when}")
    for text, first, second in zip(rows, expected, actual, strict=True):
        if difference := _difference(first, second):
            raise Fault(f"For {reprlib.repr(text)}, {difference} {when}")


def _difference(first: Any, second: Any) -> str | None:
    if first == second:
        return None
    if isinstance(first, Numbers):
        allowed = TOLERANCE * max([1, *map(abs, first.values())])
        pairs = [(name, first.get(name, 0), second.get(name, 0)) for name in first | second]
        name, one, other = max(pairs, key=lambda pair: abs(pair[1] - pair[2]))
        return f"{name} is {one:.6g}, but {other:.6g}" if abs(one - other) > allowed else None
    if isinstance(first, list):  # Show long lists from where they part.
        alike = [one == other for one, other in zip(first, second, strict=False)]
        start = max(0, [*alike, False].index(False) - 2)
        first, second = first[start:], second[start:]
    return f"it gives {reprlib.repr(first)}, but {reprlib.repr(second)}"
