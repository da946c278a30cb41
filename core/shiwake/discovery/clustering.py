"""Latent semantic analysis, smoothed over the graph of nearest neighbours, and then k-means.

The number of clusters is the one whose partition of that graph has about the best modularity.
"""

import warnings
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from shiwake._util.arrays import Array
from shiwake._util.progress import track
from shiwake.data.features import Block
from shiwake.data.neighbours import neighbour_graph, smooth

DIMENSIONS, MOST_FEATURES, SAMPLE_ROWS = 128, 30_000, 10_000
NEIGHBOURS, STEPS = 15, 8
SHARE, SHARE_IF_LONG, LONG_ROW = 0.8, 0.5, 1_000
"""The neighbours' share of a row. One with so many features has less need of theirs."""
ROWS_PER_NEIGHBOUR = 8
"""Among few rows, the fifteenth nearest is on another topic."""
STARTS = 5
MOST_CHOSEN, ALL_TRIED, ROWS_PER_CLUSTER = 150, 15, 4
TOLERANCE = 0.02
"""Of partitions so nearly as good, the finest is taken, since naming can merge but not split."""
SEPARATE, TOLERANCE_IF_SEPARATE = 0.99, 0.1
"""Modularity would split even topics that keep this share of their links to themselves."""
STOCK_SHARE = 0.1
"""A text whose copies are this share of all rows is a topic by itself."""


def reduce(blocks: Sequence[Block], seed: int | None) -> Array:
    """A short unit vector for each row."""
    from scipy import sparse
    from sklearn.decomposition import TruncatedSVD
    from sklearn.preprocessing import normalize
    from threadpoolctl import threadpool_limits

    random = np.random.default_rng(seed)
    sample = random.permutation(len(blocks[0]))[:SAMPLE_ROWS]
    # Noise tells apart the rows that share nothing with any other, as k-means needs.
    parts = [1e-4 * random.standard_normal((len(blocks[0]), 2), np.float32)]
    for kind in _by_kind(blocks):
        if not (matrices := [normalize(x) for x in map(_shared_features, kind) if x.shape[1]]):
            continue
        matrix: Any = sparse.hstack(matrices, format="csr")
        matrix = matrix.toarray() if kind[0].dense or matrix.shape[1] <= DIMENSIONS else matrix
        if matrix.shape[1] > DIMENSIONS:
            svd = TruncatedSVD(min(DIMENSIONS, len(sample)), n_iter=2, random_state=seed)
            # Sums over several threads would differ from one machine to another.
            with threadpool_limits(1), np.errstate(invalid="ignore", divide="ignore"):
                matrix = svd.fit(matrix[sample]).transform(matrix)
        matrix = normalize(matrix)
        parts.append(normalize(matrix - matrix.mean(axis=0)))
    vectors: Array = normalize(np.hstack(parts))
    return vectors


def _by_kind(blocks: Sequence[Block]) -> list[list[Block]]:
    """The sparse blocks and the dense. Words and embeddings count equally, whatever their scale."""
    kinds = ([block for block in blocks if block.dense == dense] for dense in (False, True))
    return list(filter(None, kinds))


def _shared_features(block: Block) -> Any:
    """The commonest features. One that is in a single row makes it like no other."""
    frequencies = np.bincount(block.columns, minlength=block.width)
    commonest = np.argsort(-frequencies, kind="stable")[:MOST_FEATURES]
    return block.as_matrix()[:, np.sort(commonest[frequencies[commonest] > 1])]


def cluster(
    blocks: Sequence[Block],
    vectors: Array,
    counts: Array,
    n: int | None,
    seed: int | None,
    n_jobs: int | None,
) -> Array:
    """The cluster of each row, from 0. `counts` is how many copies each row stands for."""
    from sklearn.cluster import KMeans
    from sklearn.decomposition import PCA
    from sklearn.exceptions import ConvergenceWarning
    from sklearn.preprocessing import normalize
    from threadpoolctl import threadpool_limits

    if n == 1 or n == len(vectors):
        return np.arange(len(vectors)) % n
    k = int(np.clip(len(vectors) // ROWS_PER_NEIGHBOUR, 2, NEIGHBOURS))
    graphs = [neighbour_graph(kind, n_jobs, k) for kind in _by_kind(blocks)]
    graph = (sum(graphs[1:], graphs[0]) / len(graphs)).astype(np.float32)
    is_long = sum(len(x.values) for x in blocks if not x.dense) > LONG_ROW * len(vectors)
    shuffled = np.random.default_rng(seed).permutation(len(vectors))

    def k_means(n: int, starts: int, most_rows: int) -> Array:
        # Few clusters are told apart by few directions, and the others are noise to them.
        points = normalize(components[:, : n // 2 + 16])
        sample = shuffled[: max(most_rows, 10 * n)]
        model = KMeans(n, n_init=starts, max_iter=50, random_state=seed)
        clusters = model.fit(points[sample], sample_weight=counts[sample]).predict(points)
        return np.unique(clusters, return_inverse=True)[1]

    # Where rows have equal features there are fewer clusters, which `discover` says in its words.
    with (
        threadpool_limits(1),
        warnings.catch_warnings(action="ignore", category=ConvergenceWarning),
    ):
        smoothed = normalize(smooth(graph, vectors, SHARE_IF_LONG if is_long else SHARE, STEPS))
        components = PCA(svd_solver="covariance_eigh").fit_transform(smoothed)
        if n is None:
            numbers = _candidate_numbers(counts)
            partitions = (k_means(each, 1, SAMPLE_ROWS) for each in numbers)
            tried = track(partitions, "Choosing the number of groups", len(numbers))
            n = _best_number(graph, counts, numbers, tried)
        return k_means(n, STARTS, 3 * SAMPLE_ROWS)


def _candidate_numbers(counts: Array) -> list[int]:
    """Every small number, and then each about a fifth more than the last."""
    most = max(2, min(MOST_CHOSEN, len(counts), int(counts.sum()) // ROWS_PER_CLUSTER))
    larger = np.geomspace(ALL_TRIED, MOST_CHOSEN, 14).round().astype(int).tolist()
    return [n for n in [*range(2, ALL_TRIED), *larger] if n <= most]


def _best_number(graph: Any, counts: Array, numbers: list[int], partitions: Iterable[Array]) -> int:
    """Modularity is the share of links that stay within a cluster, less what chance would give."""
    links, shares = graph.tocoo(), counts / counts.sum()
    is_stock = (shares >= STOCK_SHARE) & (counts >= ROWS_PER_CLUSTER)
    within, by_chance = np.empty((2, len(numbers)))
    for index, clusters in enumerate(partitions):
        leaves = clusters[links.row] != clusters[links.col]
        leaving = np.bincount(links.row, links.data * leaves, len(counts))
        within[index] = 1 - shares @ np.where(is_stock, 0, leaving)
        by_chance[index] = (np.bincount(clusters, shares) ** 2).sum()
    modularity = within - by_chance
    loss = modularity.max() - modularity
    # Two separate clusters are often just two languages.
    separate = (within >= SEPARATE) & (loss <= TOLERANCE_IF_SEPARATE) & (np.array(numbers) > 2)
    return numbers[int(np.flatnonzero(separate if separate.any() else loss <= TOLERANCE)[-1])]
