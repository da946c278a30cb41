"""Keeps contact details out of models and reports."""

from collections.abc import Callable

import shiwake
from shiwake_plugins.contacts.mask import Mask


@shiwake.hookimpl
def shiwake_normalizers() -> dict[str, Callable[..., shiwake.Normalizer]]:
    return {"mask": Mask}
