"""Blocks of features, and the forms in which classifiers take them."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import starmap
from operator import index
from typing import Any

import numpy as np

from shiwake._util.arrays import Array, Float32s, Float64s, Int32s, Int64s, offsets_of, select_runs
from shiwake._util.parallel import split_runs
from shiwake.data.bounds import as_vector, is_valid_csr
from shiwake.errors import SettingsError

DENSE_LIMIT = 500_000_000
"""The most numbers in a dense matrix: 4 GB."""
SLICE_VALUES = 1_000_000


@dataclass(slots=True)
class Block:
    """One vectorizer's features, as compressed sparse rows.

    It is a SciPy matrix without the cost of one, which exceeds that of classifying a short text.

    Attributes:
        values: The values that are not zero, row after row.
        columns: The column of each value. Within a row they are distinct, in any order.
        offsets: Row `i` is `values[offsets[i]:offsets[i + 1]]`.
        width: The number of columns.
        familiarity: For each row, from 0 if nothing in it was seen in training, to 1 if as much
            of it was as is usual for new text of the same kind.
        dense: Whether the vectorizer gave a dense array.
    """

    values: Float32s
    columns: Int32s
    offsets: Int64s
    width: int
    familiarity: Float64s
    dense: bool = False

    @classmethod
    def from_matrix(cls, matrix: Any) -> Block:
        from scipy import sparse

        dense = not sparse.issparse(matrix)
        rows = sparse.csr_matrix(np.asarray(matrix, np.float32) if dense else matrix, copy=True)
        rows.sum_duplicates()
        rows.check_format()
        return cls(
            rows.data.astype(np.float32),
            rows.indices.astype(np.int32),
            rows.indptr.astype(np.int64),
            rows.shape[1],
            # In a dense row, zero is a measurement like any other.
            ((np.diff(rows.indptr) > 0) | dense).astype(np.float64),
            dense,
        )

    @classmethod
    def stack(cls, parts: Iterable[Block], most_values: int) -> Block:
        """The rows of several blocks in turn. Each is let go once copied, so none is held twice."""
        # Room that is never written to takes no memory.
        values, columns = np.empty(most_values, np.float32), np.empty(most_values, np.int32)
        lengths, familiarity, filled = [], [], 0
        for part in parts:
            span = slice(filled, filled := filled + len(part.values))
            values[span], columns[span] = part.values, part.columns
            lengths.append(np.diff(part.offsets))
            familiarity.append(part.familiarity)
        offsets = offsets_of(np.concatenate(lengths))
        return cls(
            values[:filled], columns[:filled], offsets, part.width, np.concatenate(familiarity)
        )

    @classmethod
    def side_by_side(cls, blocks: Sequence[Block]) -> Block:
        """One block with the columns of each in turn."""
        if len(blocks) == 1:
            return blocks[0]
        from scipy import sparse

        def joined(first: int, end: int) -> Block:
            rows = sparse.hstack([matrix[first:end] for matrix in matrices], format="csr")
            parts = rows.data, rows.indices, rows.indptr.astype(np.int64)
            return cls(*parts, rows.shape[1], blocks[0].familiarity[first:end])

        # A slice at a time, since SciPy makes two copies.
        matrices = [block.as_matrix() for block in blocks]
        offsets = np.sum([block.offsets for block in blocks], axis=0)
        return cls.stack(starmap(joined, split_runs(offsets, SLICE_VALUES)), offsets[-1])

    def __len__(self) -> int:
        return len(self.offsets) - 1

    def take(self, rows: Array) -> Block:
        positions, offsets = select_runs(self.offsets, rows)
        parts = self.values[positions], self.columns[positions], offsets
        return Block(*parts, self.width, self.familiarity[rows], self.dense)

    def select(self, columns: Array) -> Block:
        """Only those columns, which are sorted."""
        # By search, since a table of every column's new index could dwarf the model.
        indices = np.searchsorted(columns, self.columns).astype(np.int32)
        kept = columns.take(indices, mode="clip") == self.columns if len(columns) else indices < 0
        parts = self.values[kept], indices[kept], offsets_of(kept)[self.offsets]
        return Block(*parts, len(columns), self.familiarity, self.dense)

    def validated(self, n_rows: int) -> Block:
        """The same block, safe for kernels. Raises ValueError or TypeError if it is unsound."""
        values, columns = as_vector(self.values, np.float32), as_vector(self.columns, np.int32)
        offsets, familiarity = (
            as_vector(self.offsets, np.int64),
            as_vector(self.familiarity, np.float64),
        )
        if not (len(offsets) - 1 == len(familiarity) == n_rows and len(values) == len(columns)):
            raise ValueError(f"its arrays do not have the lengths of {n_rows} rows")
        if not is_valid_csr(columns, offsets, width := index(self.width), values, familiarity):
            raise ValueError(
                "its columns must be from 0 to below its width, its offsets must rise from 0 "
                "to the number of values, and those and its familiarity must be finite"
            )
        return Block(values, columns, offsets, width, familiarity, self.dense)

    def as_matrix(self) -> Any:
        """A view of the block as a CSR matrix, with none of the copying that `to_matrix` does."""
        from scipy import sparse

        parts = self.values, self.columns, self.offsets
        return sparse.csr_matrix(parts, shape=(len(self), self.width))

    def to_matrix(self) -> Any:
        """The block as a float64 CSR matrix with sorted indices."""
        from scipy import sparse

        parts = self.values.astype(np.float64), self.columns.copy(), self.offsets
        matrix = sparse.csr_matrix(parts, shape=(len(self), self.width))
        matrix.sort_indices()
        return matrix


def join(blocks: Sequence[Block], *, dense: bool = False) -> Any:
    """Put blocks side by side: in an array if asked, or if all are dense, else in a CSR matrix."""
    from scipy import sparse

    matrices = [block.to_matrix() for block in blocks]
    matrix = matrices[0] if len(blocks) == 1 else sparse.hstack(matrices, format="csr")
    if not dense and not all(block.dense for block in blocks):
        return matrix
    rows, width = matrix.shape
    if dense and rows * width > DENSE_LIMIT:
        raise SettingsError(
            f"The classifier needs dense features, and {rows:,} rows of {width:,} are more than "
            f"the limit of {DENSE_LIMIT:,} numbers. Give the vectorizer a smaller max_features."
        )
    return matrix.toarray()
