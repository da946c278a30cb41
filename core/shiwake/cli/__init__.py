"""The `shiwake` command. Each subcommand has a file of its own, which loads when it is run."""

import click

from shiwake.cli.program import Program

SECTIONS = {
    "From no labels to routed text, in order": {
        "discover": "Find the categories of text that has no labels.",
        "label": "Label rows in the browser, with a model that learns as you go.",
        "train": "Learn from labelled text, and save the model.",
        "predict": "Classify new text.",
        "serve": "Classify over HTTP, and on a page in the browser.",
        "drift": "Tell whether new text differs from the training text.",
    },
    "Judge a model": {
        "evaluate": "Score a model on labelled text.",
        "explain": "Show which words and fields speak for and against each label.",
        "info": "Show what a model is made of, and what it learned.",
        "compare": "Score several models on the same rows.",
    },
    "Improve a model": {
        "audit": "List the rows most likely to have a wrong label.",
        "suggest": "Choose the rows most worth labelling next.",
        "tune": "Find the best settings, and save their model.",
        "update": "Teach a saved model more rows, with new words and labels.",
    },
    "Other commands": {
        "demo": "Train on a small sample, and classify a few sentences.",
        "plugins": "List components, start a plugin of your own, or check one.",
    },
}
"""By heading, the first line of each command's help. The rest is the docstring of its function."""


@click.group(
    "shiwake",
    cls=Program,
    sections=SECTIONS,
    context_settings={"help_option_names": ["-h", "--help"]},
)
@click.version_option(package_name="shiwake")
def main() -> None:
    """Learn to sort documents into categories, in English, Japanese and other languages.

    To see it work, run `shiwake demo`. Each command's --help has examples.
    """
