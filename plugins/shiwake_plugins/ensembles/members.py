"""Turn each way of giving an ensemble's member into keyword arguments for `TextClassifier`."""

from collections.abc import Mapping, Sequence
from typing import Any

import shiwake

type Member = "str | Mapping[str, Any] | shiwake.TextClassifier"
ModelParams = dict[str, Any]


def resolve_members(members: Sequence[Member]) -> list[ModelParams]:
    """The arguments that each member sets. The ensemble supplies the rest, such as the seed."""
    if not (isinstance(members, list | tuple) and members):
        raise shiwake.SettingsError(f"members must be a list of one or more, not {members!r}.")
    defaults = shiwake.TextClassifier().get_params(deep=False)
    settings = [_resolve_member(member, defaults) for member in members]
    if any(each.get("text_column") for each in settings):
        raise shiwake.SettingsError(
            "Members share the ensemble's text, so name its text_column on the outer model. "
            "A member's own text_column can only be [], for no text."
        )
    return settings


def _resolve_member(member: Member, defaults: ModelParams) -> ModelParams:
    if isinstance(member, str):
        return {"preset": member}
    if isinstance(member, shiwake.TextClassifier):
        given = member.get_params(deep=False)
        return {name: value for name, value in given.items() if value != defaults[name]}
    if not isinstance(member, Mapping):
        raise shiwake.SettingsError(
            f"A member is a preset's name, a dict of settings or a TextClassifier, not {member!r}."
        )
    for name in member:
        if name not in defaults:
            raise shiwake.SettingsError(
                f"A member has no setting {name!r}. The settings are: {', '.join(defaults)}."
            )
    return dict(member)
