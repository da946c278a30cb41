"""The `shiwake` command. Each subcommand has a file of its own."""

import click

from shiwake.cli.audit import audit
from shiwake.cli.compare import compare
from shiwake.cli.demo import demo
from shiwake.cli.evaluate import evaluate
from shiwake.cli.explain import explain
from shiwake.cli.info import info
from shiwake.cli.plugins import plugins
from shiwake.cli.predict import predict
from shiwake.cli.program import Program
from shiwake.cli.serve import serve
from shiwake.cli.suggest import suggest
from shiwake.cli.train import train
from shiwake.cli.tune import tune
from shiwake.cli.update import update


@click.group(
    "shiwake",
    cls=Program,
    commands=[
        demo,
        train,
        update,
        predict,
        explain,
        evaluate,
        compare,
        tune,
        audit,
        suggest,
        serve,
        info,
        plugins,
    ],
    context_settings={"help_option_names": ["-h", "--help"]},
)
@click.version_option(package_name="shiwake")
def main() -> None:
    """Learn to sort documents into categories, in English, Japanese and other languages.

    To see it work, run `shiwake demo`.
    """
