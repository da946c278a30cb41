"""From a grid of settings to the points that are tried."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from shiwake.config.specs import as_builtin, is_pair
from shiwake.errors import SettingsError
from shiwake.experiments.candidates import unfitted
from shiwake.model import TextClassifier

Grid = Mapping[str, Any] | Sequence[Mapping[str, Any]]
Point = dict[str, Any]

MOST_POINTS = 10_000


def points_of(grid: Grid, tries: int | None, random_state: int | None) -> dict[str, Point]:
    """Every point of the grid, or `tries` of them at random, each under a readable name."""
    from sklearn.model_selection import ParameterGrid, ParameterSampler

    parts = [grid] if isinstance(grid, Mapping) else grid
    if not (grid and isinstance(parts, Sequence) and all(isinstance(p, Mapping) for p in parts)):
        raise SettingsError('A grid gives values for settings, as in {"classifier__C": [1, 10]}.')
    if tries is not None and not (isinstance(tries, int | np.integer) and tries > 0):
        raise SettingsError(f"tries must be a whole number from 1, not {tries!r}.")
    parts = [{key: _values(key, values, tries) for key, values in part.items()} for part in parts]
    is_finite = all(isinstance(values, list) for part in parts for values in part.values())
    if is_finite and (tries is None or tries >= len(ParameterGrid(parts))):
        points = ParameterGrid(parts)
    else:
        points = ParameterSampler(parts, tries, random_state=random_state)
    if len(points) > MOST_POINTS:
        raise SettingsError(
            f"That is {len(points):,} settings to try, and the limit is {MOST_POINTS:,}. "
            "Ask for a number of random tries below it."
        )
    named: dict[str, Point] = {}
    for number, drawn in enumerate(points, 1):
        point = {key: as_builtin(value) for key, value in sorted(drawn.items())}
        name = (
            ", ".join(f"{key}={format_setting(value)}" for key, value in point.items())
            or "as given"
        )
        named[f"{name} ({number})" if name in named else name] = point
    return named


def models_of(
    model: TextClassifier, points: Mapping[str, Point], n_jobs: int | None = None
) -> dict[str, TextClassifier]:
    return {name: unfitted(model, n_jobs).set_params(**point) for name, point in points.items()}


def _values(key: object, values: Any, tries: int | None) -> Any:
    if not isinstance(key, str):
        raise SettingsError(f"The keys of a grid are the names of settings, not {key!r}.")
    if hasattr(values, "rvs"):
        if tries is None:
            raise SettingsError(f"{key} is a distribution, so say how many tries to draw.")
        return values
    if not isinstance(values, list | tuple | range | np.ndarray) or not len(values):
        raise SettingsError(f"The grid needs a list of values to try for {key}, not {values!r}.")
    return values.tolist() if isinstance(values, np.ndarray) else list(values)


def format_setting(value: Any) -> str:
    """A setting's value, briefly, for the name of a candidate."""
    if is_pair(value):
        options = ", ".join(f"{name}={format_setting(option)}" for name, option in value[1].items())
        return f"{value[0]}({options})"
    if isinstance(value, list | tuple):
        return f"[{', '.join(map(format_setting, value))}]"
    return f"{value:.4g}" if isinstance(value, float) else str(value)
