"""The result of tuning."""

from dataclasses import dataclass, field
from typing import Any

from shiwake._util.files import StrPath, atomic_write
from shiwake.evaluation.metrics import Evaluation
from shiwake.experiments.comparison import Comparison
from shiwake.model import TextClassifier


@dataclass(frozen=True)
class Tuning:
    """The best settings in a grid, and what they give.

    Attributes:
        model: The best candidate, fitted on all the rows.
        settings: Its point of the grid.
        comparison: The scores that it was chosen by, which flatter it.
        test: Its scores on rows that played no part in the choice.
        test_scores: The same by each metric of `comparison`, as `test_baseline` is the baseline's.
        held_back: The positions of those rows. Empty if test rows were given.
        tested_model: What `test` is of: `model`, or the same settings without `held_back`.
    """

    model: TextClassifier
    settings: dict[str, Any]
    comparison: Comparison = field(repr=False)
    test: Evaluation = field(repr=False)
    test_scores: dict[str, float]
    test_baseline: dict[str, float] = field(repr=False)
    held_back: list[int] = field(repr=False)
    tested_model: TextClassifier = field(repr=False)

    def to_dict(self) -> dict[str, Any]:
        """The settings and all the scores."""
        names = "settings", "test", "test_scores", "test_baseline"
        scores = {name: getattr(self, name) for name in names}
        return scores | {"comparison": self.comparison.to_dict()}

    def save_settings(self, path: StrPath) -> None:
        """Write all the model's settings as TOML, for `from_toml` and `--config`."""
        from shiwake.experiments.settings import as_toml

        text = as_toml(self.model)
        with atomic_write(path) as file:
            file.write(text.encode())
