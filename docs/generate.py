"""Write the pages of the reference that come from the code: `python docs/generate.py`."""

import inspect
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path
from textwrap import dedent
from typing import Any

import click

import shiwake
import shiwake.plugin
from shiwake import _exports
from shiwake.cli import main
from shiwake.registry import OWN_PACKAGE

FOLDER = Path(__file__).parent / "reference"
NOTICE = (
    "<!-- Written by `python docs/generate.py`. Edit the help texts and docstrings instead. -->"
)
KINDS = {
    "preset": "A preset chooses every stage. See also [the default model](default-model.md).",
    "tokenizer": "[Languages](languages.md) describes their tokens, and the options of `janome`.",
    "normalizer": "See also [languages](languages.md), [mail](mail.md) and [privacy](privacy.md).",
    "vectorizer": "See also [n-grams](settings.md#n-gram-features), [fields](fields.md) and "
    "[embeddings](pretrained.md#embeddings).",
    "selector": "See also [how selectors are fitted](classifiers.md#selectors).",
    "classifier": "[Classifiers](classifiers.md) describes the methods and their costs.",
    "reader": "[Formats](formats.md) describes how each is read.",
    "language": "See also [how the language is decided](languages.md#how-the-language-is-decided).",
}
GIVEN_BY_THE_MODEL = {"n_jobs", "random_state", "registry", "survey", "options"}
FOR_THE_CORE = {"costly", "from_parts", "pipeline_", "settings", "streams", "to_parts"}
FOR_THE_CORE |= {"add", "isolating", "load", "local_entries", "with_local_entries"}


def table(header: list[str], rows: Iterable[Iterable[str]]) -> str:
    lines = [header, ["---"] * len(header), *rows]
    cells = ([" ".join(cell.split()).replace("|", r"\|") for cell in line] for line in lines)
    return "\n".join(f"| {' | '.join(line)} |" for line in cells)


def in_code(names: Iterable[str]) -> str:
    return ", ".join(f"`{name}`" for name in names)


def commands(group: click.Group, parent: click.Context) -> Iterator[click.Context]:
    for name in group.list_commands(parent):
        _, command, _ = group.resolve_command(parent, [name])
        assert command
        context = click.Context(command, parent, name, resilient_parsing=True)
        yield context
        if isinstance(command, click.Group):
            yield from commands(command, context)


def options(context: click.Context) -> list[tuple[str, str]]:
    """Each option's name and help, without ranges such as [x>=1]."""
    each = (option for option in context.command.params if isinstance(option, click.Option))
    records = filter(None, (option.get_help_record(context) for option in each))
    return [
        (name, re.sub(r"  \[\S*x[<>]\S*\]|; \S*x[<>][\d=]*", "", help)) for name, help in records
    ]


def commands_page() -> Iterator[str]:
    contexts = list(commands(main, click.Context(main, None, "shiwake", resilient_parsing=True)))
    # An option that several commands share is described once, under train if it is there.
    described_under: dict[tuple[str, str], str] = {}
    for context in sorted(contexts, key=lambda each: each.info_name != "train"):
        for record in options(context):
            described_under.setdefault(record, str(context.info_name))
    yield "# Commands"
    yield (
        "`shiwake COMMAND --help` prints the same text, and `python -m shiwake` is the same "
        "program.\n[Results](results.md) describes the output formats and the exit statuses."
    )
    for context in contexts:
        command = context.command
        yield f"## {context.command_path.removeprefix('shiwake ')}"
        yield f"`{' '.join([context.command_path, *command.collect_usage_pieces(context)])}`"
        for text in (command.help, command.epilog):
            for paragraph in filter(None, inspect.cleandoc(text or "").split("\n\n")):
                unwrapped = paragraph.partition("\b\n")[2]  # click's mark for an example.
                yield f"```text\n{dedent(unwrapped)}\n```" if unwrapped else paragraph
        records = defaultdict(list)
        for record in options(context):
            records[described_under[record]].append(record)
        if own := records.pop(str(context.info_name), None):
            yield table(["Option", "Meaning"], ([f"`{name}`", help] for name, help in own))
        for other, shared in records.items():
            names = in_code(re.split(r"[ ,]", name)[0] for name, _ in shared)
            yield f"As for [`{other}`](#{other}), it takes {names}."


def call(name: str, function: Any, without: Iterable[str] = ("self",)) -> str:
    """A signature without its annotations."""
    parameters = inspect.signature(function).parameters.values()
    kept = [each.replace(annotation=each.empty) for each in parameters if each.name not in without]
    return f"`{name}{inspect.Signature(kept)}`"


def docstring(described: Any) -> Iterator[str]:
    """Its paragraphs, with sections such as `Args:` as lists."""
    for paragraph in inspect.cleandoc(described.__doc__ or "").split("\n\n"):
        heading, _, body = paragraph.partition(":\n")
        items = [" ".join(item.split()) for item in re.split(r"\n(?=\S)", dedent(body))]
        if heading in ("Args", "Attributes"):
            pairs = (item.split(": ", 1) for item in items)
            yield "\n".join(f"- {in_code(names.split(', '))}: {text}" for names, text in pairs)
        elif heading in ("Returns", "Raises"):
            yield f"{heading}: {' '.join(items)}"
        elif paragraph:
            yield paragraph


