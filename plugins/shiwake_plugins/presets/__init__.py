"""The built-in presets."""

from collections.abc import Callable

import shiwake
from shiwake_plugins.presets.bayes import classic, incremental
from shiwake_plugins.presets.tuned import default, fast


@shiwake.hookimpl
def shiwake_presets() -> dict[str, Callable[[shiwake.Survey], shiwake.Preset]]:
    return {"default": default, "fast": fast, "classic": classic, "incremental": incremental}
