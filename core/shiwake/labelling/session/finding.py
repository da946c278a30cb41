"""Lists of rows to label or to check together."""

import threading
import unicodedata
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from shiwake._util.arrays import Array
from shiwake.answers.labels import Labels, labels_of
from shiwake.data.features import join
from shiwake.data.rows import Rows
from shiwake.discovery import discover
from shiwake.discovery.documents import BLANK, Documents
from shiwake.labelling import audit
from shiwake.labelling.session.session import Session

MOST_GROUPED, MOST_NEIGHBOURS, MOST_DOUBTS = 10_000, 100, 500


class RowGroup(NamedTuple):
    """One of `discover`'s groups. `rows` has the most typical first."""

    keywords: list[str]
    share: float
    rows: list[int]


class Finder:
    """Its slower methods take the session's lock only for a moment, so labelling can go on."""

    def __init__(self, session: Session) -> None:
        self.session, self.rows = session, session.rows
        self._grouping, self._indexing = threading.Lock(), threading.Lock()

    def search(self, query: str) -> list[int]:
        """The rows that have every word, and none that starts with a minus, in the data's order."""
        words = _folded(query).split()
        found = self._in_order
        for word in words:
            is_wanted = not (word[1:] and word.startswith("-"))
            word = word if is_wanted else word[1:]
            found = [row for row in found if (word in self._folded_texts[row]) == is_wanted]
        return found

    def neighbours(self, row: int) -> list[int]:
        """The row, its near copies, and then the rows most like it."""
        with self._indexing:
            of_row, features = self._index
        if of_row[row] == BLANK:
            return [row]
        cosines = np.asarray(features @ features[[of_row[row]]].toarray().ravel())[of_row]
        cosines[of_row == BLANK], cosines[row] = 0, np.inf
        count = MOST_NEIGHBOURS + int((of_row == of_row[row]).sum())
        nearest = np.argsort(-cosines, kind="stable")[:count]
        return [int(each) for each in nearest if cosines[each] > 0]

    def groups(self) -> list[RowGroup]:
        with self._grouping:
            return self._groups

    def doubts(self) -> dict[int, Labels]:
        """The label that `audit` suggests for each row that it doubts, worst first."""
        session, by_key = self.session, self.rows.by_key
        with session.lock:
            answers, shown = session.answers, dict(session.labels)
            reviewed = {by_key.get(key) for key, x in answers.given.items() if x.asked == "review"}
            pairs = [
                (row, x)
                for row, x in session.labels.items()
                if self.rows.keys[row] in answers.given
            ]
            # Copies count each for itself here, since their labels may disagree.
            pairs += [
                (by_key[key], answers.renamed(labels_of(label)))
                for key, label in zip(session.keys, session.data.labels, strict=True)
                if label is not None and key in by_key and key not in answers.given
            ]
        texts = [self.rows.texts[row] for row, _ in pairs]
        labels = [list(each) if session.multilabel else each[0] for _, each in pairs]
        doubts: dict[int, Labels] = {}
        for suspect in audit(texts, labels, session.model):
            row = pairs[suspect.position][0]
            # A label that was typed a moment ago is rare, but no slip.
            is_new = suspect.reason == "rare label" and self.rows.keys[row] in answers.given
            if row not in reviewed and not is_new and len(doubts) < MOST_DOUBTS:
                suggested = labels_of(suspect.suggested)
                # Where the label that is shown wins, the choice is that of the copy that differs.
                is_copy = suggested == shown[row]
                doubts.setdefault(row, pairs[suspect.position][1] if is_copy else suggested)
        return doubts

    @cached_property
    def _in_order(self) -> list[int]:
        positions = self.rows.positions
        return sorted(
            range(len(self.rows)), key=lambda row: (positions[row] is None, positions[row] or 0)
        )

    @cached_property
    def _folded_texts(self) -> list[str]:
        return list(map(_folded, self.rows.texts))

    @cached_property
    def _index(self) -> tuple[Array, Any]:
        from scipy import sparse
        from sklearn.preprocessing import normalize

        documents = Documents.of(Rows(self.rows.texts), self.session.model)
        return documents.of_row, normalize(sparse.csr_matrix(join(documents.blocks)))

    @cached_property
    def _groups(self) -> list[RowGroup]:
        texts = self.rows.texts[:MOST_GROUPED]
        found = (x for x in discover(texts, model=self.session.model).groups if x.positions)
        return [RowGroup(x.keywords, x.size / len(texts), x.positions) for x in found]


def _folded(text: str) -> str:
    return unicodedata.normalize("NFKC", text).casefold()
