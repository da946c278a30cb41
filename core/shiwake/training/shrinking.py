"""Fitting a model into a file of a given size, by keeping only the commonest features."""

import re
from collections.abc import Callable

from shiwake.config.settings import Settings
from shiwake.errors import SettingsError
from shiwake.pipeline.pipeline import Pipeline
from shiwake.storage import file_size
from shiwake.training.cross_validation import Fitted

UNITS = {"": 1, "K": 10**3, "M": 10**6, "G": 10**9}
MOST_TRIES = 12
SPARE = 0.05
"""The share of a tight limit that the fingerprints may take, as may the counts of words."""
AIM = 0.95
"""Aiming a little under the limit saves rounds of training."""
FULL = 0.75
"""A model that takes this share of the limit is not worth another round."""


def parse_size(size: int | str) -> int:
    """Bytes, from a number or from text such as "2MB" or "500 kB"."""
    match = re.fullmatch(r"(\d+(?:\.\d+)?) ?([KMG]?)B?", str(size).strip().upper())
    if not match:
        raise SettingsError(f'max_size must be a number of bytes, or such as "2MB", not {size!r}.')
    return int(float(match[1]) * UNITS[match[2]])


def shrink(
    fitted: Fitted,
    settings: Settings,
    limit: int,
    refit: Callable[[Pipeline, list[int | None]], Fitted],
) -> Fitted:
    """Refit with a lower `max_features` for each vectorizer, until the file is small enough.

    The choice of features never looks at labels, so validation stays honest.
    """
    pipeline = fitted.model
    features, fingerprints = pipeline.features, pipeline.fingerprints
    size = file_size(settings, pipeline)
    if size > limit and pipeline.word_counts:
        pipeline.word_counts = pipeline.word_counts.within(SPARE * limit)
        size = file_size(settings, pipeline)
    if size > limit and fingerprints is not None and fingerprints.nbytes > SPARE * limit:
        pipeline.fingerprints = None
        pipeline.notes.append("To save room, it does not remember which rows it was trained on.")
        size = file_size(settings, pipeline)
    widths = [
        width if vectorizer.capabilities.max_features else None
        for vectorizer, width in zip(features.vectorizers, features.widths, strict=True)
    ]
    if size <= limit:
        return fitted
    # The shares of the features that are known to be too many, and to fit.
    too_many, few_enough, best = 1.0, 0.0, None
    for tries in range(1, MOST_TRIES + 1):
        if not any(width and width * too_many >= 2 for width in widths):
            break
        # Common features cost more than rare ones, so each miss is answered with a larger cut.
        # Once one has cut too far, the search goes back up.
        cut = (AIM * limit / size) ** (1 + tries / 4)
        share = (too_many * few_enough) ** 0.5 if best else too_many * cut
        smaller = refit(pipeline, [width and max(1, int(width * share)) for width in widths])
        smaller.model.word_counts = pipeline.word_counts
        if (size := file_size(settings, smaller.model)) > limit:
            too_many = share
        else:
            few_enough, best = share, smaller
        if FULL * limit <= size <= limit or too_many < few_enough / FULL:
            break
    if best is None:
        raise SettingsError(
            f"This model cannot be made as small as {limit:,} bytes: the smallest took {size:,}. "
            "Raise max_size, or use a linear classifier on vectorizers that have max_features."
        )
    return best
