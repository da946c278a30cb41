"""The options that choose which rows are held out, for the commands that learn."""

import shlex
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any, Self

import click
from click.core import ParameterSource

import shiwake
from shiwake.cli.loading import read_beside
from shiwake.cli.options import combine_options, utf8_text
from shiwake.cli.terminal import note
from shiwake.data.column_names import normalize_name
from shiwake.data.dates import looks_like_dates
from shiwake.errors import DataError

group_option = click.option(
    "--group-column",
    type=utf8_text,
    metavar="NAME",
    help="Hold out the rows that share its value together, such as a customer's.",
)
holdout_options = combine_options(
    group_option,
    click.option(
        "--time-column",
        type=utf8_text,
        metavar="NAME",
        help="Hold out the latest fifth by this date.",
    ),
    click.option(
        "--validation",
        "validation_source",
        metavar="FILE",
        help="Labelled rows to hold out instead.",
    ),
)


class NamedColumn(list[Any]):
    name = ""


@dataclass
class HoldoutRequest:
    """Collects the column that was named, as the training rows go by."""

    group_column: str | None
    time_column: str | None
    source: str | None
    values: NamedColumn = field(default_factory=NamedColumn)

    @classmethod
    def pop(cls, options: dict[str, Any]) -> Self:
        given = [options.pop(name) for name in ("group_column", "time_column", "validation_source")]
        if sum(each is not None for each in given) > 1:
            raise click.UsageError(
                "Give only one of --group-column, --time-column and --validation."
            )
        return cls(*given)

    def refuse_folds(self, test_source: str | None = None) -> None:
        """Refuse a --folds that would go unused, since only one set of rows is held out."""
        others = {
            "--time-column": self.time_column,
            "--validation": self.source,
            "--test": test_source,
        }
        is_typed = (
            click.get_current_context().get_parameter_source("folds") != ParameterSource.DEFAULT
        )
        for name, value in others.items():
            if is_typed and value:
                raise click.UsageError(f"With {name} there are no folds, so leave out --folds.")

    @property
    def is_given(self) -> bool:
        return bool(self.group_column or self.time_column or self.source)

    def as_test(self, test_source: str | None) -> str | None:
        """For `compare`, which chooses nothing, so that validation rows are test rows."""
        if self.is_given and test_source:
            raise click.UsageError(
                "With --test no rows are held out, so leave out the option for it."
            )
        source, self.source = test_source or self.source, None
        return source

    def watch(self, batches: Iterable[shiwake.Dataset]) -> Iterator[shiwake.Dataset]:
        for number, batch in enumerate(batches):
            if name := self.group_column or self.time_column:
                self.values.name = name
                self.values += holdout_column(batch, name)
            elif not (number or self.source):
                _mention_dates(batch)
            yield batch

    def arguments(
        self,
        training: shiwake.Dataset,
        models: Iterable[shiwake.TextClassifier],
        reading: dict[str, Any],
    ) -> dict[str, Any]:
        """Those of `fit`. A column's values are complete once every batch has gone by."""
        if self.source:
            data = read_beside(self.source, training, models, reading)
            return {"validation": (data, data.labels)}
        return {"groups" if self.group_column else "times": self.values} if self.is_given else {}


def holdout_column(data: shiwake.Dataset, name: str) -> list[Any]:
    if normalize_name(name) in map(normalize_name, data.label_columns):
        raise DataError(f"{name!r} holds the labels, so it cannot choose the rows to hold out.")
    return data.column(name)


def _mention_dates(data: shiwake.Dataset) -> None:
    sample = data.rows[:: 1 + len(data) // 200]
    for name in data.columns:
        values = [row.get(name) for row in sample]
        is_spare = name not in data.text_columns | data.label_columns
        if is_spare and len(set(map(str, values))) > 1 and looks_like_dates(values):
            note(
                f"{name!r} holds dates. To see how the model does on later rows, "
                f"give --time-column {shlex.quote(name)}."
            )
            return
