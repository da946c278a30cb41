"""`--report FILE.html`, which several commands share."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import click

from shiwake.cli.options import OUTPUT, combine_options
from shiwake.cli.terminal import keep_notes, kept_notes, note, progress
from shiwake.experiments.evaluating import EvaluationOnTest
from shiwake.reports.translation import LANGUAGES

_LANGUAGE_KEY = "shiwake.report_language"


def _web_page(context: click.Context, option: click.Parameter, path: Path | None) -> Path | None:
    # If its value is forgotten, the option takes the next argument, which may be the user's data.
    if path and path.suffix.lower() not in (".html", ".htm"):
        raise click.BadParameter(f"a report is a web page, but {path} does not end in .html.")
    if path:
        keep_notes()
    return path


def _keep_language(context: click.Context, option: click.Parameter, language: str | None) -> None:
    context.meta[_LANGUAGE_KEY] = language


def report_language() -> str | None:
    """What the running command was given as `--report-language`."""
    language: str | None = click.get_current_context().meta[_LANGUAGE_KEY]
    return language


def page_option(help: str) -> Callable[[Any], Any]:
    return combine_options(
        click.option(
            "--report",
            "report_file",
            type=OUTPUT,
            callback=_web_page,
            metavar="FILE.html",
            help=help,
        ),
        click.option(
            "--report-language",
            type=click.Choice(LANGUAGES),
            callback=_keep_language,
            expose_value=False,
            help="The locale's, if left out.",
        ),
    )


report_option = page_option("Also write a page of scores, charts and mistakes.")


def write_report(
    report_file: Path | None,
    *,
    model_file: Path | None = None,
    sources: Sequence[str] = (),
    is_best: bool = False,
    **contents: Any,
) -> EvaluationOnTest | None:
    """Write the page of `shiwake.report` on `contents`, if one was asked for. See `Provenance`."""
    if not report_file:
        return None
    from shiwake.reports.page import write_page
    from shiwake.reports.subject import Provenance

    provenance = Provenance(str(model_file) if model_file else None, sources, kept_notes(), is_best)
    with progress("Making the report"):
        scores = write_page(
            report_file, **contents, language=report_language(), provenance=provenance
        )
    note(f"Wrote the report to {report_file}")
    return scores
