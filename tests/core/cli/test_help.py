"""The help of the program and of each command, and options that would have no effect."""

import re
import shlex

import click
import pytest

from shiwake.cli import main

COMMANDS = [*main.commands, "plugins list", "plugins new", "plugins check"]


def test_commands_are_listed_once_each_and_start_in_the_order_of_use(run):
    listed = re.findall(r"^  ([a-z]+)  ", run("--help").stdout, re.MULTILINE)
    assert listed[:6] == ["discover", "label", "train", "predict", "serve", "drift"]
    assert sorted(listed) == sorted(main.commands)


@pytest.mark.parametrize("name", COMMANDS)
def test_each_command_has_examples_that_parse(run, name):
    _, examples = re.split(r"Examples?:\n", run(*name.split(), "--help").stdout)
    assert examples.strip()
    for example in examples.strip().splitlines():
        assert example.strip().startswith(f"shiwake {name}")
        command, context, rest = main, click.Context(main), shlex.split(example)[1:]
        while isinstance(command, click.Group):
            _, command, rest = command.resolve_command(context, rest)
        command.make_context(name, rest, context).close()


@pytest.mark.parametrize(
    "command",
    [
        "audit sample.csv --precision 0.9",
        "audit sample.csv --recall billing=0.9",
        "predict model.shiwake sample.csv --label-map sample.csv",
        "explain model.shiwake sample.csv --label-separator ;",
        "discover sample.csv --categories sample.csv",
    ],
)
def test_an_option_that_could_never_have_an_effect_is_not_offered(run, command):
    assert "No such option" in run(*command.split(), status=2).stderr


@pytest.mark.parametrize(
    ("command", "option"),
    [
        ("info model.shiwake --json", "--all"),
        ("evaluate model.shiwake sample.csv", "--report-language=ja"),
        ("predict model.shiwake sample.csv", "--overwrite"),
        ("predict model.shiwake --text=parcel", "--encoding=cp932"),
        ("explain model.shiwake --text=parcel", "--text-column=body"),
        ("audit sample.csv --preset=fast --conflicts", "--top=5"),
        ("suggest names.txt --preset=fast", "--trust=x.Y"),
        ("compare sample.csv --preset=fast --folds=2", "--trust=x.Y"),
        ("compare new.csv --model=model.shiwake", "--folds=3"),
        ("train --categories=names.txt --preset=fast -o new", "--label-column=team"),
    ],
)
def test_an_option_that_has_no_effect_here_gets_a_warning(run, write_csv, command, option):
    write_csv("new.csv", [("text", "label"), ("a lost box", "delivery"), ("my bill", "billing")])
    write_csv("names.txt", [("refund",), ("parcel",)])
    assert "no effect" not in run(*command.split()).stderr
    warning = f"Warning: {option.partition('=')[0]} has no effect"
    assert warning in run(*command.split(), option).stderr
