"""scikit-learn's conventions for an estimator whose parameters are the fields of a dataclass."""

from collections.abc import Callable
from dataclasses import dataclass, fields
from functools import partial, wraps
from typing import Any, Self

from shiwake.config.scikit_learn import params_of
from shiwake.config.settings import STAGES, Settings
from shiwake.config.specs import overlay, split_spec
from shiwake.errors import SettingsError
from shiwake.registry import Entry, default_registry, did_you_mean


def accepts_x_and_y[**P, R](method: Callable[P, R]) -> Callable[P, R]:
    """Let `texts` and `labels` also be passed by scikit-learn's names for them."""

    @wraps(method)
    def renaming(*args: P.args, **keywords: P.kwargs) -> R:
        for theirs, ours in ("X", "texts"), ("y", "labels"):
            if theirs in keywords and ours not in keywords:
                keywords[ours] = keywords.pop(theirs)
        return method(*args, **keywords)

    return renaming


# Inheriting from scikit-learn's BaseEstimator would add a second to every start.
@dataclass(eq=False, repr=False)
class Estimator:
    @property
    def settings(self) -> Settings:
        """Its parameters, checked."""
        raise NotImplementedError

    @property
    def _defaults(self) -> dict[str, Any]:
        return {each.name: each.default for each in fields(self)}

    @property
    def _stages(self) -> list[str]:
        return [name for name in self._defaults if name in STAGES]

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        """The settings and, if `deep`, the options of components too, as in `classifier__C`."""
        params = {name: getattr(self, name) for name in self._defaults}
        for stage in self._stages if deep else ():
            given, options = split_spec(params[stage])
            options = (params_of(given, deep=True) or {}) | options
            params |= {f"{stage}__{option}": value for option, value in options.items()}
        return params

    def set_params(self, **params: Any) -> Self:
        # Whole components first, so that options given with them apply to them.
        for key in sorted(params, key=lambda key: "__" in key):
            (setting, _, option), value = key.partition("__"), params[key]
            if setting not in (self._stages if option else self._defaults) or key.endswith("__"):
                raise SettingsError(
                    f"There is no setting {key!r}. {did_you_mean(setting, self._defaults)}"
                )
            if option and getattr(self, setting) in ([], ()):
                raise SettingsError(f"{setting} is an empty list, so {key!r} applies to nothing.")
            if option:
                has_option = partial(self._has_option, setting.removesuffix("s"))
                specs = overlay((None, {option: value}), getattr(self, setting), has_option)
                value = specs[0] if len(specs) == 1 else specs
            setattr(self, setting, value)
        return self

    def _has_option(self, kind: str, given: Any, option: str) -> bool:
        return self.settings.factory.has_option(kind, given, option)

    def __repr__(self) -> str:
        params, defaults = self.get_params(deep=False).items(), self._defaults
        changed = [f"{name}={value!r}" for name, value in params if value is not defaults[name]]
        return f"{type(self).__name__}({', '.join(changed)})"

    def __getstate__(self) -> tuple[dict[str, Any], list[Entry]]:
        """Take along the plugins that it may need, and that another process would not have."""
        params = self.get_params(deep=False)
        return vars(self), [] if params["registry"] else default_registry().local_entries(params)

    def __setstate__(self, state: tuple[dict[str, Any], list[Entry]]) -> None:
        vars(self).update(state[0])
        if state[1] and state[1] != default_registry().local_entries(self.get_params(deep=False)):
            self.set_params(registry=default_registry().with_local_entries(state[1]))
