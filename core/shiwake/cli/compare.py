"""`shiwake compare`"""

from collections.abc import Mapping, Sequence
from itertools import product
from pathlib import Path
from typing import Any

import click

import shiwake
from shiwake.cli.components import parse_component
from shiwake.cli.corrections import corrections_option, read_corrected
from shiwake.cli.experiments import experiment_options, installed_presets
from shiwake.cli.holdout import HoldoutRequest, holdout_options
from shiwake.cli.loading import load_model, read_beside
from shiwake.cli.options import FILE, jobs_options, reading_options, warn_if_given
from shiwake.cli.report import report_option, write_report
from shiwake.cli.settings import check_no_text, field_option, no_text_option
from shiwake.cli.terminal import progress, say, warn
from shiwake.writing.destination import check_destination
from shiwake.writing.values import as_json

_NAMES: dict[str, Any] = {"multiple": True, "metavar": "NAME"}


@click.command()
@click.argument("sources", metavar="DATA...", nargs=-1)
@click.option("--preset", "presets", **_NAMES, help="A whole pipeline to try.")
@click.option("--classifier", "classifiers", type=parse_component, **_NAMES, help="One to try.")
@click.option("--vectorizer", "vectorizers", type=parse_component, **_NAMES, help="One to try.")
@click.option("--config", "configs", type=FILE, multiple=True, help="Settings to try, in TOML.")
@click.option("--model", "model_files", type=FILE, multiple=True, help="A saved model to try.")
@click.option("--trust", multiple=True, metavar="TYPE", help="Let models hold this foreign type.")
@field_option
@no_text_option
@corrections_option
@experiment_options
@holdout_options
@report_option
@click.option("--seed", type=click.IntRange(min=0), default=0, metavar="N", help="For the folds.")
@jobs_options
@reading_options
def compare(
    sources: Sequence[str],
    presets: Sequence[str],
    classifiers: Sequence[object],
    vectorizers: Sequence[object],
    configs: Sequence[Path],
    model_files: Sequence[Path],
    trust: Sequence[str],
    fields: object,
    no_text: bool,
    corrections: Sequence[str],
    test_source: str | None,
    folds: int,
    metric: str,
    positive: str | None,
    in_json: bool,
    report_file: Path | None,
    seed: int,
    n_jobs: int | None,
    **reading: Any,
) -> None:
    """Repeat and mix the options that name candidates. Each classifier is tried with each
    vectorizer. With none, every preset is tried.

    Candidates are scored in folds of DATA, or learn from DATA and are scored on --test.

    Saved models are scored as they are, on the rows that none has seen. Give the old one first, to
    see what the new one fixed and broke. In folds beside other candidates, only their settings
    are used.
    """
    from shiwake.experiments.grids import format_setting

    if no_text:
        check_no_text(fields, reading["text_column"])
    holdout = HoldoutRequest.pop(reading)
    holdout.refuse_folds(test_source)
    test_source = holdout.as_test(test_source)
    check_destination(report_file, [*sources, *corrections, *configs, *model_files, test_source])
    shared: dict[str, Any] = {"fields": fields} if fields else {}
    shared |= {"text_column": []} if no_text else {}
    if not (presets or classifiers or vectorizers or configs or model_files):
        presets = installed_presets()
    models = {name: shiwake.TextClassifier(name, **shared) for name in presets}
    for settings in _pairings(classifiers, vectorizers):
        name = " + ".join(map(format_setting, settings.values()))
        models[name] = shiwake.TextClassifier(**settings, **shared)
    models |= {str(path): shiwake.TextClassifier.from_toml(path, **shared) for path in configs}
    if not sources and (models or corrections or not test_source):
        raise click.UsageError("Give DATA to learn from. Only saved models on --test need none.")
    _warn_of_unused_training(models, sources, test_source, holdout)
    models |= {str(path): load_model(path, trust, n_jobs) for path in model_files}
    data = shiwake.Dataset()
    if sources:
        data = read_corrected(sources, corrections, list(models.values()), **reading)
    test = read_beside(test_source, data, models.values(), reading) if test_source else None
    if test is None and len(models) == len(set(model_files)) and not holdout.is_given:
        test = data
    if test is None:
        [data] = holdout.watch([data])
    with progress("Comparing"):
        comparison = shiwake.compare(
            models,
            data,
            data.labels,
            test=None if test is None else (test, test.labels),
            folds=folds,
            metric=metric,
            positive=positive,
            random_state=seed,
            n_jobs=n_jobs,
            **holdout.arguments(data, models.values(), reading),
        )
    if in_json:
        say(as_json(comparison.to_dict(), indent=2))
    else:
        say(*str(comparison).splitlines())
    if report_file:
        with progress("Training the best"):
            best, unseen = _on_unseen_rows(models, comparison, data, test, n_jobs)
        is_saved = best is models[comparison.best]
        write_report(
            report_file,
            model_file=Path(comparison.best) if is_saved else None,
            sources=sources,
            is_best=True,
            comparison=comparison,
            model=best,
            texts=unseen,
        )


def _warn_of_unused_training(
    learning: Mapping[str, object],
    sources: Sequence[str],
    test: str | None,
    holdout: HoldoutRequest,
) -> None:
    """Saved models alone learn nothing."""
    if learning:
        return
    warn_if_given("on saved models", "fields", "no_text", *([] if holdout.is_given else ["folds"]))
    if sources and test:
        warn("DATA has no effect on saved models, which are scored on --test alone.")


def _pairings(classifiers: Sequence[object], vectorizers: Sequence[object]) -> list[dict[str, Any]]:
    stages = {"classifier": classifiers, "vectorizer": vectorizers}
    given = {stage: specs for stage, specs in stages.items() if specs}
    return [dict(zip(given, specs, strict=True)) for specs in product(*given.values()) if specs]


def _on_unseen_rows(
    models: Mapping[str, shiwake.TextClassifier],
    comparison: shiwake.Comparison,
    data: shiwake.Dataset,
    test: shiwake.Dataset | None,
    n_jobs: int | None,
) -> tuple[shiwake.TextClassifier, shiwake.Dataset]:
    """A trained model, and rows that it did not learn from: the test's, or the first fold's."""
    from shiwake.experiments.candidates import unfitted

    model = models[comparison.best]
    if test is None:
        folds = list(enumerate(comparison.row_folds))
        test = data.take([row for row, fold in folds if fold == 0])
        data = data.take([row for row, fold in folds if fold != 0])
    else:
        for trained in filter(shiwake.TextClassifier.__sklearn_is_fitted__, models.values()):
            test = test.take([row for row, seen in enumerate(trained.has_seen(test)) if not seen])
        if model.__sklearn_is_fitted__():
            return model, test
    return unfitted(model, n_jobs).fit(data, data.labels), test
