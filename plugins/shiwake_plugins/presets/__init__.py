"""The built-in presets."""

from collections.abc import Callable

import shiwake
from shiwake_plugins.presets.bayes import classic, incremental
from shiwake_plugins.presets.tuned import default, fast, semantic


@shiwake.hookimpl
def shiwake_presets() -> dict[str, Callable[[shiwake.Survey], shiwake.Preset]]:
    return {preset.__name__: preset for preset in (default, fast, classic, incremental, semantic)}
