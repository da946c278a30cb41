"""The graph of each row's nearest neighbours by cosine, and smoothing over it.

Sparse rows are not compared in all pairs. Each meets some rows through its strongest features, and
only the best of those are measured, so the time grows in proportion to the rows.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np

from shiwake._util.arrays import Array, Float32Matrix, Float32s, Int32Matrix, Int32s, Int64s
from shiwake._util.kernels import kernel
from shiwake._util.parallel import in_threads
from shiwake.data.features import Block

STRONGEST_FEATURES, ROWS_PER_FEATURE = 64, 200
CANDIDATES_PER_NEIGHBOUR = 3
ROWS_AT_ONCE = 500


def neighbour_graph(blocks: Sequence[Block], n_jobs: int | None, k: int = 10) -> Any:
    """A CSR matrix that links each row to its `k` nearest, and those to it.

    Each row's weights add up to 1, unless it is like no other.
    """
    from scipy import sparse

    neighbours, cosines = nearest_neighbours(blocks, k, n_jobs)
    rows, ranks = np.nonzero(cosines > 0)
    links = cosines[rows, ranks] ** 3, (rows, neighbours[rows, ranks])
    graph = sparse.csr_matrix(links, shape=(len(neighbours), len(neighbours)))
    graph = graph + graph.T
    return graph.multiply(1 / np.asarray(graph.sum(axis=1)).clip(1e-30)).tocsr()


def smooth(graph: Any, values: Array, share: float = 0.5, steps: int = 3) -> Array:
    """Mix each row of `values` with its neighbours', which get this share, so many times over."""
    smoothed, kept = values, 1 - share * np.asarray(graph.sum(axis=1), values.dtype)
    for _ in range(steps):
        smoothed = kept * values + share * (graph @ smoothed)
    return smoothed


def nearest_neighbours(blocks: Sequence[Block], k: int, n_jobs: int | None) -> tuple[Array, Array]:
    """The positions and the cosines of each row's nearest rows, (n_rows, k), nearest first.

    Where a row has too few, the cosine is 0.
    """
    n_rows, sparse_blocks = len(blocks[0]), [block for block in blocks if not block.dense]
    n_candidates = max(1, min(CANDIDATES_PER_NEIGHBOUR * k, n_rows - 1))
    dense = [block.as_matrix().toarray() for block in blocks if block.dense]
    vectors = np.hstack(dense) if dense else None
    joined = Block.side_by_side(sparse_blocks) if sparse_blocks else None
    postings = joined.as_matrix().tocsc() if joined and not dense else None
    squares = sum(np.asarray(block.as_matrix().power(2).sum(axis=1)).ravel() for block in blocks)
    lengths = np.sqrt(squares).clip(1e-12)
    if postings is not None:
        index = postings.data, postings.indices.astype(np.int32), postings.indptr.astype(np.int64)

    def search(first: int) -> tuple[Array, Array]:
        rows = np.arange(first, min(first + ROWS_AT_ONCE, n_rows))
        candidates = rows.astype(np.int32)[:, None].repeat(n_candidates, axis=1)
        products = np.zeros(candidates.shape, np.float32)
        if vectors is not None:
            candidates, products = _dense_candidates(vectors, rows, lengths, n_candidates)
        if joined:
            arrays = joined.values, joined.columns, joined.offsets, first
            if postings is not None:
                _sparse_candidates(*arrays, *index, candidates)
            _add_products(*arrays, joined.width, candidates, products)
        cosines = products / lengths[rows, None] / lengths[candidates]
        cosines[candidates == rows[:, None]] = 0
        nearest = np.argsort(-cosines, axis=1, kind="stable")[:, :k]
        return np.take_along_axis(candidates, nearest, 1), np.take_along_axis(cosines, nearest, 1)

    firsts = range(0, n_rows, ROWS_AT_ONCE)
    found = in_threads(search, firsts, len(firsts), 1 if dense else n_jobs)
    neighbours, cosines = map(np.concatenate, zip(*found, strict=True))
    return neighbours, cosines.clip(0, 1)


def _dense_candidates(
    vectors: Array, rows: Array, lengths: Array, count: int
) -> tuple[Int32Matrix, Float32Matrix]:
    products = vectors[rows] @ vectors.T
    keys = products / -lengths
    keys[np.arange(len(rows)), rows] = np.inf
    candidates = np.argpartition(keys, count - 1, axis=1)[:, :count].astype(np.int32)
    return candidates, np.take_along_axis(products, candidates, 1)


def _keep_if_high(score: float, item: int, scores: Float32s, items: Int32s) -> None:
    """Insert an item among the highest so far, which are in falling order, and drop the last."""
    place = len(scores) - 1
    while place and scores[place - 1] < score:
        scores[place], items[place] = scores[place - 1], items[place - 1]
        place -= 1
    scores[place], items[place] = score, item


@kernel(exact=False, writes=["candidates"], helpers=[_keep_if_high])
def _sparse_candidates(
    values: Float32s,
    columns: Int32s,
    offsets: Int64s,
    first_row: int,
    posting_values: Float32s,
    posting_rows: Int32s,
    posting_offsets: Int64s,
    candidates: Int32Matrix,
) -> None:
    """Of a common feature's rows, a row meets only those that are near it in their order."""
    n_rows = len(offsets) - 1
    votes = np.zeros(n_rows, np.float32)
    met = np.empty(STRONGEST_FEATURES * ROWS_PER_FEATURE + 1, np.int32)
    features = np.empty(STRONGEST_FEATURES, np.int32)
    for position in range(len(candidates)):
        row, n_met = first_row + position, 0
        strengths = np.zeros(STRONGEST_FEATURES, np.float32)
        for entry in range(offsets[row], offsets[row + 1]):
            column = columns[entry]
            is_shared = posting_offsets[column + 1] - posting_offsets[column] > 1
            if is_shared and values[entry] > strengths[-1]:
                _keep_if_high(values[entry], column, strengths, features)
        for rank in range(np.count_nonzero(strengths)):
            start, end = posting_offsets[features[rank]], posting_offsets[features[rank] + 1]
            start += max(end - start - ROWS_PER_FEATURE, 0) * row // n_rows
            for entry in range(start, min(end, start + ROWS_PER_FEATURE)):
                met[n_met] = other = posting_rows[entry]
                n_met += int(votes[other] == 0)
                votes[other] += strengths[rank] * posting_values[entry]
        best = np.zeros(candidates.shape[1], np.float32)
        for other in met[:n_met]:
            if votes[other] > best[-1] and other != row:
                _keep_if_high(votes[other], other, best, candidates[position])
            votes[other] = 0


@kernel(exact=False, writes=["products"])
def _add_products(
    values: Float32s,
    columns: Int32s,
    offsets: Int64s,
    first_row: int,
    width: int,
    candidates: Int32Matrix,
    products: Float32Matrix,
) -> None:
    own = np.zeros(width, np.float32)
    for position in range(len(candidates)):
        entries = range(offsets[first_row + position], offsets[first_row + position + 1])
        for entry in entries:
            own[columns[entry]] = values[entry]
        for rank in range(candidates.shape[1]):
            other, product = candidates[position, rank], np.float32(0)
            for shared in range(np.uint64(offsets[other]), np.uint64(offsets[other + 1])):
                product += values[shared] * own[np.uint32(columns[shared])]
            products[position, rank] += product
        for entry in entries:
            own[columns[entry]] = 0
