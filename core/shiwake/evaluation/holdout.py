"""The one mechanism that chooses which rows are held out, for training and for experiments."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

from shiwake._util.arrays import Array
from shiwake._util.wording import Caution, counted, listed
from shiwake.data.copies.links import Copies
from shiwake.data.dates import parse_times
from shiwake.data.inputs import as_list
from shiwake.data.labels import Targets, check_enough
from shiwake.data.spool import Spool
from shiwake.data.stream import HELD_OUT_SHARE, Stream
from shiwake.errors import DataError, SettingsError
from shiwake.evaluation.folds import (
    FOLDS,
    NEVER,
    assign_folds,
    has_long_tail,
    keeping_every_class,
    split_by_fold,
)
from shiwake.evaluation.groups import ReaderGroups, group_numbers
from shiwake.evaluation.picked import to_measure_on
from shiwake.evaluation.splits import Splits, TrainTest, one_of_each, purged_splits

LARGEST_FOLD = 10_000
MOST_LEAKING = 0.25
"""If more rows than this have a copy in another group's fold, the copies are dropped instead."""


@dataclass(frozen=True)
class Holdout:
    """What the caller asked to be held out. With nothing, it is stratified folds.

    Attributes:
        groups: An integer for each row.
        times: A number for each row, or NaN.
        given: What a scikit-learn splitter gave.
        validation: `(texts, labels)` of other rows.
        cutoff: The earliest of the times that are held out, as it was written.
        implied_by: The columns that gave the groups, if the caller did not ask for them.
        unscored: A mask of rows that are learned from, but are no test of the model.
        picked: A mask of rows that were chosen for labelling, as hard or as alike. They
            can compare two models, but are no fair sample to measure one on.
    """

    groups: Array | None = None
    times: Array | None = None
    given: list[TrainTest] | None = None
    validation: tuple[Any, Any] | None = None
    cutoff: str | None = None
    implied_by: list[str] | None = None
    unscored: Array | None = None
    picked: Array | None = None

    @classmethod
    def of(
        cls,
        truth: Array,
        groups: Any = None,
        times: Any = None,
        validation: Any = None,
        implied: ReaderGroups | None = None,
    ) -> Self:
        """From the arguments of `fit`. `truth` is that of `Targets`.

        The `implied` groups are used if nothing else was asked for.
        """
        if isinstance(validation, cls):
            return validation
        holdout = cls._asked(truth, groups, times, validation, implied)
        if not (implied and implied.picked) or holdout.validation:
            return holdout
        return replace(holdout, picked=np.isin(np.arange(len(truth)), implied.picked))

    @classmethod
    def _asked(
        cls, truth: Array, groups: Any, times: Any, validation: Any, implied: ReaderGroups | None
    ) -> Self:
        n_rows, splits = len(truth), is_splitter(validation)
        asked = [groups is not None and not splits, times is not None, validation is not None]
        if sum(asked) > 1:
            raise SettingsError(
                "Groups, times and validation rows are different ways to hold rows out. Give one."
            )
        if implied and not any(asked):
            numbers = implied.numbers(truth)
            return cls(numbers, implied_by=None if numbers is None else implied.columns)
        if groups is not None:
            groups = group_numbers(_one_for_each_row(groups, n_rows, "groups"))
            if not groups.any():
                raise DataError("Every row is in the same group, so none can be held out.")
        if times is not None:
            name = str(getattr(times, "name", None) or "times")
            times = parse_times(written := _one_for_each_row(times, n_rows, "times"), name)
            if not _latest(times).any():
                raise DataError(
                    f"No row of {name!r} is later than another, so none can be held out."
                )
            first_late = np.where(_latest(times), times, np.inf).argmin()
            return cls(times=times, cutoff=str(written[first_late]))
        if splits:
            return cls(groups, given=_run_splitter(validation, truth, groups))
        return cls(
            groups,
            validation=None if validation is None else checked_pair(validation, "validation"),
        )

    @property
    def is_plain(self) -> bool:
        return self.is_random and self.validation is None

    @property
    def is_random(self) -> bool:
        """Whether any of the training rows may be held out, with no more than their copies."""
        return self.groups is None and self.times is None and self.given is None

    def with_unscored(self, n_rows: int, count: int) -> Holdout:
        """For so many more rows after the first `n_rows`, which are never held out."""
        added = np.arange(n_rows, n_rows + count)
        return replace(
            self,
            groups=None
            if self.groups is None
            else np.append(self.groups, self.groups.max() + 1 + np.arange(count)),
            times=None if self.times is None else np.append(self.times, np.full(count, np.nan)),
            given=self.given and [(np.append(kept, added), held) for kept, held in self.given],
            unscored=np.arange(n_rows + count) >= n_rows,
            picked=None if self.picked is None else np.append(self.picked, np.zeros(count, bool)),
        )

    def take(self, rows: Array, *, nested: bool = False) -> Holdout:
        """For some of the rows. Within a split (`nested`), only groups and times still apply."""
        arrays = self.groups, self.times, self.unscored, self.picked
        groups, times, unscored, picked = (None if each is None else each[rows] for each in arrays)
        times = times if times is not None and _latest(times).any() else None
        taken = Holdout(groups, times, implied_by=self.implied_by, unscored=unscored, picked=picked)
        if nested:
            return taken
        given = self.given and [
            (np.flatnonzero(np.isin(rows, kept)), np.flatnonzero(np.isin(rows, held_out)))
            for kept, held_out in self.given
        ]
        return replace(taken, given=given, validation=self.validation)

    def split(
        self,
        targets: Targets,
        copies: Copies,
        seed: int | None,
        *,
        n_folds: int = FOLDS,
        enough: int | None = None,
        ignored: Array | None = None,
    ) -> Splits:
        """Each row is held out at most once.

        Args:
            enough: Only as many folds are used as it takes to hold out so many rows.
            ignored: A mask of rows that are never held out.
        """
        n_rows, families = copies.n_rows, copies.families()
        usable = np.ones(n_rows, bool) if ignored is None else ~ignored
        usable = usable if self.unscored is None else usable & ~self.unscored
        clusters = families if self.groups is None else self.groups
        if self.times is not None:
            latest = _latest(self.times, self.unscored) & usable
            return Splits(list(split_by_fold(np.where(latest, 0, NEVER))), latest, clusters)
        if self.given is not None:
            return purged_splits(self.given, usable, copies, clusters, seed)
        joined = copies.groups(self.groups)
        distinct = np.count_nonzero(copies.groups() == np.arange(n_rows))
        if enough:
            n_folds = max(n_folds, n_rows // LARGEST_FOLD)
            if distinct < min(enough, n_rows / 2):
                # So few distinct rows are worth the time, and each fold loses less without them.
                n_folds = max(n_folds, 2 * FOLDS)

        def folds_of(groups: Array) -> Array:
            if copies.sample is None:
                folds = assign_folds(groups.tolist(), targets, seed, n_folds)
            else:  # By the first row of each group, which favours no size of group.
                folds = np.where(copies.sample[groups], 0, NEVER)
            # A label that only one customer has is a fair test: the next may bring a new one.
            by_customer = self.groups is not None and not self.implied_by
            if not (by_customer or has_long_tail(np.where(usable, folds, NEVER), targets)):
                folds = keeping_every_class(folds, targets, groups)
            if enough:
                folds[folds * min(n_rows, 2 * distinct) >= enough * n_folds] = NEVER
            return folds

        # A group that grew too large was cut, which can leave a row's copy in another fold.
        leaking = copies.linked_across(folds := folds_of(joined))
        if self.groups is not None and leaking.mean() > MOST_LEAKING:
            return purged_splits(
                split_by_fold(folds_of(self.groups)), usable, copies, clusters, seed
            )
        folds[~usable] = NEVER
        splits = [split for split in split_by_fold(folds) if len(split[0])]
        return Splits(splits, one_of_each(families, (folds != NEVER) & ~leaking, seed), joined)

    def stream(self, spool: Spool, seed: int | None, *, hold_out: bool, promises: bool) -> Stream:
        """A stream has no folds. It learns last the latest fifth, or a fifth of the groups."""
        check_enough(spool.classes)
        order = self.times
        if self.groups is not None:
            order = np.random.default_rng(seed).permutation(spool.rows)[self.groups].astype(float)
        stream = Stream.shuffled(
            spool,
            seed,
            share=HELD_OUT_SHARE if hold_out and not self.validation else 0,
            last=None if order is None else _latest(order),
            keep_copies=self.times is not None,
        )
        if self.picked is None or stream.positions is None:
            return stream
        rows = stream.positions[to_measure_on(self.picked, stream.positions, promises=promises)]
        return replace(stream, held_out=spool.take(rows) if len(rows) else None, positions=rows)

    def describe(self, n_copies: int, *, estimated: bool = False) -> Iterator[str]:
        """Notes on how the model was measured."""
        if self.times is not None:
            start = f", from {self.cutoff} on" if self.cutoff else ""
            latest = counted(int(_latest(self.times, self.unscored).sum()), "row")
            yield f"The latest {latest} were held out{start}."
        elif self.validation:
            yield "It was measured on the validation rows."
        elif n_copies:
            yield (
                f"Found {'about ' * estimated}{counted(n_copies, 'row')} with an earlier copy or "
                "near copy. Copies are held out together, and count once."
            )
        if self.groups is not None:
            groups = self.groups if self.unscored is None else self.groups[~self.unscored]
            by = f" by {listed(self.implied_by)}" if self.implied_by else ""
            yield f"The rows are in {len(np.unique(groups)):,} groups{by}, each held out whole."
            if (share := np.bincount(groups).max() / len(groups)) > 0.5:
                yield Caution(
                    f"One group has {share:.0%} of the rows. It is scored by a model of the few "
                    'others, which understates the accuracy. If it means "unknown", leave it empty.'
                )


def is_splitter(value: Any) -> bool:
    return hasattr(value, "get_n_splits")


def checked_pair(pair: Any, name: str) -> tuple[Any, Any]:
    if not (isinstance(pair, tuple | list) and len(pair) == 2) or isinstance(pair[0], str):
        splitter = ", or a scikit-learn splitter" if name == "validation" else ""
        raise DataError(f"{name} must be a pair: (texts, labels){splitter}.")
    return pair[0], pair[1]


def _one_for_each_row(values: Any, n_rows: int, name: str) -> list[Any]:
    if len(items := as_list(values, name)) != n_rows:
        raise DataError(f"There are {counted(n_rows, 'text')} but {len(items):,} {name}.")
    return items


def _latest(times: Array, unscored: Array | None = None) -> Array:
    """Rows of one time stay together, and those with none count as early unless `unscored`."""
    n_rows = len(times) - (0 if unscored is None else np.isnan(times[unscored]).sum())
    distinct, counts = np.unique(times[~np.isnan(times)], return_counts=True)
    if len(distinct) < 2:
        return np.zeros(len(times), bool)
    later = counts.sum() - counts.cumsum()[:-1]
    return np.asarray(times > distinct[np.abs(later - HELD_OUT_SHARE * n_rows).argmin()])


def _run_splitter(splitter: Any, truth: Array, groups: Array | None) -> list[TrainTest]:
    rows, keywords = np.arange(len(truth)), {} if groups is None else {"groups": groups}
    try:
        splits = [
            (rows[kept], rows[held]) for kept, held in splitter.split(rows, truth, **keywords)
        ]
    except (IndexError, TypeError, ValueError) as error:
        raise DataError(f"{type(splitter).__name__} cannot split these rows: {error}") from error
    if any(len(np.intersect1d(*split)) for split in splits):
        raise DataError(f"{type(splitter).__name__} holds out rows that it also learns from.")
    return splits
