"""The built-in presets."""

from collections.abc import Callable

import shiwake
from shiwake_plugins.presets.bayes import classic, incremental
from shiwake_plugins.presets.tuned import default, fast, semantic, streaming


@shiwake.hookimpl
def shiwake_presets() -> dict[str, Callable[[shiwake.Survey], shiwake.Preset]]:
    presets = default, fast, classic, incremental, streaming, semantic
    return {preset.__name__: preset for preset in presets}
