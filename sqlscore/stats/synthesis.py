"""The arithmetic of the SMOTE family and of Fisher undersampling, on rows as points."""

import math

import numpy as np

from sqlscore.stats.neighbours import MIN_BLOCK, nearest

# Barua et al.'s settings: goods that border a bad, the cap on closeness, and a cluster's reach in nearest distances.
BORDERING_GOODS, CLOSEST, REACH = 3, 5.0, 3.0


def value_positions(goods: np.ndarray, bads: np.ndarray) -> np.ndarray:
    """Categories on a line. With two classes, the gap between two of them is their value difference."""
    return 2 * bads / np.maximum(goods + bads, 1e-300)


def fisher_score(values: np.ndarray, bad: np.ndarray, weight: np.ndarray) -> float:
    """The squared gap between the classes' means, over the sum of their variances."""
    means, spread = [], 1e-9  # finite where a column parts the classes perfectly
    for side in (bad, ~bad):
        means.append(np.average(values[side], weights=weight[side]))
        spread += np.average((values[side] - means[-1]) ** 2, weights=weight[side])
    return float((means[0] - means[1]) ** 2 / spread)


def vote(ballots: np.ndarray, seeds: np.ndarray, random: np.random.Generator) -> np.ndarray:
    """For each of `seeds`, the commonest value in that row of `ballots`; a tie is drawn anew each time."""
    tally = sum((ballots == column[:, None]).astype(int) for column in ballots.T)
    leading = np.equal(tally, np.max(tally, axis=1, keepdims=True))
    # Tied values fill equally many ballots, so a ballot drawn among theirs is a fair draw.
    drawn = (random.random(len(seeds)) * leading.sum(axis=1)[seeds]).astype(int)
    return np.take_along_axis(ballots, np.argsort(~leading, axis=1, kind="stable"), axis=1)[seeds, drawn]


def border_weights(points: np.ndarray, bads: np.ndarray, goods: np.ndarray, k: int, threads: int = 1) -> np.ndarray:
    """Barua et al.'s selection weight of every row: high for bads close to many goods, with few bads to share them."""
    border = np.unique(nearest(points, bads, goods, min(BORDERING_GOODS, len(goods)), threads))
    near = nearest(points, border, bads, min(k, len(bads)), threads)
    distances = np.column_stack([np.linalg.norm(points[border] - points[rank], axis=1) for rank in near.T])
    closeness = 1 / np.maximum(distances / points.shape[1], 1 / CLOSEST)
    shares = closeness**2 / closeness.sum(axis=1, keepdims=True)
    return np.bincount(near.ravel(), shares.ravel(), len(points))


def clusters(points: np.ndarray) -> np.ndarray:
    """Each row's cluster by average linkage, within blocks of rows, since linkage holds every pair's distance."""
    from scipy.cluster.hierarchy import fcluster, linkage
    from scipy.spatial.distance import pdist, squareform

    labels, blocks = np.zeros(len(points), dtype=int), math.ceil(len(points) / MIN_BLOCK)
    for first in range(blocks if len(points) > 1 else 0):
        pairs = pdist(points[first::blocks])
        square = squareform(pairs)
        np.fill_diagonal(square, np.inf)
        own = fcluster(linkage(pairs, "average"), REACH * square.min(axis=1).mean(), "distance")
        labels[first::blocks] = labels.max() + own
    return labels


def fellows(labels: np.ndarray, seeds: np.ndarray, random: np.random.Generator) -> np.ndarray:
    """For each of `seeds`, a random row with the same label."""
    order = np.argsort(labels, kind="stable")
    starts, ends = (np.searchsorted(labels[order], labels[seeds], side) for side in ("left", "right"))
    return order[random.integers(starts, ends)]
