"""Components as the command line writes them: `svm`, or `svm(C=2, kernel="linear")`."""

from collections.abc import Mapping
from typing import Any

import click

from shiwake.cli.options import utf8_text
from shiwake.registry import OWN_PACKAGE
from shiwake.writing.values import as_json


def parse_component(argument: str) -> str | tuple[str, dict[str, Any]]:
    """A name, or a name with the options in its brackets, which are in TOML's syntax."""
    import tomllib

    name, bracket, rest = utf8_text(argument).strip().partition("(")
    if not bracket:
        return name
    try:
        return name.strip(), tomllib.loads(f"options = {{{rest.removesuffix(')')}}}")["options"]
    except tomllib.TOMLDecodeError as error:
        raise click.BadParameter(
            f"cannot read the options of {name!r}. Write them as in TOML: "
            f'{name}(number=2, word="quoted", flag=true, range=[1, 2])'
        ) from error


def format_component(component: Mapping[str, Any]) -> str:
    """One component of a model's description, as it would be typed."""
    options = ", ".join(f"{name}={as_json(value)}" for name, value in component["options"].items())
    call = f"{component['name']}({options})" if options else component["name"]
    provider = component["provider"]
    return str(call if provider == OWN_PACKAGE else f"{call} from {provider}")
