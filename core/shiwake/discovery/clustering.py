"""Latent semantic analysis, smoothed over the graph of nearest neighbours, and then k-means.

The number of clusters is the one whose partition of that graph has the highest modularity.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np

from shiwake._util.arrays import Array
from shiwake._util.progress import track
from shiwake.data.features import Block
from shiwake.data.neighbours import neighbour_graph, smooth

DIMENSIONS, MOST_FEATURES, SAMPLE_ROWS = 128, 30_000, 10_000
NEIGHBOURS, SHARE, STEPS = 15, 0.8, 8
ROWS_PER_NEIGHBOUR = 8
"""Among few rows, the fifteenth nearest is on another topic."""
STARTS = 5
MOST_CHOSEN, ROWS_PER_CLUSTER = 150, 5
RESOLUTION = 1.5
"""Above 1, it favours smaller clusters. A person can merge two by naming them alike."""
STOCK_SHARE = 0.1
"""A text whose copies are this share of all rows is a topic by itself."""


def reduce(blocks: Sequence[Block], seed: int | None) -> Array:
    """A short unit vector for each row. Words and embeddings, if there are both, count equally."""
    from scipy import sparse
    from sklearn.decomposition import TruncatedSVD
    from sklearn.preprocessing import normalize
    from threadpoolctl import threadpool_limits

    random = np.random.default_rng(seed)
    sample = random.permutation(len(blocks[0]))[:SAMPLE_ROWS]
    # Noise tells apart the rows that share nothing with any other, as k-means needs.
    parts = [1e-4 * random.standard_normal((len(blocks[0]), 2), np.float32)]
    for dense in (False, True):
        matrices = [_shared_features(block) for block in blocks if block.dense == dense]
        if not (matrices := [normalize(each) for each in matrices if each.shape[1]]):
            continue
        matrix = sparse.hstack(matrices, format="csr")
        matrix = matrix.toarray() if dense or matrix.shape[1] <= DIMENSIONS else matrix
        if matrix.shape[1] > DIMENSIONS:
            svd = TruncatedSVD(min(DIMENSIONS, len(sample)), n_iter=2, random_state=seed)
            # Sums over several threads would differ from one machine to another.
            with threadpool_limits(1), np.errstate(invalid="ignore", divide="ignore"):
                matrix = svd.fit(matrix[sample]).transform(matrix)
        matrix = normalize(matrix)
        parts.append(normalize(matrix - matrix.mean(axis=0)))
    vectors: Array = normalize(np.hstack(parts))
    return vectors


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
    from sklearn.preprocessing import normalize
    from threadpoolctl import threadpool_limits

    if n in (1, len(vectors)):
        return np.arange(len(vectors)) % n
    k = int(np.clip(len(vectors) // ROWS_PER_NEIGHBOUR, 2, NEIGHBOURS))
    graph = neighbour_graph(blocks, n_jobs, k).astype(np.float32)
    shuffled = np.random.default_rng(seed).permutation(len(vectors))

    def k_means(n: int, starts: int, most_rows: int) -> Array:
        # Few clusters are told apart by few directions, and the others are noise to them.
        points = normalize(components[:, : n // 2 + 8])
        sample = shuffled[: max(most_rows, 10 * n)]
        model = KMeans(n, n_init=starts, max_iter=50, random_state=seed)
        clusters = model.fit(points[sample], sample_weight=counts[sample]).predict(points)
        return np.unique(clusters, return_inverse=True)[1]

    with threadpool_limits(1):
        smoothed = normalize(smooth(graph, vectors, SHARE, STEPS))
        components = PCA(svd_solver="covariance_eigh").fit_transform(smoothed)
        if n is None:
            numbers = _candidate_numbers(counts)
            partitions = (k_means(each, 1, SAMPLE_ROWS) for each in numbers)
            partitions = track(partitions, "Choosing the number of groups", len(numbers))
            n = numbers[int(np.argmax([_modularity(graph, counts, x) for x in partitions]))]
        return k_means(n, STARTS, 3 * SAMPLE_ROWS)


def _candidate_numbers(counts: Array) -> list[int]:
    """From 2 up, each about a fifth more than the last."""
    most = max(2, min(MOST_CHOSEN, len(counts), int(counts.sum()) // ROWS_PER_CLUSTER))
    numbers = np.geomspace(2, most, 1 + int(6 * np.log(most))).round().astype(int)
    return sorted(set(numbers.tolist()))


def _modularity(graph: Any, counts: Array, clusters: Array) -> float:
    """The share of links that stay within a cluster, less what chance would give."""
    links, shares = graph.tocoo(), counts / counts.sum()
    stays = clusters[links.row] == clusters[links.col]
    within = np.bincount(links.row, links.data * stays, len(counts))
    within = np.where((shares >= STOCK_SHARE) & (counts >= ROWS_PER_CLUSTER), 1, within)
    return float(shares @ within - RESOLUTION * (np.bincount(clusters, shares) ** 2).sum())
