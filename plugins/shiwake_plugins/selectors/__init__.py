"""Selectors, which keep only some of the features."""

from collections.abc import Callable, Mapping

import shiwake
from shiwake_plugins.selectors.chi2 import ChiSquared
from shiwake_plugins.selectors.las_vegas import LasVegas


@shiwake.hookimpl
def shiwake_selectors() -> Mapping[str, Callable[..., shiwake.Selector]]:
    return {"chi2": ChiSquared, "las-vegas": LasVegas}
