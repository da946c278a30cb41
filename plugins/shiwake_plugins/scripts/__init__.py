"""Languages that their script gives away."""

from collections.abc import Callable, Mapping
from functools import partial

import shiwake
from shiwake_plugins.scripts.languages import SCRIPTS, Chinese, ScriptLanguage


def _factory(name: str, letters: str) -> Callable[[], shiwake.Language]:
    factory = partial(ScriptLanguage, letters)
    vars(factory).update(__doc__=f"{name}, by its script.", on_request=True)
    return factory


_LANGUAGES = {"zh": Chinese} | {code: _factory(*script) for code, script in SCRIPTS.items()}


# Last, so that Japanese is asked before Chinese, and another plugin's language takes the code.
@shiwake.hookimpl(trylast=True)
def shiwake_languages() -> Mapping[str, Callable[[], shiwake.Language]]:
    return _LANGUAGES
