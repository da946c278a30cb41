"""`shiwake audit`"""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import click

import shiwake
from shiwake._util.wording import counted, listed
from shiwake.cli.loading import read_data
from shiwake.cli.options import count_option, data_argument, reading_options
from shiwake.cli.results import ResultWriter, result_options
from shiwake.cli.settings import pop_model, settings_options
from shiwake.cli.terminal import note, progress
from shiwake.writing.table import ResultTable

EXAMPLES_SHOWN = 5


@click.command()
@data_argument
@count_option("--top", default=100, help="The most rows to list.")
@click.option(
    "--conflicts",
    is_flag=True,
    help="Instead, list every copy of the texts that have different labels.",
)
@result_options
@settings_options
@reading_options
def audit(
    sources: Sequence[str],
    top: int,
    conflicts: bool,
    output: Path | None,
    format_name: str | None,
    **options: Any,
) -> None:
    """List the rows most likely to have a wrong label.

    Each row is judged by a model that has not learned from it, with the settings that train takes.
    The list is worst first. It gives each row's own columns, the suggested label, and the number
    of the row in DATA, which is where to correct it.
    """
    writer = ResultWriter.choose(output, format_name, [*sources, options["config"]])
    model = pop_model(options)
    data = read_data(sources, [model], **options)
    with progress("Auditing"):
        found = shiwake.audit(data, data.labels, model)
    if conflicts:
        positions = [position for copies in found.conflicts for position in copies]
    else:
        positions = [suspect.position for suspect in found[:top]]
    listing = data.take(positions)
    added = _audit_columns(found, positions, writer, options["label_separator"])
    added["row"] = list(listing.row_numbers)
    if sources[1:]:
        added["file"] = list(listing.files)
    note(*_summary_notes(found, data, several=len(sources) > 1))
    writer.send(ResultTable(data.columns, listing.rows), added, keep=data.label_columns)


def _audit_columns(
    found: shiwake.Audit, positions: Sequence[int], writer: ResultWriter, separator: str | None
) -> dict[str, list[object]]:
    """The columns to add. They are empty for a conflicting copy that the model agrees with."""
    suspects = list(map({suspect.position: suspect for suspect in found}.get, positions))
    return {
        "suggested": [each and writer.label_cell(each.suggested, separator) for each in suspects],
        "doubt": [each and writer.probability_cell(each.doubt) for each in suspects],
        "doubt_reason": [each and each.reason for each in suspects],
    }


def _summary_notes(found: shiwake.Audit, data: shiwake.Dataset, *, several: bool) -> Iterator[str]:
    def locate(position: int) -> str:
        file = f" of {data.files[position]}" if several else ""
        return f"{listed([data.labels[position]])} in row {data.row_numbers[position]}{file}"

    def locate_all(positions: Sequence[int]) -> str:
        ending = ", ..." if positions[EXAMPLES_SHOWN:] else "."
        return ", ".join(map(locate, positions[:EXAMPLES_SHOWN])) + ending

    yield f"The model doubts the label of {len(found):,} of {counted(len(data), 'row')}."
    if rare := [suspect.position for suspect in found if suspect.reason == "rare label"]:
        yield f"Too rare to learn, and perhaps mistyped: {locate_all(rare)}"
    if found.conflicts:
        texts = counted(len(found.conflicts), "text")
        yield f"Found {texts} whose copies have different labels. --conflicts lists every copy."
        for copies in found.conflicts[:EXAMPLES_SHOWN]:
            one_of_each = {repr(data.labels[position]): position for position in reversed(copies)}
            yield f"  {listed([data.texts[copies[0]]])}: {locate_all(sorted(one_of_each.values()))}"