def components_page() -> Iterator[str]:
    yield "# Components"
    yield (
        "These are the built-in components, with their options and defaults. "
        "[Settings](settings.md) shows how to\nchoose them, and `shiwake plugins list` also shows "
        "those of your plugins."
    )
    for kind, introduction in KINDS.items():
        yield from (f"## {kind.title()}s", introduction)
        entries = shiwake.Registry().entries(kind).values()
        built_in = sorted((e for e in entries if e.provider == OWN_PACKAGE), key=lambda e: e.name)
        if kind in ("preset", "reader", "language"):  # These have no options.
            yield table(["Name", "Summary"], ([f"`{e.name}`", e.summary] for e in built_in))
            continue
        for entry in built_in:
            yield f"### {entry.name}"
            if set(inspect.signature(entry.factory).parameters) - GIVEN_BY_THE_MODEL:
                yield call(entry.name, entry.factory, GIVEN_BY_THE_MODEL)
            yield from docstring(entry.factory)
            if sentences := " ".join(scikit_learn_options(entry.factory)):
                yield sentences


def scikit_learn_options(factory: Any) -> Iterator[str]:
    if names := getattr(factory, "option_names", None):
        yield f"It takes scikit-learn's options {in_code(sorted(names.split(), key=str.lower))}."
        if defaults := [f"{name}={value!r}" for name, value in factory.defaults.items()]:
            yield f"Its own defaults are {in_code(defaults)}."
        for name, values in factory.choices.items():
            yield f"`{name}` must be one of {in_code(map(repr, values))}."


def is_public(name: str) -> bool:
    return not name.startswith("_") and name not in FOR_THE_CORE


def members(cls: type) -> Iterator[list[str]]:
    for name, member in inspect.getmembers_static(cls):
        if is_public(name):
            if isinstance(member, classmethod):
                yield [call(name, getattr(cls, name)), *docstring(member)]
            elif inspect.isfunction(member):
                yield [call(name, member), *docstring(member)]
            elif isinstance(member, property):
                yield [f"`{name}`", *docstring(member)]


def member_list(cls: type) -> str:
    items = (f"- {name}{': ' if text else ''}" + "\n".join(text) for name, *text in members(cls))
    return "\n".join(item.replace("\n", "\n  ") for item in items)


def api_page() -> Iterator[str]:
    names = {name: getattr(shiwake, name) for name in _exports.__all__}

    def take(*modules: str) -> dict[str, Any]:
        chosen = [name for name, each in names.items() if each.__module__.startswith(modules)]
        return {name: names.pop(name) for name in chosen}

    helpers = [name for name in names if name in shiwake.plugin.__all__]
    names = {name: each for name, each in names.items() if name not in helpers}
    contracts = take("shiwake.contracts", "pluggy", "typing", "shiwake.data.source")
    contracts |= take("shiwake.data.batch", "shiwake.data.features", "shiwake.data.tokens")
    errors, estimators = take("shiwake.errors"), take("shiwake.model.c", "shiwake.model.v")
    yield from ("# The Python API", "These are all the names that `shiwake` exports.")
    for name, cls in estimators.items():
        yield from (f"## {name}", call(name, cls), *docstring(cls))
        yield from (f"### Methods and attributes of {name}", member_list(cls))
    yield "## Functions"
    for name, function in names.items():
        if inspect.isfunction(function):
            yield from (f"### {name}", call(name, function), *docstring(function))
    yield "## Other classes"
    for name, cls in names.items():
        if inspect.isclass(cls):
            yield from (f"### {name}", *docstring(cls))
            described = re.findall(r"`(\w+)`", "".join(docstring(cls)))
            every = dict.fromkeys([*inspect.get_annotations(cls), *vars(cls)])
            if others := [each for each in every if is_public(each) and each not in described]:
                yield f"It {'also ' if described else ''}has {in_code(others)}."
    yield "## Errors"
    rows = (
        [f"`{n}`", in_code(b.__name__ for b in e.__bases__), e.__doc__] for n, e in errors.items()
    )
    yield table(["Name", "Subclass of", "Meaning"], rows)
    yield "## For the authors of plugins"
    yield f"[Hooks](hooks.md) describes {in_code(sorted(contracts))}."
    yield f"[Plugin helpers](plugin-helpers.md) describes {in_code(helpers)}."


PAGES = {"api.md": api_page, "commands.md": commands_page, "components.md": components_page}


def render(name: str) -> str:
    return "\n\n".join([NOTICE, *PAGES[name]()]) + "\n"


if __name__ == "__main__":
    for page in PAGES:
        (FOLDER / page).write_text(render(page), encoding="utf-8")
