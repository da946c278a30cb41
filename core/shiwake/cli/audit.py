"""`shiwake audit`"""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import chain
from pathlib import Path
from typing import Any

import click

import shiwake
from shiwake._util.wording import counted, listed
from shiwake.cli.corrections import corrections_option, read_corrected
from shiwake.cli.holdout import group_option, holdout_column
from shiwake.cli.options import count_option, data_argument, reading_options, warn_if_given
from shiwake.cli.results import ResultWriter, result_options
from shiwake.cli.settings import pipeline_options, pop_model
from shiwake.cli.terminal import note, progress
from shiwake.data.places import origin_of
from shiwake.labelling.review_sheet import ACCEPT, AUDITED_LABEL, CORRECTION, KEEP, label_cells
from shiwake.writing.values import as_text

EXAMPLES_SHOWN = 5


@click.command()
@data_argument
@count_option("--top", default=100, help="The most rows to list.")
@click.option(
    "--conflicts",
    is_flag=True,
    help="Instead, list every copy of the texts that have different labels.",
)
@corrections_option
@group_option
@result_options
@pipeline_options
@reading_options
def audit(
    sources: Sequence[str],
    top: int,
    conflicts: bool,
    corrections: Sequence[str],
    group_column: str | None,
    output: Path | None,
    format_name: str | None,
    overwrite: bool,
    **options: Any,
) -> None:
    """Each row is judged by a model that has not learned from it, with the settings that train
    takes. The list is worst first. It gives each row's own columns, the suggested label, and where
    the row is in DATA. Fill in the column "correction" of the file that -o writes, and give that
    file to train beside DATA.
    """
    from shiwake.writing.workbook.hidden import visible_table

    if conflicts:
        warn_if_given("with --conflicts", "top")
    inputs = [*sources, *corrections, options["config"]]
    writer = ResultWriter.choose(output, format_name, inputs, overwrite=overwrite)
    model = pop_model(options)
    data = read_corrected(sources, corrections, [model], **options)
    groups = holdout_column(data, group_column) if group_column else None
    with progress("Auditing"):
        found = shiwake.audit(data, data.labels, model, groups=groups)
    if conflicts:
        positions = [position for copies in found.conflicts for position in copies]
    else:
        positions = [suspect.position for suspect in found[:top]]
    listing = data.take(positions)
    added = _audit_columns(found, positions, writer, options["label_separator"])
    added["row"] = list(listing.row_numbers)
    several, for_review = len(set(data.files)) > 1, writer.path or writer.format_name == "csv"
    if several or for_review:
        # Mail and folders have a column of that name.
        added["source_file" if "file" in data.columns else "file"] = list(listing.files)
    if any(data.sheets):
        added["sheet"] = list(listing.sheets)
    if for_review:
        added[AUDITED_LABEL] = [label_cells(row, data) for row in listing.rows]
        added[CORRECTION] = [None] * len(listing)
    note(*_summary_notes(found, data, several=several))
    choices = [ACCEPT, KEEP, *_commonest_labels(data)] if for_review else []
    writer.send(visible_table(listing), added, data.label_columns, choices)
    if writer.path and positions:
        note(
            f"Next: under {CORRECTION!r}, write {ACCEPT!r} to take the suggestion, {KEEP!r}, "
            f"or the right label. Then give {writer.path} to train, beside the data."
        )
    elif positions:
        note("Next: to correct them in a sheet that train takes, give -o FILE.xlsx.")


def _commonest_labels(data: shiwake.Dataset) -> list[str]:
    labels = chain.from_iterable(x if isinstance(x, list) else [x] for x in data.labels)
    return [as_text(label) for label, _ in Counter(labels).most_common()]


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
        origin = origin_of(data, position, with_file=several)
        row = f"row {data.row_numbers[position]}" + (origin and f" of {origin}")
        return f"{listed([data.labels[position]])} in {row}"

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
