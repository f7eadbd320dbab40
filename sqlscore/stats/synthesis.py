"""The arithmetic of the SMOTE family and of Fisher undersampling, on rows as points."""

import math

import numpy as np

from sqlscore.stats.neighbours import MIN_BLOCK, nearest

# Barua et al.'s settings for MWMOTE.
BORDERING_GOODS = 3  # how many of a bad's nearest goods are on the border
MAX_CLOSENESS = 5.0
CLUSTER_DISTANCE = 3.0  # clusters merge up to this multiple of the mean distance to the nearest row


def value_positions(goods: np.ndarray, bads: np.ndarray) -> np.ndarray:
    """Each category's position on a line. With two classes, the gap between two is the value difference metric."""
    return 2 * bads / np.maximum(goods + bads, 1e-300)


def fisher_score(values: np.ndarray, bad: np.ndarray, weight: np.ndarray) -> float:
    """The squared gap between the classes' means, over the sum of their variances."""
    means, spread = [], 1e-9  # keeps the score finite where neither class varies
    for side in (bad, ~bad):
        means.append(np.average(values[side], weights=weight[side]))
        spread += np.average((values[side] - means[-1]) ** 2, weights=weight[side])
    return float((means[0] - means[1]) ** 2 / spread)


def vote(ballots: np.ndarray, origins: np.ndarray, random: np.random.Generator) -> np.ndarray:
    """For each of `origins`, the commonest value in that row of `ballots`; a tie is drawn anew each time."""
    counts = sum((ballots == column[:, None]).astype(int) for column in ballots.T)
    leading = np.equal(counts, np.max(counts, axis=1, keepdims=True))
    # Tied values have equally many ballots, so drawing one of those ballots gives each value the same chance.
    drawn = (random.random(len(origins)) * leading.sum(axis=1)[origins]).astype(int)
    return np.take_along_axis(ballots, np.argsort(~leading, axis=1, kind="stable"), axis=1)[origins, drawn]


def border_weights(points: np.ndarray, bads: np.ndarray, goods: np.ndarray, k: int) -> np.ndarray:
    """Barua et al.'s selection weight of every row: high for bads close to many goods, with few bads to share them."""
    border = np.unique(nearest(points, bads, goods, min(BORDERING_GOODS, len(goods))))
    near = nearest(points, border, bads, min(k, len(bads)))
    distances = np.column_stack([np.linalg.norm(points[border] - points[rank], axis=1) for rank in near.T])
    closeness = 1 / np.maximum(distances / points.shape[1], 1 / MAX_CLOSENESS)
    shares = closeness**2 / closeness.sum(axis=1, keepdims=True)
    return np.bincount(near.ravel(), shares.ravel(), len(points))


def clusters(points: np.ndarray) -> np.ndarray:
    """Each row's cluster, by average linkage. It needs every pair's distance, so it runs on blocks of rows."""
    from scipy.cluster.hierarchy import fcluster, linkage
    from scipy.spatial.distance import pdist, squareform

    labels, blocks = np.zeros(len(points), dtype=int), math.ceil(len(points) / MIN_BLOCK)
    for first in range(blocks if len(points) > 1 else 0):
        pairs = pdist(points[first::blocks])
        square = squareform(pairs)
        np.fill_diagonal(square, np.inf)
        in_block = fcluster(linkage(pairs, "average"), CLUSTER_DISTANCE * square.min(axis=1).mean(), "distance")
        labels[first::blocks] = labels.max() + in_block
    return labels


def cluster_members(labels: np.ndarray, origins: np.ndarray, random: np.random.Generator) -> np.ndarray:
    """For each of `origins`, a random row with the same label."""
    order = np.argsort(labels, kind="stable")
    starts, ends = (np.searchsorted(labels[order], labels[origins], side) for side in ("left", "right"))
    return order[random.integers(starts, ends)]
