"""Predictions for labelled rows, by models that have not learned from them."""

from dataclasses import dataclass, replace

import numpy as np

from shiwake._util.arrays import Array
from shiwake.data.labels import Targets
from shiwake.data.predictions import Assessment
from shiwake.data.rows import Rows
from shiwake.errors import DataError
from shiwake.evaluation.groups import group_numbers
from shiwake.evaluation.holdout import Holdout
from shiwake.experiments.candidates import unfitted
from shiwake.model import TextClassifier

IMPLAUSIBLE = 0.1
"""A row is left out of the second pass if its label has less than this of the best's chance."""
ODDS_PER_COPY = 3.0
"""How much a copy of a text multiplies the odds of the label that it has."""


@dataclass
class OutOfFold:
    """(n_rows, n_classes) probabilities, and whether each label would be given.

    Attributes:
        rare: For each class, whether none of its rows could be held out.
        holdout: The groups of rows that are held out together, if there are any.
    """

    probabilities: Array
    chosen: Array
    rare: Array
    holdout: Holdout

    @classmethod
    def of(
        cls, settings: TextClassifier, rows: Rows, targets: Targets, holdout: Holdout
    ) -> OutOfFold:
        """Validate on every row, and then once more without those that would mislead the rest."""
        given, holdout = targets.indicator(), replace(holdout, picked=None)  # All are judged.
        if holdout.groups is not None:
            holdout = replace(holdout, groups=_without_lone_groups(holdout.groups, given))
        predictions = cls(
            np.zeros(given.shape), np.zeros_like(given), targets.counts() > 0, holdout
        )
        held_out = predictions._cross_validate(settings, rows, targets, np.ones(len(rows), bool))
        if not held_out.any():
            raise DataError(
                "No row can be held out to judge it by the others: an audit needs several "
                "different texts for a label. Check that the right column holds the labels."
            )
        predictions.rare &= ~given[held_out].any(axis=0)
        aside = ~held_out if targets.multilabel else ~held_out | predictions._implausible(targets)
        if aside.any():
            first = predictions.probabilities[held_out]
            predictions._cross_validate(settings, rows, targets, ~aside)
            # The two passes have different folds, so their mean ranks the rows better than either.
            predictions.probabilities[held_out] = (predictions.probabilities[held_out] + first) / 2
        return predictions

    def add_votes_of_copies(self, copies: list[int], truth: Array) -> None:
        """Copies are held out together, so no model has seen the labels of the others."""
        votes = np.bincount(truth[copies], minlength=len(self.rare))
        for row in copies:
            others = votes - (np.arange(len(votes)) == truth[row])
            odds = np.maximum(self.probabilities[row], 1e-12) * ODDS_PER_COPY ** (
                others - others.max()
            )
            self.probabilities[row] = odds / odds.sum()
            self.chosen[row] = np.arange(len(odds)) == odds.argmax()

    def _implausible(self, targets: Targets) -> Array:
        own = self.probabilities[np.arange(len(targets.truth)), targets.truth]
        implausible = own < IMPLAUSIBLE * self.probabilities.max(axis=1)
        # A class that is merely hard to learn must not vanish, or all its rows would seem wrong.
        hard = 2 * targets.take(implausible).counts() > targets.counts()
        return np.asarray(implausible & ~hard[targets.truth])

    def _cross_validate(
        self, settings: TextClassifier, rows: Rows, targets: Targets, kept: Array
    ) -> Array:
        """Take the predictions of models of the kept rows. Gives whether each row was held out."""
        training, aside = np.flatnonzero(kept), np.flatnonzero(~kept)
        labels = [np.flatnonzero(row) for row in targets.indicator()[training]]
        classes = np.unique(np.concatenate(labels))
        held_out = np.zeros(len(rows), bool)
        if len(classes) < 2:  # There is nothing to tell apart.
            self.probabilities[np.ix_(aside, classes)] = self.chosen[np.ix_(aside, classes)] = True
            return held_out
        weights = targets.sample_weights(settings.class_weight, None)
        model = unfitted(settings).set_params(
            validate="all", class_weight=None, precision=None, recall=None, teacher=None
        )
        model.fit(
            rows.take(training),
            labels if targets.multilabel else targets.truth[training],
            None if weights is None else weights[training],
            validation=self.holdout.take(training),
        )
        if model.held_out_:
            held_out[training[model.held_out_.rows]] = True
            self._record(training[model.held_out_.rows], classes, model.held_out_.assessment)
        if (groups := self.holdout.groups) is not None:
            # This model would vouch for a row whose group it has learned, so the first pass stands.
            is_judged = self.probabilities[aside].any(axis=1)
            aside = aside[~(is_judged & np.isin(groups[aside], groups[training]))]
        self._record(aside, classes, model.assess(rows.take(aside)))
        return held_out

    def _record(self, rows: Array, classes: Array, assessment: Assessment) -> None:
        chosen = assessment.chosen
        self.probabilities[rows] = self.chosen[rows] = False
        self.probabilities[np.ix_(rows, classes)] = assessment.probabilities
        self.chosen[np.ix_(rows, classes)] = (
            chosen if chosen.ndim == 2 else chosen[:, None] == np.arange(len(classes))
        )


def _without_lone_groups(groups: Array, given: Array) -> Array:
    """Ungroup the rows of a label that only one group has, which no other rows could judge."""
    lone = [len(np.unique(groups[has_label])) == 1 for has_label in given.T]
    return group_numbers(np.where(given[:, lone].any(axis=1), np.nan, groups).tolist())
