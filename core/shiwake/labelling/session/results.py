"""What a person takes away: the rows with their labels, and a model of them."""

from dataclasses import replace
from pathlib import Path

from shiwake.answers.labels import Answers
from shiwake.answers.table import AnsweredTable
from shiwake.data.cells import text_of
from shiwake.experiments.candidates import unfitted
from shiwake.labelling.session.session import Session
from shiwake.model import TextClassifier
from shiwake.writing.formats import format_of, write_table
from shiwake.writing.table import ResultTable


def write_rows(session: Session, path: Path) -> None:
    """Every row of the data, but for a workbook's hidden cells, in the format of the suffix."""
    from shiwake.writing.workbook.hidden import visible_table

    visible = visible_table(session.data)
    data = replace(session.data, columns=list(visible.columns), rows=list(map(dict, visible.rows)))
    table = AnsweredTable(data, _answers_now(session))
    rows = table.dataset.rows
    if table.multilabel and format_of(path, None) != "jsonl":
        separator = session.file.header["reading"].get("label_separator", "; ")
        [column] = table.label_columns
        for row in rows:
            row[column] = separator.join(map(text_of, row[column] or ()))
    result = ResultTable(table.columns, rows)
    if len(set(data.sheets)) > 1:
        result = result.with_columns({"source_sheet": data.sheets + [None] * len(table.missing)})
    write_table(result, path)


def trained_model(session: Session) -> TextClassifier:
    """A model of the answers and the categories, with the other rows as unlabelled ones."""
    with session.lock:
        answers, categories = _answers_now(session), session.descriptions or None
    data = AnsweredTable(session.data, answers).dataset
    filled = [position for position, text in enumerate(data.texts) if text.strip()]
    labelled = data.take([row for row in filled if data.labels[row] is not None])
    others = [data.texts[row] for row in filled if data.labels[row] is None]
    return unfitted(session.model).fit(
        labelled if len(labelled) else [],
        labelled.labels,
        unlabelled=others or None,
        categories=categories,
    )


def _answers_now(session: Session) -> Answers:
    with session.lock:
        return Answers.of(session.file.entries)
