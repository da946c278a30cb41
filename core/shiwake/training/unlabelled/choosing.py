"""Which unlabelled rows to learn from, and whether they helped."""

from dataclasses import replace
from math import sqrt

import numpy as np

from shiwake._util.wording import counted
from shiwake.data.fingerprints import canonical_text, fingerprints_of
from shiwake.data.rows import Rows
from shiwake.errors import DataError
from shiwake.pipeline.pipeline import Pipeline
from shiwake.training.cross_validation import Fitted
from shiwake.training.run import Candidate, TrainingRun
from shiwake.training.unlabelled.teaching import Teaching

MOST_ROWS = 50_000
"""More would take longer, and add little."""
STANDARD_ERRORS = 1.2
"""A model that teaches itself can get worse, so its gain must be so clear."""
SAMPLE_ROWS, LEAST_FAMILIAR = 500, 0.05

_TOO_FEW = "left out: too few rows have labels to show a gain."


def with_unlabelled(run: TrainingRun, supervised: Candidate, unlabelled: Rows) -> Candidate:
    """The same, or one that also learned from the unlabelled rows if that is more accurate."""
    untaught, settings, data = supervised.fitted.model, run.settings, run.data
    # A model that had learned its guesses for the validation rows would be scored on those guesses.
    labelled = Rows.concatenate([each.rows for each in (data, run.validation) if each])
    unlabelled = _usable_rows(unlabelled, labelled, settings.random_state)
    if not unlabelled:
        untaught.notes.append(
            "There were no unlabelled rows, not counting blank rows and copies of labelled ones."
        )
        return supervised
    verb = "was" if len(unlabelled) == 1 else "were"
    they_were = f"The {counted(len(unlabelled), 'unlabelled row')} {verb}"
    if settings.validate and not (run.is_measured or settings.teacher or data.has_only_names):
        untaught.notes.append(f"{they_were} {_TOO_FEW}")
        return supervised
    if data.has_only_names and not settings.teacher:
        _check_names_occur(untaught, unlabelled)
    holdout, splits = run.validator.holdout, run.splits.splits
    teaching = Teaching.of(untaught, settings, data, unlabelled, holdout, splits)
    student = teaching.student
    batch = student.batch.take(np.arange(len(data.rows)))
    run.with_data(student.pipeline, batch)

    def refit(larger: Pipeline, max_features: list[int | None]) -> Fitted:
        smaller = replace(student.config, max_features=max_features)
        return teaching.fit(replace(student, pipeline=larger, config=smaller))

    taught = run.finished(Candidate(teaching.fit(student), batch, student.batch.texts, refit))
    fitted = taught.fitted
    by = f" as {settings.teacher} labelled them" if settings.teacher else ""
    helps, finding = True, f"used{by}, with no held-out rows to show whether that helps."
    if run.is_measured:
        helps, finding = _judge(run, [fitted, supervised.fitted, *filter(None, [teaching.teacher])])
    (fitted.model if helps else untaught).notes.append(f"{they_were} {finding}")
    return taught if helps else supervised


def _check_names_occur(named: Pipeline, unlabelled: Rows) -> None:
    """Self-training would spread arbitrary guesses, and end up sure of them."""
    sample = unlabelled.take(range(min(len(unlabelled), SAMPLE_ROWS)))
    if (named.score(sample, 1).familiarity > 0).mean() < LEAST_FAMILIAR:
        raise DataError(
            "The categories' names and descriptions have next to nothing in common with the texts. "
            "Add example words in the texts' language, or have the preset semantic be the teacher."
        )


def _usable_rows(unlabelled: Rows, labelled: Rows, seed: int | None) -> Rows:
    """Each once, without those that are blank or labelled. Of very many, a sample."""
    order = np.random.default_rng(seed).permutation(len(unlabelled))[: 2 * MOST_ROWS]
    rows = Rows.concatenate([labelled, unlabelled.take(order.tolist())])
    texts = list(map(canonical_text, rows))
    _, firsts = np.unique(fingerprints_of(texts, rows.fields), return_index=True)
    kept = [
        row
        for row in sorted(firsts.tolist())
        if row >= len(labelled) and (texts[row] or rows.fields)
    ]
    return rows.take(kept[:MOST_ROWS])


def _judge(run: TrainingRun, fits: list[Fitted]) -> tuple[bool, str]:
    """Whether to keep what the unlabelled rows taught, and the end of a sentence on why.

    `fits` are those with them, without them, and of any teacher.
    """
    (taught, untaught, *by_teacher), teacher = run.are_right(fits), run.settings.teacher
    if not len(taught):
        return False, _TOO_FEW
    won, lost = int((taught & ~untaught).sum()), int((untaught & ~taught).sum())
    helps = won - lost > (0 if teacher else STANDARD_ERRORS * sqrt(won + lost))
    model = "the model's best label" if run.data.targets.multilabel else "the model"
    finding = (
        f"{'used' if helps else 'left out'}: {model} got {taught.mean():.1%} of "
        f"{counted(len(taught), 'held-out row')} right with them, and {untaught.mean():.1%} without"
        f"{', which may be chance' if won > lost and not helps else ''}."
    )
    return helps, finding + "".join(
        f" Its teacher, {teacher}, got {x.mean():.1%}." for x in by_teacher
    )
